//! Worlds of cards and blocks, which the renderer and the ray caster can both draw.

use dapple::{Camera, Light, View};
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Mat3, Quat, Vec3};

use super::sized;
use crate::{
    Result,
    stage::{self, Shot},
};

#[derive(Clone, Copy)]
pub enum Shape {
    /// A single-sided unit square that faces +Z.
    Card,
    /// A unit cube.
    Block,
}

#[derive(Clone, Copy)]
pub struct Paint {
    pub color: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub unlit: bool,
}

impl Paint {
    pub fn matte(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), metallic: 0.0, roughness: 1.0, emissive: Vec3::ZERO, unlit: false }
    }

    pub fn unlit(color: impl Into<Vec3>) -> Self {
        Self { unlit: true, ..Self::matte(color) }
    }

    pub fn material(&self) -> Material {
        let material = Material::color(self.color).metallic(self.metallic).roughness(self.roughness);
        match self.emissive.max_element() {
            _ if self.unlit => material.unlit(),
            // glTF's factor ends at 1.
            strength if strength > 1.0 => material.emissive(self.emissive / strength).emissive_strength(strength),
            _ => material.emissive(self.emissive),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Solid {
    pub shape: Shape,
    pub place: Affine3A,
    pub paint: Paint,
    /// Whether it casts and receives shadows in a ray cast. The renderer is told by the check.
    pub casts: bool,
    pub receives: bool,
}

impl Solid {
    pub fn card(centre: impl Into<Vec3>, normal: impl Into<Vec3>, [width, height]: [f32; 2], paint: Paint) -> Self {
        let normal = normal.into().normalize();
        let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let axes = Mat3::from_cols(right * width, normal.cross(right) * height, normal);
        let place = Affine3A::from_mat3_translation(axes, centre.into());
        Self { shape: Shape::Card, place, paint, casts: true, receives: true }
    }

    /// `yaw` is in radians about Y.
    pub fn block(centre: impl Into<Vec3>, size: impl Into<Vec3>, yaw: f32, paint: Paint) -> Self {
        let place = Affine3A::from_scale_rotation_translation(size.into(), Quat::from_rotation_y(yaw), centre.into());
        Self { shape: Shape::Block, place, paint, casts: true, receives: true }
    }
}

#[derive(Clone)]
pub struct World {
    pub solids: Vec<Solid>,
    pub lights: Vec<Light>,
    pub view: View,
}

impl World {
    /// Each solid is a model with one instance, in order.
    pub fn shot(&self) -> Result<Shot> {
        self.solids.iter().try_fold(Shot::new(self.view.clone()).lit_by(self.lights.clone()), |shot, solid| {
            let geometry = match solid.shape {
                Shape::Card => Geometry::quad(1.0, 1.0),
                Shape::Block => Geometry::cuboid(Vec3::ONE),
            };
            shot.with_at(super::model(&geometry, &solid.paint.material()), solid.place)
        })
    }

    pub fn changed(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut world = self.clone();
        change(&mut world);
        world
    }

    pub fn without_shadows(&self) -> Self {
        self.changed(|world| world.view.shadows = false)
    }
}

/// The places of things in the lists of [`court`].
pub const FLOOR: usize = 0;
pub const TOWER: usize = 1;
pub const BENCH: usize = 2;
pub const AWNING: usize = 3;
pub const SUN: usize = 0;
pub const LAMP: usize = 1;
pub const SPOT: usize = 2;

/// A floor, two blocks and an awning under a sun, a lamp and a spot. Every position is a multiple of 1/16, and so
/// stays exact far from the origin.
pub fn court() -> World {
    let glossy = Paint { roughness: 0.6, ..Paint::matte([0.2, 0.4, 0.9]) };
    let solids = vec![
        Solid::card(Vec3::ZERO, Vec3::Y, [5.5, 4.0], Paint::matte([0.8, 0.8, 0.8])),
        Solid::block([-1.0, 0.5, -0.25], [0.6, 1.0, 0.6], 0.5, Paint::matte([0.9, 0.3, 0.2])),
        Solid::block([1.0, 0.1875, 0.5], [1.0, 0.375, 0.5], -0.3, glossy),
        Solid::card([0.375, 0.75, -0.75], [0.1, 1.0, 0.3], [0.8, 0.5], Paint::matte([0.3, 0.8, 0.3])),
    ];
    let lamp = Light::point(Vec3::new(-0.125, 2.0, 0.75), 4.0).with_color(Vec3::new(1.0, 0.6, 0.3));
    let spot = Light::spot(Vec3::new(2.0, 3.0, 1.5), Vec3::new(-0.6, -1.0, -0.5), 12.0, 0.35, 0.6);
    let lights = vec![
        sized(Light::sun(Vec3::new(0.6, -1.0, 0.45), 1.2), 768),
        sized(lamp, 512),
        sized(spot.with_color(Vec3::new(0.3, 0.6, 1.0)), 512),
    ];
    let mut view = stage::view(Camera::look_at(Vec3::new(0.5, 5.0, 3.5), Vec3::ZERO, 0.62));
    view.ambient = Vec3::splat(0.05);
    World { solids, lights, view }
}

/// [`court`] with small shadow maps, for checks that compare the renderer with itself.
pub fn coarse_court() -> World {
    court().changed(|world| world.lights = world.lights.drain(..).map(|light| sized(light, 192)).collect())
}

/// [`court`] without shadows, at an odd size that is quick to draw many times.
pub fn small_court() -> World {
    court().without_shadows().changed(|world| (world.view.width, world.view.height) = (157, 99))
}

/// Six inward walls about the origin.
pub fn room(size: Vec3, paint: Paint) -> Vec<Solid> {
    let walls = [(Vec3::X, [size.z, size.y]), (Vec3::Y, [size.x, size.z]), (Vec3::Z, [size.x, size.y])];
    let pair = |(axis, sides): (Vec3, _)| [axis, -axis].map(|out| Solid::card(out * size / 2.0, -out, sides, paint));
    walls.into_iter().flat_map(pair).collect()
}
