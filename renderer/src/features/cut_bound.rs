//! Bounds the clusters that a camera's cut may have, which is what its ids and its lists have room for.
//!
//! The bound follows from the groups in the frustum and from how far away they are. It owes nothing to earlier frames,
//! so no list of the camera's can overflow. If it passes the ids that a frame has, the cut is made coarser until it fits.

use dapple_shaders::{
    limits::{FEW_CLUSTERS, RUN_CLUSTERS},
    shared,
};

use super::SampleCamera;
use crate::{
    Bounds, Error, Result, View,
    resident::objects::{Group, Load, Objects},
    types::{Tuning, ViewVolume},
};

/// In pixels: the least error that a cut which does not fit is first allowed.
const FIRST_COARSER_ERROR: f32 = 1.0 / 16.0;
/// By then every object is at its coarsest.
const MOST_COARSENING: u32 = 40;
/// In a group that may need more than this, the objects are looked at one by one.
const CLUSTERS_WORTH_A_LOOK: u32 = 8_192;
/// More than the device's rounding can take from an error, as a share.
const SLACK: f32 = 0.01;

pub(crate) struct CutBound {
    pub clusters: u32,
    /// The same for each raster bin.
    pub of_bins: Vec<u32>,
    pub runs: u32,
    /// The steps by which the cut was made coarser.
    pub coarsening: u32,
}

/// What a lens sees.
struct Sight {
    volume: ViewVolume,
    error_per_w: f32,
    culls: bool,
}

impl CutBound {
    /// `deformed` is what objects with cuts of their own need. The camera is left with the error that fits.
    pub fn fit(
        camera: &mut SampleCamera,
        view: &View,
        objects: &Objects,
        deformed: u64,
        tuning: &Tuning,
    ) -> Result<Self> {
        let (worst_case, bins) = (objects.groups.worst_case(), &objects.groups.bins);
        let least = u64::from(tuning.unbounded_clusters.min(tuning.most_ids - 1));
        let within = |clusters: u64, most: u64| (clusters + deformed).max(least).min(most) as u32;
        let bounded = |of_bins: &[u64], runs: u64, coarsening| Self {
            clusters: within(of_bins.iter().sum(), worst_case.clusters),
            of_bins: of_bins.iter().zip(bins).map(|(&own, bin)| within(own, bin.worst_case.clusters)).collect(),
            runs: runs.max(least / 4).min(worst_case.runs) as u32,
            coarsening,
        };
        if worst_case.clusters <= least {
            return Ok(bounded(&vec![0; bins.len()], worst_case.runs, 0));
        }
        let mut wanted = 0;
        for coarsening in 0..=MOST_COARSENING {
            let (mut of_bins, mut runs) = (vec![0; bins.len()], deformed);
            for sight in camera.records().map(|record| Sight::of(record, view)) {
                for (group, load) in objects.groups.groups.iter().zip(&objects.loads) {
                    let Some((own_clusters, own_runs)) = sight.needs(group, load) else { continue };
                    of_bins[group.bin as usize] += u64::from(own_clusters);
                    runs += u64::from(own_runs);
                }
            }
            wanted = deformed + of_bins.iter().sum::<u64>();
            if wanted < tuning.most_ids.into() {
                return Ok(bounded(&of_bins, runs, coarsening));
            }
            camera.set_detail_error((2.0 * camera.record.detail_error).max(FIRST_COARSER_ERROR));
        }
        Err(Error::Limit { what: "clusters in view that have no coarser level", wanted, limit: tuning.most_ids.into() })
    }
}

impl Sight {
    fn of(record: &shared::View, view: &View) -> Self {
        Self {
            volume: ViewVolume::of(record),
            culls: view.cull,
            error_per_w: record.detail_error / record.focal_length * (1.0 - SLACK),
        }
    }

    fn may_see(&self, bounds: &Bounds) -> bool {
        !self.culls || self.volume.may_see(bounds)
    }

    /// The least error that it allows the objects in a box.
    fn error(&self, bounds: &Bounds, reach: f32) -> f32 {
        let error = self.volume.least_w(bounds, reach) * self.error_per_w;
        if self.error_per_w > 0.0 { error.max(f32::MIN_POSITIVE) } else { 0.0 }
    }

    /// A group's clusters and runs, if it is in sight.
    fn needs(&self, group: &Group, load: &Load) -> Option<(u32, u32)> {
        let bounds = group.aabb.map(|aabb| aabb.bounds()).filter(|it| self.may_see(it))?;
        let error = self.error(&bounds, load.most.reach);
        let needs = |clusters: u32, objects: u32| {
            // An object needs fewer runs than ids, and one that is far away needs none.
            let runs = (clusters / RUN_CLUSTERS + 2 * objects).min(clusters.saturating_sub(objects));
            Some((clusters, if load.most.at(error) <= FEW_CLUSTERS { 0 } else { runs }))
        };
        let together = load.sum.at(error);
        if together > CLUSTERS_WORTH_A_LOOK && self.error_per_w > 0.0 {
            let seen = group.member_aabbs.iter().map(|aabb| aabb.bounds()).filter(|it| self.may_see(it));
            let each = seen.map(|it| load.most.at(self.error(&it, load.most.reach)));
            let (clusters, objects) = each.fold((0, 0), |(clusters, objects), own| (clusters + own, objects + 1));
            if clusters < together {
                return needs(clusters, objects);
            }
        }
        needs(together, group.members.len() as u32)
    }
}
