//! The arrays of one primitive, in the order in which they lie in its buffer.

use std::{borrow::Cow, ops::Range};

use bytemuck::cast_slice;
use dapple_compiler::Primitive;

/// A primitive's streams lie in two places, since a model that nothing poses needs only the first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StreamSet {
    Drawn,
    /// Its bind pose, skin and morph targets.
    Deforming,
}

/// Positions, normals and tangents come first and together, so that a deformed copy of them has the same offsets.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Positions,
    Normals,
    Tangents,
    Colors,
    Clusters,
    ClusterVertices,
    ClusterTriangles,
    Cuts,
    RunBounds,
    Ranges,
    SplitFrom,
    BindPositions,
    BindNormals,
    BindTangents,
    Joints,
    Weights,
    TargetPositions,
    TargetNormals,
    TargetTangents,
    BindColors,
    TargetColors,
    BindUvs,
    TargetUvs,
    /// One set after another.
    Uvs,
}

impl Stream {
    pub const ALL: [Self; Self::Uvs as usize + 1] = [
        Self::Positions,
        Self::Normals,
        Self::Tangents,
        Self::Colors,
        Self::Clusters,
        Self::ClusterVertices,
        Self::ClusterTriangles,
        Self::Cuts,
        Self::RunBounds,
        Self::Ranges,
        Self::SplitFrom,
        Self::BindPositions,
        Self::BindNormals,
        Self::BindTangents,
        Self::Joints,
        Self::Weights,
        Self::TargetPositions,
        Self::TargetNormals,
        Self::TargetTangents,
        Self::BindColors,
        Self::TargetColors,
        Self::BindUvs,
        Self::TargetUvs,
        Self::Uvs,
    ];

    /// Empty if the primitive has none, or if it is of the other set. It leaves out what coarser levels add.
    pub fn bytes(self, primitive: &Primitive, set: StreamSet) -> &[u8] {
        let deforms = (Self::BindPositions as usize..=Self::TargetUvs as usize).contains(&(self as usize));
        let deformation = primitive.deformation.as_ref();
        let morphs = primitive.attribute_morphs.as_ref();
        let index = primitive.detail.as_ref().map(|detail| &detail.index);
        let bytes = match self {
            Self::Positions => Some(cast_slice(&primitive.positions)),
            Self::Normals => Some(cast_slice(&primitive.normals)),
            Self::Tangents => Some(cast_slice(&primitive.tangents)),
            Self::Colors => Some(cast_slice(&primitive.colors)),
            Self::Clusters => Some(cast_slice(&primitive.clusters)),
            Self::ClusterVertices => Some(cast_slice(&primitive.cluster_vertices)),
            Self::ClusterTriangles => Some(cast_slice(&primitive.cluster_triangles)),
            Self::Cuts => index.map(|it| cast_slice(&it.cuts)),
            Self::RunBounds => index.map(|it| cast_slice(&it.runs)),
            Self::Ranges => index.map(|it| cast_slice(&it.ranges)),
            Self::SplitFrom => Some(cast_slice(&primitive.split_from)),
            Self::BindPositions => deformation.map(|it| cast_slice(&it.positions)),
            Self::BindNormals => deformation.map(|it| cast_slice(&it.normals)),
            Self::BindTangents => deformation.map(|it| cast_slice(&it.tangents)),
            Self::Joints => deformation.map(|it| cast_slice(&it.joints)),
            Self::Weights => deformation.map(|it| cast_slice(&it.weights)),
            Self::TargetPositions => deformation.map(|it| cast_slice(&it.target_positions)),
            Self::TargetNormals => deformation.map(|it| cast_slice(&it.target_normals)),
            Self::TargetTangents => deformation.map(|it| cast_slice(&it.target_tangents)),
            Self::BindColors => morphs.map(|it| cast_slice(&it.colors)),
            Self::TargetColors => morphs.map(|it| cast_slice(&it.target_colors)),
            Self::BindUvs => morphs.map(|it| cast_slice(&it.uvs)),
            Self::TargetUvs => morphs.map(|it| cast_slice(&it.target_uvs)),
            Self::Uvs => primitive.uv_sets.first().map(|set| cast_slice(set)),
        };
        bytes.filter(|_| deforms == (set == StreamSet::Deforming)).unwrap_or_default()
    }

    /// What lies in a buffer, with no padding: its own bytes, and what coarser levels add to each of its arrays.
    pub fn pieces(self, primitive: &Primitive, set: StreamSet) -> Vec<Piece<'_>> {
        let own = self.bytes(primitive, set);
        let arrays = match self {
            _ if own.is_empty() => return Vec::new(),
            Self::Uvs => primitive.uv_sets.iter().map(|set| cast_slice(set)).collect(),
            Self::TargetPositions | Self::TargetNormals | Self::TargetTangents => {
                own.chunks(size_of_val(&primitive.positions[..])).collect()
            }
            _ => vec![own],
        };
        let mut pieces = Vec::new();
        for own in arrays {
            pieces.push(Piece::Bytes(own));
            let Some(detail) = &primitive.detail else { continue };
            pieces.push(match self {
                Self::Positions => Piece::Bytes(cast_slice(&detail.grown_positions)),
                Self::Normals => Piece::Bytes(cast_slice(&detail.grown_normals)),
                Self::BindPositions => Piece::Bytes(cast_slice(&detail.grown_bind_positions)),
                Self::Clusters => Piece::Bytes(cast_slice(&detail.clusters)),
                Self::ClusterVertices => Piece::Bytes(cast_slice(&detail.cluster_vertices)),
                Self::ClusterTriangles => Piece::Bytes(cast_slice(&detail.cluster_triangles)),
                Self::Cuts | Self::RunBounds | Self::Ranges | Self::SplitFrom => continue,
                _ => Piece::Copies {
                    of: own,
                    width: own.len() / primitive.positions.len(),
                    vertices: &detail.grown_from,
                },
            });
        }
        pieces
    }
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Bytes(&'a [u8]),
    /// The values of some vertices, which are gathered only as they are uploaded.
    Copies {
        of: &'a [u8],
        width: usize,
        vertices: &'a [u32],
    },
}

impl<'a> Piece<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Copies { width, vertices, .. } => width * vertices.len(),
        }
    }

    pub fn slice(self, range: Range<usize>) -> Cow<'a, [u8]> {
        match self {
            Self::Bytes(bytes) => bytes[range].into(),
            Self::Copies { of, width, vertices } => {
                let mut bytes = Vec::with_capacity(range.len() + 2 * width);
                for &vertex in &vertices[range.start / width..range.end.div_ceil(width)] {
                    bytes.extend_from_slice(&of[vertex as usize * width..][..width]);
                }
                bytes.drain(..range.start % width);
                bytes.truncate(range.len());
                bytes.into()
            }
        }
    }
}
