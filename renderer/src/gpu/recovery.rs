//! The link to a device that may be lost. Every use of the device goes through [`Link::run`].
//!
//! Recovery is small because it has nothing of its own to do: it drops the one value that holds everything on the
//! device, and builds another from the scene, as the first was built.

use std::time::{Duration, Instant};

use dapple_rhi::{Device, DeviceInfo, HostDevice, Successor};

use crate::{Bundle, Error, Event, Loss, Options, Recovery, Result, frame::DeviceState, scene::Scene, types::Events};

/// A driver that is resetting needs time. The first attempt is made at once; each later wait is four times the last.
const FIRST_WAIT: Duration = Duration::from_millis(25);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct DeviceSlot {
    pub options: Options,
    pub bundle: Bundle,
    pub timing: bool,
    pub events: Events,
    pub info: DeviceInfo,
    /// How often caches have been given back for want of memory.
    pub reclaims: u64,
    /// `None` while lost.
    pub gpu: Option<DeviceState>,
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

impl DeviceSlot {
    pub fn open(options: &Options, scene: &Scene, host: Option<HostDevice>) -> Result<Self> {
        options.shaders.iter().try_for_each(Bundle::check).map_err(Error::Shaders)?;
        let (bundle, mut events) = (options.shaders.clone().unwrap_or_else(Bundle::built_in), Events::default());
        let (mut attempts, is_hosted) = (0, host.is_some());
        let gpu = loop {
            let opened = match &host {
                Some(host) => Device::on_host(host.clone(), &options.device),
                None => Device::open(&options.device),
            };
            match opened
                .map_err(Error::from)
                .and_then(|(device, queue)| DeviceState::new(device, queue, options, &bundle, scene))
            {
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
        let (options, info) = (options.clone(), gpu.device.info().clone());
        Ok(Self {
            options,
            bundle,
            timing: false,
            events,
            info,
            reclaims: 0,
            gpu: Some(gpu),
            lost: None,
            is_hosted,
            attempts: 0,
        })
    }

    /// Runs `work` on the device. If that is lost, and the policy replaces it, `work` runs again on the new one.
    pub fn run<T>(
        &mut self,
        scene: &mut Scene,
        mut work: impl FnMut(&mut DeviceState, &mut Scene) -> Result<T>,
    ) -> Result<T> {
        // Only what finished before this call counts, or work that is lost half way every time would run for ever.
        if self.gpu.as_ref().is_some_and(DeviceState::has_finished_a_frame) {
            self.attempts = 0;
        }
        loop {
            self.notice_loss();
            let Some(gpu) = &mut self.gpu else {
                self.recover_by_policy(scene)?;
                continue;
            };
            let result = work(gpu, scene);
            if result.is_ok() || gpu.device.loss().is_none() {
                return result;
            }
        }
    }

    /// For work that has waited for a picture, and so shows that the device is well.
    pub fn note_finished_work(&mut self) {
        self.attempts = 0;
    }

    /// Spends `bytes` on the uploads that have begun, oldest first. One that fails is an event, not an error.
    pub fn advance_uploads(&mut self, scene: &mut Scene, mut bytes: u64) -> Result<()> {
        while let Some(&(model, _)) = scene.candidates.first().filter(|_| bytes > 0) {
            match self.run(scene, |gpu, scene| gpu.advance_upload(scene, model, &mut bytes)) {
                Ok(false) => break,
                Ok(true) => self.events.push(Event::ModelReady(model)),
                Err(error) if self.gpu.is_none() => return Err(error),
                Err(error) => {
                    scene.candidates.remove(0);
                    self.events.push(Event::ModelRejected { model, error });
                }
            }
        }
        Ok(())
    }

    pub fn inject_loss(&mut self) {
        if let Some(gpu) = &self.gpu {
            gpu.device.inject_loss();
            self.attempts = 0;
        }
    }

    /// One attempt, on the caller's word, which also gives the policy its attempts back.
    pub fn recover(&mut self, scene: &Scene) -> Result<()> {
        self.notice_loss();
        self.attempts = 0;
        if self.is_hosted { self.recover_by_policy(scene) } else { self.attempt(scene, None) }
    }

    /// The host may have seen the loss first, so the present device goes either way.
    pub fn recover_on(&mut self, scene: &Scene, host: HostDevice) -> Result<()> {
        self.inject_loss();
        self.notice_loss();
        (self.is_hosted, self.attempts) = (true, 0);
        self.attempt(scene, Some(host))
    }

    fn notice_loss(&mut self) {
        let Some((gpu, loss)) = self.gpu.as_ref().and_then(|gpu| Some((gpu, gpu.device.loss()?))) else { return };
        self.events.push(Event::DeviceLost(loss.clone()));
        self.lost = Some(Lost { loss, successor: gpu.device.successor(), noticed: Instant::now() });
        // The new device may need every byte that the old one held.
        self.gpu = None;
    }

    fn recover_by_policy(&mut self, scene: &Scene) -> Result<()> {
        let mut last_failure = None;
        while !self.is_hosted && self.attempts < self.options.recovery.attempts() {
            back_off(self.attempts);
            match self.attempt(scene, None) {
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

    fn attempt(&mut self, scene: &Scene, host: Option<HostDevice>) -> Result<()> {
        let Some(lost) = &mut self.lost else { return Ok(()) };
        self.attempts += 1;
        let opened = match host {
            Some(host) => lost.successor.open_on_host(host, &self.options.device),
            None => lost.successor.open(&self.options.device),
        };
        let built = opened
            .map_err(Error::from)
            .and_then(|(device, queue)| DeviceState::new(device, queue, &self.options, &self.bundle, scene));
        let mut gpu = built.inspect_err(|error| {
            self.events.push(Event::RecoveryFailed { attempt: self.attempts, reason: error.to_string() });
        })?;
        gpu.queue.set_timing(self.timing);
        self.info = gpu.device.info().clone();
        let (device, duration) = (self.info.name.clone(), lost.noticed.elapsed());
        self.events.push(Event::Recovered { device, attempts: self.attempts, duration });
        (self.gpu, self.lost) = (Some(gpu), None);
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
