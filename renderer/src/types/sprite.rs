//! Sprites: rectangles that face the camera, for sparks, smoke and markers.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use dapple_shaders::limits::{SPRITE_TURN, SPRITES};
use glam::{Vec2, Vec3, Vec4};
use half::{f16, slice::HalfFloatSliceExt};

use super::bulk::BulkItem;
use crate::{Result, TextureId, error::ensure};

slotmap::new_key_type! {
    /// Names a batch of [`Sprite`]s.
    pub struct SpritesId;
}

/// A rectangle that is parallel to the picture. It is 32 bytes, which go to the device as they are.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// Its centre, in the world.
    pub position: Vec3,
    /// Its width and height, in the world. A negative one mirrors its texture.
    pub size: Vec2,
    /// Half floats.
    color: [u16; 4],
    /// In steps of `SPRITE_TURN` to a turn, or `NO_ROTATION`.
    rotation: u16,
    /// Which of its batch's [frames](SpriteStyle::frames) it shows, in rows from the top left. After the last, they
    /// start again.
    pub frame: u16,
}

/// Stands for a rotation that was not finite, so that the sprite is refused.
const NO_ROTATION: u16 = u16::MAX;

impl Sprite {
    /// A white, upright square of this side.
    #[inline]
    pub const fn new(position: Vec3, side: f32) -> Self {
        Self { position, size: Vec2::splat(side), color: [f16::ONE.to_bits(); 4], rotation: 0, frame: 0 }
    }

    /// The same, with this width and height.
    #[inline]
    pub fn with_size(self, size: impl Into<Vec2>) -> Self {
        Self { size: size.into(), ..self }
    }

    /// The same, in linear light from 0 to 65,504, with an alpha from 0 to 1. It multiplies the batch's texture, and is
    /// kept as half floats.
    #[inline]
    pub fn with_color(self, color: impl Into<Vec4>) -> Self {
        let mut halves = [f16::ZERO; 4];
        halves.convert_from_f32_slice(&color.into().to_array());
        Self { color: halves.map(f16::to_bits), ..self }
    }

    /// The same, turned anticlockwise in the picture. It is kept to about a hundredth of a degree.
    #[inline]
    pub fn with_rotation(self, radians: f32) -> Self {
        let steps = (radians * (SPRITE_TURN as f32 / TAU) + 0.5f32.copysign(radians)) as i64;
        let rotation = if radians.is_finite() { steps.rem_euclid(SPRITE_TURN.into()) as u16 } else { NO_ROTATION };
        Self { rotation, ..self }
    }

    /// The same, showing another [`frame`](Self::frame).
    #[inline]
    pub const fn with_frame(self, frame: u16) -> Self {
        Self { frame, ..self }
    }

    /// Its colour, as it is kept.
    pub fn color(&self) -> Vec4 {
        self.color.map(|bits| f16::from_bits(bits).to_f32()).into()
    }

    /// In radians, from 0 to a whole turn.
    pub fn rotation(&self) -> f32 {
        if self.rotation == NO_ROTATION { f32::NAN } else { f32::from(self.rotation) * (TAU / SPRITE_TURN as f32) }
    }
}

impl BulkItem for Sprite {
    const PLURAL: &str = "sprites";
    const LIMIT: u32 = SPRITES;
    const LARGEST: Self = Self {
        position: Vec3::MAX,
        size: Vec2::MAX,
        color: [f16::MAX.to_bits(), f16::MAX.to_bits(), f16::MAX.to_bits(), f16::ONE.to_bits()],
        rotation: NO_ROTATION - 1,
        frame: u16::MAX,
    };
    const SIGNS: Self = Self { color: [0; 4], ..Self::new(Vec3::splat(-0.0), -0.0) };

    fn fault(&self) -> Option<String> {
        let Self { position, size, .. } = *self;
        let color = self.color();
        if !position.is_finite() {
            Some(format!("position is {position}; it must be finite"))
        } else if !size.is_finite() {
            Some(format!("size is {size}; it must be finite"))
        } else if !(color.is_finite() && color.min_element() >= 0.0 && color.w <= 1.0) {
            Some(format!("color is {color}; its light must be from 0 to {}, and its alpha from 0 to 1", f16::MAX))
        } else {
            self.rotation().is_nan().then(|| "rotation is not finite".into())
        }
    }
}

/// How a sprite meets what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpriteBlend {
    /// It covers as much as its alpha says: smoke.
    #[default]
    Alpha,
    /// It adds its colour times its alpha, and covers nothing: sparks. If all are of this kind, none is sorted.
    Additive,
    /// It adds its colour, and covers as much as its alpha says: fire that turns into smoke.
    Premultiplied,
}

/// What the sprites of one batch share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteStyle {
    /// How they meet what is behind them.
    pub blend: SpriteBlend,
    /// `None` is white.
    pub texture: Option<TextureId>,
    /// The columns and rows of equal frames that the texture is cut into. One of each at first.
    pub frames: [u16; 2],
    /// They fade out within this distance of the opaque surface behind them, which hides where they cut it. 0 at first.
    pub softness: f32,
    /// The views whose [layers](crate::View::layers) share a bit with these show them. 1 at first.
    pub layers: u16,
}

impl SpriteStyle {
    /// With no texture, on layer 1.
    pub const fn new(blend: SpriteBlend) -> Self {
        Self { blend, texture: None, frames: [1, 1], softness: 0.0, layers: 1 }
    }

    /// The same, with a texture.
    pub const fn with_texture(self, texture: TextureId) -> Self {
        Self { texture: Some(texture), ..self }
    }

    /// The same, with its texture cut into [`frames`](Self::frames).
    pub const fn with_frames(self, columns: u16, rows: u16) -> Self {
        Self { frames: [columns, rows], ..self }
    }

    /// The same, with a [`softness`](Self::softness).
    pub const fn with_softness(self, softness: f32) -> Self {
        Self { softness, ..self }
    }

    /// The same, on other [`layers`](Self::layers).
    pub const fn with_layers(self, layers: u16) -> Self {
        Self { layers, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { frames: [columns, rows], softness, .. } = *self;
        ensure!(columns > 0 && rows > 0, "the sprites' frames are {columns} by {rows}; each must be 1 or more");
        ensure!(softness >= 0.0 && softness.is_finite(), "the sprites' softness is {softness}; it must be 0 or more");
        Ok(())
    }
}

impl Default for SpriteStyle {
    fn default() -> Self {
        Self::new(SpriteBlend::default())
    }
}
