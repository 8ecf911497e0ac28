//! Splits a frame's shadow views into batches, and lays out each batch's work lists.
//!
//! The CPU knows the most clusters that a view can list, so a batch takes views only while all of that fits, and its
//! cluster lists cannot overflow. Most frames need only one. Tile lists have no such bound: they are sized by
//! what earlier frames wanted, and the shaders finish by a slower path whatever does not fit.

use std::ops::Range;

use dapple_shaders::{
    limits::{CLUSTER_TRIANGLES, DISPATCH_ROW, GROUP_OBJECTS, PLACED_CLUSTERS, RASTER_TILE, SPILL_REGION},
    shared::{self, DrawCommand},
};

use super::feedback::Feedback;
use crate::{
    gpu::WorkListLayout,
    resident::{
        materials::RasterBin,
        objects::{Groups, WorstCase},
    },
    types::Tuning,
};

/// The most tiles that feedback can add to a batch: 128 MiB of them. Past that, the slower path goes on being used.
const MOST_TILES: u64 = 16 << 20;

/// Views that are culled by the same dispatches. Batches run in turn, so their lists share memory.
pub(super) struct Batch {
    /// Indices into the table of views.
    pub views: Range<u32>,
    /// The first of its work lists. Those of surviving runs, and of each bin's clusters, follow it.
    pub surviving_groups: usize,
    pub first_draw: usize,
    /// Only the lists whose bin has objects.
    pub raster_lists: Vec<RasterList>,
    pub phase: Phase,
    /// Whether it has so few objects that a pass over their groups would cost more than it saves.
    pub skips_groups: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// The camera's first-person lens. It comes before the rest, so that the depth pyramid has what it hides.
    FirstPerson,
    /// The camera, for what the last frame's depth does not hide.
    First,
    /// The camera again, for what that depth wrongly hid.
    Second,
    Shadows,
}

/// The clusters of one bin, in the views of one kind.
pub(super) struct RasterList {
    pub key: ListKey,
    /// Indices among the frame's work lists.
    pub clusters: usize,
    pub tiles: usize,
    pub spilled: usize,
    /// An index among the frame's draws.
    pub draw: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ListKey {
    pub target: TargetKind,
    pub bin: RasterBin,
}

/// Views of one kind share a pipeline and a scissor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TargetKind {
    pub is_camera: bool,
    pub size: [u32; 2],
}

pub(super) struct Batcher<'a> {
    pub groups: &'a Groups,
    pub tuning: &'a Tuning,
    /// Without it, tile lists keep their first, small size.
    pub feedback: Option<&'a Feedback>,
    pub cull: bool,
    pub lists: &'a mut WorkListLayout,
    pub draws: Vec<DrawCommand>,
}

/// The most that the views of one kind in a batch can list.
struct KindOfViews {
    target: TargetKind,
    of_bins: Vec<WorstCase>,
}

impl Batcher<'_> {
    pub fn camera(&mut self, camera: &shared::View, phase: Phase) -> Batch {
        let target = TargetKind { is_camera: true, size: camera.size };
        self.lay_out(0..1, &[KindOfViews { target, of_bins: self.whole_scene() }], phase)
    }

    /// For the views that follow the camera. Sets each one's `first_list`.
    pub fn shadows(&mut self, views: &mut [shared::View]) -> Vec<Batch> {
        let whole_scene = self.whole_scene();
        let capacity = u64::from(self.tuning.batch_clusters.min(PLACED_CLUSTERS));
        // Looking at what is in each light's range is only worth its time if it can save a batch.
        let tightens = self.cull && clusters(&whole_scene) * views.len() as u64 > capacity;
        // The faces of a cube come together, and share an answer.
        let mut last_sphere = None;
        let mut in_last_sphere = Vec::new();

        let mut batches = Vec::new();
        let mut kinds = Vec::<KindOfViews>::new();
        let mut first = 1;
        let mut taken = 0;
        for (index, view) in (1..).zip(views.iter_mut()) {
            let sphere = Some((view.origin, view.range)).filter(|_| tightens && view.range < f32::MAX);
            if sphere.is_some() && sphere != last_sphere {
                last_sphere = sphere;
                in_last_sphere = self.groups.worst_cases_in_range(view);
            }
            let of_bins = if sphere.is_some() { &in_last_sphere } else { &whole_scene };
            if index > first && taken + clusters(of_bins) > capacity {
                batches.push(self.lay_out(first..index, &std::mem::take(&mut kinds), Phase::Shadows));
                first = index;
                taken = 0;
            }
            taken += clusters(of_bins);

            let target = TargetKind { is_camera: false, size: view.size };
            let kind = kinds.iter().position(|kind| kind.target == target).unwrap_or_else(|| {
                kinds.push(KindOfViews { target, of_bins: vec![WorstCase::default(); whole_scene.len()] });
                kinds.len() - 1
            });
            kinds[kind].of_bins.iter_mut().zip(of_bins).for_each(|(sum, &more)| *sum += more);
            view.first_list = (kind * whole_scene.len()) as u32;
        }
        if !views.is_empty() {
            batches.push(self.lay_out(first..1 + views.len() as u32, &kinds, Phase::Shadows));
        }
        batches
    }

    fn whole_scene(&self) -> Vec<WorstCase> {
        self.groups.bins.iter().map(|bin| bin.worst_case).collect()
    }

    fn lay_out(&mut self, views: Range<u32>, kinds: &[KindOfViews], phase: Phase) -> Batch {
        let mut worst_cases = Vec::new();
        let mut total = WorstCase::default();
        for kind in kinds {
            for (bin, &worst_case) in self.groups.bins.iter().zip(&kind.of_bins) {
                worst_cases.push((ListKey { target: kind.target, bin: bin.key }, worst_case.clusters));
                total += worst_case;
            }
        }
        let in_use = || worst_cases.iter().copied().enumerate().filter(|(_, (_, clusters))| *clusters > 0);
        let wanted = |key| u64::from(self.feedback.map_or(0, |it| it.tiles_wanted(key))) * 5 / 4;
        let all_wanted = in_use().map(|(_, (key, _))| wanted(key)).sum::<u64>().max(MOST_TILES);
        let first_tiles = u64::from(self.tuning.first_tiles) / in_use().count().max(1) as u64;

        let mut end = 0;
        let mut add = |capacity: u32, item_bytes: u64, depth: u32| {
            let start = end;
            end += (u64::from(capacity) * item_bytes).next_multiple_of(16);
            self.lists.add(capacity, start..end, depth)
        };
        let surviving_groups = add(total.groups, 8, 1);
        add(total.runs, 8, 1);
        let cluster_lists: Vec<_> = worst_cases.iter().map(|&(_, clusters)| add(clusters, 8, 1)).collect();

        let first_draw = self.draws.len();
        let mut raster_lists = Vec::new();
        for (index, (key, clusters)) in in_use() {
            let squares = |side: u32| key.target.size.iter().map(|pixels| pixels.div_ceil(side)).product::<u32>();
            let at_worst = u64::from(clusters) * u64::from(CLUSTER_TRIANGLES * squares(RASTER_TILE));
            let tiles = first_tiles.max(wanted(key) * MOST_TILES / all_wanted).min(at_worst);
            raster_lists.push(RasterList {
                key,
                clusters: cluster_lists[index],
                tiles: add(tiles.min(u64::from(DISPATCH_ROW) * 65_535) as u32, 8, 1),
                spilled: add(clusters, 4, squares(SPILL_REGION)),
                draw: first_draw + index,
            });
        }
        let draw = DrawCommand { vertex_count: 3 * CLUSTER_TRIANGLES, ..Default::default() };
        self.draws.extend(cluster_lists.iter().map(|_| draw));
        let objects = (self.groups.count() * GROUP_OBJECTS) as usize * views.len();
        let skips_groups = objects <= self.tuning.ungrouped_objects as usize;
        Batch { views, surviving_groups, first_draw, raster_lists, phase, skips_groups }
    }
}

impl RasterList {
    /// Shadow maps ignore it.
    pub fn depth_bias(&self) -> f32 {
        if self.key.target.is_camera { self.key.bin.depth_bias() } else { 0.0 }
    }
}

impl Batch {
    pub fn surviving_runs(&self) -> usize {
        self.surviving_groups + 1
    }

    pub fn first_cluster_list(&self) -> usize {
        self.surviving_groups + 2
    }
}

fn clusters(of_bins: &[WorstCase]) -> u64 {
    of_bins.iter().map(|worst_case| u64::from(worst_case.clusters)).sum()
}
