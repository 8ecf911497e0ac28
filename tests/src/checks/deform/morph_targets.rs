//! Morphed colours and UVs against the CPU's own computation of them, and rigs that no clip moves.

use dapple::{Artifact, Camera, Light, Pose, compiler::Contents, rhi::Category};
use dapple_fixtures::{Deformation, Geometry, Glb, Image, Interpolation, Keys, Map, Material, Node};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{model, model_with_images, sized, worm},
    stage::{self, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("colors-and-uvs", EXTREMES, "Morphed colours and UVs play, in masks and their shadows too.", colors_and_uvs),
    Case("handover", ONCE, "Colours are morphed in the frame in which another instance comes to rest.", handover),
    Case("no-clips", ONCE, "A rig without clips is drawn at rest, and takes no memory for its skin.", no_clips),
];

const REST_WEIGHTS: [f32; 2] = [0.0; 2];
/// At 0 and at 1 second.
const KEYS: [[f32; 2]; 2] = [[1.0, 0.25], [-0.5, 1.0]];

/// It has more vertices than a workgroup has threads, and its mask reads its second set of UVs.
fn sheet() -> Geometry {
    let grid = Geometry::grid(1.4, 1.4, 12, 12).with_colors(|at| [0.5 + 0.3 * at.x, 0.5, 0.5 + 0.3 * at.y, 1.0]);
    let uvs = grid.uv_sets[0].clone();
    grid.with_uv_set(uvs)
}

/// They take every channel past both of its bounds, and alpha below the cutoff.
fn offsets(target: usize, at: Vec3) -> (Vec4, Vec2) {
    match target {
        0 => (Vec4::new(1.5 * at.y, 2.0, -at.x, 1.5 * at.x), Vec2::new(0.125, 0.25 * at.x)),
        _ => (Vec4::new(-0.25, -1.5, 1.0, -at.y), Vec2::new(0.5 * at.y, -0.0625)),
    }
}

fn masked(glb: &mut Glb) -> Material {
    let texel = |x: u32, y: u32| if (x / 8 + y / 8).is_multiple_of(3) { [0; 4] } else { [255, 220, 200, 255] };
    let map = Map::new(glb.image(&Image::from_fn(32, 32, texel))).uv_set(1);
    Material::color([0.8; 3]).metallic(0.0).base_color_map(map).mask(0.45)
}

pub fn morphing() -> Glb {
    let (mut glb, geometry, mut deformation) = (Glb::new(), sheet(), Deformation::default());
    let of_vertex = |target, at: &Vec3| (offsets(target, *at).0.to_array(), offsets(target, *at).1);
    let target = |target| geometry.positions.iter().map(|at| of_vertex(target, at)).unzip();
    deformation.attribute_targets = vec![target(0), target(1)];
    let material = masked(&mut glb);
    let material = glb.material(&material);
    let mesh = glb.deformed_mesh(&geometry, material, &deformation);
    let node = glb.node(Node::mesh(mesh));
    glb.animate("morph", node, Interpolation::Step, &[0.0, 1.0], Keys::Weights(KEYS.concat()));
    glb
}

fn frozen(weights: [f32; 2]) -> Glb {
    let mut geometry = sheet();
    for (vertex, &at) in geometry.positions.iter().enumerate() {
        let mut color = Vec4::from(geometry.colors[vertex]);
        for (target, weight) in weights.into_iter().enumerate() {
            color += weight * offsets(target, at).0;
            geometry.uv_sets[1][vertex] += weight * offsets(target, at).1;
        }
        geometry.colors[vertex] = color.clamp(Vec4::ZERO, Vec4::ONE).into();
    }
    model_with_images(&geometry, masked)
}

/// A wall under a spot, which takes the shadows.
fn setting() -> Result<Shot> {
    let mut view = stage::view(Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.6));
    (view.width, view.height, view.ambient) = (240, 150, Vec3::splat(0.2));
    let wall = model(&Geometry::quad(9.0, 9.0), &Material::color([0.7; 3]).metallic(0.0));
    let spot = Light::spot(Vec3::new(1.0, 2.5, 4.0), Vec3::new(-1.0, -2.5, -4.0), 60.0, 0.6, 0.7);
    Shot::new(view).lit_by([sized(spot, 256)]).with_at(wall, Affine3A::from_translation(Vec3::NEG_Z))
}

/// Two instances of one model swap their poses, and then one rests. The control is a frame late.
fn colors_and_uvs(context: &mut Context) -> Result<Outcome> {
    let places = [-0.8, 0.8].map(|x| Affine3A::from_translation(Vec3::new(x, 0.3, 0.0)));
    let frames = [[Some(0u8), Some(1)], [Some(1), Some(0)], [None, Some(0)]];
    let mut stage = context.stage(Setup::Default, &setting()?.with_at(morphing(), places[0])?)?;
    stage.add_instance(stage.models[1], places[1])?;
    let mut pictures = Vec::new();
    for keys in frames {
        for (&instance, key) in stage.instances[1..].iter().zip(keys) {
            stage.renderer.set_pose(instance, key.map(|key| Pose::new(0, key.into())))?;
        }
        pictures.push(stage.draw()?.color);
    }
    drop(stage);

    let mut expected = Vec::new();
    for [left, right] in frames.map(|keys| keys.map(|key| key.map_or(REST_WEIGHTS, |key| KEYS[usize::from(key)]))) {
        let shot = setting()?.with_at(frozen(left), places[0])?.with_at(frozen(right), places[1])?;
        expected.push(context.draw(&shot)?.color);
    }
    let reference = Bitmap::sheet(&[expected.clone()]);
    expected.rotate_right(1);
    Ok(Outcome::of(Rule::Edges, &Bitmap::sheet(&[pictures]), &reference, &Bitmap::sheet(&[expected])))
}

/// For their motion vectors, the worms' last poses are written once more, to memory that the sheets would get.
fn handover(context: &mut Context) -> Result<Outcome> {
    let mut shot = setting()?.with_at(morphing(), Affine3A::from_translation(Vec3::X))?.with(worm::glb())?;
    shot.view.motion = true;
    let mut draw = |worm_pose: Option<Pose>| -> Result<_> {
        let mut stage = context.stage(Setup::Default, &shot)?;
        for model in [1, 2, 2, 2, 1, 2, 2, 2] {
            let place = Affine3A::from_translation(Vec3::new(-0.2, 0.0, 0.01) * stage.instances.len() as f32);
            stage.add_instance(stage.models[model], place)?;
        }
        let (sheets, worms): (Vec<_>, Vec<_>) = (1..stage.instances.len()).partition(|&it| [1, 3, 7].contains(&it));
        let pose = |stage: &mut Stage, which: &[usize], pose: Option<Pose>| {
            which.iter().try_for_each(|&it| stage.renderer.set_pose(stage.instances[it], pose))
        };
        pose(&mut stage, &worms, worm_pose)?;
        let before = stage.draw()?.color;
        pose(&mut stage, &worms, None)?;
        pose(&mut stage, &sheets, Some(Pose::new(0, 0.0)))?;
        Ok((before, stage.draw()?.color))
    };
    let ((_, picture), (unmorphed, expected)) = (draw(Some(Pose::new(worm::LINEAR, 0.7)))?, draw(None)?);
    Ok(Outcome::of(Rule::IDENTICAL, &picture, &expected, &unmorphed))
}

fn no_clips(context: &mut Context) -> Result<Outcome> {
    let mut rig = Contents::clone(&*stage::import(worm::glb())?);
    rig.animations.clear();
    rig.primitives.iter_mut().for_each(|primitive| primitive.detail = None);
    let mut plain = rig.clone();
    plain.primitives.iter_mut().for_each(|primitive| primitive.deformation = None);
    let mut draw = |contents: Option<Contents>| -> Result<(Bitmap, f64)> {
        let mut stage = context.stage(Setup::Default, &setting()?)?;
        stage.draw()?;
        let before = stage.bytes_of(Category::Geometry);
        if let Some(contents) = contents {
            stage.add(Artifact::new(contents)?, Affine3A::IDENTITY)?;
        }
        Ok((stage.draw()?.color, stage.bytes_of(Category::Geometry) - before))
    };
    let ((picture, bytes), (reference, plain_bytes), (empty, _)) = (draw(Some(rig))?, draw(Some(plain))?, draw(None)?);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &picture, &reference, &empty);
    outcome.measure("bytes of geometry beyond a plain mesh's", bytes - plain_bytes, Bound::Exactly(0.0));
    Ok(outcome)
}
