//! The tables by which a view finds its cut without visiting every cluster.

use std::ops::Range;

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

/// Which clusters replace which, as a whole primitive and a paged one both say it.
#[derive(Clone, Copy)]
pub(crate) struct DetailGraph<'a> {
    pub groups: &'a [DetailGroup],
    pub replaced_in: &'a [u32],
    pub made_from: &'a [u32],
}

/// The clusters of each group in order, and last those that nothing replaces.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupMembers {
    starts: Vec<u32>,
    clusters: Vec<u32>,
}

impl GroupMembers {
    /// Empty past the last.
    pub fn of(&self, group: usize) -> &[u32] {
        match self.starts.get(group..) {
            Some(&[start, end, ..]) => &self.clusters[start as usize..end as usize],
            _ => &[],
        }
    }
}

impl Detail {
    pub(crate) fn graph(&self) -> DetailGraph<'_> {
        DetailGraph { groups: &self.groups, replaced_in: &self.replaced_in, made_from: &self.made_from }
    }

    /// Fills in all that follows from a valid hierarchy over these clusters.
    pub(crate) fn make_index(&mut self, own: &[Cluster]) {
        for (cluster, &group) in self.clusters.iter_mut().zip(&self.made_from) {
            cluster.smoothing = self.groups[group as usize].smoothing();
        }
        let graph = self.graph();
        let members = graph.members();
        let box_of = |index: usize| {
            let cluster = own.get(index).unwrap_or_else(|| &self.clusters[index - own.len()]);
            [cluster.center, cluster.half_extent]
        };
        self.index = DetailIndex { cuts: graph.cuts(&graph.levels(&members)), ..graph.index(&members, box_of) };
    }
}

/// These take it to be valid.
impl DetailGraph<'_> {
    pub fn own_clusters(&self) -> usize {
        self.replaced_in.len() - self.made_from.len()
    }

    /// The group that a cluster is replaced with, or one past the last.
    pub fn home(&self, cluster: usize) -> usize {
        self.groups.len().min(self.replaced_in[cluster] as usize)
    }

    /// The group that a cluster was made from, unless it is the primitive's own.
    pub fn source(&self, cluster: usize) -> Option<usize> {
        cluster.checked_sub(self.own_clusters()).map(|coarser| self.made_from[coarser] as usize)
    }

    /// As `Cluster` has it.
    pub fn smoothing(&self, cluster: usize) -> u32 {
        self.source(cluster).map_or(0, |group| self.groups[group].smoothing())
    }

    pub fn members(&self) -> GroupMembers {
        let count = self.replaced_in.len();
        let mut starts = vec![0; self.groups.len() + 2];
        (0..count).for_each(|cluster| starts[self.home(cluster)] += 1);
        (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut clusters = vec![0; count];
        for cluster in (0..count).rev() {
            let start = &mut starts[self.home(cluster)];
            *start -= 1;
            clusters[*start as usize] = cluster as u32;
        }
        GroupMembers { starts, clusters }
    }

    /// The groups that these clusters were made from.
    pub fn sources(&self, clusters: &[u32]) -> impl Iterator<Item = usize> {
        clusters.iter().filter_map(|&cluster| self.source(cluster as usize))
    }

    /// For each group, the level of the clusters that were made from it.
    pub fn levels(&self, members: &GroupMembers) -> Vec<u32> {
        let mut levels = Vec::with_capacity(self.groups.len());
        for group in 0..self.groups.len() {
            levels.push(1 + self.sources(members.of(group)).map(|earlier| levels[earlier]).max().unwrap_or(0));
        }
        levels
    }

    pub fn chain(&self, members: &GroupMembers) -> [u32; 2] {
        let first = self.own_clusters();
        let coarser_came_from = [u32::MAX].iter().chain(self.made_from);
        let is_link = |&(cluster, &wanted): &(usize, &u32)| {
            self.replaced_in[cluster] == wanted && members.of(self.home(cluster)).len() == 1
        };
        let length = (first..self.replaced_in.len()).zip(coarser_came_from).take_while(is_link).count();
        [first, first + length].map(|it| it as u32)
    }

    /// All but the cuts. `box_of` gives a centre and a half extent around a cluster.
    pub fn index(&self, members: &GroupMembers, box_of: impl Fn(usize) -> [[f32; 3]; 2]) -> DetailIndex {
        let (count, run) = (self.replaced_in.len(), RUN_CLUSTERS as usize);
        let runs = (0..count).step_by(run).map(|first| self.run_bounds(first..count.min(first + run), &box_of));
        let first_step = self.groups.iter().map(|group| step_of(group.error) + 1).max().unwrap_or(0);
        let thinned = self.groups.iter().filter(|group| group.widening > THINNED_WIDENING).count();
        DetailIndex {
            cuts: Vec::new(),
            runs: runs.collect(),
            ranges: self.ranges(first_step),
            first_step,
            sphere: Sphere::around(&self.groups.iter().map(DetailGroup::sphere).collect::<Vec<_>>()).into(),
            chain: self.chain(members),
            is_thinned: 2 * thinned > self.groups.len(),
        }
    }

    /// The group that a cluster was made from, and the one that it is replaced with.
    fn groups_of(&self, cluster: usize) -> [Option<&DetailGroup>; 2] {
        [self.source(cluster).map(|group| &self.groups[group]), self.groups.get(self.home(cluster))]
    }

    fn cuts(&self, levels: &[u32]) -> Vec<ClusterCut> {
        let cut = |cluster: usize| {
            let [own, replacement] = self.groups_of(cluster);
            ClusterCut {
                sphere: own.map_or([0.0; 4], |group| group.sphere().into()),
                replacement_sphere: replacement.map_or([0.0; 4], |group| group.sphere().into()),
                error: own.map_or(0.0, |group| group.error),
                replacement_error: replacement.map_or(f32::MAX, |group| group.error),
                level: self.source(cluster).map_or(0, |group| levels[group]),
                padding: 0,
            }
        };
        (0..self.replaced_in.len()).map(cut).collect()
    }

    /// They are right for clusters in any order, and short if the compiler has sorted them.
    fn ranges(&self, first_step: u32) -> Vec<[u32; 2]> {
        let mut ranges = vec![[u32::MAX, 0]; DETAIL_STEPS as usize];
        let mut first = 0;
        for alike in self.replaced_in.chunk_by(u32::eq) {
            let error = self.groups.get(alike[0] as usize).map_or(f32::MAX, |group| group.error);
            let range = &mut ranges[first_step.saturating_sub(step_of(error)).min(DETAIL_STEPS - 1) as usize];
            *range = [range[0].min(first), first + alike.len() as u32];
            first = range[1];
        }
        for step in 1..ranges.len() {
            let [coarser, own] = [ranges[step - 1], ranges[step]];
            ranges[step] = [own[0].min(coarser[0]), own[1].max(coarser[1])];
        }
        ranges
    }

    fn run_bounds(&self, run: Range<usize>, box_of: impl Fn(usize) -> [[f32; 3]; 2]) -> RunBounds {
        let (mut min, mut max, mut error, mut replacement_error) = (Vec3::MAX, Vec3::MIN, f32::MAX, 0.0f32);
        let mut spheres = [Sphere::default(); RUN_CLUSTERS as usize];
        for (cluster, sphere) in run.clone().zip(&mut spheres) {
            let [center, half_extent] = box_of(cluster).map(Vec3::from);
            (min, max) = (min.min(center - half_extent), max.max(center + half_extent));
            let [own, replacement] = self.groups_of(cluster);
            error = error.min(own.map_or(0.0, |group| group.error));
            replacement_error = replacement_error.max(replacement.map_or(f32::MAX, |group| group.error));
            *sphere = replacement.or(own).map_or(Sphere::default(), DetailGroup::sphere);
        }
        RunBounds {
            center: ((min + max) / 2.0).into(),
            half_extent: ((max - min) / 2.0).into(),
            error,
            replacement_error,
            sphere: Sphere::around_repeated(&mut spheres[..run.len()]).into(),
        }
    }
}

impl DetailIndex {
    /// The clusters that a cut may have, if it allows at least this error.
    pub fn range(&self, error: f32) -> Range<u32> {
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

    /// That of the clusters that were made from it.
    fn smoothing(&self) -> u32 {
        let [low, high] = [self.normal_variance, 1.0 - self.widening.recip()].map(|it| (it * 65_535.0).round() as u32);
        low | high << 16
    }
}

/// Errors are told apart by their exponent and their first bit, which the device can do exactly.
pub(crate) fn step_of(error: f32) -> u32 {
    error.to_bits() >> DETAIL_STEP_SHIFT
}
