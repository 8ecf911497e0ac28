//! What is written anew for each frame.

use super::SceneTables;
use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// Something that is rasterised: the camera, a cascade, a cube face or a spot.
    ///
    /// After division by W, X and Y are pixels right of and below the centre, and Z is a depth that grows towards the
    /// eye. A word of zero is empty.
    struct View {
        /// From the world less `origin`, which keeps precision far from the world's own.
        clip_from_relative: [[f32; 4]; 4],
        origin: [f32; 3],
        /// The near plane of a perspective view. Parallel views have W = 1, and anything below that here.
        near_w: f32,
        size: [u32; 2],
        /// Depths from zero, exclusive, to this are drawn.
        nearest_depth: f32,
        /// Nothing further than this from the origin matters.
        range: f32,
        /// Its visibility buffer or shadow map, row by row.
        words: u64,
        /// Its cluster list for bin 0, among those of its batch.
        first_list: u32,
        /// Pixels for each unit of length, where W = 1.
        focal_length: f32,
        /// A shadow's caster is pushed back by its slope, but by no more than `x + y * depth`. Zero for a camera.
        slope_bias_limit: [f32; 2],
        padding: [u32; 2],
    }

    /// A list that one pass fills and the next is dispatched from.
    struct WorkList {
        /// The arguments of that dispatch.
        workgroups: [u32; 3],
        /// May pass `capacity` in a tile list, where it says how much room was wanted.
        count: u32,
        items: u64,
        capacity: u32,
        padding: u32,
    }

    /// `VkDrawIndirectCommand`: one instance for each cluster.
    struct DrawCommand {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    }

    /// What culling handed to the rasterisers. Sums of 64 bits are a low and a high word.
    struct TriangleCounts {
        compute: [u32; 2],
        fixed_function: [u32; 2],
    }

    /// The furthest depth under each texel, at every scale.
    struct DepthPyramid {
        depths: Mut<f32>,
        level_starts: [u32; 10],
    }

    /// A sun, point or spot light.
    struct Light {
        position: [f32; 3],
        /// Zero for a light without a range.
        inverse_range: f32,
        /// Colour times lux or candela.
        intensity: [f32; 3],
        /// The cone's falloff is `cosine * cone_scale + cone_offset`; 0 and 1 for a point.
        cone_scale: f32,
        /// The way its light travels.
        direction: [f32; 3],
        cone_offset: f32,
        first_shadow_view: u32,
        /// None; one for a spot; six for a cube; or a sun's cascades.
        shadow_view_count: u32,
        /// In texels, towards the light.
        depth_bias: f32,
        /// In texels, away from the surface.
        normal_bias: f32,
    }

    /// Everything that light binning and shading read.
    struct Shading {
        camera: View,
        /// Rows are the camera's right, down and forward.
        view_from_world: [[f32; 3]; 3],
        ambient: [f32; 3],
        /// Distance along the view is (x + y × depth) / (z + w × depth).
        distance_from_depth: [f32; 4],
        /// Where each cascade ends, along the view.
        cascade_ends: [f32; 4],
        scene: SceneTables,
        views: Ref<View>,
        /// Suns first.
        lights: Ref<Light>,
        /// For each tile, a bit for each light that is not a sun.
        light_masks: Mut<u32>,
        sun_count: u32,
        local_light_count: u32,
        exposure: f32,
        /// Below 1 where several samples are averaged, since each then stands for less than a pixel.
        gradient_scale: f32,
        /// Shadows fade out towards this distance along the view.
        shadow_distance: f32,
        /// 1 for a parallel projection.
        orthographic: u32,
        padding: [u32; 2],
    }

    /// One texel of a mip level, before it is rounded to bytes.
    struct MipTexel {
        color: [f32; 3],
        alpha: f32,
        /// How much its colour counts.
        weight: f32,
    }
}
