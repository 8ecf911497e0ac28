//! What every feature needs of the device, with no knowledge of any of them: buffers that grow, uploads, passes,
//! pipelines, and recovery from a loss.
//!
//! Shaders reach buffers by address, where validation cannot follow. So no buffer tells its address: a [`PassBuilder`]
//! gives it, and declares the access in the same call. An address that is stored in memory comes from [`Links`], which
//! remembers the buffer for whichever pass reads that memory. `clippy.toml` forbids the way round.

mod assets;
mod background;
mod buffer;
mod compilation;
mod growable;
mod mirrored;
mod pass;
mod pipelines;
mod recovery;
mod scratch;
mod uploads;
mod work_lists;

use dapple_rhi::{Bound, Category, Device, Image, Queue, SamplerDesc, Set};
use dapple_shaders::SetKind;

use crate::{Bundle, Capacities, Result};
use pipelines::Pipelines;

pub(crate) use assets::{new_asset, step_bytes};
pub(crate) use buffer::{Buffer, Linked, Links, StaticBuffer};
pub(crate) use compilation::PipelineKey;
pub(crate) use growable::GrowableBuffer;
pub(crate) use mirrored::MirroredBuffer;
pub(crate) use pass::{Commands, Dispatches, PassBuilder};
pub(crate) use recovery::{Derived, DeviceSlot};
pub(crate) use scratch::ScratchPool;
pub(crate) use uploads::Uploads;
pub(crate) use work_lists::{ItemPlace, WorkListLayout, WorkLists, dispatch_rows, list_offset};

/// One device, and what all work on it shares.
pub(crate) struct Gpu {
    pub device: Device,
    pub queue: Queue,
    pub pipelines: Pipelines,
    pub capacities: Capacities,
    /// Stands in for any buffer of no bytes, so that a shader is never given a null address for one.
    empty: Buffer,
}

impl Gpu {
    pub fn new(device: Device, queue: Queue, bundle: &Bundle, capacities: &Capacities) -> Result<Self> {
        Ok(Self {
            pipelines: Pipelines::new(&device, bundle)?,
            capacities: capacities.clone(),
            empty: Buffer::new(&device, "empty", Category::WorkLists, 0)?,
            device,
            queue,
        })
    }

    /// Starts a recording.
    pub fn begin(&mut self) -> Result<Commands<'_>> {
        Ok(Commands { encoder: self.queue.begin()?, pipelines: &mut self.pipelines })
    }

    pub fn empty_buffer(&self) -> Buffer {
        self.empty.clone()
    }

    /// A set of [`SetKind::SampledImage`].
    pub fn sampled_set(&self, name: &str, image: &Image, sampler: &SamplerDesc) -> Result<Set> {
        let bound = [Bound::Images(&[image]), Bound::Samplers(&[&self.device.sampler(sampler)?])];
        Ok(self.device.set(name, self.pipelines.layout(SetKind::SampledImage), &bound)?)
    }

    /// A set of [`SetKind::StorageImages`].
    pub fn storage_set(&self, name: &str, [first, second]: [&Image; 2]) -> Result<Set> {
        let layout = self.pipelines.layout(SetKind::StorageImages);
        Ok(self.device.set(name, layout, &[Bound::Images(&[first]), Bound::Images(&[second])])?)
    }
}
