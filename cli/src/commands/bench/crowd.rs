//! `--crowd`: copies of a model stand on a floor, each at its own moment of the clip.

use dapple::{
    Camera, Material, MeshData,
    glam::{Affine3A, Vec3},
};

use crate::{failure::Result, stage::Stage};

/// From one copy to the next, as a share of the model's own width and depth.
const SPACING: f32 = 1.25;
/// Its multiples fall evenly, so no two neighbours are in step.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Adds copies of the stage's model until there are `count`, in a square. A default camera takes in them all.
pub fn gather(stage: &mut Stage, count: u32, vertical_fov: f32, aspect: f32) -> Result<()> {
    let Stage { renderer, motion, placed, .. } = stage;
    let Some((&(model, _), one)) = placed.first().zip(motion.playing.swept_bounds(renderer)?) else { return Ok(()) };
    let cell = (one.max - one.min).max(Vec3::splat(0.1 * one.radius())) * SPACING;
    let columns = ((count as f32 * cell.z / cell.x).sqrt().ceil() as u32).clamp(1, count);
    let place = |column: u32, row: u32| Vec3::new(column as f32, 0.0, row as f32) * cell;
    for index in 1..count {
        let copy = renderer.add_instance(model, Affine3A::IDENTITY)?;
        motion.viewpoint.origin.adopt(renderer, copy, place(index % columns, index / columns).as_dvec3())?;
        motion.playing.follow(copy, (f64::from(index) * GOLDEN_RATIO).fract() as f32);
    }

    let span = place(columns - 1, (count - 1) / columns);
    let (middle, size) = ((one.center() + span / 2.0).with_y(one.min.y), span + cell);
    let floor = MeshData::plane([size.x, size.z], [1, 1]).into_model(Material::matte(Vec3::splat(0.4)))?;
    let floor = renderer.add_named_model("floor", floor)?;
    let (floor, origin) = (renderer.add_instance(floor, Affine3A::IDENTITY)?, &mut motion.viewpoint.origin);
    origin.adopt(renderer, floor, origin.home + middle.as_dvec3())?;
    let all = dapple::Bounds { min: one.min, max: one.max + span };
    motion.viewpoint.reframe(Camera::framing(all, vertical_fov, aspect));
    Ok(())
}
