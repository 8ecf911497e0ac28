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
//! - **A frame is one unit in flight**, with all the submits that follow [`Queue::start_frame`].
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

mod command;
mod device;
mod diagnostics;
mod error;
#[doc(hidden)]
pub mod internal;
mod memory;
#[cfg(test)]
mod mock;
mod present;
mod resource;

pub use ash::{self, vk};
pub use bytemuck;
pub use raw_window_handle;

pub use command::{
    access::Access,
    attachments::{Attachments, Blend, DEPTH_FORMAT, Outputs},
    compute_pass::ComputePass,
    encoder::Encoder,
    image_copies::ImageRegion,
    pacing::{FRAMES_IN_FLIGHT, MOST_FRAME_SUBMITS},
    queue::Queue,
    raster_pass::RasterPass,
    transfer_pass::TransferPass,
};
pub use device::{
    Device, DeviceOptions, devices,
    features::Features,
    host::{DeviceSetup, HostDevice, HostHandles},
    loader::loader,
    physical::{DeviceInfo, DeviceKind},
    raw::RawDevice,
    successor::Successor,
};
pub use diagnostics::{
    faults::{Fault, Faults, SurfaceFault},
    loss::Loss,
    outstanding::Outstanding,
    timestamps::SubmitTimings,
};
pub use error::Error;
pub use memory::{
    ledger::{AssetReport, Category, HeapReport, LedgerReport},
    staging::Readback,
};
pub use present::{
    blit::HostImage,
    surface::{PresentMode, Window},
    swapchain::{Presented, Swapchain},
};
pub use resource::{
    buffer::Buffer,
    image::{Image, ImageDesc},
    pipeline::{ComputeDesc, ComputePipeline, PUSH_CONSTANT_BYTES, RasterDesc, RasterPipeline, Shader},
    sampler::{Sampler, SamplerDesc},
    set::{Binding, BindingKind, Bound, Set, SetLayout},
};

/// Locks past poisoning: destructors take these locks, and must still run while another thread unwinds.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
