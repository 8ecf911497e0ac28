//! Giving a primitive other triangles. Its instances keep their slots.

use std::collections::BTreeSet;

use dapple_compiler::Primitive;

use super::{EditedPrimitive, PrimitiveId, Scene, placing::Edit};
use crate::{Result, error::ensure};

impl Scene {
    /// What can be known before the upload starts.
    pub fn check_geometry_replacement(&self, id: PrimitiveId) -> Result<()> {
        self.check_is_rigid(id, "other geometry; replace its model")?;
        let is_bounded = self.models[id.model].artifact.profile.logical_byte_limit().is_some();
        ensure!(!is_bounded, "a model of a bounded profile cannot have other geometry; replace the model");
        Ok(())
    }

    /// It must have been [checked](Self::check_geometry_replacement).
    pub fn replace_geometry(&mut self, id: PrimitiveId, primitive: Primitive) {
        let has_auto_normals = self.has_auto_normals(id);
        let model = &mut self.models[id.model];
        let slots =
            model.edited.get(&id.index).map_or_else(|| model.slots_of_primitive(id.index), |it| it.slots.clone());
        let instances: BTreeSet<_> = model.instances.iter().copied().collect();
        let edited = EditedPrimitive { is_replaced: true, has_auto_normals, ..EditedPrimitive::new(primitive, slots) };
        model.primitive_bounds[id.index as usize] = edited.bounds();
        model.edited.insert(id.index, edited);
        for instance in instances.into_iter().map(|instance| &self.instances[instance]) {
            // Emptied first, so that nothing takes them for the objects that they were.
            model.edited[&id.index].slots.iter().for_each(|slot| self.objects.set(instance.slots().start + slot, None));
            instance.place(Edit::Style, model, &mut self.objects, &mut self.lights);
        }
    }
}
