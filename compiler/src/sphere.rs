//! Bounding spheres.

use glam::Vec3;

/// Rounds that bring a centre to within a few percent of the best.
const ROUNDS: u32 = 24;
/// More than rounding can take from a radius, as a share of it and of the centre's coordinates.
const MARGIN: f32 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// The centre steps ever less far towards the furthest point (Bădoiu and Clarkson, "Smaller Core-Sets for Balls",
    /// 2003).
    pub fn around(spheres: &[Self]) -> Self {
        Self::around_from(mean_center(spheres), spheres)
    }

    /// The same, sooner, where equal spheres follow one another. It overwrites them.
    pub fn around_repeated(spheres: &mut [Self]) -> Self {
        let center = mean_center(spheres);
        let mut kept = 0;
        for index in 0..spheres.len() {
            if kept == 0 || spheres[kept - 1] != spheres[index] {
                spheres[kept] = spheres[index];
                kept += 1;
            }
        }
        Self::around_from(center, &spheres[..kept])
    }

    fn around_from(mut center: Vec3, spheres: &[Self]) -> Self {
        let reach = |center: Vec3, sphere: &Self| center.distance(sphere.center) + sphere.radius;
        let mut best = Self { center, radius: f32::INFINITY };
        for round in 0..ROUNDS {
            let reaches = spheres.iter().map(|sphere| (reach(center, sphere), sphere));
            let Some((radius, furthest)) = reaches.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Self::default() };
            if radius < best.radius {
                best = Self { center, radius };
            }
            center += (furthest.center - center).normalize_or_zero() * radius / (round + 4) as f32;
        }
        Self { radius: best.radius + MARGIN * (best.radius + best.center.abs().max_element()), ..best }
    }
}

fn mean_center(spheres: &[Sphere]) -> Vec3 {
    spheres.iter().map(|it| it.center).sum::<Vec3>() / spheres.len().max(1) as f32
}

impl From<[f32; 4]> for Sphere {
    fn from([x, y, z, radius]: [f32; 4]) -> Self {
        Self { center: Vec3::new(x, y, z), radius }
    }
}

impl From<Sphere> for [f32; 4] {
    fn from(sphere: Sphere) -> Self {
        sphere.center.extend(sphere.radius).into()
    }
}
