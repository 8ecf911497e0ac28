//! The records of primitives and meshes.

use super::wire::{DecodeError, Reader, Wire, boxed, codes, record};
use crate::{
    AttributeMorphs, Cluster, Deformation, Detail, DetailGroup, Mesh, MeshPart, Primitive, Topology, VariantMaterial,
};

record!(Primitive {
    positions,
    indices,
    normals,
    tangents,
    uv_sets,
    colors,
    clusters,
    cluster_vertices,
    cluster_triangles
} since_2 { topology, deformation } since_3 { attribute_morphs } since_4 { split_from } since_5 { detail }
  since_6 { paged, residue });
boxed!(Detail);
record!(Detail {
    clusters,
    cluster_vertices,
    cluster_triangles,
    groups,
    replaced_in,
    made_from,
    grown_from,
    grown_positions,
    grown_normals,
    grown_bind_positions,
    ..
});
record!(DetailGroup { center, radius, error, normal_variance, widening });
record!(AttributeMorphs { colors, target_colors, uvs, target_uvs });
record!(Deformation {
    positions,
    normals,
    tangents,
    joints,
    weights,
    target_positions,
    target_normals,
    target_tangents
});
codes!(Topology { 0 => Topology::Triangles, 1 => Topology::Lines, 2 => Topology::Points });
record!(Mesh { name, parts } since_2 { variants } since_4 { target_names });
record!(VariantMaterial { part, variant, material });
record!(MeshPart { primitive, material });

/// Field by field, so that the shaders' layout of a cluster is free to change.
impl Wire for Cluster {
    fn write(&self, out: &mut Vec<u8>) {
        [self.center, self.half_extent].write(out);
        self.longest_edge.write(out);
        [self.first_vertex, self.vertex_count, self.first_triangle, self.triangle_count].write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self {
            center: reader.field("center")?,
            half_extent: reader.field("half_extent")?,
            longest_edge: reader.field("longest_edge")?,
            first_vertex: reader.field("first_vertex")?,
            vertex_count: reader.field("vertex_count")?,
            first_triangle: reader.field("first_triangle")?,
            triangle_count: reader.field("triangle_count")?,
            ..Self::default()
        })
    }
}
