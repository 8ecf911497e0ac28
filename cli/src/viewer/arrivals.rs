//! Whether more frames would bring more pages. They come only while frames are drawn, and a still picture is not.

/// By then frames have said what they lack, and what earlier ones asked for has made room for it.
const REPORTING_FRAMES: u32 = 12;

/// What a frame's residency says.
#[derive(Clone, Copy)]
pub struct Lack {
    pub is_all_resident: bool,
    pub has_coming: bool,
}

impl From<dapple::Residency> for Lack {
    fn from(it: dapple::Residency) -> Self {
        Self { is_all_resident: it.resident == it.all, has_coming: it.coming > 0 }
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
    /// Since the picture last changed, or had pages coming.
    calm_frames: u32,
    has_lacked: bool,
}

impl Arrivals {
    /// Follows each frame. `is_still` if that had the scene and the view of the one before.
    pub fn follow(&mut self, lack: Lack, is_still: bool) -> Progress {
        self.calm_frames = if is_still && !lack.has_coming { self.calm_frames.saturating_add(1) } else { 0 };
        self.has_lacked |= lack.has_coming;
        if !lack.is_all_resident && self.calm_frames < REPORTING_FRAMES {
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

    /// The first frame after which no more are wanted.
    fn end(has_coming: impl Fn(u32) -> bool) -> Option<(u32, Progress)> {
        let mut arrivals = Arrivals::default();
        let lack = |frame| Lack { is_all_resident: false, has_coming: has_coming(frame) };
        (0..1000).map(|frame| (frame, arrivals.follow(lack(frame), frame > 0))).find(|(_, it)| *it != Coming)
    }

    #[test]
    fn frames_go_on_for_as_long_as_pages_are_coming() {
        assert_eq!(end(|_| false), Some((REPORTING_FRAMES, Idle)));
        assert_eq!(end(|frame| (2..=500).contains(&frame)), Some((500 + REPORTING_FRAMES, Ended)));
    }
}
