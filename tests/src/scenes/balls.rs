//! Two balls under a sun, seen along parallel rays, so that each pixel's normal is known by formula.

use dapple::{Light, Projection, Shading};
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Vec2, Vec3};

use super::{PIXELS_PER_UNIT, head_on, model, on_the_plane, unshadowed};
use crate::{
    Result,
    stage::{HEIGHT, Shot, WIDTH},
};

pub const RADIUS: f32 = 1.15;
pub const COLORS: [Vec3; 2] = [Vec3::new(0.9, 0.45, 0.15), Vec3::new(0.2, 0.55, 0.7)];
pub const TO_LIGHT: Vec3 = Vec3::new(0.6, 0.48, 0.64);
const CENTRES: [Vec3; 2] = [Vec3::new(-1.2, 0.0, 0.0), Vec3::new(1.2, 0.0, 0.0)];

/// What a pixel shows of a ball.
#[derive(Clone, Copy)]
pub struct Spot {
    /// Among the picture's pixels.
    pub index: usize,
    pub base: Vec3,
    pub normal: Vec3,
}

impl Spot {
    pub fn cosine(&self) -> f32 {
        self.normal.dot(TO_LIGHT)
    }
}

pub fn shot(shading: Shading) -> Result<Shot> {
    shot_of(&Geometry::sphere(RADIUS, 96, 48), COLORS, shading)
}

/// The same with another shape, or other colours.
pub fn shot_of(ball: &Geometry, colors: [Vec3; 2], shading: Shading) -> Result<Shot> {
    let mut view = head_on();
    view.camera.projection = Projection::Orthographic { half_height: HEIGHT as f32 / 2.0 / PIXELS_PER_UNIT };
    view.shading = shading;
    let lit = Shot::new(view).lit_by([unshadowed(Light::sun(-TO_LIGHT, 3.0))]);
    CENTRES.into_iter().zip(colors).try_fold(lit, |shot, (centre, color)| {
        shot.with_at(model(ball, &Material::color(color)), Affine3A::from_translation(centre))
    })
}

/// Every pixel that is well inside a ball.
pub fn spots() -> impl Iterator<Item = Spot> + Clone {
    (0..(WIDTH * HEIGHT) as usize).filter_map(|index| {
        let (ball, across) = nearest_ball(index);
        let normal = across.extend((1.0 - across.length_squared()).max(0.0).sqrt());
        (across.length() < 0.93).then_some(Spot { index, base: COLORS[ball], normal })
    })
}

/// Whether a pixel is well outside both.
pub fn shows_background(index: usize) -> bool {
    nearest_ball(index).1.length() > 1.02
}

/// The ball, and the way from its centre in radii.
fn nearest_ball(index: usize) -> (usize, Vec2) {
    let place = on_the_plane(index as u32 % WIDTH, index as u32 / WIDTH).truncate();
    let ball = usize::from(place.x > 0.0);
    (ball, (place - CENTRES[ball].truncate()) / RADIUS)
}
