//! What happens between a caller's calls, or within one that still succeeds.

use std::{collections::VecDeque, fmt, time::Duration};

use crate::{Error, Loss, ModelId};

/// A caller that never looks must not leak.
const KEPT_EVENTS: usize = 1024;

/// From [`Renderer::take_events`](crate::Renderer::take_events).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The device was lost, with the pass that was running and whatever the driver says of the fault.
    DeviceLost(Loss),
    /// One attempt to replace it failed.
    #[non_exhaustive]
    RecoveryFailed {
        /// Counted from 1.
        attempt: u32,
        /// Why, as text, since the last attempt's error also goes to the caller.
        reason: String,
    },
    /// A new device holds the scene.
    #[non_exhaustive]
    Recovered {
        /// Its name: another, if the physical device had gone.
        device: String,
        /// How many attempts it took.
        attempts: u32,
        /// From noticing the loss until every model had been submitted again.
        duration: Duration,
    },
    /// A model that was uploaded over several frames has been swapped in.
    ModelReady(ModelId),
    /// Such an upload failed. The model keeps the contents that it had.
    #[non_exhaustive]
    ModelRejected {
        /// The model.
        model: ModelId,
        /// Why.
        error: Error,
    },
    /// A page could not be read, or was not what its artifact says. The coarser data stays in the picture, and the page is
    /// not tried again until [`retry_pages`](crate::Renderer::retry_pages) or a recovery.
    #[non_exhaustive]
    PageFailed {
        /// Whose it is.
        model: ModelId,
        /// It names the file and the page.
        error: Error,
    },
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeviceLost(loss) => loss.fmt(f),
            Self::RecoveryFailed { attempt, reason } => write!(f, "attempt {attempt} to recover failed: {reason}"),
            Self::Recovered { device, duration, .. } => {
                write!(f, "recovered on {device} in {} ms", duration.as_millis())
            }
            Self::ModelReady(_) => f.write_str("a model is ready"),
            Self::ModelRejected { error, .. } => write!(f, "a model was rejected: {error}"),
            Self::PageFailed { error, .. } => error.fmt(f),
        }
    }
}

#[derive(Default)]
pub(crate) struct Events(VecDeque<Event>);

impl Events {
    pub fn push(&mut self, event: Event) {
        if self.0.len() == KEPT_EVENTS {
            self.0.pop_front();
        }
        self.0.push_back(event);
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.0).into()
    }
}
