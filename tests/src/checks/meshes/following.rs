//! What must follow an edited mesh: instances that are posed or displaced, and motion vectors.

use dapple::{Camera, Material, MeshData, Point, Shading, Vertices, View, compiler::Deformation};
use glam::{Affine3A, Mat4, Vec2, Vec3};

use super::{draw_built, of_earth, shape_of};
use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::reprojection::{Moving, Step},
    rule::Rule,
    scenes::{
        custom::probe,
        terrain::{self, Sculptor, setting},
        worm::{self, Stance},
    },
    stage::{Shot, by_both_rasterisers, import},
};

pub const CASES: &[Case] = &[
    Case("skinned", ONCE, "An edit of the bind pose shows at rest, in a clip and under a host's joints.", skinned),
    Case("motion", ONCE, "Motion vectors lead to where an updated, displaced or written vertex was.", motion),
];

const MOMENT: [worm::Moment; 1] = [(worm::LINEAR, 0.6, 1.0)];

/// Skins and morphs a mesh on the CPU.
fn posed(mesh: &MeshData, bind: &Deformation, stance: &Stance) -> MeshData {
    let (matrices, count) = (stance.skinning_matrices().map(Mat4::from), mesh.positions.len());
    let mut posed = mesh.clone();
    for vertex in 0..count {
        let morphed = |value: Vec3, targets: &[[f32; 3]]| {
            value + targets.chunks(count).zip(stance.weights).map(|(it, by)| Vec3::from(it[vertex]) * by).sum::<Vec3>()
        };
        let influences = bind.joints.iter().zip(&bind.weights).skip(vertex * bind.influences()).take(bind.influences());
        let matrix: Mat4 = influences.map(|(&joint, &weight)| matrices[joint as usize] * weight).sum();
        posed.positions[vertex] = matrix.transform_point3(morphed(mesh.positions[vertex], &bind.target_positions));
        let normal = morphed(mesh.normals[vertex], &bind.target_normals);
        posed.normals[vertex] = (matrix.inverse().transpose() * normal.extend(0.0)).truncate();
    }
    posed
}

/// The worm is made far longer, and the camera looks at its new tip.
fn skinned(context: &mut Context) -> Result<Outcome> {
    let artifact = import(worm::glb())?;
    let index = artifact.primitives.iter().position(|it| it.deformation.is_some()).ok_or(Error::Missing("skin"))?;
    let bind = artifact.primitives[index].deformation.as_ref().ok_or(Error::Missing("skin"))?;
    let indices = artifact.primitives[index].indices.iter().copied();
    let stretch = Affine3A::from_scale(Vec3::new(3.0, 8.0, 3.0));
    let long = MeshData::new(bind.positions.clone(), indices).with_normals(bind.normals.clone()).transformed(stretch);

    let mut outcome = Outcome::default();
    for name in ["at-rest", "in-a-clip", "under-matrices"] {
        let mut stance = Stance::of(if name == "at-rest" { &[] } else { &MOMENT });
        if name == "under-matrices" {
            stance.weights = Stance::of(&[]).weights;
        }
        let expected = posed(&long, bind, &stance);
        let tip = expected.positions.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
        let tip = tip.ok_or(Error::Missing("tip"))?;
        let mut setting = setting();
        setting.view.camera = Camera::look_at(tip + tip.normalize().any_orthonormal_vector() * 4.0, tip, 0.5);
        setting.view.shadows = false;
        let built = draw_built(context, &setting, expected.into_model(artifact.materials[0].clone())?)?;

        let mut stage = context.stage(Setup::Default, &setting)?;
        let instance = stage.add(artifact.clone(), Affine3A::IDENTITY)?;
        match name {
            "in-a-clip" => stage.renderer.set_pose(instance, Some(worm::pose(&MOMENT)))?,
            "under-matrices" => stage.renderer.set_skinning_matrices(instance, 0, &stance.skinning_matrices())?,
            _ => {}
        }
        let before = stage.draw()?;
        let drawn = before.statistics.camera_triangles;
        outcome.measure(format!("{name}: triangles before"), by_both_rasterisers(drawn), Bound::Exactly(0.0));
        stage.renderer.update_vertices(stage.models[0], index, 0, shape_of(&long))?;
        outcome.compare(name, Rule::Edges, &stage.draw()?.color, &built.color, Some(&before.color));
    }
    Ok(outcome)
}

/// Of the displaced instance, in its own space.
const VELOCITY: Vec3 = Vec3::new(0.05, 0.0, 0.1);
const ACTORS: [&str; 4] = ["updated", "updated and moved", "updated and displaced", "written"];

/// A flag, in the plane Z = 0 but for its waves.
fn flag(time: f32) -> MeshData {
    let mut mesh =
        MeshData::plane([1.4; 2], [10; 2]).transformed(Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2));
    for position in &mut mesh.positions {
        *position += Vec3::new(0.0, 0.15, 0.1) * (2.0 * position.x + time).sin();
    }
    mesh
}

fn place(actor: usize, time: f32) -> Affine3A {
    let lift = if ACTORS[actor] == "updated and moved" { 0.1 * time } else { 0.0 };
    Affine3A::from_translation(Vec3::new(1.6 * actor as f32 - 2.4, lift, 0.0))
}

fn camera(time: f32) -> Camera {
    Camera::look_at(Vec3::Z * 6.0, Vec3::X * 0.05 * time, 0.7)
}

fn step(times: [f32; 2]) -> Step {
    let mesh = |(actor, name): (usize, &'static str)| {
        let velocity = if name == "updated and displaced" { VELOCITY } else { Vec3::ZERO };
        let [then, now] = times.map(|time| flag(time).translated(velocity * time).transformed(place(actor, time)));
        Moving { name, indices: now.indices, then: then.positions, now: now.positions, lens: None }
    };
    let View { width, height, .. } = terrain::view();
    let meshes = ACTORS.into_iter().enumerate().map(mesh).collect();
    Step { size: [width, height], then: camera(times[0]), now: camera(times[1]), jitter: Vec2::ZERO, meshes }
}

fn motion(context: &mut Context) -> Result<Outcome> {
    let mut view = terrain::view();
    (view.shading, view.shadows, view.motion) = (Shading::Normals, false, true);
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    let [updated, written] = [stage.add_model(of_earth(&flag(0.0))?)?, stage.add_model(of_earth(&flag(0.0))?)?];
    for model in [updated, updated, updated, written] {
        stage.add_instance(model, Affine3A::IDENTITY)?;
    }
    stage.dress(2, probe(Material::default())?.with_displacement(1.0), &[("velocity", VELOCITY.into())])?;
    let (main, late) = (stage.views[0], stage.add_view(|_| ())?);
    let pass = stage.renderer.add_pass(main, Point::BeforeFrame, Sculptor::new(written, flag(0.0)))?;
    let mut draw = |views: &[_], time: f32| {
        stage.change_views(|view| view.camera = camera(time))?;
        let renderer = &mut *stage.renderer;
        (0..).zip(&stage.instances).try_for_each(|(actor, &it)| renderer.set_transform(it, place(actor, time)))?;
        renderer.set_time(time)?;
        // Motion is from frame to frame, whatever has come between.
        renderer.update_vertices(updated, 0, 0, Vertices::new(&flag(time + 9.0).positions))?;
        renderer.update_vertices(updated, 0, 0, Vertices::new(&flag(time).positions))?;
        *renderer.pass_mut(pass)? = Sculptor::new(written, flag(time));
        renderer.render_frame(views, &[])?;
        Ok::<_, Error>(renderer.read_motion(views[views.len() - 1])?)
    };
    let mut outcome = Outcome::default();
    let first = draw(&[main, late], 0.0)?;
    step([0.0, 1.0]).judge(&mut outcome, "each-frame", &draw(&[main], 1.0)?, &first);
    step([0.0, 1.6]).judge(&mut outcome, "a-frame-missed", &draw(&[main, late], 1.6)?, &first);
    stage.renderer.render(late)?;
    let moving = stage.renderer.read_motion(late)?.pixels.iter().filter(|&&it| it != Vec2::ZERO).count();
    outcome.measure("pixels that move once the edits stop", moving as f64, Bound::Exactly(0.0));
    Ok(outcome)
}
