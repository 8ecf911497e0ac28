//! Editing a model's geometry in place.

use dapple_compiler::Primitive;

use super::{reclaim::Claim, world::World};
use crate::{
    MeshData, ModelId, Renderer, Result, Vertices,
    frame::DeviceState,
    resident::models::Replacement,
    scene::{PrimitiveId, VertexChanges},
};

/// Meshes that change.
///
/// `primitive` is an index into the artifact's [`primitives`](crate::compiler::Contents::primitives). For a model from
/// a [`ModelBuilder`](crate::ModelBuilder), that is the order in which its meshes were added, and vertices have the
/// numbers that they had in their [`MeshData`]. The importer renumbers vertices and stores equal primitives once; there
/// [`geometry`](Self::geometry) shows the numbers. An edit shows in every node and instance that draws the primitive,
/// and lasts until the model is replaced. The [artifact](Self::model) stays as it was built. A primitive of a
/// paged model is read and uploaded by its first edit, and is no longer streamed.
impl Renderer {
    /// Writes consecutive vertices, starting with number `first`. Bounds, shadows, motion vectors and posed or
    /// displaced instances follow. It touches only the scene, so it never waits for the device.
    ///
    /// The primitive must have each attribute that is given. Under a skin or morph targets, the values are those of the
    /// bind pose.
    ///
    /// ```
    /// # use dapple::{glam::{Affine3A, Vec3}, *};
    /// # let mut renderer = Renderer::new(&Options::default())?;
    /// let triangle = MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]);
    /// let model = renderer.add_model(triangle.into_model(Material::matte([0.8; 3]))?)?;
    /// renderer.update_vertices(model, 0, 2, Vertices::new(&[Vec3::Y * 2.0]))?;
    /// assert_eq!(renderer.geometry(model, 0)?.positions[2].y, 2.0);
    /// # Ok::<(), dapple::Error>(())
    /// ```
    pub fn update_vertices(
        &mut self,
        model: ModelId,
        primitive: usize,
        first: usize,
        vertices: Vertices,
    ) -> Result<()> {
        let id = self.world.scene.primitive_id(model, primitive)?;
        let read = self.world.scene.read_if_paged(id)?;
        if self.world.scene.check_vertices(id, read.as_ref(), first, vertices)? > 0 {
            self.make_whole(id, read)?;
            let changes = self.world.scene.update_vertices(id, first, vertices);
            self.hand_over_vertices(id, changes);
        }
        Ok(())
    }

    /// Gives a primitive other vertices and triangles. Instances keep their handles, materials and settings. If it
    /// fails, the old geometry draws as before.
    ///
    /// It takes time in proportion to the mesh, and far less than building a model, whose clusters are a little quicker
    /// to draw. The mesh gets no tangents, so a normal map takes each triangle's from its UVs. A primitive with a skin
    /// or morph targets is refused.
    pub fn replace_geometry(&mut self, model: ModelId, primitive: usize, mesh: MeshData) -> Result<()> {
        let scene = &self.world.scene;
        let id = scene.primitive_id(model, primitive)?;
        scene.check_geometry_replacement(id)?;
        let has_auto_normals = scene.has_auto_normals(id);
        let mut new = mesh.into_unbounded_primitive()?;
        if has_auto_normals {
            new.normals.resize(new.positions.len(), [0.0, 1.0, 0.0]);
        }
        let old = scene.primitive(id);
        let shrinks = new.positions.len() <= old.positions.len() && new.indices.len() <= old.indices.len();
        let replacement = self.with_memory(if shrinks { Claim::Passing } else { Claim::Lasting }, |state, _| {
            state.resident.models[model].upload_replacement(&mut state.gpu, &new, has_auto_normals)
        })?;
        self.world.swap_geometry(self.device.state_mut(), id, new, replacement);
        Ok(())
    }

    /// Has the device make a primitive's normals from its positions, now and whenever they change, so that an update
    /// needs only positions. Turned off, it has the normals that it was last given.
    ///
    /// Each is the mean of the faces at its vertex, by their angles there. Vertices that only share a position keep an
    /// edge between them. The primitive must have normals, and no skin or morph targets.
    pub fn set_auto_normals(&mut self, model: ModelId, primitive: usize, on: bool) -> Result<()> {
        let id = self.world.scene.primitive_id(model, primitive)?;
        if self.world.scene.has_auto_normals(id) == on {
            return Ok(());
        }
        let mut wedges = None;
        if on {
            let read = self.world.scene.read_if_paged(id)?;
            self.world.scene.check_auto_normals(id, read.as_ref())?;
            self.make_whole(id, read)?;
            wedges = Some(self.with_memory(Claim::Lasting, |state, world| {
                state.resident.models[model].upload_wedges(&mut state.gpu, world.scene.primitive(id))
            })?);
        }
        let changes = self.world.scene.set_auto_normals(id, on);
        if let Some(state) = self.device.state_mut() {
            state.resident.models[model].set_wedges(id.index, wedges);
        }
        self.hand_over_vertices(id, changes);
        Ok(())
    }

    /// Whether the device makes a primitive's normals.
    pub fn has_auto_normals(&self, model: ModelId, primitive: usize) -> Result<bool> {
        Ok(self.world.scene.has_auto_normals(self.world.scene.primitive_id(model, primitive)?))
    }

    /// A copy of a primitive, with its edits. It lacks what only the device has: automatic normals, and whatever a pass
    /// has written.
    pub fn geometry(&self, model: ModelId, primitive: usize) -> Result<MeshData> {
        self.world.scene.mesh_data(self.world.scene.primitive_id(model, primitive)?)
    }

    /// A lost device's successor is built from the scene itself.
    fn hand_over_vertices(&mut self, id: PrimitiveId, changes: VertexChanges) {
        if let Some(state) = self.device.state_mut() {
            state.features.refit.note(&state.resident, id, changes);
        }
    }
}

impl World {
    /// `uploaded` is the device's copy of `new`.
    pub(super) fn swap_geometry(
        &mut self,
        state: Option<&mut DeviceState>,
        id: PrimitiveId,
        new: Primitive,
        uploaded: Replacement,
    ) {
        self.scene.replace_geometry(id, new);
        if let Some(state) = state {
            state.resident.models[id.model].replace_geometry(id.index, uploaded);
            state.features.refit.restart(&state.resident, id);
        }
    }
}
