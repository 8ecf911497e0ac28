//! Chooses the grid that a primitive's vertices are packed on.
//!
//! Every origin is a multiple of its step, so a value is rounded alike on all grids with that step, and is decoded
//! without rounding.

use dapple_shaders::shared::VertexGrid;
use glam::{Vec2, Vec3};

use super::layout::MOST_GRID_CODE;
use crate::Primitive;
use crate::limits::COORDINATE;

/// The least number of steps along the median of the triangles' shortest edges.
const STEPS_IN_AN_EDGE: f64 = 64.0;
/// And along the longest edge of all but one triangle in [`RARE`], so that small features keep their shape.
const STEPS_IN_A_SMALL_TRIANGLE: f64 = 8.0;
const RARE: usize = 1000;
/// And across the primitive, since large triangles are also seen from near by.
const STEPS_ACROSS: f64 = 8192.0;
/// A primitive of so few triangles takes little room on any grid, and may be a wall or a floor that others lie on.
const FEW_TRIANGLES: usize = 4096;
const STEPS_ACROSS_FEW: f64 = 65_536.0;
/// How many times as long as its triangles want a step may be, where the grid is too small for that.
const MOST_COARSENING: f64 = 2.0;
/// A quarter of a texel of an image of 4096², so that a UV moves by an eighth at most.
const MOST_UV_STEP: f64 = 1.0 / 16_384.0;
/// Far from the numbers that a device may flush to zero.
const LEAST_STEP: f64 = 1e-30;
/// It has 1 and every 8-bit value exactly.
const COLOR_STEP: f32 = 1.0 / (16.0 * 255.0);
/// Past this, the darkest colours would band.
const MOST_COLOR: f32 = 4.0;

/// The steps of position, each a power of two, that suit a primitive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    /// Below it, the grid does not reach across.
    pub least: f64,
    pub wanted: f64,
    /// Above it, shapes suffer.
    pub most: f64,
}

impl Steps {
    pub fn of(primitive: &Primitive) -> Self {
        let (min, max) = primitive.bounds();
        let extent = (max.as_dvec3() - min.as_dvec3()).max_element();
        let edges = || edge_lengths(primitive, |vertex| primitive.positions[vertex].into());
        let typical = quantile(edges().map(shortest), 2) / STEPS_IN_AN_EDGE;
        let small = quantile(edges().map(Vec3::max_element), RARE) / STEPS_IN_A_SMALL_TRIANGLE;
        let across = if primitive.triangle_count() <= FEW_TRIANGLES { STEPS_ACROSS_FEW } else { STEPS_ACROSS };
        let wanted = power_of_two_below(typical.min(small).min(extent / across));
        Self { least: least_step(extent), wanted, most: MOST_COARSENING * wanted }
    }

    /// Those that suit both.
    pub fn and(self, other: Self) -> Self {
        Self {
            least: self.least.max(other.least),
            wanted: self.wanted.min(other.wanted),
            most: self.most.min(other.most),
        }
    }

    pub fn best(self) -> Option<f64> {
        Some(self.wanted.max(self.least)).filter(|&step| step <= self.most)
    }
}

/// `None` if some attribute cannot be packed faithfully.
pub(super) fn with_step(primitive: &Primitive, step: f64) -> Option<VertexGrid> {
    let (min, max) = primitive.bounds();
    if f64::from(min.abs().max(max.abs()).max_element()) + step > f64::from(COORDINATE) {
        return None;
    }
    let (uv_origin, uv_step) = uv_grid(primitive)?;
    let brightest = primitive.colors.as_flattened().iter().copied().fold(1.0, f32::max);
    (brightest <= MOST_COLOR).then(|| VertexGrid {
        position_origin: min.to_array().map(|it| multiple_below(it, step)),
        position_step: step as f32,
        uv_origin,
        uv_step,
        color_step: COLOR_STEP * (brightest.ceil() as u32).next_power_of_two() as f32,
    })
}

fn uv_grid(primitive: &Primitive) -> Option<([f32; 2], f32)> {
    if primitive.uv_sets.is_empty() {
        return Some(([0.0; 2], 1.0));
    }
    let uvs = primitive.uv_sets.iter().flatten().map(|&uv| Vec2::from(uv));
    let (min, max) = uvs.fold((Vec2::MAX, Vec2::MIN), |(min, max), uv| (min.min(uv), max.max(uv)));
    let typical = |set: &Vec<[f32; 2]>| {
        quantile(edge_lengths(primitive, |vertex| Vec2::from(set[vertex]).extend(0.0)).map(shortest), 2)
    };
    let wanted = primitive.uv_sets.iter().map(|set| typical(set) / STEPS_IN_AN_EDGE).fold(MOST_UV_STEP, f64::min);
    let step = power_of_two_below(wanted).max(least_step((max.as_dvec2() - min.as_dvec2()).max_element()));
    (step <= MOST_UV_STEP).then(|| (min.to_array().map(|it| multiple_below(it, step)), step as f32))
}

/// The nearest code. Halves go upwards, wherever the origin is.
pub(super) fn code(value: f32, origin: f32, step: f32) -> u32 {
    let [value, origin] = [value, origin].map(|it| f64::from(it) / f64::from(step));
    let below = value.floor();
    (below - origin) as u32 + u32::from(value - below >= 0.5)
}

fn edge_lengths(primitive: &Primitive, point: impl Fn(usize) -> Vec3) -> impl Iterator<Item = Vec3> {
    primitive.indices.as_chunks::<3>().0.iter().map(move |corners| {
        let [a, b, c] = corners.map(|vertex| point(vertex as usize));
        Vec3::new(a.distance(b), b.distance(c), c.distance(a))
    })
}

/// Of those that have a length.
fn shortest(lengths: Vec3) -> f32 {
    lengths.map(|it| if it > 0.0 { it } else { lengths.max_element() }).min_element()
}

/// The length that one in so many is below, of those above zero.
fn quantile(lengths: impl Iterator<Item = f32>, one_in: usize) -> f64 {
    let mut bits: Vec<_> = lengths.filter(|&it| it > 0.0).map(f32::to_bits).collect();
    match bits.len() {
        0 => f64::INFINITY,
        count => f32::from_bits(*bits.select_nth_unstable(count / one_in).1).into(),
    }
}

/// Rounding the origin down and the last value up may take a step each.
fn least_step(extent: f64) -> f64 {
    2.0 * power_of_two_below((extent / f64::from(MOST_GRID_CODE - 2)).max(LEAST_STEP))
}

fn power_of_two_below(number: f64) -> f64 {
    f64::from_bits(number.to_bits() >> 52 << 52)
}

/// It is exact: a float too large to count its steps is a multiple already.
fn multiple_below(value: f32, step: f64) -> f32 {
    ((f64::from(value) / step).floor() * step) as f32
}
