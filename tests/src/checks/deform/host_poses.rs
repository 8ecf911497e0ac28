//! Poses that the host gives, against the same poses from clips and from the CPU's own skinning.

use dapple::{Artifact, Camera, InstanceId, Pose, Renderer, Transform, compiler::NodeTransform};
use dapple_fixtures::{Glb, Node};
use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3};

use super::skins::{place, setting};
use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        noise,
        worm::{self, CUBIC, LINEAR, Moment, STEP, Stance},
    },
    stage::{Shot, Stage, import},
};

pub const CASES: &[Case] = &[
    Case("joints", EXTREMES, "Joints, matrices and weights from the host give the pose that a clip does.", joints),
    Case("over-clips", ONCE, "An override takes the place of one value of a clip, until it is cleared.", over_clips),
    Case("bounds", ONCE, "No pose is culled, however far it throws or stretches a skin.", bounds),
    Case("cost", ONCE, "A pose uploads its own numbers, and one that is repeated or refused costs nothing.", cost),
];

pub const WITH_OWN_DEVICES: &[Case] = &[Case("host-poses", ONCE, "Poses from the host outlive a loss.", recovery)];

const POSES: [&[Moment]; 5] = [
    &[(LINEAR, 0.3, 1.0)],
    &[(CUBIC, 1.2, 1.0)],
    &[(LINEAR, 1.1, 1.0), (STEP, 0.1, 0.4)],
    &[(CUBIC, 0.2, 1.0)],
    &[(LINEAR, 1.6, 1.0)],
];
const FAR_AWAY: DVec3 = DVec3::new(4_300_200.3, 100.6, -1_300_400.2);

/// The node of a worm's joint.
pub fn joint_node(worm: &Artifact, joint: usize) -> Result<usize> {
    Ok(worm.skins[0].joints[joint].node.ok_or(Error::Missing("joint"))? as usize)
}

/// The file's node for a worm's body, and not the root that draws it.
fn body_node(renderer: &Renderer, worm: InstanceId) -> Result<usize> {
    let nodes = &renderer.model(renderer.instance(worm)?.model)?.nodes;
    Ok(nodes.iter().find_map(|node| node.draws_for).ok_or(Error::Missing("body"))? as usize)
}

pub fn give_joints(renderer: &mut Renderer, worm: InstanceId, stance: &Stance) -> Result<()> {
    renderer.set_joint_transforms(worm, 0, &stance.joints)?;
    Ok(renderer.set_morph_weights(worm, body_node(renderer, worm)?, &stance.weights)?)
}

pub fn give_matrices(renderer: &mut Renderer, worm: InstanceId, stance: &Stance) -> Result<()> {
    renderer.set_skinning_matrices(worm, 0, &stance.skinning_matrices())?;
    Ok(renderer.set_morph_weights(worm, body_node(renderer, worm)?, &stance.weights)?)
}

fn frozen(context: &mut Context, setting: Shot, stances: &[Stance]) -> Result<Bitmap> {
    let add = |shot: Shot, (index, stance): (usize, &Stance)| shot.with_at(stance.frozen_glb(), place(index));
    Ok(context.draw(&stances.iter().enumerate().try_fold(setting, add)?)?.color)
}

/// Five worms, each driven in another way. The fourth has no clips, and the last is far from its origin.
fn troupe() -> Result<Shot> {
    let mut far = Glb::new();
    let site = far.node(Node::group().precisely_at(FAR_AWAY));
    worm::add(&mut far, Some(site));
    let mut shot = (0..3).try_fold(setting()?, |shot, index| shot.with_at(worm::glb(), place(index)))?;
    let mut without_clips = (*import(worm::glb())?).clone();
    without_clips.animations.clear();
    shot.models.push((Artifact::new(without_clips).map_err(dapple::Error::from)?, place(3)));
    shot.with(far)
}

fn drive(stage: &mut Stage) -> Result<()> {
    let stances = POSES.map(Stance::of);
    let worms = &stage.instances[1..];
    stage.renderer.set_precise_transform(worms[4], place(4).as_daffine3() * DAffine3::from_translation(-FAR_AWAY))?;
    // What comes later wins over clips and over matrices.
    stage.renderer.set_pose(worms[2], Some(Pose::new(CUBIC, 0.9)))?;
    give_matrices(stage.renderer, worms[2], &stances[0])?;
    for (index, (&worm, stance)) in worms.iter().zip(&stances).enumerate() {
        if index == 1 {
            give_matrices(stage.renderer, worm, stance)?
        } else {
            give_joints(stage.renderer, worm, stance)?
        }
    }
    Ok(())
}

fn joints(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &troupe()?)?;
    let at_rest = stage.draw()?.color;
    drive(&mut stage)?;
    let picture = stage.draw()?.color;
    drop(stage);

    let shot = (0..POSES.len()).try_fold(setting()?, |shot, index| shot.with_at(worm::glb(), place(index)))?;
    let mut stage = context.stage(Setup::Default, &shot)?;
    for (&worm, moments) in stage.instances[1..].iter().zip(POSES) {
        stage.renderer.set_pose(worm, Some(worm::pose(moments)))?;
    }
    let from_clips = stage.draw()?.color;
    drop(stage);
    let mut outcome = Outcome::default();
    outcome.compare("from-clips", Rule::Edges, &picture, &from_clips, Some(&at_rest));
    let from_cpu = frozen(context, setting()?, &POSES.map(Stance::of))?;
    outcome.compare("from-the-cpu", Rule::Edges, &picture, &from_cpu, None);
    Ok(outcome)
}

/// The overrides are of a joint, a weight, the bead, and the skeleton's root, which the file gives as a matrix.
fn over_clips(context: &mut Context) -> Result<Outcome> {
    let (bend, root) = (Quat::from_rotation_z(-1.2), Transform::new(Vec3::X * 1.5, Quat::from_rotation_x(0.4)));
    let mut stance = Stance::of(POSES[1]);
    let of_clip = stance.joints[3];
    stance.joints[3].rotation = bend;
    stance.weights[4] = 2.5;
    stance.root = root.parent_from_node();
    stance.bead = Affine3A::from_translation(Vec3::Y * 0.3);
    let reference = frozen(context, setting()?, &[stance])?;

    let mut stage = context.stage(Setup::Default, &setting()?.with_at(worm::glb(), place(0))?)?;
    let (worm, artifact) = (stage.instances[1], stage.renderer.model(stage.models[1])?.clone());
    let (joint, body) = (joint_node(&artifact, 3)?, body_node(stage.renderer, worm)?);
    stage.renderer.set_pose(worm, Some(worm::pose(POSES[1])))?;
    let from_clip = stage.draw()?.color;
    let read = stage.renderer.node_transform(worm, joint)?;
    let bent = Transform { rotation: bend * 3.0, ..read };
    let bead = (joint_node(&artifact, worm::JOINTS - 1)? + 1, stance.bead.into());
    stage.renderer.set_node_transforms(worm, &[(joint, bent), (joint_node(&artifact, 0)? - 1, root), bead])?;
    stage.renderer.set_morph_weight(worm, body, 4, Some(2.5))?;
    // Overrides stay while the clips move on.
    stage.renderer.set_pose(worm, Some(Pose::new(CUBIC, 0.1)))?;
    stage.draw()?;
    stage.renderer.set_pose(worm, Some(worm::pose(POSES[1])))?;
    let mut outcome = Outcome::of(Rule::Edges, &stage.draw()?.color, &reference, &from_clip);

    let gap = |a: Affine3A, b: Affine3A| {
        a.to_cols_array().iter().zip(b.to_cols_array()).fold(0.0f32, |most, (a, b)| most.max((a - b).abs()))
    };
    let close = Bound::AtMost(1e-5);
    outcome.measure("error of a clip's joint", gap(read.parent_from_node(), of_clip.parent_from_node()), close);
    let tip = stage.renderer.world_from_node(worm, joint_node(&artifact, worm::JOINTS - 1)?)?;
    outcome.measure("error of the last joint in the world", gap(tip, place(0) * stance.tip()), close);
    let weights = stage.renderer.morph_weights(worm, body)?.into_iter().zip(stance.weights);
    outcome.measure("error of the weights", weights.fold(0.0f32, |most, (a, b)| most.max((a - b).abs())), close);

    // An override does not follow the rest pose that it happened to share a length with.
    let mut shorter = (*artifact).clone();
    shorter.nodes[joint].transform = NodeTransform::default();
    stage.renderer.replace_model(stage.models[1], Artifact::new(shorter).map_err(dapple::Error::from)?)?;
    let kept = stage.renderer.node_transform(worm, joint)?.translation == read.translation;
    outcome.require("an override outlasts a replacement of the same rig", kept);
    stage.renderer.replace_model(stage.models[1], artifact)?;

    stage.renderer.clear_overrides(worm)?;
    outcome.compare("cleared", Rule::IDENTICAL, &stage.draw()?.color, &from_clip, None);
    Ok(outcome)
}

/// A narrow view looks at the vertex that each pose has thrown furthest, from a side on which the rest is out of sight.
fn bounds(context: &mut Context) -> Result<Outcome> {
    let mut shot = Shot::new(setting()?.view).with(worm::glb())?;
    (shot.view.width, shot.view.height, shot.view.ambient) = (32, 32, Vec3::ONE);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let mut rows = [Vec::new(), Vec::new(), Vec::new()];
    for round in 0..16u8 {
        let random =
            |index: usize| Vec3::from_slice(&noise(7, round.into(), index as u32).map(f32::from)) / 128.0 - 1.0;
        let mut stance = Stance::of(&[]);
        // Straight, and so at its longest, in every other round.
        let wildness = f32::from(round % 2);
        // One thing at a time makes it reach far, so that the room for another cannot hide a mistake.
        let [length, scale, weight] =
            [[3.0, 1.0, 0.0], [0.0, 1.5, 0.0], [0.0, 1.0, 200.0], [0.0, 1.0, 0.0]][usize::from(round / 4)];
        for (index, joint) in stance.joints.iter_mut().enumerate() {
            joint.rotation = Quat::from_scaled_axis(random(index) * 2.0 * wildness);
            joint.translation += random(index + 10) * wildness + Vec3::Y * length;
            joint.scale = Vec3::splat(scale) + random(index + 20) * 0.3 * wildness;
        }
        stance.joints[0].translation = random(30) * 40.0;
        stance.weights[0] = weight;
        let give = if round % 4 < 2 { give_joints } else { give_matrices };
        // First with the same bones, curled up elsewhere, so that what is kept of one pose must hold for the next.
        let mut curled = stance;
        curled.joints.iter_mut().for_each(|joint| joint.rotation = Quat::from_rotation_z(1.5));
        curled.joints[0].translation = Vec3::ZERO;
        give(stage.renderer, stage.instances[0], &curled)?;
        give(stage.renderer, stage.instances[0], &stance)?;

        let (body, foot) = (stance.body(), stance.model_from_joints()[0].translation.into());
        let further = |a: &&Vec3, b: &&Vec3| a.distance(foot).total_cmp(&b.distance(foot));
        let tip = *body.positions.iter().max_by(further).ok_or(Error::Missing("vertex"))?;
        let mut camera = Camera::look_at(tip + (tip - foot).cross(Vec3::ONE).normalize() * 0.5, tip, 0.1);
        (camera.near, camera.far) = (Some(0.01), Some(1.0));
        for (row, (cull, visible)) in rows.iter_mut().zip([(true, true), (false, true), (false, false)]) {
            stage.renderer.set_visible(stage.instances[0], visible)?;
            (stage.settings()?.camera, stage.settings()?.cull) = (camera, cull);
            row.push(stage.draw()?.color);
        }
        stage.renderer.set_visible(stage.instances[0], true)?;
    }
    let [picture, unculled, empty] = rows.map(|row| Bitmap::sheet(&[row]));
    Ok(Outcome::of(Rule::IDENTICAL, &picture, &unculled, &empty))
}

fn cost(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &troupe()?)?;
    drive(&mut stage)?;
    let before = stage.draw()?.color;
    let (worm, stance) = (stage.instances[1], Stance::of(POSES[3]));
    let mut outcome = Outcome::default();
    give_joints(stage.renderer, worm, &stance)?;
    let moved = stage.draw()?;
    let bytes = size_of_val(&stance.joints) + size_of_val(&stance.weights);
    let with_records = Bound::Between(bytes as f64 / 2.0, bytes as f64 + 1024.0);
    outcome.measure("bytes that one pose uploads", moved.statistics.uploaded_bytes as f64, with_records);
    // A map that has come to rest is drawn once more.
    stage.draw()?;

    give_joints(stage.renderer, worm, &stance)?;
    let body = body_node(stage.renderer, worm)?;
    let mut broken = Stance::of(POSES[0]).joints;
    broken[5].rotation = Quat::from_array([0.0; 4]);
    let adrift = Transform::new(Vec3::NAN, Quat::IDENTITY);
    let mut matrices = Stance::of(POSES[0]).skinning_matrices();
    matrices[6].translation.y = f32::INFINITY;
    let renderer = &mut *stage.renderer;
    for (said, refusal) in [
        ("joint 5", renderer.set_joint_transforms(worm, 0, &broken)),
        ("3 joints", renderer.set_joint_transforms(worm, 0, &broken[..3])),
        ("no skin 1", renderer.set_joint_transforms(worm, 1, &broken)),
        ("joint 6", renderer.set_skinning_matrices(worm, 0, &matrices)),
        ("node 2", renderer.set_node_transforms(worm, &[(1, Transform::IDENTITY), (2, adrift)])),
        ("no node 99", renderer.set_node_transform(worm, 99, None)),
        ("no node 99", renderer.world_from_node(worm, 99).map(drop)),
        ("target 1 is NaN", renderer.set_morph_weights(worm, body, &[1.0, f32::NAN])),
        ("no morph target 5", renderer.set_morph_weights(worm, body, &[1.0; 6])),
        ("removed", renderer.clear_overrides(InstanceId::default())),
    ] {
        outcome.require(format!("a refusal says {said:?}"), refusal.is_err_and(|it| it.to_string().contains(said)));
    }
    let again = stage.draw()?;
    outcome.measure("bytes uploaded after all that", again.statistics.uploaded_bytes as f64, Bound::Exactly(0.0));
    outcome.measure("shadow maps drawn", again.statistics.shadow_views_drawn, Bound::Exactly(0.0));
    outcome.compare("color", Rule::IDENTICAL, &again.color, &moved.color, Some(&before));
    Ok(outcome)
}

fn recovery(context: &mut Context) -> Result<Outcome> {
    let mut shot = troupe()?;
    (shot.view.raster, shot.view.cull, shot.view.shadows) = (dapple::Raster::Fixed, false, false);
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    let at_rest = stage.draw()?.color;
    drive(&mut stage)?;
    let posed = stage.draw()?.color;
    stage.renderer.lose_device();
    Ok(Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &posed, &at_rest))
}
