//! Where a picture is taken from.

use std::f32::consts::PI;

use dapple_compiler::Lens;
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};

use crate::{Bounds, Result, error::ensure};

/// A place, a direction and a lens. It looks down its own -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// In the world.
    pub position: Vec3,
    /// From the camera's axes to the world's.
    pub rotation: Quat,
    /// The lens.
    pub projection: Projection,
    /// Nothing nearer is drawn. `None` fits the scene.
    pub near: Option<f32>,
    /// Nothing further is drawn. `None` reaches the whole scene.
    pub far: Option<f32>,
    /// The width over the height of a view that must not be cropped, as a file's camera may give. In a narrower
    /// picture, a centred projection keeps that view's width, and shows more above and below.
    pub min_aspect: Option<f32>,
}

/// How a camera projects. The centred kinds take the picture's aspect; the others are stretched to fill it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Lines of sight meet at the camera.
    Perspective {
        /// In radians, between 0 and π.
        vertical_fov: f32,
    },
    /// Lines of sight are parallel.
    Orthographic {
        /// Half the picture's height, in the world's units.
        half_height: f32,
    },
    /// Lines of sight meet at the camera, and pass through a rectangle one unit in front of it.
    PerspectiveOffCenter {
        /// Its left and bottom, along the camera's X and Y.
        min: Vec2,
        /// Its right and top.
        max: Vec2,
    },
    /// Lines of sight are parallel, and pass through a rectangle.
    OrthographicOffCenter {
        /// Its left and bottom, along the camera's X and Y.
        min: Vec2,
        /// Its right and top.
        max: Vec2,
    },
}

impl Camera {
    /// The field of view of a camera that nobody chose one for: 45°.
    pub const DEFAULT_FOV: f32 = PI / 4.0;

    /// An upright perspective camera; `vertical_fov` is in radians. Looking straight down, its top is towards -Z.
    pub fn look_at(eye: Vec3, target: Vec3, vertical_fov: f32) -> Self {
        let forward = (target - eye).as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3();
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, right.cross(forward), -forward));
        Self {
            position: eye,
            rotation,
            projection: Projection::Perspective { vertical_fov },
            near: None,
            far: None,
            min_aspect: None,
        }
    }

    /// A perspective camera in front of a box, a little above and to the right, as near as shows all of it.
    /// `aspect` is the picture's width over its height.
    pub fn framing(bounds: Bounds, vertical_fov: f32, aspect: f32) -> Self {
        const MARGIN: f32 = 1.1;
        let backward = Vec3::new(0.35, 0.3, 1.0).normalize();
        let camera = Self::look_at(backward, Vec3::ZERO, vertical_fov);
        let slope = (vertical_fov / 2.0).tan() / MARGIN;
        let distance = (0..8).map(|corner| {
            let signs = Vec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let seen = camera.rotation.inverse() * (bounds.half_extent() * signs);
            seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        });
        let distance = distance.fold(bounds.radius() * MARGIN, f32::max);
        Self { position: bounds.center() + backward * if distance > 0.0 { distance } else { 1.0 }, ..camera }
    }

    /// The same camera with another lens.
    pub fn with_projection(self, projection: Projection) -> Self {
        Self { projection, min_aspect: None, ..self }
    }

    /// The projection that it has in a picture of this size: its own, widened as [`min_aspect`](Self::min_aspect) asks.
    pub fn projection_for(&self, width: u32, height: u32) -> Projection {
        const WIDEST_FOV: f32 = PI - 1e-3;
        // Files round their ratios, as in 1.778, and half a pixel at each side is no crop.
        let needed = self.min_aspect.map(|aspect| aspect * height as f32).filter(|&needed| needed > width as f32 + 1.0);
        let Some(factor) = needed.map(|needed| needed / width as f32) else { return self.projection };
        match self.projection {
            Projection::Perspective { vertical_fov } => {
                let widened = 2.0 * ((vertical_fov / 2.0).tan() * factor).atan();
                Projection::Perspective { vertical_fov: widened.min(WIDEST_FOV).max(vertical_fov) }
            }
            Projection::Orthographic { half_height } => {
                Projection::Orthographic { half_height: (half_height * factor).min(f32::MAX) }
            }
            off_center => off_center,
        }
    }

    /// A file's camera. As glTF asks, the node's scale is ignored.
    pub(crate) fn from_node(lens: &Lens, world_from_node: &Affine3A) -> Option<Self> {
        let (projection, near, far) = match *lens {
            Lens::Perspective { vertical_fov, near, far, .. } => (Projection::Perspective { vertical_fov }, near, far),
            Lens::Orthographic { half_height, near, far, .. } => {
                (Projection::Orthographic { half_height }, near, Some(far))
            }
            _ => return None,
        };
        let backward = Vec3::from(world_from_node.z_axis).normalize_or(Vec3::Z);
        let right = Vec3::from(world_from_node.y_axis).cross(backward).normalize_or(backward.any_orthonormal_vector());
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, backward.cross(right), backward));
        let position = world_from_node.translation.into();
        Some(Self { position, rotation, projection, near: Some(near), far, min_aspect: lens.aspect() })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.position.is_finite(), "the camera's position is {}, which is not finite", self.position);
        ensure!(self.rotation.length().is_normal(), "the camera's rotation is {}, not a rotation", self.rotation);
        match self.projection {
            Projection::Perspective { vertical_fov: fov } => {
                let degrees = fov.to_degrees();
                ensure!(fov > 1e-6 && fov < PI, "the field of view is {degrees}°; it must be between 0° and 180°");
            }
            Projection::Orthographic { half_height: half } => {
                ensure!(half > 0.0 && half.is_normal(), "the camera's half height is {half}; it must be above 0");
            }
            Projection::PerspectiveOffCenter { min, max } | Projection::OrthographicOffCenter { min, max } => {
                let has_area = (max - min).to_array().iter().all(|side| *side > 0.0 && side.is_normal());
                ensure!(has_area, "the camera's rectangle is from {min} to {max}; it must be finite and not empty");
            }
        }
        if let Some(aspect) = self.min_aspect {
            ensure!(aspect > 0.0 && aspect.is_finite(), "the camera's least aspect is {aspect}; it must be above 0");
        }
        let meets = matches!(self.projection, Projection::Perspective { .. } | Projection::PerspectiveOffCenter { .. });
        ensure!(!meets || self.near != Some(0.0), "a perspective camera's near plane must be beyond 0");
        let near = self.near.unwrap_or(0.0);
        ensure!(near >= 0.0 && near.is_finite(), "the near plane is at {near}; it must be finite and not negative");
        let far = self.far.unwrap_or(f32::INFINITY);
        ensure!(far > near, "the far plane is at {far}; it must be beyond the near plane, at {near}");
        Ok(())
    }
}
