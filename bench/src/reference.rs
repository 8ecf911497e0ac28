//! Fixed work for the device and for the processor, which is timed between the rounds of frames.
//!
//! It uses none of the renderer, so it takes the same time in every build. When its time changes, the machine has.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use dapple::{
    DeviceKind, DeviceOptions, Result,
    rhi::{Access, Buffer, Category, ComputeDesc, ComputePipeline, Device, Queue, Shader},
};
use serde::{Deserialize, Serialize};

use crate::figures::ms;

const SPIRV: &[u8] = include_bytes!("reference.comp.spv");
/// More than a core's own caches hold.
const DEVICE_WORDS: u32 = 1 << 20;
const DEVICE_STEPS: u32 = 256;
const HOST_LINKS: u32 = 1 << 16;
const HOST_STEPS: u32 = 1 << 15;
/// Each spans several of a scheduler's time slices, so that it meets whatever else is running.
const DEVICE_TIME: Duration = Duration::from_millis(40);
const HOST_TIME: Duration = Duration::from_millis(15);

/// How fast the machine ran while frames were timed.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Pace {
    /// Of a compute shader.
    pub device: JobTimes,
    /// Of one thread of the processor.
    pub host: JobTimes,
}

/// The times of one fixed job, in milliseconds.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct JobTimes {
    /// Its mean time before each round, and after the last.
    pub means_ms: Vec<f64>,
    /// The least that it ever took, which is near its time on an idle machine.
    pub quickest_ms: f64,
}

impl Pace {
    /// Whether it has times, and all are above zero.
    pub fn is_plausible(&self) -> bool {
        let is_plausible = |times: &JobTimes| {
            !times.means_ms.is_empty() && times.means_ms.iter().chain([&times.quickest_ms]).all(|&ms| ms > 0.0)
        };
        is_plausible(&self.device) && is_plausible(&self.host)
    }
}

impl JobTimes {
    /// Adds the mean of as many runs of `job` as take `duration`.
    fn add(&mut self, duration: Duration, mut job: impl FnMut() -> Result<()>) -> Result<()> {
        let (mut times, start) = (Vec::new(), Instant::now());
        let mut elapsed = Duration::ZERO;
        while elapsed < duration {
            job()?;
            let before = std::mem::replace(&mut elapsed, start.elapsed());
            times.push(ms(elapsed - before));
        }
        let so_far = if self.means_ms.is_empty() { f64::INFINITY } else { self.quickest_ms };
        self.quickest_ms = times.iter().copied().fold(so_far, f64::min);
        self.means_ms.push(ms(elapsed) / times.len() as f64);
        Ok(())
    }
}

/// The two jobs. It opens the device for itself, so that it takes nothing of the renderer's budget or ledger.
pub(crate) struct Reference {
    queue: Queue,
    pipeline: ComputePipeline,
    words: Buffer,
    workgroups: u32,
    /// Each is the index of the next, in one scattered cycle.
    links: Vec<u32>,
}

impl Reference {
    /// On the device of this index.
    pub fn open(index: usize, validate: bool) -> Result<Self> {
        let mut options = DeviceOptions::default();
        (options.device, options.validate) = (Some(index.to_string()), validate);
        let (device, mut queue) = Device::open(&options)?;
        let spirv: Vec<_> = SPIRV.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let pipeline = device.compute_pipeline(&ComputeDesc::new("reference", Shader::new(&spirv), &[]))?;
        let words = device.buffer("reference", Category::Scratch, 4 * u64::from(DEVICE_WORDS))?;
        let mut encoder = queue.begin()?;
        encoder.transfer("clear", &[Access::Write(&words)]).fill(&words, 0, words.size(), 0);
        encoder.submit()?;
        // Some milliseconds on each kind, which dwarfs the time to submit and wait.
        let workgroups = match device.info().kind {
            DeviceKind::Software => 128,
            DeviceKind::Discrete => 49_152,
            _ => 4096,
        };
        let links = (0..HOST_LINKS).map(|link| (link * 25_173 + 13_849) % HOST_LINKS).collect();
        let mut reference = Self { queue, pipeline, words, workgroups, links };
        // A driver may put off compiling until the first dispatch.
        reference.device_job()?;
        Ok(reference)
    }

    /// The device's job comes last, so that its clocks are up for the frames that follow.
    pub fn sample(&mut self, pace: &mut Pace) -> Result<()> {
        pace.host.add(HOST_TIME, || {
            self.host_job();
            Ok(())
        })?;
        pace.device.add(DEVICE_TIME, || self.device_job())
    }

    /// Each load waits for the last, which no compiler's settings can change.
    fn host_job(&self) {
        black_box((0..HOST_STEPS).fold(black_box(0), |link, _| self.links[link as usize]));
    }

    fn device_job(&mut self) -> Result<()> {
        let address = self.words.address();
        let mut encoder = self.queue.begin()?;
        {
            let mut pass = encoder.compute("reference", &[Access::Write(&self.words)]);
            pass.bind(&self.pipeline, &[]);
            pass.push(&[address as u32, (address >> 32) as u32, DEVICE_WORDS, DEVICE_STEPS]);
            pass.dispatch([self.workgroups, 1, 1]);
        }
        encoder.submit()?;
        Ok(self.queue.wait_idle()?)
    }
}
