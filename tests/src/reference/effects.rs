//! Post effects on the CPU.

use dapple::{LinearPicture, effects::Bloom};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::color;
use crate::Bitmap;

/// Premultiplied light.
#[derive(Clone)]
pub struct Plane {
    pub size: [u32; 2],
    pub pixels: Vec<Vec4>,
}

impl From<LinearPicture> for Plane {
    fn from(picture: LinearPicture) -> Self {
        Self { size: [picture.width, picture.height], pixels: picture.pixels.into_iter().map(Vec4::from).collect() }
    }
}

impl Plane {
    pub fn map(&self, change: impl Fn(Vec4) -> Vec4) -> Self {
        Self { size: self.size, pixels: self.pixels.iter().copied().map(change).collect() }
    }

    fn zip(&self, other: &Self, join: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        Self { size: self.size, pixels: self.pixels.iter().zip(&other.pixels).map(|(&a, &b)| join(a, b)).collect() }
    }

    /// Changes straight colours.
    pub fn graded(&self, grade: impl Fn(Vec3) -> Vec3) -> Self {
        self.map(|it| if it.w > 0.0 { grade(it.xyz() / it.w).extend(1.0) * it.w } else { it })
    }

    /// With no tone curve, over an opaque background.
    pub fn shown_over(&self, background: Vec3) -> Bitmap {
        let clamped = self.graded(|it| it.min(Vec3::ONE));
        let pixels = clamped.pixels.iter().map(|it| color::pixel(it.xyz() + background * (1.0 - it.w))).collect();
        Bitmap { width: self.size[0], height: self.size[1], pixels }
    }

    /// Under a quadratic B-spline in this plane's pixels, `scale` of which make one of the result's.
    fn resampled(&self, size: [u32; 2], scale: f32) -> Self {
        let spline = |x: f32| if x < 0.5 { 0.75 - x * x } else { 0.5 * (1.5 - x).max(0.0).powi(2) };
        // Halving takes the binomial filter, which is the tent of twice the width.
        let kernel = |x: f32| if scale > 1.0 { (2.0 - x).max(0.0) / 4.0 } else { spline(x) };
        let taps = |to: u32, axis: usize| {
            let centre = (to as f32 + 0.5) * scale;
            (centre as i32 - 2..=centre as i32 + 2).map(move |from| {
                (from.clamp(0, self.size[axis] as i32 - 1) as u32, kernel((from as f32 + 0.5 - centre).abs()))
            })
        };
        let pixel = |index: u32| {
            let row =
                |y| taps(index % size[0], 0).map(move |(x, by)| self.pixels[(y * self.size[0] + x) as usize] * by);
            taps(index / size[0], 1).map(|(y, by)| row(y).sum::<Vec4>() * by).sum::<Vec4>()
        };
        Self { size, pixels: (0..size[0] * size[1]).map(pixel).collect() }
    }

    fn halved(&self) -> Self {
        self.resampled(self.size.map(|side| side.div_ceil(2)), 2.0)
    }

    fn spread(&self, share: f32) -> Self {
        if self.size[0].max(self.size[1]) <= 8 {
            return self.clone();
        }
        self.zip(&self.halved().spread(share).resampled(self.size, 0.5), |own, wider| own.lerp(wider, share))
    }

    pub fn bloomed(&self, &Bloom { threshold, intensity, spread, .. }: &Bloom) -> Self {
        let weighted_excess = |light: Vec4| {
            let peak = light.xyz().max_element();
            let excess = match peak / threshold {
                ..0.5 => 0.0,
                ratio @ ..1.5 => threshold * (ratio - 0.5).powi(2) / 2.0,
                _ => peak - threshold,
            };
            (light.xyz() * excess / peak.max(1e-9)).extend(1.0) / (8.0 + excess)
        };
        let glow = self.map(weighted_excess).halved().map(|it| it / it.w).spread(spread).resampled(self.size, 0.5);
        self.zip(&glow, |light, glow| {
            let glow = glow.xyz() * intensity;
            light + glow.extend((1.0 - light.w) * glow.max_element().min(1.0))
        })
    }

    /// With a round pen, wherever two neighbouring pixels `differ`, by their indices.
    pub fn outlined(&self, ink: Vec4, width: f32, differ: impl Fn(usize, usize) -> bool) -> Self {
        let (row, count) = (self.size[0] as usize, self.pixels.len());
        let place = |index: usize| Vec2::new((index % row) as f32, (index / row) as f32);
        let across = (0..count).filter(|index| (index + 1) % row != 0).map(|index| (index, index + 1));
        let pairs = across.chain((row..count).map(|index| (index - row, index)));
        let edges: Vec<_> = pairs.filter(|&(a, b)| differ(a, b)).map(|(a, b)| place(a).midpoint(place(b))).collect();
        let inked = |(index, under): (usize, &Vec4)| {
            let gap = edges.iter().map(|edge| edge.distance_squared(place(index))).fold(f32::MAX, f32::min).sqrt();
            under.lerp(ink.with_w(1.0), ink.w * (width / 2.0 + 0.5 - gap).clamp(0.0, 1.0))
        };
        Self { size: self.size, pixels: self.pixels.iter().enumerate().map(inked).collect() }
    }
}
