//! What a game changes in every frame: joints, tints, vertices, texels and sprites.
//!
//! Each edit has two sets of data and takes them in turn, so that every frame has a change, and making it is not timed.

use dapple::{
    Artifact, InstanceId, Map, Material, MeshData, ModelId, Renderer, Result, Sprite, SpriteBlend, SpriteStyle,
    Texture, Transform, Vertices,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

use crate::edits::{EditCost, EditTimer, EditWorkload, color, knight, scatter};

/// How many of each there are at a scale of 1.
const CHARACTERS: u32 = 1_000;
const TINTS: u32 = 10_000;
const VERTICES: u32 = 256 * 256;
const TEXELS: u32 = 1024 * 1024;
const SPRITES: u32 = 100_000;

const GROUND_SIDE: f32 = 40.0;

type Costs = Result<Vec<Option<EditCost>>>;
/// It is given the model of a block.
type Job<'a> = &'a dyn Fn(&mut EditTimer, ModelId) -> Costs;

impl EditWorkload<'_> {
    /// Makes each kind of change in each of these many frames, in a new renderer.
    pub fn time_driving(&self, frames: u32) -> Result<Vec<EditCost>> {
        let side = |count: u32| (self.scaled(count).isqrt() as u32).max(2);
        let jobs: [Job; 5] = [
            &|timer, _| joints(timer, &knight()?, self.scaled(CHARACTERS), frames),
            &|timer, block| tints(timer, block, self.scaled(TINTS), frames),
            &|timer, _| terrain(timer, side(VERTICES), frames),
            &|timer, _| texels(timer, side(TEXELS), frames),
            &|timer, _| sprites(timer, self.scaled(SPRITES), frames),
        ];
        let mut costs = Vec::new();
        for job in jobs {
            let mut renderer = Renderer::new(self.options)?;
            let (view, block) = self.set_scene(&mut renderer)?;
            costs.extend(job(&mut EditTimer::new(&mut renderer, view)?, block)?.into_iter().flatten());
        }
        Ok(costs)
    }
}

/// Every joint of every character has a turn of its own, and the hips sway too. Then every bone changes length as well.
fn joints(timer: &mut EditTimer, character: &Artifact, count: usize, frames: u32) -> Costs {
    let model = timer.renderer.add_model(character.clone())?;
    let crowd = timer.add_crowd(model, count)?;
    let joints = character.skins.first().map_or(&[][..], |skin| &skin.joints);
    let nodes = || joints.iter().map(|joint| joint.node.unwrap_or_default() as usize);
    let rest = nodes().map(|node| timer.renderer.node_transform(crowd[0], node)).collect::<Result<Vec<_>>>()?;
    let sway = |index: usize| 0.04 * (scatter(index) - 0.5);
    let mut poses = [0, 1].map(|turn| {
        let bent = |(index, joint): (usize, &Transform)| Transform {
            rotation: Quat::from_scaled_axis(0.4 * (scatter(2 * index + turn) - 0.5)),
            translation: joint.translation + if index % rest.len() == 0 { sway(2 * index + turn) } else { Vec3::ZERO },
            ..*joint
        };
        rest.iter().cycle().take(count * rest.len()).enumerate().map(bent).collect::<Vec<_>>()
    });

    let mut matrices = [Vec::new(), Vec::new()];
    for (poses, matrices) in poses.iter().zip(&mut matrices) {
        for (&instance, pose) in crowd.iter().zip(poses.chunks(rest.len().max(1))) {
            timer.renderer.set_joint_transforms(instance, 0, pose)?;
            let model_from_world = timer.renderer.instance(instance)?.world_from_model.inverse();
            for (node, joint) in nodes().zip(joints) {
                matrices
                    .push(model_from_world * timer.renderer.world_from_node(instance, node)? * joint.node_from_mesh);
            }
        }
    }
    timer.settle()?;
    let mut time = |name, poses: &[Vec<Transform>; 2]| {
        timer.repeat(name, count, frames, |renderer, frame| {
            let mut pairs = crowd.iter().zip(poses[frame as usize % 2].chunks(rest.len()));
            pairs.try_for_each(|(&instance, pose)| renderer.set_joint_transforms(instance, 0, pose))
        })
    };
    let by_joints = time("pose by joints", &poses)?;
    poses.iter_mut().flatten().enumerate().for_each(|(index, joint)| joint.translation *= 1.0 + sway(index).x);
    let stretched = time("pose and stretch joints", &poses)?;
    crowd.iter().try_for_each(|&instance| timer.renderer.clear_overrides(instance))?;
    let by_matrices = timer.repeat("pose by matrices", count, frames, |renderer, frame| {
        let mut pairs = crowd.iter().zip(matrices[frame as usize % 2].chunks(rest.len()));
        pairs.try_for_each(|(&instance, pose)| renderer.set_skinning_matrices(instance, 0, pose))
    })?;
    Ok(vec![by_joints, stretched, by_matrices])
}

fn tints(timer: &mut EditTimer, block: ModelId, count: usize, frames: u32) -> Costs {
    let crowd = timer.add_crowd(block, count)?;
    let tinted = |turn: usize| -> Vec<(InstanceId, Vec3)> {
        crowd.iter().enumerate().map(|(index, &instance)| (instance, scatter(2 * index + turn))).collect()
    };
    let tints = [0, 1].map(tinted);
    timer.settle()?;
    Ok(vec![timer.repeat("tint", count, frames, |renderer, frame| renderer.set_tints(&tints[frame as usize % 2]))?])
}

/// Positions and normals, of a square of this many vertices a side.
fn terrain(timer: &mut EditTimer, side: u32, frames: u32) -> Costs {
    let hills = [0.0, 1.0].map(|phase: f32| {
        let mut mesh = MeshData::plane(Vec2::splat(GROUND_SIDE), [side - 1; 2]);
        mesh.positions.iter_mut().for_each(|it| it.y = (it.x * 0.4 + phase).sin() * (it.z * 0.3).cos());
        mesh.with_smooth_normals()
    });
    let model = timer.renderer.add_model(hills[1].clone().into_model(Material::matte([0.3, 0.5, 0.2]))?)?;
    timer.renderer.add_instance(model, Affine3A::IDENTITY)?;
    timer.settle()?;
    let count = hills[0].positions.len();
    let updated = timer.repeat("update vertices", count, frames, |renderer, frame| {
        let mesh = &hills[frame as usize % 2];
        renderer.update_vertices(model, 0, 0, Vertices::new(&mesh.positions).with_normals(&mesh.normals))
    })?;
    let replaced = timer.repeat("replace geometry", count, frames, |renderer, frame| {
        renderer.replace_geometry(model, 0, hills[frame as usize % 2].clone())
    })?;
    Ok(vec![updated, replaced])
}

fn texels(timer: &mut EditTimer, side: u32, frames: u32) -> Costs {
    let count = (side * side) as usize;
    let texel = |index: usize| color(index).into_iter().chain([255]);
    let images: [Vec<u8>; 2] = [0, count].map(|first| (first..first + count).flat_map(texel).collect());
    let renderer = &mut *timer.renderer;
    let texture = renderer.add_texture(Texture::color(side, side, images[1].clone())?)?;
    let ground = MeshData::plane(Vec2::splat(GROUND_SIDE), [1, 1]).into_model(Material::matte(Vec3::ONE))?;
    let model = renderer.add_model(ground)?;
    renderer.set_map(renderer.model_material(model, 0)?, Map::BaseColor, Some(texture))?;
    renderer.add_instance(model, Affine3A::IDENTITY)?;
    timer.settle()?;
    let update = |renderer: &mut Renderer, frame: u32| {
        renderer.update_texture(texture, [0, 0], [side; 2], &images[frame as usize % 2])
    };
    let updated = timer.repeat("update texels", count, frames, update)?;
    let mut other = images[frames as usize % 2].clone();
    Ok(vec![
        updated,
        timer.repeat("swap texels", count, frames, |renderer, _| renderer.swap_texels(texture, &mut other))?,
    ])
}

/// They are blended by alpha, which is the kind that must be sorted.
fn sprites(timer: &mut EditTimer, count: usize, frames: u32) -> Costs {
    let sprite = |index: usize| {
        let position = (scatter(index) - Vec3::new(0.5, 0.0, 0.5)) * Vec3::new(GROUND_SIDE, 8.0, GROUND_SIDE);
        Sprite::new(position, 0.05).with_color(scatter(index + 1).extend(0.5))
    };
    let clouds: [Vec<_>; 2] = [0, count].map(|first| (first..first + count).map(sprite).collect());
    let batch = timer.renderer.add_sprites(SpriteStyle::new(SpriteBlend::Alpha), &clouds[1])?;
    timer.settle()?;
    let replace = |renderer: &mut Renderer, frame: u32| renderer.replace_sprites(batch, &clouds[frame as usize % 2]);
    let replaced = timer.repeat("replace sprites", count, frames, replace)?;
    let mut other = clouds[frames as usize % 2].clone();
    Ok(vec![
        replaced,
        timer.repeat("swap sprites", count, frames, |renderer, _| renderer.swap_sprites(batch, &mut other))?,
    ])
}
