//! How far the CPU may run ahead of the device.
//!
//! Submits are grouped into units. A frame is one unit however many submits it takes, and a submit outside any frame is
//! a unit by itself. A recording waits only for the unit [`FRAMES_IN_FLIGHT`] before its own.

use std::collections::VecDeque;

/// How many [frames](crate::Queue::start_frame) may be unfinished, the one being recorded included, before
/// [`Queue::begin`](crate::Queue::begin) blocks. A submit outside any frame counts as one.
pub const FRAMES_IN_FLIGHT: usize = 3;

/// A frame closes after this many submits. Work that follows a frame, such as loading a level, would otherwise join it,
/// never wait, and hold command buffers and staging memory without bound.
pub const MOST_FRAME_SUBMITS: u32 = 32;
/// It closes too once it has uploaded and read back this much.
const MOST_FRAME_STAGED_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct Pacing {
    /// The last submit of each of the latest closed units, oldest first.
    closed: VecDeque<u64>,
    /// Whether submits join `current`, rather than each closing it.
    is_frame_open: bool,
    /// `None` until the unit has a submit.
    current: Option<Unit>,
}

/// Submits that are waited for together.
pub(crate) struct Unit {
    /// The timeline value that the device had passed when the unit's first recording began.
    pub completed_at_start: u64,
    last_submit: u64,
    submits: u32,
    staged_bytes: u64,
}

impl Pacing {
    /// The submit that must have finished before another recording begins; 0 for none.
    pub fn must_finish(&self) -> u64 {
        self.closed.len().checked_sub(FRAMES_IN_FLIGHT).map_or(0, |index| self.closed[index])
    }

    /// Opens a frame, and returns the one before if this closes it.
    pub fn start_frame(&mut self) -> Option<Unit> {
        let closed = self.close();
        self.is_frame_open = true;
        closed
    }

    /// Counts a submit that began with the timeline at `completed`, and returns its unit if this closes it.
    pub fn add_submit(&mut self, value: u64, staged_bytes: u64, completed: u64) -> Option<Unit> {
        let empty = Unit { completed_at_start: completed, last_submit: value, submits: 0, staged_bytes: 0 };
        let unit = self.current.get_or_insert(empty);
        unit.last_submit = value;
        unit.submits += 1;
        unit.staged_bytes += staged_bytes;
        self.is_frame_open &= unit.submits < MOST_FRAME_SUBMITS && unit.staged_bytes < MOST_FRAME_STAGED_BYTES;
        if self.is_frame_open { None } else { self.close() }
    }

    fn close(&mut self) -> Option<Unit> {
        let unit = self.current.take()?;
        if self.closed.len() == FRAMES_IN_FLIGHT {
            self.closed.pop_front();
        }
        self.closed.push_back(unit.last_submit);
        Some(unit)
    }
}
