//! `KHR_lights_punctual`, and the BRDF of appendix B of the glTF 2.0 specification.

use std::f32::consts::PI;

use dapple::{Light, LightKind};
use glam::Vec3;

use crate::scenes::solids::Paint;

/// A light, as one point sees it.
pub struct Arrival {
    pub to_light: Vec3,
    pub distance: f32,
    /// On a surface that faces it.
    pub lux: Vec3,
}

pub fn arrival(light: &Light, point: Vec3) -> Arrival {
    let strength = light.color * light.intensity;
    if light.kind == LightKind::Sun {
        return Arrival { to_light: -light.direction.normalize(), distance: f32::INFINITY, lux: strength };
    }
    let (to_light, distance) = (light.position - point).normalize_and_length();
    let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).clamp(0.0, 1.0));
    let cone = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let cosine = light.direction.normalize().dot(-to_light);
            ((cosine - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos()).max(0.001)).clamp(0.0, 1.0).powi(2)
        }
        // As from afar: checks cut a rectangle into small ones.
        _ if light.rectangle.is_some() => light.direction.normalize().dot(-to_light).max(0.0),
        _ => 1.0,
    };
    Arrival { to_light, distance, lux: strength * window * cone / (distance * distance) }
}

/// `n`, `v` and `l` are unit vectors along the normal, to the eye and to the light.
pub fn brdf(paint: &Paint, n: Vec3, v: Vec3, l: Vec3) -> Vec3 {
    let h = (v + l).normalize();
    let a2 = paint.roughness.powi(4);
    let (n_v, n_l) = (n.dot(v).abs(), n.dot(l).abs());
    let distribution = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
    let masking = |cosine: f32| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    let specular = distribution * 0.5 / (n_v * masking(n_l) + n_l * masking(n_v));
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - v.dot(h).abs()).powi(5);
    let coat = fresnel(Vec3::splat(0.04));
    let dielectric = (1.0 - coat) * paint.color / PI + coat * specular;
    dielectric.lerp(fresnel(paint.color) * specular, paint.metallic)
}
