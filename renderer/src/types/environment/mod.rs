//! Light from all around.

#[cfg(feature = "import")]
mod file;
mod levels;
mod panorama;
#[cfg(feature = "import")]
mod radiance;
mod studio;

use std::{f32::consts::PI, sync::Arc};

use glam::Vec3;

use crate::{Result, error::ensure};

pub(crate) use levels::Levels;
pub(crate) use panorama::Panorama;

/// A panorama of radiance that lights a [`View`](crate::View), and how it is used. Clones share the panorama.
///
/// It is equirectangular: a direction is at u = 0.5 + atan2(z, x) / 2π, and v = acos(y) / π from the top row. It is
/// resampled to a power of two from 32 to 8,192 wide, and the first frame that uses it prefilters it on the device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// Multiplies its light. 1 at first.
    pub intensity: f32,
    /// Turns it about +Y, in radians.
    pub rotation: f32,
    /// Whether it is seen, in place of the sky and the background. It is not at first.
    pub visible: bool,
    /// Whether surfaces in the picture keep its light from each other. They do at first.
    pub occlusion: bool,
    pub(crate) panorama: Arc<Panorama>,
}

impl Environment {
    /// The most texels along a side of what it is made from.
    pub const MAX_SIDE: u32 = 16_384;

    /// From linear texels, row by row from the top. Negative and undefined values count as 0, and infinite ones as
    /// 65,504, where a half float overflows.
    pub fn new(width: u32, height: u32, texels: &[[f32; 3]]) -> Result<Self> {
        check_size(width, height)?;
        let given = texels.len();
        let wanted = width as usize * height as usize;
        ensure!(given == wanted, "an environment of {width}x{height} has {wanted} texels, not {given}");
        Ok(Self::of(Panorama::resampled([width, height], texels)))
    }

    /// From the radiance that comes from each unit direction, on a panorama of about this width.
    pub fn from_fn(width: u32, radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let width = panorama::fitting_width(width);
        let texel = |index: u32| {
            let [around, down] = [index % width, index / width].map(|at| 2.0 * PI * (at as f32 + 0.5) / width as f32);
            radiance(Vec3::new(-around.cos() * down.sin(), down.cos(), -around.sin() * down.sin())).to_array()
        };
        Self::of(Panorama::resampled([width, width / 2], &(0..width * width / 2).map(texel).collect::<Vec<_>>()))
    }

    /// A photographer's studio, for a camera that looks along -Z: a key over its left shoulder, a fill and a rim.
    pub fn studio() -> Self {
        Self::from_fn(studio::WIDTH, studio::radiance)
    }

    /// The same, brighter or dimmer.
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// The same, turned.
    pub fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// The same, seen or unseen.
    pub fn with_visible(self, visible: bool) -> Self {
        Self { visible, ..self }
    }

    /// The same, with or without occlusion.
    pub fn with_occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    fn of(panorama: Panorama) -> Self {
        Self { intensity: 1.0, rotation: 0.0, visible: false, occlusion: true, panorama: Arc::new(panorama) }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { intensity, rotation, .. } = *self;
        ensure!(
            intensity >= 0.0 && intensity.is_finite(),
            "the environment's intensity is {intensity}; it must be 0 or more"
        );
        ensure!(rotation.is_finite(), "the environment's rotation is {rotation}, which is not finite");
        Ok(())
    }
}

fn check_size(width: u32, height: u32) -> Result<()> {
    const MOST: u32 = Environment::MAX_SIDE;
    let fits = |side| (1..=MOST).contains(&side);
    ensure!(fits(width) && fits(height), "the panorama is {width}x{height}; each side must be from 1 to {MOST}");
    Ok(())
}
