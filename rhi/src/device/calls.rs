//! The one place that Vulkan results go through.

use std::{panic::Location, sync::OnceLock};

use ash::{prelude::VkResult, vk};

use crate::{Error, Fault, Faults, Loss, diagnostics::faults::CallSite};

/// Makes fallible Vulkan calls, and remembers a loss: drivers need not report it twice.
pub(crate) struct Calls {
    pub faults: Faults,
    loss: OnceLock<Loss>,
}

impl Calls {
    pub fn new(faults: &Faults) -> Self {
        Self { faults: faults.clone(), loss: OnceLock::new() }
    }

    /// Runs `vulkan`, unless the device is already lost or a fault is due.
    #[track_caller]
    pub fn make<T>(&self, call: &'static str, vulkan: impl FnOnce() -> VkResult<T>) -> Result<T, Error> {
        self.make_explained(call, vulkan, |loss| loss)
    }

    /// As [`Self::make`], with `explain` adding what the device knows to a loss.
    #[track_caller]
    pub fn make_explained<T>(
        &self,
        call: &'static str,
        vulkan: impl FnOnce() -> VkResult<T>,
        explain: impl FnOnce(Loss) -> Loss,
    ) -> Result<T, Error> {
        self.check_loss()?;
        let fault = self.faults.intercept(CallSite { call, location: Location::caller() });
        let result = match fault {
            None => vulkan(),
            Some(Fault::OutOfMemory) => Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
            Some(Fault::DeviceLost) => Err(vk::Result::ERROR_DEVICE_LOST),
        };
        result.map_err(|result| match result {
            vk::Result::ERROR_DEVICE_LOST => self.latch(explain(Loss::new(call, fault.is_some()))),
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_POOL_MEMORY => Error::OutOfMemory { what: call.to_owned(), bytes: 0 },
            result => Error::Vulkan { call, result },
        })
    }

    /// Marks the device as lost. Only the first loss is kept.
    pub fn latch(&self, loss: Loss) -> Error {
        Error::DeviceLost { call: self.loss.get_or_init(|| loss).call }
    }

    pub fn loss(&self) -> Option<&Loss> {
        self.loss.get()
    }

    pub fn check_loss(&self) -> Result<(), Error> {
        self.loss().map_or(Ok(()), |loss| Err(Error::DeviceLost { call: loss.call }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_is_latched_and_other_failures_are_not() {
        let calls = Calls::new(&Faults::default());
        let fail = |call, result| calls.make::<()>(call, || Err(result));
        assert!(matches!(fail("a", vk::Result::ERROR_OUT_OF_HOST_MEMORY), Err(Error::OutOfMemory { .. })));
        assert!(matches!(fail("b", vk::Result::ERROR_UNKNOWN), Err(Error::Vulkan { call: "b", .. })));
        assert!(calls.make("c", || Ok(())).is_ok());
        assert!(matches!(fail("d", vk::Result::ERROR_DEVICE_LOST), Err(Error::DeviceLost { call: "d" })));
        assert!(matches!(calls.make("e", || Ok(())), Err(Error::DeviceLost { call: "d" })));
        assert!(calls.loss().is_some_and(|loss| !loss.injected));
    }

    #[test]
    fn faults_count_their_own_calls_and_do_not_run_them() {
        let faults = Faults::default();
        let calls = Calls::new(&faults);
        let round = || {
            let mut ran = [false; 2];
            let here = calls.make("same", || Ok(std::mem::replace(&mut ran[0], true)));
            let there = calls.make("same", || Ok(std::mem::replace(&mut ran[1], true)));
            assert_eq!(ran, [here.is_ok(), there.is_ok()]);
            ran
        };
        faults.record(true);
        round();
        faults.record(false);
        let sites = faults.take_recorded();
        faults.fail_call(2, Fault::OutOfMemory);
        faults.fail_at(sites[1], 2, Fault::OutOfMemory);
        faults.fail_call(6, Fault::DeviceLost);
        assert_eq!([round(), round(), round()], [[true, true], [false, true], [true, false]]);
        assert_eq!(faults.disarm(), sites);
        assert_eq!(round(), [true; 2]);
        assert!(faults.take_recorded().is_empty() && faults.disarm().is_empty());
    }
}
