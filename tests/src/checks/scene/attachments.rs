//! Things that hang on a posed node, against the same things put there by hand.

use dapple::{Attachment, Light, Material, MeshData};
use glam::{Affine3A, Vec3};

use crate::{
    Context, Outcome, Result,
    checks::{
        Case, ONCE,
        deform::{
            host_poses::{give_joints, give_matrices, joint_node},
            skins::{place, setting},
        },
    },
    context::Setup,
    rule::Rule,
    scenes::{
        sized,
        worm::{self, CUBIC, LINEAR, Moment, Stance},
    },
    stage::Stage,
};

pub const CASES: &[Case] =
    &[Case("attached", ONCE, "Instances and lights follow a joint, however it is posed and moved.", attached)];

const POSES: [&[Moment]; 3] = [&[(LINEAR, 0.3, 1.0)], &[(CUBIC, 1.2, 1.0)], &[(LINEAR, 1.4, 1.0)]];

/// After the floor: a worm, a stick, a ball, and a torch as the second light.
fn props(context: &mut Context) -> Result<Stage<'_>> {
    let shot = (setting()?.with(worm::glb())?)
        .with_mesh(MeshData::cuboid(Vec3::new(0.9, 0.08, 0.08)), Material::matte([0.2, 0.4, 0.9]))?
        .with_mesh(MeshData::sphere(0.15, 12), Material::matte([0.2, 0.9, 0.3]))?
        .lit_by([sized(Light::spot(Vec3::ZERO, Vec3::NEG_Z, 6.0, 0.5, 0.7), 64)]);
    context.stage(Setup::Default, &shot)
}

/// The stick hangs on the worm's last joint, and the ball and the torch on the stick.
fn attached(context: &mut Context) -> Result<Outcome> {
    let grip = Affine3A::from_translation(Vec3::X * 0.5);
    let end = Affine3A::from_translation(Vec3::X * 0.45);
    let beam = Affine3A::from_translation(Vec3::Z * 0.3) * Affine3A::from_rotation_x(-1.3);
    let mut stage = props(context)?;
    let ([worm, stick, ball], torch) = ([1, 2, 3].map(|index| stage.instances[index]), stage.lights[1]);
    let tip = joint_node(stage.renderer.model(stage.models[1])?, worm::JOINTS - 1)?;
    let on_stick = Attachment::new(stick, 0);
    stage.renderer.set_attachment(ball, Some(on_stick.with_offset(end)))?;
    stage.renderer.set_light_attachment(torch, Some(on_stick.with_offset(beam)))?;
    stage.renderer.set_attachment(stick, Some(Attachment::new(worm, tip).with_offset(grip)))?;
    let mut pictures = Vec::new();
    for (index, moments) in POSES.into_iter().enumerate() {
        match index {
            0 => stage.renderer.set_pose(worm, Some(worm::pose(moments)))?,
            1 => give_joints(stage.renderer, worm, &Stance::of(moments))?,
            _ => give_matrices(stage.renderer, worm, &Stance::of(moments))?,
        }
        // So that the last picture shows what a pose alone does.
        if index < 2 {
            stage.renderer.set_transform(worm, place(index + 1))?;
        }
        pictures.push(stage.draw()?.color);
    }

    let mut outcome = Outcome::default();
    let renderer = &mut *stage.renderer;
    for (said, refusal) in [
        ("something that it carries", renderer.set_attachment(worm, Some(Attachment::new(ball, 0)))),
        ("to itself", renderer.set_attachment(ball, Some(Attachment::new(ball, 0)))),
        ("no node 7", renderer.set_attachment(ball, Some(Attachment::new(stick, 7)))),
        ("not finite", renderer.set_light_attachment(torch, Some(on_stick.with_offset(Affine3A::NAN)))),
        ("detach it", renderer.set_transforms(&[(worm, Affine3A::IDENTITY), (stick, Affine3A::IDENTITY)])),
    ] {
        outcome.require(format!("a refusal says {said:?}"), refusal.is_err_and(|it| it.to_string().contains(said)));
    }
    outcome.compare("after-refusals", Rule::IDENTICAL, &stage.draw()?.color, &pictures[2], Some(&pictures[1]));
    let held = stage.renderer.instance(ball)?.world_from_model;
    stage.renderer.remove_instance(stick)?;
    stage.renderer.set_transform(worm, Affine3A::IDENTITY)?;
    let is_loose = stage.renderer.attachment(ball)?.or(stage.renderer.light_attachment(torch)?).is_none();
    let has_stayed = stage.renderer.instance(ball)?.world_from_model == held;
    outcome.require("what hung on a removed instance stays where it was", is_loose && has_stayed);
    drop(stage);

    let mut stage = props(context)?;
    for (index, moments) in POSES.into_iter().enumerate() {
        let stick = place(index.min(1) + 1) * Stance::of(moments).tip() * grip;
        stage.renderer.set_pose(stage.instances[1], Some(worm::pose(moments)))?;
        for (&instance, place) in stage.instances[1..].iter().zip([place(index.min(1) + 1), stick, stick * end]) {
            stage.renderer.set_transform(instance, place)?;
        }
        stage.light(1)?.position = (stick * beam).translation.into();
        stage.light(1)?.direction = (stick * beam).transform_vector3(Vec3::NEG_Z).normalize();
        let name = ["from-a-clip", "from-joints", "from-matrices"][index];
        outcome.compare(name, Rule::Edges, &pictures[index], &stage.draw()?.color, Some(&pictures[(index + 1) % 3]));
    }
    Ok(outcome)
}
