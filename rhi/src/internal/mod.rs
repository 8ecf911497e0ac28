//! What Dapple's own crates, command and tests need from this crate. It is no part of the API, and may change in any
//! release.

pub(crate) mod files;

pub use files::{WRITING_FILES, write_atomically};

use crate::Error;
pub use crate::{diagnostics::faults::CallSite, resource::safe_math::for_moltenvk};

/// The error for a list of devices of which none is usable. Each line is a device and what it lacks.
pub fn no_usable_device(found: Vec<String>) -> Error {
    Error::NoDevice { requested: None, found }
}
