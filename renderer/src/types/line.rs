//! Debug lines, and the shapes that are made of them.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use dapple_shaders::limits::LINES;
use glam::{Affine3A, BVec3, Vec3};

use super::bulk::BulkItem;
use crate::Bounds;

slotmap::new_key_type! {
    /// Names a batch of [`Line`]s.
    pub struct LinesId;
}

/// An anti-aliased line with round ends, which is drawn on the finished picture. One of no length is a dot.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    /// One end, in the world.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// The sRGB bytes that the picture gets, and an opacity. They are not lit, fogged, exposed or tone-mapped.
    pub color: [u8; 4],
    /// In pixels, 0 or more. A line that is thinner than a pixel is fainter.
    pub width: f32,
}

/// A circle of this many lines strays from round by a thousandth of its radius.
const CIRCLE_LINES: u32 = 64;

impl Line {
    /// One line.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3, color: [u8; 4], width: f32) -> Self {
        Self { from, to, color, width }
    }

    /// From each point to the next.
    pub fn strip(points: impl IntoIterator<Item = Vec3>, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        let mut last = None;
        points.into_iter().filter_map(move |to| Some(Self::new(last.replace(to)?, to, color, width)))
    }

    /// The twelve edges of the cube from -0.5 to 0.5, under a transform such as a [`Decal`](crate::Decal)'s.
    pub fn cuboid(world_from_cube: Affine3A, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        let corner = move |bits: u8| {
            let is_high = BVec3::from_array([1, 2, 4].map(|bit| bits & bit != 0));
            world_from_cube.transform_point3(Vec3::from(is_high) - 0.5)
        };
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
        edges.map(move |(from, to)| Self::new(corner(from), corner(to), color, width))
    }

    /// The twelve edges of a bounding box.
    pub fn bounds(bounds: Bounds, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        let place = Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(bounds.max - bounds.min);
        Self::cuboid(place, color, width)
    }

    /// A circle around an axis of any length.
    pub fn circle(center: Vec3, axis: Vec3, radius: f32, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        let (across, up) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let point = move |step: u32| {
            let (sine, cosine) = (TAU * (step % CIRCLE_LINES) as f32 / CIRCLE_LINES as f32).sin_cos();
            center + radius * (across * cosine + up * sine)
        };
        Self::strip((0..=CIRCLE_LINES).map(point), color, width)
    }

    /// A circle around each of the world's axes.
    pub fn sphere(center: Vec3, radius: f32, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        Vec3::AXES.into_iter().flat_map(move |axis| Self::circle(center, axis, radius, color, width))
    }

    /// A line with a head of four barbs at `to`, a fifth as long as itself.
    pub fn arrow(from: Vec3, to: Vec3, color: [u8; 4], width: f32) -> impl Iterator<Item = Self> {
        let back = 0.2 * (from - to);
        let (across, up) = back.normalize_or(Vec3::Y).any_orthonormal_pair();
        let barbs = [across, up, -across, -up].map(|side| to + back + side * (0.4 * back.length()));
        std::iter::once(from).chain(barbs).map(move |tail| Self::new(tail, to, color, width))
    }

    /// A transform's X, Y and Z, in red, green and blue, each `length` of its own units long.
    pub fn axes(world_from_local: Affine3A, length: f32, width: f32) -> impl Iterator<Item = Self> {
        const COLORS: [[u8; 4]; 3] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
        let point = move |local| world_from_local.transform_point3(local);
        let line = move |(axis, color)| Self::new(point(Vec3::ZERO), point(axis * length), color, width);
        Vec3::AXES.into_iter().zip(COLORS).map(line)
    }
}

impl BulkItem for Line {
    const PLURAL: &str = "lines";
    const LIMIT: u32 = LINES;
    const LARGEST: Self = Self::new(Vec3::MAX, Vec3::MAX, [u8::MAX; 4], f32::MAX);
    const SIGNS: Self = Self::new(Vec3::splat(-0.0), Vec3::splat(-0.0), [0; 4], 0.0);

    fn fault(&self) -> Option<String> {
        let Self { from, to, width, .. } = *self;
        if !from.is_finite() {
            Some(format!("from is {from}; it must be finite"))
        } else if !to.is_finite() {
            Some(format!("to is {to}; it must be finite"))
        } else {
            (width < 0.0 || !width.is_finite()).then(|| format!("width is {width}; it must be 0 or more"))
        }
    }
}

/// What the lines of one batch share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineStyle {
    /// Whether opaque surfaces hide them.
    pub depth_test: bool,
    /// The views whose [layers](crate::View::layers) share a bit with these show them. 1 at first.
    pub layers: u16,
}

impl LineStyle {
    /// Hidden by opaque surfaces, but not by one that they lie on.
    pub const DEPTH_TESTED: Self = Self { depth_test: true, layers: 1 };
    /// Over the whole scene, and over the lines that are depth-tested.
    pub const ON_TOP: Self = Self { depth_test: false, layers: 1 };

    /// The same, on other [`layers`](Self::layers).
    pub const fn with_layers(self, layers: u16) -> Self {
        Self { layers, ..self }
    }
}

impl Default for LineStyle {
    fn default() -> Self {
        Self::DEPTH_TESTED
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: [u8; 4] = [255, 0, 0, 255];

    fn length(lines: impl Iterator<Item = Line>) -> f32 {
        lines.map(|line| line.from.distance(line.to)).sum()
    }

    #[test]
    fn shapes_have_their_lengths_and_places() {
        let bounds = Bounds { min: Vec3::ONE, max: Vec3::new(2.0, 3.0, 5.0) };
        assert_eq!(length(Line::bounds(bounds, RED, 1.0)), 4.0 * (1.0 + 2.0 + 4.0));
        let is_a_corner = |point: Vec3| (point.cmpeq(bounds.min) | point.cmpeq(bounds.max)).all();
        assert!(Line::bounds(bounds, RED, 1.0).all(|line| is_a_corner(line.from) && is_a_corner(line.to)));

        assert!((length(Line::sphere(Vec3::X, 2.0, RED, 1.0)) / (3.0 * 2.0 * TAU) - 1.0).abs() < 1e-3);
        assert!(Line::circle(Vec3::X, Vec3::ONE, 2.0, RED, 1.0).all(|it| (it.to - Vec3::X).element_sum().abs() < 1e-5));
        assert_eq!(length(Line::axes(Affine3A::from_scale(Vec3::splat(2.0)), 0.5, 1.0)), 3.0);
        assert!(Line::arrow(Vec3::ZERO, Vec3::X, RED, 1.0).all(|line| line.to == Vec3::X && line.from.x < 0.9));
        assert!(Line::arrow(Vec3::X, Vec3::X, RED, 1.0).all(|line| line.fault().is_none()));
    }
}
