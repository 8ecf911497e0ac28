//! Everything that the CPU decides for one frame, and the memory that it will need.

use dapple_rhi::{Device, DeviceInfo, DeviceKind};
use dapple_shaders::{
    limits::{LIGHT_TILE, PIXEL_TILE},
    shared::{self, Shading, TriangleCounts, WorkList},
};

use super::{
    FrameMemory,
    batches::{Batch, Batcher, Lists},
    lighting::Lighting,
    projection::{Axes, Frustum, sample_offset},
};
use crate::{
    Capacities, Raster, Result, View,
    gpu::{ResidentScene, Targets},
};

pub(super) struct Plan {
    pub sample: u32,
    pub shading: Shading,
    pub lights: Vec<shared::Light>,
    pub shadow_views: Vec<shared::View>,
    /// The camera, then the shadow views that are not kept from an earlier frame.
    pub drawn_views: Vec<shared::View>,
    /// The first holds the camera.
    pub batches: Vec<Batch>,
    /// The camera again, for what the last frame's depth wrongly hid.
    pub second_phase: Option<Batch>,
    pub lists: Lists,
    /// Where the tile lists of the texture tables start among the lists.
    pub first_table_list: usize,
    /// As `CullPass` has it.
    pub fixed_function_edge: f32,
    pub has_int64_atomics: bool,
}

/// What a plan is made from.
pub(super) struct Inputs<'a> {
    pub device: &'a Device,
    pub capacities: &'a Capacities,
    pub scene: &'a ResidentScene,
    pub targets: &'a Targets,
    pub view: &'a View,
    pub lighting: &'a Lighting<'a>,
    pub sample: u32,
}

impl Plan {
    pub fn new(
        inputs: &Inputs,
        stale_shadows: impl Iterator<Item = shared::View>,
        memory: &mut FrameMemory,
    ) -> Result<Self> {
        let &Inputs { device, capacities, scene, targets, view, lighting, sample } = inputs;
        let shading = shading(inputs);
        let mut drawn_views: Vec<_> = std::iter::once(shading.camera).chain(stale_shadows).collect();

        let mut lists = Lists::default();
        let batcher = Batcher { groups: &scene.groups, capacities, feedback: &targets.feedback, cull: view.cull };
        let batches = batcher.split(&mut drawn_views, &mut lists, false);
        let second_phase = view.cull.then(|| batcher.split(&mut drawn_views[..1], &mut lists, true).pop()).flatten();
        let first_table_list = lists.headers.len();
        add_table_lists(&mut lists, scene.texture_table_count(), view);

        let mut plan = Self {
            sample,
            shading,
            lights: lighting.lights.clone(),
            shadow_views: lighting.shadow_views().collect(),
            drawn_views,
            batches,
            second_phase,
            lists,
            first_table_list,
            fixed_function_edge: fixed_function_edge(view.raster, device.info()),
            has_int64_atomics: device.info().features.int64_atomics,
        };
        plan.take_memory(inputs, memory)?;
        Ok(plan)
    }

    fn take_memory(&mut self, &Inputs { device, scene, view, .. }: &Inputs, memory: &mut FrameMemory) -> Result<()> {
        let light_tiles = u64::from(view.width.div_ceil(LIGHT_TILE) * view.height.div_ceil(LIGHT_TILE));
        memory.drawn_views.fit(device, ((self.drawn_views.len() + 1) * size_of::<shared::View>()) as u64)?;
        memory.shadow_views.fit_slice(device, &self.shadow_views)?;
        memory.lights.fit_slice(device, &self.lights)?;
        memory.shading.fit(device, size_of::<Shading>() as u64)?;
        memory.lists.fit_slice(device, &self.lists.headers)?;
        memory.items.fit(device, self.lists.item_bytes)?;
        memory.draws.fit_slice(device, &self.lists.draws)?;
        memory.triangle_counts.fit(device, size_of::<[TriangleCounts; 2]>() as u64)?;
        memory.drawn_clusters.fit(device, scene.cluster_mask_bytes())?;
        memory.light_masks.fit(device, 4 * light_tiles * u64::from(self.shading.local_light_count.div_ceil(32)))?;
        if view.samples > 1 {
            memory.sums.fit(device, 16 * u64::from(view.width * view.height))?;
        }

        self.lists.place_at(memory.items.address());
        self.shading.views = memory.shadow_views.address().into();
        self.shading.lights = memory.lights.address().into();
        self.shading.light_masks = memory.light_masks.address().into();
        Ok(())
    }
}

/// All but the addresses of the frame's own memory.
fn shading(&Inputs { scene, targets, view, lighting, sample, .. }: &Inputs) -> Shading {
    let (frustum, axes) = (Frustum::of_camera(view, scene.groups.bounds), Axes::of_camera(view));
    let camera = frustum.record(view.camera.position, axes, view.size(), -sample_offset(sample, view.samples));
    Shading {
        camera: shared::View { words: targets.visibility.address(), ..camera },
        view_from_world: axes.view_from_world().to_cols_array_2d(),
        ambient: view.ambient.into(),
        distance_from_depth: frustum.distance_from_depth(),
        cascade_ends: lighting.cascade_ends,
        scene: scene.tables(),
        sun_count: lighting.sun_count,
        local_light_count: lighting.lights.len() as u32 - lighting.sun_count,
        exposure: view.exposure,
        gradient_scale: (view.samples as f32).sqrt().recip().max(0.5),
        shadow_distance: view.shadow_distance.unwrap_or(f32::MAX).min(1e30),
        orthographic: frustum.orthographic.into(),
        ..Default::default()
    }
}

/// A list of tiles for each texture table, and the pool that they take their room from. Rasterising is over by then,
/// so they use the same memory as its lists.
fn add_table_lists(lists: &mut Lists, tables: u32, view: &View) {
    if tables > 1 {
        let tiles = u64::from(view.width.div_ceil(PIXEL_TILE) * view.height.div_ceil(PIXEL_TILE));
        lists.headers.extend((0..=tables).map(|_| WorkList { workgroups: [0, 0, 1], ..Default::default() }));
        lists.item_bytes = lists.item_bytes.max(4 * tiles * u64::from(tables.min(PIXEL_TILE * PIXEL_TILE)));
    }
}

fn fixed_function_edge(raster: Raster, device: &DeviceInfo) -> f32 {
    const NEVER: f32 = -1.0;
    // NVIDIA's data-centre chips have graphics hardware for only a few of their cores, and no feature says so.
    let is_compute_card = ["H100", "H200", "H800", "H20", "GH200"].iter().any(|chip| device.name.contains(chip));
    match raster {
        Raster::Compute => NEVER,
        Raster::Fixed => 0.0,
        Raster::SplitAt(pixels) => pixels as f32,
        // In software, compute alone also halves the pipelines that must be compiled.
        Raster::Auto if is_compute_card || device.kind == DeviceKind::Software => NEVER,
        // Reasoned, not measured: from about here, compute cuts triangles into tiles and sets each tile up again.
        Raster::Auto => 48.0,
    }
}
