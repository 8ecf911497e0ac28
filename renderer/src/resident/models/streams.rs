//! The arrays of one primitive, in the order in which they lie in its buffer.

use bytemuck::cast_slice;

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
    /// The first set. The others follow it with no padding.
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

    /// Empty if the primitive has none, or if it is of the other set.
    pub fn bytes(self, primitive: &dapple_compiler::Primitive, set: StreamSet) -> &[u8] {
        let deforms = (Self::BindPositions as usize..=Self::TargetUvs as usize).contains(&(self as usize));
        let deformation = primitive.deformation.as_ref();
        let morphs = primitive.attribute_morphs.as_ref();
        let bytes = match self {
            Self::Positions => Some(cast_slice(&primitive.positions)),
            Self::Normals => Some(cast_slice(&primitive.normals)),
            Self::Tangents => Some(cast_slice(&primitive.tangents)),
            Self::Colors => Some(cast_slice(&primitive.colors)),
            Self::Clusters => Some(cast_slice(&primitive.clusters)),
            Self::ClusterVertices => Some(cast_slice(&primitive.cluster_vertices)),
            Self::ClusterTriangles => Some(cast_slice(&primitive.cluster_triangles)),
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
}

/// The bytes of each of [`Stream::ALL`], and then of each further UV set.
pub(super) fn streams(primitive: &dapple_compiler::Primitive, set: StreamSet) -> impl Iterator<Item = &[u8]> {
    let further_uvs =
        primitive.uv_sets.iter().skip(1).filter(move |_| set == StreamSet::Drawn).map(|uvs| cast_slice(uvs));
    Stream::ALL.map(|stream| stream.bytes(primitive, set)).into_iter().chain(further_uvs)
}
