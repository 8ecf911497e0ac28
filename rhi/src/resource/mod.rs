//! What a device makes: buffers, images, samplers, descriptor sets and pipelines.
//!
//! Each is an owned value that any thread may make or drop. Shaders reach a `buffer` by its address, and an `image` or
//! a `sampler` through a `set`, which never changes once made. A `pipeline` is compiled through the driver's
//! `pipeline_cache`. On the way, `shader_stage` checks its `spirv` against the device's limits and adds the execution
//! modes that it relies on: reconvergence for `subgroups`, and `safe_math` on MoltenVK.

pub(crate) mod buffer;
pub(crate) mod image;
pub(crate) mod pipeline;
pub(crate) mod pipeline_cache;
pub(crate) mod safe_math;
pub(crate) mod sampler;
pub(crate) mod set;
pub(crate) mod shader_stage;
pub(crate) mod spirv;
pub(crate) mod subgroups;
