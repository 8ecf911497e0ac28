//! The scene as shaders read it.

use std::collections::HashSet;

use dapple_rhi::{Buffer, Device, Queue, Set, TransferPass};
use dapple_shaders::{
    Ref,
    limits::{GROUP_INSTANCES, RASTER_BINS},
    shared::{self, INSTANCE_CASTS_SHADOWS, INSTANCE_MIRRORED, INSTANCE_RECEIVES_SHADOWS, SceneTables},
};
use slotmap::SecondaryMap;

use super::{Groups, Pipelines, ResidentModel, groups::Member, materials::Materials, table::Table};
use crate::{
    Error, ModelId, Options, Result,
    scene::{Part, Scene},
};

pub(crate) struct ResidentScene {
    pub(super) models: SecondaryMap<ModelId, ResidentModel>,
    pub(super) materials: Materials,
    pub groups: Groups,
    /// Counts the edits that could change a shadow.
    pub caster_revision: u64,
    instances: Table<shared::Instance>,
    cluster_owners: Table<u32>,
    group_records: Table<shared::Group>,
    group_members: Table<u32>,
    /// Set at first, when materials have been numbered afresh, and when the tables did not fit.
    rewrite_all: bool,
}

impl ResidentScene {
    pub(super) fn new(device: &Device, queue: &mut Queue, options: &Options) -> Result<Self> {
        Ok(Self {
            models: SecondaryMap::new(),
            materials: Materials::new(device, queue, options)?,
            groups: Groups::default(),
            caster_revision: 0,
            instances: Table::new(device, "instances")?,
            cluster_owners: Table::new(device, "cluster owners")?,
            group_records: Table::new(device, "groups")?,
            group_members: Table::new(device, "group members")?,
            rewrite_all: true,
        })
    }

    pub(super) fn add_new_materials(&mut self, scene: &Scene) {
        for id in scene.materials.keys() {
            if !self.materials.has(id) {
                self.materials.add(scene, id);
            }
        }
    }

    /// Retires the models and textures that the scene no longer needs, and numbers its materials afresh.
    pub fn release_removed(&mut self, scene: &Scene) {
        let in_use: HashSet<_> =
            scene.materials.keys().flat_map(|id| self.materials.textures(scene, id)).flatten().collect();
        self.models.retain(|id, model| {
            model.textures.retain(|&key, _| in_use.contains(&(id, key)));
            scene.models.contains_key(id)
        });
        self.materials.clear();
        self.add_new_materials(scene);
        self.rewrite_all = true;
    }

    /// Takes the scene's edits. They reach the device with the next frame.
    pub fn catch_up(&mut self, device: &Device, pipelines: &Pipelines, scene: &mut Scene) -> Result<()> {
        let mut changed = scene.parts.take_changed();
        if std::mem::take(&mut self.rewrite_all) {
            self.instances.clear();
            self.cluster_owners.clear();
            self.group_records.clear();
            self.group_members.clear();
            self.groups = Groups::default();
            self.caster_revision += 1;
            changed = (0..scene.parts.slot_count()).filter(|&slot| scene.parts.get(slot).is_some()).collect();
        }
        for slot in changed {
            self.write_instance(slot, scene.parts.get(slot));
        }
        for group in self.groups.settle() {
            self.write_group(group);
        }
        // Tables never shrink by themselves. If they no longer fit, the next frame's hold only what is left by then.
        self.prepare(device, pipelines).inspect_err(|_| self.rewrite_all = true)
    }

    fn prepare(&mut self, device: &Device, pipelines: &Pipelines) -> Result<()> {
        Error::check_limit("raster bins", self.groups.bins.len() as u64, RASTER_BINS)?;

        let image = |(model, key)| &self.models[model].textures[&key];
        self.materials.tables.prepare(device, &pipelines.texture_layout, image)?;
        self.materials.records.prepare(device)?;
        self.instances.prepare(device)?;
        self.cluster_owners.prepare(device)?;
        self.group_records.prepare(device)?;
        self.group_members.prepare(device)
    }

    fn write_instance(&mut self, slot: u32, part: Option<&Part>) {
        let before = self.instances.items().get(slot as usize).copied().unwrap_or_default();
        let after = part.map(|part| self.instance_record(part)).unwrap_or_default();
        if (before.flags | after.flags) & INSTANCE_CASTS_SHADOWS != 0 {
            self.caster_revision += 1;
        }
        self.instances.set(slot, after);
        if let Some(part) = part
            && (before.first_cluster, before.cluster_count) != (after.first_cluster, after.cluster_count)
        {
            self.cluster_owners.fill(part.clusters.clone(), slot);
        }
        let bin = |part: &Part| self.materials.get(part.material).bin;
        let member = part.map(|part| Member { bounds: part.bounds(), bin: bin(part), clusters: after.cluster_count });
        self.groups.set(slot, member);
    }

    fn instance_record(&self, part: &Part) -> shared::Instance {
        let addresses = self.models[part.model].geometry.primitives[part.primitive as usize];
        let mirrored = part.world_from_local.as_daffine3().matrix3.determinant() < 0.0;
        let flag = |set: bool, flag: u32| if set { flag } else { 0 };
        shared::Instance {
            world_from_local: part.world_from_local.to_cols_array_2d(),
            center: part.local_bounds.center().into(),
            first_cluster: part.clusters.start,
            half_extent: part.local_bounds.half_extent().into(),
            cluster_count: part.clusters.len() as u32,
            vertices: addresses.vertices,
            primitive: addresses.record,
            material: self.materials.get(part.material).index,
            flags: flag(part.casts_shadows, INSTANCE_CASTS_SHADOWS)
                | flag(part.receives_shadows, INSTANCE_RECEIVES_SHADOWS)
                | flag(mirrored, INSTANCE_MIRRORED),
            padding: 0,
        }
    }

    fn write_group(&mut self, index: u32) {
        let group = &self.groups.groups[index as usize];
        let record = group.bounds.map(|bounds| shared::Group {
            center: bounds.center().into(),
            count: group.members.len() as u32,
            half_extent: bounds.half_extent().into(),
            bin: group.bin,
        });
        self.group_records.set(index, record.unwrap_or_default());
        for (place, &member) in (index * GROUP_INSTANCES..).zip(&group.members) {
            self.group_members.set(place, member);
        }
    }

    pub fn upload(&self, pass: &mut TransferPass) {
        self.materials.records.upload(pass);
        self.instances.upload(pass);
        self.cluster_owners.upload(pass);
        self.group_records.upload(pass);
        self.group_members.upload(pass);
    }

    pub fn mark_submitted(&mut self) {
        self.materials.records.mark_submitted();
        self.instances.mark_submitted();
        self.cluster_owners.mark_submitted();
        self.group_records.mark_submitted();
        self.group_members.mark_submitted();
    }

    pub fn buffers(&self) -> [&Buffer; 5] {
        [
            self.materials.records.buffer(),
            self.instances.buffer(),
            self.cluster_owners.buffer(),
            self.group_records.buffer(),
            self.group_members.buffer(),
        ]
    }

    pub fn tables(&self) -> SceneTables {
        SceneTables {
            instances: self.instances.address(),
            materials: self.materials.records.address(),
            cluster_owners: self.cluster_owners.address(),
        }
    }

    pub fn group_tables(&self) -> (Ref<shared::Group>, Ref<u32>) {
        (self.group_records.address(), self.group_members.address())
    }

    /// The size of a bit for each placed cluster, in whole words.
    pub fn cluster_mask_bytes(&self) -> u64 {
        4 * self.cluster_owners.items().len().div_ceil(32) as u64
    }

    pub fn texture_table_count(&self) -> u32 {
        self.materials.tables.count()
    }

    pub fn texture_set(&self, table: u32) -> Result<&Set> {
        let unprepared = || dapple_rhi::Error::Misuse(format!("texture table {table} has no descriptor set"));
        Ok(self.materials.tables.set(table).ok_or_else(unprepared)?)
    }
}
