//! What can go wrong.

use ash::vk;

use crate::{LedgerReport, memory::over_budget};

/// Why a call failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No Vulkan library could be loaded.
    #[error("no Vulkan loader was found ({reason}); install libvulkan1 and a driver, or on macOS MoltenVK")]
    #[non_exhaustive]
    NoLoader {
        /// What was tried, and what the system said.
        reason: String,
    },
    /// No device can run Dapple, or none is the one asked for.
    #[error("{}", describe_no_device(.requested.as_deref(), .found))]
    #[non_exhaustive]
    NoDevice {
        /// The index or name that was asked for.
        requested: Option<String>,
        /// One line for each device: its index, its name and what it lacks.
        found: Vec<String>,
    },
    /// Validation was asked for, and its layer is not installed.
    #[error("the Khronos validation layer is not installed; install vulkan-validationlayers or the Vulkan SDK")]
    ValidationUnavailable,
    /// The validation layer reported errors or warnings.
    #[error("Vulkan validation failed:\n{}", .messages.join("\n"))]
    #[non_exhaustive]
    Validation {
        /// The messages, oldest first.
        messages: Vec<String>,
    },
    /// Host or device memory ran out.
    #[error("out of memory for {what}{}", if *.bytes > 0 { format!(" ({} bytes)", .bytes) } else { String::new() })]
    #[non_exhaustive]
    OutOfMemory {
        /// The resource's name, or the Vulkan call.
        what: String,
        /// How much was asked for; zero when only the driver knows.
        bytes: u64,
    },
    /// Memory was refused before it was taken. Nothing has changed, and the device goes on working.
    #[error("{}", over_budget::describe(.what, *.asked, *.limit, *.by_driver, .ledger))]
    #[non_exhaustive]
    OverBudget {
        /// What the memory was for.
        what: String,
        /// How many bytes were asked for.
        asked: u64,
        /// The most that may be held.
        limit: u64,
        /// Whether the limit is the driver's rather than the caller's.
        by_driver: bool,
        /// What held the rest.
        ledger: Box<LedgerReport>,
    },
    /// The device is lost. Every later call fails the same way: drop everything and open another.
    #[error("the device was lost, first noticed in {call}")]
    #[non_exhaustive]
    DeviceLost {
        /// The Vulkan call that first reported it.
        call: &'static str,
    },
    /// A Vulkan call failed in some other way.
    #[error("{call} failed with {result:?}")]
    #[non_exhaustive]
    Vulkan {
        /// The Vulkan call.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
    /// Pictures cannot be shown in this window.
    #[error("cannot present to the window: {reason}")]
    #[non_exhaustive]
    Window {
        /// Why not.
        reason: String,
    },
    /// The caller broke a rule of this API, or asked for more than the device's limits.
    #[error("misuse of the Vulkan layer: {0}")]
    Misuse(String),
}

impl Error {
    /// Says that `bytes` could not be had for `what`.
    pub fn out_of_memory(what: impl Into<String>, bytes: u64) -> Self {
        Self::OutOfMemory { what: what.into(), bytes }
    }

    /// Whether memory ran out or was refused by a budget.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::OutOfMemory { .. } | Self::OverBudget { .. })
    }

    /// Whether the device is lost.
    pub fn is_device_lost(&self) -> bool {
        matches!(self, Self::DeviceLost { .. })
    }

    /// Whether there is no device to work with at all.
    pub fn is_no_device(&self) -> bool {
        matches!(self, Self::NoLoader { .. } | Self::NoDevice { .. })
    }
}

fn describe_no_device(requested: Option<&str>, found: &[String]) -> String {
    if found.is_empty() {
        return "no Vulkan device was found; install your GPU's driver, or mesa-vulkan-drivers to draw in software"
            .to_owned();
    }
    let problem = match requested {
        Some(requested) => format!("no usable Vulkan device matches \"{requested}\""),
        None => "no Vulkan device has what Dapple needs".to_owned(),
    };
    format!("{problem}; the devices are:\n  {}", found.join("\n  "))
}

/// Returns [`Error::Misuse`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Misuse(format!($($message)+)));
        }
    };
}
pub(crate) use require;
