//! A node's transform, in the parts that animation works on.

use glam::{Affine3A, Quat, Vec3, Vec3A, Vec4};

use crate::{Error, Result};

/// Past this, squared distances overflow.
const LARGEST: f32 = 1e18;

/// A node or a joint relative to its parent: scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// It need not be of unit length, so a blend of quaternions can be given as it is.
    pub rotation: Quat,
    /// In the parent's space.
    pub translation: Vec3,
    /// May be negative or zero.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// With a scale of 1.
    pub const fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { rotation, translation, scale: Vec3::ONE }
    }

    /// The transform as a matrix.
    pub fn parent_from_node(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation.normalize(), self.translation)
    }

    /// Without a branch, since a crowd has tens of thousands in every frame.
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        let sizes = Vec3A::from(self.translation).abs() + Vec3A::from(self.scale).abs();
        let rotation = Vec4::from(self.rotation).abs();
        sizes.cmplt(Vec3A::splat(LARGEST)).all()
            & rotation.cmplt(Vec4::splat(LARGEST)).all()
            & rotation.cmpgt(Vec4::splat(1.0 / LARGEST)).any()
    }

    /// `kind` and `index` say whose it is.
    pub(crate) fn validate(&self, kind: &str, index: usize) -> Result<()> {
        if self.is_valid() {
            return Ok(());
        }
        let rule = format!("its numbers must be below {LARGEST:e}, and its rotation must not be zero");
        Err(Error::Invalid(format!("the transform of {kind} {index} is {self:?}; {rule}")))
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A matrix that shears loses its shear.
impl From<Affine3A> for Transform {
    fn from(parent_from_node: Affine3A) -> Self {
        let (scale, rotation, translation) = parent_from_node.to_scale_rotation_translation();
        // A matrix that flattens everything has no rotation to find.
        Self { rotation: if rotation.is_finite() { rotation } else { Quat::IDENTITY }, translation, scale }
    }
}
