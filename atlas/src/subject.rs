//! What an atlas is of, and the camera and fog that suit it.

use dapple::{
    Artifact, Bounds, Camera, Fog, LightId, Options, Pose, Projection, View,
    glam::{DVec3, Vec2, Vec3},
};

use crate::{Crop, Result};

/// The share of the focal object's light that the default fog takes: enough for distance to read, and too little to
/// wash out a mode.
const HAZE_AT_FOCUS: f32 = 0.035;
/// Room in the crop for the wobble, and for some of what lies behind.
const MARGIN: f32 = 1.15;

/// What a renderer's scene holds: one model, unturned and unscaled, and its lights. The receipt records these as given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// What the page and the receipt call the model. Any text will do.
    pub name: String,
    /// The model.
    pub artifact: Artifact,
    /// The identity that the receipt gives: the artifact's own, or that of the paged one which it was made whole from.
    pub identity: String,
    /// The point of the model that is at the world's origin. Only a far model needs another than zero.
    pub origin: DVec3,
    /// Its pose; at first, the rest pose.
    pub pose: Option<Pose>,
    /// The material variant that it is shown in.
    pub variant: Option<usize>,
    /// Every light in the scene, the model's own included.
    pub lights: Vec<LightId>,
    /// Those that the renderer was made with, and the shaders that it has now.
    pub options: Options,
    /// The focal object: the first node of this name, with its descendants. At first, the whole model.
    pub focus: Option<String>,
    /// The crop's top left corner. At first, the crop is centred on the focal object.
    pub crop: Option<[u32; 2]>,
}

impl Subject {
    /// The whole of a model, at rest.
    pub fn new(name: impl Into<String>, artifact: Artifact, lights: Vec<LightId>, options: Options) -> Self {
        Self {
            identity: artifact.identity().to_string(),
            name: name.into(),
            artifact,
            origin: DVec3::ZERO,
            pose: None,
            variant: None,
            lights,
            options,
            focus: None,
            crop: None,
        }
    }

    /// A camera that fits the focal object into the crop, in a picture of this height. The angle is in radians.
    pub fn framing(&self, vertical_fov: f32, picture_height: u32) -> Result<Camera> {
        let bounds = self.bounds()?;
        let mut camera = Camera::framing(bounds, vertical_fov, 1.0);
        let crop = Vec2::new(Crop::WIDTH as f32, Crop::HEIGHT as f32);
        let slopes = crop / picture_height.max(Crop::HEIGHT) as f32 * (vertical_fov / 2.0).tan() / MARGIN;
        // Each side of the crop's frustum moves in until it touches the object.
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        self.visit_focus(|point| {
            let seen = camera.rotation.inverse() * (point - bounds.center());
            (low, high) = (low.min(seen.truncate() - slopes * seen.z), high.max(seen.truncate() + slopes * seen.z));
        })?;
        let distance = ((high - low) / (2.0 * slopes)).max_element().max(bounds.radius() * MARGIN);
        if low.is_finite() && distance.is_normal() {
            camera.position = bounds.center() + camera.rotation * low.midpoint(high).extend(distance);
        }
        Ok(camera)
    }

    /// A little fog, which looks the same whatever the model's size.
    pub fn haze(&self, camera: &Camera) -> Result<Fog> {
        let bounds = self.bounds()?;
        let density = HAZE_AT_FOCUS / camera.position.distance(bounds.center()).max(bounds.radius());
        Ok(Fog::new(if density.is_finite() { density } else { 0.0 }))
    }

    /// The box of pixels around the focal object, unless there is none or it reaches behind the camera.
    pub(crate) fn projected(&self, view: &View) -> Result<Option<[Vec2; 2]>> {
        let (camera, middle) = (view.camera, Vec2::new(view.width as f32, view.height as f32) / 2.0);
        let view_from_world = camera.rotation.normalize().inverse();
        let (mut min, mut max, mut all_in_front) = (Vec2::INFINITY, Vec2::NEG_INFINITY, true);
        self.visit_focus(|point| {
            let seen = view_from_world * (point - camera.position);
            let half_height = match camera.projection_for(view.width, view.height) {
                Projection::Perspective { vertical_fov } => -seen.z * (vertical_fov / 2.0).tan(),
                Projection::Orthographic { half_height } => half_height,
                _ => 0.0,
            };
            all_in_front &= half_height > 0.0;
            let pixel = middle + Vec2::new(seen.x, -seen.y) / half_height * middle.y;
            (min, max) = (min.min(pixel), max.max(pixel));
        })?;
        Ok((all_in_front && min.x <= max.x).then_some([min, max]))
    }

    /// Of the focal object; with nothing to draw, a unit box.
    fn bounds(&self) -> Result<Bounds> {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        self.visit_focus(|point| (min, max) = (min.min(point), max.max(point)))?;
        Ok(if min.x <= max.x { Bounds { min, max } } else { Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE } })
    }
}
