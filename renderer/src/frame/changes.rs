//! Hands the scene's changes to everything that follows objects, once before a view's samples.

use std::mem::take;

use super::state::DeviceState;
use crate::{
    Result, View,
    features::{
        SceneUpdate,
        post::{MotionSource, VertexCopies},
    },
    gpu::Links,
    resident::{
        ResidentScene, SceneBuffers,
        objects::{CasterChange, ResidentObject},
    },
    scene::{ObjectChanges, Scene},
};

impl DeviceState {
    /// The changes reach the device with the next frame that is submitted.
    pub(super) fn take_in(&mut self, scene: &Scene, changes: ObjectChanges, view: &View) -> Result<SceneBuffers> {
        let changes = if self.has_every_object { changes } else { self.forget_objects(scene) };
        let result = self.apply(scene, &changes, view);
        // Tables never shrink by themselves. If they no longer fit, the next frame's hold only what is left by then.
        self.has_every_object = result.is_ok();
        result
    }

    fn apply(&mut self, scene: &Scene, changes: &ObjectChanges, view: &View) -> Result<SceneBuffers> {
        let Self { gpu, resident, features, views, .. } = self;
        if self.is_short_of_memory {
            features.refit.upload_ahead(gpu, scene, resident)?;
        }
        for model in changes.reposed.iter().filter_map(|&id| Some(scene.posed_instance(id)?.model)) {
            if resident.models[model].rig.is_none() {
                resident.models[model].add_rig(gpu, &scene.models[model])?;
            }
        }
        let casters = &mut features.shadows.casters;
        if take(&mut resident.streaming.has_stale_shadows) {
            casters.note_everywhere();
        }

        let ResidentScene { models, materials, objects, lights, .. } = resident;
        let reshaped = materials.custom.take_reshaped(scene.time);
        let reshaped = reshaped.into_iter().flat_map(|material| scene.slots_with_material(material));
        let follows_data = |&slot: &u32| {
            ResidentObject::find(scene, models, materials, slot).is_some_and(|it| it.is_shaped_by_instance_data())
        };
        let reshaped = reshaped.chain(changes.looks.new_data.iter().copied().filter(follows_data)).collect();
        objects.place(
            changes,
            |slot| ResidentObject::find(scene, models, materials, slot),
            |slot, change| casters.note(slot, change),
        );
        lights.update(scene, &changes.lights);

        let recut = scene.slots_drawn_with(&take(&mut materials.effects.recut));
        let has_a_lamp_inside = |&slot: &u32| {
            let aabb = objects.groups.caster_aabb(slot);
            aabb.is_some_and(|it| {
                lights.lamps().iter().any(|lamp| lamp.page_key != 0 && it.distance_squared(lamp.position.into()) == 0.0)
            })
        };
        let reglowed = scene.slots_drawn_with(&take(&mut materials.effects.reglowed));
        if !reglowed.is_empty() {
            casters.note_new_glows();
        }
        for slot in recut.into_iter().chain(reglowed.into_iter().filter(has_a_lamp_inside)) {
            objects
                .groups
                .caster_aabb(slot)
                .into_iter()
                .for_each(|aabb| casters.note(slot, CasterChange::Within(aabb)));
        }
        for slot in scene.slots_drawn_with(&take(&mut materials.effects.reshaded)) {
            objects.shade_bins.set(slot, ResidentObject::find(scene, models, materials, slot));
        }

        let update = SceneUpdate { gpu, scene, resident, changes };
        let is_followed = views.values().any(|view| view.features.motion.has_last_frame());
        let deformed = features.deform.update(update, view, reshaped, is_followed)?;
        let groups = &resident.objects.groups;
        for &slot in deformed.reshaped.iter().chain(&changes.looks.faded) {
            groups
                .caster_aabb(slot)
                .into_iter()
                .for_each(|now| casters.note(slot, CasterChange::Whole { was: now, now }));
        }
        casters.seal(groups, changes);
        let source = MotionSource { update, deform: &features.deform, deformed: &deformed };
        for view in views.values_mut() {
            view.features.motion.note_changes(source, &mut features.vertex_copies)?;
        }

        let mut vertices = Links::default();
        let arenas = features.deform.arenas(gpu).link(&mut vertices);
        let ResidentScene { models, materials, objects, .. } = resident;
        objects.write_records(&gpu.device, scene, changes, &deformed.relocated, |slot| {
            let object = ResidentObject::find(scene, models, materials, slot)?;
            Some((object, features.deform.of_object(slot, object.source, arenas)))
        })?;
        resident.prepare(gpu, vertices)
    }

    /// Returns the changes that bring them all back.
    fn forget_objects(&mut self, scene: &Scene) -> ObjectChanges {
        self.resident.objects.clear();
        self.resident.lights.clear();
        self.features.deform.clear();
        self.features.vertex_copies = VertexCopies::default();
        self.features.shadows.casters.note_everywhere();
        self.views.values_mut().for_each(|view| view.features.motion.forget_objects());
        scene.every_object()
    }
}
