//! Decides how much of each shadow map a frame draws.
//!
//! A map that is drawn whole can be kept until its light or a caster in its view changes. One that is drawn only where
//! the camera's pixels will read it costs much less, but is of no use to another frame. So a map is drawn in part once
//! it has been changing for some frames, and whole again when it comes to rest.

use dapple_shaders::shared;

use super::caster_log::CasterLog;
use crate::Raster;

/// A map that has changed in this many frames in a row is expected to change in the next.
const DYNAMIC_AFTER: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Redraw {
    Nothing,
    ForReceivers,
    Whole,
}

#[derive(Clone, Copy)]
pub(crate) struct Decision {
    pub extent: Redraw,
    changes_in_a_row: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// Whether what an earlier frame drew may be used.
    pub may_keep: bool,
    pub may_draw_part: bool,
    /// A change to these draws every map again, so that what they are meant to test is tested.
    pub settings: (Raster, bool),
}

/// What some maps hold, in order.
#[derive(Default)]
pub(crate) struct ShadowCache {
    held: Vec<(shared::View, Decision)>,
    settings: Option<(Raster, bool)>,
    caster_revision: u64,
}

impl ShadowCache {
    pub fn decide<'a>(
        &'a self,
        views: impl Iterator<Item = &'a shared::View>,
        casters: &CasterLog,
        rules: Rules,
    ) -> Vec<Decision> {
        let decide = |(index, view): (usize, &shared::View)| {
            // A change of shading mode starts afresh, so that it never needs another pipeline.
            let held = self.held.get(index).filter(|(held, _)| held.wobbles == view.wobbles);
            let held = held.filter(|_| self.settings == Some(rules.settings));
            let (is_kept, changes_in_a_row) = match held {
                Some((held, last)) if held == view && !casters.has_changed(view, self.caster_revision) => {
                    (last.extent != Redraw::ForReceivers, 0)
                }
                Some((_, last)) => (false, last.changes_in_a_row.saturating_add(1)),
                None => (false, 1),
            };
            let extent = match rules.may_keep {
                true if is_kept => Redraw::Nothing,
                true if changes_in_a_row < DYNAMIC_AFTER => Redraw::Whole,
                _ if rules.may_draw_part => Redraw::ForReceivers,
                _ => Redraw::Whole,
            };
            Decision { extent, changes_in_a_row }
        };
        views.enumerate().map(decide).collect()
    }

    pub fn mark_submitted<'a>(
        &mut self,
        views: impl Iterator<Item = &'a shared::View>,
        decisions: &[Decision],
        casters: &CasterLog,
        rules: Rules,
    ) {
        self.held.clear();
        self.held.extend(views.copied().zip(decisions.iter().copied()));
        (self.settings, self.caster_revision) = (Some(rules.settings), casters.revision());
    }

    pub(crate) fn forget_from(&mut self, index: usize) {
        self.held.truncate(index);
    }
}

#[cfg(test)]
mod tests {
    use super::{Redraw::*, *};

    const USUAL: Rules = Rules { may_keep: true, may_draw_part: true, settings: (Raster::Auto, true) };

    /// What is drawn of one map, whose light is at each of these places in turn.
    fn extents<const FRAMES: usize>(places: [u8; FRAMES], rules: Rules) -> [Redraw; FRAMES] {
        let (mut cache, casters) = (ShadowCache::default(), CasterLog::default());
        places.map(|place| {
            let views = [shared::View { origin: [place.into(); 3], ..Default::default() }];
            let decisions = cache.decide(views.iter(), &casters, rules);
            cache.mark_submitted(views.iter(), &decisions, &casters, rules);
            decisions[0].extent
        })
    }

    #[test]
    fn a_restless_map_is_drawn_in_part_and_never_kept_so() {
        let expected = [Whole, Nothing, Whole, Whole, ForReceivers, ForReceivers, Whole, Nothing];
        assert_eq!(extents([0, 0, 1, 2, 3, 4, 4, 4], USUAL), expected);
    }

    #[test]
    fn each_rule_holds() {
        assert_eq!(extents([0, 0], Rules { may_keep: false, ..USUAL }), [ForReceivers; 2]);
        assert_eq!(extents([0, 1, 2, 2], Rules { may_draw_part: false, ..USUAL }), [Whole, Whole, Whole, Nothing]);
    }
}
