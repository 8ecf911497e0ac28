//! Copying a picture into an image that is not ours: a window's, or the host's.

use std::sync::{Arc, Weak};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};

use crate::{
    Access, Category, DEPTH_FORMAT, Device, Encoder, Error, Image, ImageDesc, Queue,
    command::{access::PassKind, recorder::Recorder},
    device::context::Context,
    error::require,
};

/// An image of the host's to copy into, and how the copy is ordered with the host's work.
///
/// Level 0 of its first layer is overwritten whole, so the layout that it starts in does not matter.
#[derive(Clone, Debug)]
pub struct HostImage {
    /// Weak, so that it tells devices apart without keeping a lost one.
    context: Weak<Context>,
    raw: vk::Image,
    format: vk::Format,
    size: [u32; 2],
    layout: vk::ImageLayout,
    waits: Vec<vk::SemaphoreSubmitInfo<'static>>,
    signals: Vec<vk::SemaphoreSubmitInfo<'static>>,
}

impl HostImage {
    /// An image that the host made on `device`: two-dimensional, with optimal tiling, one sample and `TRANSFER_DST`.
    pub fn new(device: &Device, raw: vk::Image, format: vk::Format, size: [u32; 2]) -> Self {
        Self::of(&device.context, raw, format, size)
    }

    pub(crate) fn of(context: &Arc<Context>, raw: vk::Image, format: vk::Format, size: [u32; 2]) -> Self {
        Self {
            context: Arc::downgrade(context),
            raw,
            format,
            size,
            layout: vk::ImageLayout::GENERAL,
            waits: Vec::new(),
            signals: Vec::new(),
        }
    }

    /// The layout to leave it in. The default is `GENERAL`.
    pub fn leave_in(self, layout: vk::ImageLayout) -> Self {
        Self { layout, ..self }
    }

    /// Has the copy wait until a timeline semaphore reaches `value`. For a binary semaphore, the value is ignored.
    pub fn after(mut self, semaphore: vk::Semaphore, value: u64) -> Self {
        self.waits.push(semaphore_info(semaphore, value));
        self
    }

    /// Has the copy set a semaphore to `value` once the image is complete. A copy that fails signals nothing.
    pub fn then_signal(mut self, semaphore: vk::Semaphore, value: u64) -> Self {
        self.signals.push(semaphore_info(semaphore, value));
        self
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What its texels hold.
    pub fn format(&self) -> vk::Format {
        self.format
    }

    pub(super) fn check(&self, context: &Arc<Context>) -> Result<(), Error> {
        require!(self.context.ptr_eq(&Arc::downgrade(context)), "the host's image belongs to another device");
        let fits = self.size.iter().all(|side| (1..=context.physical.info.largest_image).contains(side));
        require!(fits, "the host's image cannot be of size {:?}", self.size);
        let is_a_start = matches!(self.layout, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED);
        require!(!is_a_start, "an image cannot be left in {:?}", self.layout);
        Ok(())
    }

    /// Records `write`, which is given the image and its layout meanwhile, between the image's two transitions.
    pub(super) fn overwrite(
        &self,
        recorder: &mut Recorder,
        aspect: vk::ImageAspectFlags,
        write: impl FnOnce(&mut Recorder, vk::Image, vk::ImageLayout),
    ) {
        let transition = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stages::ALL_COMMANDS)
            .src_access_mask(Flags::MEMORY_WRITE)
            .dst_stage_mask(Stages::ALL_COMMANDS)
            .dst_access_mask(Flags::MEMORY_READ | Flags::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(self.raw)
            .subresource_range(vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1));
        let meanwhile = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        recorder.barriers(&[], &[transition.new_layout(meanwhile)]);
        write(recorder, self.raw, meanwhile);
        recorder.barriers(&[], &[transition.old_layout(meanwhile).new_layout(self.layout)]);
    }

    pub(super) fn submit(&self, encoder: Encoder) -> Result<u64, Error> {
        encoder.submit_between(&self.waits, &self.signals)
    }
}

/// A wait or a signal that covers all of a submit's commands.
pub(crate) fn semaphore_info(semaphore: vk::Semaphore, value: u64) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default().semaphore(semaphore).value(value).stage_mask(Stages::ALL_COMMANDS)
}

/// The format with the same bytes as an sRGB one, which stores what it is given.
pub(crate) fn unorm_equivalent(format: vk::Format) -> Option<vk::Format> {
    match format {
        vk::Format::R8G8B8A8_SRGB => Some(vk::Format::R8G8B8A8_UNORM),
        vk::Format::B8G8R8A8_SRGB => Some(vk::Format::B8G8R8A8_UNORM),
        vk::Format::A8B8G8R8_SRGB_PACK32 => Some(vk::Format::A8B8G8R8_UNORM_PACK32),
        _ => None,
    }
}

impl Queue {
    /// Copies level 0 of `from` into the host's image, in a submit of its own, and returns that submit's value.
    ///
    /// It is stretched if the sizes differ. Values arrive unchanged, to the precision of the format: an sRGB image
    /// gets them as its encoded bytes.
    ///
    /// # Safety
    ///
    /// The image and its semaphores are as `to` describes them, and live until the submit has finished. The image
    /// belongs to this queue's family, or is shared with it, and nothing else uses it between the waits and the
    /// signals. Every wait will be signalled without this queue's later work, and every signal is a step forwards.
    pub unsafe fn copy_to_host(&mut self, from: &Image, to: &HostImage) -> Result<u64, Error> {
        let mut intermediate = self.intermediate.take();
        // SAFETY: the caller's promises are the same.
        let submitted = unsafe { self.blit_to("copy to host", from, to, &mut intermediate) };
        self.intermediate = intermediate;
        submitted
    }

    /// A blit to an sRGB image would encode the picture a second time. So for those it goes to `intermediate`, a UNORM
    /// image that is made here if need be, whose bytes are then copied.
    pub(crate) unsafe fn blit_to(
        &mut self,
        name: &'static str,
        from: &Image,
        to: &HostImage,
        intermediate: &mut Option<Image>,
    ) -> Result<u64, Error> {
        check(&self.context, from, to)?;
        let wanted = unorm_equivalent(to.format).map(|format| (format, to.size));
        intermediate.take_if(|intermediate| Some((intermediate.format(), intermediate.size())) != wanted);
        if let (None, Some((format, size))) = (&intermediate, wanted) {
            let device = Device { context: Arc::clone(&self.context), account: None };
            *intermediate = Some(device.image(&ImageDesc::new(
                name,
                Category::Targets,
                format,
                size,
                vk::ImageUsageFlags::empty(),
            ))?);
        }
        let encoder = self.begin()?;
        let recorder = &mut encoder.queue.recorder;
        let accesses: Vec<_> = intermediate.iter().map(Access::WriteImage).chain([Access::ReadImage(from)]).collect();
        recorder.begin_pass(PassKind::Transfer, name, &accesses);
        recorder.record(|recorder| {
            to.overwrite(recorder, vk::ImageAspectFlags::COLOR, |recorder, _, layout| {
                // SAFETY: the pass declared both of our images, `check` passed, and the caller vouches for `to`.
                unsafe { record(recorder, from, to, layout, intermediate.as_ref()) }
            });
            Ok(())
        });
        to.submit(encoder)
    }
}

fn check(context: &Arc<Context>, from: &Image, to: &HostImage) -> Result<(), Error> {
    use vk::FormatFeatureFlags as Can;
    to.check(context)?;
    // Integer formats cannot be filtered or blended, and a blit must not mix them with others.
    let can = |format, needed| format != DEPTH_FORMAT && context.format_features(format).contains(needed);
    let source = from.format();
    let target = unorm_equivalent(to.format).unwrap_or(to.format);
    let is_source = unorm_equivalent(source).is_none() && can(source, Can::BLIT_SRC | Can::SAMPLED_IMAGE_FILTER_LINEAR);
    require!(is_source, "\"{}\" is {source:?}, and only filterable UNORM and float images can be sent", from.0.name);
    let is_target = can(target, Can::BLIT_DST | Can::COLOR_ATTACHMENT_BLEND);
    require!(is_target, "a picture cannot be copied to {:?} on this device", to.format);
    Ok(())
}

unsafe fn record(
    recorder: &mut Recorder,
    from: &Image,
    to: &HostImage,
    theirs: vk::ImageLayout,
    intermediate: Option<&Image>,
) {
    let level = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
    let blit = vk::ImageBlit::default()
        .src_subresource(level)
        .src_offsets(corners(from.size()))
        .dst_subresource(level)
        .dst_offsets(corners(to.size));
    let filter = if from.size() == to.size { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let commands = recorder.commands;
    let ours = vk::ImageLayout::GENERAL;

    let (image, layout) = intermediate.map_or((to.raw, theirs), |intermediate| (intermediate.0.raw, ours));
    // SAFETY: each region is a whole level, of images that are in these layouts and whose formats can be blitted.
    unsafe { recorder.context.device().cmd_blit_image(commands, from.0.raw, ours, image, layout, &[blit], filter) };
    if intermediate.is_some() {
        recorder.barrier((Stages::ALL_TRANSFER, Flags::TRANSFER_WRITE), (Stages::ALL_TRANSFER, Flags::TRANSFER_READ));
        let extent = vk::Extent3D { width: to.size[0], height: to.size[1], depth: 1 };
        let copy = vk::ImageCopy::default().src_subresource(level).dst_subresource(level).extent(extent);
        // SAFETY: the intermediate has the size and the texels of the target.
        unsafe { recorder.context.device().cmd_copy_image(commands, image, ours, to.raw, theirs, &[copy]) };
    }
}
