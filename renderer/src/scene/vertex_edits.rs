//! Editing a model's geometry after it has been added.
//!
//! An artifact cannot change, so a primitive's first edit gives it a copy of its own, which is the truth from then on.
//! An edit returns what the device must upload. The objects that draw the primitive get their new bounds at once, and
//! the places where they have changed go with the scene's other changes.

use dapple_compiler::{MeshData, Primitive, Topology};

use super::{
    Model, ObjectChanges, Scene,
    geometry::{ChangedPlace, EditedPrimitive, PrimitiveId, RestPose, VertexChanges, host_vertex_count, source_of},
    instances::Instance,
    precision::compose,
};
use crate::{AlphaMode, ModelId, Result, Vertices, error::ensure, types::Attribute};

impl Model {
    /// As it is now.
    pub fn primitive(&self, index: usize) -> &Primitive {
        self.edited.get(&(index as u32)).map_or(&self.artifact.primitives[index], |edited| &edited.primitive)
    }

    /// Coarser levels are of the vertices as they were built, so an edit ends them.
    pub fn has_detail(&self, index: u32) -> bool {
        let Primitive { detail, paged, .. } = &self.artifact.primitives[index as usize];
        (detail.is_some() || paged.is_some()) && !self.edited.contains_key(&index)
    }

    fn edit(&mut self, index: u32) -> &mut EditedPrimitive {
        let slots = if self.edited.contains_key(&index) { Vec::new() } else { self.slots_of_primitive(index) };
        self.edited.entry(index).or_insert_with(|| {
            let edited = EditedPrimitive::new(self.artifact.primitives[index as usize].clone(), slots);
            EditedPrimitive { rest_pose: RestPose::of(&self.artifact, index, compose), ..edited }
        })
    }

    /// From an instance's first slot, in order.
    pub(super) fn slots_of_primitive(&self, index: u32) -> Vec<u32> {
        let ends = self.node_starts.iter().skip(1).chain([&self.object_count]);
        let mut slots = Vec::new();
        for ((node, start), end) in self.artifact.nodes.iter().zip(&self.node_starts).zip(ends) {
            let Some(mesh) = node.mesh else { continue };
            let parts = self.artifact.meshes[mesh as usize].parts.iter().cycle();
            // A model past the limit of objects has no instances.
            let own = *start as u32..(*end).min(dapple_shaders::limits::PLACED_OBJECTS.into()) as u32;
            slots.extend(own.zip(parts).filter(|(_, part)| part.primitive == index).map(|(slot, _)| slot));
        }
        slots
    }
}

impl Scene {
    pub fn primitive_id(&self, model: ModelId, index: usize) -> Result<PrimitiveId> {
        let count = self.model(model)?.artifact.primitives.len();
        ensure!(index < count, "there is no primitive {index}: the model has {count}");
        Ok(PrimitiveId { model, index: index as u32 })
    }

    pub fn primitive(&self, id: PrimitiveId) -> &Primitive {
        self.models[id.model].primitive(id.index as usize)
    }

    /// `None` until its first edit, and once its model has been replaced or removed.
    pub fn edited(&self, id: PrimitiveId) -> Option<&EditedPrimitive> {
        self.models.get(id.model)?.edited.get(&id.index)
    }

    pub fn every_edited(&self) -> impl Iterator<Item = PrimitiveId> {
        self.models.iter().flat_map(|(model, held)| held.edited.keys().map(move |&index| PrimitiveId { model, index }))
    }

    pub fn has_auto_normals(&self, id: PrimitiveId) -> bool {
        self.edited(id).is_some_and(|edited| edited.has_auto_normals)
    }

    /// The finest level of a primitive that is still paged.
    pub fn read_if_paged(&self, id: PrimitiveId) -> Result<Option<Primitive>> {
        if self.primitive(id).paged.is_none() {
            return Ok(None);
        }
        let mut whole = self.models[id.model].artifact.whole_primitive(id.index as usize)?.into_owned();
        whole.detail = None;
        Ok(Some(whole))
    }

    /// In the host's numbering, and before any skin or morph target.
    pub fn mesh_data(&self, id: PrimitiveId) -> Result<MeshData> {
        let read = self.read_if_paged(id)?;
        let primitive = read.as_ref().unwrap_or(self.primitive(id));
        let count = host_vertex_count(primitive);
        let bind = primitive.deformation.as_ref();
        let positions = bind.map_or(&primitive.positions, |bind| &bind.positions);
        let normals = bind.map_or(&primitive.normals, |bind| &bind.normals);
        let indices = primitive.indices.iter().map(|&vertex| source_of(primitive, vertex));
        Ok(MeshData::new(positions.iter().take(count).copied(), indices)
            .with_normals(normals.iter().take(count).copied())
            .with_uvs(primitive.uv_sets.iter().take(1).flat_map(|set| &set[..count]).copied())
            .with_colors(primitive.colors.iter().take(count).copied()))
    }

    /// Returns how many there are. `read` is from [`Self::read_if_paged`].
    pub fn check_vertices(
        &self,
        id: PrimitiveId,
        read: Option<&Primitive>,
        first: usize,
        vertices: Vertices,
    ) -> Result<usize> {
        let (count, whole) = (vertices.validate()?, read.unwrap_or(self.primitive(id)));
        let held = host_vertex_count(whole);
        let fits = first.checked_add(count).is_some_and(|end| end <= held);
        ensure!(fits, "{count} vertices from first = {first} do not fit: the primitive has {held}");
        let mut given = Attribute::ALL.into_iter().filter(|&attribute| !vertices.floats(attribute).is_empty());
        given.try_for_each(|attribute| self.check_attribute(id, whole, attribute))?;
        Ok(count)
    }

    /// They must have been [checked](Self::check_vertices), and the primitive must not be paged.
    pub fn update_vertices(&mut self, id: PrimitiveId, first: usize, vertices: Vertices) -> VertexChanges {
        let changes = self.edit_primitive(id, |edited| edited.update(first, vertices));
        if self.primitive(id).deformation.is_some() && !changes.is_empty() {
            self.follow_bind_vertices(id, changes.moved());
        }
        changes
    }

    pub fn check_auto_normals(&self, id: PrimitiveId, read: Option<&Primitive>) -> Result<()> {
        self.check_is_rigid(id, "automatic normals")?;
        let primitive = read.unwrap_or(self.primitive(id));
        ensure!(primitive.topology == Topology::Triangles, "lines and points cannot have automatic normals");
        ensure!(
            !primitive.normals.is_empty(),
            "primitive {} has no normals to make; build it with some, as by `with_smooth_normals`",
            id.index
        );
        Ok(())
    }

    /// If `on`, the primitive must have been [checked](Self::check_auto_normals).
    pub fn set_auto_normals(&mut self, id: PrimitiveId, on: bool) -> VertexChanges {
        self.edit_primitive(id, |edited| {
            edited.has_auto_normals = on;
            edited.make_blocks();
            edited.note_place(ChangedPlace { bounds: edited.bounds(), has_new_shape: true });
            let mut changes = VertexChanges::everywhere();
            if !on {
                changes.ranges[Attribute::Normals as usize].push(0..edited.primitive.normals.len() as u32);
            }
            changes
        })
    }

    /// Follows the objects' own changes, so that their matrices are up to date.
    pub(super) fn take_geometry_changes(&mut self, changes: &mut ObjectChanges) {
        for id in self.edited_primitives.drain(..) {
            let Some(Model { edited, instances, .. }) = self.models.get_mut(id.model) else { continue };
            let Some(edited) = edited.get_mut(&id.index).filter(|edited| !edited.places.is_empty()) else { continue };
            let instances = instances.iter().map(|&instance| &self.instances[instance]);
            for instance in instances.filter(|instance| is_drawn_at_rest(edited, instance)) {
                let first = instance.slots().start;
                for slot in edited.slots.iter().map(|slot| first + slot) {
                    let Some(object) = self.objects.get(slot) else { continue };
                    let material = &self.materials[object.material];
                    let is_plain = material.custom.is_none() && material.material.alpha_mode == AlphaMode::Opaque;
                    for place in edited.places.iter().filter(|place| place.has_new_shape || !is_plain) {
                        let bounds = place.bounds.grown(material.displacement()).transformed(&object.world_from_local);
                        changes.edited_places.push((slot, bounds));
                    }
                    changes.edited.push(slot);
                }
            }
            edited.places.clear();
        }
        // Instances came in the order of a hash.
        changes.edited.sort_unstable();
        changes.edited_places.sort_by_key(|&(slot, _)| slot);
    }

    /// Makes an edit, and has the objects that draw the primitive follow its bounds.
    pub(super) fn edit_primitive<T>(&mut self, id: PrimitiveId, edit: impl FnOnce(&mut EditedPrimitive) -> T) -> T {
        let model = &mut self.models[id.model];
        if model.has_detail(id.index) {
            let slots = model.slots_of_primitive(id.index);
            for first in model.instances.iter().map(|&instance| self.instances[instance].slots().start) {
                slots.iter().for_each(|slot| self.objects.drop_detail(first + slot));
            }
        }
        let edited = model.edit(id.index);
        let was_listed = !edited.places.is_empty();
        let result = edit(edited);
        if edited.places.is_empty() {
            return result;
        }
        if !was_listed {
            self.edited_primitives.push(id);
        }
        let bounds = edited.bounds();
        if std::mem::replace(&mut model.primitive_bounds[id.index as usize], bounds) != bounds {
            let instances = model.instances.iter().map(|&instance| &self.instances[instance]);
            let edited = &model.edited[&id.index];
            for instance in instances.filter(|instance| is_drawn_at_rest(edited, instance)) {
                for slot in edited.slots.iter().map(|slot| instance.slots().start + slot) {
                    let margin = self.objects.get(slot).map_or(0.0, |it| self.materials[it.material].displacement());
                    self.objects.set_local_bounds(slot, bounds.grown(margin));
                }
            }
        }
        result
    }

    fn check_attribute(&self, id: PrimitiveId, whole: &Primitive, attribute: Attribute) -> Result<()> {
        let Primitive { positions, normals, tangents, uv_sets, colors, attribute_morphs, .. } = whole;
        let morphs = attribute_morphs.as_ref();
        let (count, is_morphed) = match attribute {
            Attribute::Positions => (positions.len(), false),
            Attribute::Normals => (normals.len(), false),
            Attribute::Tangents => (tangents.len(), false),
            Attribute::Uvs => (uv_sets.len(), morphs.is_some_and(|it| !it.uvs.is_empty())),
            Attribute::Colors => (colors.len(), morphs.is_some_and(|it| !it.colors.is_empty())),
        };
        let (name, index) = (attribute.name(), id.index);
        ensure!(count > 0, "vertices.{name} is not empty, and primitive {index} has no {name} to update");
        ensure!(!is_morphed, "vertices.{name} is not empty, and morph targets set those of primitive {index}");
        let is_automatic = attribute == Attribute::Normals && self.has_auto_normals(id);
        ensure!(!is_automatic, "vertices.normals is not empty, and primitive {index} has automatic normals");
        Ok(())
    }

    pub(super) fn check_is_rigid(&self, id: PrimitiveId, wanted: &str) -> Result<()> {
        let is_rigid = self.primitive(id).deformation.is_none();
        ensure!(is_rigid, "primitive {} has a skin or morph targets, so it cannot have {wanted}", id.index);
        Ok(())
    }
}

/// If not, the instance has vertices and bounds of its own.
fn is_drawn_at_rest(edited: &EditedPrimitive, instance: &Instance) -> bool {
    edited.primitive.deformation.is_none() || !instance.posture().deforms()
}
