//! Raw handles, and running on a host's device. Here the host is another `Device`, which keeps its handles alive.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::{misuse::assert_misuse, *};

fn setup(host: &Device) -> DeviceSetup {
    // SAFETY: the handles are those of a live Vulkan 1.3 instance.
    unsafe { DeviceSetup::query(host.raw().instance, host.raw().physical_device, &validating()) }.unwrap()
}

fn lend(host: &Arc<Device>, enabled: DeviceSetup) -> Result<HostDevice, Error> {
    let RawDevice { entry, instance, physical_device, device, queue, .. } = host.raw();
    let (entry, instance, device, queue) = (entry.clone(), instance.clone(), device.clone(), Arc::clone(queue));
    let handles = HostHandles::new(entry, instance, physical_device, device, queue).with_debug_utils(true);
    // SAFETY: the host has enabled all that the query names, and locks its queue.
    unsafe { HostDevice::new(handles, enabled, host.clone()) }
}

#[test]
fn a_guest_uses_only_what_is_enabled_and_leaves_the_device_alive() {
    let (host, mut host_queue) = open();
    let (host, options) = (Arc::new(host), validating());
    let mut enabled = setup(&host);
    enabled.vulkan12.shader_buffer_int64_atomics = vk::FALSE;
    enabled.vulkan12.descriptor_binding_partially_bound = vk::FALSE;
    enabled.extensions.retain(|name| *name != ash::ext::memory_budget::NAME);
    let (guest, mut queue) = Device::on_host(lend(&host, enabled.clone()).unwrap(), &options).unwrap();
    let Features { int64_atomics, descriptor_indexing, memory_budget, windows, .. } = guest.info().features;
    assert_eq!([int64_atomics, descriptor_indexing, memory_budget, windows], [false; 4]);

    let buffer = scratch(&guest, 8);
    let mut encoder = queue.begin().unwrap();
    let mut pass = encoder.transfer("raw fill", &[Access::Write(&buffer)]);
    // SAFETY: the buffer is declared written, and the pass is of transfers.
    unsafe { guest.raw().device.cmd_fill_buffer(pass.raw_commands().unwrap(), buffer.raw(), 0, 8, 7) };
    drop(pass);
    assert_eq!(words(&finish(encoder, &buffer)), [7, 7]);
    // SAFETY: the semaphore is the guest's own.
    let reached = unsafe { guest.raw().device.get_semaphore_counter_value(guest.raw().timeline) };
    assert_eq!(reached, Ok(guest.last_submit()));

    let successor = guest.successor();
    drop((guest, queue));
    assert_eq!(Arc::strong_count(&host), 2, "a buffer still needs the device");
    drop(buffer);
    assert_eq!(Arc::strong_count(&host), 1, "{successor:?} does not");
    assert_eq!(options.faults.outstanding(), Outstanding::default());
    assert_eq!(finish(host_queue.begin().unwrap(), &scratch(&host, 4)).len(), 4);

    (enabled.vulkan12.buffer_device_address, enabled.queue_family) = (vk::FALSE, 99);
    let refusal = lend(&host, enabled).unwrap_err().to_string();
    assert!(refusal.contains("bufferDeviceAddress (offered, but not enabled)") && refusal.contains("a queue"));
}

#[test]
fn raw_commands_forget_what_was_bound() {
    let (device, mut queue) = open();
    let (pipeline, mut encoder) = (adder(&device, 1), queue.begin().unwrap());
    let mut pass = encoder.compute("raw", &[]);
    pass.bind(&pipeline, &[]);
    pass.raw_commands().unwrap();
    pass.dispatch([1, 1, 1]);
    assert_misuse(pass.raw_commands(), "no pipeline");
}

#[test]
fn a_copy_to_the_host_waits_signals_and_keeps_its_bytes() {
    let (device, mut queue) = open();
    let (picture, texels) = (device.image(&image_desc([2, 1], 1, Default::default())).unwrap(), scratch(&device, 8));
    let mut encoder = queue.begin().unwrap();
    let mut pass = encoder.transfer("upload", &[Access::Write(&texels), Access::WriteImage(&picture)]);
    pass.upload(&texels, 0, &[1, 50, 100, 255, 150, 200, 250, 128]);
    pass.copy_to_image(&texels, &[0], &picture);
    drop(pass);
    encoder.submit().unwrap();

    let raw = device.raw().device;
    let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
    // SAFETY: timeline semaphores are enabled.
    let [gate, done] = [(); 2].map(|()| unsafe { raw.create_semaphore(&info, None) }.unwrap());
    for (round, format) in (1..).zip([vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB]) {
        let image = device.image(&in_format(image_desc([2, 1], 1, Default::default()), format)).unwrap();
        let target = HostImage::new(&device, image.raw(), format, [2, 1]).after(gate, round).then_signal(done, round);
        let (semaphores, values) = ([done], [round]);
        let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the image is as described, and its wait is signalled from here.
        unsafe {
            queue.copy_to_host(&picture, &target).unwrap();
            let early = raw.wait_semaphores(&wait, 50_000_000);
            raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(gate).value(round)).unwrap();
            assert_eq!([early, raw.wait_semaphores(&wait, u64::MAX)], [Err(vk::Result::TIMEOUT), Ok(())]);
        }
        let mut encoder = queue.begin().unwrap();
        let bytes = encoder.transfer("read", &[Access::ReadImage(&image)]).read_image(&image, 0).unwrap();
        encoder.submit().unwrap();
        assert_eq!(bytes.wait().unwrap(), [100, 50, 1, 255, 250, 200, 150, 128], "{format:?}");
    }

    let (none, plain) = (vk::Image::null(), picture.format());
    // SAFETY: each is refused before its handle is used.
    let mut refused = |target, why| assert_misuse(unsafe { queue.copy_to_host(&picture, &target) }, why);
    refused(HostImage::new(&open().0, none, plain, [2, 1]), "another device");
    refused(HostImage::new(&device, none, plain, [0, 1]), "size");
    refused(HostImage::new(&device, none, vk::Format::R8G8B8A8_UINT, [2, 1]), "UINT");
    refused(HostImage::new(&device, none, plain, [2, 1]).leave_in(vk::ImageLayout::UNDEFINED), "UNDEFINED");
    queue.wait_idle().unwrap();
    // SAFETY: the queue is idle.
    [gate, done].into_iter().for_each(|semaphore| unsafe { raw.destroy_semaphore(semaphore, None) });
    device.check_validation().unwrap();
}
