//! Moving the world's origin. Everything gets new coordinates, and nothing has moved.

use dapple_compiler::limits::COORDINATE;
use glam::{DAffine3, Vec3, Vec3A};

use super::Scene;
use crate::{Light, Result, error::ensure, types::rounding_at};

impl Scene {
    /// Objects are placed again and not merely shifted, so that those which come near the origin regain their
    /// precision.
    pub fn move_origin(&mut self, to: Vec3) -> Result<()> {
        ensure!(
            to.abs().cmple(Vec3::splat(COORDINATE)).all(),
            "the origin cannot move to {to}: it must be within ±1e18"
        );
        self.origin += to.as_dvec3();
        self.overlays.translate(-to);
        let ids: Vec<_> = self.lights.keys().collect();
        ids.iter().for_each(|&id| self.lights[id].light.position -= to);
        let placed = |light: &Light| (light.position, light.direction, light.up);
        let lights: Vec<_> = ids.iter().map(|&id| placed(&self.lights[id].light)).collect();

        let earlier_changes = self.objects.set_changes_aside();
        let free: Vec<_> = self.instances.iter().filter(|(_, it)| !it.is_attached).map(|(id, _)| id).collect();
        for id in free {
            let instance = &self.instances[id];
            let mut rounded = instance.world_from_model;
            rounded.translation -= Vec3A::from(to);
            // A far model's translation is as large as its nodes are far, and would lose digits with every move.
            let of_far_model = self.models[instance.model].is_far().then(|| instance.world_from_model.as_daffine3());
            let precise = instance.precise.as_deref().copied().or(of_far_model);
            let precise = precise.map(|it| DAffine3 { translation: it.translation - to.as_dvec3(), ..it });
            let (instance, rounded) = (&mut self.instances[id], precise.map_or(rounded, |it| it.as_affine3a()));
            let model = &self.models[instance.model];
            instance.put(rounded, precise.map(Box::new), model, &mut self.objects, &mut self.lights);
            self.carry_attachments(id);
        }
        self.objects.follow_origin(earlier_changes, to);

        // Instances have put their lights back on their nodes, from where the caller may have moved them.
        for (id, (position, direction, up)) in ids.into_iter().zip(lights) {
            let placed = &mut self.lights[id];
            if !placed.light.position.abs_diff_eq(position, rounding_at(position.abs() + to.abs())) {
                placed.light.position = position;
            }
            (placed.light.direction, placed.light.up) = (direction, up);
        }
        Ok(())
    }
}
