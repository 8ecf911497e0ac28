//! Splits a frame's shadow views into batches, and lays out each batch's work lists.
//!
//! The CPU knows the most clusters that a view can list, so a batch takes views only while all of that fits, and its
//! cluster lists cannot overflow. Most frames need only one. Tile lists have no such bound: they are sized by
//! what earlier frames wanted, and the shaders finish by a slower path whatever does not fit.

use std::ops::Range;

use dapple_shaders::{
    limits::{CLUSTER_TRIANGLES, DISPATCH_ROW, GROUP_OBJECTS, PLACED_CLUSTERS, RASTER_TILE, SPILL_REGION},
    shared::{self, DrawCommand, WorkList},
};

use super::feedback::Feedback;
use crate::{
    Capacities,
    resident::objects::{Bin, Groups, RasterBin, WorstCase},
};

/// The most tiles that feedback can add to a batch: 128 MiB of them. Past that, the slower path goes on being used.
const MOST_TILES: u64 = 16 << 20;

/// Views that are culled by the same dispatches.
pub(crate) struct Batch {
    /// View 0 is the camera.
    pub views: Range<u32>,
    /// Where its two lists of survivors are among the frame's lists. Its cluster lists follow them.
    pub survivors: usize,
    pub first_draw: usize,
    /// Those that anything can go into.
    pub raster_lists: Vec<RasterList>,
    pub phase: Phase,
    /// Whether it has so few instances that a pass over their groups would cost more than it saves.
    pub skips_groups: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The camera, for what the last frame's depth does not hide.
    First,
    /// The camera again, for what that depth wrongly hid.
    Second,
    Shadows,
}

/// The clusters of one bin, in the views of one kind.
pub(crate) struct RasterList {
    pub key: ListKey,
    /// Indices among the frame's lists.
    pub clusters: usize,
    pub tiles: usize,
    pub spilled: usize,
    /// An index among the frame's draws.
    pub draw: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ListKey {
    pub target: TargetKind,
    pub bin: RasterBin,
}

/// Views of one kind share a pipeline and a scissor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TargetKind {
    pub is_camera: bool,
    pub size: [u32; 2],
}

/// Every work list of a frame. Batches run in turn and share their items' memory, but each has headers of its own.
#[derive(Default)]
pub(crate) struct Lists {
    /// `items` is an offset until [`Lists::place_at`].
    pub headers: Vec<WorkList>,
    pub draws: Vec<DrawCommand>,
    pub item_bytes: u64,
}

pub(crate) struct Batcher<'a> {
    pub groups: &'a Groups,
    pub capacities: &'a Capacities,
    /// Without it, tile lists keep their first, small size.
    pub feedback: Option<&'a Feedback>,
    pub cull: bool,
}

/// The most that the views of one kind in a batch can list, for each bin.
struct KindWorstCase {
    target: TargetKind,
    bins: Vec<WorstCase>,
}

impl Batcher<'_> {
    pub fn camera(&self, camera: &shared::View, lists: &mut Lists, phase: Phase) -> Batch {
        let target = TargetKind { is_camera: true, size: camera.size };
        self.lay_out(0..1, &[KindWorstCase { target, bins: self.whole() }], lists, phase)
    }

    /// For the views that follow the camera. Sets each one's `first_list`.
    pub fn shadows(&self, views: &mut [shared::View], lists: &mut Lists) -> Vec<Batch> {
        let whole = self.whole();
        let capacity = u64::from(self.capacities.batch_clusters.min(PLACED_CLUSTERS));
        // Looking at what is in each light's range is only worth its time if it can save a batch.
        let tighten = self.cull && clusters(&whole) * views.len() as u64 > capacity;
        let mut in_range = (None, Vec::new());

        let (mut batches, mut kinds, mut first, mut taken) = (Vec::new(), Vec::<KindWorstCase>::new(), 1, 0);
        for (index, view) in (1..).zip(views.iter_mut()) {
            let sphere = Some((view.origin, view.range)).filter(|_| tighten && view.range < f32::MAX);
            if sphere.is_some() && in_range.0 != sphere {
                in_range = (sphere, self.groups.loads_within(view.origin.into(), view.range));
            }
            let loads = if sphere.is_some() { &in_range.1 } else { &whole };
            if index > first && taken + clusters(loads) > capacity {
                batches.push(self.lay_out(first..index, &std::mem::take(&mut kinds), lists, Phase::Shadows));
                (first, taken) = (index, 0);
            }
            taken += clusters(loads);

            let target = TargetKind { is_camera: false, size: view.size };
            let kind = kinds.iter().position(|kind| kind.target == target).unwrap_or_else(|| {
                kinds.push(KindWorstCase { target, bins: vec![WorstCase::default(); whole.len()] });
                kinds.len() - 1
            });
            kinds[kind].bins.iter_mut().zip(loads).for_each(|(sum, &load)| *sum += load);
            view.first_list = (kind * whole.len()) as u32;
        }
        if !views.is_empty() {
            batches.push(self.lay_out(first..1 + views.len() as u32, &kinds, lists, Phase::Shadows));
        }
        batches
    }

    fn whole(&self) -> Vec<WorstCase> {
        self.groups.bins.iter().map(|bin| bin.load).collect()
    }

    fn lay_out(&self, views: Range<u32>, kinds: &[KindWorstCase], lists: &mut Lists, phase: Phase) -> Batch {
        let each_list = || {
            kinds.iter().flat_map(|kind| {
                let list = |(bin, load): (&Bin, &WorstCase)| (ListKey { target: kind.target, bin: bin.key }, *load);
                self.groups.bins.iter().zip(&kind.bins).map(list)
            })
        };
        let mut total = WorstCase::default();
        each_list().for_each(|(_, load)| total += load);
        let used_lists = each_list().filter(|(_, load)| load.clusters > 0).count().max(1) as u64;
        let wanted = |key| u64::from(self.feedback.map_or(0, |it| it.tiles_wanted(key))) * 5 / 4;
        let all_wanted = each_list().map(|(key, _)| wanted(key)).sum::<u64>().max(MOST_TILES);

        let (survivors, first_draw, mut end) = (lists.headers.len(), lists.draws.len(), 0);
        let mut add = |capacity: u32, item_bytes: u64, depth: u32| {
            lists.headers.push(WorkList { workgroups: [0, 0, depth], items: end, capacity, ..Default::default() });
            end += (u64::from(capacity) * item_bytes).next_multiple_of(16);
            lists.headers.len() - 1
        };
        add(total.groups, 8, 1);
        add(total.runs, 8, 1);
        let cluster_lists: Vec<_> = each_list().map(|(_, load)| add(load.clusters, 8, 1)).collect();

        let mut raster_lists = Vec::new();
        for (index, (key, load)) in each_list().enumerate().filter(|(_, (_, load))| load.clusters > 0) {
            let squares = |side: u32| key.target.size.iter().map(|pixels| pixels.div_ceil(side)).product::<u32>();
            let at_worst = u64::from(load.clusters) * u64::from(CLUSTER_TRIANGLES * squares(RASTER_TILE));
            let at_first = u64::from(self.capacities.first_tiles) / used_lists;
            let tiles = at_first.max(wanted(key) * MOST_TILES / all_wanted).min(at_worst);
            raster_lists.push(RasterList {
                key,
                clusters: cluster_lists[index],
                tiles: add(tiles.min(u64::from(DISPATCH_ROW) * 65_535) as u32, 8, 1),
                spilled: add(load.clusters, 4, squares(SPILL_REGION)),
                draw: first_draw + index,
            });
        }
        let draw = DrawCommand { vertex_count: 3 * CLUSTER_TRIANGLES, ..Default::default() };
        lists.draws.extend(cluster_lists.iter().map(|_| draw));
        lists.item_bytes = lists.item_bytes.max(end);
        let instances = self.groups.groups.len() * GROUP_OBJECTS as usize * views.len();
        let skips_groups = instances <= self.capacities.ungrouped_instances as usize;
        Batch { views, survivors, first_draw, raster_lists, phase, skips_groups }
    }
}

impl Batch {
    pub fn cluster_lists(&self) -> usize {
        self.survivors + 2
    }
}

impl Lists {
    pub fn place_at(&mut self, address: u64) {
        self.headers.iter_mut().for_each(|header| header.items += address);
    }
}

fn clusters(loads: &[WorstCase]) -> u64 {
    loads.iter().map(|load| u64::from(load.clusters)).sum()
}
