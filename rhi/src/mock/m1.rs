//! MoltenVK 1.4.1 on an M1.

use std::sync::Arc;

use ash::{ext, khr, vk};
use dapple_shaders::{
    Bundle, Program,
    limits::{DISPATCH_ROW, GUARD_BAND, IMAGE_SIDE, TABLE_IMAGES, TABLE_SAMPLERS},
};
use spirv::{ExecutionMode, Op};

use super::{Description, built_in, compile, driver::SEEN, integrated_gpu};
use crate::{
    Binding, BindingKind, Device, DeviceKind, DeviceOptions, Features, PUSH_CONSTANT_BYTES, Shader,
    device::{
        calls::Calls,
        instance::Instance,
        physical::{Physical, choose},
    },
    resource::{set::check_limits, shader_stage::Stage, spirv::Module},
};

fn m1() -> Description {
    let heap = vk::MemoryHeap { size: 8 << 30, flags: vk::MemoryHeapFlags::DEVICE_LOCAL };
    Description {
        properties: integrated_gpu(c"Apple M1"),
        memory: vk::PhysicalDeviceMemoryProperties::default().memory_heaps(&[heap]),
        driver: vk::DriverId::MOLTENVK,
        subgroup_size: 32,
        extensions: &[khr::portability_subset::NAME, khr::swapchain::NAME, ext::memory_budget::NAME],
    }
}

fn another_driver() -> Description {
    Description { driver: vk::DriverId::MESA_RADV, ..m1() }
}

#[test]
fn an_m1_is_chosen_and_opened_as_a_portability_device() {
    let baseline = DeviceOptions { baseline: true, ..DeviceOptions::default() };
    let info = m1().device().info().clone();
    assert_eq!((&*info.name, info.kind), ("Apple M1", DeviceKind::Integrated));
    let all_but_wide_atomics = Features {
        int64_atomics: false,
        descriptor_indexing: true,
        anisotropy: true,
        block_compression: true,
        float_blending: true,
        timestamps: true,
        memory_budget: true,
        windows: true,
    };
    assert_eq!([info.features, m1().open(&baseline).unwrap().0.info().features], [all_but_wide_atomics; 2]);
    let asked = SEEN.take();
    assert!(asked.swizzles && !asked.wide_atomics);
    let expected = "VK_KHR_portability_enumeration VK_KHR_surface VK_EXT_metal_surface \
                    VK_EXT_memory_budget VK_KHR_portability_subset VK_KHR_swapchain";
    assert_eq!(asked.extensions.join(" "), expected);
}

#[test]
fn the_renderers_limits_are_within_an_m1s() {
    let device = m1().device();
    let m1 = &device.context.physical;
    let limits = m1.properties.limits;
    assert!(IMAGE_SIDE <= m1.info.largest_image && PUSH_CONSTANT_BYTES <= limits.max_push_constants_size);
    assert!(limits.max_viewport_dimensions.iter().all(|&side| 2 * GUARD_BAND <= side));
    assert!(limits.max_compute_work_group_count.iter().all(|&most| DISPATCH_ROW.max(IMAGE_SIDE) <= most));

    // The baseline must refuse on a generous device just what an M1 does.
    let mut generous = Physical::default();
    generous.properties.limits =
        limits.max_per_stage_descriptor_samplers(!0).max_per_stage_descriptor_sampled_images(!0);
    (generous.properties12, generous.info.features) = (m1.properties12, m1.info.features);
    crate::device::baseline::lower_limits(&mut generous);
    for physical in [m1, &generous] {
        let fits = |images, samplers, partial| {
            let table = [(BindingKind::SampledImage, images), (BindingKind::Sampler, samplers)];
            let target = Binding { kind: BindingKind::StorageImage, count: 1, partial: false };
            check_limits(physical, &[&table.map(|(kind, count)| Binding { kind, count, partial }), &[target; 2]])
                .is_ok()
        };
        assert!(fits(TABLE_IMAGES, TABLE_SAMPLERS, true) && fits(256, 16, false));
        assert_eq!([fits(1212 - 128, 128, true), fits(257, 16, false), fits(256, 17, false)], [false; 3]);
    }
}

#[test]
fn a_precise_shader_asks_for_safe_math_and_other_drivers_get_it_unchanged() {
    let given = |description: Description, program| {
        compile(&description.device(), &built_in(program)).unwrap();
        SEEN.take().spirv
    };
    let precise = given(m1(), Program::RASTER_TILES);
    let mode = Module::read(&precise).unwrap().mode(Op::ExecutionMode, ExecutionMode::SignedZeroInfNanPreserve);
    assert_eq!(mode, Some(&[32][..]));
    assert!(precise == crate::internal::for_moltenvk(&built_in(Program::RASTER_TILES)));
    assert!(given(m1(), Program::SCATTER) == built_in(Program::SCATTER));
    assert!(given(another_driver(), Program::RASTER_TILES) == built_in(Program::RASTER_TILES));
}

#[test]
fn the_metal_encoder_ends_at_each_timestamp() {
    let commands = |description: Description, is_timed| {
        let (device, mut queue) = description.open(&DeviceOptions::default()).unwrap();
        let pipeline = compile(&device, &built_in(Program::SCATTER)).unwrap();
        queue.set_timing(is_timed);
        let mut encoder = queue.begin().unwrap();
        for name in ["first", "second"] {
            let mut pass = encoder.compute(name, &[]);
            pass.bind(&pipeline, &[]);
            pass.dispatch([1; 3]);
        }
        SEEN.take().commands.join(", ")
    };
    let around_passes = |timestamp: &str| [timestamp; 3].join(", dispatch, ");
    assert_eq!(commands(m1(), true), around_passes("timestamp, reset event"));
    assert_eq!(commands(another_driver(), true), around_passes("timestamp"));
    assert_eq!(commands(m1(), false), "dispatch, dispatch");
}

#[test]
fn what_moltenvk_alone_is_given_is_valid_on_a_real_device() {
    let options = DeviceOptions::default();
    let calls = Calls::new(&options.faults);
    let instance = Instance::new(&calls, true).unwrap();
    let mut all = Physical::all(&instance, &calls, false).unwrap();
    let infos: Vec<_> = all.iter().map(|physical| physical.info.clone()).collect();
    let mut physical = all.swap_remove(choose(&infos, None).unwrap());
    physical.properties12.driver_id = vk::DriverId::MOLTENVK;
    let (device, mut queue) =
        Device::open_on(Arc::new(instance), physical, calls, &options, &Default::default()).unwrap();

    let bundle = Bundle::built_in();
    for (program, stage) in [
        (Program::RASTER_CLUSTERS, vk::ShaderStageFlags::COMPUTE),
        (Program::HARDWARE_GATHER, vk::ShaderStageFlags::VERTEX),
        (Program::HARDWARE_GATHER_FRAGMENT, vk::ShaderStageFlags::FRAGMENT),
    ] {
        Stage::new(&device.context, "test", Shader::new(bundle.spirv(program, Default::default())), stage).unwrap();
    }
    queue.set_timing(true);
    let mut encoder = queue.begin().unwrap();
    drop(encoder.compute("first", &[]));
    drop(encoder.compute("second", &[]));
    encoder.submit().unwrap();
    queue.wait_idle().unwrap();
    assert_eq!(queue.take_timings()[0].passes.len(), 2);
}
