//! Fits the two endpoints of one subset or plane, and gives each of its texels an index between them.

use std::array::from_fn;

use super::{
    OUT_OF_BOUNDS, Target,
    partition::{Axis, dot, members},
};

/// The lowest bit that an endpoint's channels share, which BC7 calls a P-bit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parity {
    None,
    Shared,
    Each,
}

impl Parity {
    /// How many a line stores.
    pub fn bits(self) -> usize {
        self as usize
    }

    fn choices(self) -> &'static [[u32; 2]] {
        &[[0, 0], [1, 1], [0, 1], [1, 0]][..1 << self.bits()]
    }
}

/// What a mode gives one line.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// A bit for each.
    pub texels: u16,
    /// Of each channel of an endpoint, without parity; zero for a channel that is not this line's.
    pub bits: [u32; 4],
    pub parity: Parity,
    pub index_bits: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct End {
    pub channels: [u32; 4],
    pub parity: u32,
}

impl Shape {
    /// How far each index is from the first end to the second, in 64ths.
    fn steps(self) -> &'static [u32] {
        match self.index_bits {
            2 => &[0, 21, 43, 64],
            3 => &[0, 9, 18, 27, 37, 46, 55, 64],
            _ => &[0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64],
        }
    }

    fn parity_bits(self) -> u32 {
        (self.parity != Parity::None).into()
    }

    fn expand(self, end: End) -> [u32; 4] {
        from_fn(|channel| {
            let bits = self.bits[channel] + self.parity_bits();
            let high = (end.channels[channel] << self.parity_bits() | end.parity) << (8 - bits);
            high | high >> bits
        })
    }

    fn quantise(self, point: [f32; 4], parity: u32) -> End {
        let channels = from_fn(|channel| {
            let largest = (1u32 << (self.bits[channel] + self.parity_bits())) - 1;
            let value = (point[channel] * largest as f32 / 255.0 - parity as f32) / (1 << self.parity_bits()) as f32;
            ((value + 0.5) as u32).min((1 << self.bits[channel]) - 1)
        });
        End { channels, parity }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub shape: Shape,
    pub ends: [End; 2],
    pub indices: [u32; 16],
    pub error: f32,
}

impl Line {
    /// Along the texels' principal axis, and then by least squares.
    pub fn fit(target: &Target, shape: Shape) -> Self {
        let scales = from_fn(|channel| if shape.bits[channel] > 0 { target.weights[channel].sqrt() } else { 0.0 });
        let axis = Axis::of(target, shape.texels, scales);
        let along = |texel| dot(from_fn(|it| target.channels[it][texel] * scales[it] - axis.mean[it]), axis.direction);
        let points = range(members(shape.texels).map(along)).map(|along| {
            from_fn(|it| if scales[it] > 0.0 { (axis.mean[it] + along * axis.direction[it]) / scales[it] } else { 0.0 })
        });
        let mut best = Self::near(target, shape, points);
        for _ in 0..2 {
            match best.least_squares(target).map(|points| Self::near(target, shape, points)) {
                Some(line) if line.error < best.error => best = line,
                _ => break,
            }
        }
        best
    }

    /// Moves its ends a step at a time, while that helps.
    pub fn polish(&mut self, target: &Target) {
        const MOST_ROUNDS: usize = 8;
        const MOVES: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];
        let shape = self.shape;
        for _ in 0..MOST_ROUNDS {
            let before = self.error;
            for channel in (0..4).filter(|&it| shape.bits[it] > 0) {
                for steps in MOVES {
                    let mut ends = self.ends;
                    for (end, step) in ends.iter_mut().zip(steps) {
                        let moved = end.channels[channel].saturating_add_signed(step);
                        end.channels[channel] = moved.min((1 << shape.bits[channel]) - 1);
                    }
                    if ends != self.ends {
                        *self = self.or_better(Self::new(target, shape, ends));
                    }
                }
            }
            if let Some(points) = self.least_squares(target) {
                *self = self.or_better(Self::near(target, shape, points));
            }
            if self.error >= before {
                break;
            }
        }
    }

    /// The same colours, from the other end.
    pub fn reverse(&mut self) {
        self.ends.reverse();
        self.indices = self.indices.map(|index| (1 << self.shape.index_bits) - 1 - index);
    }

    fn or_better(self, other: Self) -> Self {
        if other.error < self.error { other } else { self }
    }

    /// The best of the lines whose ends are next to these points.
    fn near(target: &Target, shape: Shape, mut points: [[f32; 4]; 2]) -> Self {
        let best_parity = |points: [[f32; 4]; 2]| {
            let line =
                |parity: &[u32; 2]| Self::new(target, shape, from_fn(|it| shape.quantise(points[it], parity[it])));
            let choices = shape.parity.choices();
            choices[1..].iter().map(line).fold(line(&choices[0]), Self::or_better)
        };
        let line = best_parity(points);
        if line.error < OUT_OF_BOUNDS {
            return line;
        }
        // Ends at the least and the most alpha are within every texel's bounds, if they have the bits for them.
        let [least, most] = range(members(shape.texels).map(|texel| target.channels[3][texel]));
        [points[0][3], points[1][3]] = if points[0][3] <= points[1][3] { [least, most] } else { [most, least] };
        line.or_better(best_parity(points))
    }

    fn new(target: &Target, shape: Shape, ends: [End; 2]) -> Self {
        let [first, second] = ends.map(|end| shape.expand(end));
        let (mut least, mut indices) = ([f32::MAX; 16], [0; 16]);
        for (index, &step) in (0..).zip(shape.steps()) {
            let mut errors = [0.0; 16];
            for channel in (0..4).filter(|&it| shape.bits[it] > 0) {
                let value = ((first[channel] * (64 - step) + second[channel] * step + 32) >> 6) as f32;
                for (error, wanted) in errors.iter_mut().zip(&target.channels[channel]) {
                    *error += target.weights[channel] * ((value - wanted) * (value - wanted));
                }
                if channel == 3 {
                    for (texel, error) in errors.iter_mut().enumerate() {
                        let is_out = (value < target.least_alpha[texel]) | (value > target.most_alpha[texel]);
                        *error += if is_out { OUT_OF_BOUNDS } else { 0.0 };
                    }
                }
            }
            for texel in 0..16 {
                let is_nearer = errors[texel] < least[texel];
                indices[texel] = if is_nearer { index } else { indices[texel] };
                least[texel] = if is_nearer { errors[texel] } else { least[texel] };
            }
        }
        Self { shape, ends, indices, error: members(shape.texels).map(|texel| least[texel]).sum() }
    }

    /// The points that suit its indices best, unless those are all alike.
    fn least_squares(&self, target: &Target) -> Option<[[f32; 4]; 2]> {
        let (mut steps, mut squares, mut values, mut products) = (0.0, 0.0, [0.0; 4], [0.0; 4]);
        for texel in members(self.shape.texels) {
            let step = self.shape.steps()[self.indices[texel] as usize] as f32;
            steps += step;
            squares += step * step;
            for channel in 0..4 {
                values[channel] += target.channels[channel][texel];
                products[channel] += step * target.channels[channel][texel];
            }
        }
        let count = self.shape.texels.count_ones() as f32;
        let spread = count * squares - steps * steps;
        (spread > 0.0).then(|| {
            let slopes: [f32; 4] = from_fn(|it| (count * products[it] - steps * values[it]) / spread);
            [0.0, 64.0].map(|step| from_fn(|it| values[it] / count + slopes[it] * (step - steps / count)))
        })
    }
}

fn range(values: impl Iterator<Item = f32>) -> [f32; 2] {
    values.fold([f32::MAX, f32::MIN], |[least, most], it| [least.min(it), most.max(it)])
}
