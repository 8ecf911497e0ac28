//! Models that single precision cannot place, such as those in Earth-centred coordinates.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};

use super::{Contents, Mesh, Node, NodeTransform, Property};

/// From this far out, one `f32` is a thousandth from the next: a millimetre, in metres.
const FAR_MAGNITUDE: f32 = 8192.0;

/// A [`NodeTransform`] in double precision.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PreciseTransform {
    /// Any affine matrix.
    Matrix(DAffine3),
    /// Scale, then rotation, then translation.
    Parts {
        /// In the parent's space.
        translation: DVec3,
        /// A unit quaternion.
        rotation: DQuat,
        /// May be negative or zero.
        scale: DVec3,
    },
}

impl PreciseTransform {
    /// The transform as a matrix.
    pub fn parent_from_node(&self) -> DAffine3 {
        match *self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { translation, rotation, scale } => {
                DAffine3::from_scale_rotation_translation(scale, rotation, translation)
            }
        }
    }

    /// The nearest in single precision.
    pub fn rounded(&self) -> NodeTransform {
        match *self {
            Self::Matrix(matrix) => NodeTransform::Matrix(matrix.as_affine3a()),
            Self::Parts { translation, rotation, scale } => NodeTransform::Parts {
                translation: translation.as_vec3(),
                rotation: rotation.as_quat(),
                scale: scale.as_vec3(),
            },
        }
    }
}

impl From<NodeTransform> for PreciseTransform {
    fn from(transform: NodeTransform) -> Self {
        match transform {
            NodeTransform::Matrix(matrix) => Self::Matrix(matrix.as_daffine3()),
            NodeTransform::Parts { translation, rotation, scale } => Self::Parts {
                translation: translation.as_dvec3(),
                rotation: rotation.as_dquat(),
                scale: scale.as_dvec3(),
            },
        }
    }
}

impl Node {
    /// Its rest pose, with all the digits that it has.
    pub fn precise_transform(&self) -> PreciseTransform {
        self.precise.as_deref().copied().unwrap_or_else(|| self.transform.into())
    }
}

impl Contents {
    /// Whether its nodes must be composed in double precision: one has a [`Node::precise`], or a node, a copy or a key
    /// goes further than 8,192 units, or than 8,192 times the size of the largest mesh.
    ///
    /// The renderer composes such a model so. Its world is of single precision, so the model's instance should bring
    /// what the camera sees near the origin. This visits every node.
    pub fn is_far(&self) -> bool {
        let half_size = |mesh: &Mesh| {
            let boxes = mesh.parts.iter().map(|part| self.primitives[part.primitive as usize].bounds());
            boxes.fold(Vec3::ZERO, |largest, (min, max)| largest.max((max - min) / 2.0))
        };
        let half_sizes: Vec<_> = self.meshes.iter().map(half_size).collect();
        let mut placed = Vec::<Affine3A>::with_capacity(self.nodes.len());
        let mut magnitude = 0.0f32;
        let mut size = 0.0f32;
        let above = |placed: &[Affine3A], node: &Node| node.parent.map_or(Affine3A::IDENTITY, |it| placed[it as usize]);
        for node in &self.nodes {
            if node.precise.is_some() {
                return true;
            }
            let parent = above(&placed, node);
            let local = node.transform.parent_from_node();
            let model_from_node = parent * local;
            magnitude = magnitude.max(largest_term(&parent, local.translation.into()));
            let copies = node.copies.iter().map(|copy| largest_term(&model_from_node, copy.translation.into()));
            magnitude = copies.fold(magnitude, f32::max);
            if let Some(mesh) = node.mesh {
                size = size.max(2.0 * (model_from_node.matrix3.abs() * half_sizes[mesh as usize]).length());
            }
            placed.push(model_from_node);
        }
        let channels = self.animations.iter().flat_map(|clip| &clip.channels);
        for channel in channels.filter(|channel| channel.property == Property::Translation) {
            let parent = above(&placed, &self.nodes[channel.node as usize]);
            let (low, high) = channel.range();
            magnitude = magnitude.max(largest_term(&parent, high.max(-low).truncate()));
        }
        is_far(magnitude, size)
    }
}

/// The largest number that arises when a point is transformed, even if the terms then cancel.
pub(crate) fn largest_term(matrix: &Affine3A, point: Vec3) -> f32 {
    (matrix.matrix3.abs() * point.abs() + Vec3::from(matrix.translation.abs())).max_element()
}

/// Whether rounding at `magnitude` would show on something of this size. A size of zero is unknown.
pub(crate) fn is_far(magnitude: f32, size: f32) -> bool {
    magnitude > FAR_MAGNITUDE * if size > 0.0 { size.min(1.0) } else { 1.0 }
}
