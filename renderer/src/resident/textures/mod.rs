//! Images on the device: the roles that decide how their mips are made, the compute passes that make them, and the
//! tables through which shaders bind them.
//!
//! A texture here is an image in one role. Those `of_models` never change, and equal ones are stored once, in the
//! `pool`. Those that are things of their `own` have a handle, and can be given `updates`, or be written by a
//! pass through a `canvas`.

mod canvas;
mod keys;
mod mips;
mod normal_levels;
mod of_models;
mod own;
mod pool;
mod samplers;
mod stored;
mod tables;
mod updates;
mod writer;

pub(crate) use keys::{MapUses, TextureKey, TextureOwner, TextureUse, texture_keys, texture_uses};
pub(crate) use normal_levels::of_paged as paged_normal_levels;
pub(crate) use of_models::ModelTextures;
pub(crate) use own::{OwnTexture, OwnTextures};
pub(crate) use pool::TexturePool;
pub(crate) use samplers::{mask_sampler, picture_sampler, sampler_desc};
pub(crate) use stored::{DEEP_FORMAT, Serial, StoredTexture, level_count, level_size};
pub(crate) use tables::{TextureBindings, TextureTables};
pub(crate) use writer::TextureWriter;
