//! Skins and morph targets. Each posed instance has a block of memory, and three passes fill the blocks whose pose has
//! changed: the clips' tracks, then the joints' matrices, then the vertices. What a host has overridden goes up with
//! the frame, and takes the place of those tracks and matrices.

use std::ops::Range;

use bytemuck::bytes_of;
use dapple_shaders::{
    Program, Ref,
    limits::POSE_THREADS,
    shared::{Given, MorphAttributesPass, NONE, PosePass, Posing, SkinningPass},
};
use foldhash::HashMap;
use slotmap::SecondaryMap;

use super::{
    Deformed,
    arena::VertexArena,
    completion::Completions,
    cuts::{Cut, CutChooser, Errors, clusters_from, clusters_of},
    overrides,
};
use crate::{
    InstanceId, ModelId, Result,
    features::{Frame, Prepare, SceneUpdate, Subject},
    gpu::{Commands, Linked, Links, PipelineKey, dispatch_rows},
    resident::ResidentScene,
    scene::{Posture, Scene},
    util::RangeAllocator,
};

#[derive(Default)]
pub(super) struct Skinning {
    pub arena: VertexArena,
    blocks: SecondaryMap<InstanceId, Block>,
    /// By slot.
    offsets: HashMap<u32, PosedOffsets>,
    /// The instances that must be posed.
    stale: Vec<InstanceId>,
    pub completions: Completions,
    /// Blocks that have gone. Completions still write to them, after a new owner's records would have been uploaded.
    leaving: Vec<Range<u64>>,
}

struct Block {
    model: ModelId,
    bytes: Range<u64>,
    slots: Vec<u32>,
    /// Its parts share it.
    cut: Cut,
    is_stale: bool,
    /// Whether a frame has filled it.
    has_pose: bool,
}

/// Where one object's data are in the arena.
#[derive(Clone, Copy)]
pub(super) struct PosedOffsets {
    instance: InstanceId,
    pub vertices: u64,
    /// Only an object whose colours or UVs are morphed has a primitive record of its own.
    pub primitive: Option<u64>,
}

#[derive(Default)]
pub(super) struct SkinningPlan {
    posings: Linked<Ref<Posing>>,
    runs: Vec<Run>,
}

/// Consecutive posings of one model, with the same cuts.
pub(super) struct Run {
    pub model: ModelId,
    pub errors: Errors,
    pub first: usize,
    pub count: u32,
}

/// The two passes of `pose.comp`.
#[derive(Clone, Copy, PartialEq)]
enum PoseStep {
    SampleTracks,
    FindJoints,
}

impl Skinning {
    pub fn clear(&mut self) {
        self.arena.blocks = RangeAllocator::default();
        self.blocks.clear();
        self.offsets.clear();
        self.stale.clear();
        self.leaving.clear();
        self.completions = Completions::default();
    }

    pub fn update(&mut self, update: SceneUpdate, deformed: &mut Deformed) -> Result<()> {
        let SceneUpdate { gpu, scene, resident, changes } = update;
        // Those that go come first, since others may have taken their slots.
        let at_rest = changes.reposed.iter().filter(|&&id| scene.posed_instance(id).is_none());
        let is_left = |&slot: &u32| scene.objects.get(slot).is_some_and(|it| it.has_detail);
        for &id in changes.unposed.iter().chain(at_rest) {
            let Some(block) = self.remove(id, deformed) else { continue };
            if block.slots.iter().any(is_left) && block.complete(&mut self.completions, deformed) {
                self.leaving.push(block.bytes);
            } else {
                self.arena.blocks.free(block.bytes);
            }
        }
        // It holds something here only after a frame that failed.
        self.stale.retain(|&id| self.blocks.contains_key(id));
        for &id in &changes.reposed {
            if !self.blocks.contains_key(id) {
                self.add(scene, resident, id, deformed);
            }
            let Some(block) = self.blocks.get_mut(id) else { continue };
            deformed.reshaped.extend(&block.slots);
            if !std::mem::replace(&mut block.is_stale, true) {
                self.stale.push(id);
            }
        }
        if !self.offsets.is_empty() {
            // One that was hidden has kept its block, but no view has seen what is in it.
            let is_shown_anew = |slot: &&u32| self.offsets.contains_key(slot) && !changes.restyled.contains_key(slot);
            deformed.relocated.extend(changes.replaced.iter().filter(is_shown_anew));
        }
        if self.arena.fit(gpu, "posed vertices")? {
            deformed.relocated.extend(self.offsets.keys());
            self.blocks.values_mut().for_each(|block| block.is_stale = true);
            self.stale = self.blocks.keys().collect();
        }
        Ok(())
    }

    /// Follows [`Self::update`]. Returns how many clusters the cuts may have.
    pub fn choose_cuts(&mut self, update: SceneUpdate, chooser: &CutChooser, deformed: &mut Deformed) -> u64 {
        let SceneUpdate { scene, resident, changes, .. } = update;
        // An edit may have ended the coarser levels of one part alone.
        let mut reset: Vec<_> =
            changes.replaced.iter().filter_map(|slot| Some(self.offsets.get(slot)?.instance)).collect();
        reset.sort_unstable();
        let (mut clusters, mut objects) = (0, Vec::new());
        for (id, block) in &mut self.blocks {
            objects.clear();
            objects.extend(block.slots.iter().filter_map(|&slot| resident.object(scene, slot)));
            let wanted =
                objects.iter().filter_map(|&it| chooser.choose(scene, it)).reduce(Cut::finer).unwrap_or_default();
            let was = block.cut;
            if block.is_stale && chooser.follows_motion && !was.deformed.holds(wanted.drawn) {
                block.complete(&mut self.completions, deformed);
            }
            let is_stale = block.is_stale || was.drawn > 0.0 && reset.binary_search(&id).is_ok();
            if block.cut.follow(wanted, is_stale) && !std::mem::replace(&mut block.is_stale, true) {
                self.stale.push(id);
            }
            deformed.note_cut(&block.slots, was, block.cut);
            clusters += objects.iter().map(|it| u64::from(clusters_of(scene, it.source, wanted.drawn))).sum::<u64>();
        }
        clusters
    }

    pub fn cut_of(&self, slot: u32) -> Option<Cut> {
        Some(self.blocks.get(self.offsets.get(&slot)?.instance)?.cut)
    }

    pub fn offsets_of(&self, slot: u32) -> Option<PosedOffsets> {
        self.offsets.get(&slot).copied()
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn prepare(&self, cx: &mut Prepare) -> Result<SkinningPlan> {
        let Subject { scene, resident, .. } = **cx;
        let stale = self.stale.iter().filter_map(|&id| Some((scene.posed_instance(id)?, self.blocks.get(id)?)));
        let mut stale: Vec<_> = stale.collect();
        if stale.is_empty() {
            return Ok(SkinningPlan::default());
        }
        stale.sort_by_key(|(instance, block)| (instance.model, block.cut.deformed.to_array().map(f32::to_bits)));

        let arena = self.arena.buffer(cx.gpu);
        let mut links = Links::default();
        let base: u64 = links.address(&arena);
        let postures = stale.iter().map(|(it, _)| (&scene.models[it.model], it.posture));
        let mut given = overrides::upload(cx, &mut links, postures)?.into_iter();
        let mut posings = Vec::with_capacity(stale.len());
        let mut runs = Vec::new();
        for of_model in stale.chunk_by(|a, b| a.0.model == b.0.model && a.1.cut.deformed == b.1.cut.deformed) {
            let id = of_model[0].0.model;
            let Some(rig) = &resident.models[id].rig else { continue };
            runs.push(Run {
                model: id,
                errors: of_model[0].1.cut.deformed,
                first: posings.len(),
                count: of_model.len() as u32,
            });
            let mut regions = Vec::new();
            for ((instance, Block { bytes, .. }), given) in of_model.iter().zip(&mut given) {
                posings.push(posing(base + bytes.start, instance.posture, given));
                for morphed in rig.parts.iter().filter_map(|part| part.attributes.as_ref()) {
                    let primitive = morphed.primitive(base + bytes.start);
                    regions.push((bytes.start + morphed.primitive_offset, bytes_of(&primitive).to_vec()));
                }
            }
            cx.uploads.write_regions(&arena, regions);
        }
        Ok(SkinningPlan { posings: links.stored_in(&cx.upload("poses", &posings)?), runs })
    }

    pub fn commit(&mut self) {
        self.leaving.drain(..).for_each(|bytes| self.arena.blocks.free(bytes));
        self.completions = Completions::default();
        for id in self.stale.drain(..) {
            if let Some(block) = self.blocks.get_mut(id) {
                (block.is_stale, block.has_pose) = (false, true);
            }
        }
    }

    fn add(&mut self, scene: &Scene, resident: &ResidentScene, id: InstanceId, deformed: &mut Deformed) {
        let Some(instance) = scene.posed_instance(id) else { return };
        let Some(rig) = &resident.models[instance.model].rig else { return };
        let model = &scene.models[instance.model];
        let bytes = self.arena.blocks.allocate(rig.block_bytes);
        let mut slots = Vec::new();
        for (part, passes) in model.skeleton.iter().flat_map(|skeleton| &skeleton.parts).zip(&rig.parts) {
            let offsets = PosedOffsets {
                instance: id,
                vertices: bytes.start.saturating_add(passes.skinning.vertices_offset),
                primitive: passes.attributes.map(|it| bytes.start.saturating_add(it.primitive_offset)),
            };
            for slot in model.slots_of(part).map(|slot| instance.first_slot + slot) {
                self.offsets.insert(slot, offsets);
                deformed.earlier_offsets.posed.entry(slot).or_insert(None);
                slots.push(slot);
            }
        }
        deformed.relocated.extend(&slots);
        self.blocks.insert(
            id,
            Block { model: instance.model, bytes, slots, cut: Cut::default(), is_stale: false, has_pose: false },
        );
    }

    /// Its bytes are still taken.
    fn remove(&mut self, id: InstanceId, deformed: &mut Deformed) -> Option<Block> {
        let block = self.blocks.remove(id)?;
        for &slot in &block.slots {
            let earlier = self.offsets.remove(&slot).map(|offsets| offsets.vertices);
            deformed.earlier_offsets.posed.entry(slot).or_insert(earlier);
            deformed.earlier_errors.insert(slot, block.cut.deformed);
        }
        deformed.relocated.extend(&block.slots);
        deformed.reshaped.extend(&block.slots);
        Some(block)
    }
}

impl Block {
    /// Returns whether it will be.
    fn complete(&self, completions: &mut Completions, deformed: &mut Deformed) -> bool {
        let is_wanted = self.has_pose && deformed.is_followed;
        if is_wanted {
            completions.add(self.model, &deformed.earlier_arenas.posed, self.bytes.start);
            deformed.completed.extend(&self.slots);
        }
        is_wanted
    }
}

impl SkinningPlan {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        if self.runs.is_empty() {
            return Ok(());
        }
        let runs = || self.runs.iter().filter_map(|run| Some((run, frame.resident.models[run.model].rig.as_ref()?)));
        for step in [PoseStep::SampleTracks, PoseStep::FindJoints] {
            let mut pass = commands.pass("pose");
            let posings = pass.write_linked(&self.posings);
            let mut pass = pass.compute();
            for (run, rig) in runs() {
                let each = match step {
                    PoseStep::SampleTracks => rig.record.track_count,
                    PoseStep::FindJoints => rig.record.joint_count,
                };
                let push = PosePass { rig: rig.record, posings: posings.at(run.first), count: run.count, padding: 0 };
                let workgroups = run.count.saturating_mul(each).div_ceil(POSE_THREADS);
                pass.dispatch(step.pipeline(), &[], &push, dispatch_rows(workgroups, 1))?;
            }
        }

        skin(commands, frame, &self.posings, &self.runs)?;
        if runs().all(|(_, rig)| rig.parts.iter().all(|part| part.attributes.is_none())) {
            return Ok(());
        }
        let mut pass = commands.pass("skinning");
        let posings = pass.write_linked(&self.posings);
        let mut pass = pass.compute();
        for (run, rig) in runs() {
            for morphed in rig.parts.iter().filter_map(|part| part.attributes.as_ref()) {
                let push = MorphAttributesPass { posings: posings.at(run.first), count: run.count, ..morphed.pass };
                let workgroups = run.count * push.vertex_count.div_ceil(POSE_THREADS);
                pass.dispatch(Program::MORPH_ATTRIBUTES, &[], &push, dispatch_rows(workgroups, 1))?;
            }
        }
        Ok(())
    }
}

/// Writes vertices from the joints and weights that their blocks hold.
pub(super) fn skin(commands: &mut Commands, frame: &Frame, posings: &Linked<Ref<Posing>>, runs: &[Run]) -> Result<()> {
    let mut pass = commands.pass("skinning");
    let posings = pass.write_linked(posings);
    let mut pass = pass.compute();
    for run in runs {
        let (model, Some(rig)) = (&frame.scene.models[run.model], &frame.resident.models[run.model].rig) else {
            continue;
        };
        for (part, passes) in model.skeleton.iter().flat_map(|skeleton| &skeleton.parts).zip(&rig.parts) {
            let errors = if model.has_detail(part.primitive) { run.errors } else { Errors::default() };
            let push = SkinningPass {
                posings: posings.at(run.first),
                count: run.count,
                cluster_count: clusters_from(model.primitive(part.primitive as usize), errors.least()),
                errors: errors.to_array(),
                ..passes.skinning
            };
            pass.dispatch(Program::SKINNING, &[], &push, dispatch_rows(run.count * push.cluster_count, 1))?;
        }
    }
    Ok(())
}

impl PoseStep {
    fn pipeline(self) -> PipelineKey {
        PipelineKey::new(Program::POSE, [(self == Self::FindJoints).into()])
    }
}

pub(super) fn pipelines() -> [PipelineKey; 4] {
    let [tracks, joints] = [PoseStep::SampleTracks, PoseStep::FindJoints].map(PoseStep::pipeline);
    [tracks, joints, Program::SKINNING.into(), Program::MORPH_ATTRIBUTES.into()]
}

fn posing(block: u64, posture: Posture, given: Ref<Given>) -> Posing {
    let mut posing = Posing { block, given, clips: [NONE; 4], ..Default::default() };
    for (place, moment) in posture.clips.iter().flat_map(|pose| pose.moments()).enumerate() {
        posing.clips[place] = moment.animation as u32;
        posing.times[place] = moment.time;
        posing.shares[place] = moment.share;
    }
    posing
}
