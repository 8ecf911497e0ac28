//! What the queue waits for, on a device that finishes nothing until it is waited for.

use super::{
    driver::{COUNTER, SEEN},
    laptop::laptop,
};
use crate::{Access, Buffer, Category, Device, DeviceOptions, Faults, Queue};

const MIB: usize = 1 << 20;

struct Rig {
    device: Device,
    queue: Queue,
    buffer: Buffer,
    faults: Faults,
}

impl Rig {
    fn new() -> Self {
        COUNTER.set(Ok(0));
        let options = DeviceOptions::default();
        let (device, queue) = laptop().open(&options).unwrap();
        let buffer = device.buffer("test", Category::Scratch, 16 * MIB as u64).unwrap();
        Self { device, queue, buffer, faults: options.faults }
    }

    /// Submits an upload of each size, and returns the timeline values that were waited for. Submits count from 1.
    fn submit(&mut self, uploads: &[usize]) -> Vec<u64> {
        for &bytes in uploads {
            let mut encoder = self.queue.begin().unwrap();
            encoder.transfer("upload", &[Access::Write(&self.buffer)]).upload(&self.buffer, 0, &vec![0; bytes]);
            encoder.submit().unwrap();
        }
        SEEN.with_borrow_mut(|seen| std::mem::take(&mut seen.waits))
    }

    fn frame(&mut self, uploads: &[usize]) -> Vec<u64> {
        self.queue.start_frame();
        self.submit(uploads)
    }
}

#[test]
fn a_frame_waits_only_for_the_third_before_it() {
    let mut rig = Rig::new();
    let waits = [5, 1, 0, 7, 6, 2, 4].map(|submits| rig.frame(&vec![4; submits]));
    assert_eq!(waits, [vec![], vec![], vec![], vec![], vec![5], vec![6], vec![13]]);
}

#[test]
fn outside_a_frame_each_submit_counts_as_one() {
    assert_eq!(Rig::new().submit(&[4; 6]), [1, 2, 3]);
}

#[test]
fn a_frame_closes_after_too_many_submits_or_bytes() {
    assert_eq!(Rig::new().frame(&[4; 37]), [32, 33, 34]);
    assert_eq!(Rig::new().frame(&[8 * MIB, 8 * MIB - 1, 1, 4, 4, 4]), [3]);

    let mut rig = Rig::new();
    rig.frame(&[4 * MIB; 30]);
    assert_eq!(rig.device.ledger().peak_staging, 24 * MIB as u64);
}

#[test]
fn an_abandoned_recording_is_no_part_of_a_frame() {
    let mut rig = Rig::new();
    for _ in 0..40 {
        rig.queue.start_frame();
        drop(rig.queue.begin().unwrap());
    }
    assert_eq!(rig.submit(&[4; 32]), []);
}

#[test]
fn steady_frames_make_nothing_new() {
    let uploads = [[4, MIB].as_slice(), &[4; 12]].concat();
    for device_keeps_up in [false, true] {
        let mut rig = Rig::new();
        for frame in 0..12 {
            rig.faults.record(frame >= 6);
            let before = rig.device.last_submit();
            rig.frame(&uploads[..2]);
            if device_keeps_up {
                // The frame before finishes just too late for its large block to be reused by this one.
                COUNTER.set(Ok(before));
            }
            rig.submit(&uploads[2..]);
        }
        let made: Vec<_> = rig.faults.take_recorded().into_iter().filter(|it| it.call.contains("Create")).collect();
        assert_eq!(made, []);
    }
}

#[test]
fn command_buffers_are_made_at_the_same_calls_whatever_the_pace_of_the_device() {
    let made_by_each_submit = |device_keeps_up: bool| -> Vec<usize> {
        let mut rig = Rig::new();
        rig.faults.record(true);
        let submit = |index: usize| {
            if index.is_multiple_of(4) {
                rig.queue.start_frame();
            }
            rig.submit(&[0]);
            if device_keeps_up {
                COUNTER.set(Ok(rig.device.last_submit()));
            }
            rig.faults.take_recorded().iter().filter(|it| it.call == "vkCreateCommandPool").count()
        };
        (0..20).map(submit).collect()
    };
    let expected = [[0; 3].as_slice(), &[1; 9], &[0; 8]].concat();
    assert_eq!([false, true].map(made_by_each_submit), [expected.clone(), expected]);
}

#[test]
fn a_readback_that_is_known_to_be_ready_is_not_waited_for() {
    for (is_ready, waits) in [(false, vec![1]), (true, vec![])] {
        let mut rig = Rig::new();
        let mut encoder = rig.queue.begin().unwrap();
        let readback = encoder.transfer("read", &[Access::Read(&rig.buffer)]).read_buffer(&rig.buffer, 0, 4).unwrap();
        encoder.submit().unwrap();
        COUNTER.set(Ok(is_ready.into()));
        assert_eq!(readback.is_ready(), is_ready);
        readback.wait().unwrap();
        assert_eq!(rig.submit(&[]), waits);
    }
}

#[test]
fn timings_that_nobody_takes_are_dropped_oldest_first() {
    let mut rig = Rig::new();
    rig.queue.set_timing(true);
    rig.submit(&[0; 16_400]);
    rig.queue.wait_idle().unwrap();
    assert!(rig.queue.take_timings().iter().map(|timings| timings.submission).eq(17..=16_400));
}
