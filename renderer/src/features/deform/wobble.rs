//! [`Shading::Wobble`], the one shading mode that moves geometry.
//!
//! A change of mode may take no memory and no pipeline, so the wave is added as vertices are fetched. The rest of the
//! renderer sees only a view's [`ViewDeformation`] and two numbers in each object's record. Nothing here is worked out
//! until some view wobbles.

use dapple_shaders::shared::VIEW_WOBBLES;
use glam::{Vec3, Vec3A};
use slotmap::SecondaryMap;

use super::Deformed;
use crate::{
    Bounds, ModelId, Shading, View,
    features::{SceneUpdate, ViewDeformation},
    scene::{Model, SceneObject},
};

#[derive(Default)]
pub(super) struct Wobble {
    is_in_use: bool,
    models: SecondaryMap<ModelId, ModelWaves>,
    /// The furthest that any object's wave has reached, in the world.
    reach: f32,
}

struct ModelWaves {
    /// The contents that they were measured from.
    asset: u64,
    of_meshes: Vec<Wave>,
}

/// In a mesh's own space.
#[derive(Clone, Copy, Default)]
struct Wave {
    height: f32,
    frequency: f32,
}

impl Wobble {
    pub fn update(&mut self, update: SceneUpdate, view: &View, deformed: &mut Deformed) {
        let SceneUpdate { scene, resident, changes, .. } = update;
        let slots: Vec<_> = if self.is_in_use {
            changes.moves.iter().map(|moved| moved.slot).chain(changes.replaced.iter().copied()).collect()
        } else if view.shading == Shading::Wobble {
            self.is_in_use = true;
            deformed.relocated.extend(scene.objects.filled_slots());
            scene.objects.filled_slots().collect()
        } else {
            return;
        };
        for object in slots.into_iter().filter_map(|slot| scene.objects.get(slot)) {
            let asset = resident.models[object.model].asset;
            if self.models.get(object.model).is_none_or(|waves| waves.asset != asset) {
                self.models.insert(object.model, ModelWaves { asset, of_meshes: waves(&scene.models[object.model]) });
            }
            let [height, _] = self.parameters(object);
            let reach = (object.world_from_local.matrix3.abs() * Vec3A::splat(height)).max_element();
            // One that is past the world's edge is not drawn.
            self.reach = self.reach.max(object.bounds().map_or(0.0, |_| reach));
        }
    }

    /// As `wobble.glsl` reads them.
    pub fn parameters(&self, object: &SceneObject) -> [f32; 2] {
        let wave = self.models.get(object.model).map(|waves| waves.of_meshes[object.mesh as usize]).unwrap_or_default();
        [wave.height, wave.frequency]
    }

    pub fn of_view(&self, view: &View) -> ViewDeformation {
        match view.shading {
            // A power of two, so that kept shadow maps outlast small changes.
            Shading::Wobble => ViewDeformation { kind: VIEW_WOBBLES, bounds_margin: self.reach.log2().ceil().exp2() },
            _ => ViewDeformation::default(),
        }
    }
}

fn waves(model: &Model) -> Vec<Wave> {
    let of_mesh = |mesh: &dapple_compiler::Mesh| {
        let primitives = mesh.parts.iter().map(|part| part.primitive as usize);
        // As it was built, so that the wave does not depend on which edits came before it was measured.
        let boxes = primitives.clone().map(|index| model.artifact.primitives[index].bounds());
        let bounds = boxes.map(|(min, max)| Bounds { min, max }).reduce(Bounds::union)?;
        let positions = primitives.flat_map(|index| model.artifact.primitives[index].spanning_positions());
        Some(Wave::of_mesh(bounds, positions.map(|&position| Vec3::from(position))))
    };
    model.artifact.meshes.iter().map(|mesh| of_mesh(mesh).unwrap_or_default()).collect()
}

impl Wave {
    /// It follows the mesh's thinnest side, so floors, ramps and the marks on them stay where they are.
    fn of_mesh(bounds: Bounds, positions: impl Iterator<Item = Vec3> + Clone) -> Self {
        let side = 2.0 * bounds.half_extent().min_element();
        if side > 1e-20 && !is_flat(positions, bounds) {
            Self { height: 0.04 * side, frequency: 2.2 / side }
        } else {
            Self::default()
        }
    }
}

/// Whether points lie in one plane, however it is tilted.
fn is_flat(positions: impl Iterator<Item = Vec3> + Clone, bounds: Bounds) -> bool {
    let first = positions.clone().next().unwrap_or_default();
    let mut offsets = positions.map(|position| (position - first) / bounds.radius());
    let longest = |a: Vec3, b: Vec3| if b.length_squared() > a.length_squared() { b } else { a };
    let along = offsets.clone().fold(Vec3::ZERO, longest);
    let normal = offsets.clone().map(|offset| offset.cross(along)).fold(Vec3::ZERO, longest).normalize_or_zero();
    offsets.all(|offset| offset.dot(normal).abs() < 1e-3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_does_not_wobble_and_a_wedge_does() {
        let ramp = [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, 1.0), Vec3::ONE];
        let height =
            |points: &[Vec3]| Wave::of_mesh(Bounds { min: Vec3::ZERO, max: Vec3::ONE }, points.iter().copied()).height;
        assert_eq!([height(&ramp), height(&[&ramp[..], &[Vec3::Z]].concat())], [0.0, 0.04]);
    }
}
