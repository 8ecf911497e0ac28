//! Shared.

/// Up to 128 neighbouring triangles, culled and rasterised together.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Cluster {
    /// Centre of a box around its vertices, in the primitive's space.
    pub center: [f32; 3],
    /// Where its vertices start in the primitive's cluster vertices.
    pub first_vertex: u32,
    /// Half the box's size.
    pub half_extent: [f32; 3],
    /// Where its triangles start in the primitive's cluster triangles.
    pub first_triangle: u32,
    /// From 1 to `CLUSTER_VERTICES`.
    pub vertex_count: u32,
    /// From 1 to `CLUSTER_TRIANGLES`.
    pub triangle_count: u32,
    /// The length of its longest triangle edge, which decides its rasteriser.
    pub longest_edge: f32,
    /// Zero.
    pub padding: u32,
}
