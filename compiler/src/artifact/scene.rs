//! Nodes, and the cameras, lights and clips that go with them.

use glam::{Affine3A, Quat, Vec3};

use super::{PointerChannel, PreciseTransform};

/// A place in the scene's tree.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The file's name for it, or empty.
    pub name: String,
    /// An earlier node.
    pub parent: Option<u32>,
    /// The rest pose, relative to the parent.
    pub transform: NodeTransform,
    /// What it draws.
    pub mesh: Option<u32>,
    /// If not empty, the mesh is drawn once at each of these, in the node's space, and not at the node itself.
    pub copies: Vec<Affine3A>,
    /// A lens that looks down the node's -Z.
    pub camera: Option<u32>,
    /// A light that shines down the node's -Z.
    pub light: Option<u32>,
    /// The joints that its mesh follows. In a [far](crate::Contents::is_far) model, the node's transform then places
    /// only the rest pose, whose vertices are measured from somewhere near them.
    pub skin: Option<u32>,
    /// Morph weights at rest, one for each morph target that its mesh's deformations have.
    pub weights: Vec<f32>,
    /// Whether the meshes and lights of this node and its descendants are left out. Their cameras and joints still
    /// work.
    pub hidden: bool,
    /// The rest pose in double precision, which only a [far](crate::Contents::is_far) model needs. It rounds to
    /// `transform`.
    pub precise: Option<Box<PreciseTransform>>,
    /// For an extra root, the file's node whose skinned mesh it draws. Such roots come last, in those nodes' order.
    pub draws_for: Option<u32>,
}

impl Node {
    /// The earlier node that hides this one along with itself: its parent, or the node that it draws for.
    pub fn visibility_parent(&self) -> Option<u32> {
        self.parent.or(self.draws_for)
    }
}

/// A node's transform, relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NodeTransform {
    /// Any affine matrix. No clip moves such a node.
    Matrix(Affine3A),
    /// Scale, then rotation, then translation.
    Parts {
        /// In the parent's space.
        translation: Vec3,
        /// A unit quaternion.
        rotation: Quat,
        /// May be negative or zero.
        scale: Vec3,
    },
}

impl Default for NodeTransform {
    fn default() -> Self {
        Self::Parts { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl NodeTransform {
    /// The transform as a matrix.
    pub fn parent_from_node(&self) -> Affine3A {
        match *self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { translation, rotation, scale } => {
                Affine3A::from_scale_rotation_translation(scale, rotation, translation)
            }
        }
    }
}

/// A camera's projection.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// Lines of sight meet at the camera.
    #[non_exhaustive]
    Perspective {
        /// The vertical field of view in radians, between 0 and π.
        vertical_fov: f32,
        /// The distance to the near plane; positive.
        near: f32,
        /// The distance to the far plane, beyond `near`; `None` is infinite.
        far: Option<f32>,
        /// The width over the height of the view that was authored, if one was; positive.
        aspect: Option<f32>,
    },
    /// Lines of sight are parallel.
    #[non_exhaustive]
    Orthographic {
        /// Half the picture's height; positive.
        half_height: f32,
        /// The distance to the near plane; not negative.
        near: f32,
        /// The distance to the far plane, beyond `near`.
        far: f32,
        /// The width over the height of the view that was authored, if one was; positive.
        aspect: Option<f32>,
    },
}

impl Lens {
    /// A [`Lens::Perspective`].
    pub const fn perspective(vertical_fov: f32, near: f32, far: Option<f32>) -> Self {
        Self::Perspective { vertical_fov, near, far, aspect: None }
    }

    /// A [`Lens::Orthographic`].
    pub const fn orthographic(half_height: f32, near: f32, far: f32) -> Self {
        Self::Orthographic { half_height, near, far, aspect: None }
    }

    /// The width over the height of the view that was authored, if one was.
    pub const fn aspect(&self) -> Option<f32> {
        let (Self::Perspective { aspect, .. } | Self::Orthographic { aspect, .. }) = self;
        *aspect
    }

    /// Sets the [aspect ratio](Self::aspect).
    pub const fn with_aspect(mut self, width_over_height: Option<f32>) -> Self {
        let (Self::Perspective { aspect, .. } | Self::Orthographic { aspect, .. }) = &mut self;
        *aspect = width_over_height;
        self
    }
}

/// A light of `KHR_lights_punctual`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PunctualLight {
    /// The file's name for it, or empty.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Its linear colour; not negative.
    pub color: [f32; 3],
    /// Lux for a sun, candela for the others; not negative.
    pub intensity: f32,
    /// How far it reaches: positive, or `None` for no limit. A sun ignores it.
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel light from infinitely far away.
    Sun,
    /// Light in every direction.
    Point,
    /// A cone. Angles are radians from its axis, with 0 ≤ inner ≤ outer ≤ π/2 and outer above 0.
    Spot {
        /// Where the light starts to fall off.
        inner_angle: f32,
        /// Where it ends.
        outer_angle: f32,
    },
}

/// A clip: it moves nodes, changes their morph weights, and may animate other properties too.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// The file's name for it, or empty.
    pub name: String,
    /// The time of its last key, in seconds.
    pub duration: f32,
    /// Its changes to nodes' transforms and weights, sorted by node.
    pub channels: Vec<Channel>,
    /// Its changes to anything else, sorted by target, with one for each.
    pub pointers: Vec<PointerChannel>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node that is animated. Unless the property is weights, its transform is [`NodeTransform::Parts`].
    pub node: u32,
    /// What changes.
    pub property: Property,
    /// How it changes between keys.
    pub interpolation: Interpolation,
    /// The keys' times in seconds: at least one, never decreasing.
    pub times: Vec<f32>,
    /// One for each time, or for a cubic channel three: in-tangent, value, out-tangent. A vector's W is zero.
    pub values: Vec<[f32; 4]>,
}

/// What a channel changes of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// A vector.
    Translation,
    /// A quaternion.
    Rotation,
    /// A vector.
    Scale,
    /// Four of its morph weights.
    Weights {
        /// The index of the first, a multiple of four.
        first: u32,
    },
}

/// How a channel changes between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds the earlier key.
    Step,
    /// In a straight line, or along the shorter arc.
    Linear,
    /// Along a Hermite spline.
    Cubic,
}
