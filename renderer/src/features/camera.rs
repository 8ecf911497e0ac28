//! The camera of one sample.

use dapple_shaders::shared::{self, FrameConstants};
use glam::{Mat4, Vec2};

use crate::{
    Bounds, View,
    types::{Axes, Frustum},
};

/// How a view moves vertices as it fetches them, in its shadows too. The default is not at all.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ViewDeformation {
    /// A `VIEW_` constant.
    pub kind: u32,
    /// How far outside an object's box, in the world, that may take them.
    pub bounds_margin: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct SampleCamera {
    /// Jittered, and with no addresses.
    pub record: shared::View,
    /// Where the sample is, from a pixel's centre.
    pub jitter: Vec2,
    pub deformation: ViewDeformation,
    pub frustum: Frustum,
    pub axes: Axes,
}

impl ViewDeformation {
    pub fn applied_to(self, view: shared::View) -> shared::View {
        shared::View { deformation: self.kind, bounds_margin: self.bounds_margin, ..view }
    }
}

impl SampleCamera {
    pub fn new(view: &View, scene: Option<Bounds>, jitter: Vec2, deformation: ViewDeformation) -> Self {
        let frustum = Frustum::of_camera(view, scene);
        let axes = Axes::of_camera(view);
        let mut record = deformation.applied_to(frustum.record(view.camera.position, axes, view.size(), -jitter));
        record.layer_mask = view.layers.into();
        record.clip_plane = view.clip_plane.map_or([0.0; 4], |plane| plane.in_clip_space(&record).into());
        Self { record, jitter, deformation, frustum, axes }
    }

    pub fn without_jitter(&self) -> shared::View {
        let jittered = Mat4::from_cols_array_2d(&self.record.clip_from_relative);
        let matrix = Mat4::from_translation(self.jitter.extend(0.0)) * jittered;
        shared::View { clip_from_relative: matrix.to_cols_array_2d(), ..self.record }
    }

    /// The frame's constants, as far as they follow from the camera.
    pub fn constants(&self) -> FrameConstants {
        let center = Vec2::from(self.record.size.map(|side| side as f32)) / 2.0;
        FrameConstants {
            view_from_world: self.axes.view_from_world().to_cols_array_2d(),
            distance_from_depth: self.frustum.distance_from_depth(),
            focal_lengths: self.frustum.focal_lengths.into(),
            axis_pixel: (center + self.frustum.axis).into(),
            orthographic: self.frustum.orthographic.into(),
            ..Default::default()
        }
    }
}
