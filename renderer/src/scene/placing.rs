//! Puts an instance's objects and lights where its nodes are, in its model's precision.

use std::ops::Range;

use glam::{Affine3A, DAffine3};

use super::{
    instances::Instance,
    lights::{Lights, SceneLight},
    model::Model,
    objects::{SceneObject, SceneObjects, mirrors},
    overrides::Posture,
    precision::Matrix,
};
use crate::Bounds;

/// What has changed of an instance.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    /// Its nodes get new matrices.
    Transform,
    /// Its objects are made again, and its lights shine or not where they are.
    Style,
    Whole,
}

impl Instance {
    pub fn posture(&self) -> Posture<'_> {
        Posture { clips: self.pose.as_deref(), overrides: self.overrides.as_deref() }
    }

    pub fn place(&self, edit: Edit, model: &Model, objects: &mut SceneObjects, lights: &mut Lights) {
        self.place_some(edit, None, model, objects, lights);
    }

    /// Places only these subtrees of nodes, which are in order.
    pub fn place_within(
        &self,
        edit: Edit,
        subtrees: &[Range<usize>],
        model: &Model,
        objects: &mut SceneObjects,
        lights: &mut Lights,
    ) {
        self.place_some(edit, Some(subtrees), model, objects, lights);
    }

    pub fn world_from_node(&self, model: &Model, node: usize) -> Affine3A {
        fn find<M: Matrix>(instance: &Instance, model: &Model, node: usize) -> Affine3A {
            (M::world_from_model(instance) * model.model_from_node(node, instance.posture())).rounded()
        }
        if model.is_far() { find::<DAffine3>(self, model, node) } else { find::<Affine3A>(self, model, node) }
    }

    fn place_some(
        &self,
        edit: Edit,
        subtrees: Option<&[Range<usize>]>,
        model: &Model,
        objects: &mut SceneObjects,
        lights: &mut Lights,
    ) {
        if !model.is_far() {
            return self.place_nodes::<Affine3A>(edit, subtrees, model, objects, lights);
        }
        self.place_nodes::<DAffine3>(edit, subtrees, model, objects, lights);
        self.place_far_skins(model, objects);
    }

    fn place_nodes<M: Matrix>(
        &self,
        edit: Edit,
        subtrees: Option<&[Range<usize>]>,
        model: &Model,
        objects: &mut SceneObjects,
        lights: &mut Lights,
    ) {
        let world_from_model = M::world_from_model(self);
        let posture = self.posture();
        let skips_skins = model.has_far_skins() && posture.deforms();
        let place = |index: usize, model_from_node: M| {
            let node = &model.artifact.nodes[index];
            if let Some(mesh) = node.mesh.filter(|_| !skips_skins || node.skin.is_none()) {
                let places = places(world_from_model * model_from_node, &node.copies).map(M::rounded);
                let animated_bounds = |part| model.animated_bounds(posture, index, part);
                match edit {
                    Edit::Transform => self.move_objects(model, index, mesh as usize, places, objects),
                    Edit::Style | Edit::Whole => {
                        self.make_objects(model, index, mesh as usize, places, animated_bounds, objects)
                    }
                }
            }
            if let Some(light) = node.light.and_then(|_| self.light_of(model, index, lights)) {
                light.shining = self.style.is_shown() && !self.hides(model, index);
                if edit != Edit::Style && !light.is_attached {
                    light.put_at(&(world_from_model * model_from_node).rounded());
                }
            }
        };
        match subtrees {
            Some(subtrees) => model.visit_subtrees(posture, subtrees, place),
            None => model.visit_all(posture, place),
        }
    }

    /// Their origins and their boxes follow the pose, so their objects are made again after any edit.
    fn place_far_skins(&self, model: &Model, objects: &mut SceneObjects) {
        let posture = self.posture();
        let Some(skeleton) = model.skeleton.as_ref().filter(|_| posture.deforms()) else { return };
        let skins = model.far_skins(posture);
        for index in skeleton.parts.chunk_by(|a, b| a.node == b.node).map(|of_node| of_node[0].node as usize) {
            let node = &model.artifact.nodes[index];
            let skin = node.skin.and_then(|skin| skins.get(skin as usize));
            let Some((skin, mesh)) = skin.zip(node.mesh) else { continue };
            let at_origin = |place: DAffine3| (place * DAffine3::from_translation(skin.origin)).rounded();
            let places = places(DAffine3::world_from_model(self), &node.copies).map(at_origin);
            let hull =
                |part| Some(model.bounds_in_pose(&skeleton.parts[skeleton.part_index(index, part)?], posture, &skins));
            self.make_objects(model, index, mesh as usize, places, hull, objects);
        }
    }

    /// Changes only the matrices of a node that has been placed.
    fn move_objects(
        &self,
        model: &Model,
        node: usize,
        mesh: usize,
        places: impl Iterator<Item = Affine3A>,
        objects: &mut SceneObjects,
    ) {
        let count = model.artifact.meshes[mesh].parts.len();
        let mut slots = self.reservation.start + model.node_starts[node] as u32..;
        places.for_each(|matrix| slots.by_ref().take(count).for_each(|slot| objects.move_to(slot, matrix)));
    }

    /// `deformed_bounds` gives those of the mesh's parts that are out of their rest pose.
    fn make_objects(
        &self,
        model: &Model,
        node: usize,
        mesh: usize,
        places: impl Iterator<Item = Affine3A>,
        deformed_bounds: impl Fn(usize) -> Option<Bounds>,
        objects: &mut SceneObjects,
    ) {
        let mut slot = self.reservation.start + model.node_starts[node] as u32;
        let is_shown = self.style.is_shown() && !self.hides(model, node);
        for world_from_local in places {
            for (within, mesh_part) in model.artifact.meshes[mesh].parts.iter().enumerate() {
                let primitive = mesh_part.primitive as usize;
                let local_bounds = deformed_bounds(within).unwrap_or(model.primitive_bounds[primitive]);
                let material = model.artifact.meshes[mesh].material(within, self.style.variant);
                let worn = self.worn_by(node, within);
                let object = SceneObject {
                    world_from_local,
                    is_mirrored: mirrors(&world_from_local),
                    local_bounds: local_bounds.grown(worn.map_or(0.0, |it| it.displacement)),
                    model: self.model,
                    mesh: mesh as u32,
                    primitive: mesh_part.primitive,
                    material: worn.map_or(self.own_material(model, material), |it| it.material),
                    has_detail: model.has_detail(mesh_part.primitive),
                    layer_mask: self.style.layers,
                    casts_shadows: self.style.casts_shadows,
                    receives_shadows: self.style.receives_shadows,
                };
                objects.set(slot, is_shown.then_some(object));
                slot += 1;
            }
        }
    }

    /// `None` if the caller has removed it.
    fn light_of<'a>(&self, model: &Model, node: usize, lights: &'a mut Lights) -> Option<&'a mut SceneLight> {
        lights.get_mut(self.lights[model.light_nodes.binary_search(&node).ok()?])
    }
}

/// Where a node draws its mesh: at each of its copies, or else at the node.
fn places<M: Matrix>(world_from_node: M, copies: &[Affine3A]) -> impl Iterator<Item = M> {
    let placed = copies.iter().map(move |&copy| world_from_node * M::from_single(copy));
    placed.chain(copies.is_empty().then_some(world_from_node))
}
