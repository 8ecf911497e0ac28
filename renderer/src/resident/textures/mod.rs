//! Images on the device: the roles that decide how their mips are made, the compute passes that make them, and the
//! tables through which shaders bind them.

mod keys;
mod mips;
pub(crate) mod normal_levels;
mod samplers;
mod slots;
mod tables;

pub(crate) use keys::{TextureKey, mask_cutoff, texture_keys};
pub(crate) use mips::{DEEP_FORMAT, ModelTextures, TextureWriter, level_count, level_size};
pub(crate) use samplers::{mask_sampler, picture_sampler, sampler_desc};
pub(crate) use slots::{SlotTexture, SlotTextures};
pub(crate) use tables::{ModelTexture, TextureBindings, TextureTables};
