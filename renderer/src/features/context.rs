//! Everything that the CPU decides for one frame, and the memory that it will need.

use dapple_rhi::Device;
use dapple_shaders::{
    limits::{LIGHT_TILE, PIXEL_TILE, PYRAMID_TEXEL, RECEIVER_TEXEL},
    shared::{self, FrameConstants, TriangleCounts, WorkList},
};

use super::{
    lighting::DFG_TABLE,
    post::{histogram, taa},
    shadows::{Lighting, Redraw},
    targets::{Targets, pyramid_bytes},
    transparency::ForwardDraw,
    visibility::{Batch, Batcher, Lists, Phase, fixed_function_edge},
};
use crate::{
    Bounds, Capacities, Fog, Result, View,
    frame::Purpose,
    gpu::FrameMemory,
    resident::ResidentScene,
    types::{Axes, Frustum},
};

pub(crate) struct Plan {
    pub sample: u32,
    pub purpose: Purpose,
    pub shading: FrameConstants,
    pub lights: Vec<shared::Light>,
    /// Empty if nothing reads them.
    pub responses: &'static [[f32; 3]],
    pub shadow_views: Vec<shared::View>,
    /// The camera, then the shadow views that are not kept from an earlier frame.
    pub drawn_views: Vec<shared::View>,
    /// The size of the pyramids of the shadow views that are drawn in part.
    pub receiver_bytes: u64,
    pub first_phase: Batch,
    pub second_phase: Option<Batch>,
    pub shadow_batches: Vec<Batch>,
    pub lists: Lists,
    /// Where the tile lists of the shade bins start among the lists.
    pub first_shade_list: usize,
    /// As `CullPass` has it.
    pub fixed_function_edge: f32,
    pub has_int64_atomics: bool,
}

/// What a plan is made from.
pub(crate) struct Inputs<'a> {
    pub device: &'a Device,
    pub capacities: &'a Capacities,
    pub scene: &'a ResidentScene,
    pub targets: &'a Targets,
    pub view: &'a View,
    pub lighting: &'a Lighting<'a>,
    /// How much is drawn of each of its shadow views.
    pub extents: &'a [Redraw],
    pub forward_draws: &'a [ForwardDraw],
    pub sample: u32,
    pub purpose: Purpose,
    pub grows_tiles: bool,
}

impl Plan {
    pub fn new(inputs: &Inputs, memory: &mut FrameMemory) -> Result<Self> {
        let &Inputs { device, capacities, scene, targets, view, lighting, extents, sample, .. } = inputs;
        let shading = shading(inputs);
        let mut shadow_views: Vec<_> = lighting.shadow_views().collect();
        let receiver_bytes = place_receivers(inputs, &mut shadow_views, memory)?;
        let stale = shadow_views.iter().zip(extents).filter(|(_, extent)| **extent != Redraw::Nothing);
        let mut drawn_views: Vec<_> = std::iter::once(shading.camera).chain(stale.map(|(view, _)| *view)).collect();
        drawn_views[1..].sort_by_key(batch_key);

        let mut lists = Lists::default();
        let feedback = inputs.grows_tiles.then_some(&targets.feedback);
        let batcher = Batcher { groups: &scene.groups, capacities, feedback, cull: view.cull };
        let first_phase = batcher.camera(&shading.camera, &mut lists, Phase::First);
        let second_phase = view.cull.then(|| batcher.camera(&shading.camera, &mut lists, Phase::Second));
        let shadow_batches = batcher.shadows(&mut drawn_views[1..], &mut lists);
        let first_shade_list = lists.headers.len();
        add_shade_lists(&mut lists, scene.shade_bins().len() as u32, view);

        let has_layers = scene.shade_bins().iter().any(|bin| bin.layers != 0)
            || inputs.forward_draws.iter().any(|(_, draw)| draw.lobes != 0);

        let mut plan = Self {
            responses: if has_layers || view.environment.is_some() { &DFG_TABLE } else { &[] },
            sample,
            purpose: inputs.purpose,
            shading,
            lights: lighting.lights.clone(),
            shadow_views,
            drawn_views,
            receiver_bytes,
            first_phase,
            second_phase,
            shadow_batches,
            lists,
            first_shade_list,
            fixed_function_edge: fixed_function_edge(view.raster, device.info()),
            has_int64_atomics: device.info().features.int64_atomics,
        };
        plan.take_memory(inputs, memory)?;
        Ok(plan)
    }

    pub fn uses_compute(&self) -> bool {
        self.fixed_function_edge != 0.0
    }

    pub fn uses_fixed_function(&self) -> bool {
        self.fixed_function_edge >= 0.0
    }

    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        std::iter::once(&self.first_phase).chain(&self.second_phase).chain(&self.shadow_batches)
    }

    /// The shadow views that are drawn, in runs that one dispatch can take, each with the index of its first.
    pub fn like_shadow_views(&self) -> impl Iterator<Item = (u32, &[shared::View])> {
        let runs = self.drawn_views[1..].chunk_by(|a, b| batch_key(a) == batch_key(b));
        runs.scan(1, |next, views| Some((std::mem::replace(next, *next + views.len() as u32), views)))
    }

    fn take_memory(&mut self, &Inputs { device, scene, view, .. }: &Inputs, memory: &mut FrameMemory) -> Result<()> {
        let light_tiles = u64::from(view.width.div_ceil(LIGHT_TILE) * view.height.div_ceil(LIGHT_TILE));
        memory.drawn_views.fit(device, ((self.drawn_views.len() + 1) * size_of::<shared::View>()) as u64)?;
        memory.shadow_views.fit_slice(device, &self.shadow_views)?;
        memory.lights.fit_slice(device, &self.lights)?;
        memory.shading.fit(device, size_of::<FrameConstants>() as u64)?;
        memory.lists.fit_slice(device, &self.lists.headers)?;
        memory.items.fit(device, self.lists.item_bytes)?;
        memory.draws.fit_slice(device, &self.lists.draws)?;
        memory.triangle_counts.fit(device, size_of::<[TriangleCounts; 2]>() as u64)?;
        memory.drawn_clusters.fit(device, scene.cluster_mask_bytes())?;
        memory.light_masks.fit(device, 4 * light_tiles * u64::from(self.shading.local_light_count.div_ceil(32)))?;
        memory.responses.fit_slice(device, self.responses)?;
        let pixels = u64::from(view.width * view.height);
        if view.samples > 1 {
            memory.sums.fit(device, 16 * pixels)?;
        }
        if histogram::is_wanted(self, view) {
            memory.histogram.fit(device, histogram::HISTOGRAM_BYTES)?;
        }
        if view.has_ssao() {
            memory.gathered_light.fit(device, 8 * pixels)?;
            memory.openness.fit(device, 4 * pixels)?;
            self.shading.ambient_occlusion = memory.openness.address().into();
        }

        self.lists.place_at(memory.items.address());
        self.shading.shadow_views = memory.shadow_views.address().into();
        self.shading.lights = memory.lights.address().into();
        self.shading.dfg_table = memory.responses.address().into();
        self.shading.light_masks = memory.light_masks.address().into();
        Ok(())
    }
}

pub(crate) fn is_receiver_culled(shadow_view: &shared::View) -> bool {
    shadow_view.pyramid != Default::default()
}

fn batch_key(shadow_view: &shared::View) -> ([u32; 2], bool) {
    (shadow_view.size, is_receiver_culled(shadow_view))
}

/// Gives a pyramid to each view that is drawn in part, and returns their size. There is room for every view from the
/// first frame on, so that a light that starts to move needs no memory.
fn place_receivers(inputs: &Inputs, views: &mut [shared::View], memory: &mut FrameMemory) -> Result<u64> {
    let bytes = |view: &shared::View| pyramid_bytes(view.size, RECEIVER_TEXEL);
    if inputs.view.may_cull_shadows_by_receivers() {
        memory.receivers.fit(inputs.device, views.iter().map(bytes).sum())?;
    }
    let mut end = 0;
    for (view, _) in views.iter_mut().zip(inputs.extents).filter(|(_, extent)| **extent == Redraw::ForReceivers) {
        (view.pyramid, view.pyramid_shift) = ((memory.receivers.address() + end).into(), RECEIVER_TEXEL.ilog2());
        end += bytes(view);
    }
    Ok(end)
}

/// All but the addresses of the frame's own memory.
fn shading(&Inputs { scene, targets, view, lighting, forward_draws, sample, .. }: &Inputs) -> FrameConstants {
    let (frustum, axes) = (Frustum::of_camera(view, scene.groups.bounds), Axes::of_camera(view));
    let jitter = taa::jitter(view, targets, sample);
    let camera = frustum.record(view.camera.position, axes, view.size(), -jitter);
    let environment = targets.environment.as_ref().zip(view.environment.as_ref());
    FrameConstants {
        camera: shared::View {
            target: targets.visibility.address(),
            wobbles: view.wobbles().into(),
            pyramid: targets.pyramid.address().into(),
            pyramid_shift: PYRAMID_TEXEL.ilog2(),
            layer_mask: view.layers.into(),
            clip_plane: view.clip_plane.map_or([0.0; 4], |plane| plane.in_clip_space(&camera).into()),
            ..camera
        },
        view_from_world: axes.view_from_world().to_cols_array_2d(),
        ambient: view.ambient.into(),
        distance_from_depth: frustum.distance_from_depth(),
        focal_lengths: frustum.focal_lengths.into(),
        axis_pixel: [view.width as f32 / 2.0 + frustum.axis.x, view.height as f32 / 2.0 + frustum.axis.y],
        cascade_ends: lighting.cascade_ends,
        scene: scene.tables(),
        sun_count: lighting.sun_count,
        local_light_count: lighting.lights.len() as u32 - lighting.sun_count,
        exposure: view.exposure,
        gradient_scale: if view.taa { 0.5 } else { (view.samples as f32).sqrt().recip().max(0.5) },
        shadow_distance: view.shadow_distance.unwrap_or(f32::MAX).min(1e30),
        orthographic: frustum.orthographic.into(),
        mode: view.shading.constant(),
        pattern_size: pattern_size(view, scene.groups.bounds),
        atmosphere: atmosphere(view),
        has_transparency: (!forward_draws.is_empty()).into(),
        noise: jitter.x + 0.5,
        environment: environment.map(|(resident, settings)| resident.record(settings)).unwrap_or_default(),
        previous: targets.history.as_ref().map(|history| history.earlier_scene(scene)).unwrap_or_default(),
        ..Default::default()
    }
}

/// A model's radius, or a metre in a world so large that it is seen from within. It is a power of two, so that patterns
/// stay put while the scene changes a little.
fn pattern_size(view: &View, scene: Option<Bounds>) -> f32 {
    let size = |scene: Bounds| match view.camera.position.distance(scene.center()) < scene.radius() {
        true => scene.radius().min(1.0),
        false => scene.radius(),
    };
    scene.map_or(1.0, size).max(1e-12).log2().round().exp2()
}

fn atmosphere(view: &View) -> shared::Atmosphere {
    let (fog, sky) = (view.fog.unwrap_or(Fog::new(0.0)), view.sky.unwrap_or_default());
    shared::Atmosphere {
        fog_color: fog.color.into(),
        fog_density: fog.density,
        zenith: sky.zenith.into(),
        horizon: sky.horizon.into(),
        ground: sky.ground.into(),
        has_sky: view.sky.is_some().into(),
    }
}

/// A list of tiles for each shade bin, and the pool that they take their room from. Rasterising is over by then,
/// so they use the same memory as its lists.
fn add_shade_lists(lists: &mut Lists, bins: u32, view: &View) {
    if bins > 1 {
        let tiles = u64::from(view.width.div_ceil(PIXEL_TILE) * view.height.div_ceil(PIXEL_TILE));
        lists.headers.extend((0..=bins).map(|_| WorkList { workgroups: [0, 0, 1], ..Default::default() }));
        lists.item_bytes = lists.item_bytes.max(4 * tiles * u64::from(bins.min(PIXEL_TILE * PIXEL_TILE)));
    }
}
