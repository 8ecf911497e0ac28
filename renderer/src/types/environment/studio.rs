//! The built-in environment: a grey room with three softboxes.

use glam::{Vec2, Vec3};

/// Its edges are soft, so it needs no more.
pub(super) const WIDTH: u32 = 256;

/// The way to each, the tangents of its half angles across and up, and its radiance.
const SOFTBOXES: [([f32; 3], [f32; 2], [f32; 3]); 3] = [
    ([-0.6, 0.6, 0.75], [0.32, 0.26], [4.6, 4.4, 4.1]),
    ([0.85, 0.1, 0.55], [0.2, 0.45], [1.5, 1.6, 1.8]),
    ([0.3, 0.65, -0.7], [0.5, 0.14], [4.0, 4.0, 4.0]),
];
/// The share of a softbox's half width over which it fades out.
const FADE: f32 = 0.25;

pub(super) fn radiance(direction: Vec3) -> Vec3 {
    let ease = |x: f32| x.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * x.clamp(0.0, 1.0));
    let room = Vec3::splat(0.12).lerp(Vec3::new(0.3, 0.31, 0.33), ease(0.5 + 2.0 * direction.y));
    let softbox = |(towards, half_size, light): ([f32; 3], [f32; 2], [f32; 3])| {
        let forward = Vec3::from(towards).normalize();
        let across = forward.cross(Vec3::Y).normalize();
        let place = Vec2::new(direction.dot(across), direction.dot(across.cross(forward)));
        let inside = (1.0 - place.abs() / (Vec2::from(half_size) * direction.dot(forward).max(1e-6))) / FADE + 0.5;
        Vec3::from(light) * ease(inside.x) * ease(inside.y)
    };
    room + SOFTBOXES.into_iter().map(softbox).sum::<Vec3>()
}
