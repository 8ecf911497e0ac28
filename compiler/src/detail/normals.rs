//! Fits a simplified surface's normals to those of the surface that it replaces.
//!
//! The vertices that are left are a few samples of the old normals, so where those vary quickly they would add noise
//! that the whole surface does not have. Fitted, they are its mean, and what they cannot follow is a variance that
//! shading takes into account.

use glam::Vec3;

use super::patch::{Patch, Vertex};

/// Rounds of Jacobi iteration towards the least squares.
const ROUNDS: usize = 3;
/// A normal that would change by less than this, in radians, is not worth a vertex of its own.
const LEAST_CHANGE: f32 = 0.02;
const NONE: u32 = u32::MAX;

/// The middle of an old triangle.
struct Sample {
    normal: Vec3,
    area: f32,
    /// Of the new triangle that it lies on.
    corners: [u32; 3],
    weights: Vec3,
}

/// Takes a point to its place in a triangle's plane.
struct Chart {
    origin: Vec3,
    /// Give the weights of the second and third corners, and the height over the plane in the triangle's widths.
    axes: [Vec3; 3],
    normal: Vec3,
}

/// Returns the variance that is lost.
pub(super) fn fit(patch: &mut Patch, old: &[[u32; 3]], new: &[[u32; 3]]) -> f32 {
    let samples = samples(patch, old, new);
    // Vertices that differ only in their UVs must keep one normal.
    let smooth_with = |(index, own): (usize, &Vertex)| {
        if patch.vertices[own.place as usize].normal == own.normal { own.place as usize } else { index }
    };
    let shared: Vec<_> = patch.vertices.iter().enumerate().map(smooth_with).collect();
    let mut normals: Vec<_> = patch.vertices.iter().map(|it| it.normal).collect();
    let residual = |normals: &[Vec3], sample: &Sample| {
        let weighed = |corner: usize| normals[shared[sample.corners[corner] as usize]] * sample.weights[corner];
        sample.normal - (weighed(0) + weighed(1) + weighed(2)).normalize_or(sample.normal)
    };
    let rounds = if samples.is_empty() { 0 } else { ROUNDS };
    for _ in 0..rounds {
        let mut sums = vec![(Vec3::ZERO, f32::MIN_POSITIVE); normals.len()];
        for sample in &samples {
            let residual = residual(&normals, sample);
            for (corner, weight) in sample.corners.into_iter().zip((sample.weights * sample.area).to_array()) {
                let sum = &mut sums[shared[corner as usize]];
                *sum = (sum.0 + residual * weight, sum.1 + weight);
            }
        }
        for ((normal, (sum, weight)), _) in
            normals.iter_mut().zip(sums).zip(&patch.vertices).filter(|it| !it.1.is_locked)
        {
            *normal = (*normal + sum / weight).normalize_or(*normal);
        }
    }
    for &vertex in new.as_flattened() {
        let (own, fitted) = (&mut patch.vertices[vertex as usize], normals[shared[vertex as usize]]);
        if own.normal.distance(fitted) > LEAST_CHANGE {
            (own.normal, own.number) = (fitted, None);
        }
    }
    let lost: f32 = samples.iter().map(|sample| residual(&normals, sample).length_squared() * sample.area).sum();
    lost / samples.iter().map(|sample| sample.area).sum::<f32>().max(f32::MIN_POSITIVE)
}

fn samples(patch: &Patch, old: &[[u32; 3]], new: &[[u32; 3]]) -> Vec<Sample> {
    let place = |vertex: u32| patch.vertices[vertex as usize].place as usize;
    // The new triangles at each place, as linked lists of corners.
    let mut firsts = vec![NONE; patch.vertices.len()];
    let corners = (0..).zip(new.as_flattened());
    let nexts: Vec<_> =
        corners.map(|(corner, &vertex)| std::mem::replace(&mut firsts[place(vertex)], corner)).collect();
    // A place that has gone takes those of a neighbour.
    for _ in 0..3 {
        let before = firsts.clone();
        for places in old.iter().map(|&[a, b, c]| [place(a), place(b), place(c)]) {
            let known = places.iter().map(|&it| before[it]).min().unwrap_or(NONE);
            places.iter().filter(|&&it| before[it] == NONE).for_each(|&it| firsts[it] = firsts[it].min(known));
        }
    }
    let charts: Vec<_> = new.iter().map(|&triangle| Chart::of(patch.corners(triangle))).collect();
    let sample = |&triangle: &[u32; 3]| {
        let [a, b, c] = patch.corners(triangle);
        let (middle, face) = ((a + b + c) / 3.0, (b - a).cross(c - a));
        let mut best = (f32::INFINITY, 0, Vec3::ZERO);
        for vertex in triangle {
            let mut corner = if best.0 > 0.1 { firsts[place(vertex)] } else { NONE };
            while corner != NONE {
                let chart = &charts[corner as usize / 3];
                let along = |axis: usize| chart.axes[axis].dot(middle - chart.origin);
                let (v, w, height) = (along(0), along(1), along(2));
                let weights = Vec3::new(1.0 - v - w, v, w);
                let miss = (-weights.min_element()).max(0.0) + 0.25 * height.abs();
                if miss < best.0 && chart.normal.dot(face) > 0.0 {
                    best = (miss, corner as usize / 3, weights.max(Vec3::ZERO));
                }
                corner = nexts[corner as usize];
            }
        }
        let normal = triangle.iter().map(|&it| patch.vertices[it as usize].normal).sum::<Vec3>().try_normalize()?;
        let weights = best.2 / best.2.element_sum();
        (best.0 < 1.0).then(|| Sample { normal, area: face.length(), corners: new[best.1], weights })
    };
    old.iter().filter_map(sample).collect()
}

impl Chart {
    fn of([a, b, c]: [Vec3; 3]) -> Self {
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let axes = [(c - a).cross(normal) / twice_area, normal.cross(b - a) / twice_area, normal / twice_area.sqrt()];
        Self { origin: a, axes, normal }
    }
}
