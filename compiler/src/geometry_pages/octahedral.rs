//! Unit vectors as two whole numbers (Cigolle et al., "A Survey of Efficient Representations for Independent Unit
//! Vectors", 2014).

use dapple_shaders::shared::OCTAHEDRAL_STEPS;
use glam::{Vec2, Vec3};

const STEPS: f32 = OCTAHEDRAL_STEPS as f32;

/// The best of the four codes around it, which is not always the nearest in the square.
#[cfg(feature = "import")]
pub(super) fn encode(vector: Vec3) -> [u32; 2] {
    let point = vector.truncate() / vector.abs().element_sum();
    let point = if vector.z < 0.0 { (1.0 - Vec2::new(point.y, point.x).abs()) * sign(point) } else { point };
    let [x, y] = ((point + 1.0) * STEPS).to_array().map(|it| (it as u32).min(2 * OCTAHEDRAL_STEPS - 1));
    let unit = vector.normalize();
    let misses = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|it| (decode(it).distance_squared(unit), it));
    misses.into_iter().fold(misses[0], |best, it| if it.0 < best.0 { it } else { best }).1
}

pub(super) fn decode(codes: [u32; 2]) -> Vec3 {
    let point = (Vec2::from(codes.map(|it| it as f32)) - STEPS) / STEPS;
    let z = 1.0 - point.x.abs() - point.y.abs();
    (point - sign(point) * (-z).max(0.0)).extend(z).normalize()
}

/// Either zero counts as positive.
fn sign(point: Vec2) -> Vec2 {
    point.map(|it| if it >= 0.0 { 1.0 } else { -1.0 })
}
