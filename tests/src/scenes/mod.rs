//! The analytic scenes.

pub mod balls;
pub mod booth;
pub mod bundles;
pub mod custom;
pub mod market;
pub mod panel;
pub mod signs;
pub mod solids;
pub mod terrain;
pub mod textured;
pub mod tiles;
pub mod worm;

use dapple::{Camera, Light, Shadows, View};
use dapple_fixtures::{Geometry, Glb, Material, Node};
use glam::Vec3;

use crate::stage;

/// Pixels to a unit of the plane z = 0, in the [`head_on`] view.
pub const PIXELS_PER_UNIT: f32 = 100.0;
pub const CAMERA_DISTANCE: f32 = 4.0;

/// Looks along -Z at the origin. Hundredths of a unit fall between pixels, where no device's rounding matters.
pub fn head_on() -> View {
    let half_height = stage::HEIGHT as f32 / 2.0 / PIXELS_PER_UNIT;
    stage::view(Camera::look_at(Vec3::Z * CAMERA_DISTANCE, Vec3::ZERO, 2.0 * (half_height / CAMERA_DISTANCE).atan()))
}

/// A model of one primitive.
pub fn model(geometry: &Geometry, material: &Material) -> Glb {
    model_with_images(geometry, |_| material.clone())
}

pub fn model_with_images(geometry: &Geometry, material: impl FnOnce(&mut Glb) -> Material) -> Glb {
    let mut glb = Glb::new();
    let material = material(&mut glb);
    let material = glb.material(&material);
    let mesh = glb.mesh(&[(geometry, material)]);
    glb.node(Node::mesh(mesh));
    glb
}

/// A material in memory, with a change to its layers.
pub fn layered(mut material: dapple::Material, change: impl FnOnce(&mut dapple::Layers)) -> dapple::Material {
    change(&mut material.layers);
    material
}

/// A rectangle in memory that faces +Z, with U along +X.
pub fn sheet(width: f32, height: f32) -> dapple::MeshData {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    dapple::MeshData::new(corners.map(|[x, y]| [x * width, y * height, 0.0]), [0, 1, 2, 0, 2, 3])
        .with_normals([Vec3::Z; 4])
        .with_uvs(corners.map(|[x, y]| [0.5 + x, 0.5 - y]))
}

/// Where a pixel of the [`head_on`] view meets the plane z = 0.
pub fn on_the_plane(x: u32, y: u32) -> Vec3 {
    Vec3::new(x as f32 + 0.5 - stage::WIDTH as f32 / 2.0, stage::HEIGHT as f32 / 2.0 - y as f32 - 0.5, 0.0)
        / PIXELS_PER_UNIT
}

pub fn unshadowed(light: Light) -> Light {
    light.with_shadows(None)
}

/// The light with shadow maps of this size, and the usual biases.
pub fn sized(light: Light, size: u32) -> Light {
    light.with_shadows(Some(Shadows::new(size)))
}

/// Four bytes that look random, and are the same on every run.
pub fn noise(seed: u32, x: u32, y: u32) -> [u8; 4] {
    let mix = |h: u32| (h ^ (h >> 15)).wrapping_mul(0x2c1b_3c6d);
    let h = mix(mix(mix(mix(seed.wrapping_add(0x9e37_79b9)) ^ x) ^ y));
    (h ^ (h >> 16)).to_le_bytes()
}
