//! Counts memory before it is taken.

use std::fmt::Display;

use crate::limits::IMPORT_BYTES;
use crate::{Error, ErrorKind};

/// Charged on one thread, before parallel work starts, so that a refusal always names the same place.
pub struct Budget {
    limit: u64,
    spent: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(IMPORT_BYTES)
    }
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, spent: 0 }
    }

    pub fn charge(&mut self, bytes: u64, place: impl Display) -> Result<(), Error> {
        if bytes > self.limit - self.spent {
            let problem = format!(
                "it needs {bytes} bytes on top of {}, past the limit of {} GiB for one import",
                self.spent,
                self.limit >> 30
            );
            return Err(Error::new(ErrorKind::TooLarge, place, problem, "split the model, or shrink its images"));
        }
        self.spent += bytes;
        Ok(())
    }
}
