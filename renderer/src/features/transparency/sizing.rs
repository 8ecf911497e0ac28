//! How large a view's pool of fragments is, and how many rounds its frame records.
//!
//! A frame is recorded before its fragments are counted, and a count has no useful worst case. So the pool follows what
//! earlier frames reported, and further rounds are recorded in case it is too small. One that is not needed costs a few
//! empty dispatches. There are more of them while the last report may no longer tell what is in view, and while
//! something transparent is so close that it could fill the view from one frame to the next.

use dapple_rhi::FRAMES_IN_FLIGHT;
use dapple_shaders::limits::POOL_FILL_PERCENT;
use glam::Vec3;

use crate::features::visibility::FragmentDemand;

/// Rounds beyond those that the last report asks for.
const SPARE_ROUNDS: u64 = 2;
pub(super) const SPARE_ROUNDS_IN_DOUBT: u64 = 16;
/// The layers over the whole view that each cluster of a close object is taken to add: a front and a back.
const LAYERS_OF_A_CLUSTER: u64 = 2;
const MOST_ROUNDS: u64 = 1_024;
const LEAST_CAPACITY: u64 = 4_096;
/// A pool is made smaller once it has been four times too large for this many frames.
const FRAMES_TO_SHRINK: u32 = 120;
/// The cosine of five degrees. A camera that turns further in one frame soon shows other things.
const SLOW_TURN: f32 = 0.996;

/// What decides, by and large, how many fragments a view has.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub transparent_clusters: u64,
    /// Those of objects that are so large or so close that they could fill the view, whichever way it faces.
    pub close_clusters: u64,
    pub position: Vec3,
    pub forward: Vec3,
    pub scene_radius: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sizing {
    /// `None` after a cut.
    outlook: Option<Outlook>,
    frames_in_doubt: u32,
    frames_too_large: u32,
}

/// What bounds a pool's capacity.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub pixels: u64,
    pub held: u64,
    /// The most that may be taken for speed.
    pub affordable: u64,
}

impl Outlook {
    fn is_like(self, earlier: Self) -> bool {
        self.transparent_clusters <= earlier.transparent_clusters + earlier.transparent_clusters / 4
            && self.forward.dot(earlier.forward) >= SLOW_TURN
            && self.position.distance(earlier.position) <= self.scene_radius / 16.0
    }
}

impl Sizing {
    /// The next frame owes nothing to earlier ones.
    pub fn forget_frames(&mut self) {
        self.outlook = None;
    }

    /// `is_counted` if the report is of this very frame.
    pub fn advance(&mut self, outlook: Outlook, is_counted: bool) {
        self.frames_in_doubt = match self.outlook.replace(outlook) {
            _ if is_counted => 0,
            Some(earlier) if outlook.is_like(earlier) => self.frames_in_doubt.saturating_sub(1),
            _ => FRAMES_IN_FLIGHT as u32 + 1,
        };
    }

    pub fn capacity(&mut self, demand: FragmentDemand, Limits { pixels, held, affordable }: Limits) -> u64 {
        // A tile is never split among rounds, so only if it is small beside the pool do they fill that well enough.
        let needed = (u64::from(demand.fullest_tile) * 100).div_ceil(u64::from(100 - POOL_FILL_PERCENT));
        let wanted = (demand.count + demand.count / 2).max(pixels / 2).min(affordable).max(needed).max(LEAST_CAPACITY);
        self.frames_too_large = if held >= 4 * wanted { self.frames_too_large + 1 } else { 0 };
        let is_enough = held >= wanted.min(with_margin(demand)).max(needed).max(LEAST_CAPACITY);
        if is_enough && self.frames_too_large < FRAMES_TO_SHRINK { held } else { wanted }
    }

    pub fn rounds(&self, demand: FragmentDemand, capacity: u64, pixels: u64) -> u32 {
        let in_a_round = capacity * u64::from(POOL_FILL_PERCENT) / 100;
        let expected = match with_margin(demand) {
            count if count <= capacity => 1,
            count => count.div_ceil(in_a_round),
        };
        let spare = match self.outlook.filter(|_| self.frames_in_doubt == 0) {
            Some(outlook) => (outlook.close_clusters * LAYERS_OF_A_CLUSTER * pixels).div_ceil(in_a_round),
            None => u64::MAX,
        };
        let spare = spare.clamp(SPARE_ROUNDS, SPARE_ROUNDS_IN_DOUBT);
        // A pool that a budget keeps small is given as much room to spare, in proportion.
        (expected + spare.max(expected / 2)).min(MOST_ROUNDS) as u32
    }
}

/// The room that a pool must have if it is not to grow.
pub(super) fn with_margin(demand: FragmentDemand) -> u64 {
    demand.count + demand.count / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    const STILL: Outlook = Outlook {
        transparent_clusters: 100,
        close_clusters: 0,
        position: Vec3::ZERO,
        forward: Vec3::Z,
        scene_radius: 16.0,
    };

    fn demand(count: u64) -> FragmentDemand {
        FragmentDemand { count, fullest_tile: 64 }
    }

    #[test]
    fn the_pool_grows_at_once_and_shrinks_only_after_a_while() {
        let mut sizing = Sizing::default();
        let mut held = 0;
        let mut next = |count| {
            held = sizing.capacity(demand(count), Limits { pixels: 20_000, held, affordable: u64::MAX });
            held
        };
        assert_eq!([0, 8_000, 100_000, 110_000].map(&mut next), [10_000, 10_000, 150_000, 150_000]);
        let lean: Vec<_> = (0..FRAMES_TO_SHRINK).map(|_| next(0)).collect();
        assert_eq!(lean[lean.len() - 2..], [150_000, 10_000]);
    }

    #[test]
    fn rounds_make_up_for_a_pool_that_cannot_grow() {
        let mut sizing = Sizing::default();
        let capacity = sizing.capacity(demand(1_000_000), Limits { pixels: 20_000, held: 0, affordable: 50_000 });
        assert_eq!(capacity, 50_000);
        assert!(u64::from(sizing.rounds(demand(1_000_000), capacity, 20_000)) * capacity * 3 / 4 >= 1_500_000);
    }

    #[test]
    fn a_sudden_change_brings_more_rounds_until_its_report_is_in() {
        let changes = [
            Outlook { forward: Vec3::X, ..STILL },
            Outlook { position: Vec3::X * 2.0, ..STILL },
            Outlook { transparent_clusters: 126, ..STILL },
        ];
        for changed in changes {
            let mut sizing = Sizing::default();
            sizing.advance(STILL, true);
            let rounds = [STILL, changed, changed, changed, changed, changed].map(|outlook| {
                sizing.advance(outlook, false);
                sizing.rounds(demand(0), 10_000, 20_000)
            });
            assert_eq!(rounds, [3, 17, 17, 17, 17, 3]);
        }
    }

    #[test]
    fn what_is_close_has_rounds_ready_for_it() {
        let rounds = [0, 1, 2, 1_000].map(|close_clusters| {
            let mut sizing = Sizing::default();
            sizing.advance(Outlook { close_clusters, ..STILL }, true);
            sizing.rounds(demand(0), 10_000, 20_000)
        });
        assert_eq!(rounds, [3, 7, 12, 17]);
    }
}
