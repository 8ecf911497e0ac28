//! Decides how much of each of a light's maps a frame draws.
//!
//! A map that is drawn whole can be kept until its light or a caster in its view changes. One that is drawn only where
//! the camera's pixels will read it costs much less, but is of no use to another frame. So a map is culled by its
//! receivers once it has been changing for some frames, and drawn whole again when it comes to rest.

use dapple_shaders::shared;

use super::caster_log::CasterLog;
use crate::Raster;

/// A map that has changed in this many frames in a row is expected to change in the next.
const DYNAMIC_AFTER: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Redraw {
    Nothing,
    ForReceivers,
    Whole,
}

#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub redraw: Redraw,
    changes_in_a_row: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Whether what an earlier frame drew may be used.
    pub may_keep: bool,
    pub may_cull_by_receivers: bool,
    pub settings: DrawSettings,
}

/// A change to these draws every map again, whole, so that what they are meant to test is tested.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DrawSettings {
    pub raster: Raster,
    pub cull: bool,
    pub deformation: u32,
}

/// What one light's maps hold.
#[derive(Default)]
pub(super) struct ShadowCache {
    views: Vec<shared::View>,
    decisions: Vec<Decision>,
    settings: Option<DrawSettings>,
    caster_revision: u64,
}

impl ShadowCache {
    pub fn decide(&self, views: &[shared::View], casters: &CasterLog, rules: Rules) -> Vec<Decision> {
        let decide = |(index, view): (usize, &shared::View)| {
            let last = self.decisions.get(index).filter(|_| self.settings == Some(rules.settings));
            let is_unchanged =
                last.is_some() && self.views[index] == *view && !casters.has_changed(view, self.caster_revision);
            let changes_in_a_row =
                if is_unchanged { 0 } else { last.map_or(1, |last| last.changes_in_a_row.saturating_add(1)) };
            let is_whole = last.is_some_and(|last| last.redraw != Redraw::ForReceivers);
            let redraw = match rules.may_keep {
                true if is_unchanged && is_whole => Redraw::Nothing,
                true if changes_in_a_row < DYNAMIC_AFTER => Redraw::Whole,
                _ if rules.may_cull_by_receivers => Redraw::ForReceivers,
                _ => Redraw::Whole,
            };
            Decision { redraw, changes_in_a_row }
        };
        views.iter().enumerate().map(decide).collect()
    }

    pub fn commit(&mut self, views: Vec<shared::View>, decisions: Vec<Decision>, casters: &CasterLog, rules: Rules) {
        *self = Self { views, decisions, settings: Some(rules.settings), caster_revision: casters.revision() };
    }
}

#[cfg(test)]
mod tests {
    use super::{Redraw::*, *};

    const SETTINGS: DrawSettings = DrawSettings { raster: Raster::Auto, cull: true, deformation: 0 };
    const USUAL: Rules = Rules { may_keep: true, may_cull_by_receivers: true, settings: SETTINGS };

    /// What is drawn of one map, whose light is at each of these places in turn.
    fn redraws<const FRAMES: usize>(places: [u8; FRAMES], rules: Rules) -> [Redraw; FRAMES] {
        let mut cache = ShadowCache::default();
        let casters = CasterLog::default();
        places.map(|place| {
            let views = vec![shared::View { origin: [place.into(); 3], ..Default::default() }];
            let decisions = cache.decide(&views, &casters, rules);
            cache.commit(views, decisions.clone(), &casters, rules);
            decisions[0].redraw
        })
    }

    #[test]
    fn a_map_that_keeps_changing_is_drawn_for_its_receivers_and_never_kept_so() {
        let expected = [Whole, Nothing, Whole, Whole, ForReceivers, ForReceivers, Whole, Nothing];
        assert_eq!(redraws([0, 0, 1, 2, 3, 4, 4, 4], USUAL), expected);
    }

    #[test]
    fn each_rule_holds() {
        assert_eq!(redraws([0, 0], Rules { may_keep: false, ..USUAL }), [ForReceivers; 2]);
        let only_whole = Rules { may_cull_by_receivers: false, ..USUAL };
        assert_eq!(redraws([0, 1, 2, 2], only_whole), [Whole, Whole, Whole, Nothing]);
    }
}
