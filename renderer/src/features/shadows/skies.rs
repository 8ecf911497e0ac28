//! Finds sky boxes, which stand for the sky and so must not keep the sun out.
//!
//! A sky shows only its own light, is a hollow shell, and has at least half of the scene's other objects inside its
//! bounds. An unlit scan or character is not hollow, and an unlit block has nothing inside it.

use glam::Vec3;

use crate::{features::Subject, resident::objects::Aabb, scene::SceneObject};

/// A ground may be far wider than the sky that stands on it.
const LEAST_SHARE_OF_THE_SCENE: f32 = 1.0 / 16.0;
/// No vertex of a box, a ball or a dome is nearer its middle than this share of its bounds, on every axis at once.
const HOLLOW_WITHIN: f32 = 0.45;
/// Enough to tell, since other shapes have vertices all through them.
const VERTICES_LOOKED_AT: usize = 256;
const MOST_SKIES: usize = 4;

/// Their slots, in order.
pub(super) fn find(subject: &Subject) -> Vec<u32> {
    let Subject { scene, resident, .. } = *subject;
    let groups = &resident.objects.groups;
    let Some(bounds) = groups.bounds().filter(|_| resident.materials.has_self_lit()) else { return Vec::new() };
    let is_large = |aabb: &Aabb| aabb.bounds().radius() >= LEAST_SHARE_OF_THE_SCENE * bounds.radius();
    let is_sky = |slot, aabb: Aabb| {
        let is_shell = |it: &SceneObject| resident.materials.get(it.material).is_self_lit && is_hollow(subject, it);
        scene.objects.get(slot).is_some_and(is_shell) && {
            // What stands on the ground under a dome may reach a little below it.
            let (all, within) = groups.count_within(aabb.bounds().grown(0.01 * aabb.bounds().radius()).into());
            within > 1 && 2 * (within - 1) >= all - 1
        }
    };
    let large = groups.find(|bin| bin.casting.has_depths() || bin.casting.has_tints(), is_large);
    let mut skies: Vec<_> =
        large.filter(|(slot, it)| it.casts_shadows && is_sky(*slot, it.aabb)).map(|it| it.0).collect();
    skies.sort_unstable();
    skies.truncate(MOST_SKIES);
    skies
}

fn is_hollow(subject: &Subject, object: &SceneObject) -> bool {
    let positions = &subject.scene.models[object.model].artifact.primitives[object.primitive as usize].positions;
    let (center, half_extent) = (object.local_bounds.center(), object.local_bounds.half_extent());
    let is_outer =
        |position: &[f32; 3]| (Vec3::from(*position) - center).abs().cmpge(HOLLOW_WITHIN * half_extent).any();
    half_extent.min_element() > 0.1 * half_extent.max_element()
        && positions.iter().step_by(positions.len().div_ceil(VERTICES_LOOKED_AT).max(1)).all(is_outer)
}
