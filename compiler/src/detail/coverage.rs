//! Measures how much some triangles hide, by rasterising them from several sides.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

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
        let corners: Vec<_> = triangles.iter().map(|&it| by_axis(patch.corners(it), self.center)).collect();
        let mut layers = vec![0u8; self.grid * self.grid];
        let (mut hidden, mut samples) = (0.0, 0);
        for &[across, down] in &self.sides {
            for &[x, y, z] in &corners {
                let along = |axis: Vec3| x * axis.x + y * axis.y + z * axis.z + self.grid as f32 / 2.0;
                self.draw(along(across), along(down), &mut layers);
            }
            for run in layers.chunks(16).filter(|run| *run != [0; 16]) {
                for &count in run {
                    hidden += self.hidden_by[usize::from(count)];
                    samples += u32::from(count);
                }
            }
            layers.fill(0);
        }
        Cover { area: patch.area(triangles), efficiency: (samples >= LEAST_SAMPLES).then(|| hidden / samples as f32) }
    }

    /// Each lane of `xs` and `ys` is a corner, so the three edges are tested at once.
    fn draw(&self, xs: Vec3A, ys: Vec3A, layers: &mut [u8]) {
        let span =
            |all: Vec3A| (all.min_element() + 1.0) as u32..((all.max_element() + 1.0) as u32).min(self.grid as u32);
        let (columns, rows) = (span(xs), span(ys));
        if columns.is_empty() {
            return;
        }
        let (across, down) = (xs.yzx() - xs, ys.yzx() - ys);
        for y in rows {
            let of_row = across * (y as f32 - ys);
            for x in columns.clone() {
                let sides = of_row.cmpgt(down * (x as f32 - xs));
                let count = &mut layers[y as usize * self.grid + x as usize];
                *count = count.saturating_add(u8::from(sides.all() | !sides.any()));
            }
        }
    }
}

/// A triangle's three X, Y and Z, from `origin`.
fn by_axis([a, b, c]: [Vec3; 3], origin: Vec3) -> [Vec3A; 3] {
    let (a, b, c) = (a - origin, b - origin, c - origin);
    [Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y), Vec3A::new(a.z, b.z, c.z)]
}

impl Cover {
    pub fn over(self, other: Self) -> f32 {
        let of_overlaps = self.efficiency.zip(other.efficiency).map_or(1.0, |(own, other)| own / other);
        if other.area > 0.0 { self.area / other.area * of_overlaps } else { 1.0 }
    }
}
