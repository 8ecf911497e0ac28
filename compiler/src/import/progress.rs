//! Tells the caller how far an import has come.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// How far one stage of an import has come. Each stage starts with `done` at zero, and ends with it at `total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// In order: `reading`, `images`, `meshes`, `detail` if they are simplified, `paging` if the result is paged, and
    /// `validating`.
    pub stage: &'static str,
    /// Items finished.
    pub done: u64,
    /// Items in this stage; may be zero.
    pub total: u64,
}

#[derive(Clone, Default)]
pub struct Listener(pub Option<Arc<dyn Fn(Progress) + Send + Sync>>);

impl Listener {
    /// Announces a stage, and returns what to call as each of its items is finished.
    pub fn stage(&self, stage: &'static str, total: usize) -> impl Fn() + Sync {
        let progress = Progress { stage, done: 0, total: total as u64 };
        self.0.iter().for_each(|listener| listener(progress));
        let progress = Mutex::new(progress);
        move || {
            let Some(listener) = &self.0 else { return };
            // Held through the call, so that counts arrive in order.
            let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
            progress.done += 1;
            listener(*progress);
        }
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
