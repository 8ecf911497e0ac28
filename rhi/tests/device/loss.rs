//! Losing a device, and opening its successor.

use std::fs;

use super::*;

/// Whether opening made a new instance.
fn reopens_anew(successor: &mut Successor, options: &DeviceOptions) -> bool {
    options.faults.record(true);
    let (_device, mut queue) = successor.open(options).unwrap();
    queue.begin().unwrap().submit().unwrap();
    options.faults.record(false);
    options.faults.take_recorded().iter().any(|site| site.call == "vkCreateInstance")
}

#[test]
fn a_loss_names_the_pass_being_recorded_or_else_the_last_submitted() {
    for (abandoned, expected) in [(false, "recorded"), (true, "submitted")] {
        let (device, mut queue) = open();
        let mut encoder = queue.begin().unwrap();
        encoder.compute("first", &[]);
        encoder.compute("submitted", &[]);
        encoder.submit().unwrap();
        let mut encoder = queue.begin().unwrap();
        encoder.compute("recorded", &[]);
        let encoder = (!abandoned).then_some(encoder);
        assert!(device.loss().is_none());
        device.inject_loss();
        assert!(encoder.is_none_or(|encoder| encoder.submit().unwrap_err().is_device_lost()));

        let loss = device.loss().unwrap();
        assert_eq!((loss.pass, loss.injected, &loss.fault), (Some(expected), true, &None));
        assert!(loss.to_string().contains(expected));
        assert!(queue.wait_idle().unwrap_err().is_device_lost() && device.admit("more", 1).is_err());
    }
}

#[test]
fn a_successor_keeps_the_instance_until_the_device_goes_or_another_is_asked_for() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let mut options = validating();
    let (device, queue) = Device::open(&options).unwrap();
    device.inject_loss();
    let (mut successor, name) = (shareable(device.successor()), device.info().name.clone());
    drop((device, queue));
    assert_eq!(options.faults.outstanding(), Outstanding::default());

    assert!(!reopens_anew(&mut successor, &options));
    options.faults.vanish_device(2);
    assert_eq!([(); 3].map(|()| reopens_anew(&mut successor, &options)), [true, true, false]);
    options.device = Some("no such card".to_owned());
    assert!(successor.open(&options).err().unwrap().is_no_device());
    options.device = Some(name);
    assert_eq!([(); 2].map(|()| reopens_anew(&mut successor, &options)), [true, false]);
}

#[test]
fn a_successor_inherits_at_least_the_pipelines_saved_before_the_loss() {
    let saved_size = |open: &mut dyn FnMut(&DeviceOptions) -> Device| {
        let folder = tempfile::tempdir().unwrap();
        let mut options = validating();
        options.pipeline_cache = Some(folder.path().to_owned());
        open(&options).save_pipeline_cache();
        fs::read_dir(&folder).unwrap().next().unwrap().unwrap().metadata().unwrap().len()
    };
    let compiled = saved_size(&mut |options| {
        let (device, _) = Device::open(options).unwrap();
        adder(&device, 1);
        device
    });
    let (device, _) = open();
    adder(&device, 1);
    device.save_pipeline_cache();
    device.inject_loss();
    // Only a driver that keeps something in its cache can tell the difference.
    assert!(saved_size(&mut |options| device.successor().open(options).unwrap().0) >= compiled);
}

#[test]
fn what_is_leaked_stays_counted() {
    let options = validating();
    let (device, queue) = Device::open(&options).unwrap();
    let idle = options.faults.outstanding();
    let buffer = scratch(&device, MIB);
    let held = options.faults.outstanding();
    assert_eq!((held.bytes, held.objects - idle.objects, held.devices), (MIB, 2, 1));
    drop((device, queue));
    let held = options.faults.outstanding();
    assert_eq!((held.bytes, held.devices), (MIB, 1));
    drop(buffer);
    assert_eq!(options.faults.outstanding(), Outstanding::default());
}

#[test]
fn messages_that_no_call_returned_outlive_the_device() {
    let options = validating();
    let (device, mut queue) = Device::open(&options).unwrap();
    let resampler = Resampler::new(&device, &NEAREST);
    resampler.run(&mut queue.begin().unwrap(), &[Access::Sample(&resampler.source)]).unwrap();
    let _successor = device.successor();
    drop((resampler, device, queue));
    assert!(options.faults.outstanding().validation_messages.concat().contains("READ-AFTER-WRITE"));
}
