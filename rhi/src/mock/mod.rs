//! Runs the real code on a mock driver, which plays devices that the tests' machines do not have.

mod driver;
mod laptop;
mod m1;
mod pacing;

use std::{ffi::CStr, sync::Arc};

use ash::vk;
use dapple_shaders::{Bundle, Program, Variant};

use crate::{
    ComputeDesc, ComputePipeline, Device, DeviceOptions, Error, Queue, Shader,
    device::{
        calls::Calls,
        instance::Instance,
        physical::{Physical, choose},
    },
};

#[derive(Clone, Copy, Default)]
struct Description {
    properties: vk::PhysicalDeviceProperties,
    memory: vk::PhysicalDeviceMemoryProperties,
    driver: vk::DriverId,
    subgroup_size: u32,
    extensions: &'static [&'static CStr],
}

impl Description {
    fn open(self, options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        driver::DESCRIBED.set(self);
        // SAFETY: the functions that are looked up have Vulkan's signatures.
        let entry = unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: driver::look_up }) };
        let calls = Calls::new(&options.faults);
        let instance = Instance::of_loader(&entry, &calls, false)?;
        let mut all = Physical::all(&instance, &calls, options.baseline)?;
        let infos: Vec<_> = all.iter().map(|physical| physical.info.clone()).collect();
        let physical = all.swap_remove(choose(&infos, None)?);
        Device::open_on(Arc::new(instance), physical, calls, options, &Default::default())
    }

    fn device(self) -> Device {
        self.open(&DeviceOptions::default()).unwrap().0
    }
}

fn integrated_gpu(name: &CStr) -> vk::PhysicalDeviceProperties {
    let limits = vk::PhysicalDeviceLimits::default()
        .max_image_dimension2_d(16_384)
        .max_viewport_dimensions([16_384; 2])
        .max_push_constants_size(128)
        .max_compute_work_group_count([65_535; 3])
        .max_compute_work_group_size([1024; 3])
        .max_compute_work_group_invocations(1024)
        .buffer_image_granularity(1)
        .max_per_stage_descriptor_samplers(16)
        .max_per_stage_descriptor_sampled_images(256)
        .max_per_stage_descriptor_storage_images(256);
    let properties = vk::PhysicalDeviceProperties::default().api_version(vk::make_api_version(0, 1, 4, 0));
    properties.device_type(vk::PhysicalDeviceType::INTEGRATED_GPU).limits(limits).device_name(name).unwrap()
}

fn built_in(program: Program) -> Vec<u32> {
    Bundle::built_in().spirv(program, Variant::default()).to_vec()
}

fn compile(device: &Device, spirv: &[u32]) -> Result<ComputePipeline, Error> {
    device.compute_pipeline(&ComputeDesc::new("test", Shader::new(spirv), &[]))
}
