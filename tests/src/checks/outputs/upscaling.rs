//! What an upscaler needs of a frame: motion vectors, a jitter of its own, and finer mip levels.

use dapple::{
    AlphaMode, Camera, Draw, FirstPerson, Material, MeshData, MotionPicture, Projection, Shading, Sky, Texture, View,
    ViewId,
};
use dapple_fixtures::Geometry;
use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    reference::{
        color,
        reprojection::{Moving, Step},
    },
    rule::Rule,
    scenes::{
        custom::probe,
        sheet,
        textured::{image_of, speckled, textured},
        worm,
    },
    stage::{self, Shot, Stage, import},
};

pub const CASES: &[Case] = &[
    Case(
        "motion",
        ONCE,
        "Motion vectors lead to where each point was, for every way of moving, without jitter.",
        motion,
    ),
    Case("jitter", ONCE, "A host's jitter gives the picture of a projection that is so far off centre.", jitter),
    Case("mip-bias", BOTH, "A mip bias chooses the level in shading, masks, blends and custom materials.", mip_bias),
];

const SIZE: [u32; 2] = [200, 100];
const FOV: f32 = 0.6;
const HELD: u16 = 2;
const HELD_FOV: f32 = 0.9;
/// Of the displaced block, in its own space.
const VELOCITY: Vec3 = Vec3::new(0.05, -0.1, 0.2);

fn small_view(camera: Camera) -> View {
    let mut view = stage::view(camera);
    [view.width, view.height] = SIZE;
    view.shadows = false;
    view
}

/// It moves, turns and zooms. The sky is beyond its far plane, and must not move as that does.
fn camera(time: f32) -> Camera {
    let eye = Vec3::new(0.2, 0.1, -0.3) * time + Vec3::Z * 5.0;
    let mut camera = Camera::look_at(eye, Vec3::X * -0.05 * time, FOV + 0.01 * time);
    camera.far = Some(12.0);
    camera
}

fn place(actor: &str, time: f32) -> Affine3A {
    let turned = |at: Vec3, angle| Affine3A::from_rotation_translation(Quat::from_scaled_axis(Vec3::ONE * angle), at);
    match actor {
        "still" => turned(Vec3::new(-2.2, 0.7, 0.0), 0.4),
        "rigid" => turned(Vec3::new(-1.2, -0.5, 0.4 * time), 0.3 + 0.15 * time),
        "skinned and morphed" => turned(Vec3::new(0.03 * time, -0.9, 0.8), 0.0),
        "displaced" => turned(Vec3::new(1.3, 0.7, 0.0), 0.5),
        "drawn" => turned(Vec3::new(2.0, -0.6 + 0.15 * time, 0.0), 0.7),
        _ => {
            let Camera { position, rotation, .. } = camera(time);
            Affine3A::from_rotation_translation(rotation, position)
                * turned(Vec3::new(-1.0, 1.0 - 0.1 * time, -3.2), 0.9)
        }
    }
}

/// The worm is at rest at time 0.
fn moments(time: f32) -> Vec<worm::Moment> {
    (time != 0.0).then_some((worm::LINEAR, 0.6 + 0.15 * time, 1.0)).into_iter().collect()
}

/// Between two times, by the CPU.
fn step(times: [f32; 2], jitter: Vec2) -> Step {
    let mesh = |name: &'static str| {
        let [then, now] = times.map(|time| match name {
            "skinned and morphed" => worm::frozen(&moments(time), Vec3::ZERO),
            "displaced" => block().translated(VELOCITY * time),
            _ => block(),
        });
        let placed =
            |it: &Geometry, time| it.positions.iter().map(|&it| place(name, time).transform_point3(it)).collect();
        let lens = (name == "held").then_some(HELD_FOV);
        Moving { name, then: placed(&then, times[0]), now: placed(&now, times[1]), indices: now.indices, lens }
    };
    let meshes = ["still", "rigid", "skinned and morphed", "displaced", "drawn", "held"].map(mesh).into();
    Step { size: SIZE, then: camera(times[0]), now: camera(times[1]), jitter, meshes }
}

fn block() -> Geometry {
    Geometry::cuboid(Vec3::splat(0.6))
}

/// Draws the views at a time, and gives the first one's vectors.
fn draw_at(stage: &mut Stage, views: &[ViewId], time: f32) -> Result<MotionPicture> {
    stage.change_views(|view| view.camera = camera(time))?;
    for (&instance, actor) in stage.instances.iter().zip(["still", "rigid", "skinned and morphed", "displaced", "held"])
    {
        stage.renderer.set_transform(instance, place(actor, time))?;
    }
    stage.renderer.set_pose(stage.instances[2], (time != 0.0).then(|| worm::pose(&moments(time))))?;
    stage.renderer.set_time(time)?;
    stage.renderer.render_frame(views, &[Draw::new(stage.models[0], place("drawn", time))])?;
    Ok(stage.renderer.read_motion(views[0])?)
}

fn motion(context: &mut Context) -> Result<Outcome> {
    let mut view = small_view(camera(0.0)).with_first_person(FirstPerson::new(HELD, HELD_FOV));
    view.shading = Shading::Normals;
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    let paint = Material::matte(Vec3::ONE);
    let cube = stage.add_model(MeshData::new(block().positions, block().indices).into_model(paint.clone())?)?;
    let worm = stage.add_model(import(worm::glb())?)?;
    for model in [cube, cube, worm, cube, cube] {
        stage.add_instance(model, Affine3A::IDENTITY)?;
    }
    stage.dress(3, probe(paint)?.with_displacement(1.0), &[("velocity", VELOCITY.into())])?;
    stage.renderer.set_layers(stage.instances[4], HELD)?;
    let (plain, mut outcome) = (stage.views[0], Outcome::default());
    let is_refused = |result| matches!(result, Err(crate::Error::Renderer(dapple::Error::Invalid(_))));
    outcome.require("a view without them refuses to give vectors", is_refused(draw_at(&mut stage, &[plain], 0.0)));

    stage.settings()?.motion = true;
    let with_taa = stage.add_view(|view| view.taa = true)?;
    stage.settings()?.jitter = Vec2::new(-0.4, 0.3);
    let first = draw_at(&mut stage, &[plain, with_taa], 0.0)?;
    let jitter = Vec2::new(0.45, -0.35);
    stage.settings()?.jitter = jitter;
    step([0.0, 1.0], jitter).judge(&mut outcome, "jittered", &draw_at(&mut stage, &[plain], 1.0)?, &first);

    // The view with TAA has missed a frame. Its jitter is its own affair, so its pass is asked.
    let spy = stage.renderer.add_pass(with_taa, dapple::Point::AfterOpaque, JitterSpy::default())?;
    let late = draw_at(&mut stage, &[with_taa, plain], 1.5)?;
    step([0.0, 1.5], stage.renderer.pass_mut(spy)?.0).judge(&mut outcome, "with-taa", &late, &first);

    // So many more are posed, out of sight, that the worm's vertices must move to a larger buffer.
    for _ in 0..4 {
        let extra = stage.add_instance(worm, Affine3A::from_translation(Vec3::Y * 9.0))?;
        stage.renderer.set_pose(extra, Some(worm::pose(&moments(1.0))))?;
    }
    step([1.5, 0.7], jitter).judge(&mut outcome, "in-a-growing-crowd", &draw_at(&mut stage, &[plain], 0.7)?, &first);
    step([0.7, 0.0], jitter).judge(&mut outcome, "back-to-rest", &draw_at(&mut stage, &[plain], 0.0)?, &first);

    stage.settings()?.jitter = -jitter;
    let at_rest = draw_at(&mut stage, &[plain], 0.0)?;
    stage.renderer.reset_history(plain)?;
    let after_a_cut = draw_at(&mut stage, &[plain], 1.0)?;
    for (when, vectors) in
        [("in a first frame", first), ("when only the jitter moves", at_rest), ("after a cut", after_a_cut)]
    {
        let moving = vectors.pixels.iter().filter(|&&vector| vector != Vec2::ZERO).count();
        outcome.measure(format!("pixels that move {when}"), moving as f64, Bound::Exactly(0.0));
    }
    Ok(outcome)
}

#[derive(Default)]
struct JitterSpy(Vec2);

impl dapple::Pass for JitterSpy {
    type Resources = ();

    fn name(&self) -> &str {
        "jitter spy"
    }

    fn build(&mut self, _: &dapple::PassSetup) -> dapple::PassResult {
        Ok(())
    }

    fn record(&mut self, (): &mut (), frame: &mut dapple::PassFrame) -> dapple::PassResult {
        self.0 = frame.camera.jitter;
        Ok(())
    }
}

fn jitter(context: &mut Context) -> Result<Outcome> {
    let mut view = small_view(Camera::look_at(Vec3::new(0.3, 0.2, 3.0), Vec3::ZERO, FOV));
    // Steep enough to show half a pixel.
    view.sky = Some(Sky::new(Vec3::ZERO, Vec3::ONE * 0.02, Vec3::X * 8.0));
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    stage.add(speckled(MeshData::sphere(0.7, 12), Material::unlit(Vec3::ONE), 1)?, Affine3A::IDENTITY)?;
    let jitter = Vec2::new(0.4375, -0.3125);
    let jittered = stage.draw_changed(|view| view.jitter = jitter)?;
    let mut off_center = |pixels: Vec2| {
        let per_pixel = (FOV / 2.0).tan() / (SIZE[1] as f32 / 2.0);
        let half = Vec2::from(SIZE.map(|side| side as f32)) / 2.0;
        let [min, max] = [-half, half].map(|corner| (corner + pixels * Vec2::new(1.0, -1.0)) * per_pixel);
        stage.draw_changed(|view| view.camera.projection = Projection::PerspectiveOffCenter { min, max })
    };
    let (expected, other_way) = (off_center(jitter)?, off_center(-jitter)?);
    let mut outcome = Outcome::of(Rule::STRICT, &jittered.color, &expected.color, &other_way.color);
    let [depth, expected, other_way] = [jittered, expected, other_way].map(|frame| frame.depth(2.2..3.1));
    outcome.compare("depth", Rule::STRICT, &depth, &expected, Some(&other_way));

    let bad = [
        ("a jitter of over half a pixel", (|view| view.jitter.x = 0.6) as fn(&mut View)),
        ("a jitter that is no number", |view| view.jitter.y = f32::NAN),
        ("a jitter under TAA", |view| (view.jitter.x, view.taa) = (0.1, true)),
        ("a mip bias of 17", |view| view.mip_bias = 17.0),
        ("a mip bias that is no number", |view| view.mip_bias = f32::NAN),
    ];
    for (what, change) in bad {
        let view = stage.add_view(change)?;
        outcome.require(
            format!("{what} is refused"),
            matches!(stage.renderer.render(view), Err(dapple::Error::Invalid(_))),
        );
    }
    Ok(outcome)
}

/// Each pixel covers four texels each way, and its centre is between the middle two columns. Level 0 has those two
/// alone there, and level 2 the mean of all four.
fn mip_bias(context: &mut Context) -> Result<Outcome> {
    const SIDE: u32 = 16;
    let stripes = |middle: [u8; 4], outer| {
        Bitmap::from_fn(4 * SIDE, 4 * SIDE, |x, _| [outer, middle, middle, outer][x as usize % 4])
    };
    let (white, black) = ([255; 4], [0, 0, 0, 255]);
    let colors = stripes(white, black);
    let camera =
        Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0).with_projection(Projection::Orthographic { half_height: 0.5 });
    let mut view = small_view(camera);
    (view.width, view.height, view.background) = (4 * SIDE, SIDE, glam::Vec4::W);
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    let mapped = Material::unlit(Vec3::ONE).with_base_color_map(0);
    let cells = [
        (mapped.clone(), colors.clone()),
        (mapped.clone().with_alpha_mode(AlphaMode::Blend), colors.clone()),
        (Material::unlit(Vec3::ONE), colors.clone()),
        (mapped.with_alpha_mode(AlphaMode::Mask { cutoff: 0.25 }), stripes([255, 255, 255, 0], white)),
    ];
    for (cell, (material, image)) in (0u8..).zip(cells) {
        let place = Affine3A::from_translation(Vec3::X * (f32::from(cell) - 1.5));
        stage.add(textured(sheet(1.0, 1.0), material, image_of(&image))?, place)?;
    }
    let custom = stage.dress(2, probe(Material::unlit(Vec3::ONE))?, &[("screen", 1.into())])?;
    let texture = stage.add_texture(Texture::color(colors.width, colors.height, colors.pixels.concat())?)?;
    stage.renderer.set_texture(custom, 0, Some(texture))?;

    let unbiased = stage.draw()?.color;
    let biased = stage.draw_changed(|view| view.mip_bias = -2.0)?.color;
    let mut outcome = Outcome::default();
    let grey = color::pixel(Vec3::splat(0.5));
    for (cell, name) in (0..).zip(["shaded", "blended", "custom", "masked"]) {
        let crop = |it: &Bitmap| Bitmap::from_fn(SIDE, SIDE, |x, y| it.at(cell * SIDE + x, y));
        let flat = |pixel| Bitmap::from_fn(SIDE, SIDE, |_, _| pixel);
        let level_0 = flat(if name == "masked" { black } else { white });
        outcome.compare(&format!("{name}-level-0"), Rule::STRICT, &crop(&biased), &level_0, Some(&crop(&unbiased)));
        if name != "masked" {
            outcome.compare(&format!("{name}-level-2"), Rule::STRICT, &crop(&unbiased), &flat(grey), None);
        }
    }
    Ok(outcome)
}
