//! What a feature is given: [`Prepare`] while a frame is planned, and [`Frame`] while it is recorded.

use std::ops::Deref;

use bytemuck::Pod;
use dapple_rhi::Category;
use dapple_shaders::{
    Ref,
    shared::{FrameConstants, LIGHTING_AREA_LIGHTS, LIGHTING_ENVIRONMENT, LIGHTING_TINTS},
};

use super::{camera::SampleCamera, cut_bound::CutBound, targets::Targets};
use crate::{
    DeviceInfo, Result, Statistics, View, ViewId,
    gpu::{Buffer, Gpu, Linked, Links, PassBuilder, PipelineKey, ScratchPool, Uploads, WorkListLayout, WorkLists},
    resident::{
        ResidentScene, SceneBuffers,
        materials::{MaterialKind, flag},
    },
    scene::{ObjectChanges, Scene, overlays::SceneOverlays},
};

/// What a frame is for, which decides how far it goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// It takes the memory that a picture will need, and draws nothing.
    Reserving,
    /// One sample, without the host's passes, that ends with its histogram. It overwrites the view's last picture.
    Metering,
    /// One sample that ends once its transparent fragments are counted. It overwrites the last picture's depth.
    Counting,
    /// Every sample, as far as it asks for pages. It leaves no history, and overwrites the view's last picture.
    Probing,
    /// One such sample, whose requests no picture is waiting for.
    Prefetching,
    Picture,
}

/// One set of the scene's changes, for the features that follow objects.
#[derive(Clone, Copy)]
pub(crate) struct SceneUpdate<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    /// Its objects are already in their groups.
    pub resident: &'a ResidentScene,
    pub changes: &'a ObjectChanges,
}

/// What is drawn: one sample of one view. It is the same while the frame is planned and recorded.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub scene: &'a Scene,
    pub resident: &'a ResidentScene,
    pub scene_buffers: &'a SceneBuffers,
    pub view_id: ViewId,
    pub view: &'a View,
    pub targets: &'a Targets,
    pub camera: &'a SampleCamera,
    /// From 0.
    pub sample: u32,
    pub purpose: Purpose,
    pub cut_bound: &'a CutBound,
}

/// A frame that is being planned. It also reads as its [`Subject`].
pub(crate) struct Prepare<'a, 'g> {
    subject: Subject<'a>,
    pub gpu: &'g mut Gpu,
    /// False while memory is short. Nothing may then be taken for speed alone.
    pub has_memory_to_spare: bool,
    /// What shaders reach through `frame`. Each feature fills in its own fields, with addresses from `links`.
    pub constants: FrameConstants,
    pub links: Links,
    pub uploads: Uploads<'a>,
    pub lists: WorkListLayout,
    /// As far as the CPU knows them.
    pub statistics: Statistics,
    /// Compiled side by side before the frame is recorded. One that is left out is compiled when a pass asks for it.
    pub pipelines: Vec<PipelineKey>,
    scratch: &'g mut ScratchPool,
}

/// A frame that is being recorded. It also reads as its [`Subject`].
pub(crate) struct Frame<'a> {
    subject: Subject<'a>,
    /// Reading these reads all that they lead to: the scene, the visibility buffer, the lights and their shadows.
    pub constants: Linked<Ref<FrameConstants>>,
    /// The buffer that holds them.
    values: Buffer,
    pub lists: WorkLists,
    pub uploads: Uploads<'a>,
    pub statistics: Statistics,
}

/// What a view's pipelines depend on, for compiling them ahead of any frame.
pub(crate) struct PipelineNeeds<'a> {
    pub device: &'a DeviceInfo,
    pub view: &'a View,
    pub extras: ViewExtras,
    pub materials: &'a [MaterialKind],
    /// Lines and points go through the transparent phase, whatever their material.
    pub has_lines_or_points: bool,
    /// So does whatever fades, and it casts its shadows in another way.
    pub has_fades: bool,
    pub has_rigs: bool,
    pub has_area_lights: bool,
    pub has_edited_meshes: bool,
    pub overlays: &'a SceneOverlays,
}

/// What has been added to a view, beside its settings.
#[derive(Clone, Copy)]
pub(crate) struct ViewExtras {
    pub is_captured: bool,
    pub has_passes: bool,
}

impl PipelineNeeds<'_> {
    pub fn may_have_fragments(&self, kind: &MaterialKind) -> bool {
        kind.coverage.has_fragments() || self.has_lines_or_points || self.has_fades
    }

    pub fn has_transparency(&self) -> bool {
        self.materials.iter().any(|kind| self.may_have_fragments(kind))
    }

    /// The `LIGHTING_` flags that its frames may have. What tints may come and go with no new material.
    pub fn lightings(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        let plain = lighting(self.view, self.has_area_lights, false);
        let may_tint = self.view.shadows && self.materials.iter().any(|kind| kind.casting.has_tints());
        [plain].into_iter().chain(may_tint.then_some(plain | LIGHTING_TINTS))
    }
}

fn lighting(view: &View, has_area_lights: bool, has_tints: bool) -> u32 {
    flag(view.environment.is_some(), LIGHTING_ENVIRONMENT)
        | flag(has_area_lights, LIGHTING_AREA_LIGHTS)
        | flag(has_tints, LIGHTING_TINTS)
}

impl Subject<'_> {
    pub fn has_shadows(&self) -> bool {
        self.view.shadows
            && self.resident.lights.counts().shadowed() > 0
            && self.resident.objects.groups.bounds().is_some()
    }

    /// Whether any shadow lets light by.
    pub fn has_tints(&self) -> bool {
        self.has_shadows() && self.resident.objects.groups.bins_in_use().any(|bin| bin.casting.has_tints())
    }

    /// The `LIGHTING_` flags of the pipelines that shade it.
    pub fn lighting(&self) -> u32 {
        lighting(self.view, self.resident.lights.counts().with_a_size > 0, self.has_tints())
    }

    pub fn is_last_sample(&self) -> bool {
        self.sample + 1 == self.view.samples
    }

    /// A workgroup for each square of the picture.
    pub fn tiles(&self, side: u32) -> [u32; 3] {
        [self.view.width.div_ceil(side), self.view.height.div_ceil(side), 1]
    }

    pub fn tile_count(&self, side: u32) -> u64 {
        self.tiles(side).into_iter().map(u64::from).product()
    }
}

impl<'a, 'g> Prepare<'a, 'g> {
    /// Starts with the uploads of the scene's changes.
    pub fn new(
        subject: Subject<'a>,
        gpu: &'g mut Gpu,
        scratch: &'g mut ScratchPool,
        has_memory_to_spare: bool,
    ) -> Self {
        scratch.begin_frame();
        let mut uploads = Uploads::default();
        subject.resident.upload(&mut uploads);
        let mut links = Links::default();
        let scene = *links.include(&subject.scene_buffers.tables);
        let statistics = Statistics {
            uploaded_bytes: uploads.bytes(),
            texture_tables: subject.resident.materials.tables.count(),
            ..Statistics::default()
        };
        subject.resident.lights.upload(&mut uploads);
        Self {
            subject,
            gpu,
            has_memory_to_spare,
            constants: FrameConstants { scene, ..subject.camera.constants(subject.view) },
            links,
            uploads,
            lists: WorkListLayout::default(),
            statistics,
            pipelines: Vec::new(),
            scratch,
        }
    }

    /// A buffer for this frame alone, with undefined contents. `name` is what the ledger shows, and must be its own.
    pub fn scratch(&mut self, name: &'static str, category: Category, bytes: u64) -> Result<Buffer> {
        self.scratch.take(self.gpu, name, category, bytes)
    }

    /// The same, holding `items`.
    pub fn upload<T: Pod>(&mut self, name: &'static str, items: &[T]) -> Result<Buffer> {
        let buffer = self.scratch(name, Category::WorkLists, size_of_val(items) as u64)?;
        self.uploads.write(&buffer, items);
        Ok(buffer)
    }

    /// Takes the work lists' memory now, so that what remains is free for others.
    pub fn reserve_lists(&mut self) -> Result<()> {
        self.lists.reserve(self.gpu, self.scratch)
    }

    /// Places what the features have shared: the constants and the work lists. Then compiles their pipelines.
    pub fn finish(mut self) -> Result<Frame<'a>> {
        let constants = self.upload("frame constants", &[self.constants])?;
        let lists = self.lists.allocate(self.gpu, self.scratch, &mut self.uploads)?;
        if self.subject.purpose != Purpose::Reserving {
            self.gpu.pipelines.compile(self.pipelines)?;
        }
        let Self { subject, links, uploads, statistics, .. } = self;
        Ok(Frame { subject, constants: links.stored_in(&constants), values: constants, lists, uploads, statistics })
    }
}

impl Frame<'_> {
    /// The constants, for a pass that follows none of their addresses, and so need not wait for what those lead to.
    pub fn read_values(&self, pass: &mut PassBuilder) -> Ref<FrameConstants> {
        pass.read(&self.values)
    }
}

impl<'a> Deref for Prepare<'a, '_> {
    type Target = Subject<'a>;

    fn deref(&self) -> &Subject<'a> {
        &self.subject
    }
}

impl<'a> Deref for Frame<'a> {
    type Target = Subject<'a>;

    fn deref(&self) -> &Subject<'a> {
        &self.subject
    }
}
