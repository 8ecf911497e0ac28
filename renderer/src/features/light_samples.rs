//! Where each sample of a picture puts a light that has a size.
//!
//! With N samples, each sees a light that is 1/√N as wide, somewhere within the true one. Their mean converges on the
//! true shadows and highlights, and what a single sample must guess at shrinks with it.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use crate::types::sample_offset;

#[derive(Clone, Copy)]
pub(crate) struct LightSample {
    /// What sizes are multiplied by.
    pub shrink: f32,
    /// In a disc and a ball of radius 1, and a square from -1 to 1. The ball's places are even over its outline, from
    /// whichever side it is seen.
    pub on_disc: Vec2,
    pub in_ball: Vec3,
    pub on_square: Vec2,
}

impl LightSample {
    pub fn new(sample: u32, samples: u32) -> Self {
        // Out of step with the samples' places in the pixel, so that the two do not conspire.
        let stride = (samples * 5 / 13..).find(|&stride| greatest_divisor(stride, samples) == 1).unwrap_or(1);
        let index = (u64::from(sample) * u64::from(stride) % u64::from(samples)) as u32;
        let share = (index as f32 + 0.5) / samples as f32;
        let shrink = (samples as f32).sqrt().recip();
        // The variance of the places and that of the smaller light add up to the true light's.
        let spread = (1.0 - shrink * shrink).sqrt();
        let around = Vec2::from_angle(TAU * (index as f32 * 0.381_966).fract());
        let height = 1.0 - 2.0 * share;
        let way = (around * (1.0 - height * height).sqrt()).extend(height);
        Self {
            shrink,
            on_disc: around * share.sqrt() * spread,
            in_ball: way * ball_radius((0.5 + index as f32 * 0.754_877_7).fract()) * spread,
            on_square: 2.0 * sample_offset(index, samples),
        }
    }
}

fn greatest_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

/// The radius within which a share of a ball's places are, if their density is 1 / √(1 - r²).
fn ball_radius(share: f32) -> f32 {
    let within = |angle: f32| (angle - angle.sin() * angle.cos()) / FRAC_PI_2;
    let halve = |(low, high): (f32, f32), _| match low.midpoint(high) {
        middle if within(middle) < share => (middle, high),
        middle => (low, middle),
    };
    (0..16).fold((0.0, FRAC_PI_2), halve).0.sin()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sample_is_the_light_itself() {
        let only = LightSample::new(0, 1);
        assert_eq!(
            (only.shrink, only.on_disc, only.in_ball, only.on_square),
            (1.0, Vec2::ZERO, Vec3::ZERO, Vec2::ZERO)
        );
    }

    #[test]
    fn a_quarter_of_the_samples_are_within_half_of_the_radius_from_any_side() {
        let samples: Vec<_> = (0..256).map(|sample| LightSample::new(sample, 256)).collect();
        let share =
            |across: &dyn Fn(&LightSample) -> f32| samples.iter().filter(|it| across(it) < 0.5).count() as f32 / 256.0;
        assert!((share(&|it| it.on_disc.length()) - 0.25).abs() < 0.01);
        for side in [Vec3::X, Vec3::Z, Vec3::ONE.normalize()] {
            let found = share(&|it| it.in_ball.reject_from(side).length());
            assert!((found - 0.25).abs() < 0.04, "{found} from {side}");
        }
    }
}
