//! Planes that reflect a camera, and clip what it sees.

use glam::{DMat4, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::{Camera, Projection, Result, error::ensure};

/// A plane in the world, with a front.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plane {
    /// Any point in it.
    pub point: Vec3,
    /// Out of its front. Any length will do.
    pub normal: Vec3,
}

impl Plane {
    /// Through `point`, facing along `normal`.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let is_sound = self.point.is_finite() && self.normal.try_normalize().is_some();
        ensure!(
            is_sound,
            "the clip plane is through {} and faces {}; it must be finite and face some way",
            self.point,
            self.normal
        );
        Ok(())
    }

    /// As a function of a camera's clip coordinates, which is not negative in front of it.
    pub(crate) fn in_clip_space(&self, camera: &dapple_shaders::shared::View) -> Vec4 {
        let normal = self.normal.as_dvec3().normalize();
        let relative = normal.extend(normal.dot(Vec3::from(camera.origin).as_dvec3() - self.point.as_dvec3()));
        let clip_from_relative: DMat4 = Mat4::from_cols_array_2d(&camera.clip_from_relative).as_dmat4();
        let plane = clip_from_relative.inverse().transpose() * relative;
        (plane / plane.abs().max_element()).as_vec4()
    }
}

impl Camera {
    /// The camera that sees what a mirror shows this one. A camera cannot be turned inside out, so its picture has left
    /// and right swapped: the mirror's material reads it at `vec2(1 - screen_uv.x, screen_uv.y)`. Give its view the
    /// same plane as [`clip_plane`](crate::View::clip_plane), or it also sees what is behind the mirror.
    pub fn reflected(self, mirror: Plane) -> Self {
        let normal = mirror.normal.normalize_or_zero();
        let axes = Mat3::from_quat(self.rotation.normalize());
        let [x, y, z] = [-axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis - 2.0 * axis.dot(normal) * normal);
        let swapped = |min: Vec2, max: Vec2| (min.with_x(-max.x), max.with_x(-min.x));
        let mut projection = self.projection;
        if let Projection::PerspectiveOffCenter { min, max } | Projection::OrthographicOffCenter { min, max } =
            &mut projection
        {
            (*min, *max) = swapped(*min, *max);
        }
        let position = self.position - 2.0 * (self.position - mirror.point).dot(normal) * normal;
        Self { position, rotation: Quat::from_mat3(&Mat3::from_cols(x, y, z)), projection, ..self }
    }
}
