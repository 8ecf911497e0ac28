//! The camera of one sample.

use dapple_shaders::{
    limits::{SLICE_WORDS, WORLD_SLICES},
    shared::{self, FirstPersonLens, FrameConstants},
};
use glam::{Mat4, UVec2, Vec2};

use crate::{
    Bounds, View,
    resident::objects::Aabb,
    types::{Axes, Frustum, depth_to_distance},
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
    pub first_person: Option<Lens>,
}

/// The camera with one of its lenses.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    /// Jittered, and with no addresses.
    pub record: shared::View,
    pub frustum: Frustum,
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
        let record = |frustum: &Frustum, layers: u16| {
            let mut record = deformation.applied_to(frustum.record(view.camera.position, axes, view.size(), -jitter));
            let furthest = 1.1 * scene.map_or(0.0, |scene| scene.furthest_distance(view.camera.position))
                + deformation.bounds_margin;
            record.slicing = match frustum.nearest_depth > 1.0 {
                true => frustum.slicing(furthest, WORLD_SLICES, 32 * SLICE_WORDS - WORLD_SLICES),
                false => frustum.slicing(furthest, 0, WORLD_SLICES),
            };
            record.layer_mask = layers.into();
            record.mip_scale = view.mip_bias.exp2();
            record.detail_error = view.detail_error();
            record.gradient_scale = view.sample_width() * record.mip_scale;
            record.clip_plane = view.clip_plane.map_or([0.0; 4], |plane| plane.in_clip_space(&record).into());
            record
        };
        let first_person = view.first_person.map(|lens| {
            let frustum = frustum.with_lens(&lens, view.height);
            Lens { record: record(&frustum, lens.layers), frustum }
        });
        let excluded_layers = first_person.map_or(0, |lens| lens.record.layer_mask);
        let record = shared::View { excluded_layers, ..record(&frustum, view.layers) };
        Self { record, jitter, deformation, frustum, axes, first_person }
    }

    /// The records of its lenses.
    pub fn records(&self) -> impl Iterator<Item = &shared::View> {
        [&self.record].into_iter().chain(self.first_person.iter().map(|lens| &lens.record))
    }

    pub fn set_detail_error(&mut self, pixels: f32) {
        self.record.detail_error = pixels;
        self.first_person.iter_mut().for_each(|lens| lens.record.detail_error = pixels);
    }

    pub fn without_jitter(&self) -> shared::View {
        shared::View { clip_from_relative: self.unjittered_matrix(&self.frustum).to_cols_array_2d(), ..self.record }
    }

    /// To a frustum's clip space, from the world less the camera's position.
    pub fn unjittered_matrix(&self, frustum: &Frustum) -> Mat4 {
        let record = frustum.record(self.record.origin.into(), self.axes, self.record.size, Vec2::ZERO);
        Mat4::from_cols_array_2d(&record.clip_from_relative)
    }

    /// The area of a box's bounding sphere over that of a circle about the view, were the camera to face it.
    pub fn most_cover(&self, aabb: &Aabb) -> f32 {
        let w_squared = if self.frustum.orthographic { 1.0 } else { aabb.distance_squared(self.record.origin.into()) };
        let view_squared = UVec2::from(self.record.size).as_vec2().length_squared() / 4.0;
        let radius = aabb.bounds().radius() * self.record.focal_length;
        radius.powi(2) / (view_squared * w_squared).max(f32::MIN_POSITIVE)
    }

    /// That of the first-person lens, or the camera's own.
    pub fn frustum_of(&self, is_first_person: bool) -> Frustum {
        self.first_person.filter(|_| is_first_person).map_or(self.frustum, |lens| lens.frustum)
    }

    /// The lens that gave a depth in the visibility buffer.
    pub fn lens_of(&self, depth: f32) -> Lens {
        self.first_person.filter(|_| depth > 1.0).unwrap_or(Lens { record: self.record, frustum: self.frustum })
    }

    /// How far along the view a depth in the visibility buffer is.
    pub fn distances(&self) -> impl Fn(f32) -> f32 + use<> {
        let [world, first_person] = [0.0, f32::MAX].map(|depth| self.lens_of(depth).frustum.distance_from_depth());
        move |depth| depth_to_distance(if depth > 1.0 { first_person } else { world }, depth)
    }

    /// The frame's constants, as far as they follow from the camera.
    pub fn constants(&self, view: &View) -> FrameConstants {
        let center = Vec2::from(self.record.size.map(|side| side as f32)) / 2.0;
        FrameConstants {
            view_from_world: self.axes.view_from_world().to_cols_array_2d(),
            distance_from_depth: self.frustum.distance_from_depth(),
            focal_lengths: self.frustum.focal_lengths.into(),
            axis_pixel: (center + self.frustum.axis - view.jitter).into(),
            first_person: self.first_person.map(Lens::constants).unwrap_or_default(),
            orthographic: self.frustum.orthographic.into(),
            ..Default::default()
        }
    }
}

impl Lens {
    fn constants(self) -> FirstPersonLens {
        FirstPersonLens {
            clip_from_relative: self.record.clip_from_relative,
            clip_plane: self.record.clip_plane,
            slicing: self.record.slicing,
            distance_from_depth: self.frustum.distance_from_depth(),
            focal_lengths: self.frustum.focal_lengths.into(),
            near: self.frustum.near,
            far: self.frustum.far,
        }
    }
}
