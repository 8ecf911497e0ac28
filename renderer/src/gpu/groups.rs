//! Groups: nearby instances of one raster bin, which culling tests as one box.
//!
//! An edit refits only its own group. Everything is grouped afresh once edits have made the groups much worse, so that
//! cost is shared between many edits.

use std::{collections::HashMap, ops::AddAssign};

use dapple_shaders::limits::{GROUP_INSTANCES, RUN_CLUSTERS};
use glam::Vec3;

use crate::Bounds;

const GROUP_SIZE: usize = GROUP_INSTANCES as usize;

/// What must be the same for triangles to be rasterised together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BinKey {
    pub masked: bool,
    pub double_sided: bool,
    /// The texture table that the alpha test reads.
    pub table: u32,
}

/// The most work items that something can add to each list, for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub groups: u32,
    pub runs: u32,
    pub clusters: u32,
}

impl AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        self.groups += other.groups;
        self.runs += other.runs;
        self.clusters += other.clusters;
    }
}

/// An instance, as grouping sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub bounds: Bounds,
    pub bin: BinKey,
    pub clusters: u32,
}

#[derive(Default)]
pub(crate) struct Group {
    pub bin: u32,
    /// Instance slots.
    pub members: Vec<u32>,
    /// `None` when it is empty.
    pub bounds: Option<Bounds>,
    load: Load,
    stale: bool,
}

pub(crate) struct Bin {
    pub key: BinKey,
    pub load: Load,
    groups_with_room: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Groups {
    pub groups: Vec<Group>,
    pub bins: Vec<Bin>,
    /// Of every instance.
    pub bounds: Option<Bounds>,
    /// By instance slot, each with its group.
    members: Vec<Option<(Member, u32)>>,
    bin_indices: HashMap<BinKey, u32>,
    stale: Vec<u32>,
    joins_and_leaves: usize,
    /// The count of members and the area of the groups, when they were last made afresh.
    fresh: (usize, f32),
}

impl Groups {
    pub fn set(&mut self, slot: u32, member: Option<Member>) {
        if self.members.len() <= slot as usize {
            self.members.resize(slot as usize + 1, None);
        }
        self.members[slot as usize] = match (self.members[slot as usize], member) {
            (Some((before, group)), Some(member)) if before.bin == member.bin => {
                self.mark_stale(group);
                Some((member, group))
            }
            (before, member) => {
                if let Some((_, group)) = before {
                    self.leave(slot, group);
                }
                member.map(|member| (member, self.join(slot, member.bin)))
            }
        };
    }

    /// Brings boxes and loads up to date, and returns the groups that have changed.
    pub fn settle(&mut self) -> Vec<u32> {
        if self.stale.is_empty() {
            return Vec::new();
        }
        let (count, area) = self.fresh;
        if self.joins_and_leaves <= count / 2 {
            let changed = self.refit();
            if self.area() <= 2.0 * area {
                return changed;
            }
        }
        self.regroup();
        let changed = self.refit();
        self.fresh.1 = self.area();
        changed
    }

    /// For each bin, the load of the groups that come within `range` of `origin`, with a margin over the GPU's test.
    pub fn loads_within(&self, origin: Vec3, range: f32) -> Vec<Load> {
        let mut loads = vec![Load::default(); self.bins.len()];
        for group in &self.groups {
            let reaches = |bounds: Bounds| {
                let margin = 1e-3 * (range + bounds.radius()) + 1e-5 * bounds.center().length();
                bounds.nearest_distance(origin) <= range + margin
            };
            if group.bounds.is_some_and(reaches) {
                loads[group.bin as usize] += group.load;
            }
        }
        loads
    }

    fn mark_stale(&mut self, group: u32) {
        if !std::mem::replace(&mut self.groups[group as usize].stale, true) {
            self.stale.push(group);
        }
    }

    fn join(&mut self, slot: u32, key: BinKey) -> u32 {
        let bin = *self.bin_indices.entry(key).or_insert_with(|| {
            self.bins.push(Bin { key, load: Load::default(), groups_with_room: Vec::new() });
            self.bins.len() as u32 - 1
        });
        let with_room = &mut self.bins[bin as usize].groups_with_room;
        let group = with_room.pop().unwrap_or_else(|| {
            self.groups.push(Group { bin, ..Default::default() });
            self.groups.len() as u32 - 1
        });
        let members = &mut self.groups[group as usize].members;
        members.push(slot);
        if members.len() < GROUP_SIZE {
            with_room.push(group);
        }
        self.joins_and_leaves += 1;
        self.mark_stale(group);
        group
    }

    fn leave(&mut self, slot: u32, index: u32) {
        let group = &mut self.groups[index as usize];
        if group.members.len() == GROUP_SIZE {
            self.bins[group.bin as usize].groups_with_room.push(index);
        }
        group.members.retain(|&member| member != slot);
        self.joins_and_leaves += 1;
        self.mark_stale(index);
    }

    fn refit(&mut self) -> Vec<u32> {
        for &index in &self.stale {
            let group = &mut self.groups[index as usize];
            let members = group.members.iter().filter_map(|&slot| self.members[slot as usize].as_ref());
            group.bounds = members.clone().map(|(member, _)| member.bounds).reduce(Bounds::union);
            group.load = Load { groups: group.bounds.is_some().into(), ..Load::default() };
            for &(Member { clusters, .. }, _) in members {
                group.load += Load { groups: 0, runs: clusters.div_ceil(RUN_CLUSTERS), clusters };
            }
            group.stale = false;
        }
        self.bins.iter_mut().for_each(|bin| bin.load = Load::default());
        self.groups.iter().for_each(|group| self.bins[group.bin as usize].load += group.load);
        self.bounds = self.groups.iter().filter_map(|group| group.bounds).reduce(Bounds::union);
        std::mem::take(&mut self.stale)
    }

    fn area(&self) -> f32 {
        self.groups.iter().filter_map(|group| group.bounds).map(|bounds| bounds.half_extent().length_squared()).sum()
    }

    fn regroup(&mut self) {
        let members = std::mem::take(self).members;
        let mut order: Vec<_> = (members.iter().zip(0..))
            .filter_map(|(member, slot)| member.map(|(member, _)| (member.bin, slot, member.bounds.center())))
            .collect();
        order.sort_by_key(|&(bin, ..)| bin);
        order.chunk_by_mut(|a, b| a.0 == b.0).for_each(split_at_medians);
        self.members = members;
        for &(bin, slot, _) in &order {
            let group = self.join(slot, bin);
            if let Some((_, held_in)) = &mut self.members[slot as usize] {
                *held_in = group;
            }
        }
        self.joins_and_leaves = 0;
        self.fresh.0 = order.len();
    }
}

/// Orders points so that each run of `GROUP_SIZE` is compact.
fn split_at_medians(points: &mut [(BinKey, u32, Vec3)]) {
    if points.len() <= GROUP_SIZE {
        return;
    }
    let (min, max) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point.2), max.max(point.2)));
    let axis = (max - min).max_position();
    let half = (points.len() / 2).next_multiple_of(GROUP_SIZE);
    points.select_nth_unstable_by(half, |a, b| a.2[axis].total_cmp(&b.2[axis]));
    let (low, high) = points.split_at_mut(half);
    split_at_medians(low);
    split_at_medians(high);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn member(at: [f32; 3], masked: bool, clusters: u32) -> Member {
        let bounds = Bounds { min: Vec3::from(at), max: Vec3::from(at) + 1.0 };
        Member { bounds, bin: BinKey { masked, double_sided: false, table: 0 }, clusters }
    }

    fn any_member() -> impl Strategy<Value = Member> {
        let place = [-50f32..50.0, 0f32..1.0, -50f32..50.0];
        (place, any::<bool>(), 1..40u32).prop_map(|(at, masked, clusters)| member(at, masked, clusters))
    }

    #[test]
    fn shuffled_instances_end_in_compact_groups() {
        let mut groups = Groups::default();
        for slot in 0..4096u32 {
            let cell = slot * 2477 % 4096;
            groups.set(slot, Some(member([(cell % 64) as f32, 0.0, (cell / 64) as f32], false, 1)));
        }
        groups.settle();
        assert_eq!(groups.groups.len(), 64);
        assert!(groups.groups.iter().all(|group| group.bounds.unwrap().half_extent() == Vec3::new(4.0, 0.5, 4.0)));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(48))]

        #[test]
        fn every_instance_stays_in_one_group_that_holds_it(
            edits in prop::collection::vec((0..400u32, prop::option::weighted(0.8, any_member()), 0..20u8), 1..900),
        ) {
            let (mut groups, mut truth, mut uploaded) = (Groups::default(), HashMap::new(), HashMap::new());
            for (slot, edit, settle) in edits {
                groups.set(slot, edit);
                truth.insert(slot, edit);
                if settle > 0 {
                    continue;
                }
                for index in groups.settle() {
                    let group = &groups.groups[index as usize];
                    uploaded.insert(index as usize, (group.members.clone(), group.bounds, group.bin));
                }
                let mut seen = Vec::new();
                for (members, bounds, bin) in (0..groups.groups.len()).map(|index| &uploaded[&index]) {
                    prop_assert!(members.len() <= GROUP_SIZE);
                    for slot in members {
                        let member = truth[slot].unwrap();
                        prop_assert_eq!(member.bin, groups.bins[*bin as usize].key);
                        prop_assert_eq!(*bounds, bounds.map(|bounds| bounds.union(member.bounds)));
                        seen.push(*slot);
                    }
                }
                let mut expected: Vec<_> = truth.iter().filter_map(|(slot, member)| member.map(|_| *slot)).collect();
                seen.sort_unstable();
                expected.sort_unstable();
                prop_assert_eq!(seen, expected);
                let clusters: u32 = truth.values().flatten().map(|member| member.clusters).sum();
                prop_assert_eq!(groups.bins.iter().map(|bin| bin.load.clusters).sum::<u32>(), clusters);
            }
        }
    }
}
