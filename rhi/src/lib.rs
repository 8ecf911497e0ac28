//! Dapple's Vulkan layer: a safe API over ash and gpu-allocator that knows nothing of scenes.
//!
//! # Design
//!
//! - **One way to do things.** Vulkan 1.3, one queue, one timeline semaphore. Shaders reach buffers by address;
//!   descriptors are only for images and samplers, and images stay in the `GENERAL` layout.
//! - **Resources are owned values.** Dropping one is safe at any time, even mid-recording: it is destroyed once the
//!   timeline passes the last submit that could have used it. Every allocation is in the [ledger](Device::ledger).
//! - **Passes declare their accesses** and run in written order. Each gets at most one memory barrier, derived from
//!   what it and the earlier passes of its [`Encoder`] declared. There is no graph compiler.
//! - **Failure is a value.** Every Vulkan result goes through one function, which names the call and latches device
//!   loss. Recording never panics: the first mistake is kept, and [`Encoder::submit`] returns it and submits nothing.
//!   [`Faults`] can fail any call there.
//! - **Admission comes before allocation**, against the [caller's limit](Device::set_budget) and the driver's budget.
//! - **Hosts are welcome.** A [`Swapchain`] shows an image in any window. Everything has a [raw handle](Device::raw),
//!   and the device itself may be [the host's](HostDevice).
//!
//! # The trust boundary
//!
//! Ranges, counts, limits and ownership are checked, and a mistake is an [`Error::Misuse`]. What runs on the device is
//! not: SPIR-V, and the addresses, indices and indirect arguments handed to it, are trusted like linked code. A shader
//! must be valid, match its set layouts, and touch only live resources that its pass declared.
//!
//! # Example
//!
//! ```
//! use dapple_rhi::{Access, Category, Device, DeviceOptions};
//!
//! let (device, mut queue) = Device::open(&DeviceOptions::default())?;
//! let buffer = device.buffer("greeting", Category::Scratch, 5)?;
//! let mut encoder = queue.begin()?;
//! encoder.transfer("upload", &[Access::Write(&buffer)]).upload(&buffer, 0, b"hello");
//! let readback = encoder.transfer("read", &[Access::Read(&buffer)]).read_buffer(&buffer, 0, 5)?;
//! encoder.submit()?;
//! assert_eq!(readback.wait()?, b"hello");
//! # Ok::<(), dapple_rhi::Error>(())
//! ```

#![allow(unsafe_code)]

mod access;
mod asset;
mod attachments;
mod baseline;
mod budget;
mod buffer;
mod calls;
mod chain;
mod compute_pass;
mod context;
mod debug;
mod delivery;
#[cfg(test)]
mod described;
mod device;
mod encoder;
mod error;
mod faults;
mod features;
mod host;
mod image;
mod instance;
mod ledger;
mod lifecycle;
mod loader;
mod loss;
mod memory;
mod outstanding;
mod physical;
mod pipeline;
mod pipeline_cache;
mod queue;
mod raster_pass;
mod raw;
mod recorder;
mod refusal;
mod retirement;
mod safe_math;
mod sampler;
mod set;
mod spirv;
mod stage;
mod staging;
mod subgroups;
mod successor;
mod surface;
mod swapchain;
mod timing;
mod transfer_pass;
mod validation;

pub use ash::{self, vk};
pub use bytemuck;
pub use raw_window_handle;

pub use access::Access;
pub use attachments::{Attachments, Blend, DEPTH_FORMAT, Outputs};
pub use buffer::Buffer;
pub use compute_pass::ComputePass;
pub use delivery::HostImage;
pub use device::{Device, DeviceOptions, devices};
pub use encoder::Encoder;
pub use error::Error;
pub use faults::{CallSite, Fault, Faults, SurfaceFault};
pub use features::Features;
pub use host::{DeviceSetup, HostDevice, HostHandles};
pub use image::{Image, ImageDesc};
pub use ledger::{AssetReport, Category, HeapReport, LedgerReport};
pub use loader::loader;
pub use loss::Loss;
pub use outstanding::Outstanding;
pub use physical::{DeviceInfo, DeviceKind};
pub use pipeline::{ComputeDesc, ComputePipeline, PUSH_CONSTANT_BYTES, RasterDesc, RasterPipeline, Shader};
pub use pipeline_cache::WRITING_FILES;
pub use queue::{FRAMES_IN_FLIGHT, Queue};
pub use raster_pass::RasterPass;
pub use raw::RawDevice;
pub use safe_math::for_moltenvk;
pub use sampler::{Sampler, SamplerDesc};
pub use set::{Binding, BindingKind, Bound, Set, SetLayout};
pub use staging::Readback;
pub use successor::Successor;
pub use surface::{PresentMode, Window};
pub use swapchain::{Presented, Swapchain};
pub use timing::SubmitTimings;
pub use transfer_pass::TransferPass;

/// Locks past poisoning: destructors take these locks, and must still run while another thread unwinds.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
