//! The scene as shaders read it.

pub(crate) mod materials;
pub(crate) mod models;
pub(crate) mod objects;
pub(crate) mod textures;

use std::collections::{BTreeMap, HashSet};

use dapple_rhi::{Buffer, Device, Image, Queue, SamplerDesc, Set, TransferPass};
use dapple_shaders::{
    Ref,
    limits::{GROUP_OBJECTS, RASTER_BINS},
    shared::{
        self, OBJECT_CASTS_SHADOWS, OBJECT_DISPLACED, OBJECT_FIRST_LAYER, OBJECT_MIRRORED, OBJECT_POSED,
        OBJECT_RECEIVES_SHADOWS, ScatterPass, SceneTables,
    },
};
use slotmap::SecondaryMap;

use crate::{
    Error, MaterialId, ModelId, Options, Result, TextureId,
    features::{
        deform::{Displacement, Skinning},
        shadows::CasterLog,
        transparency::TransparentDraw,
    },
    gpu::{MirroredBuffer, Pipelines},
    scene::{Move, Scene, SceneObject, SceneObjects},
    util::{BATCH, touch},
};
use materials::{CustomMaterials, Materials, ResidentMaterial, ShadeBin, flag};
use models::{PrimitiveAddresses, ResidentModel, ResidentRig};
use objects::{Aabb, Change, Groups, Member, ObjectTable};

pub(crate) struct ResidentScene {
    pub(crate) models: SecondaryMap<ModelId, ResidentModel>,
    pub(crate) materials: Materials,
    pub groups: Groups,
    pub casters: CasterLog,
    pub custom_parts: Displacement,
    pub posed: Skinning,
    /// By slot.
    pub transparent: BTreeMap<u32, TransparentDraw>,
    /// Counts the frames before which something has moved, changed its shape, come or gone.
    pub revision: u64,
    instances: ObjectTable,
    cluster_owners: MirroredBuffer<u32>,
    group_records: MirroredBuffer<shared::Group>,
    group_members: MirroredBuffer<u32>,
    /// Set at first, when materials have been numbered afresh, and when the tables did not fit.
    rewrite_all: bool,
}

impl ResidentScene {
    pub(crate) fn new(device: &Device, queue: &mut Queue, options: &Options) -> Result<Self> {
        Ok(Self {
            models: SecondaryMap::new(),
            materials: Materials::new(device, queue, options)?,
            groups: Groups::default(),
            casters: CasterLog::default(),
            custom_parts: Displacement::new(device)?,
            posed: Skinning::new(device)?,
            transparent: BTreeMap::new(),
            revision: 0,
            instances: ObjectTable::new(device)?,
            cluster_owners: MirroredBuffer::new(device, "cluster owners")?,
            group_records: MirroredBuffer::new(device, "groups")?,
            group_members: MirroredBuffer::new(device, "group members")?,
            rewrite_all: true,
        })
    }

    pub(crate) fn add_new_materials(&mut self, scene: &Scene) {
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

    /// Gives back the memory of every table. The next frame writes them afresh, no larger than they need be.
    pub(crate) fn release_tables(&mut self) {
        self.materials.records.release();
        self.materials.custom.parameters.release();
        self.custom_parts.jobs.release();
        self.custom_parts.vertices.release();
        self.posed.posings.release();
        self.posed.memory.release();
        self.instances.release();
        self.cluster_owners.release();
        self.group_records.release();
        self.group_members.release();
        self.rewrite_all = true;
    }

    /// Takes the scene's edits. They reach the device with the next frame.
    pub fn catch_up(&mut self, device: &Device, pipelines: &Pipelines, scene: &mut Scene) -> Result<()> {
        let reshaped = self.materials.custom.catch_up(scene);
        // Tables never shrink by themselves. If they no longer fit, the next frame's hold only what is left by then.
        self.take_changes(device, scene, &reshaped)
            .and_then(|()| self.prepare(device, pipelines, scene))
            .inspect_err(|_| self.rewrite_all = true)
    }

    fn take_changes(&mut self, device: &Device, scene: &mut Scene, reshaped: &[MaterialId]) -> Result<()> {
        let (mut replaced, mut reposed) = (scene.objects.settle(), scene.take_reposed());
        if std::mem::take(&mut self.rewrite_all) {
            self.revision += 1;
            self.instances.clear();
            self.cluster_owners.clear();
            self.group_records.clear();
            self.group_members.clear();
            (self.groups, self.transparent) = Default::default();
            self.custom_parts.clear();
            self.posed.clear();
            self.casters.note_everywhere();
            scene.objects.forget_moves();
            (replaced, reposed) = (scene.objects.filled_slots().collect(), scene.all_deformed());
        }
        let parts = &scene.objects;
        self.revision += u64::from(replaced.len() + reposed.len() + reshaped.len() + parts.moves().len() > 0);
        for moves in parts.moves().chunks(BATCH) {
            touch(moves.iter().map(|moved| self.groups.reach_of(moved.slot)));
            moves.iter().for_each(|moved| self.move_member(moved, parts));
        }
        replaced.iter().for_each(|&slot| self.replace_member(slot, parts.get(slot)));
        self.note_reshaped(reshaped, parts);
        self.posed.catch_up(scene, &self.models, &reposed, |slot| {
            self.custom_parts.needs_displacing |= self.custom_parts.is_displaced(slot);
            self.groups.caster_reach(slot).into_iter().for_each(|reach| self.casters.note(reach));
        });
        self.casters.seal();
        for change in self.groups.settle() {
            self.write_group(change);
        }

        let written = self.write_instances(device, scene, replaced);
        scene.objects.forget_moves();
        written
    }

    /// A custom material's shape may depend on its inputs, and on where its instance is.
    fn note_reshaped(&mut self, reshaped: &[MaterialId], parts: &SceneObjects) {
        let custom = &mut self.custom_parts;
        if !custom.parts.is_empty() {
            custom.needs_displacing |=
                !reshaped.is_empty() || parts.moves().iter().any(|it| custom.is_displaced(it.slot));
            let reshaped: HashSet<_> = reshaped.iter().collect();
            let slots = custom.parts.iter().filter(|(_, part)| reshaped.contains(&part.material));
            slots.filter_map(|(&slot, _)| self.groups.caster_reach(slot)).for_each(|reach| self.casters.note(reach));
        }
    }

    fn write_instances(&mut self, device: &Device, scene: &Scene, mut replaced: Vec<u32>) -> Result<()> {
        let (parts, mut relocated) = (&scene.objects, self.posed.lay_out(device, scene)?);
        relocated.extend(self.custom_parts.lay_out(device, &self.posed, &relocated)?);
        if !relocated.is_empty() {
            replaced.extend(&relocated);
            replaced.sort_unstable();
            replaced.dedup();
        }
        let last_filled = replaced.iter().copied().filter(|&slot| parts.get(slot).is_some()).max();
        if self.instances.begin(device, last_filled.map_or(0, |last| last + 1))? {
            replaced = parts.filled_slots().collect();
        } else {
            let moves =
                parts.moves().iter().filter(|it| relocated.is_empty() || replaced.binary_search(&it.slot).is_err());
            moves.for_each(|moved| self.instances.write_matrix(moved.slot, moved.world_from_local));
        }
        // An emptied slot is cleared, or whatever fills it next would seem to have come from there.
        let held = self.instances.capacity();
        for slot in replaced.into_iter().filter(|&slot| slot < held) {
            self.instances
                .write(slot, parts.get(slot).map(|part| self.instance_record(slot, part)).unwrap_or_default());
        }
        Ok(())
    }

    fn prepare(&mut self, device: &Device, pipelines: &Pipelines, scene: &Scene) -> Result<()> {
        Error::check_limit("raster bins", self.groups.bins.len() as u64, RASTER_BINS)?;

        let image = |(model, key)| &self.models[model].textures[&key];
        self.materials.tables.prepare(device, &pipelines.texture_layout, image)?;
        self.materials.custom.prepare(device, &pipelines.slot_layout, scene, &self.materials.tables.white)?;
        self.custom_parts.jobs.prepare(device)?;
        self.posed.posings.prepare(device)?;
        self.materials.records.prepare(device)?;
        self.instances.prepare(device)?;
        self.cluster_owners.prepare(device)?;
        self.group_records.prepare(device)?;
        self.group_members.prepare(device)
    }

    fn move_member(&mut self, moved: &Move, parts: &SceneObjects) {
        let reach = Aabb::new(moved.bounds, moved.wobble_reach);
        match self.groups.move_to(moved.slot, reach) {
            Some(was) if was.casts_shadows => [was.reach, reach].into_iter().for_each(|it| self.casters.note(it)),
            Some(_) => {}
            // It has come back from past the world's edge. Its record was kept up all the while.
            None => self.replace_member(moved.slot, parts.get(moved.slot)),
        }
    }

    fn replace_member(&mut self, slot: u32, part: Option<&SceneObject>) {
        let placed = part.map(|part| (part, self.materials.get(part.material), self.addresses(part)));
        let member = placed.and_then(|(part, material, addresses)| {
            Some(Member {
                reach: Aabb::new(part.bounds()?, part.wobble_reach()),
                bin: material.bin,
                clusters: part.clusters.len() as u32,
                casts_shadows: casts_shadows(part, &material, &addresses),
            })
        });
        if let Some(SceneObject { clusters, .. }) = part {
            let owners = self.cluster_owners.items().get(clusters.start as usize..clusters.end as usize);
            if owners.is_none_or(|owners| owners.iter().any(|&owner| owner != slot)) {
                self.cluster_owners.fill(clusters.clone(), slot);
            }
        }
        self.custom_parts.set(slot, placed);
        match placed.and_then(|(part, material, addresses)| TransparentDraw::of(part, &material, &addresses)) {
            Some(draw) => self.transparent.insert(slot, draw),
            None => self.transparent.remove(&slot),
        };
        let casters = self.groups.set(slot, member).into_iter().chain(member).filter(|it| it.casts_shadows);
        casters.for_each(|caster| self.casters.note(caster.reach));
    }

    fn addresses(&self, part: &SceneObject) -> PrimitiveAddresses {
        self.models[part.model].geometry.primitives[part.primitive as usize]
    }

    fn instance_record(&self, slot: u32, part: &SceneObject) -> shared::Object {
        let (addresses, material) = (self.addresses(part), self.materials.get(part.material));
        let (displaced, posed) = (self.custom_parts.vertices_of(slot), self.posed.vertices_of(slot));
        shared::Object {
            world_from_local: part.world_from_local.to_cols_array_2d(),
            center: part.local_bounds.center().into(),
            first_cluster: part.clusters.start,
            half_extent: part.local_bounds.half_extent().into(),
            cluster_count: part.clusters.len() as u32,
            vertices: displaced.or(posed).unwrap_or(addresses.vertices),
            primitive: posed.and_then(|_| self.posed.primitive_of(slot)).unwrap_or(addresses.record),
            material: material.index,
            flags: flag(casts_shadows(part, &material, &addresses), OBJECT_CASTS_SHADOWS)
                | flag(part.receives_shadows, OBJECT_RECEIVES_SHADOWS)
                | flag(part.is_mirrored(), OBJECT_MIRRORED)
                | flag(displaced.is_some(), OBJECT_DISPLACED)
                | flag(posed.is_some(), OBJECT_POSED)
                | flag(!self.transparent.contains_key(&slot), u32::from(part.layers) << OBJECT_FIRST_LAYER),
            wobble: [part.wobble.height, part.wobble.frequency],
        }
    }

    fn write_group(&mut self, Change { group: index, has_new_members }: Change) {
        let group = &self.groups.groups[index as usize];
        let record = group.reach.map(|reach| reach.with_margin()).map(|bounds| shared::Group {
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

    /// Changes to instances that are uploaded side by side, and must then be scattered.
    pub fn scatter_buffers(&self) -> impl Iterator<Item = (&Buffer, ScatterPass)> {
        self.instances.scatter_buffers()
    }

    pub fn instances(&self) -> &Buffer {
        self.instances.buffer()
    }

    pub fn upload(&self, pass: &mut TransferPass) {
        self.materials.records.upload(pass);
        self.materials.custom.parameters.upload(pass);
        self.custom_parts.jobs.upload(pass);
        self.posed.upload(pass);
        self.instances.upload(pass);
        self.cluster_owners.upload(pass);
        self.group_records.upload(pass);
        self.group_members.upload(pass);
    }

    pub fn mark_submitted(&mut self) {
        self.materials.records.mark_submitted();
        self.materials.custom.parameters.mark_submitted();
        self.custom_parts.jobs.mark_submitted();
        self.custom_parts.needs_displacing = false;
        self.posed.mark_submitted();
        self.instances.mark_submitted();
        self.cluster_owners.mark_submitted();
        self.group_records.mark_submitted();
        self.group_members.mark_submitted();
    }

    pub fn buffers(&self) -> [&Buffer; 10] {
        [
            self.materials.custom.parameters.buffer(),
            self.custom_parts.jobs.buffer(),
            &self.custom_parts.vertices,
            self.posed.posings.buffer(),
            &self.posed.memory,
            self.materials.records.buffer(),
            self.instances.buffer(),
            self.cluster_owners.buffer(),
            self.group_records.buffer(),
            self.group_members.buffer(),
        ]
    }

    pub fn tables(&self) -> SceneTables {
        SceneTables {
            objects: self.instances.address(),
            materials: self.materials.records.address(),
            cluster_owners: self.cluster_owners.address(),
            parameters: self.materials.custom.parameters.address(),
        }
    }

    pub fn group_tables(&self) -> (Ref<shared::Group>, Ref<u32>) {
        (self.group_records.address(), self.group_members.address())
    }

    /// The size of a bit for each placed cluster, in whole words.
    pub fn cluster_mask_bytes(&self) -> u64 {
        4 * self.cluster_owners.items().len().div_ceil(32) as u64
    }

    pub fn rig(&self, model: ModelId) -> Option<&ResidentRig> {
        self.models.get(model)?.rig.as_ref()
    }

    /// What motion vectors need of an earlier frame, in the order of `PreviousFrame`.
    pub fn moving_buffers(&self) -> [&Buffer; 3] {
        [self.instances.buffer(), &self.posed.memory, &self.custom_parts.vertices]
    }

    pub fn custom(&self) -> &CustomMaterials {
        &self.materials.custom
    }

    pub fn shade_bins(&self) -> &[ShadeBin] {
        &self.materials.shade_bins
    }

    pub fn texture(&self, id: TextureId) -> Option<&Image> {
        self.materials.custom.textures.get(id).map(|texture| &texture.image)
    }

    pub fn has_texture(&self, id: TextureId) -> bool {
        self.texture(id).is_some()
    }

    pub fn hold_texture(&mut self, id: TextureId, image: Image, sampler: SamplerDesc) {
        self.materials.custom.hold_texture(id, image, sampler);
    }

    pub fn release_texture(&mut self, id: TextureId) {
        self.materials.custom.release_texture(id);
    }

    pub fn texture_table_count(&self) -> u32 {
        self.materials.tables.count()
    }

    pub fn texture_set(&self, table: u32) -> Result<&Set> {
        let unprepared = || dapple_rhi::Error::Misuse(format!("texture table {table} has no descriptor set"));
        Ok(self.materials.tables.set(table).ok_or_else(unprepared)?)
    }
}

fn casts_shadows(part: &SceneObject, material: &ResidentMaterial, primitive: &PrimitiveAddresses) -> bool {
    part.casts_shadows && material.casts_shadows && !primitive.is_line_or_point
}
