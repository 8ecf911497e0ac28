//! The one definition of the waves. The material is given this table, and the physics asks it for heights.

use std::f32::consts::TAU;

use dapple::{MaterialId, Renderer, glam::Vec2};

const GRAVITY: f32 = 9.81;
/// Real waves of these lengths look hurried.
const PACE: f32 = 0.6;

struct Wave {
    heading: f32,
    length: f32,
    amplitude: f32,
}

const WAVES: [Wave; 4] = [
    Wave { heading: 0.5, length: 8.0, amplitude: 0.10 },
    Wave { heading: 1.9, length: 5.1, amplitude: 0.06 },
    Wave { heading: -0.7, length: 3.3, amplitude: 0.025 },
    Wave { heading: 2.8, length: 2.2, amplitude: 0.012 },
];

impl Wave {
    /// Radians for each metre, the way that it travels.
    fn vector(&self) -> Vec2 {
        Vec2::from_angle(self.heading) * TAU / self.length
    }

    /// Radians for each second, as in deep water.
    fn frequency(&self) -> f32 {
        PACE * (GRAVITY * TAU / self.length).sqrt()
    }
}

/// Of the surface over a place in X and Z.
pub fn height(place: Vec2, time: f32) -> f32 {
    WAVES.iter().map(|wave| wave.amplitude * (wave.vector().dot(place) - wave.frequency() * time).sin()).sum()
}

/// The furthest that the surface is from its rest.
pub fn reach() -> f32 {
    WAVES.iter().map(|wave| wave.amplitude).sum()
}

pub fn give_to(renderer: &mut Renderer, water: MaterialId) -> dapple::Result<()> {
    for (index, wave) in WAVES.iter().enumerate() {
        renderer.set_parameter(water, &format!("waves[{index}].vector"), wave.vector())?;
        renderer.set_parameter(water, &format!("waves[{index}].frequency"), wave.frequency())?;
        renderer.set_parameter(water, &format!("waves[{index}].amplitude"), wave.amplitude)?;
    }
    Ok(())
}
