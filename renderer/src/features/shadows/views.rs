//! The scene's lights as shading reads them, and the views that their shadows need.

use dapple_shaders::shared;
use glam::{Vec2, Vec3};

use super::{cascades::Cascades, maps::ShadowView};
use crate::{
    Bounds, Light, LightKind, View,
    scene::Scene,
    types::{Axes, Frustum, fitted_near},
};

/// In the order that `cube_face` in `shadow_lookup.glsl` counts them.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// A spot wider than this, from its axis, would waste most of one map on its rim, and gets a cube.
const WIDEST_SPOT: f32 = 1.05;
/// Texels drawn past each side of a cube face, so that the filter never needs the next face.
const FACE_BORDER: f32 = 2.0;
/// A spot's is wider, since the biases can move a point out of its cone.
const SPOT_BORDER: f32 = 4.0;

pub(crate) struct Lighting<'a> {
    /// Suns first. Their shadow views count through `cascades` and then `local_views`.
    pub lights: Vec<shared::Light>,
    pub sun_count: u32,
    pub cascade_ends: [f32; 4],
    pub cascades: Vec<ShadowView<'a>>,
    pub local_views: Vec<ShadowView<'a>>,
}

impl<'a> Lighting<'a> {
    pub fn new(scene: &'a Scene, view: &View, bounds: Option<Bounds>) -> Self {
        let fitted = bounds.map(|bounds| Cascades::fit(view, bounds)).unwrap_or_default();
        let (suns, others): (Vec<_>, Vec<_>) = scene.shining_lights().partition(|light| light.is_sun());
        let (mut lights, mut views, mut cascade_count) = (Vec::new(), Vec::new(), 0);
        let wobbles = view.wobbles().into();
        for &light in suns.iter().chain(&others) {
            let first_view = views.len();
            if let Some(shadows) = light.shadows.filter(|_| view.shadows && bounds.is_some()) {
                let of_this_light = |record| ShadowView { light, record: shared::View { wobbles, ..record } };
                if light.is_sun() {
                    views.extend(fitted.views(light.unit_direction(), shadows.size).map(of_this_light));
                    cascade_count = views.len();
                } else {
                    views.extend(local_views(light, shadows.size, bounds).into_iter().map(of_this_light));
                }
            }
            lights.push(light_record(light, first_view..views.len()));
        }
        let local_views = views.split_off(cascade_count);
        Self { lights, sun_count: suns.len() as u32, cascade_ends: fitted.ends, cascades: views, local_views }
    }

    pub fn shadow_views(&self) -> impl Iterator<Item = shared::View> {
        self.cascades.iter().chain(&self.local_views).map(|view| view.record)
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

fn light_record(light: &Light, shadow_views: std::ops::Range<usize>) -> shared::Light {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-6);
            (scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    shared::Light {
        position: light.position.into(),
        inverse_range: light.range.map_or(0.0, f32::recip),
        intensity: (light.color * light.intensity).into(),
        cone_scale,
        direction: light.unit_direction().into(),
        cone_offset,
        first_shadow_view: shadow_views.start as u32,
        shadow_view_count: shadow_views.len() as u32,
        depth_bias: light.shadows.map_or(0.0, |shadows| shadows.depth_bias),
        normal_bias: light.shadows.map_or(0.0, |shadows| shadows.normal_bias),
    }
}
