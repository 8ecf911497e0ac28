//! Whether more frames would bring more pages. They come only while frames are drawn, and a still picture is not.

use std::time::{Duration, Instant};

use dapple::rhi::FRAMES_IN_FLIGHT;

/// By then the first of some frames has said what it lacks.
const REPORTING_FRAMES: u32 = FRAMES_IN_FLIGHT as u32 + 2;
/// Where the pages do not fit, how long what is missing may fail to fall.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a frame's residency says.
#[derive(Clone, Copy)]
pub struct Lack {
    pub is_all_resident: bool,
    pub missing: u64,
    pub fits: bool,
}

impl From<dapple::Residency> for Lack {
    fn from(it: dapple::Residency) -> Self {
        Self { is_all_resident: it.resident == it.all, missing: it.missing, fits: it.needed <= it.room }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Coming,
    /// The picture has become sharper, and will not any further.
    Ended,
    Idle,
}

#[derive(Default)]
pub struct Arrivals {
    /// Since the picture last changed, or lacked less than before.
    calm_frames: u32,
    /// The least that has been missing since it changed, and since when.
    least: Option<(u64, Instant)>,
    has_lacked: bool,
}

impl Arrivals {
    /// Follows each frame. `is_still` if that had the scene and the view of the one before.
    pub fn follow(&mut self, lack: Lack, is_still: bool, now: Instant) -> Progress {
        self.calm_frames = self.calm_frames.saturating_add(1);
        if !is_still {
            (self.calm_frames, self.least) = (0, None);
        }
        if lack.missing > 0 && (lack.fits || self.least.is_none_or(|(least, _)| lack.missing < least)) {
            (self.calm_frames, self.least, self.has_lacked) = (0, Some((lack.missing, now)), true);
        }
        let may_fall = lack.missing > 0 && self.least.is_some_and(|(_, since)| now - since < PATIENCE);
        if !lack.is_all_resident && (may_fall || self.calm_frames < REPORTING_FRAMES) {
            Progress::Coming
        } else if is_still && std::mem::take(&mut self.has_lacked) {
            Progress::Ended
        } else {
            Progress::Idle
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Progress::*, *};

    /// The first frame, a tenth of a second after the one before, after which no more are wanted.
    fn end(fits: bool, missing: impl Fn(u32) -> u64) -> Option<(u32, Progress)> {
        let (mut arrivals, start) = (Arrivals::default(), Instant::now());
        let follow = |frame: u32| {
            let lack = Lack { is_all_resident: false, missing: missing(frame), fits };
            (frame, arrivals.follow(lack, frame > 0, start + Duration::from_millis(100) * frame))
        };
        (0..1000).map(follow).find(|(_, progress)| *progress != Coming)
    }

    #[test]
    fn frames_go_on_for_as_long_as_what_is_missing_can_fall() {
        assert_eq!(end(true, |_| 0), Some((REPORTING_FRAMES, Idle)));
        let slow = |frame| if (2..=500).contains(&frame) { 9 } else { 0 };
        assert_eq!(end(true, slow), Some((500 + REPORTING_FRAMES, Ended)));
        let crowded = |frame: u32| u64::from(100 - frame.min(40) + frame % 2);
        assert_eq!(end(false, crowded), Some((50, Ended)));
    }
}
