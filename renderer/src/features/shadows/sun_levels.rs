//! A sun's clip levels, for one camera.
//!
//! Each level's texels are fixed in the world, about the scene's first origin, so no shadow edge moves with the camera
//! and views share pages. Floats cannot count texels from so far off. They count from the level's anchor, a point of a
//! coarse grid near the focus, which is found here in doubles.

use std::hash::BuildHasher;

use dapple_shaders::{
    limits::{LEVELS_PER_OCTAVE, PAGE_SIDE, SUN_ANCHOR_TEXELS, SUN_LEVELS},
    shared::{self, KEY_ANCHOR_SHIFT, KEY_LEVEL_SHIFT, LIGHT_IS_PASSING, SunLevel},
};
use foldhash::quality::FixedState;
use glam::{DMat3, DVec3, Vec2, Vec3};

use super::ShadowedLights;
use crate::{
    Bounds,
    features::{LightSample, Subject},
    resident::materials::flag,
    types::Axes,
};

/// The texels from one anchor to the next. A camera that crosses to another has that level drawn again.
const ANCHOR_SPACING: f64 = (SUN_ANCHOR_TEXELS / 4) as f64;

/// The suns' records, and all of their levels. Without the scene's bounds, they have no shadows.
pub(super) fn suns(
    subject: &Subject,
    lights: &ShadowedLights,
    sample: LightSample,
    scene: Option<Bounds>,
) -> (Vec<shared::Light>, Vec<SunLevel>) {
    let view = subject.view;
    let mut levels = Vec::new();
    let mut place = |sun: &shared::Light| {
        let mut sun = for_sample(sun, sample);
        sun.flags |= lights.flags | flag(sun.moved_in == lights.moving_frame, LIGHT_IS_PASSING);
        let Some(scene) = scene.filter(|_| sun.page_key != 0) else { return shared::Light { page_key: 0, ..sun } };
        let scene = scene.grown(subject.camera.deformation.bounds_margin);
        let grid = Grid::new(&sun, view.camera.position, focus(subject), subject.scene.origin, scene);
        let first_level = levels.len() as u32;
        levels.extend((0..SUN_LEVELS).map(|level| grid.level(level)));
        shared::Light {
            page_key: sun.page_key | lights.key_bits,
            finest: Vec2::new(view.width as f32, view.height as f32).length() / sun.finest,
            first_level,
            coarsest_texel: levels[first_level as usize].texels_per_unit.recip(),
            ..sun
        }
    };
    (subject.resident.lights.suns().map(&mut place).collect(), levels)
}

/// The point that the levels lie around, relative to the camera. An orthographic camera's pixels are as small however
/// far off it stands, so its focus is where its axis meets the scene.
pub(super) fn focus(subject: &Subject) -> Vec3 {
    let camera = &subject.view.camera;
    let Some(scene) = subject.resident.objects.groups.bounds().filter(|_| subject.camera.frustum.orthographic) else {
        return Vec3::ZERO;
    };
    let forward = camera.rotation * Vec3::NEG_Z;
    let to_nearest = camera.position.clamp(scene.min, scene.max) - camera.position;
    // An axis that misses the bounds goes no further than their middle.
    let entries = Vec3::select((to_nearest * forward).cmpgt(Vec3::ZERO), to_nearest / forward, Vec3::ZERO);
    forward * entries.max_element().min((scene.center() - camera.position).dot(forward)).max(0.0)
}

/// For one of several samples, a sun is a smaller one somewhere on its disc.
fn for_sample(sun: &shared::Light, sample: LightSample) -> shared::Light {
    if sun.radius == 0.0 || sample.shrink == 1.0 {
        return *sun;
    }
    let (axes, aside) = (Axes::along(sun.direction.into()), sample.on_disc * sun.radius);
    let axes = Axes::along((axes.forward + axes.right * aside.x + axes.down * aside.y).normalize());
    let (radius, flags) = (sun.radius * sample.shrink, sun.flags | LIGHT_IS_PASSING);
    let aside = (Vec3::from(sun.direction) - axes.forward).into();
    shared::Light { direction: axes.forward.into(), right: axes.right.into(), radius, flags, aside, ..*sun }
}

/// What a sun's levels have in common.
struct Grid {
    stamp: u32,
    /// Across, down, and towards the sun. The other is a true inverse, since the axes are rounded.
    light_from_world: DMat3,
    world_from_light: DMat3,
    scene_origin: DVec3,
    /// Along those axes, from the scene's first origin.
    eye: DVec3,
    focus: DVec3,
    nearest_caster: f64,
    /// Level 0 has two to this power texels for each unit of length.
    first_octave: i32,
}

impl Grid {
    fn new(sun: &shared::Light, eye: Vec3, focus: Vec3, scene_origin: DVec3, scene: Bounds) -> Self {
        let [right, forward] = [sun.right, sun.direction].map(Vec3::from);
        let light_from_world = glam::Mat3::from_cols(right, forward.cross(right), -forward).transpose().as_dmat3();
        let along_axes = |point: Vec3| light_from_world * (point.as_dvec3() + scene_origin);
        let in_a_page = 4.0 * scene.radius() / PAGE_SIDE as f32;
        let within_reach = 4.0 * scene.furthest_distance(eye + focus) / SUN_ANCHOR_TEXELS as f32;
        Self {
            stamp: sun.stamp,
            light_from_world,
            world_from_light: light_from_world.inverse(),
            scene_origin,
            eye: along_axes(eye),
            focus: along_axes(eye) + light_from_world * focus.as_dvec3(),
            nearest_caster: along_axes(scene.center()).z + f64::from(scene.radius()),
            first_octave: -(in_a_page.max(within_reach).clamp(1e-15, 1e18).log2().ceil() as i32),
        }
    }

    fn level(&self, level: u32) -> SunLevel {
        let step = self.first_octave * LEVELS_PER_OCTAVE as i32 + level as i32;
        let texels_per_unit = (f64::from(step) / f64::from(LEVELS_PER_OCTAVE)).exp2() as f32;
        let scale = f64::from(texels_per_unit);
        let cell = (self.focus * scale / ANCHOR_SPACING).round() + 0.0;
        let zero = cell * ANCHOR_SPACING - f64::from(SUN_ANCHOR_TEXELS);
        let origin = (self.world_from_light * (cell * ANCHOR_SPACING / scale) - self.scene_origin).as_vec3();
        let parities = cell.as_i64vec3().to_array().into_iter().fold(0, |bits, index| bits << 1 | (index & 1) as u32);
        let nearest_depth = (self.nearest_caster * scale - zero.z).clamp(1.0, 1e30);
        let eye = self.eye * scale - zero;
        SunLevel {
            eye: eye.floor().as_vec3().into(),
            eye_fraction: (eye - eye.floor()).as_vec3().into(),
            texels_per_unit,
            at_origin: (self.light_from_world * (origin.as_dvec3() + self.scene_origin) * scale - zero)
                .as_vec3()
                .into(),
            key: (step as u32 % (1 << (KEY_ANCHOR_SHIFT - KEY_LEVEL_SHIFT))) << KEY_LEVEL_SHIFT
                | parities << KEY_ANCHOR_SHIFT,
            origin: origin.into(),
            stamp: FixedState::default().hash_one((self.stamp, cell.to_array().map(f64::to_bits))) as u32,
            nearest_depth: (nearest_depth.log2().ceil() + 1.0).exp2() as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: Bounds = Bounds { min: Vec3::new(-300.0, 0.0, -300.0), max: Vec3::new(300.0, 20.0, 300.0) };

    /// Where a point is in a level whose texels are a 64th of a metre, as shading and as the rasterisers find it.
    fn places(eye: Vec3, scene_origin: DVec3, point: Vec3) -> [Vec3; 2] {
        let axes = Axes::along(Vec3::new(0.48, -0.8, 0.36));
        let sun = shared::Light { direction: axes.forward.into(), right: axes.right.into(), ..Default::default() };
        let grid = Grid::new(&sun, eye, Vec3::ZERO, scene_origin, SCENE);
        let level = grid.level((6 - grid.first_octave) as u32 * LEVELS_PER_OCTAVE);
        let in_texels = |offset: Vec3| grid.light_from_world.as_mat3() * offset * level.texels_per_unit;
        [
            in_texels(point - eye) + Vec3::from(level.eye_fraction) + Vec3::from(level.eye),
            in_texels(point - Vec3::from(level.origin)) + Vec3::from(level.at_origin),
        ]
    }

    #[test]
    fn the_world_keeps_its_texels_as_the_camera_and_the_origin_move() {
        let (point, far) = (Vec3::new(1.0, 2.0, 20.0), DVec3::new(4.3e6, 4.5e6, -1.3e6));
        let step = Vec3::new(64.0, 0.0, -32.0);
        let [first, drawn] = places(Vec3::new(0.0, 10.0, 40.0), far, point);
        let others = [
            places(Vec3::new(280.0, 3.0, -250.0), far, point),
            places(Vec3::ONE - step, far + step.as_dvec3(), point - step),
        ];
        assert!(first.distance(drawn) < 0.05 && first.min_element() > 0.0, "{first} {drawn}");
        for place in others.into_iter().flatten() {
            let moved = (place - first) / ANCHOR_SPACING as f32;
            assert!((moved - moved.round()).length() * (ANCHOR_SPACING as f32) < 0.05, "{first} {place}");
        }
    }
}
