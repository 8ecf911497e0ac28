//! Grows what is left of a patch's small islands until it hides as much as they did, and reaches as far.

use glam::Vec3;

use super::{
    coverage::Coverage,
    islands::Growth,
    mesh::WorkingMesh,
    patch::{Patch, Triangles, Vertex},
};

/// A change of cover, as a share, that is not worth further vertices.
const COVER_TOLERANCE: f32 = 0.005;
/// Cover follows area at a power that is 1 among sparse leaves, and falls as they overlap. It is first taken to be
/// this, and then found from each two attempts.
const FIRST_POWER: f32 = 0.85;
const LEAST_POWER: f32 = 0.25;
const MOST_ATTEMPTS: u32 = 5;
/// The least and the most by which centres are scaled about their mean.
const DRAWING_IN: [f32; 2] = [0.7, 1.2];

/// Of some triangles' points, by area.
#[derive(Clone, Copy)]
struct Moments {
    mean: Vec3,
    variance: Vec3,
}

/// `covered` are the triangles that the growths stand for. Returns how far vertices have moved, as a root mean square.
pub(super) fn regrow(mesh: &WorkingMesh, patch: &mut Patch, covered: &[[u32; 3]], growths: &[Growth]) -> f32 {
    if growths.is_empty() {
        return 0.0;
    }
    let coverage = Coverage::new(patch, covered, mesh.opacity.mean(mesh, patch, covered));
    let triangles: Triangles = growths.iter().flat_map(|it| &*it.triangles).copied().collect();
    let wanted = coverage.of(patch, covered);
    let shortfall = |patch: &Patch| wanted.over(coverage.of(patch, &triangles));
    let is_thinned = growths.iter().any(|it| it.is_merged);
    if !is_thinned && (shortfall(patch) - 1.0).abs() < COVER_TOLERANCE {
        return 0.0;
    }
    let (before, is_bound) = (patch.vertices.clone(), !mesh.bind_positions.is_empty());
    let moments = |patch: &Patch, triangles: &[[u32; 3]]| {
        let bound = is_bound.then(|| Moments::of(patch, triangles, |it| it.bind_position));
        (Moments::of(patch, triangles, |it| it.position), bound)
    };
    let (reach, bound_reach) = moments(patch, covered);
    let (mut correction, mut power, mut last) = (1.0f32, FIRST_POWER, None::<(f32, f32)>);
    for attempts_left in (0..MOST_ATTEMPTS).rev() {
        growths.iter().for_each(|growth| growth.apply(patch, &before, correction));
        // Larger leaves would stick out further, and a crown would swell from level to level.
        if is_thinned {
            let (now, bound_now) = moments(patch, &triangles);
            let (at_rest, bound) = (now.towards(reach), bound_now.zip(bound_reach).map(|(now, it)| now.towards(it)));
            let bound = |center: Vec3| bound.as_ref().map_or(center, |moved| moved(center));
            growths.iter().for_each(|growth| growth.move_centers(patch, &at_rest, bound));
        }
        let short = if attempts_left > 0 { shortfall(patch) } else { 1.0 };
        if (short - 1.0).abs() < COVER_TOLERANCE {
            break;
        }
        if let Some((tried, was_short)) = last.replace((correction, short)).filter(|it| it.0 != correction) {
            power = ((was_short / short).ln() / (correction / tried).ln()).clamp(LEAST_POWER, 1.0);
        }
        correction = (correction * short.powf(power.recip())).clamp(0.5, 2.0);
    }
    (growths.iter().map(|it| it.swelling(patch, &before).powi(2)).sum::<f32>() / growths.len() as f32).sqrt()
}

impl Moments {
    fn of(patch: &Patch, triangles: &[[u32; 3]], place: impl Fn(&Vertex) -> Vec3) -> Self {
        // A bind pose may lie far from the origin, where squares would cancel.
        let origin = place(&patch.vertices[triangles[0][0] as usize]);
        let corner = |vertex: u32| place(&patch.vertices[vertex as usize]) - origin;
        let (mut weight, mut sum, mut squares) = (f32::MIN_POSITIVE, Vec3::ZERO, Vec3::ZERO);
        for &[a, b, c] in triangles {
            let (a, b, c) = (corner(a), corner(b), corner(c));
            let (area, corners) = ((b - a).cross(c - a).length(), a + b + c);
            weight += area;
            sum += corners * (area / 3.0);
            squares += (a * a + b * b + c * c + corners * corners) * (area / 12.0);
        }
        let mean = sum / weight;
        Self { mean: origin + mean, variance: squares / weight - mean * mean }
    }

    /// What takes points with these moments towards having the others.
    fn towards(self, other: Self) -> impl Fn(Vec3) -> Vec3 {
        // Cards in one plane have no variance across it.
        let [own, wanted] = [self, other].map(|it| it.variance.max(Vec3::splat(f32::MIN_POSITIVE)));
        let scale = (wanted / own).map(|it| it.sqrt().clamp(DRAWING_IN[0], DRAWING_IN[1]));
        move |point| other.mean + (point - self.mean) * scale
    }
}
