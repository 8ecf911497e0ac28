//! A floor of triangles from under a pixel to far larger than the picture, against one exact plane.

use dapple::Camera;
use dapple_fixtures::Geometry;
use glam::{Quat, Vec3};

use super::Case;
use crate::{
    Bound, Context, Outcome, RasterPath, Result,
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::{
        model, noise,
        solids::{Paint, Solid, World},
    },
    stage::{self, Shot},
};

const PATHS: &[RasterPath] = {
    use RasterPath::*;
    &[Compute, Fixed, Split, BaselineCompute, BaselineFixed]
};

pub(super) const CASES: &[Case] = &[
    Case("cracks", PATHS, "Triangles of every size meet without cracks, behind the camera too.", |context| {
        watertight(context, None, Rule::STRICT)
    }),
    Case("near-plane", PATHS, "The near plane cuts triangles of every size along one line.", |context| {
        watertight(context, Some(1.1), Rule::Edges)
    }),
];

/// Grid lines that are close together about zero, and then twice as far apart at each step.
fn lines() -> Vec<f32> {
    let outward: Vec<f32> =
        (1..=24).map(|i| i as f32 * 0.004).chain((1..=14).map(|i| 0.096 + 0.004 * (1 << i) as f32)).collect();
    outward.iter().rev().map(|line| -line).chain([0.0]).chain(outward.iter().copied()).collect()
}

fn floor() -> Geometry {
    let lines = lines();
    let last = lines.len() - 1;
    Geometry::surface(last as u32, last as u32, |uv| {
        let [column, row] = uv.to_array().map(|along| (along * last as f32).round() as usize);
        let jitter = noise(3, column as u32, row as u32).map(|byte| (f32::from(byte) / 255.0 - 0.5) * 0.0016);
        Vec3::new(lines[column] + jitter[0], 0.0, lines[row] + jitter[1])
    })
}

/// Each triangle on its own and 1% smaller, which leaves hairline cracks.
fn cracked(floor: &Geometry) -> Geometry {
    let shrunk = floor.indices.chunks(3).flat_map(|triangle| {
        let corners = [0, 1, 2].map(|corner| floor.positions[triangle[corner] as usize]);
        corners.map(|corner| corner.lerp(corners.iter().sum::<Vec3>() / 3.0, 0.01))
    });
    Geometry::new(shrunk, [])
}

/// Low over the large triangles and looking at the small ones, with no horizon in the picture.
fn camera(step: u32, near: Option<f32>) -> Camera {
    let eye = Quat::from_rotation_y(0.3 + 1.1 * step as f32) * Vec3::new(0.0, 0.55, 1.3 + 0.1 * step as f32);
    let mut camera = Camera::look_at(eye, eye.with_y(0.0) * 0.4, 0.8);
    camera.rotation *= Quat::from_rotation_z(0.07);
    camera.near = near;
    camera
}

fn watertight(context: &mut Context, near: Option<f32>, rule: Rule) -> Result<Outcome> {
    let (floor, paint) = (floor(), Paint::unlit([0.9, 0.8, 0.6]));
    let view = stage::view(camera(0, near));
    let shot = |geometry: &Geometry| Shot::new(view.clone()).with(model(geometry, &paint.material()));
    let mut control = Some(context.draw(&shot(&cracked(&floor))?)?.color);
    let path = context.path;
    let mut stage = context.stage(Setup::Default, &shot(&floor)?)?;
    let mut plane = World { solids: vec![Solid::card(Vec3::ZERO, Vec3::Y, [130.0; 2], paint)], lights: vec![], view };
    let (mut outcome, mut by_compute, mut by_fixed) = (Outcome::default(), 0, 0);
    for step in 0..3 {
        plane.view.camera = camera(step, near);
        stage.settings()?.camera = plane.view.camera;
        let (frame, cast) = (stage.draw()?, ray_cast::cast(&plane));
        outcome.compare(&format!("color-{step}"), rule, &frame.color, &cast.color, control.take().as_ref());
        outcome.compare(&format!("depth-{step}"), rule, &frame.depth(0.0..6.0), &cast.depth(0.0..6.0), None);
        by_compute += frame.statistics.camera_triangles.compute;
        by_fixed += frame.statistics.camera_triangles.fixed;
    }
    let bound = |idle: bool| if idle { Bound::Exactly(0.0) } else { Bound::MoreThan(0.0) };
    let (compute_idle, fixed_idle) = match path {
        RasterPath::Compute | RasterPath::BaselineCompute => (false, true),
        RasterPath::Fixed | RasterPath::BaselineFixed => (true, false),
        _ => (false, false),
    };
    outcome.measure("triangles to compute", by_compute as f64, bound(compute_idle));
    outcome.measure("triangles to the fixed-function rasteriser", by_fixed as f64, bound(fixed_idle));
    Ok(outcome)
}
