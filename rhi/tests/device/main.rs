//! The Vulkan layer on a real driver, under validation.
//!
//! After editing a file in `shaders/`, run `glslc --target-env=vulkan1.3 -O FILE -o FILE.spv`.

mod attachments;
mod budget;
mod hosting;
mod loss;
mod memory;
mod misuse;
mod opening;
mod passes;
mod sweep;
mod transfers;

use dapple_rhi::*;

const ADD: &[u8] = include_bytes!("shaders/add.comp.spv");
const RESAMPLE: &[u8] = include_bytes!("shaders/resample.comp.spv");
const COVER: &[u8] = include_bytes!("shaders/cover.vert.spv");
const COUNT: &[u8] = include_bytes!("shaders/count.frag.spv");

const MIB: u64 = 1 << 20;

const NEAREST: SamplerDesc = SamplerDesc::new(vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)
    .with_minify(vk::Filter::NEAREST, Some(vk::SamplerMipmapMode::NEAREST));

fn validating() -> DeviceOptions {
    let mut options = DeviceOptions::default();
    options.validate = true;
    options
}

fn open() -> (Device, Queue) {
    Device::open(&validating()).unwrap()
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(bytes)
}

fn scratch(device: &Device, bytes: u64) -> Buffer {
    device.buffer("scratch", Category::Scratch, bytes).unwrap()
}

fn image_desc(size: [u32; 2], levels: u32, usage: vk::ImageUsageFlags) -> ImageDesc<'static> {
    ImageDesc::new("image", Category::Textures, vk::Format::R8G8B8A8_UNORM, size, usage).with_levels(levels)
}

/// Adds `addend` to one word for each workgroup, at the address pushed.
fn adder(device: &Device, addend: u32) -> ComputePipeline {
    device.compute_pipeline(&ComputeDesc::new("add", Shader::new(&words(ADD)).with_constants(&[addend]), &[])).unwrap()
}

/// Reads the whole buffer after the encoder's other passes, and submits.
fn finish(mut encoder: Encoder, buffer: &Buffer) -> Vec<u8> {
    let readback = encoder.transfer("read", &[Access::Read(buffer)]).read_buffer(buffer, 0, buffer.size()).unwrap();
    encoder.submit().unwrap();
    readback.wait().unwrap()
}

/// Samples level 1 of a 2×2 image into a 1×1 one.
struct Resampler {
    source: Image,
    target: Image,
    layout: SetLayout,
    set: Set,
    pipeline: ComputePipeline,
}

impl Resampler {
    /// With descriptor indexing, the source's binding is a partly filled array.
    fn new(device: &Device, sampler: &SamplerDesc) -> Self {
        let source = device.image(&image_desc([2, 2], 2, vk::ImageUsageFlags::SAMPLED)).unwrap();
        let target = device.image(&image_desc([1, 1], 1, vk::ImageUsageFlags::STORAGE)).unwrap();
        let partial = device.info().features.descriptor_indexing;
        let sources =
            Binding::new(BindingKind::SampledImage).with_count(if partial { 1000 } else { 1 }).with_partial(partial);
        let layout = device
            .set_layout(&[sources, Binding::new(BindingKind::Sampler), Binding::new(BindingKind::StorageImage)])
            .unwrap();
        let sampler = device.sampler(sampler).unwrap();
        let contents = [Bound::Images(&[&source]), Bound::Samplers(&[&sampler]), Bound::Images(&[&target])];
        let set = device.set("resample", &layout, &contents).unwrap();
        let spirv = words(RESAMPLE);
        let pipeline = device.compute_pipeline(&ComputeDesc::new("resample", Shader::new(&spirv), &[&layout])).unwrap();
        Self { source, target, layout, set, pipeline }
    }

    fn run(&self, encoder: &mut Encoder, accesses: &[Access]) -> Result<Readback, Error> {
        let mut pass = encoder.compute("resample", accesses);
        pass.bind(&self.pipeline, &[&self.set]);
        pass.dispatch([1, 1, 1]);
        drop(pass);
        encoder.transfer("read", &[Access::ReadImage(&self.target)]).read_image(&self.target, 0)
    }
}

fn in_format(mut desc: ImageDesc, format: vk::Format) -> ImageDesc {
    desc.format = format;
    desc
}
