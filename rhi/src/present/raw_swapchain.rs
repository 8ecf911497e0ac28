//! One Vulkan swapchain, with its semaphores. It is replaced whenever its window changes.

use std::{collections::VecDeque, sync::Arc};

use ash::{khr, vk};

use crate::{
    Category, Error, HostImage, Image, Queue, SurfaceFault,
    command::pacing::FRAMES_IN_FLIGHT,
    diagnostics::faults::SurfaceCall,
    lock,
    memory::{
        ledger::Charge,
        retirement::{Object, Owned},
    },
    present::surface::{Surface, SwapchainConfig},
};

/// A hidden window may never give an image back, and must not hang its program.
const ACQUIRE_NANOSECONDS: u64 = 1_000_000_000;
const TEXEL_BYTES: u64 = 4;

pub(crate) struct RawSwapchain {
    pub config: SwapchainConfig,
    /// It still works, but no longer suits its window.
    pub is_suboptimal: bool,
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    images: Vec<SwapchainImage>,
    /// Used in turn, oldest first. A window is shown once in a frame, so the oldest is of a frame that has finished.
    acquires: VecDeque<AcquireSemaphore>,
    /// Signalled by an acquire whose submit then failed.
    unawaited: Option<vk::Semaphore>,
    /// The UNORM image that copies go through, if the window's format is sRGB.
    intermediate: Option<Image>,
    charge: Option<Charge>,
    semaphores: Owned,
    surface: Arc<Surface>,
}

#[derive(Clone, Copy)]
struct SwapchainImage {
    image: vk::Image,
    /// What its present waits for. Each image has its own, since only acquiring that image again shows it to be free.
    copied: vk::Semaphore,
}

#[derive(Clone, Copy)]
struct AcquireSemaphore {
    semaphore: vk::Semaphore,
    /// The submit that last waited for it, which must finish before it is used again.
    last_use: u64,
}

impl RawSwapchain {
    pub fn new(surface: &Arc<Surface>, config: SwapchainConfig) -> Result<Self, Error> {
        let context = &surface.context;
        let [width, height] = config.size;
        let image_bytes = TEXEL_BYTES * u64::from(width) * u64::from(height);
        let _admission = lock(&context.admission);
        let heap = context.admit_to_one(
            "a window",
            image_bytes * u64::from(config.images),
            &context.physical.resource_heaps,
        )?;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(config.images)
            .image_format(config.format)
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(config.transform)
            .composite_alpha(config.alpha)
            .present_mode(config.mode.raw())
            .clipped(true);
        let functions = khr::swapchain::Device::new(&context.instance.raw, &context.device());
        // SAFETY: the surface offers everything in `config`, and has no other swapchain.
        let raw = context.call("vkCreateSwapchainKHR", |_| unsafe { functions.create_swapchain(&info, None) })?;
        context.counters().objects.add(1);
        let mut swapchain = Self {
            config,
            is_suboptimal: false,
            raw,
            functions,
            images: Vec::new(),
            acquires: VecDeque::new(),
            unawaited: None,
            intermediate: None,
            charge: None,
            semaphores: Owned::new(context),
            surface: Arc::clone(surface),
        };
        // SAFETY: the swapchain was just made.
        let images =
            context.call("vkGetSwapchainImagesKHR", |_| unsafe { swapchain.functions.get_swapchain_images(raw) })?;
        let charge =
            Charge { category: Category::Targets, asset: None, heap, bytes: image_bytes * images.len() as u64 };
        lock(&context.memory).enter_driver_owned(charge);
        context.counters().bytes.add(charge.bytes);
        swapchain.charge = Some(charge);
        for image in images {
            let copied = swapchain.semaphore()?;
            swapchain.images.push(SwapchainImage { image, copied });
        }
        for _ in 0..FRAMES_IN_FLIGHT {
            let semaphore = swapchain.semaphore()?;
            swapchain.acquires.push_back(AcquireSemaphore { semaphore, last_use: 0 });
        }
        Ok(swapchain)
    }

    fn semaphore(&mut self) -> Result<vk::Semaphore, Error> {
        let context = &self.surface.context;
        let info = vk::SemaphoreCreateInfo::default();
        // SAFETY: a plain binary semaphore.
        let raw = context.call("vkCreateSemaphore", |device| unsafe { device.create_semaphore(&info, None) })?;
        self.semaphores.keep(Object::Semaphore(raw));
        Ok(raw)
    }

    /// Returns whether the window had an image to give. After an error, the swapchain may only be dropped.
    pub fn present(&mut self, queue: &mut Queue, picture: &Image) -> Result<bool, Error> {
        let context = Arc::clone(&self.surface.context);
        let AcquireSemaphore { semaphore: acquired, last_use } = self.acquires[0];
        context.wait(last_use)?;
        let Some(index) = self.acquire(acquired)? else { return Ok(false) };
        let SwapchainImage { image, copied } = self.images[index as usize];

        let target = HostImage::of(&context, image, self.config.format, self.config.size)
            .leave_in(vk::ImageLayout::PRESENT_SRC_KHR)
            .after(acquired, 0)
            .then_signal(copied, 0);
        let before = lock(&context.timeline).submitted;
        // SAFETY: the image is acquired, and lives until `drop` has waited for the queue.
        let submitted = unsafe { queue.blit_to("present", picture, &target, &mut self.intermediate) };
        self.unawaited = (lock(&context.timeline).submitted == before).then_some(acquired);
        self.acquires[0].last_use = submitted?;
        self.acquires.rotate_left(1);

        let waits = [copied];
        let swapchains = [self.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        let _queue_lock = lock(&context.queue);
        self.is_suboptimal |= context.call("vkQueuePresentKHR", |_| {
            // SAFETY: the queue is locked, and the submit that signals `copied` leaves the image in its layout.
            let result = unsafe { self.functions.queue_present(context.raw_queue, &info) };
            // A present that fails in these ways still waits for its semaphore, so an injected one must really run.
            context.calls.faults.take_surface_fault(SurfaceCall::Present).map_or(result, SurfaceFault::result)
        })?;
        Ok(true)
    }

    fn acquire(&mut self, semaphore: vk::Semaphore) -> Result<Option<u32>, Error> {
        let context = &self.surface.context;
        let acquired = context.call("vkAcquireNextImageKHR", |_| {
            let fault = context.calls.faults.take_surface_fault(SurfaceCall::Acquire);
            let injected = fault.map_or(Ok(false), SurfaceFault::result)?;
            // SAFETY: the submit that last waited for the semaphore has finished, and no other image is acquired.
            match unsafe {
                self.functions.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, semaphore, vk::Fence::null())
            } {
                Ok((index, is_suboptimal)) => Ok(Some((index, is_suboptimal || injected))),
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => Ok(None),
                Err(error) => Err(error),
            }
        })?;
        self.is_suboptimal |= acquired.is_some_and(|(_, is_suboptimal)| is_suboptimal);
        Ok(acquired.map(|(index, _)| index))
    }
}

impl Drop for RawSwapchain {
    fn drop(&mut self) {
        let context = &self.surface.context;
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        let wait =
            self.unawaited.map(|semaphore| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage));
        let queue_lock = lock(&context.queue);
        let device = context.device();
        // SAFETY: the queue is locked, and is ours. Presents are not on the timeline, so only an idle queue shows that
        // they are done. These calls go past `Calls`, as they must be made after a loss too.
        let idle = unsafe {
            if wait.is_some() {
                let info = vk::SubmitInfo2::default().wait_semaphore_infos(wait.as_slice());
                let _ = device.queue_submit2(context.raw_queue, &[info], vk::Fence::null());
            }
            device.queue_wait_idle(context.raw_queue)
        };
        drop(queue_lock);
        // If the wait itself failed, only leaking is safe.
        if matches!(idle, Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST)) {
            // SAFETY: nothing uses its images any more.
            unsafe { self.functions.destroy_swapchain(self.raw, None) };
            context.counters().objects.remove(1);
            self.semaphores.idle = true;
        }
        if let Some(charge) = self.charge {
            lock(&context.memory).release_driver_owned(charge);
            context.counters().bytes.remove(charge.bytes);
        }
    }
}
