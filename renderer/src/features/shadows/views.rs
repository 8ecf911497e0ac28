//! The views from which each light's shadows are drawn.

use dapple_shaders::{limits::CASCADES, shared};
use glam::{Vec2, Vec3};

use super::cascades::Cascades;
use crate::{
    Bounds, Light, LightId, LightKind, View,
    features::ViewDeformation,
    scene::Scene,
    types::{Axes, Frustum, fitted_near},
};

/// In the order that `cube_face` in `shadow.glsl` counts them.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// A spot wider than this, from its axis, would waste most of one map on its rim, and gets a cube.
const WIDEST_SPOT: f32 = 1.05;
/// Texels drawn past each side of a cube face, so that the filter never needs the next face.
const FACE_BORDER: f32 = 2.0;
/// A spot's is wider, since the biases can move a point out of its cone.
const SPOT_BORDER: f32 = 4.0;

/// The maps that one view's lights need.
pub(super) struct ShadowViews {
    /// Suns first.
    pub lights: Vec<LightViews>,
    /// Along the camera's view.
    pub cascade_ends: [f32; CASCADES as usize],
}

/// A sun's cascades, a cube's faces or a spot's one map. They have no addresses yet.
pub(super) struct LightViews {
    pub id: LightId,
    pub is_sun: bool,
    pub views: Vec<shared::View>,
}

impl ShadowViews {
    /// `bounds` are the scene's. An empty one needs no maps.
    pub fn new(scene: &Scene, view: &View, bounds: Option<Bounds>, deformation: ViewDeformation) -> Self {
        let cascades = bounds.map(|bounds| Cascades::fit(view, bounds)).unwrap_or_default();
        let of_light = |(id, light): (LightId, &Light)| {
            let size = light.shadows.filter(|_| view.shadows && bounds.is_some())?.size;
            let mut views = match light.is_sun() {
                true => cascades.views(light.unit_direction(), size, scene.origin).collect(),
                false => local_views(light, size, bounds),
            };
            views.iter_mut().for_each(|record| *record = deformation.applied_to(*record));
            Some(LightViews { id, is_sun: light.is_sun(), views })
        };
        let mut lights: Vec<_> = scene.shining_lights().filter_map(of_light).collect();
        lights.sort_by_key(|light| !light.is_sun);
        Self { lights, cascade_ends: cascades.ends }
    }
}

impl LightViews {
    pub fn map_bytes(&self) -> u64 {
        (4 * u64::from(self.views[0].size[0]).pow(2)).next_multiple_of(16)
    }

    pub fn bytes(&self) -> u64 {
        self.map_bytes() * self.views.len() as u64
    }
}

fn local_views(light: &Light, size: u32, scene: Option<Bounds>) -> Vec<shared::View> {
    let range = light.range.unwrap_or(f32::MAX).min(f32::MAX);
    let view = |forward, slope: f32, border| {
        let focal_length = (size as f32 / 2.0 - border) / slope;
        let frustum = Frustum::centered(false, focal_length, fitted_near(scene, range), f32::INFINITY);
        shared::View { range, ..frustum.shadow_record(light.position, Axes::along(forward), size, Vec2::ZERO) }
    };
    match light.kind {
        LightKind::Spot { outer_angle, .. } if outer_angle <= WIDEST_SPOT => {
            vec![view(light.unit_direction(), outer_angle.tan().max(0.01), SPOT_BORDER)]
        }
        _ => CUBE_FACES.map(|forward| view(forward, 1.0, FACE_BORDER)).to_vec(),
    }
}
