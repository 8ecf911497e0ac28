//! Finds sky boxes, which stand for the sky and so must not keep the sun out.
//!
//! A sky shows its own light, is a hollow shell or the faces of one, and has at least half of the scene's other objects
//! inside its bounds. An unlit scan or character is not hollow, and an unlit block has nothing inside it.

use std::ops::RangeInclusive;

use crate::{features::Subject, resident::objects::Aabb, scene::SceneObject};

/// A ground may be far wider than the sky that stands on it.
const LEAST_SHARE_OF_THE_SCENE: f32 = 1.0 / 16.0;
/// A box may lack its floor.
const FACES: RangeInclusive<usize> = 5..=6;
pub(super) const MOST_SKIES: usize = 8;

/// Their slots, in order.
pub(super) fn find(subject: &Subject) -> Vec<u32> {
    let Subject { scene, resident, .. } = *subject;
    let groups = &resident.objects.groups;
    let Some(bounds) = groups.bounds().filter(|_| resident.materials.has_sky_paint()) else { return Vec::new() };
    let is_large = |aabb: &Aabb| aabb.bounds().radius() >= LEAST_SHARE_OF_THE_SCENE * bounds.radius();
    let holds_the_scene = |aabb: Aabb, parts: usize| {
        // What stands on the ground under a dome may reach a little below it.
        let (all, within) = groups.count_within(aabb.bounds().grown(0.01 * aabb.bounds().radius()).into());
        within > parts && 2 * (within - parts) >= all - parts
    };
    let large = groups.find(|bin| bin.casting.has_depths() || bin.casting.has_tints(), is_large);
    let (mut skies, mut faces) = (Vec::new(), Vec::new());
    for (slot, member) in large.filter(|(_, it)| it.casts_shadows) {
        let painted = scene.objects.get(slot).filter(|it| resident.materials.get(it.material).is_sky_paint);
        match painted {
            Some(object) if is_flat(object) => faces.push((slot, member.aabb)),
            Some(object) if is_hollow(subject, object) && holds_the_scene(member.aabb, 1) => skies.push(slot),
            _ => {}
        }
    }
    if box_of(&mut faces).is_some_and(|aabb| holds_the_scene(aabb, faces.len())) {
        skies.extend(faces.iter().map(|&(slot, _)| slot));
    }
    skies.sort_unstable();
    skies.truncate(MOST_SKIES);
    skies
}

/// Keeps the faces that are of a size with all of them together and lie out at its sides, if those could make a box.
fn box_of(faces: &mut Vec<(u32, Aabb)>) -> Option<Aabb> {
    let whole = faces.iter().map(|&(_, aabb)| aabb).reduce(Aabb::union)?;
    let (center, radius) = (whole.bounds().center(), whole.bounds().radius());
    faces.retain(|(_, it)| it.bounds().radius() > 0.4 * radius && it.bounds().center().distance(center) > 0.2 * radius);
    FACES.contains(&faces.len()).then_some(whole)
}

fn is_flat(object: &SceneObject) -> bool {
    let half_extent = object.local_bounds.half_extent();
    half_extent.min_element() <= 0.1 * half_extent.max_element()
}

fn is_hollow(subject: &Subject, object: &SceneObject) -> bool {
    let primitive = &subject.scene.models[object.model].artifact.primitives[object.primitive as usize];
    primitive.is_hollow(object.local_bounds.center(), object.local_bounds.half_extent())
}
