//! Gpu.

mod growable;
mod mirrored;
mod pipelines;
mod recovery;
mod scratch;

pub(crate) use growable::GrowableBuffer;
pub(crate) use mirrored::MirroredBuffer;
pub(crate) use pipelines::{PipelineKey, Pipelines};
pub(crate) use recovery::DeviceSlot;
pub(crate) use scratch::{FrameMemory, dispatch_rows, list_offset};
