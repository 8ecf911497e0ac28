//! Measures how much some triangles hide, by rasterising them from several sides.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::patch::Patch;
use crate::cluster::aabb;

/// Triangles that are drawn for one measure, over all of its sides. Few triangles need more sides.
const DRAWN_TRIANGLES: usize = 4096;
const SIDES: std::ops::RangeInclusive<usize> = 3..=24;
/// The samples that the triangles should cover between them, over all sides.
const SAMPLES: f32 = 6000.0;
const LARGEST_GRID: usize = 96;
/// With fewer samples than this, overlaps are not known well enough to count.
const LEAST_SAMPLES: u32 = 200;
const GOLDEN_RATIO: f32 = 1.618_034;

pub(super) struct Coverage {
    center: Vec3,
    /// For each side, what takes a point to its place on the grid, from the centre.
    sides: Vec<[Vec3; 2]>,
    grid: usize,
    /// What so many layers hide, in units of what one does.
    hidden_by: [f32; 256],
}

#[derive(Clone, Copy)]
pub(super) struct Cover {
    area: f32,
    /// The share of that which is not wasted on overlaps. As a ratio, it is far less noisy than a count of samples.
    efficiency: Option<f32>,
}

impl Coverage {
    /// For triangles that lie about where these do, each of which hides `opacity` of what is behind it.
    pub fn new(patch: &Patch, triangles: &[[u32; 3]], opacity: f32) -> Self {
        let corners = || triangles.iter().flat_map(|&triangle| patch.corners(triangle));
        let (min, max) = aabb(corners());
        let center = (min + max) / 2.0;
        let span = 2.6 * corners().map(|it| it.distance_squared(center)).fold(f32::MIN_POSITIVE, f32::max).sqrt();
        let count = (DRAWN_TRIANGLES / triangles.len()).clamp(*SIDES.start(), *SIDES.end());
        let spacing = (patch.area(triangles) / 2.0 * count as f32 / SAMPLES).sqrt();
        let grid = ((span / spacing) as usize).clamp(8, LARGEST_GRID);
        let side = |index: usize| {
            let up = (index as f32 + 0.5) / count as f32;
            let around = Vec2::from_angle(TAU * GOLDEN_RATIO * index as f32) * (1.0 - up * up).sqrt();
            let (across, down) = Vec3::new(around.x, up, around.y).any_orthonormal_pair();
            [across, down].map(|axis| axis * (grid as f32 / span))
        };
        let mut hidden_by = [0.0; 256];
        (1..256).for_each(|layers| hidden_by[layers] = 1.0 + hidden_by[layers - 1] * (1.0 - opacity));
        Self { center, sides: (0..count).map(side).collect(), grid, hidden_by }
    }

    pub fn of(&self, patch: &Patch, triangles: &[[u32; 3]]) -> Cover {
        let mut layers = vec![0u8; self.grid * self.grid];
        let (mut hidden, mut samples) = (0.0, 0);
        for &[across, down] in &self.sides {
            let place = |point: Vec3| {
                Vec2::new((point - self.center).dot(across), (point - self.center).dot(down)) + self.grid as f32 / 2.0
            };
            triangles.iter().for_each(|&triangle| self.draw(patch.corners(triangle).map(place), &mut layers));
            for count in layers.iter_mut().filter(|count| **count > 0).map(std::mem::take) {
                hidden += self.hidden_by[usize::from(count)];
                samples += u32::from(count);
            }
        }
        Cover { area: patch.area(triangles), efficiency: (samples >= LEAST_SAMPLES).then(|| hidden / samples as f32) }
    }

    fn draw(&self, [a, b, c]: [Vec2; 3], layers: &mut [u8]) {
        let low = (a.min(b).min(c) + 1.0).as_usizevec2();
        let end = (a.max(b).max(c) + 1.0).min(Vec2::splat(self.grid as f32)).as_usizevec2();
        for y in low.y..end.y {
            for x in low.x..end.x {
                let point = Vec2::new(x as f32, y as f32);
                let [p, q, r] = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from) > 0.0);
                let count = &mut layers[y * self.grid + x];
                *count = count.saturating_add(u8::from(p == q && q == r));
            }
        }
    }
}

impl Cover {
    pub fn over(self, other: Self) -> f32 {
        let of_overlaps = self.efficiency.zip(other.efficiency).map_or(1.0, |(own, other)| own / other);
        if other.area > 0.0 { self.area / other.area * of_overlaps } else { 1.0 }
    }
}
