//! Describing the physical devices, and choosing one.

use std::{cmp::Reverse, ffi::CStr, ptr};

use ash::{ext, khr, nv, vk};

use crate::{
    DeviceSetup, Error, Features,
    device::{
        baseline::{MOST_IN_A_SET, lower_limits},
        calls::Calls,
        features::{FeatureBits, has_anisotropy_fault},
        instance::{Instance, offers},
        lifecycle,
    },
    resource::subgroups::Reconvergence,
};

/// The fixed-function rasteriser uses a viewport this large as its guard band.
const LEAST_VIEWPORT: u32 = 16_384;
/// The largest of the renderer's workgroups. Vulkan 1.3 promises only 128.
const LEAST_WORKGROUP: u32 = 256;
/// Older validation layers report maximal reconvergence as an error.
const FIRST_LAYER_WITH_RECONVERGENCE: u32 = vk::make_api_version(0, 1, 3, 280);

/// What sort of device it is, the most preferred first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// A GPU seen through a hypervisor.
    Virtual,
    /// The processor, as with lavapipe.
    Software,
    /// The driver does not say.
    #[default]
    Other,
}

/// A device, and what Dapple can do with it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// Discrete, integrated, software and so on.
    pub kind: DeviceKind,
    /// The PCI or Khronos vendor id.
    pub vendor_id: u32,
    /// The vendor's id for it.
    pub device_id: u32,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version that it offers.
    pub api_version: String,
    /// The optional abilities that Dapple uses, under the options given.
    pub features: Features,
    /// What Dapple needs and it does not have; empty if it is usable.
    pub lacking: Vec<String>,
    /// The size of its largest device-local heap, with the host's heap that an integrated GPU also uses.
    pub memory_bytes: u64,
    /// The most bytes in one buffer.
    pub largest_buffer: u64,
    /// The most texels along an image's side.
    pub largest_image: u32,
    /// The largest index in an indexed draw.
    pub largest_index: u32,
    /// The lanes in a subgroup.
    pub subgroup_size: u32,
    /// The bits below a pixel that its rasteriser snaps vertices to.
    pub subpixel_bits: u32,
}

/// Tells a physical device from the others, whatever its place in the list.
#[derive(PartialEq, Eq)]
pub(crate) struct Identity {
    vendor_id: u32,
    device_id: u32,
    uuid: [u8; vk::UUID_SIZE],
}

/// All that is known about one physical device.
#[derive(Default)]
pub(crate) struct Physical {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub properties: vk::PhysicalDeviceProperties,
    pub properties12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// Where resources go: the largest device-local heap and then, on an integrated GPU, the host's largest. The first
    /// may be a carve-out of a few hundred megabytes from the same memory.
    pub resource_heaps: Vec<usize>,
    pub subgroup_stages: vk::ShaderStageFlags,
    pub reconvergence: Reconvergence,
    /// The most descriptors in one set, where that is a hard limit.
    pub most_in_a_set: Option<u32>,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    /// Whether the driver will say which pass a lost device had reached.
    pub checkpoints: bool,
    /// Whether the driver will say why the device was lost.
    pub device_fault: bool,
    uuid: [u8; vk::UUID_SIZE],
    offered: FeatureBits,
    portability: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

impl Physical {
    pub fn all(instance: &Instance, calls: &Calls, baseline: bool) -> Result<Vec<Self>, Error> {
        let _lifecycle = lifecycle::changing();
        // SAFETY: the instance is alive.
        let listed = calls.make("vkEnumeratePhysicalDevices", || unsafe { instance.raw.enumerate_physical_devices() });
        let listed = match listed {
            // The loader's answer when drivers are installed and none finds its hardware.
            Err(Error::Vulkan { result: vk::Result::ERROR_INITIALIZATION_FAILED, .. }) => Vec::new(),
            listed => listed?,
        };
        let has_surfaces = instance.extensions.contains(&khr::surface::NAME);
        let describe = |(index, raw)| {
            let mut physical = Self::describe(&instance.raw, calls, index, raw, baseline)?;
            physical.info.features.windows &= has_surfaces;
            physical.reconvergence.maximal &=
                instance.layer_version.is_none_or(|version| version >= FIRST_LAYER_WITH_RECONVERGENCE);
            Ok(physical)
        };
        listed.into_iter().enumerate().map(describe).collect()
    }

    /// `raw` must be of this instance.
    pub fn describe(
        instance: &ash::Instance,
        calls: &Calls,
        index: usize,
        raw: vk::PhysicalDevice,
        baseline: bool,
    ) -> Result<Self, Error> {
        let mut physical = Self::identify(instance, index, raw);
        if physical.properties.api_version < vk::API_VERSION_1_3 {
            physical.info.lacking.push(format!("Vulkan 1.3 (it has {})", physical.info.api_version));
        } else {
            physical.query_features(instance, calls, baseline)?;
            physical.query_properties(instance);
            physical.find_queue(instance, None);
            if baseline {
                lower_limits(&mut physical);
            }
        }
        Ok(physical)
    }

    /// Narrows what is offered to what a host has enabled.
    pub fn restrict_to(&mut self, instance: &ash::Instance, enabled: &DeviceSetup, baseline: bool) {
        let bits = FeatureBits { v10: enabled.vulkan10, v12: enabled.vulkan12, v13: enabled.vulkan13 };
        self.info.lacking.extend(self.offered.left_out_of(bits));
        let offered = self.info.features;
        let features = bits.optional(baseline);
        self.info.features = Features {
            anisotropy: offered.anisotropy && features.anisotropy,
            float_blending: offered.float_blending,
            memory_budget: offered.memory_budget && enabled.extensions.contains(&ext::memory_budget::NAME),
            ..features
        };
        self.checkpoints = false;
        self.device_fault = false;
        self.reconvergence = Reconvergence::default();
        self.find_queue(instance, Some(enabled.queue_family));
    }

    pub fn is_moltenvk(&self) -> bool {
        self.properties12.driver_id == vk::DriverId::MOLTENVK
    }

    pub fn identity(&self) -> Identity {
        Identity { vendor_id: self.info.vendor_id, device_id: self.info.device_id, uuid: self.uuid }
    }

    /// What even a Vulkan 1.0 device can say.
    fn identify(instance: &ash::Instance, index: usize, raw: vk::PhysicalDevice) -> Self {
        // SAFETY: `raw` came from this instance.
        let (properties, memory) = unsafe {
            (instance.get_physical_device_properties(raw), instance.get_physical_device_memory_properties(raw))
        };
        let largest_heap = |is_local| {
            let heaps = memory.memory_heaps_as_slice().iter().enumerate();
            let alike = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL) == is_local);
            alike.max_by_key(|(_, heap)| heap.size).map(|(index, _)| index)
        };
        let mut resource_heaps = vec![largest_heap(true).unwrap_or(0)];
        if properties.device_type == vk::PhysicalDeviceType::INTEGRATED_GPU {
            resource_heaps.extend(largest_heap(false));
        }
        let version = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
        let info = DeviceInfo {
            index,
            name: text(properties.device_name_as_c_str().ok()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            vendor_id: properties.vendor_id,
            device_id: properties.device_id,
            api_version: version.map(|part| part(properties.api_version).to_string()).join("."),
            memory_bytes: resource_heaps.iter().map(|&heap| memory.memory_heaps[heap].size).sum(),
            largest_image: properties.limits.max_image_dimension2_d,
            largest_index: properties.limits.max_draw_indexed_index_value,
            subpixel_bits: properties.limits.sub_pixel_precision_bits,
            ..DeviceInfo::default()
        };
        Self { raw, info, properties, memory, resource_heaps, ..Self::default() }
    }

    fn query_features(&mut self, instance: &ash::Instance, calls: &Calls, baseline: bool) -> Result<(), Error> {
        // SAFETY: the handle came from this instance.
        let extensions = calls.make("vkEnumerateDeviceExtensionProperties", || unsafe {
            instance.enumerate_device_extension_properties(self.raw)
        })?;
        let FeatureBits { v10, v12, v13 } = &mut self.offered;
        let mut fault = vk::PhysicalDeviceFaultFeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(v12).push_next(v13);
        if !baseline && offers(&extensions, ext::device_fault::NAME) {
            features = features.push_next(&mut fault);
        }
        if offers(&extensions, khr::portability_subset::NAME) {
            features = features.push_next(self.portability.insert(Default::default()));
        }
        // SAFETY: the device has Vulkan 1.3, and so knows every struct in the chain.
        unsafe { instance.get_physical_device_features2(self.raw, &mut features) };
        *v10 = features.features;
        v12.p_next = ptr::null_mut();
        v13.p_next = ptr::null_mut();
        if let Some(portability) = &mut self.portability {
            portability.p_next = ptr::null_mut();
        }
        self.device_fault = fault.device_fault == vk::TRUE;
        self.checkpoints = !baseline && offers(&extensions, nv::device_diagnostic_checkpoints::NAME);
        if !baseline {
            self.reconvergence = Reconvergence::offered(&extensions);
        }
        self.info.lacking = self.offered.lacking();
        self.info.features = self.offered.optional(baseline);
        // SAFETY: a query, with a core format.
        let floats = unsafe { instance.get_physical_device_format_properties(self.raw, vk::Format::R32_SFLOAT) };
        self.info.features.float_blending =
            floats.optimal_tiling_features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
        self.info.features.memory_budget = offers(&extensions, ext::memory_budget::NAME);
        self.info.features.windows = offers(&extensions, khr::swapchain::NAME);
        Ok(())
    }

    fn query_properties(&mut self, instance: &ash::Instance) {
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
        let v12 = &mut self.properties12;
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(v12).push_next(&mut v13);
        // SAFETY: the device has Vulkan 1.3, and so knows every struct in the chain.
        unsafe { instance.get_physical_device_properties2(self.raw, &mut chain) };
        v12.p_next = ptr::null_mut();
        self.most_in_a_set = (v12.driver_id == vk::DriverId::MOLTENVK).then_some(MOST_IN_A_SET);
        self.uuid = v11.device_uuid;
        let driver_info = text(v12.driver_info_as_c_str().ok());
        self.info.driver = format!("{} {driver_info}", text(v12.driver_name_as_c_str().ok()));
        self.info.features.anisotropy &= !has_anisotropy_fault(v12.driver_id);
        let largest_heap = self.resource_heaps.iter().map(|&heap| self.memory.memory_heaps[heap].size).max();
        self.info.largest_buffer =
            v11.max_memory_allocation_size.min(v13.max_buffer_size).min(largest_heap.unwrap_or(0));
        self.info.subgroup_size = v11.subgroup_size;
        self.subgroup_stages = v11.subgroup_supported_stages;

        use vk::SubgroupFeatureFlags as Subgroup;
        let operations = Subgroup::BASIC | Subgroup::ARITHMETIC | Subgroup::BALLOT | Subgroup::SHUFFLE;
        if !v11.subgroup_supported_operations.contains(operations) {
            self.info.lacking.push("subgroup arithmetic, ballot and shuffle".to_owned());
        }
        let limits = &self.properties.limits;
        if limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]) < LEAST_WORKGROUP {
            self.info.lacking.push(format!("workgroups of {LEAST_WORKGROUP} invocations"));
        }
        if limits.max_viewport_dimensions.iter().any(|&side| side < LEAST_VIEWPORT) {
            self.info.lacking.push(format!("viewports of {LEAST_VIEWPORT} pixels"));
        }
    }

    fn find_queue(&mut self, instance: &ash::Instance, given: Option<u32>) {
        // SAFETY: the handle came from this instance.
        let families = unsafe { instance.get_physical_device_queue_family_properties(self.raw) };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let mut candidates = (0..).zip(families).filter(|(index, _)| given.is_none_or(|given| given == *index));
        match candidates.find(|(_, family)| family.queue_flags.contains(wanted)) {
            Some((index, family)) => {
                self.queue_family = index;
                self.timestamp_bits = family.timestamp_valid_bits;
            }
            None => self.info.lacking.push("a queue for both graphics and compute".to_owned()),
        }
        self.info.features.timestamps = self.timestamp_bits > 0;
    }

    /// What any device needs in order to have the features of `self.info`, windows apart.
    pub fn setup(&self) -> DeviceSetup {
        let FeatureBits { v10, v12, v13 } = self.offered.to_enable(self.info.features);
        let extensions = [
            self.info.features.memory_budget.then_some(ext::memory_budget::NAME),
            self.portability.map(|_| khr::portability_subset::NAME),
        ];
        DeviceSetup {
            vulkan10: v10,
            vulkan12: v12,
            vulkan13: v13,
            portability_subset: self.portability,
            extensions: extensions.into_iter().flatten().collect(),
            queue_family: self.queue_family,
        }
    }

    /// Creates a device with exactly the features of `self.info`, and its queue. The caller must destroy it.
    pub fn create_device(&self, instance: &Instance, calls: &Calls) -> Result<(ash::Device, vk::Queue), Error> {
        let mut setup = self.setup();
        let mut fault = vk::PhysicalDeviceFaultFeaturesEXT::default().device_fault(true);
        let mut maximal =
            vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default().shader_maximal_reconvergence(true);
        let mut uniform = vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR::default()
            .shader_subgroup_uniform_control_flow(true);
        let own = [
            self.info.features.windows.then_some(khr::swapchain::NAME),
            self.checkpoints.then_some(nv::device_diagnostic_checkpoints::NAME),
            self.device_fault.then_some(ext::device_fault::NAME),
        ];
        let own = own.into_iter().chain(self.reconvergence.extensions()).flatten();
        let extensions: Vec<_> = setup.extensions.into_iter().chain(own).map(CStr::as_ptr).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&setup.vulkan10)
            .push_next(&mut setup.vulkan12)
            .push_next(&mut setup.vulkan13);
        if let Some(portability) = &mut setup.portability_subset {
            info = info.push_next(portability);
        }
        if self.device_fault {
            info = info.push_next(&mut fault);
        }
        if self.reconvergence.maximal {
            info = info.push_next(&mut maximal);
        }
        if self.reconvergence.uniform_control_flow {
            info = info.push_next(&mut uniform);
        }
        let _lifecycle = lifecycle::changing();
        // SAFETY: only offered features and extensions are named, and the queue is the one asked for.
        calls.make("vkCreateDevice", || unsafe {
            let device = instance.raw.create_device(self.raw, &info, None)?;
            let queue = device.get_device_queue(self.queue_family, 0);
            Ok((device, queue))
        })
    }
}

fn text(string: Option<&CStr>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}

/// The index of the best usable device among those that match `requested`.
pub(crate) fn choose(devices: &[DeviceInfo], requested: Option<&str>) -> Result<usize, Error> {
    let matches = |device: &DeviceInfo| match requested.map(|requested| (requested, requested.parse::<usize>())) {
        None => true,
        // "4090" is a name, but "1" must never find "LLVM 15".
        Some((digits, Ok(index))) if digits.len() < 3 => index == device.index,
        Some((name, _)) => device.name.to_lowercase().contains(&name.to_lowercase()),
    };
    let describe = |device: &DeviceInfo| match device.lacking.as_slice() {
        [] => format!("{}: {}", device.index, device.name),
        lacking => format!("{}: {}, which lacks {}", device.index, device.name, lacking.join(", ")),
    };
    let usable = devices.iter().filter(|device| device.lacking.is_empty() && matches(device));
    usable.min_by_key(|device| (device.kind, Reverse(device.memory_bytes))).map(|device| device.index).ok_or_else(
        || Error::NoDevice { requested: requested.map(str::to_owned), found: devices.iter().map(describe).collect() },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<DeviceInfo> {
        let device = |index, name: &str, kind| DeviceInfo { index, name: name.into(), kind, ..DeviceInfo::default() };
        vec![
            device(0, "llvmpipe (LLVM 15)", DeviceKind::Software),
            DeviceInfo { lacking: vec!["shaderInt64".into()], ..device(1, "Old card", DeviceKind::Discrete) },
            device(2, "Radeon 780M", DeviceKind::Integrated),
        ]
    }

    #[test]
    fn the_best_usable_match_is_chosen() {
        for (requested, index) in [(None, 2), (Some("0"), 0), (Some("LLVMPIPE"), 0), (Some("780"), 2)] {
            assert_eq!(choose(&machine(), requested).ok(), Some(index), "{requested:?}");
        }
    }

    #[test]
    fn a_refusal_lists_each_device_and_what_it_lacks() {
        for requested in ["1", "5", "old", "voodoo"] {
            let message = choose(&machine(), Some(requested)).unwrap_err().to_string();
            assert!(message.contains("1: Old card, which lacks shaderInt64") && message.contains("2: Radeon"));
        }
    }
}
