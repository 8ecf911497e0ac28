//! Triangles, their attributes and their clusters.

#[doc(hidden)]
pub use dapple_shaders::shared::Cluster;
use glam::Vec3;

use super::{AttributeMorphs, Deformation, Detail, Page, PagedPrimitive};

/// An indexed list of at least one triangle. Each attribute is empty or has one value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Primitive {
    /// Positions in the rest pose, never cut by a mask, so they serve for collision too.
    pub positions: Vec<[f32; 3]>,
    /// Three for each triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    /// Unit normals. Without them, the surface is shaded flat.
    pub normals: Vec<[f32; 3]>,
    /// Unit tangents with a handedness of 1 or -1. Only present beside normals.
    pub tangents: Vec<[f32; 4]>,
    /// `TEXCOORD_0` onwards, none empty. A set past the end reads as zero.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Linear colours with straight alpha.
    pub colors: Vec<[f32; 4]>,
    /// The same triangles, in clusters.
    #[doc(hidden)]
    pub clusters: Vec<Cluster>,
    /// Each cluster's vertices, as indices into `positions`.
    #[doc(hidden)]
    pub cluster_vertices: Vec<u32>,
    /// Each cluster's triangles: three indices into its vertices, and a zero.
    #[doc(hidden)]
    pub cluster_triangles: Vec<[u8; 4]>,
    /// What its triangles stand for.
    pub topology: Topology,
    /// How a pose moves its vertices.
    pub deformation: Option<Deformation>,
    /// How a pose changes its colours and UVs. Only present beside morph targets.
    pub attribute_morphs: Option<AttributeMorphs>,
    /// A mesh from memory keeps its vertices' numbers. Those that needed several tangents have copies at the end, and
    /// this is the vertex that each of those came from, in order.
    pub split_from: Vec<u32>,
    /// Its coarser levels, if it has any.
    pub detail: Option<Box<Detail>>,
    /// In place of all the lists above, which are then empty.
    #[doc(hidden)]
    pub paged: Option<Box<PagedPrimitive>>,
    /// If it is paged, the bytes that are never drawn from, and only make it whole again.
    #[doc(hidden)]
    pub residue: Vec<Page>,
}

/// Lines and points are held as triangles without area, so that they are clustered and posed as any others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Triangles.
    #[default]
    Triangles,
    /// A line from `a` to `b` is `a, b, b`.
    Lines,
    /// A point is `a, a, a`.
    Points,
}

impl Primitive {
    /// The least and greatest corners of its AABB, which encloses those of its clusters.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        if let Some(paged) = &self.paged {
            return (paged.bounds[0].into(), paged.bounds[1].into());
        }
        self.clusters.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), cluster| {
            let center = Vec3::from(cluster.center);
            let half_extent = Vec3::from(cluster.half_extent);
            (min.min(center - half_extent), max.max(center + half_extent))
        })
    }

    /// How many positions it has, even while they stay in a paged artifact's file.
    pub fn vertex_count(&self) -> usize {
        self.paged.as_ref().map_or(self.positions.len(), |paged| paged.vertex_count as usize)
    }

    /// How many triangles its finest level has, paged or not.
    pub fn triangle_count(&self) -> usize {
        self.paged.as_ref().map_or(self.indices.len() / 3, |paged| paged.triangle_count as usize)
    }

    /// How many clusters its finest level has, paged or not.
    pub fn cluster_count(&self) -> usize {
        self.paged.as_ref().map_or(self.clusters.len(), |paged| paged.own_clusters())
    }
}

/// What one node draws.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The file's name for it, or empty.
    pub name: String,
    /// Its primitives, with their materials. It may have none.
    pub parts: Vec<MeshPart>,
    /// The materials that its parts have in the model's variants, sorted by part and then by variant.
    pub variants: Vec<VariantMaterial>,
    /// The names of its first morph targets, from the file's `extras.targetNames`.
    pub target_names: Vec<String>,
}

impl Mesh {
    /// The material of one of its parts, which must exist, in a variant or by default.
    pub fn material(&self, part: usize, variant: Option<u32>) -> u32 {
        let find =
            |variant| self.variants.binary_search_by_key(&(part, variant), |it| (it.part as usize, it.variant)).ok();
        variant.and_then(find).map_or(self.parts[part].material, |found| self.variants[found].material)
    }
}

/// The material of one part in one variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct VariantMaterial {
    /// An index into the mesh's parts.
    pub part: u32,
    /// The variant.
    pub variant: u32,
    /// The material.
    pub material: u32,
}

/// A primitive with its material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshPart {
    /// The geometry.
    pub primitive: u32,
    /// The material. A primitive without one gets glTF's default, stored like any other.
    pub material: u32,
}
