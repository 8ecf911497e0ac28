//! A view that culls against one that does not, while the camera and a wall move before a crowd.

use dapple::{Camera, Light, Projection, Statistics};
use dapple_fixtures::{Geometry, Glb, Material, Node};
use glam::{Affine3A, Vec3};

use super::raster_paths::measure_mix;
use crate::{
    Bound, Context, Outcome, RasterPath, Result,
    checks::{BOTH, Case, EVERY_PATH, materials::alpha_masks::letter},
    context::Setup,
    rule::Rule,
    scenes::{head_on, model, unshadowed},
    stage::{Shot, by_both_rasterisers},
};

pub const CASES: &[Case] = &[
    Case("occlusion", EVERY_PATH, "Occlusion culling skips most of what is hidden, and nothing else.", |context| {
        in_motion(context, [480, 300], None)
    }),
    Case("occlusion-odd-orthographic", BOTH, "So it does with parallel rays and a depth pyramid of odd size.", |c| {
        in_motion(c, [431, 277], Some(Projection::Orthographic { half_height: 1.7 }))
    }),
];

const WALL: usize = 0;
const CROWD: usize = 1;

/// Where the camera, the wall and the crowd are in each frame. The camera ends inside the crowd.
const STEPS: [[[f32; 3]; 3]; 6] = [
    [[0.6, 0.1, 4.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
    [[2.5, 0.8, 3.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
    [[2.5, 0.8, 3.0], [-1.7, 0.0, 0.0], [0.0, 0.0, 0.0]],
    [[0.0, 0.0, 4.0], [0.0, 0.0, 0.0], [0.0, 0.9, 0.0]],
    [[0.0, 0.0, 4.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.98]],
    [[0.1, 0.1, -1.05], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
];

fn crowd() -> Glb {
    let mut glb = Glb::new();
    let paint = glb.material(&Material::color([0.9, 0.6, 0.2]));
    let ball = glb.mesh(&[(&Geometry::sphere(0.1, 12, 8), paint)]);
    for index in 0..11 * 7 * 2 {
        let cell = Vec3::new((index % 11) as f32 - 5.0, (index / 11 % 7) as f32 - 3.0, -((index / 77) as f32));
        glb.node(Node::mesh(ball).at(cell * Vec3::new(0.28, 0.28, 0.6) - Vec3::Z));
    }
    glb
}

fn triangles(statistics: &Statistics) -> f64 {
    by_both_rasterisers(statistics.camera_triangles)
}

/// The control for each frame is the one before it.
fn in_motion(context: &mut Context, size: [u32; 2], projection: Option<Projection>) -> Result<Outcome> {
    let (mut view, path) = (head_on(), context.path);
    let projection = projection.unwrap_or(view.camera.projection);
    ([view.width, view.height], view.ambient, view.camera.projection) = (size, Vec3::splat(0.1), projection);
    let wall = model(&Geometry::quad(3.6, 2.4), &Material::color([0.5, 0.6, 0.8]));
    // A mask must hide nothing that shows through its holes.
    let screen = Affine3A::from_translation(Vec3::new(1.2, 0.0, -0.5)) * Affine3A::from_scale(Vec3::splat(0.6));
    let shot = Shot::new(view).with(wall)?.with(crowd())?.with_at(letter().model(), screen)?;
    let mut stage = context.stage(Setup::Default, &shot.lit_by([unshadowed(Light::sun(Vec3::NEG_ONE, 3.0))]))?;
    let unculled = stage.add_view(|view| view.cull = false)?;

    // The crowd is within the frustum, so only occlusion can make the wall matter.
    let mut outcome = Outcome::default();
    stage.renderer.set_visible(stage.instances[WALL], false)?;
    let in_the_open = stage.draw()?;
    stage.renderer.set_visible(stage.instances[WALL], true)?;
    stage.draw()?;
    let hidden = stage.draw()?;
    let share = triangles(&hidden.statistics) / triangles(&in_the_open.statistics);
    outcome.measure("triangles drawn behind the wall, over those without it", share, Bound::AtMost(0.25));

    if path == RasterPath::Split {
        measure_mix(&mut outcome, &[in_the_open.statistics.camera_triangles]);
    }

    let mut before = in_the_open.color;
    for (step, [eye, wall, crowd]) in STEPS.into_iter().enumerate() {
        let camera = Camera::look_at(eye.into(), Vec3::NEG_Z * 1.6, 0.72).with_projection(projection);
        stage.change_views(|view| view.camera = camera)?;
        stage.renderer.set_transform(stage.instances[WALL], Affine3A::from_translation(wall.into()))?;
        stage.renderer.set_transform(stage.instances[CROWD], Affine3A::from_translation(crowd.into()))?;
        let (picture, reference) = (stage.draw()?, stage.draw_view(unculled)?);
        outcome.compare(&format!("frame-{step}"), Rule::IDENTICAL, &picture.color, &reference.color, Some(&before));
        let all = Bound::MoreThan(triangles(&in_the_open.statistics) - 1.0);
        outcome.measure(format!("triangles of reference {step}"), triangles(&reference.statistics), all);
        before = reference.color;
    }
    Ok(outcome)
}
