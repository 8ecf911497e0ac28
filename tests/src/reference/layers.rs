//! The `KHR_materials_` extensions, in the forms in which their specifications give them.

use std::f32::consts::PI;

use dapple::Material;
use glam::{Vec2, Vec3};

/// For a surface that faces +Z, with its tangent along +X. Sheen is not scaled down for, so it must lie over black.
pub fn brdf(material: &Material, v: Vec3, l: Vec3) -> Vec3 {
    let (it, color, h) = (&material.layers, Vec3::from_slice(&material.base_color), (v + l).normalize());
    let fresnel = |f0: Vec3, f90: f32, cosine: f32| f0 + (f90 - f0) * (1.0 - cosine).powi(5);
    let alpha = it.glossiness.map_or(material.roughness, |glossiness| 1.0 - glossiness).powi(2);
    let along = alpha + (1.0 - alpha) * it.anisotropy.powi(2);
    let turned = |way: Vec3| Vec2::from_angle(-it.anisotropy_rotation).rotate(way.truncate()).extend(way.z);
    let specular = ggx(turned(v), turned(l), along, alpha);

    let f0 = (((it.ior - 1.0) / (it.ior + 1.0)).powi(2) * Vec3::from(it.specular_color)).min(Vec3::ONE);
    let reflected = fresnel(f0 * it.specular, it.specular, v.dot(h));
    let dielectric = (1.0 - reflected.max_element()) * color / PI + reflected * specular;
    let base = dielectric.lerp(fresnel(color, 1.0, v.dot(h)) * specular, material.metallic);
    let cloth = base + Vec3::from(it.sheen_color) * sheen(v, l, it.sheen_roughness.max(0.07).powi(2));
    let varnish = it.clearcoat_roughness.max(0.05).powi(2);
    cloth.lerp(Vec3::splat(ggx(v, l, varnish, varnish)), it.clearcoat * fresnel(Vec3::splat(0.04), 1.0, v.z).x)
}

fn ggx(v: Vec3, l: Vec3, along: f32, across: f32) -> f32 {
    let h = (v + l).normalize();
    let distribution =
        1.0 / (PI * along * across * ((h.x / along).powi(2) + (h.y / across).powi(2) + h.z * h.z).powi(2));
    let hiding = |way: Vec3| Vec3::new(along * way.x, across * way.y, way.z).length();
    distribution * 0.5 / (l.z * hiding(v) + v.z * hiding(l))
}

fn sheen(v: Vec3, l: Vec3, alpha: f32) -> f32 {
    let fit = |x: f32| {
        let mix = |rough: f32, smooth: f32| rough + (smooth - rough) * (1.0 - alpha).powi(2);
        mix(21.5473, 25.3245) / (1.0 + mix(3.82987, 3.32435) * x.powf(mix(0.19823, 0.16801)))
            + mix(-1.9776, -1.27393) * x
            + mix(-4.32054, -4.85967)
    };
    let lambda =
        |cosine: f32| if cosine < 0.5 { fit(cosine).exp() } else { (2.0 * fit(0.5) - fit(1.0 - cosine)).exp() };
    let distribution = (2.0 + 1.0 / alpha) * (1.0 - (v + l).normalize().z.powi(2)).powf(0.5 / alpha) / (2.0 * PI);
    distribution / ((1.0 + lambda(v.z) + lambda(l.z)) * 4.0 * v.z * l.z)
}
