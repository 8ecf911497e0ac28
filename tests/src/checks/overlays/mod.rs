//! Sprites against arithmetic and unlit quads, debug lines against the area that they cover, and decals against a
//! surface that is textured that way.

pub mod decals;
pub mod edits;
pub mod lines;
pub mod sprites;

use dapple::{Camera, Tonemap, View};
use glam::{Vec2, Vec3, Vec4};

use crate::scenes::noise;

const SIZE: [u32; 2] = [150, 100];
/// Pixels to a unit of the plane z = 0.
const SCALE: f32 = 50.0;
const EYE: Vec3 = Vec3::new(0.0, 0.0, 4.0);

/// Looks along -Z at the origin, over black. Its sides are no multiple of a tile's.
fn small_view() -> View {
    let half_height = SIZE[1] as f32 / 2.0 / SCALE;
    let mut view = View::new(SIZE[0], SIZE[1], Camera::look_at(EYE, Vec3::ZERO, 2.0 * (half_height / EYE.z).atan()));
    view.tonemap = Tonemap::None;
    view.background = Vec4::W;
    view
}

/// Where the ray through a place in that view's picture is at `z`.
fn seen_at(place: Vec2, z: f32) -> Vec3 {
    let on_plane = (place - Vec2::from(SIZE.map(|side| side as f32)) / 2.0) * Vec2::new(1.0, -1.0) / SCALE;
    (on_plane * (EYE.z - z) / EYE.z).extend(z)
}

fn center_of(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32, y as f32) + 0.5
}

/// Four numbers from 0 to 1.
fn random(seed: u32, index: u32) -> Vec4 {
    Vec4::from(noise(seed, index, 0).map(f32::from)) / 255.0
}
