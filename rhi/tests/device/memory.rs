//! The ledger, and retirement.

use super::*;

#[test]
fn the_ledger_follows_a_buffer_and_returns_to_zero() {
    let (device, mut queue) = open();
    let held = || {
        let ledger = device.ledger();
        (ledger.live, ledger.retiring)
    };
    let buffer = device.buffer("pages", Category::Shadows, 20 * MIB).unwrap();
    assert_eq!((held(), device.ledger().reserved), ((20 * MIB, 0), 20 * MIB));
    assert!(device.ledger().by_category.contains(&(Category::Shadows, 20 * MIB)));
    assert!((1..=device.info().memory_bytes - 20 * MIB).contains(&device.available_bytes()));

    let mut encoder = queue.begin().unwrap();
    encoder.transfer("upload", &[Access::Write(&buffer)]).upload(&buffer, 0, &vec![7; 9 * MIB as usize]);
    assert_eq!((encoder.staged_bytes(), device.ledger().staging), (9 * MIB, 9 * MIB));
    drop(buffer);
    assert_eq!(held(), (0, 20 * MIB));
    encoder.submit().unwrap();
    queue.wait_idle().unwrap();
    assert_eq!((held(), device.ledger().staging), ((0, 0), 0));

    let resampler = Resampler::new(&device, &NEAREST);
    let mut encoder = queue.begin().unwrap();
    let accesses = [Access::Sample(&resampler.source), Access::WriteImage(&resampler.target)];
    resampler.run(&mut encoder, &accesses).unwrap();
    drop(resampler);
    encoder.submit().unwrap();
    drop(queue);
    let ledger = device.ledger();
    assert_eq!([ledger.live, ledger.retiring, ledger.staging, ledger.reserved], [0; 4]);
    assert!(ledger.by_heap.iter().all(|heap| heap.used == 0 && heap.reserved == 0));
    assert_eq!([ledger.peak_live, ledger.peak_staging], [20 * MIB, 9 * MIB]);
    device.check_validation().unwrap();
}

#[test]
fn what_an_abandoned_recording_held_is_freed_without_another_submit() {
    let (device, mut queue) = open();
    let buffer = scratch(&device, 1024);
    let mut encoder = queue.begin().unwrap();
    encoder.transfer("clear", &[Access::Write(&buffer)]).fill(&buffer, 0, 1024, 0);
    drop(buffer);
    drop(encoder);
    queue.wait_idle().unwrap();
    assert_eq!(device.ledger().retiring, 0);
}

#[test]
fn a_set_keeps_its_images_alive() {
    let (device, _queue) = open();
    let set = { Resampler::new(&device, &NEAREST).set };
    assert!(device.ledger().live > 0);
    drop(set);
    assert_eq!(device.ledger().live, 0);
}

#[test]
fn staging_is_reused_but_never_under_a_waiting_readback() {
    let (device, mut queue) = open();
    let buffer = scratch(&device, 4);
    let mut frame = |value: u32| {
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.transfer("echo", &[Access::Write(&buffer)]);
        pass.upload(&buffer, 0, &value.to_ne_bytes());
        let readback = pass.read_buffer(&buffer, 0, 4).unwrap();
        drop(pass);
        encoder.submit().unwrap();
        readback
    };
    let first = frame(1000);
    let block = device.ledger().staging;
    for value in 0..50 {
        assert_eq!(words(&frame(value).wait().unwrap()), [value]);
    }
    assert_eq!(device.ledger().peak_staging, 2 * block);
    assert!(first.is_ready());
    assert_eq!(words(&first.wait().unwrap()), [1000]);
}

#[test]
fn a_large_upload_in_some_frames_keeps_its_staging_until_it_stops() {
    let (device, mut queue) = open();
    let buffer = scratch(&device, MIB);
    let mut frame = |bytes: u64| {
        queue.start_frame();
        let mut encoder = queue.begin().unwrap();
        let mut pass = encoder.transfer("stream", &[Access::Write(&buffer)]);
        pass.upload(&buffer, 0, &vec![0; bytes as usize]);
        let readback = pass.read_buffer(&buffer, 0, 4).unwrap();
        drop(pass);
        encoder.submit().unwrap();
        readback.wait().unwrap();
        device.ledger().staging
    };
    let held = frame(MIB);
    assert!([0, 0, 0, MIB, 0, 0, MIB].map(&mut frame).iter().all(|&staging| staging == held));
    assert_eq!([0; 12].map(frame).last(), Some(&(held - MIB)));
}

#[test]
fn buffers_of_any_size_are_aligned_and_impossible_ones_are_named() {
    let (device, _queue) = open();
    for buffer in [0, 1, 260, 9 * MIB + 4].map(|bytes| scratch(&device, bytes)) {
        assert!(buffer.address() != 0 && buffer.address().is_multiple_of(256));
    }
    let error = device.buffer("the moon", Category::Scene, u64::MAX).err().unwrap();
    assert!(matches!(&error, Error::OutOfMemory { what, bytes: u64::MAX, .. } if what == "the moon"), "{error}");
    device.check_validation().unwrap();
}

#[test]
fn resources_of_one_size_leave_little_of_their_blocks_unused() {
    for kib in [1000, 2400, 3400, 4500, 6144, 7500] {
        let (device, _queue) = open();
        let _buffers: Vec<_> = (0..24).map(|_| scratch(&device, kib << 10)).collect();
        let ledger = device.ledger();
        // The last block may be nearly empty.
        assert!(ledger.reserved <= ledger.live * 8 / 7 + 16 * MIB, "{kib} KiB: {ledger:?}");
    }
}
