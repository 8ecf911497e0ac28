//! Encodes two channels as a BC5 block, which is a BC4 block for each.
//!
//! Only the mode with eight evenly spaced values is used. The other spends two on 0 and 1, which normals hardly reach.

/// Steps of a 16-bit channel in one of an endpoint's.
const BYTE: i32 = 257;
/// The code of each of the eight values, from the lowest.
const CODES: [u64; 8] = [1, 7, 6, 5, 4, 3, 2, 0];

pub(super) fn encode(texels: &[[u16; 2]; 16]) -> [u8; 16] {
    bytemuck::cast([0, 1].map(|channel| encode_channel(&texels.map(|texel| i32::from(texel[channel])))))
}

/// A choice of endpoints, with the nearest of their eight values for each texel.
struct Fit {
    low: i32,
    high: i32,
    steps: [i32; 16],
    error: f32,
}

impl Fit {
    fn new(values: &[i32; 16], low: i32, high: i32) -> Self {
        let low = low.clamp(0, 254);
        let high = high.clamp(low + 1, 255);
        let scale = 7.0 / ((high - low) * BYTE) as f32;
        let places = values.map(|value| (value - low * BYTE) as f32 * scale);
        let steps = places.map(|place| (place + 0.5).clamp(0.0, 7.0) as i32);
        let error: f32 = places.iter().zip(steps).map(|(place, step)| place - step as f32).map(|it| it * it).sum();
        Self { low, high, steps, error: error / (scale * scale) }
    }

    /// The endpoints that suit its steps best, by least squares.
    fn refined(&self, values: &[i32; 16]) -> Option<Self> {
        let dot = |a: &[i32; 16], b: &[i32; 16]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i32>();
        let (steps, total) = (self.steps.iter().sum::<i32>(), values.iter().sum::<i32>());
        let spread = 16 * dot(&self.steps, &self.steps) - steps * steps;
        let slope = (spread > 0).then(|| (16 * dot(&self.steps, values) - steps * total) as f32 / spread as f32)?;
        let low = (total as f32 - slope * steps as f32) / 16.0;
        let [low, high] = [low, low + 7.0 * slope].map(|end| (end / BYTE as f32 + 0.5) as i32);
        ([low, high] != [self.low, self.high]).then(|| Self::new(values, low, high))
    }
}

fn encode_channel(values: &[i32; 16]) -> [u8; 8] {
    let (least, most) = values.iter().fold((i32::MAX, 0), |(least, most), &it| (least.min(it), most.max(it)));
    let (low, high) = (least / BYTE, (most + BYTE - 1) / BYTE);
    // Least squares finds only the nearest minimum, so it starts from the range and from ends half a step inside it.
    let inset = (high - low + 8) / 16;
    let starts = [[0, 0], [inset, 0], [0, inset]];
    let mut best = Fit::new(values, low, high);
    for (index, [raised, lowered]) in starts.into_iter().enumerate().take(if inset > 0 { 3 } else { 1 }) {
        let start = (index > 0).then(|| Fit::new(values, low + raised, high - lowered));
        let refined = start.as_ref().unwrap_or(&best).refined(values);
        for fit in [start, refined].into_iter().flatten() {
            if fit.error < best.error {
                best = fit;
            }
        }
    }
    let codes = best.steps.iter().rev().fold(0, |codes, &step| codes << 3 | CODES[step as usize]);
    (codes << 16 | (best.low as u64) << 8 | best.high as u64).to_le_bytes()
}
