//! A stand-in for an engine: plain Vulkan, with one image that it reads back.

use std::{
    ffi::CStr,
    sync::{Arc, Mutex},
};

use ash::{ext, khr, vk};
use dapple::{DeviceSetup, rhi::DeviceOptions};

use crate::Result;

pub const SIZE: [u32; 2] = [480, 300];
pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const BYTES: u64 = 4 * SIZE[0] as u64 * SIZE[1] as u64;
const EXTENT: vk::Extent3D = vk::Extent3D { width: SIZE[0], height: SIZE[1], depth: 1 };

pub struct Engine {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub has_debug_utils: bool,
    pub physical_device: vk::PhysicalDevice,
    pub setup: DeviceSetup,
    pub device: ash::Device,
    pub queue: Arc<Mutex<vk::Queue>>,
    pub timeline: vk::Semaphore,
    pub image: vk::Image,
    buffer: vk::Buffer,
    /// The image's, and the buffer's.
    memory: [vk::DeviceMemory; 2],
    pool: vk::CommandPool,
    read: vk::CommandBuffer,
}

impl Engine {
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        let entry = dapple::rhi::loader()?.clone();
        let instance = create_instance(&entry, options.validate)?;
        // SAFETY: the instance is for Vulkan 1.3, and the physical devices are its own.
        let (physical_device, setup) = unsafe {
            let with_setup = |physical| Some((physical, DeviceSetup::query(&instance, physical, options).ok()?));
            instance.enumerate_physical_devices()?.into_iter().find_map(with_setup).ok_or("no device suits Dapple")?
        };
        let device = create_device(&instance, physical_device, setup.clone())?;
        let mut engine = Self {
            // SAFETY: the device was made with this queue.
            queue: Arc::new(Mutex::new(unsafe { device.get_device_queue(setup.queue_family, 0) })),
            entry,
            instance,
            has_debug_utils: options.validate,
            physical_device,
            setup,
            device,
            timeline: Default::default(),
            image: Default::default(),
            buffer: Default::default(),
            memory: Default::default(),
            pool: Default::default(),
            read: Default::default(),
        };
        engine.create_resources()?;
        engine.record_read()?;
        Ok(engine)
    }

    fn create_resources(&mut self) -> Result<()> {
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let semaphore = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(EXTENT)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::TRANSFER_SRC);
        let buffer = vk::BufferCreateInfo::default().size(BYTES).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let device = &self.device;
        // SAFETY: every device can make these, and each is bound to memory that meets its requirements.
        unsafe {
            self.timeline = device.create_semaphore(&semaphore, None)?;
            self.image = device.create_image(&image, None)?;
            self.memory[0] = self.allocate(device.get_image_memory_requirements(self.image), Default::default())?;
            device.bind_image_memory(self.image, self.memory[0], 0)?;
            self.buffer = device.create_buffer(&buffer, None)?;
            self.memory[1] = self.allocate(device.get_buffer_memory_requirements(self.buffer), mappable)?;
            device.bind_buffer_memory(self.buffer, self.memory[1], 0)?;
        }
        Ok(())
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: a query.
        let types = unsafe { self.instance.get_physical_device_memory_properties(self.physical_device) }.memory_types;
        let suits =
            |&index: &usize| needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags);
        let index = (0..types.len()).find(suits).ok_or("no type of memory suits")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        // SAFETY: the type is one of this device's.
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    fn record_read(&mut self) -> Result<()> {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(self.setup.queue_family);
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        let level = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let copy = vk::BufferImageCopy::default().image_subresource(level).image_extent(EXTENT);
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let (device, layout) = (&self.device, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        // SAFETY: the pool is new, the buffer holds the whole image, and Dapple is told to leave that in this layout.
        unsafe {
            self.pool = device.create_command_pool(&pool, None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
            self.read = device.allocate_command_buffers(&one)?[0];
            device.begin_command_buffer(self.read, &begin)?;
            device.cmd_copy_image_to_buffer(self.read, self.image, layout, self.buffer, &[copy]);
            device.cmd_pipeline_barrier2(self.read, &vk::DependencyInfo::default().memory_barriers(&to_host));
            Ok(device.end_command_buffer(self.read)?)
        }
    }

    /// Submits the engine's own work on the image, between two values of its timeline.
    pub fn read_image(&self, after: u64, then: u64) -> Result<()> {
        let point = vk::SemaphoreSubmitInfo::default().semaphore(self.timeline);
        let [wait, signal] =
            [after, then].map(|value| [point.value(value).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)]);
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.read)];
        let info = vk::SubmitInfo2::default().wait_semaphore_infos(&wait).signal_semaphore_infos(&signal);
        let queue = self.queue.lock().map_err(|error| error.to_string())?;
        // SAFETY: the queue is locked, and the commands may be pending several times over.
        Ok(unsafe { self.device.queue_submit2(*queue, &[info.command_buffer_infos(&commands)], vk::Fence::null()) }?)
    }

    /// Waits for the last read, which signals `value`.
    pub fn pixels(&self, value: u64) -> Result<Vec<u8>> {
        let (semaphores, values) = ([self.timeline], [value]);
        // SAFETY: the memory is coherent and holds `BYTES`, which the device has finished writing.
        unsafe {
            self.device
                .wait_semaphores(&vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values), !0)?;
            let mapped = self.device.map_memory(self.memory[1], 0, BYTES, Default::default())?;
            let pixels = std::slice::from_raw_parts(mapped.cast::<u8>(), BYTES as usize).to_vec();
            self.device.unmap_memory(self.memory[1]);
            Ok(pixels)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: Dapple holds the engine for as long as it has anything on the device, so nothing else uses it now.
        unsafe {
            let _ = self.device.device_wait_idle();
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_buffer(self.buffer, None);
            self.device.destroy_image(self.image, None);
            self.memory.iter().for_each(|&memory| self.device.free_memory(memory, None));
            self.device.destroy_semaphore(self.timeline, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
        println!("the engine destroyed its device");
    }
}

fn create_instance(entry: &ash::Entry, validate: bool) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let (mut layers, mut extensions) = (Vec::new(), Vec::new());
    if validate {
        layers.push(c"VK_LAYER_KHRONOS_validation".as_ptr());
        extensions.push(ext::debug_utils::NAME.as_ptr());
    }
    // SAFETY: a query.
    let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
    // The loader hides MoltenVK from those who do not ask.
    if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(khr::portability_enumeration::NAME)) {
        extensions.push(khr::portability_enumeration::NAME.as_ptr());
        info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
    }
    // SAFETY: everything that `info` points to outlives the call.
    Ok(unsafe { entry.create_instance(&info.enabled_layer_names(&layers).enabled_extension_names(&extensions), None) }?)
}

/// A real engine would first add its own features and extensions to `setup`.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    mut setup: DeviceSetup,
) -> Result<ash::Device> {
    let extensions: Vec<_> = setup.extensions.iter().copied().map(CStr::as_ptr).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(setup.queue_family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&setup.vulkan10)
        .push_next(&mut setup.vulkan12)
        .push_next(&mut setup.vulkan13);
    if let Some(portability) = &mut setup.portability_subset {
        info = info.push_next(portability);
    }
    // SAFETY: Dapple's query names only what the physical device offers.
    Ok(unsafe { instance.create_device(physical, &info, None) }?)
}
