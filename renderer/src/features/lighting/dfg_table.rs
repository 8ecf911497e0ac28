//! The DFG table of the split-sum approximation: how much of an even light each lobe reflects.
//!
//! It runs over the root of N·V and then roughness. An entry is the GGX lobe's albedo for F0 and for F90, and the sheen
//! lobe's.

use std::{
    f32::consts::{PI, TAU},
    sync::LazyLock,
};

use dapple_shaders::limits::DFG_SIDE;
use glam::{FloatExt, Vec2, Vec3};

const SAMPLES: u32 = 256;
const LEAST_SHEEN_ROUGHNESS: f32 = 0.07;

pub(super) static DFG_TABLE: LazyLock<Vec<[f32; 3]>> = LazyLock::new(|| {
    let entry = |index: u32| {
        let [root, roughness] = [index % DFG_SIDE, index / DFG_SIDE].map(|it| it as f32 / (DFG_SIDE - 1) as f32);
        let cosine = (root * root).max(1e-3);
        let to_eye = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
        ggx_albedos(to_eye, roughness).extend(sheen_albedo(to_eye, roughness)).into()
    };
    (0..DFG_SIDE * DFG_SIDE).map(entry).collect()
});

/// Unit vectors, spread evenly over the sphere above a height.
fn cap(lowest: f32) -> impl Iterator<Item = Vec3> {
    static TURNS: LazyLock<Vec<Vec2>> =
        LazyLock::new(|| (0..SAMPLES).map(|it| Vec2::from_angle(TAU * (it as f32 * 0.618_034).fract())).collect());
    TURNS.iter().enumerate().map(move |(index, turn)| {
        let height = lowest.lerp(1.0, (index as f32 + 0.5) / SAMPLES as f32);
        (turn * (1.0 - height * height).sqrt()).extend(height)
    })
}

/// Over the facets that the eye sees (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023).
fn ggx_albedos(to_eye: Vec3, roughness: f32) -> Vec2 {
    let stretch = Vec2::splat((roughness * roughness).max(1e-4)).extend(1.0);
    let stretched_eye = (to_eye * stretch).normalize();
    let hiding = |way: Vec3| (way * stretch).length() / way.z;
    let reflected = |way: Vec3| {
        let facet = ((way + stretched_eye) * stretch).normalize();
        let to_light = (-to_eye).reflect(facet);
        let unshadowed =
            if to_light.z > 0.0 { (1.0 + hiding(to_eye)) / (hiding(to_eye) + hiding(to_light)) } else { 0.0 };
        let grazing = (1.0 - to_eye.dot(facet)).powi(5);
        Vec2::new(1.0 - grazing, grazing) * unshadowed
    };
    cap(-stretched_eye.z).map(reflected).sum::<Vec2>() / SAMPLES as f32
}

fn sheen_albedo(to_eye: Vec3, roughness: f32) -> f32 {
    let alpha = roughness.max(LEAST_SHEEN_ROUGHNESS).powi(2);
    let from_eye = 1.0 + sheen_shadowing(to_eye.z, alpha);
    let reflected = |to_light: Vec3| {
        let sine_squared = 1.0 - (to_eye + to_light).normalize().z.powi(2);
        let distribution = (2.0 + 1.0 / alpha) * sine_squared.max(1e-6).powf(0.5 / alpha) / TAU;
        let shadowing = from_eye + sheen_shadowing(to_light.z, alpha);
        distribution / (4.0 * to_eye.z * shadowing)
    };
    (cap(0.0).map(reflected).sum::<f32>() * 2.0 * PI / SAMPLES as f32).min(1.0)
}

fn sheen_shadowing(cosine: f32, alpha: f32) -> f32 {
    let fit = [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.9776, -1.27393), (-4.32054, -4.85967)];
    let [a, b, c, d, e] = fit.map(|(rough, smooth): (f32, f32)| rough.lerp(smooth, (1.0 - alpha).powi(2)));
    let log = |x: f32| a / (1.0 + b * x.powf(c)) + d * x + e;
    if cosine < 0.5 { log(cosine) } else { 2.0 * log(0.5) - log(1.0 - cosine) }.exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cases_with_a_closed_form_have_it() {
        let slanted = Vec3::new(0.6, 0.0, 0.8);
        assert!(ggx_albedos(slanted, 0.0).abs_diff_eq(Vec2::new(1.0 - 0.2f32.powi(5), 0.2f32.powi(5)), 1e-4));
        // At full roughness it is 1 - μ ln(1 + 1/μ).
        for to_eye in [Vec3::Z, slanted] {
            let exact = 1.0 - to_eye.z * (1.0 + 1.0 / to_eye.z).ln();
            assert!((ggx_albedos(to_eye, 1.0).element_sum() - exact).abs() < 5e-3);
        }
    }

    #[test]
    fn no_lobe_makes_light() {
        assert!(
            DFG_TABLE.iter().all(|&[f0, f90, sheen]| f0.min(f90).min(sheen) >= 0.0 && (f0 + f90).max(sheen) <= 1.0001)
        );
    }
}
