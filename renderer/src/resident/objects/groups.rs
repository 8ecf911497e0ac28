//! Groups: nearby objects of one raster bin, which culling tests as one box.
//!
//! An edit refits only its own group. A newcomer fills a gap only if that is nearby, so it does not stretch a compact
//! group. Everything is grouped afresh once edits have made the groups much worse, and only after edits in proportion
//! to the scene, so that many share that cost.

use std::ops::{AddAssign, SubAssign};

use dapple_shaders::limits::{GROUP_OBJECTS, RUN_CLUSTERS};
use glam::Vec3;

use super::{aabb::Aabb, totals::Totals};
use crate::{
    Bounds,
    resident::materials::{Coverage, RasterBin},
    util::Interner,
};

const GROUP_SIZE: usize = GROUP_OBJECTS as usize;

/// The most work items that something can add to each of culling's lists, for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorstCase {
    pub groups: u32,
    pub runs: u64,
    pub clusters: u64,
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
    /// `is_alone` if its group has no other member, and so comes and goes with it.
    fn of_object(clusters: u32, is_alone: bool) -> Self {
        Self { groups: is_alone.into(), runs: clusters.div_ceil(RUN_CLUSTERS).into(), clusters: clusters.into() }
    }
}

/// An object, as grouping sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub aabb: Aabb,
    pub bin: RasterBin,
    pub clusters: u32,
    pub casts_shadows: bool,
}

#[derive(Default)]
pub(crate) struct Group {
    pub bin: u32,
    /// Their slots.
    pub members: Vec<u32>,
    /// `None` when it is empty, and until it is next settled if it must be found again from all of its members.
    pub aabb: Option<Aabb>,
    /// Side by side, so that a refit reads them in one sweep.
    pub member_aabbs: Vec<Aabb>,
    is_stale: bool,
    has_new_members: bool,
}

/// Where an object is among the groups.
#[derive(Clone, Copy)]
struct Membership {
    group: u32,
    clusters: u32,
    index: u8,
    casts_shadows: bool,
}

pub(crate) struct GroupChange {
    pub group: u32,
    pub has_new_members: bool,
}

/// The groups of one raster bin. When its last object leaves, its index and its empty groups go to the next new bin.
pub(crate) struct BinGroups {
    pub key: RasterBin,
    pub worst_case: WorstCase,
    /// Those that were full, and have lost a member since.
    groups_with_gaps: Vec<u32>,
    /// The one that takes whatever suits no gap.
    open_group: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Groups {
    pub groups: Vec<Group>,
    pub bins: Vec<BinGroups>,
    /// By slot.
    memberships: Vec<Option<Membership>>,
    bin_indices: Interner<RasterBin>,
    totals: Totals,
    stale: Vec<u32>,
    /// Since the groups were last made afresh.
    joins_and_leaves: usize,
    moves: usize,
    /// As they were then.
    fresh_members: usize,
    fresh_area: f32,
}

impl Groups {
    pub fn count(&self) -> u32 {
        self.groups.len() as u32
    }

    pub fn worst_case(&self) -> WorstCase {
        let mut all = WorstCase::default();
        self.bins.iter().for_each(|bin| all += bin.worst_case);
        all
    }

    pub fn group_of(&self, slot: u32) -> Option<u32> {
        self.membership(slot).map(|membership| membership.group)
    }

    /// The bins that have objects.
    pub fn bins_in_use(&self) -> impl Iterator<Item = RasterBin> {
        self.bins.iter().filter(|bin| bin.worst_case.clusters > 0).map(|bin| bin.key)
    }

    pub fn has_lines(&self) -> bool {
        self.bins_in_use().any(|bin| bin.coverage == Coverage::Lines)
    }

    /// The clusters that may have transparent fragments.
    pub fn transparent_clusters(&self) -> u64 {
        self.bins.iter().filter(|bin| bin.key.coverage.has_fragments()).map(|bin| bin.worst_case.clusters).sum()
    }

    /// Each object whose bin is wanted and whose box passes a test, with its slot. A box around one that passes must
    /// pass too.
    pub fn find(
        &self,
        is_wanted: impl Fn(RasterBin) -> bool,
        passes: impl Fn(&Aabb) -> bool + Copy,
    ) -> impl Iterator<Item = (u32, Member)> {
        let groups = self.groups.iter().filter(move |group| is_wanted(self.bins[group.bin as usize].key));
        let groups = groups.filter(move |group| group.aabb.as_ref().is_some_and(passes));
        let members = groups.flat_map(|group| group.members.iter().zip(&group.member_aabbs));
        members
            .filter(move |(_, aabb)| passes(aabb))
            .filter_map(|(&slot, _)| Some((slot, self.member_at(self.membership(slot)?))))
    }

    /// Boxes around all the objects of some bins: their own, or their groups' if they are many.
    pub fn boxes_of(&self, is_wanted: impl Fn(RasterBin) -> bool) -> impl Iterator<Item = Aabb> {
        const FEW_GROUPS: u32 = 16;
        let count: u32 = self.bins.iter().filter(|bin| is_wanted(bin.key)).map(|bin| bin.worst_case.groups).sum();
        let groups = self.groups.iter().take(if count > 0 { usize::MAX } else { 0 });
        let groups = groups.filter(move |group| is_wanted(self.bins[group.bin as usize].key));
        groups.flat_map(move |it| if count > FEW_GROUPS { it.aabb.as_slice() } else { &it.member_aabbs }).copied()
    }

    /// How many objects there are, and how many of them lie wholly in a box.
    pub fn count_within(&self, outer: Aabb) -> (usize, usize) {
        let of_group = |group: &Group| match group.aabb {
            Some(aabb) if outer.holds(aabb) => group.members.len(),
            _ => group.member_aabbs.iter().filter(|&&aabb| outer.holds(aabb)).count(),
        };
        self.groups.iter().fold((0, 0), |(all, within), group| (all + group.members.len(), within + of_group(group)))
    }

    /// Around every object, once the groups have settled.
    pub fn bounds(&self) -> Option<Bounds> {
        self.totals.total().aabb.map(|aabb| aabb.bounds())
    }

    /// Returns what the object was.
    pub fn set(&mut self, slot: u32, member: Option<Member>) -> Option<Member> {
        if self.memberships.len() <= slot as usize {
            self.memberships.resize(slot as usize + 1, None);
        }
        let membership = self.memberships[slot as usize];
        let before = membership.map(|membership| self.member_at(membership));
        match (membership.zip(before), member) {
            (Some((membership, before)), Some(member))
                if before.bin == member.bin && before.clusters == member.clusters =>
            {
                self.memberships[slot as usize] =
                    Some(Membership { casts_shadows: member.casts_shadows, ..membership });
                self.move_to(slot, member.aabb);
            }
            _ => {
                membership.into_iter().for_each(|membership| self.leave(membership));
                self.memberships[slot as usize] = member.map(|member| self.join(slot, member));
            }
        }
        before
    }

    pub fn aabb_of(&self, slot: u32) -> Option<Aabb> {
        let membership = self.membership(slot)?;
        Some(self.groups[membership.group as usize].member_aabbs[membership.index as usize])
    }

    /// `None` unless the object casts shadows.
    pub fn caster_aabb(&self, slot: u32) -> Option<Aabb> {
        self.aabb_of(slot).filter(|_| self.membership(slot).is_some_and(|membership| membership.casts_shadows))
    }

    /// Returns what the object was, or `None` if it is in no group.
    pub fn move_to(&mut self, slot: u32, now: Aabb) -> Option<Member> {
        let membership = self.membership(slot)?;
        let before = self.member_at(membership);
        let group = &mut self.groups[membership.group as usize];
        group.member_aabbs[membership.index as usize] = now;
        group.aabb = group.aabb.filter(|aabb| !aabb.may_shrink(before.aabb, now)).map(|aabb| aabb.union(now));
        self.moves += 1;
        self.mark_stale(membership.group);
        Some(before)
    }

    /// Shifts the boxes, so that those which objects leave are in the new coordinates. The device's records follow when
    /// every object is next [set](Self::set).
    pub fn move_origin(&mut self, to: Vec3) {
        for Group { aabb, member_aabbs, .. } in &mut self.groups {
            member_aabbs.iter_mut().chain(aabb).for_each(|aabb| aabb.follow_origin(to));
        }
        let all: Vec<_> = (0..self.count()).collect();
        self.totals.update(all.len(), &all, |index| self.groups[index as usize].aabb);
    }

    /// Brings the boxes up to date.
    pub fn settle(&mut self) -> Vec<GroupChange> {
        if self.stale.is_empty() {
            return Vec::new();
        }
        let many = self.fresh_members / 2;
        if self.joins_and_leaves <= many {
            let changed = self.refit();
            if self.joins_and_leaves + self.moves <= many || self.totals.total().area <= 2.0 * self.fresh_area {
                return changed;
            }
        }
        self.regroup();
        let changed = self.refit();
        self.fresh_area = self.totals.total().area;
        changed
    }

    fn membership(&self, slot: u32) -> Option<Membership> {
        *self.memberships.get(slot as usize)?
    }

    fn member_at(&self, Membership { group, index, clusters, casts_shadows }: Membership) -> Member {
        let group = &self.groups[group as usize];
        let bin = self.bins[group.bin as usize].key;
        Member { aabb: group.member_aabbs[index as usize], bin, clusters, casts_shadows }
    }

    fn mark_stale(&mut self, group: u32) {
        if !std::mem::replace(&mut self.groups[group as usize].is_stale, true) {
            self.stale.push(group);
        }
    }

    fn join(&mut self, slot: u32, Member { aabb, bin: key, clusters, casts_shadows }: Member) -> Membership {
        let bin_index = self.bin_indices.acquire(key);
        if bin_index as usize == self.bins.len() {
            self.bins.push(BinGroups {
                key,
                worst_case: WorstCase::default(),
                groups_with_gaps: Vec::new(),
                open_group: None,
            });
        }
        let bin = &mut self.bins[bin_index as usize];
        bin.key = key;
        let with_a_gap = bin.groups_with_gaps.last().copied().filter(|&index| self.groups[index as usize].suits(aabb));
        let index = with_a_gap.unwrap_or_else(|| {
            *bin.open_group.get_or_insert_with(|| {
                self.groups.push(Group { bin: bin_index, ..Default::default() });
                self.groups.len() as u32 - 1
            })
        });
        let group = &mut self.groups[index as usize];
        let membership = Membership { group: index, index: group.members.len() as u8, clusters, casts_shadows };
        let worst_case = WorstCase::of_object(clusters, group.members.is_empty());
        group.members.push(slot);
        group.member_aabbs.push(aabb);
        bin.worst_case += worst_case;
        if group.members.len() == GROUP_SIZE {
            match with_a_gap {
                Some(_) => bin.groups_with_gaps.pop(),
                None => bin.open_group.take(),
            };
        }
        self.note_new_members(index);
        membership
    }

    fn leave(&mut self, membership: Membership) {
        let group = &mut self.groups[membership.group as usize];
        let bin = &mut self.bins[group.bin as usize];
        if group.members.len() == GROUP_SIZE {
            bin.groups_with_gaps.push(membership.group);
        }
        group.members.swap_remove(membership.index as usize);
        group.member_aabbs.swap_remove(membership.index as usize);
        let worst_case = WorstCase::of_object(membership.clusters, group.members.is_empty());
        bin.worst_case -= worst_case;
        self.bin_indices.release(&bin.key);
        if let Some(&swapped) = group.members.get(membership.index as usize)
            && let Some(swapped) = &mut self.memberships[swapped as usize]
        {
            swapped.index = membership.index;
        }
        self.note_new_members(membership.group);
    }

    fn note_new_members(&mut self, index: u32) {
        let group = &mut self.groups[index as usize];
        group.aabb = None;
        group.has_new_members = true;
        self.joins_and_leaves += 1;
        self.mark_stale(index);
    }

    fn refit(&mut self) -> Vec<GroupChange> {
        self.stale.sort_unstable();
        let refit = |&index: &u32| {
            let group = &mut self.groups[index as usize];
            group.aabb = group.aabb.or_else(|| group.member_aabbs.iter().copied().reduce(Aabb::union));
            group.is_stale = false;
            GroupChange { group: index, has_new_members: std::mem::take(&mut group.has_new_members) }
        };
        let changes = self.stale.iter().map(refit).collect();
        self.totals.update(self.groups.len(), &self.stale, |index| self.groups[index as usize].aabb);
        self.stale.clear();
        changes
    }

    fn regroup(&mut self) {
        let old = std::mem::take(self);
        let member = |slot: u32| old.membership(slot).map(|membership| old.member_at(membership));
        let point = |slot| member(slot).map(|it| SortPoint { bin: it.bin, slot, center: it.aabb.bounds().center() });
        let mut order: Vec<_> = (0..old.memberships.len() as u32).filter_map(point).collect();
        order.sort_by_key(|point| point.bin);
        order.chunk_by_mut(|a, b| a.bin == b.bin).for_each(split_at_medians);
        self.memberships = vec![None; old.memberships.len()];
        for &SortPoint { slot, .. } in &order {
            self.memberships[slot as usize] = member(slot).map(|member| self.join(slot, member));
        }
        self.joins_and_leaves = 0;
        self.fresh_members = order.len();
    }
}

impl Group {
    /// Whether a newcomer would leave it about as compact.
    fn suits(&self, newcomer: Aabb) -> bool {
        let Some(members) = self.member_aabbs.iter().copied().reduce(Aabb::union) else { return true };
        members.union(newcomer).bounds().radius() <= 1.5 * members.bounds().radius()
    }
}

struct SortPoint {
    bin: RasterBin,
    slot: u32,
    center: Vec3,
}

/// Orders points so that each run of `GROUP_SIZE` is compact.
fn split_at_medians(points: &mut [SortPoint]) {
    if points.len() <= GROUP_SIZE {
        return;
    }
    let centers = points.iter().map(|point| point.center);
    let (min, max) = centers.fold((Vec3::MAX, Vec3::MIN), |(min, max), center| (min.min(center), max.max(center)));
    let axis = (max - min).max_position();
    let half = (points.len() / 2).next_multiple_of(GROUP_SIZE);
    points.select_nth_unstable_by(half, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = points.split_at_mut(half);
    split_at_medians(low);
    split_at_medians(high);
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;

    fn member(at: [f32; 3], masked: bool, clusters: u32) -> Member {
        let bounds = Bounds { min: Vec3::from(at), max: Vec3::from(at) + 1.0 };
        Member { aabb: bounds.into(), bin: RasterBin { masked, ..RasterBin::default() }, clusters, casts_shadows: true }
    }

    fn any_member() -> impl Strategy<Value = Member> {
        let place = [-50f32..50.0, 0f32..1.0, -50f32..50.0];
        (place, any::<bool>(), prop::sample::select(vec![1, 1, 1, 39u32]))
            .prop_map(|(at, masked, clusters)| member(at, masked, clusters))
    }

    #[test]
    fn shuffled_objects_end_in_compact_groups() {
        let mut groups = Groups::default();
        for slot in 0..4096u32 {
            let cell = slot * 2477 % 4096;
            groups.set(slot, Some(member([(cell % 64) as f32, 0.0, (cell / 64) as f32], false, 1)));
        }
        groups.settle();
        assert_eq!(groups.groups.len(), 64);
        assert!(
            groups.groups.iter().all(|group| group.aabb.unwrap().bounds().half_extent() == Vec3::new(4.0, 0.5, 4.0))
        );
    }

    #[test]
    fn a_few_far_flung_edits_change_a_few_groups() {
        let in_cell = |cell: u32| Some(member([(cell % 128) as f32, 0.0, (cell / 128) as f32], false, 1));
        let mut groups = Groups::default();
        (0..128 * 128).for_each(|slot| _ = groups.set(slot, in_cell(slot)));
        groups.settle();
        let compact =
            |groups: &Groups| groups.groups.iter().filter(|it| it.aabb.unwrap().bounds().radius() < 12.0).count();
        assert_eq!(compact(&groups), 256);

        for frame in 0..100 {
            for slot in (5 * frame..5 * frame + 5).map(|index| index * 2477 % 16_384) {
                groups.set(slot, None);
                groups.set(slot, in_cell(slot * 7919 % 16_384));
            }
            assert!(groups.settle().len() <= 7, "frame {frame}");
        }
        assert_eq!(compact(&groups), 256, "newcomers have stretched them");

        for frame in 0..10 {
            groups.set(0, in_cell(16_383 * (frame % 2)));
            groups.set(16_383, in_cell(16_383 * (1 - frame % 2)));
            assert!(groups.settle().len() <= 2, "frame {frame}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(48))]

        #[test]
        fn every_object_stays_in_one_group_that_holds_it(
            edits in prop::collection::vec((0..400u32, prop::option::weighted(0.8, any_member()), 0..20u8), 1..900),
        ) {
            let mut groups = Groups::default();
            let mut truth = HashMap::new();
            let mut uploaded = HashMap::<_, (Vec<u32>, _, _)>::new();
            for (slot, edit, settle) in edits {
                groups.set(slot, edit);
                truth.insert(slot, edit);
                if settle > 0 {
                    continue;
                }
                for GroupChange { group: index, has_new_members } in groups.settle() {
                    let group = &groups.groups[index as usize];
                    let index = index as usize;
                    let members = if has_new_members { group.members.clone() } else { uploaded.remove(&index).map(|(members, ..)| members).unwrap() };
                    uploaded.insert(index, (members, group.aabb.map(|aabb| aabb.bounds()), group.bin));
                }
                let mut seen = Vec::new();
                for (members, bounds, bin) in (0..groups.groups.len()).map(|index| &uploaded[&index]) {
                    prop_assert!(members.len() <= GROUP_SIZE);
                    let exact = members.iter().map(|slot| truth[slot].unwrap().aabb.bounds()).reduce(Bounds::union);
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
                let all = truth.values().flatten().map(|member| member.aabb.bounds()).reduce(Bounds::union);
                prop_assert_eq!(groups.bounds(), all);
                let filled = groups.groups.iter().filter(|group| !group.members.is_empty()).count() as u32;
                prop_assert_eq!(groups.bins.iter().map(|bin| bin.worst_case.groups).sum::<u32>(), filled);
                let clusters: u32 = truth.values().flatten().map(|member| member.clusters).sum();
                prop_assert_eq!(groups.bins.iter().map(|bin| bin.worst_case.clusters).sum::<u64>(), u64::from(clusters));
            }
        }
    }
}
