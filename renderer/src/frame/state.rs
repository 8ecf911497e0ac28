//! Everything on the device, as one value that is derived from the scene and can be built from it again.

use dapple_compiler::Topology;
use dapple_rhi::Swapchain;
use dapple_shaders::shared::PAGING_TEXTURES;
use foldhash::HashSet;
use glam::Vec3;
use slotmap::SecondaryMap;

use super::{Features, ViewFeatures, demand::Demand, pipelines};
use crate::{
    Artifact, Bundle, Error, ModelId, Options, Result, View, ViewId, WindowId,
    features::{
        PipelineNeeds, Targets, ViewExtras,
        deform::Deform,
        host::PassResources,
        outputs::{Canvases, PictureReader, Requests},
        overlays::Overlays,
        post::VertexCopies,
        refit::Refit,
        shadows,
        visibility::ViewVisibility,
    },
    gpu::{Gpu, ScratchPool},
    resident::{ResidentScene, materials::MaterialKind, models::Upload, streaming::paging_of},
    scene::{AssetChanges, Scene},
};

pub(crate) struct DeviceState {
    pub gpu: Gpu,
    pub resident: ResidentScene,
    pub features: Features,
    pub views: SecondaryMap<ViewId, ViewState>,
    /// Of the models' new contents that have been admitted on this device, and are not yet whole.
    pub uploads: SecondaryMap<ModelId, Upload>,
    pub requests: Requests,
    /// Made again by the first present after a loss.
    pub swapchains: SecondaryMap<WindowId, Swapchain>,
    /// The most that its frames have been asked for since its caches were last given back.
    pub peak_demand: Demand,
    /// Set when the caches are given back. Until frames have their memory again, nothing is taken for speed alone.
    pub is_short_of_memory: bool,
    pub(super) scratch: ScratchPool,
    /// False at first, and whenever the tables have been given back or did not fit.
    pub(super) has_every_object: bool,
    /// What metering and updates of textures have uploaded since the last picture. It is reported with the next, which
    /// it was done for.
    pub(super) unreported_upload_bytes: u64,
    /// By all frames together.
    pub uploaded_bytes: u64,
    /// Those that have been rendered in the frame that is open.
    views_of_frame: Vec<ViewId>,
}

pub(crate) struct ViewState {
    pub targets: Targets,
    pub features: ViewFeatures,
}

impl DeviceState {
    pub fn new(mut gpu: Gpu, options: &Options, scene: &Scene) -> Result<Self> {
        let resident = ResidentScene::new(&mut gpu, options, scene)?;
        Ok(Self {
            features: Features { refit: Refit::new(scene, &resident), ..Features::default() },
            resident,
            gpu,
            views: SecondaryMap::new(),
            uploads: SecondaryMap::new(),
            requests: Requests::default(),
            swapchains: SecondaryMap::new(),
            peak_demand: Demand::default(),
            is_short_of_memory: false,
            scratch: ScratchPool::default(),
            has_every_object: false,
            unreported_upload_bytes: 0,
            uploaded_bytes: 0,
            views_of_frame: Vec::new(),
        })
    }

    pub fn apply_assets(&mut self, scene: &Scene, changes: &AssetChanges) {
        if !changes.removed_textures.is_empty() {
            self.features.overlays.release_textures();
        }
        self.resident.apply_assets(&mut self.gpu, scene, changes);
    }

    /// Submits the regions of textures that have changed. What that uploads is reported with the next picture.
    pub fn update_textures(&mut self, scene: &Scene) -> Result<()> {
        let bytes = self.resident.update_textures(&mut self.gpu, scene)?;
        self.unreported_upload_bytes += bytes;
        self.uploaded_bytes += bytes;
        Ok(())
    }

    /// These views are about to be rendered. A frame, with its copies and presents, lasts until one of its views comes
    /// round again, so a caller need not say where frames end.
    pub fn enter_frame(&mut self, views: &[ViewId]) {
        if self.views_of_frame.is_empty() || views.iter().any(|view| self.views_of_frame.contains(view)) {
            self.views_of_frame.clear();
            self.gpu.queue.start_frame();
            self.features.canvases.begin_frame();
            self.resident.lights.begin_frame();
            self.features.shadows.casters.begin_frame();
        }
        self.views_of_frame.extend(views);
    }

    /// Brings what is remembered of earlier frames into the new coordinates. Objects follow with the scene's changes.
    pub fn move_origin(&mut self, to: Vec3) {
        self.resident.objects.groups.move_origin(to);
        self.resident.lights.move_origin(to);
        self.features.shadows.casters.move_origin(to);
        for ViewState { features, .. } in self.views.values_mut() {
            features.visibility.move_origin(to);
            features.motion.move_origin(to);
        }
    }

    pub fn has_picture(&self, view: ViewId) -> bool {
        self.views.get(view).is_some_and(|state| state.features.outputs.last_picture.is_some())
    }

    /// Waits for a view's picture, and forgets it if it lacks some of its transparent fragments. So does the
    /// view's history, which has taken that picture in.
    pub fn forget_if_thinned(&mut self, view: ViewId) -> Result<()> {
        let Some(ViewState { features, .. }) = self.views.get_mut(view) else { return Ok(()) };
        if features.visibility.feedback.was_thinned()? && features.outputs.last_picture.take().is_some() {
            features.forget_frames();
        }
        Ok(())
    }

    pub fn reader(&mut self, view: ViewId) -> Result<PictureReader<'_>> {
        let state = self.views.get(view).ok_or(Error::NotRendered)?;
        PictureReader::new(&mut self.gpu, &state.targets, &state.features.outputs)
    }

    /// Starts compiling what a view needs to draw the scene's materials, and those of `coming`.
    pub fn begin_compile_pipelines<'a>(
        &mut self,
        scene: &'a Scene,
        coming: impl Iterator<Item = &'a Artifact>,
        view: &View,
        extras: ViewExtras,
    ) {
        let coming: Vec<_> = coming.collect();
        let of_coming = coming.iter().flat_map(|artifact| &artifact.materials).map(|it| MaterialKind::of(it, None));
        let mut materials: Vec<_> = self.resident.materials.kinds().cloned().chain(of_coming).collect();
        let mut seen = HashSet::default();
        materials.retain(|kind| seen.insert(kind.identity()));
        let artifacts = || scene.models.values().map(|model| &model.artifact).chain(coming.iter().copied());
        let primitives = || artifacts().flat_map(|artifact| &artifact.primitives);
        let needs = PipelineNeeds {
            device: self.gpu.device.info(),
            view,
            extras,
            materials: &materials,
            overlays: &scene.overlays,
            has_lines_or_points: primitives().any(|primitive| primitive.topology != Topology::Triangles),
            has_area_lights: self.resident.lights.counts_with(scene).with_a_size > 0,
            has_fades: scene.looks.has_fading(),
            has_edited_meshes: scene.every_edited().next().is_some(),
            has_rigs: primitives().any(|primitive| primitive.deformation.is_some()),
        };
        let of_coming = coming.iter().filter(|it| it.is_paged()).map(|it| paging_of(it) | PAGING_TEXTURES);
        let paging = of_coming.fold(self.resident.streaming.paging(), |all, own| all | own);
        self.gpu.pipelines.begin_compile(pipelines(&needs), paging);
    }

    pub fn replace_shaders(&mut self, bundle: &Bundle) -> Result<()> {
        self.gpu.pipelines.replace(bundle)?;
        self.features.host = PassResources::default();
        self.features.shadows.casters.note_everywhere();
        Ok(())
    }

    /// The least that a view's frames take, whatever the scene's size.
    pub fn least_bytes(&self, scene: &Scene, view: &View) -> u64 {
        let has_shadows = view.shadows && self.resident.lights.counts_with(scene).shadowed() > 0;
        let shadows = if has_shadows { shadows::least_bytes(view) } else { 0 };
        let visibility = ViewVisibility::least_bytes(view, self.gpu.device.info());
        Targets::BYTES_PER_PIXEL * view.pixels() + visibility + shadows
    }

    /// Retires a view's memory, and what frames share, which may have grown for that view alone.
    pub fn release_view(&mut self, view: ViewId) {
        self.scratch = ScratchPool::default();
        self.views.remove(view);
        self.views_of_frame.clear();
        self.features.host.release_view(view);
        self.features.canvases = Canvases::default();
        self.features.shadows.release_if_unclaimed();
    }

    /// Gives back all that frames keep for speed, or that has grown for a larger scene. Every picture stays.
    pub fn release_caches<'a>(&mut self, scene: &Scene, settings: impl Fn(ViewId) -> &'a View) -> Result<()> {
        // Before anything can fail, since the scene may have packed its slots.
        self.has_every_object = false;
        // Reports that are on their way hold staging memory.
        self.wait()?;
        self.scratch = ScratchPool::default();
        self.features.shadows.release();
        self.features.canvases = Canvases::default();
        self.features.deform = Deform::default();
        self.features.overlays = Overlays::default();
        self.features.vertex_copies = VertexCopies::default();
        self.views.retain(|_, state| state.features.outputs.last_picture.is_some());
        self.views.iter_mut().for_each(|(id, state)| state.features.release_caches(settings(id)));
        self.resident.release_tables(scene);
        self.peak_demand = Demand::default();
        self.is_short_of_memory = true;
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        self.gpu.queue.wait_idle()?;
        self.collect_page_requests(true)?;
        self.views.values_mut().try_for_each(|state| state.features.visibility.feedback.collect())
    }
}
