//! The arithmetic of timing.

use std::{ops::RangeInclusive, time::Duration};

/// The least change in a frame time that is believed: two runs differ by more than the rounds of one show.
const FLOOR: f64 = 0.05;
/// The same, where a time has no measured noise.
const UNMEASURED_FLOOR: f64 = 0.10;

/// The share by which two frame times may differ by chance, given the [`noise`](crate::Timings::noise) of each, and the
/// share that the machine's drift between them could add.
///
/// It is the sum of the noises compounded with that, and at least 5%; at least 10% if either noise is unknown.
pub fn tolerance(noises: [Option<f64>; 2], from_drift: f64) -> f64 {
    let floor = if noises.contains(&None) { UNMEASURED_FLOOR } else { FLOOR };
    let noise: f64 = noises.iter().flatten().sum();
    (noise + from_drift + noise * from_drift).max(floor)
}

pub(crate) fn median_and_noise(rounds: &[f64]) -> (f64, Option<f64>) {
    let median = percentile(&sorted(rounds), 50).unwrap_or_default();
    let range = range(rounds).filter(|_| rounds.len() > 1);
    (median, range.map(|range| (range.end() - range.start()) / median))
}

/// One disturbed timing would hide any regression, so the slowest is left out where it can be spared.
pub(crate) fn range(times: &[f64]) -> Option<RangeInclusive<f64>> {
    match sorted(times)[..] {
        [fastest, _, .., slow, _] | [fastest, .., slow] => Some(fastest..=slow),
        [only] => Some(only..=only),
        [] => None,
    }
}

pub(crate) fn sorted(times: &[f64]) -> Vec<f64> {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// By nearest rank.
pub(crate) fn percentile(sorted: &[f64], percent: usize) -> Option<f64> {
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

/// It halves, so that runs of about the same speed mostly time the same frames.
pub(crate) fn frames_within(limit: Duration, frame_time: Duration, fewest: u32, most: u32) -> u32 {
    let mut frames = most;
    while frames > fewest && frame_time.saturating_mul(frames) > limit {
        frames = (frames / 2).max(fewest);
    }
    frames
}

pub(crate) fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let sorted: Vec<f64> = (1..=200).map(f64::from).collect();
        assert_eq!([percentile(&sorted, 50), percentile(&sorted, 99)], [Some(100.0), Some(198.0)]);
        assert_eq!([percentile(&sorted[..3], 50), percentile(&sorted[..3], 99)], [Some(2.0), Some(3.0)]);
        assert_eq!(percentile(&[], 50), None);
    }

    #[test]
    fn noise_is_the_range_of_the_rounds_less_one_disturbance() {
        assert_eq!(median_and_noise(&[8.0]), (8.0, None));
        assert_eq!(median_and_noise(&[10.0, 8.0]), (8.0, Some(0.25)));
        assert_eq!(median_and_noise(&[11.0, 7.0, 8.0]), (8.0, Some(0.5)));
        assert_eq!(median_and_noise(&[8.0, 90.0, 7.0, 9.0, 7.5]), (8.0, Some(0.25)));
    }

    #[test]
    fn slow_frames_are_halved_until_they_fit() {
        let fit = |ms, most| frames_within(Duration::from_secs(1), Duration::from_millis(ms), 8, most);
        assert_eq!([fit(2, 120), fit(10, 120), fit(40, 120), fit(900, 120), fit(900, 3)], [120, 60, 15, 8, 3]);
    }
}
