//! The tables by which a view finds its cut without visiting every cluster.

use dapple_shaders::limits::{DETAIL_STEP_SHIFT, DETAIL_STEPS, RUN_CLUSTERS};
use dapple_shaders::shared::{ClusterCut, RunBounds};
use glam::Vec3;

use super::{Cluster, Detail, DetailGroup};
use crate::sphere::Sphere;

/// Halving all of a group's pieces widens them by √2.
const THINNED_WIDENING: f32 = 1.2;

#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DetailIndex {
    /// For each cluster.
    pub cuts: Vec<ClusterCut>,
    /// For each run of clusters.
    pub runs: Vec<RunBounds>,
    /// For each step of the error that is allowed, from the largest down: the first cluster that a cut may have, and
    /// one past the last.
    pub ranges: Vec<[u32; 2]>,
    /// The first step's least error, as its bits less the low ones.
    pub first_step: u32,
    /// A centre and a radius that enclose every group's sphere.
    pub sphere: [f32; 4],
    /// The coarsest levels, as far as they are one cluster each and follow one another: the first, and one past the
    /// last. A cut that has one of them has nothing else.
    pub chain: [u32; 2],
    /// Whether most groups were made by thinning leaves.
    pub is_thinned: bool,
}

impl Detail {
    /// Fills in all that follows from a valid hierarchy over these clusters.
    pub(crate) fn make_index(&mut self, own: &[Cluster]) {
        let cuts = self.cuts(own.len());
        for (cluster, &group) in self.clusters.iter_mut().zip(&self.made_from) {
            let DetailGroup { normal_variance, widening, .. } = self.groups[group as usize];
            let [low, high] = [normal_variance, 1.0 - widening.recip()].map(|it| (it * 65_535.0).round() as u32);
            cluster.smoothing = low | high << 16;
        }
        let clusters: Vec<_> = own.iter().chain(&self.clusters).zip(&cuts).collect();
        let runs = clusters.chunks(RUN_CLUSTERS as usize).map(run_bounds).collect();

        let first_step = self.groups.iter().map(|group| step_of(group.error) + 1).max().unwrap_or(0);
        let ranges = ranges(&cuts, first_step);
        let sphere = Sphere::around(&self.groups.iter().map(DetailGroup::sphere).collect::<Vec<_>>()).into();
        let is_thinned =
            2 * self.groups.iter().filter(|group| group.widening > THINNED_WIDENING).count() > self.groups.len();
        self.index = DetailIndex { is_thinned, cuts, runs, ranges, first_step, sphere, chain: self.chain(own.len()) };
    }

    fn chain(&self, own_count: usize) -> [u32; 2] {
        // How many clusters each group replaces, and last how many none does.
        let place = |group: u32| self.groups.len().min(group as usize);
        let mut replaced = vec![0; self.groups.len() + 1];
        self.replaced_in.iter().for_each(|&group| replaced[place(group)] += 1);
        let coarser_came_from = [u32::MAX].iter().chain(&self.made_from);
        let links = self.replaced_in[own_count..].iter().zip(coarser_came_from);
        let length = links.take_while(|&(group, wanted)| group == wanted && replaced[place(*group)] == 1).count();
        [own_count, own_count + length].map(|it| it as u32)
    }

    fn cuts(&self, own_count: usize) -> Vec<ClusterCut> {
        let made_from = || std::iter::repeat_n(u32::MAX, own_count).chain(self.made_from.iter().copied());
        let mut links: Vec<_> = self.replaced_in.iter().copied().zip(made_from()).collect();
        links.sort_unstable();
        let mut levels = vec![1; self.groups.len()];
        for (later, earlier) in links.into_iter().filter(|link| link.0.max(link.1) != u32::MAX) {
            levels[later as usize] = levels[later as usize].max(levels[earlier as usize] + 1);
        }
        let cut = |(&replaced_in, made_from): (&u32, u32)| {
            let [own, replacement] = [made_from, replaced_in].map(|group| self.groups.get(group as usize));
            ClusterCut {
                sphere: own.map_or([0.0; 4], |group| group.sphere().into()),
                replacement_sphere: replacement.map_or([0.0; 4], |group| group.sphere().into()),
                error: own.map_or(0.0, |group| group.error),
                replacement_error: replacement.map_or(f32::MAX, |group| group.error),
                level: levels.get(made_from as usize).copied().unwrap_or(0),
                padding: 0,
            }
        };
        self.replaced_in.iter().zip(made_from()).map(cut).collect()
    }
}

impl DetailIndex {
    /// The clusters that a cut may have, if it allows at least this error.
    pub fn range(&self, error: f32) -> std::ops::Range<u32> {
        let [first, end] = self.ranges[(self.first_step.saturating_sub(step_of(error))).min(DETAIL_STEPS - 1) as usize];
        first..end
    }

    /// The most that are left of that range once a view has looked at the chain.
    pub fn most_candidates(&self, error: f32) -> u32 {
        let (range, [first, end]) = (self.range(error), self.chain);
        if range.start == first { range.end.saturating_sub(end).max(1) } else { range.len() as u32 }
    }
}

impl DetailGroup {
    pub(crate) fn sphere(&self) -> Sphere {
        Sphere { center: self.center.into(), radius: self.radius }
    }
}

/// Errors are told apart by their exponent and their first bit, which the device can do exactly.
pub(crate) fn step_of(error: f32) -> u32 {
    error.to_bits() >> DETAIL_STEP_SHIFT
}

/// They are right for clusters in any order, and short if the compiler has sorted them.
fn ranges(cuts: &[ClusterCut], first_step: u32) -> Vec<[u32; 2]> {
    let mut ranges = vec![[u32::MAX, 0]; DETAIL_STEPS as usize];
    for (index, cut) in (0..).zip(cuts) {
        let range =
            &mut ranges[first_step.saturating_sub(step_of(cut.replacement_error)).min(DETAIL_STEPS - 1) as usize];
        *range = [range[0].min(index), index + 1];
    }
    for step in 1..ranges.len() {
        let [coarser, own] = [ranges[step - 1], ranges[step]];
        ranges[step] = [own[0].min(coarser[0]), own[1].max(coarser[1])];
    }
    ranges
}

fn run_bounds(run: &[(&Cluster, &ClusterCut)]) -> RunBounds {
    let corners = |sign: f32| run.iter().map(move |(it, _)| Vec3::from(it.center) + sign * Vec3::from(it.half_extent));
    let (min, max) = (corners(-1.0).fold(Vec3::MAX, Vec3::min), corners(1.0).fold(Vec3::MIN, Vec3::max));
    let sphere = |cut: &ClusterCut| if cut.replacement_error == f32::MAX { cut.sphere } else { cut.replacement_sphere };
    let spheres: Vec<_> = run.iter().map(|(_, cut)| Sphere::from(sphere(cut))).collect();
    RunBounds {
        center: ((min + max) / 2.0).into(),
        half_extent: ((max - min) / 2.0).into(),
        error: run.iter().map(|(_, cut)| cut.error).fold(f32::MAX, f32::min),
        replacement_error: run.iter().map(|(_, cut)| cut.replacement_error).fold(0.0, f32::max),
        sphere: Sphere::around(&spheres).into(),
    }
}
