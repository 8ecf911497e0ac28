//! `Debug` for what holds Vulkan's handles, so that a host can derive it for its own resources.

use std::fmt::{Debug, Formatter, Result};

use crate::{
    Access, Attachments, Buffer, ComputePass, ComputePipeline, Encoder, HostHandles, Image, Queue, RasterPass,
    RasterPipeline, RawDevice, Readback, Sampler, Set, SetLayout, TransferPass,
};

impl Debug for Buffer {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("Buffer").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl Debug for Image {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut image = f.debug_struct("Image");
        image.field("name", &self.0.name).field("size", &self.size()).field("format", &self.format());
        image.finish_non_exhaustive()
    }
}

macro_rules! by_name {
    ($($name:ident $(<$lifetime:lifetime>)?),* $(,)?) => {$(
        impl Debug for $name $(<$lifetime>)? {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

by_name! {
    Access<'_>, Attachments<'_>, ComputePass<'_>, ComputePipeline, Encoder<'_>, HostHandles, Queue, RasterPass<'_>,
    RasterPipeline, RawDevice<'_>, Readback, Sampler, Set, SetLayout, TransferPass<'_>,
}
