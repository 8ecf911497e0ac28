//! The one place that Vulkan results go through.

use std::sync::OnceLock;

use ash::{prelude::VkResult, vk};

use crate::Error;

/// Makes fallible Vulkan calls, and remembers a loss: drivers need not report it twice.
#[derive(Default)]
pub(crate) struct Calls {
    lost_in: OnceLock<&'static str>,
}

impl Calls {
    /// Runs `vulkan`, unless the device is already lost.
    pub fn make<T>(&self, call: &'static str, vulkan: impl FnOnce() -> VkResult<T>) -> Result<T, Error> {
        self.check_loss()?;
        vulkan().map_err(|result| match result {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { call: self.lost_in.get_or_init(|| call) },
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_POOL_MEMORY => Error::OutOfMemory { what: call.to_owned(), bytes: 0 },
            result => Error::Vulkan { call, result },
        })
    }

    pub fn check_loss(&self) -> Result<(), Error> {
        self.lost_in.get().map_or(Ok(()), |call| Err(Error::DeviceLost { call }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_is_latched_and_other_failures_are_not() {
        let calls = Calls::default();
        let fail = |call, result| calls.make::<()>(call, || Err(result));
        assert!(matches!(fail("a", vk::Result::ERROR_OUT_OF_HOST_MEMORY), Err(Error::OutOfMemory { .. })));
        assert!(matches!(fail("b", vk::Result::ERROR_UNKNOWN), Err(Error::Vulkan { call: "b", .. })));
        assert!(calls.make("c", || Ok(())).is_ok());
        assert!(matches!(fail("d", vk::Result::ERROR_DEVICE_LOST), Err(Error::DeviceLost { call: "d" })));
        assert!(matches!(calls.make("e", || Ok(())), Err(Error::DeviceLost { call: "d" })));
    }
}
