//! The matrices of views. Clip X and Y are pixels from the centre, and depth grows towards the eye.

use std::ops::RangeInclusive;

use dapple_shaders::{limits::FIRST_PERSON_DEPTH_BITS, shared};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::{Bounds, FirstPerson, Projection, View};

/// The share of its distance that a depth bias of 1 moves a surface by. Less could be lost in rounding.
const PERSPECTIVE_BIASES: RangeInclusive<f32> = 1.0 / 8192.0..=1.0 / 64.0;
/// The same, as a share of an orthographic view's range of depths: sixteen steps of a float.
const LEAST_ORTHOGRAPHIC_BIAS: f32 = 8.0 * f32::EPSILON;

/// A view's axes in the world.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub right: Vec3,
    pub down: Vec3,
    pub forward: Vec3,
}

impl Axes {
    /// Any right-handed axes that look along a unit vector.
    pub fn along(forward: Vec3) -> Self {
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        Self { right, down: forward.cross(right), forward }
    }

    pub fn of_camera(view: &View) -> Self {
        let axes = Mat3::from_quat(view.camera.rotation.normalize());
        Self { right: axes.x_axis, down: -axes.y_axis, forward: -axes.z_axis }
    }

    pub fn view_from_world(&self) -> Mat3 {
        Mat3::from_cols(self.right, self.down, self.forward).transpose()
    }
}

/// What a view sees, wherever it is.
#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    pub orthographic: bool,
    /// Pixels for each unit of length, across and down: at distance 1, or everywhere.
    pub focal_lengths: Vec2,
    /// Where the view's axis meets the picture, in pixels from its centre.
    pub axis: Vec2,
    pub near: f32,
    /// May be infinite in perspective.
    pub far: f32,
    /// The depth at the near plane: 1, but for the first-person lens.
    pub nearest_depth: f32,
}

impl Frustum {
    /// With square pixels, around its axis.
    pub fn centered(orthographic: bool, focal_length: f32, near: f32, far: f32) -> Self {
        Self { orthographic, focal_lengths: Vec2::splat(focal_length), axis: Vec2::ZERO, near, far, nearest_depth: 1.0 }
    }

    pub fn of_camera(view: &View, scene: Option<Bounds>) -> Self {
        let camera = &view.camera;
        let size = Vec2::new(view.width as f32, view.height as f32);
        let centered = |half_height: f32| (Vec2::splat(size.y / 2.0 / half_height), Vec2::ZERO);
        let off_center = |min: Vec2, max: Vec2| {
            let focal_lengths = size / (max - min);
            (focal_lengths, min.midpoint(max) * Vec2::new(-1.0, 1.0) * focal_lengths)
        };
        let (orthographic, (focal_lengths, axis)) = match camera.projection_for(view.width, view.height) {
            Projection::Perspective { vertical_fov } => (false, centered((vertical_fov / 2.0).tan())),
            Projection::Orthographic { half_height } => (true, centered(half_height)),
            Projection::PerspectiveOffCenter { min, max } => (false, off_center(min, max)),
            Projection::OrthographicOffCenter { min, max } => (true, off_center(min, max)),
        };
        let mut far = camera.far.unwrap_or(f32::INFINITY);
        let near = camera.near.unwrap_or(if orthographic {
            0.0
        } else {
            fitted_near(scene.map_or(1.0, |it| it.radius()).min(far))
        });
        if orthographic {
            let reach = scene.map_or(0.0, |scene| scene.furthest_distance(camera.position));
            // A far plane beyond the scene would only cost depth its precision.
            far = far.min(reach.max(near).max(size.y / 2.0 / focal_lengths.y) * 1.01);
        }
        Self { orthographic, focal_lengths, axis, near, far, nearest_depth: 1.0 }
    }

    /// A camera's frustum with another lens, for a picture of this height. Its axis and its pixels' shape stay.
    pub fn with_lens(&self, lens: &FirstPerson, height: u32) -> Self {
        let focal_length = height as f32 / 2.0 / (lens.vertical_fov / 2.0).tan();
        Self {
            focal_lengths: self.focal_lengths / self.focal_lengths.y * focal_length,
            near: lens.near,
            far: lens.far,
            nearest_depth: (1u64 << FIRST_PERSON_DEPTH_BITS) as f32,
            ..*self
        }
    }

    /// Depth is `x * distance + y`, over the distance in perspective. It is 0 at the far plane.
    fn depth_terms(&self) -> Vec2 {
        let Self { near, far, .. } = *self;
        if self.orthographic {
            Vec2::new(-1.0, far) / (far - near)
        } else {
            Vec2::new(-near / (far - near), near / (1.0 - near / far)) * self.nearest_depth
        }
    }

    /// What is added to clip Z to bring a surface nearer by `bias` times the width of a pixel where it is. Two
    /// triangles in one plane differ by what snapping does to their vertices, which is also in proportion to that
    /// width.
    pub fn depth_offset(&self, bias: f32) -> f32 {
        let Vec2 { x: slope, y: constant } = self.depth_terms();
        let focal_length = self.focal_lengths.min_element();
        match self.orthographic {
            _ if bias == 0.0 => 0.0,
            true => bias * (-slope / focal_length).max(LEAST_ORTHOGRAPHIC_BIAS),
            // Compounded, so that no bias takes a surface past the eye or past infinity.
            false => {
                let step = focal_length.recip().clamp(*PERSPECTIVE_BIASES.start(), *PERSPECTIVE_BIASES.end());
                constant * (bias * step.ln_1p()).exp_m1()
            }
        }
    }

    pub fn distance_from_depth(&self) -> [f32; 4] {
        let Vec2 { x: slope, y: constant } = self.depth_terms();
        if self.orthographic { [-constant, 1.0, slope, 0.0] } else { [constant, 0.0, -slope, 1.0] }
    }

    /// `View::slicing`, which cuts the depths as far as `furthest` into `count` slices, numbered from `first`. In
    /// perspective each is thicker than the last by one factor.
    pub fn slicing(&self, furthest: f32, first: u32, count: u32) -> [f32; 4] {
        let Vec2 { x: slope, y: constant } = self.depth_terms();
        let (offset, octaves) = match self.orthographic {
            true => (1.0, 1.0),
            false => (-slope, (furthest.min(self.far) / self.near).log2().max(0.01)),
        };
        let top = if self.orthographic { 1.0 } else { (constant / self.near).log2() };
        [offset, top, count as f32 / octaves, first as f32]
    }

    /// The record of this frustum at `origin`, with its picture moved by `shift` pixels. It has no addresses.
    pub(crate) fn record(&self, origin: Vec3, axes: Axes, size: [u32; 2], shift: Vec2) -> shared::View {
        let w = if self.orthographic { Vec4::W } else { axes.forward.extend(0.0) };
        let x = (axes.right * self.focal_lengths.x).extend(0.0) + w * (self.axis.x + shift.x);
        let y = (axes.down * self.focal_lengths.y).extend(0.0) + w * (self.axis.y + shift.y);
        let z = (axes.forward * self.depth_terms().x).extend(self.depth_terms().y);
        shared::View {
            clip_from_relative: Mat4::from_cols(x, y, z, w).transpose().to_cols_array_2d(),
            origin: origin.into(),
            near_w: if self.orthographic { 0.5 } else { self.near },
            size,
            nearest_depth: self.nearest_depth,
            mip_scale: 1.0,
            range: f32::MAX,
            focal_length: self.focal_lengths.max_element(),
            ..Default::default()
        }
    }
}

/// How far along the view a depth is, by the terms of [`Frustum::distance_from_depth`]. Zero is infinitely far.
pub(crate) fn depth_to_distance([a, b, c, d]: [f32; 4], depth: f32) -> f32 {
    if depth > 0.0 { (a + b * depth) / (c + d * depth) } else { f32::INFINITY }
}

/// A near plane that nothing of interest is inside, where that is of this size. Depth is a reversed float, so a close
/// one costs no precision. It is a power of two, so that it stays the same while the scene changes a little.
pub(crate) fn fitted_near(size: f32) -> f32 {
    (size * 1e-4).clamp(1e-12, 0.01).log2().floor().exp2()
}

/// Where sample `index` of `count` is, from a pixel's centre. The samples are a Hammersley set, centred, so each has
/// a column of its own and their mean is the centre.
pub(crate) fn sample_offset(index: u32, count: u32) -> Vec2 {
    let mirrored = |index: u32| index.reverse_bits() as f32 / 2f32.powi(32);
    let row = (0..count).filter(|&other| mirrored(other) < mirrored(index)).count();
    (Vec2::new(index as f32, row as f32) + 0.5) / count as f32 - 0.5
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_take_each_row_and_column_once() {
        assert_eq!(sample_offset(0, 1), Vec2::ZERO);
        for count in [2, 5, 8, 13, 64] {
            let cells = |axis: usize| {
                let cell = |index| ((sample_offset(index, count)[axis] + 0.5) * count as f32) as u32;
                (0..count).map(cell).collect::<std::collections::BTreeSet<_>>()
            };
            assert!([0, 1].iter().all(|&axis| cells(axis).into_iter().eq(0..count)));
        }
    }

    #[test]
    fn distance_comes_back_from_depth() {
        for (orthographic, far) in [(false, f32::INFINITY), (false, 80.0), (true, 80.0)] {
            let frustum = Frustum::centered(orthographic, 100.0, 0.5, far);
            let record = frustum.record(Vec3::ZERO, Axes::along(Vec3::NEG_Z), [8, 8], Vec2::ZERO);
            let clip = Mat4::from_cols_array_2d(&record.clip_from_relative) * Vec4::new(1.0, 2.0, -20.0, 1.0);
            let ([a, b, c, d], depth) = (frustum.distance_from_depth(), clip.z / clip.w);
            assert!(((a + b * depth) / (c + d * depth) - 20.0).abs() < 1e-3);
            assert!(clip.x > 0.0 && clip.y < 0.0, "right is +X and up is -Y");
        }
    }
}
