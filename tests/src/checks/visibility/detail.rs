//! Levels of detail. The reference is all of the geometry, and the control a cut that is far too coarse or has leaves
//! missing.

use dapple::{Camera, DebugView, Light, Material, MeshData, ModelBuilder, Renderer, testing::Tuning};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EVERY_PATH, ONCE},
    context::Setup,
    reference::{
        color,
        reprojection::{Moving, Step},
    },
    rule::Rule,
    scenes::{custom::probe, noise, worm},
    stage::{self, Frame, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("surfaces", ONCE, "A cut is within its error of the whole mesh, and its shadows leave no acne.", surfaces),
    Case("tiles", ONCE, "No sky shows between tiles of terrain, though each has a cut of its own.", tiles),
    Case("leaves", ONCE, "Thinned leaves keep their cover and their light, near and far, from any side.", leaves),
    Case("ids", EVERY_PATH, "However ids are given, the picture is the same; with too few, it is coarser.", ids),
    Case("poses", ONCE, "A posed mesh has the cut of its distance, whatever was drawn before.", poses),
    Case("displaced", ONCE, "So has a displaced mesh, and it is within its error of the whole one.", displaced),
    Case("motion", ONCE, "Motion vectors follow a pose across a jump to another cut, and back to rest.", motion),
];

fn setting() -> Shot {
    let mut view = stage::view(Camera::look_at(Vec3::new(0.0, 3.0, 5.0), Vec3::new(0.0, 0.0, -3.0), 0.8));
    (view.width, view.height, view.ambient, view.background) = (200, 120, Vec3::splat(0.1), Vec4::ZERO);
    Shot::new(view).lit_by([Light::sun(Vec3::new(-1.0, -1.2, -0.6), 2.0)])
}

/// Rings, which have hollows, going off into the distance. Some are stretched, and some mirrored.
fn rings() -> Result<Shot> {
    let mut shot = setting();
    let ring = MeshData::torus(0.9, 0.45, [96, 48]).into_model(Material::matte([0.8, 0.6, 0.4]))?;
    for (index, scale) in
        [Vec3::ONE, Vec3::new(-1.0, 2.0, 0.7), Vec3::new(0.5, 0.6, 2.0)].into_iter().cycle().take(6).enumerate()
    {
        let place = Vec3::new(if index % 2 == 0 { -1.6 } else { 1.6 }, 0.0, -0.9 * (index * index) as f32);
        shot.models.push((ring.clone(), Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, place)));
    }
    Ok(shot)
}

fn triangles(frame: &Frame) -> [f64; 2] {
    [frame.statistics.camera_triangles, frame.statistics.shadow_triangles].map(|it| (it.compute + it.fixed) as f64)
}

/// The sums of alpha and of green.
fn cover_and_light(picture: &Bitmap) -> [f64; 2] {
    let of = |&pixel: &[u8; 4]| (f64::from(pixel[3]) / 255.0, f64::from(color::linear(pixel).y));
    picture
        .pixels
        .iter()
        .map(of)
        .fold([0.0; 2], |[cover, light], (alpha, green)| [cover + alpha, light + alpha * green])
}

/// The pixels that are far from every pixel of the reference within two of them. Acne and cracks are such.
fn strays(picture: &Bitmap, reference: &Bitmap) -> f64 {
    let [width, height] = [picture.width, picture.height].map(|side| side as usize);
    let is_stray = |&index: &usize| {
        let around = |middle: usize, side: usize| middle.saturating_sub(2)..(middle + 3).min(side);
        let near = around(index / width, height).flat_map(|y| around(index % width, width).map(move |x| y * width + x));
        let greens = near.map(|it| i32::from(reference.pixels[it][1]));
        let (least, most) = greens.fold((255, 0), |(least, most), green| (green.min(least), green.max(most)));
        !(least - 16..=most + 16).contains(&picture.pixels[index][1].into())
    };
    (0..width * height).filter(is_stray).count() as f64
}

fn surfaces(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &rings()?)?;
    let (cut, whole) = (stage.draw()?, stage.draw_changed(|it| it.lod = 0.0)?);
    let coarse = stage.draw_changed(|it| it.lod = 32.0)?;
    let mut outcome = Outcome::default();
    outcome.compare("cut", Rule::Shown, &cut.color, &whole.color, None);
    outcome.measure("stray pixels", strays(&cut.color, &whole.color), Bound::AtMost(4.0));
    outcome.measure("and with a lod of 32", strays(&coarse.color, &whole.color), Bound::MoreThan(40.0));
    for (index, whose) in ["the camera's", "the shadows'"].into_iter().enumerate() {
        let share = triangles(&cut)[index] / triangles(&whole)[index];
        outcome.measure(format!("share of {whose} triangles that is drawn"), share, Bound::Between(1e-3, 0.25));
    }
    let mut grey_share = |lod: f32| -> Result<f64> {
        let picture = stage.draw_changed(|it| (it.debug, it.lod) = (Some(DebugView::Levels), lod))?.color;
        let shown = picture.pixels.iter().filter(|pixel| pixel[3] > 0);
        Ok(shown.clone().filter(|[red, green, blue, _]| red == green && green == blue).count() as f64
            / shown.count() as f64)
    };
    outcome.measure("share that the view of levels paints as the finest", grey_share(1.0)?, Bound::AtMost(0.5));
    outcome.measure("and with a lod of 0", grey_share(0.0)?, Bound::Exactly(1.0));
    Ok(outcome)
}

/// A square of rough ground, and its place among sixteen that fill the picture.
fn tile(index: u32) -> (MeshData, Affine3A) {
    let middle = Vec3::new((index % 4) as f32 - 1.5, 0.0, (index / 4) as f32 - 1.5);
    let mut mesh = MeshData::plane(Vec2::ONE, [32, 32]);
    for position in &mut mesh.positions {
        let cell = ((*position + middle + 2.0) * 32.0).round().as_uvec3();
        position.y = f32::from(noise(4, cell.x, cell.z)[0]) / 255.0 * 0.03;
    }
    (mesh, Affine3A::from_translation(middle))
}

fn tiles(context: &mut Context) -> Result<Outcome> {
    let mut material = Material::matte([0.8, 0.6, 0.4]);
    material.double_sided = true;
    let (mut together, mut apart, mut builder) = (setting(), setting(), ModelBuilder::new());
    for (mesh, place) in (0..16).map(tile) {
        apart.models.push((mesh.clone().into_model(material.clone())?, place));
        builder = builder.mesh_at(mesh, material.clone(), [place]);
    }
    together.models.push((builder.build()?, Affine3A::IDENTITY));
    let mut draw = |mut shot: Shot| {
        (shot.view.camera, shot.view.lod) = (Camera::look_at(Vec3::new(0.3, 2.0, 1.6), Vec3::ZERO, 0.55), 8.0);
        context.draw(&shot)
    };
    let (together, apart) = (draw(together)?, draw(apart)?);
    let holes = |frame: &Frame| frame.color.pixels.iter().filter(|pixel| pixel[3] < 255).count() as f64;
    let mut outcome = Outcome::default();
    outcome.compare("tiles", Rule::Shown, &together.color, &apart.color, None);
    outcome.measure("pixels of sky", holes(&together), Bound::Exactly(0.0));
    outcome.measure("and with each tile a model of its own", holes(&apart), Bound::MoreThan(20.0));
    outcome.measure("triangles of a tile's 2,048 that are drawn", triangles(&together)[0] / 16.0, Bound::AtMost(512.0));
    Ok(outcome)
}

/// Every `step`th of a ball of small cards.
fn crown(step: usize) -> MeshData {
    let random = |seed: u32, leaf: u32| Vec3::from_slice(&noise(seed, leaf, 0).map(|it| f32::from(it) / 127.5 - 1.0));
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for leaf in (0..6_000).step_by(step).filter(|&leaf| random(1, leaf).length() < 1.0) {
        let (across, up) = (random(2, leaf) + Vec3::Y * 0.6).normalize_or(Vec3::Y).any_orthonormal_pair();
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| corner + positions.len() as u32));
        positions.extend([-across - up, across - up, across + up, up - across].map(|it| random(1, leaf) + it * 0.02));
    }
    MeshData::new(positions, indices)
}

fn leaves(context: &mut Context) -> Result<Outcome> {
    let mut material = Material::matte([0.3, 0.8, 0.2]);
    material.double_sided = true;
    let [full, sparse] = [1, 2].map(|step| crown(step).into_model(material.clone()));
    let (full, sparse) = (full?, sparse?);
    let mut outcome = Outcome::default();
    for (name, way, distance) in [("from the side", Vec3::Z, 16.0), ("from far above", Vec3::Y, 32.0)] {
        let mut draw = |model: &dapple::Artifact, lod: f32| {
            let mut shot = setting();
            (shot.view.lod, shot.view.samples) = (lod, 4);
            shot.view.camera = Camera::look_at((way + Vec3::Z * 0.05) * distance, Vec3::ZERO, 0.8);
            for index in 0..12 {
                let place = Vec3::X * ((index % 4) as f32 - 1.5) + way.cross(Vec3::X) * ((index / 4) as f32 - 1.0);
                let turn = Quat::from_rotation_y(2.4 * index as f32);
                shot.models.push((model.clone(), Affine3A::from_rotation_translation(turn, place * 3.5)));
            }
            context.draw(&shot)
        };
        let (cut, whole, halved) = (draw(&full, 1.0)?, draw(&full, 0.0)?, draw(&sparse, 0.0)?);
        let [of_cut, of_whole, of_halved] = [&cut, &whole, &halved].map(|it| cover_and_light(&it.color));
        outcome.measure(format!("{name}: share of the cover"), of_cut[0] / of_whole[0], Bound::Between(0.96, 1.04));
        outcome.measure(format!("{name}: share of the light"), of_cut[1] / of_whole[1], Bound::Between(0.94, 1.06));
        outcome.measure(format!("{name}: cover of every other leaf"), of_halved[0] / of_whole[0], Bound::AtMost(0.8));
        outcome.measure(
            format!("{name}: share of the triangles"),
            triangles(&cut)[0] / triangles(&whole)[0],
            Bound::AtMost(0.7),
        );
    }
    Ok(outcome)
}

fn ids(context: &mut Context) -> Result<Outcome> {
    let mut shot = rings()?;
    // A twin of another colour ties with the first ring in every pixel.
    let mut twin = dapple::compiler::Contents::clone(&shot.models[0].0);
    twin.materials[0].base_color = [0.1, 0.2, 0.9, 1.0];
    let without_twin = context.draw(&shot)?.color;
    shot.models.push((dapple::Artifact::new(twin)?, shot.models[0].1));
    (shot.view.raster, shot.view.shadow_cache) = (context.path.raster(), false);
    let usual = context.draw(&shot)?.color;

    let mut options = context.own_options();
    let tuning: &mut Tuning = dapple::testing::tuning(&mut options);
    (tuning.uncounted_ids, tuning.unbounded_clusters, tuning.unbranched_clusters) = (0, 0, 0);
    (tuning.ungrouped_objects, tuning.unoccluded_clusters, tuning.most_ids) = (0, 0, 100_000);
    let mut renderer = Renderer::new(&options)?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &usual, &without_twin);
    outcome.compare("second-frame", Rule::IDENTICAL, &stage.draw()?.color, &usual, None);
    outcome.compare("unculled", Rule::IDENTICAL, &stage.draw_changed(|it| it.cull = false)?.color, &usual, None);
    if context.path == crate::RasterPath::Compute {
        stage.renderer.lose_device();
        outcome.compare("after-a-loss", Rule::IDENTICAL, &stage.draw()?.color, &usual, None);
        drop(stage);
        dapple::testing::tuning(&mut options).most_ids = 300;
        shot.view.camera.position.z += 12.0;
        let mut renderer = Renderer::new(&options)?;
        let short = Stage::new(&mut renderer, &shot)?.draw_changed(|it| it.lod = 0.0)?;
        let steps = short.statistics.detail_coarsening;
        outcome.measure("steps by which a cut that does not fit is coarser", steps, Bound::MoreThan(0.0));
        shot.view.lod = (steps as f32 - 5.0).exp2();
        outcome.compare("short-of-ids", Rule::IDENTICAL, &short.color, &context.draw(&shot)?.color, None);
    }
    Ok(outcome)
}

fn poses(context: &mut Context) -> Result<Outcome> {
    let shot = setting().with(worm::glb())?;
    let from = |distance: f32| Camera::look_at(Vec3::new(0.0, 0.5, distance), Vec3::Y * 0.5, 0.8);
    let pose = || Some(worm::pose(&[(worm::CUBIC, 1.2, 1.0)]));
    let mut fresh = |distance: f32, lod: f32| {
        let mut stage = context.stage(Setup::Default, &shot)?;
        stage.renderer.set_pose(stage.instances[0], pose())?;
        stage.draw_changed(|it| (it.camera, it.lod) = (from(distance), lod))
    };
    let (near, near_whole, far, far_whole) = (fresh(2.0, 1.0)?, fresh(2.0, 0.0)?, fresh(30.0, 1.0)?, fresh(30.0, 0.0)?);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let at_rest = stage.draw_changed(|it| it.camera = from(2.0))?.color;
    stage.renderer.set_pose(stage.instances[0], pose())?;
    let mut outcome = Outcome::default();
    for (name, distance, expected) in [("far", 30.0, &far), ("then-near", 2.0, &near), ("far-again", 30.0, &far)] {
        let picture = stage.draw_changed(|it| it.camera = from(distance))?.color;
        outcome.compare(name, Rule::IDENTICAL, &picture, &expected.color, Some(&at_rest));
    }
    outcome.measure("stray pixels from near", strays(&near.color, &near_whole.color), Bound::AtMost(4.0));
    outcome.measure(
        "share of the triangles from afar",
        triangles(&far)[0] / triangles(&far_whole)[0],
        Bound::AtMost(0.6),
    );
    Ok(outcome)
}

fn displaced(context: &mut Context) -> Result<Outcome> {
    let (mut shot, paint) = (setting(), Material::matte([0.8, 0.6, 0.4]));
    shot.models.push((MeshData::torus(0.9, 0.45, [192, 96]).into_model(paint.clone())?, Affine3A::IDENTITY));
    let from = |distance: f32| Camera::look_at(Vec3::new(0.0, 0.6, 0.8) * distance, Vec3::ZERO, 0.8);
    // The last picture of a ring that is seen from each distance in turn.
    let mut draw = |shift: f32, distances: &[f32], lod: f32| {
        let mut stage = context.stage(Setup::Default, &shot)?;
        stage.dress(0, probe(paint.clone())?.with_displacement(0.3), &[("shift", (Vec3::X * shift).into())])?;
        let mut draw_from = |distance: f32| stage.draw_changed(|it| (it.camera, it.lod) = (from(distance), lod));
        distances[1..].iter().try_fold(draw_from(distances[0])?, |_, &distance| draw_from(distance))
    };
    let (near, whole, unmoved) = (draw(0.3, &[4.0], 1.0)?, draw(0.3, &[4.0], 0.0)?, draw(0.0, &[4.0], 1.0)?);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &draw(0.3, &[60.0, 4.0], 1.0)?.color, &near.color, &unmoved.color);
    outcome.measure("stray pixels", strays(&near.color, &whole.color), Bound::AtMost(4.0));
    outcome.measure("and without the displacement", strays(&unmoved.color, &whole.color), Bound::MoreThan(40.0));
    let share = triangles(&draw(0.3, &[60.0], 1.0)?)[0] / triangles(&whole)[0];
    outcome.measure("share of the triangles from afar", share, Bound::Between(1e-4, 0.1));
    Ok(outcome)
}

fn motion(context: &mut Context) -> Result<Outcome> {
    let mut shot = setting().with(worm::glb())?;
    (shot.view.motion, shot.view.shadows) = (true, false);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let camera = |turn: f32| Camera::look_at(Vec3::new(0.0, 0.5, 8.0), Vec3::new(turn, 0.5, 0.0), 0.2);
    let moments = |time: Option<f32>| Vec::from_iter(time.map(|time| (worm::LINEAR, time, 1.0)));
    // Another lod changes the cut as another distance would, and leaves the pose's motion large in the picture.
    let mut draw = |lod: f32, turn: f32, time: Option<f32>| -> Result<_> {
        stage.renderer.set_pose(stage.instances[0], time.map(|_| worm::pose(&moments(time))))?;
        stage.change_views(|view| (view.lod, view.camera) = (lod, camera(turn)))?;
        stage.draw()?;
        Ok(stage.renderer.read_motion(stage.views[0])?)
    };
    let (still, mut outcome) = (draw(16.0, 0.0, Some(0.6))?, Outcome::default());
    for (name, time) in [("to-a-finer-cut", Some(0.9)), ("to-rest", None)] {
        draw(16.0, 0.0, Some(0.7))?;
        let [then, now] = [Some(0.7), time].map(|time| worm::frozen(&moments(time), Vec3::ZERO));
        let worm = Moving { name: "worm", then: then.positions, now: now.positions, indices: now.indices, lens: None };
        let size = [shot.view.width, shot.view.height];
        let step = Step { size, then: camera(0.0), now: camera(0.05), jitter: Vec2::ZERO, meshes: vec![worm] };
        step.judge(&mut outcome, name, &draw(1e-3, 0.05, time)?, &still);
    }
    Ok(outcome)
}
