//! What the scene hands to the device's side. Each is a value: taking it ends the scene's part, and the device's side
//! only reads it.

use std::collections::BTreeSet;

use foldhash::HashMap;
use glam::Vec3;

use super::{Scene, looks::LookChanges};
use crate::{Bounds, InstanceId, LightId, MaterialId, ModelId, TextureId};

/// Models, materials and textures that have changed. These are taken after each such edit, so that memory goes at once.
#[derive(Default)]
pub(crate) struct AssetChanges {
    /// Added, given another definition, or removed.
    pub materials: Vec<MaterialId>,
    /// Edited in place. The device's side works out what that means for their objects.
    pub edited_materials: BTreeSet<MaterialId>,
    /// Custom materials with new parameters, or other textures in their slots.
    pub new_inputs: BTreeSet<MaterialId>,
    pub removed_models: Vec<ModelId>,
    pub removed_textures: Vec<TextureId>,
}

/// Objects that have changed since the last frame. No slot is in both `replaced` and `moves`.
#[derive(Default)]
pub(crate) struct ObjectChanges {
    /// Slots that were filled, emptied, or changed by more than a move.
    pub replaced: Vec<u32>,
    /// Those of them that still hold the same primitive of the same instance, with the matrix that it had.
    pub restyled: HashMap<u32, PackedMatrix>,
    pub moves: Vec<Move>,
    /// Instances whose posed vertices are of no more use, since they have gone or have other geometry.
    pub unposed: Vec<InstanceId>,
    /// Instances whose skins or morph targets have a new pose, or are back at rest.
    pub reposed: Vec<InstanceId>,
    pub looks: LookChanges,
    /// Lights that may have changed, or have gone.
    pub lights: Vec<LightId>,
    /// Every filled slot if the origin has moved, and otherwise none. The other lists are all in the new coordinates.
    pub shifted: Vec<u32>,
    /// Slots whose primitive has other vertices, and perhaps other bounds. They may be in any other list too.
    pub edited: Vec<u32>,
    /// Where each of those was or is changed, in the world, in a way that its shadow may show.
    pub edited_places: Vec<(u32, Bounds)>,
}

/// The columns of an affine matrix, as shaders read them.
pub(crate) type PackedMatrix = [[f32; 3]; 4];

/// Makes a matrix lead to a world whose origin is at `to`.
pub(crate) fn follow_origin(world_from_local: &mut PackedMatrix, to: Vec3) {
    world_from_local[3] = (Vec3::from(world_from_local[3]) - to).into();
}

/// An object whose matrix alone has changed, with all that follows from that, so that it need not be read again.
pub(crate) struct Move {
    pub slot: u32,
    pub world_from_local: PackedMatrix,
    pub previous: PackedMatrix,
    pub bounds: Bounds,
}

impl Scene {
    pub fn take_asset_changes(&mut self) -> AssetChanges {
        std::mem::take(&mut self.asset_changes)
    }

    pub fn take_object_changes(&mut self) -> ObjectChanges {
        let reposed = std::mem::take(&mut self.reposed);
        for &id in &reposed {
            if let Some(instance) = self.instances.get_mut(id) {
                instance.is_reposed = false;
            }
        }
        let looks = self.take_look_changes();
        let mut changes =
            ObjectChanges { looks, unposed: std::mem::take(&mut self.unposed), reposed, ..self.objects.take_changes() };
        changes.lights = self.lights.take_touched();
        self.take_geometry_changes(&mut changes);
        changes
    }

    /// The changes that lead from an empty scene to this one.
    pub fn every_object(&self) -> ObjectChanges {
        ObjectChanges {
            replaced: self.objects.filled_slots().collect(),
            reposed: self.instances.keys().filter(|&id| self.posed_instance(id).is_some()).collect(),
            looks: self.looks.every_row(),
            lights: self.lights.keys().collect(),
            ..ObjectChanges::default()
        }
    }
}
