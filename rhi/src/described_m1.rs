//! Runs the real code that makes an instance, chooses a device and makes it, on a description of MoltenVK 1.4.1 on an
//! M1. Like the loader, the description hides the device from an instance that does not ask for portability.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_void},
};

use ash::{ext, khr, vk, vk::Handle};
use dapple_shaders::limits::{DISPATCH_ROW, GUARD_BAND, IMAGE_SIDE, TABLE_IMAGES, TABLE_SAMPLERS};

use crate::{
    Binding, BindingKind, DeviceKind, Faults, Features, PUSH_CONSTANT_BYTES,
    calls::Calls,
    instance::Instance,
    physical::{Physical, choose},
    set::check_limits,
};

/// What Dapple asked for.
#[derive(Default)]
struct Asked {
    portability: bool,
    extensions: Vec<String>,
    swizzles: bool,
    wide_atomics: bool,
}

thread_local!(static ASKED: RefCell<Asked> = RefCell::default());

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
    ASKED.with_borrow_mut(|asked| asked.extensions.extend((0..count as usize).map(name)));
}

fn properties() -> vk::PhysicalDeviceProperties {
    let limits = vk::PhysicalDeviceLimits::default()
        .max_image_dimension2_d(16_384)
        .max_viewport_dimensions([16_384; 2])
        .max_push_constants_size(128)
        .max_compute_work_group_count([65_535; 3])
        .max_per_stage_descriptor_samplers(16)
        .max_per_stage_descriptor_sampled_images(256)
        .max_per_stage_descriptor_storage_images(256);
    let properties = vk::PhysicalDeviceProperties::default().api_version(vk::make_api_version(0, 1, 4, 0));
    properties.device_type(vk::PhysicalDeviceType::INTEGRATED_GPU).limits(limits).device_name(c"Apple M1").unwrap()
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
    (v11.max_memory_allocation_size, v13.max_buffer_size, v12.driver_id) = (4 << 30, 4 << 30, vk::DriverId::MOLTENVK);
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
        &mut vk::PhysicalDevicePortabilitySubsetFeaturesKHR,
    ) = unsafe { (chained(to.p_next)?, chained(to.p_next)?, chained(to.p_next)?) };
    let v10 = to.features.shader_int64(true).fragment_stores_and_atomics(true).shader_clip_distance(true);
    to.features =
        v10.texture_compression_bc(true).sampler_anisotropy(true).shader_sampled_image_array_dynamic_indexing(true);
    *v12 = v12.timeline_semaphore(true).buffer_device_address(true).scalar_block_layout(true);
    *v12 = v12.shader_sampled_image_array_non_uniform_indexing(true).descriptor_binding_partially_bound(true);
    *v12 = v12.descriptor_binding_sampled_image_update_after_bind(true);
    *v13 = v13.dynamic_rendering(true).synchronization2(true).maintenance4(true);
    *subset = subset.image_view_format_swizzle(true);
    Some(())
}

/// Defines the driver's functions, and the look-up of them by name.
macro_rules! driver {
    ($($name:ident($($parameter:tt: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {
        unsafe extern "system" fn look_up(_: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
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
        ASKED.set(Asked { portability, ..Asked::default() });
        note_extensions(info.enabled_extension_count, info.pp_enabled_extension_names);
        *to = vk::Instance::from_raw(1);
        vk::Result::SUCCESS
    }
    vkDestroyInstance(_: vk::Instance, _: *const c_void) {}
    vkEnumeratePhysicalDevices(_: vk::Instance, count: *mut u32, to: *mut vk::PhysicalDevice) -> vk::Result {
        list(ASKED.with_borrow(|asked| asked.portability).then(|| Handle::from_raw(2)).as_slice(), count, to)
    }
    vkGetPhysicalDeviceProperties(_: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceProperties) {
        to.write(properties())
    }
    vkGetPhysicalDeviceProperties2(_: vk::PhysicalDevice, to: &mut vk::PhysicalDeviceProperties2) {
        fill_properties(to);
    }
    vkGetPhysicalDeviceFeatures2(_: vk::PhysicalDevice, to: &mut vk::PhysicalDeviceFeatures2) {
        fill_features(to);
    }
    vkGetPhysicalDeviceMemoryProperties(_: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceMemoryProperties) {
        let heap = vk::MemoryHeap { size: 8 << 30, flags: vk::MemoryHeapFlags::DEVICE_LOCAL };
        to.write(vk::PhysicalDeviceMemoryProperties::default().memory_heaps(&[heap]))
    }
    vkGetPhysicalDeviceQueueFamilyProperties(_: vk::PhysicalDevice, count: *mut u32, to: *mut vk::QueueFamilyProperties) {
        let family = vk::QueueFamilyProperties::default().queue_count(1).timestamp_valid_bits(64);
        let _ = list(&[family.queue_flags(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE); 4], count, to);
    }
    vkEnumerateDeviceExtensionProperties(
        _: vk::PhysicalDevice, _: *const c_char, count: *mut u32, to: *mut vk::ExtensionProperties
    ) -> vk::Result {
        list(&[khr::portability_subset::NAME, khr::swapchain::NAME, ext::memory_budget::NAME].map(extension), count, to)
    }
    vkCreateDevice(_: vk::PhysicalDevice, info: &vk::DeviceCreateInfo, _: *const c_void, to: *mut vk::Device) -> vk::Result {
        note_extensions(info.enabled_extension_count, info.pp_enabled_extension_names);
        let subset = chained::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR>(info.p_next);
        let v12 = chained::<vk::PhysicalDeviceVulkan12Features>(info.p_next);
        ASKED.with_borrow_mut(|asked| {
            asked.swizzles = subset.is_some_and(|it| it.image_view_format_swizzle == vk::TRUE);
            asked.wide_atomics = v12.is_some_and(|it| it.shader_buffer_int64_atomics == vk::TRUE);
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
}

fn open(baseline: bool) -> Physical {
    // SAFETY: the functions that are looked up have Vulkan's signatures.
    let entry = unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: look_up }) };
    let calls = Calls::new(&Faults::default());
    let instance = Instance::of_loader(&entry, &calls, false).unwrap();
    let mut all = Physical::all(&instance, &calls, baseline).unwrap();
    let infos: Vec<_> = all.iter().map(|physical| physical.info.clone()).collect();
    let physical = all.swap_remove(choose(&infos, None).unwrap());
    physical.create_device(&instance, &calls).unwrap();
    physical
}

#[test]
fn an_m1_is_chosen_and_opened_as_a_portability_device() {
    let info = open(false).info;
    assert_eq!((&*info.name, info.kind), ("Apple M1", DeviceKind::Integrated));
    let all_but_wide_atomics = Features {
        int64_atomics: false,
        descriptor_indexing: true,
        anisotropy: true,
        block_compression: true,
        timestamps: true,
        memory_budget: true,
        windows: true,
    };
    assert_eq!([info.features, open(true).info.features], [all_but_wide_atomics; 2]);
    let asked = ASKED.take();
    assert!(asked.swizzles && !asked.wide_atomics);
    let expected = "VK_KHR_portability_enumeration VK_KHR_surface VK_EXT_metal_surface \
                    VK_EXT_memory_budget VK_KHR_portability_subset VK_KHR_swapchain";
    assert_eq!(asked.extensions.join(" "), expected);
}

#[test]
fn the_renderers_limits_are_within_an_m1s() {
    let m1 = open(false);
    let limits = m1.properties.limits;
    assert!(IMAGE_SIDE <= m1.info.largest_image && PUSH_CONSTANT_BYTES <= limits.max_push_constants_size);
    assert!(limits.max_viewport_dimensions.iter().all(|&side| 2 * GUARD_BAND <= side));
    assert!(limits.max_compute_work_group_count.iter().all(|&most| DISPATCH_ROW.max(IMAGE_SIDE) <= most));

    // The baseline must refuse on a generous device just what an M1 does.
    let mut generous = Physical::default();
    generous.properties.limits =
        limits.max_per_stage_descriptor_samplers(!0).max_per_stage_descriptor_sampled_images(!0);
    (generous.properties12, generous.info.features) = (m1.properties12, m1.info.features);
    crate::baseline::lower_limits(&mut generous);
    for physical in [m1, generous] {
        let fits = |images, samplers, partial| {
            let table = [(BindingKind::SampledImage, images), (BindingKind::Sampler, samplers)];
            let target = Binding { kind: BindingKind::StorageImage, count: 1, partial: false };
            check_limits(&physical, &[&table.map(|(kind, count)| Binding { kind, count, partial }), &[target; 2]])
                .is_ok()
        };
        assert!(fits(TABLE_IMAGES, TABLE_SAMPLERS, true) && fits(256, 16, false));
        assert_eq!([fits(1212 - 128, 128, true), fits(257, 16, false), fits(256, 17, false)], [false; 3]);
    }
}
