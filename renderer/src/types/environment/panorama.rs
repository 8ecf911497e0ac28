//! An environment's finest level, as the device holds it.

use dapple_shaders::limits::ENVIRONMENT_COARSEST;
use glam::Vec3;
use half::f16;

/// A texel then spans a pixel of a usual picture, and the levels take 360 MiB.
const WIDEST: u32 = 8_192;
/// Texels are scaled to stay under this, so that their averages cannot round up to infinity.
const BRIGHTEST: f32 = 60_000.0;

/// Half as high as it is wide.
#[derive(PartialEq)]
pub(crate) struct Panorama {
    pub checksum: u64,
    pub width: u32,
    /// From a texel to radiance.
    pub scale: f32,
    /// Four half floats each.
    pub texels: Vec<[u16; 4]>,
}

impl std::fmt::Debug for Panorama {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Panorama({}x{}, {:016x})", self.width, self.width / 2, self.checksum)
    }
}

pub(super) fn fitting_width(width: u32) -> u32 {
    width.clamp(ENVIRONMENT_COARSEST, WIDEST).next_power_of_two()
}

impl Panorama {
    /// Each new texel is the mean of the area that it covers, so a sun keeps its light.
    pub(super) fn resampled(size: [u32; 2], source: &[[f32; 3]]) -> Self {
        let width = fitting_width(size[0]);
        let radiance = |texel: &[f32; 3]| Vec3::from(texel.map(repaired));
        let scale = (source.iter().map(|it| radiance(it).max_element()).fold(0.0, f32::max) / BRIGHTEST).max(1.0);
        let columns = overlaps(size[0], width);
        let rows = overlaps(size[1], width / 2);
        let texel = |rows: &[(usize, f32)], columns: &[(usize, f32)]| {
            let row = |&(y, share): &(usize, f32)| {
                let row = &source[y * size[0] as usize..];
                columns.iter().map(|&(x, share)| radiance(&row[x]) * (share / scale)).sum::<Vec3>() * share
            };
            rows.iter().map(row).sum::<Vec3>().extend(1.0).to_array().map(|it| f16::from_f32(it).to_bits())
        };
        let texels: Vec<_> = rows.iter().flat_map(|rows| columns.iter().map(|columns| texel(rows, columns))).collect();
        let mix = |sum: u64, word: u64| (sum.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let checksum = texels.iter().copied().map(bytemuck::cast).fold(scale.to_bits().into(), mix);
        Self { checksum, width, scale, texels }
    }
}

fn repaired(value: f32) -> f32 {
    if value == f32::INFINITY { f16::MAX.to_f32() } else { value.max(0.0) }
}

/// For each of `to` cells, those of `from` that lie under it, with their shares of it.
fn overlaps(from: u32, to: u32) -> Vec<Vec<(usize, f32)>> {
    let under = |cell: u32| {
        let start = cell * from;
        let end = (cell + 1) * from;
        let share = |other: u32| (end.min((other + 1) * to) - start.max(other * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|other| (other as usize, share(other))).collect()
    };
    (0..to).map(under).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mean_red(panorama: &Panorama) -> f64 {
        let sum: f64 = panorama.texels.iter().map(|texel| f16::from_bits(texel[0]).to_f64()).sum();
        sum * f64::from(panorama.scale) / panorama.texels.len() as f64
    }

    #[test]
    fn what_is_not_light_is_repaired() {
        let red = |value| mean_red(&Panorama::resampled([1, 1], &[[value; 3]])).round();
        assert_eq!([red(f32::NAN), red(-3.0), red(f32::NEG_INFINITY), red(f32::INFINITY)], [0.0, 0.0, 0.0, 65_504.0]);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(48))]

        #[test]
        fn a_sun_keeps_its_light_at_any_size(width in 1..90u32, height in 1..70u32, at: usize, power in 0..12) {
            let mut texels = vec![[0.0; 3]; (width * height) as usize];
            let sun = 10f32.powi(power);
            texels[at % (width * height) as usize] = [sun; 3];
            let kept = mean_red(&Panorama::resampled([width, height], &texels)) * texels.len() as f64 / f64::from(sun);
            prop_assert!((kept - 1.0).abs() < 2e-3, "{kept}");
        }
    }
}
