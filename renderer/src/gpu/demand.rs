//! A rough measure of what frames need, which tells cheaply whether their memory has outgrown them.

use crate::{View, scene::Scene};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Demand {
    instances: usize,
    materials: usize,
    shadow_texels: u64,
    /// Counted again for each setting that takes memory of its own.
    pixels: u64,
}

impl Demand {
    pub fn of<'a>(scene: &Scene, views: impl Iterator<Item = &'a View>) -> Self {
        let pixels = |view: &View| {
            let settings = [true, view.taa, view.outputs, view.shadows, view.samples > 1, view.environment.is_some()];
            view.pixels().saturating_mul(settings.into_iter().map(u64::from).sum())
        };
        let sides = scene.shining_lights().filter_map(|light| light.shadows).map(|shadows| u64::from(shadows.size));
        Self {
            instances: scene.instance_count(),
            materials: scene.materials.len(),
            shadow_texels: sides.map(|side| side * side).fold(0, u64::saturating_add),
            pixels: views.map(pixels).fold(0, u64::saturating_add),
        }
    }

    /// The larger of each.
    pub fn max(self, other: Self) -> Self {
        Self {
            instances: self.instances.max(other.instances),
            materials: self.materials.max(other.materials),
            shadow_texels: self.shadow_texels.max(other.shadow_texels),
            pixels: self.pixels.max(other.pixels),
        }
    }

    pub fn has_fallen_from(self, peak: Self) -> bool {
        self.max(peak) != self
    }
}
