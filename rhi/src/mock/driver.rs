//! A driver that answers from a [`Description`], runs nothing, and notes what it is asked. Like the loader, it hides a
//! portability device from an instance that does not ask for them. Each thread has its own.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_char, c_void},
};

use ash::{ext, khr, prelude::VkResult, vk, vk::Handle};

use super::Description;

/// A dispatchable handle, or a pointer that is not read.
type Raw = *const c_void;

/// What Dapple asked for.
#[derive(Default)]
pub struct Seen {
    pub extensions: Vec<String>,
    pub swizzles: bool,
    pub wide_atomics: bool,
    pub maximal_reconvergence: bool,
    /// Of the last shader.
    pub spirv: Vec<u32>,
    pub stage_flags: vk::PipelineShaderStageCreateFlags,
    /// Those that bear on timing.
    pub commands: Vec<&'static str>,
    /// The timeline values that were waited for.
    pub waits: Vec<u64>,
    pub barriers: Vec<vk::MemoryBarrier2<'static>>,
    portability: bool,
    memories: Vec<Memory>,
}

struct Memory {
    heap: usize,
    size: u64,
    mapped: Vec<u8>,
}

impl Seen {
    /// The bytes that are allocated in a heap.
    pub fn taken(&self, heap: usize) -> u64 {
        self.memories.iter().filter(|memory| memory.heap == heap).map(|memory| memory.size).sum()
    }
}

thread_local! {
    pub static DESCRIBED: Cell<Description> = Cell::default();
    pub static SEEN: RefCell<Seen> = RefCell::default();
    /// What the timeline semaphore reads. A wait succeeds whatever it is.
    pub static COUNTER: Cell<VkResult<u64>> = const { Cell::new(Ok(0)) };
}

fn described() -> Description {
    DESCRIBED.get()
}

fn note_command(name: &'static str) {
    SEEN.with_borrow_mut(|seen| seen.commands.push(name));
}

unsafe fn give<T>(value: T, to: *mut T) -> vk::Result {
    // SAFETY: ash passes room for the result.
    unsafe { to.write(value) };
    vk::Result::SUCCESS
}

/// Answers either call of Vulkan's two.
unsafe fn list<T: Copy>(items: &[T], count: *mut u32, to: *mut T) -> vk::Result {
    // SAFETY: ash passes null, or room for the count that it was given.
    unsafe {
        *count = items.len() as u32;
        if !to.is_null() {
            to.copy_from(items.as_ptr(), items.len());
        }
    }
    vk::Result::SUCCESS
}

fn extension(name: &CStr) -> vk::ExtensionProperties {
    vk::ExtensionProperties::default().extension_name(name).unwrap()
}

/// The struct of this type in a `pNext` chain.
unsafe fn chained<'a, T: vk::TaggedStructure>(mut next: *const c_void) -> Option<&'a mut T> {
    // SAFETY: a chain holds live structs that start with their type, and ash borrowed each of them mutably.
    unsafe {
        while let Some(link) = next.cast::<vk::BaseInStructure>().as_ref() {
            if link.s_type == T::STRUCTURE_TYPE {
                return next.cast_mut().cast::<T>().as_mut();
            }
            next = link.p_next.cast();
        }
    }
    None
}

unsafe fn note_extensions(count: u32, names: *const *const c_char) {
    // SAFETY: there are that many names.
    let name = |index| unsafe { CStr::from_ptr(*names.add(index)) }.to_string_lossy().into_owned();
    SEEN.with_borrow_mut(|seen| seen.extensions.extend((0..count as usize).map(name)));
}

unsafe fn fill_properties(to: &mut vk::PhysicalDeviceProperties2) -> Option<()> {
    use vk::SubgroupFeatureFlags as Subgroup;
    // SAFETY: the chain is the caller's.
    let (v11, v12, v13): (
        &mut vk::PhysicalDeviceVulkan11Properties,
        &mut vk::PhysicalDeviceVulkan12Properties,
        &mut vk::PhysicalDeviceVulkan13Properties,
    ) = unsafe { (chained(to.p_next)?, chained(to.p_next)?, chained(to.p_next)?) };
    v11.subgroup_supported_operations = Subgroup::BASIC | Subgroup::ARITHMETIC | Subgroup::BALLOT | Subgroup::SHUFFLE;
    (v11.max_memory_allocation_size, v13.max_buffer_size, v12.driver_id) = (4 << 30, 4 << 30, described().driver);
    (v11.subgroup_size, v11.subgroup_supported_stages) = (described().subgroup_size, vk::ShaderStageFlags::COMPUTE);
    v12.shader_signed_zero_inf_nan_preserve_float32 = vk::TRUE;
    // Update-after-bind lifts these two at least as far as a set goes.
    v12.max_per_stage_descriptor_update_after_bind_samplers = 1212;
    v12.max_per_stage_descriptor_update_after_bind_sampled_images = 1212;
    Some(())
}

unsafe fn fill_features(to: &mut vk::PhysicalDeviceFeatures2) -> Option<()> {
    // SAFETY: the chain is the caller's.
    let (v12, v13, subset): (
        &mut vk::PhysicalDeviceVulkan12Features,
        &mut vk::PhysicalDeviceVulkan13Features,
        Option<&mut vk::PhysicalDevicePortabilitySubsetFeaturesKHR>,
    ) = unsafe { (chained(to.p_next)?, chained(to.p_next)?, chained(to.p_next)) };
    let v10 = to.features.shader_int64(true).fragment_stores_and_atomics(true).shader_clip_distance(true);
    to.features =
        v10.texture_compression_bc(true).sampler_anisotropy(true).shader_sampled_image_array_dynamic_indexing(true);
    *v12 = v12.timeline_semaphore(true).buffer_device_address(true).scalar_block_layout(true);
    *v12 = v12.shader_sampled_image_array_non_uniform_indexing(true).descriptor_binding_partially_bound(true);
    *v12 = v12.descriptor_binding_sampled_image_update_after_bind(true);
    *v13 = v13.dynamic_rendering(true).synchronization2(true).maintenance4(true).compute_full_subgroups(true);
    subset?.image_view_format_swizzle = vk::TRUE;
    Some(())
}

/// Defines the driver's functions, and the look-up of them by name.
macro_rules! driver {
    ($($name:ident($($parameter:tt: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {
        pub unsafe extern "system" fn look_up(_: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
            $(
                #[allow(non_snake_case, unused_unsafe)]
                unsafe extern "system" fn $name($($parameter: $kind),*) $(-> $result)? {
                    // SAFETY: ash's arguments are as Vulkan requires.
                    unsafe { $body }
                }
                // SAFETY: the name is a string, and ash casts the function back to its type.
                unsafe {
                    if CStr::from_ptr(name).to_bytes() == stringify!($name).as_bytes() {
                        return std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>($name as *const ());
                    }
                }
            )*
            None
        }
    };
}

driver! {
    vkEnumerateInstanceExtensionProperties(_: *const c_char, count: *mut u32, to: *mut vk::ExtensionProperties) -> vk::Result {
        list(&[khr::portability_enumeration::NAME, khr::surface::NAME, ext::metal_surface::NAME].map(extension), count, to)
    }
    vkCreateInstance(info: &vk::InstanceCreateInfo, _: *const c_void, to: &mut vk::Instance) -> vk::Result {
        let portability = info.flags.contains(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        SEEN.set(Seen { portability, ..Seen::default() });
        note_extensions(info.enabled_extension_count, info.pp_enabled_extension_names);
        *to = vk::Instance::from_raw(1);
        vk::Result::SUCCESS
    }
    vkDestroyInstance(_: vk::Instance, _: *const c_void) {}
    vkEnumeratePhysicalDevices(_: vk::Instance, count: *mut u32, to: *mut vk::PhysicalDevice) -> vk::Result {
        let is_hidden = described().extensions.contains(&khr::portability_subset::NAME);
        list(SEEN.with_borrow(|seen| seen.portability || !is_hidden).then(|| Handle::from_raw(2)).as_slice(), count, to)
    }
    vkGetPhysicalDeviceProperties(_: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceProperties) {
        to.write(described().properties)
    }
    vkGetPhysicalDeviceProperties2(_: vk::PhysicalDevice, to: &mut vk::PhysicalDeviceProperties2) {
        fill_properties(to);
    }
    vkGetPhysicalDeviceFeatures2(_: vk::PhysicalDevice, to: &mut vk::PhysicalDeviceFeatures2) {
        fill_features(to);
    }
    vkGetPhysicalDeviceFormatProperties(_: vk::PhysicalDevice, _: vk::Format, to: &mut vk::FormatProperties) {
        to.optimal_tiling_features = vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND;
    }
    vkGetPhysicalDeviceMemoryProperties(_: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceMemoryProperties) {
        to.write(described().memory)
    }
    vkGetPhysicalDeviceQueueFamilyProperties(_: vk::PhysicalDevice, count: *mut u32, to: *mut vk::QueueFamilyProperties) {
        let family = vk::QueueFamilyProperties::default().queue_count(1).timestamp_valid_bits(64);
        let _ = list(&[family.queue_flags(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE); 4], count, to);
    }
    vkEnumerateDeviceExtensionProperties(
        _: vk::PhysicalDevice, _: *const c_char, count: *mut u32, to: *mut vk::ExtensionProperties
    ) -> vk::Result {
        list(&described().extensions.iter().copied().map(extension).collect::<Vec<_>>(), count, to)
    }
    vkCreateDevice(_: vk::PhysicalDevice, info: &vk::DeviceCreateInfo, _: *const c_void, to: *mut vk::Device) -> vk::Result {
        note_extensions(info.enabled_extension_count, info.pp_enabled_extension_names);
        let subset = chained::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR>(info.p_next);
        let v12 = chained::<vk::PhysicalDeviceVulkan12Features>(info.p_next);
        let maximal = chained::<vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR>(info.p_next);
        SEEN.with_borrow_mut(|seen| {
            seen.maximal_reconvergence = maximal.is_some_and(|it| it.shader_maximal_reconvergence == vk::TRUE);
            seen.swizzles = subset.is_some_and(|it| it.image_view_format_swizzle == vk::TRUE);
            seen.wide_atomics = v12.is_some_and(|it| it.shader_buffer_int64_atomics == vk::TRUE);
        });
        to.write(vk::Device::from_raw(3));
        vk::Result::SUCCESS
    }
    vkGetDeviceProcAddr(_: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        look_up(vk::Instance::null(), name)
    }
    vkGetDeviceQueue(_: vk::Device, _: u32, _: u32, to: *mut vk::Queue) {
        to.write(vk::Queue::from_raw(4))
    }
    vkDestroyDevice(_: Raw, _: Raw) {}

    // A buffer's handle is its size, and a memory's is its place in the list, from 1.
    vkCreateBuffer(_: Raw, info: &vk::BufferCreateInfo, _: Raw, to: *mut u64) -> vk::Result { give(info.size, to) }
    vkGetBufferMemoryRequirements(_: Raw, size: u64, to: *mut vk::MemoryRequirements) {
        to.write(vk::MemoryRequirements { size, alignment: 256, memory_type_bits: !0 })
    }
    vkAllocateMemory(_: Raw, info: &vk::MemoryAllocateInfo, _: Raw, to: *mut u64) -> vk::Result {
        let heap = described().memory.memory_types[info.memory_type_index as usize].heap_index as usize;
        SEEN.with_borrow_mut(|seen| {
            if seen.taken(heap) + info.allocation_size > described().memory.memory_heaps[heap].size {
                return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            }
            seen.memories.push(Memory { heap, size: info.allocation_size, mapped: Vec::new() });
            give(seen.memories.len() as u64, to)
        })
    }
    vkMapMemory(_: Raw, memory: u64, _: u64, _: u64, _: u32, to: *mut *mut u8) -> vk::Result {
        SEEN.with_borrow_mut(|seen| {
            let Memory { size, mapped, .. } = &mut seen.memories[memory as usize - 1];
            *mapped = vec![0; *size as usize];
            give(mapped.as_mut_ptr(), to)
        })
    }
    vkUnmapMemory(_: Raw, _: u64) {}
    vkFreeMemory(_: Raw, memory: u64, _: Raw) { SEEN.with_borrow_mut(|seen| seen.memories[memory as usize - 1].size = 0) }
    vkGetPhysicalDeviceMemoryProperties2(_: Raw, to: &mut vk::PhysicalDeviceMemoryProperties2) {
        if let Some(budget) = chained::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT>(to.p_next) {
            budget.heap_budget = described().memory.memory_heaps.map(|heap| heap.size);
            budget.heap_usage = SEEN.with_borrow(|seen| std::array::from_fn(|heap| seen.taken(heap)));
        }
    }
    vkBindBufferMemory(_: Raw, _: u64, _: u64, _: u64) -> vk::Result { vk::Result::SUCCESS }
    vkGetBufferDeviceAddress(_: Raw, _: Raw) -> u64 { 256 }

    vkCreateShaderModule(_: Raw, info: &vk::ShaderModuleCreateInfo, _: Raw, to: *mut u64) -> vk::Result {
        SEEN.with_borrow_mut(|seen| seen.spirv = std::slice::from_raw_parts(info.p_code, info.code_size / 4).to_vec());
        give(1, to)
    }
    vkCreateComputePipelines(_: Raw, _: u64, _: u32, info: &vk::ComputePipelineCreateInfo, _: Raw, to: *mut u64) -> vk::Result {
        SEEN.with_borrow_mut(|seen| seen.stage_flags = info.stage.flags);
        give(1, to)
    }
    vkGetSemaphoreCounterValue(_: Raw, _: u64, to: *mut u64) -> vk::Result {
        COUNTER.get().map_or_else(|error| error, |value| give(value, to))
    }
    vkWaitSemaphores(_: Raw, info: &vk::SemaphoreWaitInfo, _: u64) -> vk::Result {
        SEEN.with_borrow_mut(|seen| seen.waits.push(*info.p_values));
        vk::Result::SUCCESS
    }
    vkCmdPipelineBarrier2(_: Raw, info: &vk::DependencyInfo) {
        let barriers = std::slice::from_raw_parts(info.p_memory_barriers.cast(), info.memory_barrier_count as usize);
        SEEN.with_borrow_mut(|seen| seen.barriers.extend_from_slice(barriers));
    }
    vkCmdWriteTimestamp2(_: Raw, _: u64, _: u64, _: u32) { note_command("timestamp") }
    vkCmdResetEvent2(_: Raw, _: u64, _: u64) { note_command("reset event") }
    vkCmdDispatch(_: Raw, _: u32, _: u32, _: u32) { note_command("dispatch") }

    vkCreateSemaphore(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkCreateEvent(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkCreateQueryPool(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkCreateCommandPool(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkCreatePipelineCache(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkCreatePipelineLayout(_: Raw, _: Raw, _: Raw, to: *mut u64) -> vk::Result { give(1, to) }
    vkDestroySemaphore(_: Raw, _: u64, _: Raw) {}
    vkDestroyEvent(_: Raw, _: u64, _: Raw) {}
    vkDestroyQueryPool(_: Raw, _: u64, _: Raw) {}
    vkDestroyCommandPool(_: Raw, _: u64, _: Raw) {}
    vkDestroyPipelineCache(_: Raw, _: u64, _: Raw) {}
    vkDestroyPipelineLayout(_: Raw, _: u64, _: Raw) {}
    vkDestroyPipeline(_: Raw, _: u64, _: Raw) {}
    vkDestroyShaderModule(_: Raw, _: u64, _: Raw) {}
    vkDestroyBuffer(_: Raw, _: u64, _: Raw) {}
    vkAllocateCommandBuffers(_: Raw, _: Raw, to: *mut usize) -> vk::Result { give(1, to) }
    vkResetCommandPool(_: Raw, _: u64, _: u32) -> vk::Result { vk::Result::SUCCESS }
    vkBeginCommandBuffer(_: Raw, _: Raw) -> vk::Result { vk::Result::SUCCESS }
    vkEndCommandBuffer(_: Raw) -> vk::Result { vk::Result::SUCCESS }
    vkQueueSubmit2(_: Raw, _: u32, _: Raw, _: u64) -> vk::Result { vk::Result::SUCCESS }
    vkGetQueryPoolResults(_: Raw, _: u64, _: u32, _: u32, _: usize, _: Raw, _: u64, _: u32) -> vk::Result {
        vk::Result::SUCCESS
    }
    vkCmdSetCullMode(_: Raw, _: u32) {}
    vkCmdResetQueryPool(_: Raw, _: u64, _: u32, _: u32) {}
    vkCmdBindPipeline(_: Raw, _: i32, _: u64) {}
    vkCmdCopyBuffer(_: Raw, _: u64, _: u64, _: u32, _: Raw) {}
}
