//! Moves vertices: skins and morph targets, a custom material's displacement, and the wobble mode.
//!
//! A skinned or displaced object gets vertices of its own, which compute passes write at the start of a frame, and only
//! when something that they depend on has changed. Its record points at them, so every later pass fetches them like any
//! others. Skinning comes first, and displacement reads its result. Both write only the cut that is drawn.

mod arena;
mod completion;
mod cuts;
mod displacement;
mod overrides;
mod skinning;
mod wobble;

use dapple_shaders::shared::{OBJECT_DISPLACED, OBJECT_POSED};
use foldhash::{HashMap, HashSet};
use glam::Vec2;

use crate::{
    Result, View,
    features::{Frame, PipelineNeeds, Prepare, SampleCamera, SceneUpdate, ViewDeformation},
    gpu::{Buffer, Commands, Gpu, Links, PipelineKey},
    resident::{
        materials::{MaterialKind, flag},
        objects::Deformation,
    },
    scene::SceneObject,
};
use completion::CompletionsPlan;
use cuts::{Cut, CutChooser};
use displacement::{Displacement, DisplacementPlan};
use skinning::{Skinning, SkinningPlan};
use wobble::Wobble;

pub(crate) use cuts::Errors;

#[derive(Default)]
pub(crate) struct Deform {
    skinning: Skinning,
    displacement: Displacement,
    wobble: Wobble,
    /// What the cuts of all deformed objects may have.
    clusters: u64,
}

/// What one set of the scene's changes has done to deformed objects, by slot.
pub(crate) struct Deformed {
    /// Their vertices will be written again.
    pub reshaped: Vec<u32>,
    /// Their vertices are new where they are, so their records must be written again.
    pub relocated: Vec<u32>,
    /// The buffers as they were, in case they have grown. They hold the earlier vertices until the next frame deforms.
    pub earlier_arenas: Arenas<Buffer>,
    /// For those that have taken or given up a block in either, the offset that they had there.
    earlier_offsets: Arenas<HashMap<u32, Option<u64>>>,
    /// For those that have other cuts now, the ones that they had.
    earlier_errors: HashMap<u32, Errors>,
    /// Whether any view will want their earlier vertices.
    is_followed: bool,
    /// Their earlier poses will have vertices for every cut before those are kept.
    completed: HashSet<u32>,
}

/// One value for each of the two buffers that hold deformed vertices.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arenas<T> {
    pub posed: T,
    pub displaced: T,
}

/// Where an object's own vertices are.
#[derive(Clone, Copy)]
pub(crate) enum ArenaOffset {
    Posed(u64),
    Displaced(u64),
}

pub(crate) struct DeformPlan<'a> {
    deform: &'a mut Deform,
    /// They come before earlier vertices are kept, and so apart from the rest.
    pub completions: CompletionsPlan,
    skinning: SkinningPlan,
    displacement: DisplacementPlan,
}

impl Deformed {
    /// Notes that some objects' cut has changed. Their shadows and their records follow the one that is drawn.
    fn note_cut(&mut self, slots: &[u32], was: Cut, now: Cut) {
        if was.deformed != now.deformed {
            slots.iter().for_each(|&slot| _ = self.earlier_errors.entry(slot).or_insert(was.deformed));
        }
        if was.drawn != now.drawn {
            self.reshaped.extend(slots);
            self.relocated.extend(slots);
        }
    }
}

impl ArenaOffset {
    pub fn address(self, arenas: Arenas<u64>) -> u64 {
        match self {
            Self::Posed(offset) => arenas.posed + offset,
            Self::Displaced(offset) => arenas.displaced + offset,
        }
    }
}

impl Deform {
    /// Forgets every object, and keeps its memory.
    pub fn clear(&mut self) {
        self.skinning.clear();
        self.displacement.clear();
        self.wobble = Wobble::default();
    }

    /// Follows the scene's changes, and makes room for every deformed object. `reshaped` are the slots whose custom
    /// material may now give another shape. `is_followed` if any view follows motion.
    pub fn update(
        &mut self,
        update: SceneUpdate,
        view: &View,
        reshaped: Vec<u32>,
        is_followed: bool,
    ) -> Result<Deformed> {
        let earlier_arenas = self.arenas(update.gpu);
        let mut deformed = Deformed {
            reshaped,
            relocated: Vec::new(),
            earlier_arenas,
            earlier_offsets: Arenas::default(),
            earlier_errors: HashMap::default(),
            is_followed,
            completed: HashSet::default(),
        };
        self.skinning.update(update, &mut deformed)?;
        let camera = SampleCamera::new(view, update.resident.objects.groups.bounds(), Vec2::ZERO, Default::default());
        let chooser = CutChooser::new(view, &camera);
        self.clusters = self.skinning.choose_cuts(update, &chooser, &mut deformed);
        self.displacement.update(update, &mut deformed)?;
        self.clusters += self.displacement.choose_cuts(update, &chooser, &self.skinning, &mut deformed);
        self.wobble.update(update, view, &mut deformed);
        Ok(deformed)
    }

    pub fn arenas(&self, gpu: &Gpu) -> Arenas<Buffer> {
        Arenas { posed: self.skinning.arena.buffer(gpu), displaced: self.displacement.arena.buffer(gpu) }
    }

    /// `None` for an object that uses its primitive's vertices.
    pub fn vertices_of(&self, slot: u32) -> Option<ArenaOffset> {
        let displaced = self.displacement.offset_of(slot).map(ArenaOffset::Displaced);
        displaced.or_else(|| self.skinning.offsets_of(slot).map(|offsets| ArenaOffset::Posed(offsets.vertices)))
    }

    /// What `vertices_of` gave before the update that gave `deformed`.
    pub fn earlier_vertices_of(&self, slot: u32, deformed: &Deformed) -> Option<ArenaOffset> {
        let Arenas { posed, displaced } = &deformed.earlier_offsets;
        let displaced = displaced.get(&slot).copied().unwrap_or_else(|| self.displacement.offset_of(slot));
        let posed = || posed.get(&slot).copied().unwrap_or_else(|| Some(self.skinning.offsets_of(slot)?.vertices));
        displaced.map(ArenaOffset::Displaced).or_else(|| posed().map(ArenaOffset::Posed))
    }

    /// The error of the cut that an object is drawn from, unless it has its primitive's vertices.
    pub fn drawn_error(&self, slot: u32) -> Option<f32> {
        self.cut_of(slot).map(|cut| cut.drawn)
    }

    /// The cuts that an object had vertices for before the update that gave `deformed`.
    pub fn earlier_errors_of(&self, slot: u32, deformed: &Deformed) -> Errors {
        let was_only_posed = matches!(self.earlier_vertices_of(slot, deformed), Some(ArenaOffset::Posed(_)));
        if was_only_posed && deformed.completed.contains(&slot) {
            return Errors::ALL;
        }
        let now = || self.cut_of(slot).unwrap_or_default().deformed;
        deformed.earlier_errors.get(&slot).copied().unwrap_or_else(now)
    }

    pub fn clusters(&self) -> u64 {
        self.clusters
    }

    fn cut_of(&self, slot: u32) -> Option<Cut> {
        self.skinning.cut_of(slot).or_else(|| self.displacement.cut_of(slot))
    }

    /// For an object's record.
    pub fn of_object(&self, slot: u32, object: &SceneObject, arenas: Arenas<u64>) -> Deformation {
        let posed = self.skinning.offsets_of(slot);
        Deformation {
            vertices: self.vertices_of(slot).map(|offset| offset.address(arenas)),
            primitive: posed.and_then(|offsets| offsets.primitive).map(|offset| (arenas.posed + offset).into()),
            flags: flag(posed.is_some(), OBJECT_POSED)
                | flag(self.displacement.offset_of(slot).is_some(), OBJECT_DISPLACED),
            parameters: self.wobble.parameters(object),
            error: self.drawn_error(slot).filter(|_| object.has_detail).unwrap_or(0.0),
        }
    }

    pub fn of_view(&self, view: &View) -> ViewDeformation {
        self.wobble.of_view(view)
    }

    pub fn posed_instances(&self) -> usize {
        self.skinning.count()
    }

    pub fn displaced_objects(&self) -> usize {
        self.displacement.count()
    }

    pub fn prepare(&mut self, cx: &mut Prepare) -> Result<DeformPlan<'_>> {
        let before = cx.uploads.bytes();
        let completions = self.skinning.completions.prepare(cx)?;
        let skinning = self.skinning.prepare(cx)?;
        let displacement = self.displacement.prepare(cx, &self.skinning)?;
        cx.statistics.uploaded_bytes += cx.uploads.bytes() - before;
        Ok(DeformPlan { deform: self, completions, skinning, displacement })
    }
}

impl Arenas<Buffer> {
    pub fn link(&self, links: &mut Links) -> Arenas<u64> {
        Arenas { posed: links.address(&self.posed), displaced: links.address(&self.displaced) }
    }
}

impl DeformPlan<'_> {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.skinning.record(commands, frame)?;
        self.displacement.record(commands, frame)
    }

    pub fn commit(self) {
        self.deform.skinning.commit();
        self.deform.displacement.commit();
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let shaders = needs.materials.iter().filter_map(MaterialKind::displacing_shader);
    let mut keys: Vec<_> = shaders.map(|shader| displacement::pipeline(Some(shader))).collect();
    keys.extend(skinning::pipelines().into_iter().filter(|_| needs.has_rigs));
    keys
}
