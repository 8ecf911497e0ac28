//! Objects on the device: a record in each one's slot, and the groups that culling starts from.

mod aabb;
mod groups;
mod loads;
mod looks;
mod record;
mod shade_bins;
mod table;
mod totals;

use dapple_rhi::Device;
use dapple_shaders::{
    limits::{GROUP_OBJECTS, RASTER_BINS},
    shared,
};

use crate::{
    Error, Result,
    gpu::{Buffer, Commands, Gpu, MirroredBuffer, Uploads},
    scene::{ObjectChanges, Scene},
    util::{BATCH, touch},
};
use groups::{GroupChange, Member};
use looks::{LookBuffers, LookTable};
use shade_bins::ShadeBinsInUse;
use table::ObjectTable;

pub(crate) use aabb::Aabb;
pub(crate) use groups::{Group, Groups};
pub(crate) use loads::{Load, stretch_of};
pub(crate) use record::{Deformation, ResidentObject};

pub(crate) struct Objects {
    pub groups: Groups,
    /// For each group.
    pub loads: Vec<Load>,
    /// No object has more clusters than this, at all of its levels.
    pub most_clusters: u32,
    pub shade_bins: ShadeBinsInUse,
    table: ObjectTable,
    looks: LookTable,
    group_records: MirroredBuffer<shared::Group>,
    group_members: MirroredBuffer<u32>,
}

pub(crate) struct ObjectBuffers {
    pub records: Buffer,
    pub groups: Buffer,
    pub group_members: Buffer,
    pub looks: LookBuffers,
}

/// How an object's shadow has changed.
#[derive(Clone, Copy)]
pub(crate) enum CasterChange {
    Came(Aabb),
    Went(Aabb),
    Whole {
        was: Aabb,
        now: Aabb,
    },
    /// Only a part of it has, in this box.
    Within(Aabb),
}

impl CasterChange {
    fn between(was: Option<Member>, now: Option<Member>) -> Option<Self> {
        match [was, now].map(|it| it.filter(|it| it.casts_shadows).map(|it| it.aabb)) {
            [Some(was), Some(now)] => Some(Self::Whole { was, now }),
            [Some(was), None] => Some(Self::Went(was)),
            [None, now] => now.map(Self::Came),
        }
    }
}

/// Finds what is in a slot.
pub(crate) trait Find<'a>: Fn(u32) -> Option<ResidentObject<'a>> {}

impl<'a, F: Fn(u32) -> Option<ResidentObject<'a>>> Find<'a> for F {}

impl Default for Objects {
    fn default() -> Self {
        Self {
            groups: Groups::default(),
            loads: Vec::new(),
            most_clusters: 1,
            table: ObjectTable::default(),
            looks: LookTable::default(),
            group_records: MirroredBuffer::new("groups"),
            group_members: MirroredBuffer::new("group members"),
            shade_bins: ShadeBinsInUse::default(),
        }
    }
}

impl Objects {
    /// Forgets every object, and keeps the tables' memory.
    pub fn clear(&mut self) {
        self.groups = Groups::default();
        self.loads.clear();
        self.most_clusters = 1;
        self.table.clear();
        self.looks.clear();
        self.group_records.truncate(0);
        self.group_members.truncate(0);
        self.shade_bins = ShadeBinsInUse::default();
    }

    /// Puts changed objects in their groups and bins. `note_caster` is told of each caster that has changed.
    pub fn place<'a>(
        &mut self,
        changes: &ObjectChanges,
        find: impl Find<'a>,
        mut note_caster: impl FnMut(u32, CasterChange),
    ) {
        for moves in changes.moves.chunks(BATCH) {
            touch(moves.iter().map(|moved| self.groups.aabb_of(moved.slot)));
            for moved in moves {
                match self.groups.move_to(moved.slot, moved.bounds.into()) {
                    Some(was) if was.casts_shadows => {
                        note_caster(moved.slot, CasterChange::Whole { was: was.aabb, now: moved.bounds.into() })
                    }
                    Some(_) => {}
                    // It has come back from past the world's edge. Its record was kept up all the while.
                    None => self.replace(moved.slot, find(moved.slot), &mut note_caster),
                }
            }
        }
        for &slot in &changes.replaced {
            self.replace(slot, find(slot), &mut note_caster);
        }
        for &slot in changes.edited.iter().chain(&changes.shifted) {
            let member = find(slot).and_then(|object| object.member());
            let before = self.groups.set(slot, member);
            // It has crossed the world's edge, so all of it has come or gone.
            if before.is_some() != member.is_some() {
                CasterChange::between(before, member).into_iter().for_each(|change| note_caster(slot, change));
            }
        }
        for &(slot, place) in changes.edited_places.iter().filter(|it| self.groups.caster_aabb(it.0).is_some()) {
            note_caster(slot, CasterChange::Within(place.into()));
        }
        let mut reloaded = Vec::new();
        for change in self.groups.settle() {
            reloaded.extend(change.has_new_members.then_some(change.group));
            self.write_group(change);
        }
        let grown = changes.moves.iter().filter(|moved| loads::has_grown(moved)).map(|moved| &moved.slot);
        reloaded.extend(grown.chain(&changes.replaced).filter_map(|&slot| self.groups.group_of(slot)));
        reloaded.sort_unstable();
        reloaded.dedup();
        self.loads.resize(self.groups.groups.len(), Load::default());
        for group in reloaded.iter().map(|&group| group as usize) {
            let objects = self.groups.groups[group].members.iter().filter_map(|&slot| find(slot));
            touch(objects.clone().map(|it| it.source.world_from_local.x_axis));
            self.loads[group] = Load::of(objects);
        }
        if !reloaded.is_empty() {
            self.most_clusters = self.loads.iter().map(|load| load.most.all).fold(1, u32::max);
        }
    }

    /// Writes changed looks, and the records of changed objects and of those in `relocated`, whose deformation has a
    /// new address.
    pub fn write_records<'a>(
        &mut self,
        device: &Device,
        scene: &Scene,
        changes: &ObjectChanges,
        relocated: &[u32],
        record: impl Fn(u32) -> Option<(ResidentObject<'a>, Deformation)>,
    ) -> Result<()> {
        self.looks.write(&scene.looks, &changes.looks.rows);
        let mut rewritten =
            [&changes.replaced, relocated, &changes.looks.relinked, &changes.edited, &changes.shifted].concat();
        rewritten.sort_unstable();
        rewritten.dedup();
        let last_filled = rewritten.iter().rev().find(|&&slot| scene.objects.get(slot).is_some());
        if self.table.begin(device, last_filled.map_or(0, |last| last + 1))? {
            rewritten = scene.objects.filled_slots().collect();
        } else {
            let others = [relocated, &changes.looks.relinked, &changes.edited, &changes.shifted];
            let are_all_replaced = others.iter().all(|slots| slots.is_empty());
            let is_only_moved = |slot| are_all_replaced || rewritten.binary_search(&slot).is_err();
            for moved in changes.moves.iter().filter(|moved| is_only_moved(moved.slot)) {
                self.table.write_matrix(moved.slot, moved.world_from_local);
            }
        }
        // An emptied slot keeps its old record, since no group leads to it.
        for slot in rewritten {
            if let Some((object, deformation)) = record(slot) {
                self.table.write(slot, object.record(slot, deformation));
                object.look.into_iter().for_each(|look| self.looks.link(slot, look.row));
            }
        }
        Ok(())
    }

    pub fn prepare(&mut self, gpu: &Gpu) -> Result<ObjectBuffers> {
        Error::check_limit("raster bins", self.groups.bins.len() as u64, RASTER_BINS)?;
        Ok(ObjectBuffers {
            records: self.table.prepare(gpu)?,
            groups: self.group_records.prepare(gpu)?,
            group_members: self.group_members.prepare(gpu)?,
            looks: self.looks.prepare(gpu)?,
        })
    }

    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.table.upload(uploads);
        self.looks.upload(uploads);
        self.group_records.upload(uploads);
        self.group_members.upload(uploads);
    }

    /// Puts in their places the records that were too scattered to be uploaded there.
    pub fn scatter(&self, commands: &mut Commands) -> Result<()> {
        self.table.scatter(commands)
    }

    pub fn commit(&mut self) {
        self.table.commit();
        self.looks.commit();
        self.group_records.commit();
        self.group_members.commit();
    }

    fn replace(&mut self, slot: u32, object: Option<ResidentObject>, note_caster: &mut impl FnMut(u32, CasterChange)) {
        self.shade_bins.set(slot, object);
        let member = object.and_then(|object| object.member());
        let before = self.groups.set(slot, member);
        CasterChange::between(before, member).into_iter().for_each(|change| note_caster(slot, change));
    }

    fn write_group(&mut self, GroupChange { group: index, has_new_members }: GroupChange) {
        let group = &self.groups.groups[index as usize];
        let record = group.aabb.map(|aabb| aabb.bounds()).map(|bounds| shared::Group {
            center: bounds.center().into(),
            count: group.members.len() as u32,
            half_extent: bounds.half_extent().into(),
            bin: group.bin,
        });
        self.group_records.set(index, record.unwrap_or_default());
        if has_new_members {
            for (place, &member) in (index * GROUP_OBJECTS..).zip(&group.members) {
                self.group_members.set(place, member);
            }
        }
    }
}
