//! A rough measure of what frames need, which tells cheaply whether their memory has outgrown them.

use crate::{View, features::deform::Deform, resident::ResidentScene, scene::Scene};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Demand {
    /// Objects, clusters, materials, posed instances, displaced objects, sprites, lines, decals,
    /// lights, shadowed lights and pixels.
    amounts: [u64; 11],
}

impl Demand {
    pub fn of<'a>(
        scene: &Scene,
        resident: &ResidentScene,
        deform: &Deform,
        views: impl Iterator<Item = &'a View>,
    ) -> Self {
        // Counted again for each setting that takes memory of its own.
        let pixels = |view: &View| {
            let has_environment = view.environment.is_some();
            let settings = [
                true,
                view.taa,
                view.outputs,
                view.motion,
                view.shadows,
                view.samples > 1,
                has_environment,
                view.has_ssao(),
            ];
            view.pixels().saturating_mul(settings.into_iter().map(u64::from).sum())
        };
        let lights = resident.lights.counts_with(scene);
        let amounts = [
            scene.objects.held,
            resident.objects.groups.worst_case().clusters,
            scene.materials.len() as u64,
            deform.posed_instances() as u64,
            deform.displaced_objects() as u64,
            scene.overlays.sprites.item_count() as u64,
            scene.overlays.lines.item_count() as u64,
            scene.overlays.decals.count() as u64,
            lights.lamps.into(),
            lights.shadowed().into(),
            views.map(pixels).fold(0, u64::saturating_add),
        ];
        Self { amounts }
    }

    /// The larger of each amount.
    pub fn max(self, other: Self) -> Self {
        Self { amounts: std::array::from_fn(|index| self.amounts[index].max(other.amounts[index])) }
    }

    pub fn has_fallen_from(self, peak: Self) -> bool {
        self.max(peak) != self
    }
}
