//! What a view may draw, as the CPU judges it. It errs towards yes, by far more than the device's rounding and snapping
//! can move a vertex.

use dapple_shaders::shared;
use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::Bounds;

pub(crate) struct ViewVolume {
    origin: Vec3,
    /// Each gives how far inside a side of the frustum a point is.
    sides: [Vec4; 4],
    w: Vec4,
    near_w: f32,
    margin: f32,
}

impl ViewVolume {
    pub fn of(camera: &shared::View) -> Self {
        let rows = Mat4::from_cols_array_2d(&camera.clip_from_relative).transpose();
        let [across, down] = camera.size.map(|side| rows.w_axis * (side as f32 / 2.0 + 1.0));
        Self {
            origin: camera.origin.into(),
            sides: [across + rows.x_axis, across - rows.x_axis, down + rows.y_axis, down - rows.y_axis],
            w: rows.w_axis,
            near_w: camera.near_w,
            margin: camera.bounds_margin,
        }
    }

    pub fn may_see(&self, bounds: &Bounds) -> bool {
        let (center, half_extent) = self.widened(bounds);
        !self.sides.iter().any(|side| side.dot(center) + side.xyz().abs().dot(half_extent) < 0.0)
    }

    /// The least W of whatever is drawn within `reach` of a box.
    pub fn least_w(&self, bounds: &Bounds, reach: f32) -> f32 {
        let ((center, half_extent), slope) = (self.widened(bounds), self.w.xyz());
        (self.w.dot(center) - slope.abs().dot(half_extent) - reach * slope.length()).max(self.near_w)
    }

    fn widened(&self, bounds: &Bounds) -> (Vec4, Vec3) {
        let (center, half_extent) = (bounds.center() - self.origin, bounds.half_extent());
        let rounding = 1e-4 * (center.abs() + half_extent).max_element() + 1e-6 * bounds.center().abs().max_element();
        (center.extend(1.0), half_extent * 1.01 + self.margin + rounding)
    }
}
