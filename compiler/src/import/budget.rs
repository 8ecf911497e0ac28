//! Counts memory before it is taken.

use std::fmt::Display;

use crate::limits::IMPORT_BYTES;
use crate::{Error, ErrorKind};

/// Charged on one thread, before parallel work starts, so that a refusal always names the same place.
#[derive(Default)]
pub struct Budget {
    spent: u64,
}

impl Budget {
    pub fn charge(&mut self, bytes: u64, place: impl Display) -> Result<(), Error> {
        if bytes > IMPORT_BYTES - self.spent {
            let problem = format!(
                "it needs {bytes} bytes on top of {}, past the limit of {} GiB for one import",
                self.spent,
                IMPORT_BYTES >> 30
            );
            return Err(Error::new(ErrorKind::TooLarge, place, problem, "split the model, or shrink its images"));
        }
        self.spent += bytes;
        Ok(())
    }
}
