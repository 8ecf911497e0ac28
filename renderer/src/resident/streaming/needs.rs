//! Sums up what has been asked for, and what room there is for it.

use std::hash::BuildHasher;

use dapple_rhi::Device;
use foldhash::fast::FixedState;

use super::{
    Streaming,
    units::{Asker, NEEDED, State},
};

/// What is kept free is this share of what the rest of the renderer leaves, within the range below. It is for staging,
/// for images that are being replaced, for gaps in blocks, and for work lists to grow.
const RESERVED_SHARE: u64 = 8;
const RESERVED_BYTES: std::ops::RangeInclusive<u64> = 2 << 20..=256 << 20;
/// The room is rounded down to so many bits, so that a table which happens to be a little larger seldom changes it.
const ROOM_BITS: u32 = 5;
/// Enough for every urgency at every priority.
const RANKS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// For all units together.
    pub bytes: u64,
    pub reserved: u64,
}

/// What the latest pictures have asked for, with all that is pinned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    pub bytes: u64,
    /// What of that could be there, and is not.
    pub missing_bytes: u64,
    /// What they asked for and cannot have, since it could not be read. It is in neither of the above.
    pub failed_bytes: u64,
    /// By how many octaves they are too coarse for what is missing.
    pub missing_octaves: u32,
    /// Equal where the cameras have asked for the same.
    pub fingerprint: u64,
    /// What pinned models take and lack, and then the others' units by how far their rank is above the least.
    pinned: Share,
    by_rank: [Share; RANKS],
}

#[derive(Clone, Copy, Default)]
struct Share {
    bytes: u64,
    missing_bytes: u64,
}

/// What live frames aim for.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// `None` if all that is needed has room.
    pub least_rank: Option<u32>,
    pub missing_bytes: u64,
}

impl Needs {
    /// Only whole ranks, since a part of one would be a patchwork that is shuffled with every move of the camera.
    pub fn within(&self, room: u64) -> Aim {
        let Share { mut bytes, mut missing_bytes } = self.pinned;
        for (above, share) in self.by_rank.iter().enumerate().rev() {
            bytes += share.bytes;
            if bytes > room {
                return Aim { least_rank: Some(NEEDED + above as u32 + 1), missing_bytes };
            }
            missing_bytes += share.missing_bytes;
        }
        Aim { least_rank: None, missing_bytes }
    }
}

impl Streaming {
    pub fn room(&self, device: &Device) -> Room {
        let held: u64 = self.models.values().map(|model| model.held_bytes()).sum();
        let left = device.room().saturating_add_unsigned(held).max(0) as u64;
        let reserved = (left / RESERVED_SHARE).clamp(*RESERVED_BYTES.start(), *RESERVED_BYTES.end());
        let bytes = left.saturating_sub(reserved + self.unusable_bytes);
        let shift = bytes.checked_ilog2().unwrap_or(0).saturating_sub(ROOM_BITS);
        Room { bytes: bytes >> shift << shift, reserved }
    }

    pub fn needs(&self) -> Needs {
        let (mut needs, horizon) = (Needs::default(), self.horizon);
        for (id, model) in &self.models {
            let units = &model.units;
            let own = FixedState::default().hash_one((id, model.coarsening, units.priority, units.is_pinned));
            if units.is_pinned {
                needs.pinned.bytes += units.bytes.all - units.bytes.failed;
                needs.pinned.missing_bytes += units.bytes.all - units.bytes.failed - units.bytes.resident;
            }
            for &unit in units.asked() {
                let Some(urgency) = units.need(unit, horizon) else { continue };
                let (state, size) = (units.state(unit), units.size(unit));
                let unpinned = if units.is_pinned || state == State::Failed { 0 } else { size };
                let share = &mut needs.by_rank[((urgency + units.priority) as usize).min(RANKS - 1)];
                share.bytes += unpinned;
                needs.failed_bytes += if state == State::Failed { size } else { 0 };
                if matches!(state, State::Absent | State::Loading) {
                    share.missing_bytes += unpinned;
                    needs.missing_octaves = needs.missing_octaves.max(urgency + 1);
                }
                if units.is_asked_by(unit, Asker::Camera, horizon) {
                    needs.fingerprint = needs.fingerprint.wrapping_add(FixedState::default().hash_one((own, unit)));
                }
            }
        }
        for share in needs.by_rank.into_iter().chain([needs.pinned]) {
            needs.bytes += share.bytes;
            needs.missing_bytes += share.missing_bytes;
        }
        needs
    }
}
