//! Lays out a batch's work lists.
//!
//! The camera's lists of clusters have room for all that its cut may have. Those of shadow views, of tiles and of
//! triangles have no useful bound: they are sized by what earlier frames wanted, and whatever does not fit is finished by
//! a slower path, with the same result.

use dapple_shaders::{
    limits::{
        BRANCH_RUNS, CLUSTER_TRIANGLES, CLUSTER_VERTICES, DISPATCH_ROW, HARDWARE_CLUSTERS, LINE_SLICES, RASTER_TILE,
        SPILL_REGION, UNLISTED_SLICES, WINDOW_SIDE,
    },
    shared::{HardwareDraws, RASTER_DOUBLE_SIDED, RASTER_SOLID_TEXELS},
};

use super::{
    ShadowViews,
    batches::{Phase, Target},
    feedback::Feedback,
    raster_choice::RasterSplit,
};
use crate::{
    features::CutBound,
    gpu::{ItemPlace, WorkListLayout},
    resident::{
        materials::{Casting, Coverage, RasterBin, flag},
        objects::Groups,
    },
    types::Tuning,
};

/// The most tiles that feedback can add to a batch: 128 MiB of them. Past that, the slower path goes on being used.
const MOST_TILES: u64 = 16 << 20;
/// The same for triangles: 160 MiB.
const MOST_TRIANGLES: u64 = 8 << 20;
/// The same for a list of casters: 192 MiB.
const MOST_CASTERS: u64 = 16 << 20;
/// The shadow views that a cluster is first guessed to lie in.
const VIEWS_OF_A_CASTER: u32 = 32;
/// Three indices. They come first in a list of triangles.
pub(super) const TRIANGLE_INDEX_BYTES: u64 = 12;
const PAIR_BYTES: u64 = 8;
const RUN_BYTES: u64 = 16;

/// Indices among the frame's work lists.
pub(super) struct BatchLists {
    pub surviving_groups: usize,
    pub surviving_branches: usize,
    pub surviving_runs: usize,
    /// The shadow views for which some list had no room.
    pub unlisted_views: Option<usize>,
    /// There is a pair for each target and each bin.
    pub first_cluster_list: usize,
    /// Only those whose bin has objects for their target.
    pub raster: Vec<RasterList>,
}

/// The clusters of one bin, for one target.
pub(super) struct RasterList {
    pub key: ListKey,
    /// The index of its bin.
    pub bin: u32,
    pub software: Option<SoftwareLists>,
    pub hardware: Option<HardwareLists>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ListKey {
    pub target: Target,
    pub bin: RasterBin,
}

#[derive(Clone, Copy)]
pub(super) struct SoftwareLists {
    pub clusters: usize,
    pub tiles: usize,
    pub spilled: usize,
}

#[derive(Clone, Copy)]
pub(super) struct HardwareLists {
    pub clusters: usize,
    pub first: IndexBuffer,
    /// For the camera's ids, whose triangles are culled again once its depths are known. It takes the first's memory.
    pub second: Option<IndexBuffer>,
}

/// One filling of a list's triangles.
#[derive(Clone, Copy)]
pub(super) struct IndexBuffer {
    pub triangles: usize,
    pub capacity: u32,
    pub unindexed: usize,
    /// An index among the frame's draws.
    pub draws: usize,
}

pub(super) struct ListLayout<'a> {
    pub tuning: &'a Tuning,
    /// Without it, lists keep their first, small size.
    pub feedback: Option<&'a Feedback>,
    pub bound: &'a CutBound,
    /// How many cluster ids the camera has.
    pub ids: u32,
    pub largest_index: u32,
    pub lists: &'a mut WorkListLayout,
    pub draws: Vec<HardwareDraws>,
}

/// Takes memory for one batch's lists.
struct Room<'a> {
    lists: &'a mut WorkListLayout,
    shared_end: u64,
}

/// One list that a batch needs.
#[derive(Clone, Copy)]
struct Need {
    key: ListKey,
    bin: u32,
    clusters: u32,
}

impl ListLayout<'_> {
    /// For views of one size: the camera, or `shadows`.
    pub fn lay_out(
        &mut self,
        groups: &Groups,
        targets: &[Target],
        size: [u32; 2],
        phase: Phase,
        split: RasterSplit,
        shadows: Option<&ShadowViews>,
    ) -> BatchLists {
        let scene = groups.worst_case();
        let seen = self.feedback.map(Feedback::casters_wanted);
        let at_first = u64::from(self.tuning.first_casters);
        let all_bounded: u64 = self.bound.of_bins.iter().map(|&it| u64::from(it)).sum();
        // The room for what the scene has `count` of and the camera may have `in_view` of, if any frame has wanted so
        // many.
        let room_for = |count: u64, in_view: u64, wanted: Option<u32>| {
            let Some(views) = shadows.filter(|_| count > 0) else { return in_view as u32 };
            let guess = in_view * u64::from(VIEWS_OF_A_CASTER) + u64::from(views.likely);
            let share = at_first * in_view / all_bounded.max(1);
            let first = guess.min(share + at_first / 512).max(1);
            let wanted = (u64::from(wanted.unwrap_or(0)) * 5 / 4).min(MOST_CASTERS);
            first.max(wanted).min(count.saturating_mul(views.most.into())) as u32
        };
        let mut needs = Vec::new();
        for &target in targets {
            for (index, bin) in (0..).zip(&groups.bins) {
                let key = ListKey { target, bin: bin.key };
                let count = if target.takes(bin.key) { bin.worst_case.clusters } else { 0 };
                let in_view = count.min(self.bound.of_bins[index as usize].into());
                let clusters = room_for(count, in_view, seen.and_then(|it| it.clusters.get(&key).copied()));
                needs.push(Need { key, bin: index, clusters });
            }
        }
        // A group or a run is larger than a cluster, and so lies in more views.
        let (all_groups, runs) = (u64::from(scene.groups), u64::from(self.bound.runs));
        let most_groups =
            room_for(all_groups, all_groups * if shadows.is_some() { 16 } else { 1 }, seen.map(|it| it.groups));
        let most_runs = room_for(scene.runs, runs * (1 + u64::from(shadows.is_some())), seen.map(|it| it.runs));
        // Only an object with more runs than a branch holds has any, and it may have a short one at each end.
        let most_branches = room_for(scene.runs, runs * 3 / u64::from(BRANCH_RUNS), seen.map(|it| it.branches));
        let in_use: Vec<_> = needs.iter().copied().filter(|need| need.clusters > 0).collect();
        let feedback = self.feedback;
        let tiles = share_out(&in_use, self.tuning.first_tiles, MOST_TILES, |key| feedback?.tiles_wanted(key));
        let triangles = share_out(&in_use, self.tuning.first_triangles, MOST_TRIANGLES, |key| {
            feedback.filter(|_| split.uses_fixed_function())?.triangles_wanted(phase, key)
        });

        // The hardware draws the ids of both phases together, after their depths.
        let is_kept = |key: ListKey| key.is_drawn_later() || (phase != Phase::Shadows && split.uses_fixed_function());
        let mut room = Room { lists: self.lists, shared_end: 0 };
        let surviving_groups = room.add(most_groups, PAIR_BYTES, false, 1);
        let surviving_branches = room.add(most_branches, RUN_BYTES, false, 1);
        let surviving_runs = room.add(most_runs, RUN_BYTES, false, 1);
        let regions = (WINDOW_SIDE / SPILL_REGION).pow(2);
        let unlisted_views = shadows.map(|views| room.add(views.most, 4, false, regions * UNLISTED_SLICES));
        let first_cluster_list = room.lists.next();
        let pairs: Vec<_> =
            needs.iter().filter_map(|need| room.add_cluster_lists(need, is_kept(need.key), split)).collect();

        let mut raster = Vec::new();
        for (index, (&Need { key, bin, clusters }, pair)) in in_use.iter().zip(pairs).enumerate() {
            let is_lines = key.bin.coverage == Coverage::Lines;
            let most_triangles = u64::from(clusters) * u64::from(CLUSTER_TRIANGLES);
            let software = (split.uses_compute() || is_lines || self.ids > HARDWARE_CLUSTERS).then(|| {
                let squares = |side: u32| size.iter().map(|pixels| pixels.div_ceil(side)).product::<u32>();
                let at_worst = if is_lines { 0 } else { most_triangles * u64::from(squares(RASTER_TILE)) };
                let capacity = tiles[index].min(at_worst).min(u64::from(DISPATCH_ROW) * 65_535) as u32;
                SoftwareLists {
                    clusters: pair,
                    tiles: room.add(capacity, PAIR_BYTES, key.is_drawn_later(), 1),
                    spilled: room.add(clusters, 4, key.is_drawn_later(), squares(SPILL_REGION)),
                }
            });
            let hardware = (split.uses_fixed_function() && !is_lines).then(|| {
                let nameable = u64::from(self.largest_index / CLUSTER_VERTICES) - 1;
                let capacity = triangles[index].clamp(1, most_triangles.min(nameable)).next_multiple_of(2) as u32;
                let of_triangles = room.take(u64::from(capacity) * (TRIANGLE_INDEX_BYTES + PAIR_BYTES), is_kept(key));
                let of_clusters = room.take(u64::from(clusters) * PAIR_BYTES, is_kept(key));
                let (ItemPlace::Shared(offset) | ItemPlace::Kept(offset)) = of_triangles;
                let mut index_buffer = || {
                    self.draws.push(HardwareDraws {
                        instance_count: 1,
                        first_index: (offset / 4) as u32,
                        cluster_vertices: 3 * CLUSTER_TRIANGLES,
                        ..Default::default()
                    });
                    let triangles = room.lists.add(capacity, of_triangles, 1);
                    let unindexed = room.lists.add(clusters, of_clusters, 1);
                    IndexBuffer { triangles, capacity, unindexed, draws: self.draws.len() - 1 }
                };
                let first = index_buffer();
                HardwareLists {
                    clusters: pair + 1,
                    first,
                    second: (key.target == Target::Visibility).then(index_buffer),
                }
            });
            raster.push(RasterList { key, bin, software, hardware });
        }
        BatchLists { surviving_groups, surviving_branches, surviving_runs, unlisted_views, first_cluster_list, raster }
    }
}

impl Room<'_> {
    fn take(&mut self, bytes: u64, is_kept: bool) -> ItemPlace {
        let bytes = bytes.next_multiple_of(16);
        if is_kept {
            return self.lists.keep(bytes);
        }
        self.shared_end += bytes;
        self.lists.share(self.shared_end - bytes..self.shared_end)
    }

    fn add(&mut self, capacity: u32, item_bytes: u64, is_kept: bool, depth: u32) -> usize {
        let place = self.take(u64::from(capacity) * item_bytes, is_kept);
        self.lists.add(capacity, place, depth)
    }

    /// The software rasteriser's and the hardware's. They share their memory, unless both could overflow. Returns the
    /// first, if they are in use.
    fn add_cluster_lists(
        &mut self,
        &Need { key, clusters, .. }: &Need,
        is_kept: bool,
        split: RasterSplit,
    ) -> Option<usize> {
        let place = self.take(u64::from(clusters) * PAIR_BYTES, is_kept);
        let depth = if key.bin.coverage == Coverage::Lines { LINE_SLICES } else { 1 };
        let first = self.lists.add(clusters, place, depth);
        let is_apart = key.is_for_shadows() && split.uses_fixed_function();
        let place = if is_apart { self.take(u64::from(clusters) * PAIR_BYTES, is_kept) } else { place };
        self.lists.add(clusters, place, 1);
        (clusters > 0).then_some(first)
    }
}

/// Each list's share of `first`, or a quarter more than it has wanted, as far as `most` goes round.
fn share_out(needs: &[Need], first: u32, most: u64, wanted: impl Fn(ListKey) -> Option<u32>) -> Vec<u64> {
    let wanted: Vec<_> = needs.iter().map(|need| u64::from(wanted(need.key).unwrap_or(0)) * 5 / 4).collect();
    let all_wanted = wanted.iter().sum::<u64>().max(most);
    wanted.iter().map(|wanted| (wanted * most / all_wanted).max(u64::from(first) / needs.len() as u64)).collect()
}

impl ListKey {
    /// Whether other batches' lists are filled before it is done with.
    fn is_drawn_later(self) -> bool {
        self.target == Target::Fragments
    }

    pub fn is_for_shadows(self) -> bool {
        matches!(self.target, Target::Shadows | Target::Tints)
    }

    /// Shadow maps ignore it.
    pub fn depth_bias(self) -> f32 {
        if self.is_for_shadows() { 0.0 } else { self.bin.depth_bias() }
    }

    /// Its `RASTER_` flags.
    pub fn flags(self) -> u32 {
        let Self { target, bin } = self;
        let has_solid_texels = match target {
            Target::Visibility => bin.coverage == Coverage::Blended,
            Target::Shadows => bin.casting == Casting::Blended,
            Target::Fragments | Target::Tints => false,
        };
        flag(bin.double_sided && !bin.is_volume, RASTER_DOUBLE_SIDED) | flag(has_solid_texels, RASTER_SOLID_TEXELS)
    }
}
