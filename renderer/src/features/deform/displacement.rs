//! Vertices that a custom material moves. An object is displaced again when its place, its pose or its material's
//! inputs have changed.

use std::{collections::BTreeSet, ops::Range};

use dapple_shaders::{
    Program, Ref,
    shared::{DisplacePass, Displaced},
};
use foldhash::HashMap;

use super::{
    Arenas, Deformed,
    arena::VertexArena,
    cuts::{Cut, CutChooser, Errors, clusters_of},
    skinning::Skinning,
};
use crate::{
    MaterialShader, Result,
    features::{Frame, Prepare, SceneUpdate},
    gpu::{Commands, Linked, Links, PipelineKey, dispatch_rows},
    util::RangeAllocator,
};

/// The most jobs that one dispatch can take, as its Y.
const LONGEST_RUN: usize = 65_535;

#[derive(Default)]
pub(super) struct Displacement {
    pub arena: VertexArena,
    /// By slot.
    blocks: HashMap<u32, Block>,
    stale: BTreeSet<u32>,
}

struct Block {
    bytes: Range<u64>,
    cut: Cut,
}

#[derive(Default)]
pub(super) struct DisplacementPlan {
    jobs: Linked<Ref<Displaced>>,
    runs: Vec<Run>,
}

/// Consecutive jobs of one custom bin.
struct Run {
    bin: u32,
    first: usize,
    count: u32,
    most_clusters: u32,
}

struct Job {
    bin: u32,
    cluster_count: u32,
    record: Displaced,
}

impl Displacement {
    pub fn clear(&mut self) {
        self.arena.blocks = RangeAllocator::default();
        self.blocks.clear();
        self.stale.clear();
    }

    pub fn update(&mut self, update: SceneUpdate, deformed: &mut Deformed) -> Result<()> {
        let SceneUpdate { gpu, scene, resident, changes } = update;
        for &slot in &changes.replaced {
            let object = resident.object(scene, slot).filter(|it| it.material.kind.displacing_shader().is_some());
            let bytes = object.map(|object| object.primitive.vertex_bytes);
            let had_a_block = self.blocks.contains_key(&slot);
            let is_the_same_object = changes.restyled.contains_key(&slot);
            if had_a_block != bytes.is_some() || had_a_block && !is_the_same_object {
                deformed.earlier_offsets.displaced.entry(slot).or_insert(self.offset_of(slot));
                deformed.earlier_errors.extend(self.cut_of(slot).map(|cut| (slot, cut.deformed)));
                self.blocks.remove(&slot).into_iter().for_each(|block| self.arena.blocks.free(block.bytes));
                self.blocks.extend(
                    bytes.map(|bytes| (slot, Block { bytes: self.arena.blocks.allocate(bytes), cut: Cut::default() })),
                );
                self.stale.remove(&slot);
                deformed.relocated.push(slot);
            }
        }
        if self.arena.fit(gpu, "displaced vertices")? {
            deformed.relocated.extend(self.blocks.keys());
        }
        if !self.blocks.is_empty() {
            // A material may displace by its object's place in the world.
            let moved = changes.moves.iter().map(|moved| &moved.slot).chain(&changes.shifted);
            let touched = moved
                .chain(&changes.replaced)
                .chain(&changes.edited)
                .chain(&deformed.reshaped)
                .chain(&deformed.relocated);
            let stale: BTreeSet<_> = touched.copied().filter(|slot| self.blocks.contains_key(slot)).collect();
            self.stale.extend(&stale);
            deformed.reshaped.extend(stale);
        }
        Ok(())
    }

    /// Follows [`Self::update`]. A posed object has its pose's cut. Returns how many clusters the others' may have.
    pub fn choose_cuts(
        &mut self,
        update: SceneUpdate,
        chooser: &CutChooser,
        skinning: &Skinning,
        deformed: &mut Deformed,
    ) -> u64 {
        let SceneUpdate { scene, resident, .. } = update;
        let mut clusters = 0;
        for (&slot, block) in &mut self.blocks {
            let Some(object) = resident.object(scene, slot) else { continue };
            let was = block.cut;
            if let Some(of_pose) = skinning.cut_of(slot) {
                block.cut = of_pose;
            } else {
                block.cut.follow(chooser.choose(scene, object).unwrap_or_default(), self.stale.contains(&slot));
                deformed.note_cut(&[slot], was, block.cut);
                clusters += u64::from(clusters_of(scene, object.source, block.cut.drawn));
            }
            self.stale.extend((block.cut.deformed != was.deformed).then_some(slot));
        }
        clusters
    }

    pub fn cut_of(&self, slot: u32) -> Option<Cut> {
        self.blocks.get(&slot).map(|block| block.cut)
    }

    pub fn offset_of(&self, slot: u32) -> Option<u64> {
        self.blocks.get(&slot).map(|block| block.bytes.start)
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn prepare(&self, cx: &mut Prepare, skinning: &Skinning) -> Result<DisplacementPlan> {
        if self.stale.is_empty() {
            return Ok(DisplacementPlan::default());
        }
        // A job reads its `rest`, and writes wherever its object's record points.
        let mut links = Links::default();
        let arenas =
            Arenas { posed: skinning.arena.buffer(cx.gpu), displaced: self.arena.buffer(cx.gpu) }.link(&mut links);
        let job = |&slot: &u32| {
            let object = cx.resident.object(cx.scene, slot)?;
            let posed = skinning.offsets_of(slot).map(|offsets| arenas.posed + offsets.vertices);
            let errors = if object.source.has_detail { self.cut_of(slot)?.deformed } else { Errors::default() };
            let rest = posed.unwrap_or(object.primitive.vertices);
            let record = Displaced { rest, errors: errors.to_array(), object: slot, padding: 0 };
            Some(Job {
                bin: object.material.custom?.bin,
                cluster_count: clusters_of(cx.scene, object.source, errors.least()),
                record,
            })
        };
        let mut jobs: Vec<_> = self.stale.iter().filter_map(job).collect();
        jobs.sort_by_key(|job| (job.bin, job.cluster_count));

        // Every job of a run gets the threads of its largest, so sizes that are far apart are not mixed.
        let run_key = |job: &Job| (job.bin, job.cluster_count.next_power_of_two());
        let mut runs = Vec::new();
        let mut first = 0;
        for jobs in jobs.chunk_by(|a, b| run_key(a) == run_key(b)).flat_map(|alike| alike.chunks(LONGEST_RUN)) {
            let largest = &jobs[jobs.len() - 1];
            runs.push(Run { bin: largest.bin, first, count: jobs.len() as u32, most_clusters: largest.cluster_count });
            first += jobs.len();
        }
        let records: Vec<_> = jobs.iter().map(|job| job.record).collect();
        Ok(DisplacementPlan { jobs: links.stored_in(&cx.upload("displaced objects", &records)?), runs })
    }

    pub fn commit(&mut self) {
        self.stale.clear();
    }
}

impl DisplacementPlan {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        if self.runs.is_empty() {
            return Ok(());
        }
        let materials = &frame.resident.materials;
        let mut pass = commands.pass("displace");
        let scene = pass.read_linked(&frame.scene_buffers.tables);
        let jobs = pass.write_linked(&self.jobs);
        let mut pass = pass.compute();
        for run in &self.runs {
            let [across, rows, _] = dispatch_rows(run.most_clusters, 1);
            pass.dispatch(
                pipeline(materials.custom.shader(Some(run.bin))),
                &materials.sets(0, &[], Some(run.bin))?,
                &DisplacePass { scene, displaced: jobs.at(run.first) },
                [across, run.count, rows],
            )?;
        }
        Ok(())
    }
}

pub(super) fn pipeline(shader: Option<&MaterialShader>) -> PipelineKey {
    PipelineKey::from(Program::DISPLACE).with_material(shader)
}
