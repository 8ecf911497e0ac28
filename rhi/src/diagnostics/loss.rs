//! What is known about a lost device.

use std::fmt;

use crate::Device;

/// How a device was lost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loss {
    /// The call that first reported it.
    pub call: &'static str,
    /// The pass that the device was running, if the driver keeps checkpoints. Otherwise the one being recorded, or
    /// else the last one submitted.
    pub pass: Option<&'static str>,
    /// The driver's description of the fault, with addresses, if it has `VK_EXT_device_fault`.
    pub fault: Option<String>,
    /// Whether it was asked for, and the device is really sound.
    pub injected: bool,
}

impl Loss {
    pub(crate) fn new(call: &'static str, injected: bool) -> Self {
        Self { call, pass: None, fault: None, injected }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = if self.injected { " (injected)" } else { "" };
        write!(formatter, "the device was lost{how}, first noticed in {}", self.call)?;
        if let Some(pass) = self.pass {
            write!(formatter, ", at pass \"{pass}\"")?;
        }
        self.fault.as_ref().map_or(Ok(()), |fault| write!(formatter, "; the driver says: {fault}"))
    }
}

impl Device {
    /// Has the device behave as lost from now on. Work already submitted still runs, and teardown waits for it.
    #[doc(hidden)]
    pub fn inject_loss(&self) {
        self.context.calls.latch(self.context.explain(Loss::new("inject_loss", true)));
    }

    /// How the device was lost, once a call has noticed.
    pub fn loss(&self) -> Option<Loss> {
        self.context.calls.loss().cloned()
    }
}
