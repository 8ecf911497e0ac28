//! Suns, point lights and spots.

use std::f32::consts::FRAC_PI_2;

use dapple_compiler::{LightKind, PunctualLight};
use dapple_shaders::limits::IMAGE_SIDE;
use glam::Vec3;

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
    /// Linear.
    pub color: Vec3,
    /// Lux for a sun, candela for the others.
    pub intensity: f32,
    /// Where a point or spot light ends. Without one, it reaches every pixel and every caster.
    pub range: Option<f32>,
    /// `None` casts no shadows.
    pub shadows: Option<Shadows>,
}

/// How a light casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The side of each cascade, cube face or spot map, from 16 to 16,384 texels.
    pub size: u32,
    /// How far a point is moved towards the light before it is tested, in texels.
    pub depth_bias: f32,
    /// How far it is moved off its surface, in texels.
    pub normal_bias: f32,
}

impl Shadows {
    /// Maps of this size, with the usual biases.
    pub fn new(size: u32) -> Self {
        Self { size, depth_bias: 0.5, normal_bias: 1.5 }
    }

    /// The same, with other biases.
    pub fn with_bias(self, depth_bias: f32, normal_bias: f32) -> Self {
        Self { depth_bias, normal_bias, ..self }
    }
}

impl Light {
    fn new(kind: LightKind, position: Vec3, direction: Vec3, intensity: f32) -> Self {
        let size = match kind {
            LightKind::Sun => 2048,
            LightKind::Point => 512,
            _ => 1024,
        };
        let shadows = Some(Shadows::new(size));
        Self { name: String::new(), kind, position, direction, color: Vec3::ONE, intensity, range: None, shadows }
    }

    /// A white sun whose light travels along `direction`, with four cascades of 2048².
    pub fn sun(direction: Vec3, lux: f32) -> Self {
        Self::new(LightKind::Sun, Vec3::ZERO, direction, lux)
    }

    /// A white point light, with six cube faces of 512².
    pub fn point(position: Vec3, candela: f32) -> Self {
        Self::new(LightKind::Point, position, Vec3::NEG_Z, candela)
    }

    /// A white spot, with one map of 1024². It fades between the two angles, which are radians from its axis.
    pub fn spot(position: Vec3, direction: Vec3, candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self::new(LightKind::Spot { inner_angle, outer_angle }, position, direction, candela)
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
        ensure!(self.kind == LightKind::Point || self.direction != Vec3::ZERO, "{} has no direction", name());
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
            ensure!((16..=IMAGE_SIDE).contains(&size), "{} has shadows of size {size}, not 16 to {IMAGE_SIDE}", name());
            ensure!(depth_bias.is_finite() && normal_bias.is_finite(), "{} has a bias that is not finite", name());
        }
        Ok(())
    }
}
