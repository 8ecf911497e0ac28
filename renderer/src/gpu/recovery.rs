//! Holds everything that is on a device, as one value, and replaces it when the device is lost.
//!
//! Recovery is small because it has nothing of its own to do: it drops that value, and builds another from the CPU's
//! truth, as the first was built.

use std::time::{Duration, Instant};

use dapple_rhi::{Device, Queue, Successor};

use super::Gpu;
use crate::{Bundle, DeviceInfo, Error, Event, HostDevice, Loss, Options, Recovery, Result, types::Events};

/// A driver that is resetting needs time. The first attempt is made at once; each later wait is four times the last.
const FIRST_WAIT: Duration = Duration::from_millis(25);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A value on a device, which is derived from a truth that outlives it.
pub(crate) trait Derived: Sized {
    type Truth;

    fn build(gpu: Gpu, options: &Options, truth: &Self::Truth) -> Result<Self>;

    fn gpu(&self) -> &Gpu;

    fn gpu_mut(&mut self) -> &mut Gpu;

    /// Whether the device has shown that it is well.
    fn has_finished_a_frame(&self) -> bool;
}

pub(crate) struct DeviceSlot<T> {
    /// What a new device is opened with.
    pub options: Options,
    pub bundle: Bundle,
    pub events: Events,
    timing: bool,
    info: DeviceInfo,
    /// `None` while lost.
    state: Option<T>,
    lost: Option<Lost>,
    /// Only the host can replace its own device.
    is_hosted: bool,
    /// Since a device last finished some work. A frame that kills every device it runs on must not be tried for ever.
    attempts: u32,
}

struct Lost {
    loss: Loss,
    successor: Successor,
    noticed: Instant,
}

impl<T: Derived> DeviceSlot<T> {
    pub fn open(options: &Options, truth: &T::Truth, host: Option<HostDevice>) -> Result<Self> {
        options.shaders.iter().try_for_each(Bundle::check).map_err(Error::Shaders)?;
        let bundle = options.shaders.clone().unwrap_or_else(Bundle::built_in);
        let is_hosted = host.is_some();
        let mut events = Events::default();
        let mut attempts = 0;
        let state = loop {
            let opened = match &host {
                Some(host) => Device::on_host(host.clone(), &options.device),
                None => Device::open(&options.device),
            };
            match Self::build(opened, options, &bundle, truth) {
                Err(Error::Device(error))
                    if error.is_device_lost() && !is_hosted && attempts < options.recovery.attempts() =>
                {
                    attempts += 1;
                    events.push(Event::RecoveryFailed { attempt: attempts, reason: error.to_string() });
                    back_off(attempts - 1);
                }
                result => break result?,
            }
        };
        Ok(Self {
            options: options.clone(),
            bundle,
            events,
            timing: false,
            info: state.gpu().device.info().clone(),
            state: Some(state),
            lost: None,
            is_hosted,
            attempts: 0,
        })
    }

    /// Of the device, or of the one that was lost.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// `None` once a loss has been noticed.
    pub fn state(&self) -> Option<&T> {
        self.state.as_ref()
    }

    /// For bookkeeping that cannot fail, and that a new device needs none of. All else goes through [`Self::run`].
    pub fn state_mut(&mut self) -> Option<&mut T> {
        self.state.as_mut()
    }

    pub fn device(&self) -> Option<&Device> {
        self.state().map(|state| &state.gpu().device)
    }

    pub fn set_timing(&mut self, on: bool) {
        self.timing = on;
        if let Some(state) = &mut self.state {
            state.gpu_mut().queue.set_timing(on);
        }
    }

    /// Runs `work` on the device. If that is lost, and the policy replaces it, `work` runs again on the new one.
    pub fn run<R>(
        &mut self,
        truth: &mut T::Truth,
        mut work: impl FnMut(&mut T, &mut T::Truth) -> Result<R>,
    ) -> Result<R> {
        // Only what finished before this call counts, or work that is lost half way every time would run for ever.
        if self.state.as_ref().is_some_and(T::has_finished_a_frame) {
            self.attempts = 0;
        }
        loop {
            self.notice_loss();
            let Some(state) = &mut self.state else {
                self.recover_by_policy(truth)?;
                continue;
            };
            let result = work(state, truth);
            if result.is_ok() || state.gpu().device.loss().is_none() {
                return result;
            }
        }
    }

    /// For work that has waited for a picture, and so shows that the device is well.
    pub fn note_finished_work(&mut self) {
        self.attempts = 0;
    }

    pub fn inject_loss(&mut self) {
        if let Some(device) = self.device() {
            device.inject_loss();
            self.attempts = 0;
        }
    }

    /// One attempt, on the caller's word, which also gives the policy its attempts back.
    pub fn recover(&mut self, truth: &T::Truth) -> Result<()> {
        self.notice_loss();
        self.attempts = 0;
        if self.is_hosted { self.recover_by_policy(truth) } else { self.attempt(truth, None) }
    }

    /// The host may have seen the loss first, so the present device goes either way.
    pub fn recover_on(&mut self, truth: &T::Truth, host: HostDevice) -> Result<()> {
        self.inject_loss();
        self.notice_loss();
        self.is_hosted = true;
        self.attempts = 0;
        self.attempt(truth, Some(host))
    }

    fn build(
        opened: Result<(Device, Queue), dapple_rhi::Error>,
        options: &Options,
        bundle: &Bundle,
        truth: &T::Truth,
    ) -> Result<T> {
        let (device, queue) = opened?;
        T::build(Gpu::new(device, queue, bundle, &options.capacities)?, options, truth)
    }

    fn notice_loss(&mut self) {
        let Some(device) = self.device() else { return };
        let Some(loss) = device.loss() else { return };
        self.lost = Some(Lost { loss: loss.clone(), successor: device.successor(), noticed: Instant::now() });
        self.events.push(Event::DeviceLost(loss));
        // The new device may need every byte that the old one held.
        self.state = None;
    }

    fn recover_by_policy(&mut self, truth: &T::Truth) -> Result<()> {
        let mut last_failure = None;
        while !self.is_hosted && self.attempts < self.options.recovery.attempts() {
            back_off(self.attempts);
            match self.attempt(truth, None) {
                Ok(()) => return Ok(()),
                Err(error) => last_failure = Some(Box::new(error)),
            }
        }
        match &self.lost {
            Some(Lost { loss, .. }) => {
                Err(Error::Lost { loss: Box::new(loss.clone()), attempts: self.attempts, last_failure })
            }
            None => Ok(()),
        }
    }

    fn attempt(&mut self, truth: &T::Truth, host: Option<HostDevice>) -> Result<()> {
        let Some(lost) = &mut self.lost else { return Ok(()) };
        self.attempts += 1;
        let opened = match host {
            Some(host) => lost.successor.open_on_host(host, &self.options.device),
            None => lost.successor.open(&self.options.device),
        };
        let mut state = Self::build(opened, &self.options, &self.bundle, truth).inspect_err(|error| {
            self.events.push(Event::RecoveryFailed { attempt: self.attempts, reason: error.to_string() });
        })?;
        state.gpu_mut().queue.set_timing(self.timing);
        self.info = state.gpu().device.info().clone();
        let device = self.info.name.clone();
        self.events.push(Event::Recovered { device, attempts: self.attempts, duration: lost.noticed.elapsed() });
        self.state = Some(state);
        self.lost = None;
        Ok(())
    }
}

impl Recovery {
    fn attempts(self) -> u32 {
        match self {
            Self::Automatic { attempts } => attempts,
            Self::Manual => 0,
        }
    }
}

fn back_off(failures: u32) {
    if let Some(earlier_waits) = failures.checked_sub(1) {
        std::thread::sleep(FIRST_WAIT.saturating_mul(4u32.saturating_pow(earlier_waits)).min(LONGEST_WAIT));
    }
}
