//! Textures.

mod keys;
pub(crate) mod mips;
pub(crate) mod normal_levels;
mod samplers;
mod tables;

pub(crate) use keys::{TextureKey, texture_keys};
pub(crate) use mips::{ModelTextures, TextureWriter};
pub(crate) use samplers::{mask_sampler, picture_sampler, sampler_desc};
pub(crate) use tables::{ModelTexture, TextureBindings, TextureTables};
