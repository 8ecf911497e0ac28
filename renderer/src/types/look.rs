//! What sets one instance apart from others of its model, without a material of its own.

use glam::Vec3;

use crate::{Result, error::ensure};

/// An instance's or a [`Draw`](crate::Draw)'s own colours, fade and shader inputs. The default changes nothing.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// let instance = renderer.add_instance(ball, Affine3A::IDENTITY)?;
/// renderer.set_tint(instance, Vec3::new(1.0, 0.1, 0.1))?;
/// renderer.set_fade(instance, 0.5)?;
/// assert!(renderer.set_fade(instance, 2.0).is_err());
///
/// assert_eq!(renderer.instance(instance)?.look, Look::default().with_tint([1.0, 0.1, 0.1]).with_fade(0.5));
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Multiplies the base colour, in linear light. White at first.
    pub tint: Vec3,
    /// Multiplies the light that its materials emit. 1 at first.
    pub emissive_boost: f32,
    /// Light that all of its surfaces emit besides, as for a flash when it is hit. Black at first.
    pub glow: Vec3,
    /// How much of it is there, from 0 for none to 1 for all. 1 at first.
    pub fade: f32,
    /// What a custom material reads as `instance_data(index)`. Zero at first.
    pub data: [f32; Look::DATA_FLOATS],
}

/// Far more than a picture can show, and little enough that no product of factors overflows.
const LARGEST_FACTOR: f32 = 1e9;

impl Default for Look {
    fn default() -> Self {
        Self { tint: Vec3::ONE, emissive_boost: 1.0, glow: Vec3::ZERO, fade: 1.0, data: [0.0; Self::DATA_FLOATS] }
    }
}

impl Look {
    /// The length of [`data`](Self::data).
    pub const DATA_FLOATS: usize = dapple_shaders::limits::INSTANCE_FLOATS as usize;

    /// The same, with this [`tint`](Self::tint).
    pub fn with_tint(self, tint: impl Into<Vec3>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// The same, with this [`emissive_boost`](Self::emissive_boost).
    pub fn with_emissive_boost(self, emissive_boost: f32) -> Self {
        Self { emissive_boost, ..self }
    }

    /// The same, with this [`glow`](Self::glow).
    pub fn with_glow(self, glow: impl Into<Vec3>) -> Self {
        Self { glow: glow.into(), ..self }
    }

    /// The same, with this [`fade`](Self::fade).
    pub fn with_fade(self, fade: f32) -> Self {
        Self { fade, ..self }
    }

    /// The same, with this [`data`](Self::data).
    pub fn with_data(self, data: [f32; Self::DATA_FLOATS]) -> Self {
        Self { data, ..self }
    }

    /// Whether it is partly there, and so must be blended.
    pub(crate) fn is_fading(&self) -> bool {
        self.fade > 0.0 && self.fade < 1.0
    }

    #[inline]
    pub(crate) fn validate(&self) -> Result<()> {
        let is_factor = |value: f32| (0.0..=LARGEST_FACTOR).contains(&value);
        let is_color = |color: Vec3| color.to_array().into_iter().all(is_factor);
        let Self { tint, emissive_boost: boost, glow, fade, data } = *self;
        ensure!(is_color(tint), "the tint is {tint}; each channel must be from 0 to {LARGEST_FACTOR:e}");
        ensure!(is_factor(boost), "the emissive boost is {boost}; it must be from 0 to {LARGEST_FACTOR:e}");
        ensure!(is_color(glow), "the glow is {glow}; each channel must be from 0 to {LARGEST_FACTOR:e}");
        ensure!((0.0..=1.0).contains(&fade), "the fade is {fade}; it must be from 0 to 1");
        ensure!(data.iter().all(|value| value.is_finite()), "the instance data {data:?} is not finite");
        Ok(())
    }
}
