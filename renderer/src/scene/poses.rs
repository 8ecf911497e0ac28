//! Posing instances. Nodes are posed here. Skins and morph targets are left to the device, which is told whose they
//! are.

use foldhash::HashMap;

use super::{Scene, overrides::Posture, placing::Edit};
use crate::{Bounds, Error, InstanceId, ModelId, Pose, Result};

/// An instance with skins or morph targets, out of its rest pose.
pub(crate) struct PosedInstance<'a> {
    pub model: ModelId,
    pub posture: Posture<'a>,
    pub first_slot: u32,
}

impl Scene {
    pub fn set_pose(&mut self, id: InstanceId, pose: Option<Pose>) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        let model = &mut self.models[instance.model];
        pose.iter().try_for_each(|pose| pose.validate(model.artifact.animations.len()))?;
        let pose = pose.map(|pose| pose.within(&model.artifact.animations));
        let before = instance.pose.as_deref().copied();
        if before == pose {
            return Ok(());
        }
        match (&mut instance.pose, pose) {
            (Some(held), Some(pose)) => **held = pose,
            (held, pose) => *held = pose.map(Box::new),
        }
        let deforms = model.skeleton.is_some();
        match pose {
            // Other clips move other nodes, and reach other bounds.
            Some(pose) if before.map_or(!deforms, |before| before.clips() == pose.clips()) => {
                let moved = model.moving_subtrees(&pose);
                instance.place_within(Edit::Transform, &moved, model, &mut self.objects, &mut self.lights);
            }
            _ => {
                pose.iter().for_each(|pose| model.prepare_bounds(pose.clips()));
                instance.place(Edit::Whole, model, &mut self.objects, &mut self.lights);
            }
        }
        if deforms {
            self.refit_to_overrides(id);
            self.note_reposed(id);
        }
        self.play_pointers(id);
        self.carry_attachments(id);
        Ok(())
    }

    pub fn posed_instance(&self, id: InstanceId) -> Option<PosedInstance<'_>> {
        let instance = self.instances.get(id).filter(|it| self.models[it.model].skeleton.is_some())?;
        let posture = Some(instance.posture()).filter(Posture::deforms)?;
        Some(PosedInstance { model: instance.model, posture, first_slot: instance.slots().start })
    }

    pub(super) fn note_reposed(&mut self, id: InstanceId) {
        if !std::mem::replace(&mut self.instances[id].is_reposed, true) {
            self.reposed.push(id);
        }
    }

    /// A deformed part's own bounds are of all its clips' poses, which is far too much room to frame it by.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut in_pose = HashMap::default();
        for instance in self.instances.values() {
            let model = &self.models[instance.model];
            let posture = instance.posture();
            let Some(skeleton) = model.skeleton.as_ref().filter(|_| posture.deforms()) else { continue };
            let far_skins = model.far_skins(posture);
            for part in &skeleton.parts {
                let displacement = instance.worn_by(part.node as usize, part.part as usize).map(|it| it.displacement);
                let bounds = model.bounds_in_pose(part, posture, &far_skins).grown(displacement.unwrap_or(0.0));
                in_pose.extend(model.slots_of(part).map(|slot| (instance.slots().start + slot, bounds)));
            }
        }
        self.objects.bounds(|slot| in_pose.get(&slot).copied())
    }
}
