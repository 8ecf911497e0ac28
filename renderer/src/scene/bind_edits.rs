//! Has posed instances follow an edit of the vertices that they are skinned or morphed from.

use std::{collections::BTreeSet, ops::Range};

use super::{PrimitiveId, Scene, placing::Edit};

impl Scene {
    /// The boxes of joints only grow, since finding whether one could shrink would take every vertex.
    pub(super) fn follow_bind_vertices(&mut self, id: PrimitiveId, moved: &[Range<u32>]) {
        let model = &mut self.models[id.model];
        let bind = model.edited[&id.index].primitive.deformation.as_ref();
        let Some((bind, joint_bounds)) = bind.zip(model.joint_bounds.get_mut(id.index as usize)) else { return };
        let has_grown = joint_bounds.include(bind, moved.iter().cloned().flatten());
        if has_grown {
            model.follow_joint_bounds();
        }
        let posed = model.instances.iter().copied().filter(|&instance| self.instances[instance].posture().deforms());
        for instance in posed.collect::<BTreeSet<_>>() {
            if has_grown {
                let model = &self.models[id.model];
                let subtrees = &model.deformed_subtrees;
                self.instances[instance].place_within(
                    Edit::Style,
                    subtrees,
                    model,
                    &mut self.objects,
                    &mut self.lights,
                );
                self.refit_to_overrides(instance);
            }
            self.note_reposed(instance);
        }
    }
}
