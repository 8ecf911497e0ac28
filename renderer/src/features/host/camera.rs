//! The camera of one frame, in the conventions that hosts are promised.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::{Point, features::SampleCamera, types::depth_to_distance};

/// The camera as a frame was drawn with it, its near and far planes fitted.
///
/// Clip space is Vulkan's, with Y down. Depth is reversed: 1 at the near plane, and 0 at the far one and where there is
/// only background.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameCamera {
    /// In the world.
    pub position: Vec3,
    /// To the camera's own axes: it looks down -Z, with +Y up.
    pub view_from_world: Mat4,
    /// From the world less `position`, which keeps precision far from the origin. At the points that run for each
    /// sample it is jittered as the sample is, and at the others it is not.
    pub clip_from_relative: Mat4,
    /// Where the sample is from each pixel's centre, in pixels right and down. Depth, normals and objects are always
    /// those of that place.
    pub jitter: Vec2,
    /// The distance along the view is `(x + y * depth) / (z + w * depth)`, in either projection.
    pub distance_from_depth: Vec4,
}

impl FrameCamera {
    pub(super) fn at(point: Point, camera: &SampleCamera) -> Self {
        let record = if point.is_for_each_sample() { camera.record } else { camera.without_jitter() };
        let position = Vec3::from(record.origin);
        // The renderer's own axes are right, down and forward.
        let turn = Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0)) * camera.axes.view_from_world();
        let from_pixels = Mat4::from_scale((2.0 / Vec2::from(record.size.map(|side| side as f32))).extend(1.0));
        Self {
            position,
            view_from_world: Mat4::from_mat3(turn) * Mat4::from_translation(-position),
            clip_from_relative: from_pixels * Mat4::from_cols_array_2d(&record.clip_from_relative),
            jitter: camera.jitter,
            distance_from_depth: camera.frustum.distance_from_depth().into(),
        }
    }

    /// From the world itself.
    pub fn clip_from_world(&self) -> Mat4 {
        (self.clip_from_relative.as_dmat4() * glam::DMat4::from_translation(-self.position.as_dvec3())).as_mat4()
    }

    /// How far along the view a depth is. The background is infinitely far.
    pub fn distance(&self, depth: f32) -> f32 {
        depth_to_distance(self.distance_from_depth.into(), depth)
    }
}
