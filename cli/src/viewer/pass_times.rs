//! Pass times, averaged so that they can be read.

use std::collections::VecDeque;

use dapple::SubmitTimings;
use dapple_bench::sum_by_name;

const SUBMITS: usize = 30;

#[derive(Default)]
pub struct PassTimes(VecDeque<SubmitTimings>);

impl PassTimes {
    pub fn add(&mut self, timings: Vec<SubmitTimings>) {
        self.0.extend(timings);
        self.0.drain(..self.0.len().saturating_sub(SUBMITS));
    }

    /// Each pass's milliseconds in a mean picture of so many samples, in the order in which they ran.
    pub fn means(&self, samples: u32) -> Vec<(&'static str, f64)> {
        // A sample is a submit, and so are uploads and presenting. Samples go first, so that the rows keep their places.
        let (drawn, others): (Vec<_>, Vec<_>) =
            self.0.iter().map(|submit| &submit.passes).partition(|passes| passes.iter().any(|it| it.0 == "shade"));
        let share = f64::from(samples) / drawn.len().max(1) as f64;
        let sums = sum_by_name(drawn.into_iter().rev().chain(others).flatten().copied());
        sums.into_iter().map(|pass| (pass.name, pass.ms * share)).collect()
    }
}
