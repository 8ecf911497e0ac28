//! Posing instances. Nodes are posed here. Skins and morph targets are left to the device, which is told whose they
//! are.

use foldhash::HashMap;

use super::{Scene, placing::Edit};
use crate::{Bounds, Error, InstanceId, ModelId, Pose, Result};

/// An instance with skins or morph targets, out of its rest pose.
pub(crate) struct PosedInstance<'a> {
    pub model: ModelId,
    pub pose: &'a Pose,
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
        if deforms && !std::mem::replace(&mut instance.is_reposed, true) {
            self.reposed.push(id);
        }
        let edit = match pose {
            // Other clips move other nodes, and reach other bounds.
            Some(pose) if before.map_or(!deforms, |before| before.clips() == pose.clips()) => Edit::Pose,
            _ => {
                pose.iter().for_each(|pose| model.prepare_bounds(pose.clips()));
                Edit::Whole
            }
        };
        instance.place(edit, model, &mut self.objects, &mut self.lights);
        Ok(())
    }

    pub fn posed_instance(&self, id: InstanceId) -> Option<PosedInstance<'_>> {
        let instance = self.instances.get(id).filter(|it| self.models[it.model].skeleton.is_some())?;
        Some(PosedInstance {
            model: instance.model,
            pose: instance.pose.as_deref()?,
            first_slot: instance.slots().start,
        })
    }

    /// A deformed part's own bounds are of all its clips' poses, which is far too much room to frame it by.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut in_pose = HashMap::default();
        for instance in self.instances.values() {
            let model = &self.models[instance.model];
            let Some((skeleton, pose)) = model.skeleton.as_ref().zip(instance.pose.as_deref()) else { continue };
            let far_skins = model.far_skins(pose);
            for part in &skeleton.parts {
                let bounds = model.bounds_in_pose(part, pose, &far_skins).grown(instance.style.displacement);
                in_pose.extend(model.slots_of(part).map(|slot| (instance.slots().start + slot, bounds)));
            }
        }
        self.objects.bounds(|slot| in_pose.get(&slot).copied())
    }
}
