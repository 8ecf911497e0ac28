//! Groups: nearby instances of one raster bin, which culling tests as one box.
//!
//! An edit refits only its own group. Everything is grouped afresh once edits have made the groups much worse, so that
//! cost is shared between many edits.

use std::{
    collections::HashMap,
    ops::{AddAssign, SubAssign},
};

use dapple_shaders::limits::{GROUP_OBJECTS, RUN_CLUSTERS};
use glam::Vec3;

use super::aabb::Aabb;
use crate::Bounds;

const GROUP_SIZE: usize = GROUP_OBJECTS as usize;

/// What must be the same for triangles to be rasterised together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RasterBin {
    pub masked: bool,
    pub double_sided: bool,
    /// The texture table that the alpha test reads.
    pub table: u32,
    /// The bin of its custom material, if that discards.
    pub custom: Option<u32>,
}

/// The most work items that something can add to each list, for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorstCase {
    pub groups: u32,
    pub runs: u32,
    pub clusters: u32,
}

impl AddAssign for WorstCase {
    fn add_assign(&mut self, other: Self) {
        self.groups += other.groups;
        self.runs += other.runs;
        self.clusters += other.clusters;
    }
}

impl SubAssign for WorstCase {
    fn sub_assign(&mut self, other: Self) {
        self.groups -= other.groups;
        self.runs -= other.runs;
        self.clusters -= other.clusters;
    }
}

impl WorstCase {
    fn of_instance(clusters: u32) -> Self {
        Self { groups: 0, runs: clusters.div_ceil(RUN_CLUSTERS), clusters }
    }
}

/// An instance, as grouping sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub reach: Aabb,
    pub bin: RasterBin,
    pub clusters: u32,
    pub casts_shadows: bool,
}

#[derive(Default)]
pub(crate) struct Group {
    pub bin: u32,
    /// Instance slots.
    pub members: Vec<u32>,
    /// `None` when it is empty, and until it is next settled if it must be found again from all of its members.
    pub reach: Option<Aabb>,
    /// Its members', side by side so that a refit reads them in one sweep.
    reaches: Vec<Aabb>,
    load: WorstCase,
    stale: bool,
    has_new_members: bool,
}

/// Where a member is.
#[derive(Clone, Copy)]
struct Membership {
    group: u32,
    clusters: u32,
    index: u8,
    casts_shadows: bool,
}

/// A group that has changed.
pub(crate) struct Change {
    pub group: u32,
    pub has_new_members: bool,
}

pub(crate) struct Bin {
    pub key: RasterBin,
    pub load: WorstCase,
    groups_with_room: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Groups {
    pub groups: Vec<Group>,
    pub bins: Vec<Bin>,
    /// Of every instance.
    pub bounds: Option<Bounds>,
    /// By instance slot.
    memberships: Vec<Option<Membership>>,
    bin_indices: HashMap<RasterBin, u32>,
    stale: Vec<u32>,
    joins_and_leaves: usize,
    /// The count of members and the area of the groups, when they were last made afresh.
    fresh: (usize, f32),
}

impl Groups {
    /// Returns what the instance was.
    pub fn set(&mut self, slot: u32, member: Option<Member>) -> Option<Member> {
        if self.memberships.len() <= slot as usize {
            self.memberships.resize(slot as usize + 1, None);
        }
        let membership = self.memberships[slot as usize];
        let before = membership.map(|membership| self.member_at(membership));
        match (membership.zip(before), member) {
            (Some((membership, before)), Some(member))
                if (before.bin, before.clusters) == (member.bin, member.clusters) =>
            {
                self.memberships[slot as usize] =
                    Some(Membership { casts_shadows: member.casts_shadows, ..membership });
                self.move_to(slot, member.reach);
            }
            _ => {
                membership.into_iter().for_each(|membership| self.leave(membership));
                self.memberships[slot as usize] = member.map(|member| self.join(slot, member));
            }
        }
        before
    }

    pub fn reach_of(&self, slot: u32) -> Option<Aabb> {
        let membership = (*self.memberships.get(slot as usize)?)?;
        Some(self.groups[membership.group as usize].reaches[membership.index as usize])
    }

    /// `None` if it casts no shadows.
    pub fn caster_reach(&self, slot: u32) -> Option<Aabb> {
        self.reach_of(slot)
            .filter(|_| self.memberships[slot as usize].is_some_and(|membership| membership.casts_shadows))
    }

    /// Returns what the instance was.
    pub fn move_to(&mut self, slot: u32, now: Aabb) -> Option<Member> {
        let membership = (*self.memberships.get(slot as usize)?)?;
        let before = self.member_at(membership);
        let group = &mut self.groups[membership.group as usize];
        group.reaches[membership.index as usize] = now;
        group.reach = group.reach.filter(|reach| !reach.may_shrink(before.reach, now)).map(|reach| reach.union(now));
        self.mark_stale(membership.group);
        Some(before)
    }

    fn member_at(&self, Membership { group, index, clusters, casts_shadows }: Membership) -> Member {
        let group = &self.groups[group as usize];
        Member { reach: group.reaches[index as usize], bin: self.bins[group.bin as usize].key, clusters, casts_shadows }
    }

    /// Brings boxes and loads up to date.
    pub fn settle(&mut self) -> Vec<Change> {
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
    pub fn loads_within(&self, origin: Vec3, range: f32) -> Vec<WorstCase> {
        let mut loads = vec![WorstCase::default(); self.bins.len()];
        for group in &self.groups {
            let is_within = |bounds: Bounds| {
                let margin = 1e-3 * (range + bounds.radius()) + 1e-5 * bounds.center().length();
                bounds.nearest_distance(origin) <= range + margin
            };
            if group.reach.is_some_and(|reach| is_within(reach.with_margin())) {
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

    fn join(&mut self, slot: u32, Member { reach, bin: key, clusters, casts_shadows }: Member) -> Membership {
        let bin = match self.groups.last() {
            Some(last) if self.bins[last.bin as usize].key == key => last.bin,
            _ => *self.bin_indices.entry(key).or_insert_with(|| {
                self.bins.push(Bin { key, load: WorstCase::default(), groups_with_room: Vec::new() });
                self.bins.len() as u32 - 1
            }),
        };
        let with_room = &mut self.bins[bin as usize].groups_with_room;
        let index = with_room.pop().unwrap_or_else(|| {
            self.groups.push(Group { bin, ..Default::default() });
            self.groups.len() as u32 - 1
        });
        let group = &mut self.groups[index as usize];
        let membership = Membership { group: index, index: group.members.len() as u8, clusters, casts_shadows };
        group.members.push(slot);
        group.reaches.push(reach);
        group.load += WorstCase::of_instance(clusters);
        (group.reach, group.has_new_members) = (None, true);
        if group.members.len() < GROUP_SIZE {
            with_room.push(index);
        }
        self.joins_and_leaves += 1;
        self.mark_stale(index);
        membership
    }

    fn leave(&mut self, membership: Membership) {
        let group = &mut self.groups[membership.group as usize];
        if group.members.len() == GROUP_SIZE {
            self.bins[group.bin as usize].groups_with_room.push(membership.group);
        }
        group.members.swap_remove(membership.index as usize);
        group.reaches.swap_remove(membership.index as usize);
        group.load -= WorstCase::of_instance(membership.clusters);
        (group.reach, group.has_new_members) = (None, true);
        if let Some(Some(moved)) =
            group.members.get(membership.index as usize).map(|&slot| &mut self.memberships[slot as usize])
        {
            moved.index = membership.index;
        }
        self.joins_and_leaves += 1;
        self.mark_stale(membership.group);
    }

    fn refit(&mut self) -> Vec<Change> {
        let refit = |index: u32| {
            let group = &mut self.groups[index as usize];
            group.reach = group.reach.or_else(|| group.reaches.iter().copied().reduce(Aabb::union));
            group.load.groups = group.reach.is_some().into();
            group.stale = false;
            Change { group: index, has_new_members: std::mem::take(&mut group.has_new_members) }
        };
        self.stale.sort_unstable();
        let changes = self.stale.drain(..).map(refit).collect();
        self.bins.iter_mut().for_each(|bin| bin.load = WorstCase::default());
        self.groups.iter().for_each(|group| self.bins[group.bin as usize].load += group.load);
        self.bounds = self.reaches().reduce(Aabb::union).map(|reach| reach.bounds());
        changes
    }

    fn reaches(&self) -> impl Iterator<Item = Aabb> {
        self.groups.iter().filter_map(|group| group.reach)
    }

    fn area(&self) -> f32 {
        self.reaches().map(|reach| reach.bounds().half_extent().length_squared()).sum()
    }

    fn regroup(&mut self) {
        let old = std::mem::take(self);
        let member = |slot: u32| old.memberships[slot as usize].map(|membership| old.member_at(membership));
        let mut order: Vec<_> = (0..old.memberships.len() as u32)
            .filter_map(|slot| member(slot).map(|member| (member.bin, slot, member.reach.bounds().center())))
            .collect();
        order.sort_by_key(|&(bin, ..)| bin);
        order.chunk_by_mut(|a, b| a.0 == b.0).for_each(split_at_medians);
        self.memberships = vec![None; old.memberships.len()];
        for &(_, slot, _) in &order {
            self.memberships[slot as usize] = member(slot).map(|member| self.join(slot, member));
        }
        self.joins_and_leaves = 0;
        self.fresh.0 = order.len();
    }
}

/// Orders points so that each run of `GROUP_SIZE` is compact.
fn split_at_medians(points: &mut [(RasterBin, u32, Vec3)]) {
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
        Member {
            reach: Aabb::new(bounds, 0.0),
            bin: RasterBin { masked, double_sided: false, table: 0, custom: None },
            clusters,
            casts_shadows: true,
        }
    }

    fn any_member() -> impl Strategy<Value = Member> {
        let place = [-50f32..50.0, 0f32..1.0, -50f32..50.0];
        (place, any::<bool>(), prop::sample::select(vec![1, 1, 1, 39u32]))
            .prop_map(|(at, masked, clusters)| member(at, masked, clusters))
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
        assert!(
            groups.groups.iter().all(|group| group.reach.unwrap().bounds().half_extent() == Vec3::new(4.0, 0.5, 4.0))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(48))]

        #[test]
        fn every_instance_stays_in_one_group_that_holds_it(
            edits in prop::collection::vec((0..400u32, prop::option::weighted(0.8, any_member()), 0..20u8), 1..900),
        ) {
            let (mut groups, mut truth, mut uploaded) = (Groups::default(), HashMap::new(), HashMap::<_, (Vec<u32>, _, _)>::new());
            for (slot, edit, settle) in edits {
                groups.set(slot, edit);
                truth.insert(slot, edit);
                if settle > 0 {
                    continue;
                }
                for Change { group: index, has_new_members } in groups.settle() {
                    let (group, index) = (&groups.groups[index as usize], index as usize);
                    let members = if has_new_members { group.members.clone() } else { uploaded.remove(&index).map(|(members, ..)| members).unwrap() };
                    uploaded.insert(index, (members, group.reach.map(|reach| reach.bounds()), group.bin));
                }
                let mut seen = Vec::new();
                for (members, bounds, bin) in (0..groups.groups.len()).map(|index| &uploaded[&index]) {
                    prop_assert!(members.len() <= GROUP_SIZE);
                    let exact = members.iter().map(|slot| truth[slot].unwrap().reach.bounds()).reduce(Bounds::union);
                    prop_assert_eq!(*bounds, exact);
                    for slot in members {
                        let member = truth[slot].unwrap();
                        prop_assert_eq!(member.bin, groups.bins[*bin as usize].key);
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
