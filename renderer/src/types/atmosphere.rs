//! Fog and the sky. Both are light in the scene, so they are exposed and tone-mapped with it.

use glam::Vec3;

use crate::{Result, error::ensure};

const HAZE: Vec3 = Vec3::new(0.62, 0.72, 0.82);

/// Even fog: a surface keeps exp(−density × distance) of its light, and takes the fog's colour for the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// For each metre.
    pub density: f32,
    /// Linear. At first it is the default sky's horizon.
    pub color: Vec3,
}

/// A gradient by height above the horizon, behind everything. Its colours are linear. It lights nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Level with the camera.
    pub horizon: Vec3,
    /// Straight down.
    pub ground: Vec3,
}

impl Fog {
    /// Pale blue fog.
    pub fn new(density: f32) -> Self {
        Self { density, color: HAZE }
    }

    /// The same fog in another colour.
    pub fn with_color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { density, color } = *self;
        ensure!(density >= 0.0 && density.is_finite(), "the fog's density is {density}; it must be 0 or more");
        ensure!(is_color(color), "the fog's colour is {color}; it must be 0 or more");
        Ok(())
    }
}

impl Sky {
    /// A sky of these colours.
    pub fn new(zenith: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        Self { zenith, horizon, ground }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        for color in [self.zenith, self.horizon, self.ground] {
            ensure!(is_color(color), "the sky has the colour {color}; it must be 0 or more");
        }
        Ok(())
    }
}

/// A clear day.
impl Default for Sky {
    fn default() -> Self {
        Self::new(Vec3::new(0.1, 0.26, 0.66), HAZE, Vec3::new(0.24, 0.23, 0.22))
    }
}

fn is_color(color: Vec3) -> bool {
    color.is_finite() && color.min_element() >= 0.0
}
