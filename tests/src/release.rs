//! What is left on the device once every renderer is closed.

use std::iter::Sum;

use dapple::rhi::Outstanding;
use serde::{Deserialize, Serialize};

use crate::{Bound, Outcome};

pub(crate) const NAME: &str = "release";
pub(crate) const CLAIM: &str = "Every device, Vulkan object and byte that the checks took has been given back.";

/// The counts of one context, on either side of closing its renderers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Release {
    /// How many were open.
    pub renderers: usize,
    pub before: Held,
    pub after: Held,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Held {
    /// Devices, objects and bytes. A count that has gone below zero wraps, and must not cancel a leak.
    counts: [f64; 3],
    validation_messages: Vec<String>,
}

const COUNTED: [&str; 3] = ["devices", "Vulkan objects", "bytes"];

impl From<Outstanding> for Held {
    fn from(held: Outstanding) -> Self {
        let counts = [held.devices.into(), held.objects as f64, held.bytes as f64];
        Self { counts, validation_messages: held.validation_messages }
    }
}

impl Sum for Held {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.counts = std::array::from_fn(|index| all.counts[index] + part.counts[index]);
            all.validation_messages.extend(part.validation_messages);
            all
        })
    }
}

impl Release {
    /// The counts before closing are the control: they show that the counting works.
    pub fn judge(parts: &[Self], uncounted_processes: usize) -> Outcome {
        let before: Held = parts.iter().map(|part| part.before.clone()).sum();
        let after: Held = parts.iter().map(|part| part.after.clone()).sum();
        let control = if parts.iter().any(|part| part.renderers > 0) { Bound::MoreThan(0.0) } else { Bound::None };
        let mut outcome = Outcome::default();
        for (name, count) in COUNTED.into_iter().zip(after.counts) {
            outcome.measure(format!("{name} left"), count, Bound::Exactly(0.0));
        }
        for (name, count) in COUNTED.into_iter().zip(before.counts) {
            outcome.measure(format!("{name} held just before"), count, control);
        }
        outcome.measure("workers that ended without being counted", uncounted_processes as f64, Bound::Exactly(0.0));
        for message in after.validation_messages {
            outcome.require(format!("validation is silent (found {message})"), false);
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use dapple::rhi::{Category, Device};

    use crate::Context;

    #[test]
    fn one_buffer_that_is_kept_fails_the_release() {
        let mut context = Context::new(Default::default());
        let (device, queue) = Device::open(&context.own_options().device).unwrap();
        let kept = device.buffer("kept", Category::Scratch, 4096).unwrap();
        drop((device, queue));
        let outcome = context.release();
        let failed: Vec<_> = outcome.figures.iter().filter(|it| !it.passed()).map(|it| it.name.as_str()).collect();
        assert_eq!(failed, ["devices left", "Vulkan objects left", "bytes left"], "{outcome}");
        drop(kept);
        assert!(context.release().passed());
    }
}
