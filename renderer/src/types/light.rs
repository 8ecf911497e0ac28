//! Suns and lamps: point lights, spots and rectangles.

use std::f32::consts::{FRAC_PI_2, PI};

use dapple_compiler::{LightKind, PunctualLight, limits::COORDINATE};
use glam::{Vec2, Vec3};

use crate::{Result, error::ensure};

/// A light, in the units of `KHR_lights_punctual`. It casts shadows unless told not to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Errors use it. May be empty.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// In the world. A sun ignores it.
    pub position: Vec3,
    /// The way its light travels, of any length. A point light ignores it.
    pub direction: Vec3,
    /// The way of a rectangle's height, as far as it is across `direction`. Other lights ignore it.
    pub up: Vec3,
    /// Linear.
    pub color: Vec3,
    /// Lux for a sun, and candela for the others. A rectangle's is along its direction.
    pub intensity: f32,
    /// Where a lamp's light ends. Without one, it reaches every pixel and every caster.
    pub range: Option<f32>,
    /// How wide a sun's disc is, in radians, up to [`Light::WIDEST_SUN`]. The real one's is 0.0093. With any size, a
    /// light's shadows soften with distance and its highlights widen.
    pub angle: f32,
    /// The radius of a point or spot light.
    pub radius: f32,
    /// The width and height that make a point light a rectangle, which shines from one side.
    pub rectangle: Option<Vec2>,
    /// `None` casts no shadows.
    pub shadows: Option<Shadows>,
}

/// How a light casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The most texels across a lamp's cube face or a spot's cone; or for a sun, across the picture's diagonal. It is
    /// from 16 to [`Shadows::UNLIMITED`]. Within that, a texel is no larger than the pixel that reads it.
    pub size: u32,
    /// How far a point is moved towards the light before it is tested, in texels.
    pub depth_bias: f32,
    /// How far it is moved off its surface, in texels. Either bias counts as at most 64.
    pub normal_bias: f32,
}

impl Default for Shadows {
    fn default() -> Self {
        Self::new(Self::UNLIMITED)
    }
}

impl Shadows {
    /// The default size, which no picture reaches.
    pub const UNLIMITED: u32 = 1 << 20;

    /// Maps of at most this size, with the usual biases.
    pub fn new(size: u32) -> Self {
        Self { size, depth_bias: 0.5, normal_bias: 1.5 }
    }

    /// The same, with other biases.
    pub fn with_bias(self, depth_bias: f32, normal_bias: f32) -> Self {
        Self { depth_bias, normal_bias, ..self }
    }
}

impl Light {
    /// The greatest [`angle`](Self::angle).
    pub const WIDEST_SUN: f32 = FRAC_PI_2;

    fn new(kind: LightKind, position: Vec3, direction: Vec3, intensity: f32) -> Self {
        Self {
            name: String::new(),
            kind,
            position,
            direction,
            up: Vec3::Y,
            color: Vec3::ONE,
            intensity,
            range: None,
            angle: 0.0,
            radius: 0.0,
            rectangle: None,
            shadows: Some(Shadows::default()),
        }
    }

    /// A white sun whose light travels along `direction`.
    pub fn sun(direction: Vec3, lux: f32) -> Self {
        Self::new(LightKind::Sun, Vec3::ZERO, direction, lux)
    }

    /// A white point light.
    pub fn point(position: Vec3, candela: f32) -> Self {
        Self::new(LightKind::Point, position, Vec3::NEG_Z, candela)
    }

    /// A white spot. It fades between the two angles, which are radians from its axis.
    pub fn spot(position: Vec3, direction: Vec3, candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self::new(LightKind::Spot { inner_angle, outer_angle }, position, direction, candela)
    }

    /// A white rectangle around `position`, which shines towards `direction`. Its luminance is in nits.
    pub fn rectangle(position: Vec3, direction: Vec3, size: Vec2, nits: f32) -> Self {
        Self { rectangle: Some(size), ..Self::new(LightKind::Point, position, direction, nits * size.x * size.y) }
    }

    /// The same sun, with a disc that is so many radians across.
    pub fn with_angle(self, angle: f32) -> Self {
        Self { angle, ..self }
    }

    /// The same point or spot light, as a ball.
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The same rectangle, turned about its direction.
    pub fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// The same light with a name.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same light in another colour.
    pub fn with_color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    /// The same light with a range.
    pub fn with_range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }

    /// The same light with other shadows, or none.
    pub fn with_shadows(self, shadows: Option<Shadows>) -> Self {
        Self { shadows, ..self }
    }

    pub(crate) fn from_model(light: &PunctualLight, node_name: &str) -> Self {
        let name = if light.name.is_empty() { node_name } else { &light.name };
        let placeless = Self::new(light.kind, Vec3::ZERO, Vec3::NEG_Z, light.intensity);
        Self { range: light.range, ..placeless.with_name(name).with_color(light.color.into()) }
    }

    /// The same light, with what the host has set of another that no model says.
    pub(crate) fn with_settings_of(self, other: &Self) -> Self {
        let rectangle = other.rectangle.filter(|_| self.kind == LightKind::Point);
        Self { shadows: other.shadows, angle: other.angle, radius: other.radius, rectangle, ..self }
    }

    /// The radius of a disc that is as large as it is. A sun's is at a distance of 1.
    pub(crate) fn apparent_radius(&self) -> f32 {
        match self.rectangle {
            Some(size) => (size.x * size.y / PI).sqrt(),
            None if self.is_sun() => (self.angle / 2.0).tan(),
            None => self.radius,
        }
    }

    pub(crate) fn is_sun(&self) -> bool {
        self.kind == LightKind::Sun
    }

    pub(crate) fn unit_direction(&self) -> Vec3 {
        self.direction.as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3()
    }

    /// How errors name it.
    pub(crate) fn describe(&self) -> String {
        match (self.name.as_str(), self.is_sun()) {
            ("", true) => format!("the sun along {}", self.direction),
            ("", false) => format!("the light at {}", self.position),
            (name, _) => format!("light {name:?}"),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let name = || self.describe();
        ensure!(self.position.is_finite() && self.direction.is_finite(), "{} is not at a finite place", name());
        let is_round = self.kind == LightKind::Point && self.rectangle.is_none();
        ensure!(is_round || self.direction != Vec3::ZERO, "{} has no direction", name());
        let Self { angle, radius, .. } = *self;
        ensure!((0.0..=Self::WIDEST_SUN).contains(&angle), "{} is {angle} radians across, not 0 to π/2", name());
        ensure!((0.0..=COORDINATE).contains(&radius), "{} has a radius of {radius}, not 0 to 1e18", name());
        if let Some(size) = self.rectangle {
            ensure!(self.kind == LightKind::Point, "{} is a sun or a spot, and so cannot be a rectangle", name());
            let are_sides = size.to_array().iter().all(|side| (1e-9..=1e9).contains(side));
            ensure!(are_sides, "{} has the sides {size}; both must be from 1e-9 to 1e9", name());
            ensure!(self.up.is_finite(), "{} has an `up` that is not finite", name());
        }
        let strength = self.color.extend(self.intensity);
        ensure!(
            (self.color * self.intensity).is_finite() && strength.min_element() >= 0.0,
            "{} has colour {} and intensity {}; both must be finite and not negative",
            name(),
            self.color,
            self.intensity
        );
        if let Some(range) = self.range {
            ensure!(range > 0.0, "{} has a range of {range}; it must be above 0", name());
        }
        if let LightKind::Spot { inner_angle: inner, outer_angle: outer } = self.kind {
            ensure!(
                (0.0..=outer).contains(&inner) && outer > 0.0 && outer <= FRAC_PI_2,
                "{} has cone angles {inner} and {outer}; they must rise from 0 to at most π/2",
                name()
            );
        }
        if let Some(Shadows { size, depth_bias, normal_bias }) = self.shadows {
            let most = Shadows::UNLIMITED;
            ensure!((16..=most).contains(&size), "{} has shadows of size {size}, not 16 to {most}", name());
            ensure!(depth_bias.is_finite() && normal_bias.is_finite(), "{} has a bias that is not finite", name());
        }
        Ok(())
    }
}
