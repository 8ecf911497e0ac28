//! The built-in post effects against the same sums on the CPU.

use dapple::{
    Camera, Pass, Point, Projection,
    effects::{Bloom, Encoding, Grade, Lut, Outline},
};
use glam::{Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::{
        color,
        effects::Plane,
        ray_cast::{self, Seen},
    },
    rule::Rule,
    scenes::solids::{BENCH, Paint, Solid, TOWER, World, small_court},
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case("bloom", ONCE, "Bloom is a pyramid's blur of the light over its threshold, with no fireflies.", bloom),
    Case("outline", ONCE, "Outlines follow objects, creases and steps, for all instances or some.", outline),
    Case("grade", ONCE, "A table gives the function that it was made from, before tone mapping or after.", grade),
    Case("order", ONCE, "Effects run in the order in which they were added.", order),
];

/// The court with a glowing bench, and a lamp against the background.
pub fn glowing_court() -> World {
    small_court().changed(|world| {
        world.solids[BENCH].paint = Paint { emissive: Vec3::new(6.0, 2.0, 0.5), ..Paint::matte([0.1; 3]) };
        let lamp = Paint { emissive: Vec3::new(1.0, 4.0, 9.0), ..Paint::matte([0.1; 3]) };
        world.solids.push(Solid::block([-2.9, 0.0, -1.5], [0.25; 3], 0.3, lamp));
    })
}

/// The light of the first view as it is, with nothing behind it, and that view's background.
fn light(stage: &mut Stage) -> Result<(Plane, Vec3)> {
    let view = stage.add_view(|view| view.background = Vec4::ZERO)?;
    stage.renderer.render(view)?;
    Ok((stage.renderer.read_linear(view)?.into(), stage.settings()?.background.truncate()))
}

fn draw_with(stage: &mut Stage, point: Point, effect: impl Pass) -> Result<Bitmap> {
    let pass = stage.renderer.add_pass(stage.views[0], point, effect)?;
    let picture = stage.draw()?.color;
    stage.renderer.remove_pass(pass)?;
    Ok(picture)
}

fn bloom(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &glowing_court().changed(|it| it.view.samples = 4).shot()?)?;
    let (plain, background) = light(&mut stage)?;
    let picture = draw_with(&mut stage, Point::Post, Bloom::default())?;
    let expected = plain.bloomed(&Bloom::default()).shown_over(background);
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &expected, &stage.draw()?.color);
    drop(stage);

    // A pixel is a unit square, so the card fills exactly one.
    let firefly = small_court().changed(|world| {
        let paint = Paint { emissive: Vec3::splat(10_000.0), ..Paint::matte([0.0; 3]) };
        world.solids = vec![Solid::card(Vec3::ZERO, Vec3::Z, [1.0; 2], paint)];
        let lens = Projection::Orthographic { half_height: world.view.height as f32 / 2.0 };
        (world.view.camera, world.view.background) =
            (Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0).with_projection(lens), Vec4::ZERO);
    });
    let mut stage = context.stage(Setup::Default, &firefly.shot()?)?;
    stage.renderer.add_pass(stage.views[0], Point::Post, Bloom::default())?;
    stage.draw()?;
    let mut reds: Vec<_> = stage.renderer.read_linear(stage.views[0])?.pixels.iter().map(|it| it[0]).collect();
    reds.sort_by(|a, b| b.total_cmp(a));
    outcome.measure("a lone pixel's light", reds[0], Bound::MoreThan(9_000.0));
    outcome.measure("the brightest of its glow", reds[1], Bound::Between(0.001, 0.1));
    Ok(outcome)
}

fn outline(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut compare =
        |name, world: &World, effect: &dyn Fn(&Stage) -> Outline, differ: fn([Option<Seen>; 2]) -> bool| {
            let (mut stage, seen) = (context.stage(Setup::Default, &world.shot()?)?, ray_cast::cast(world).seen);
            let ((plain, background), effect) = (light(&mut stage)?, effect(&stage));
            let expected = plain.outlined(effect.color, effect.width, |a, b| differ([seen[a], seen[b]]));
            let picture = draw_with(&mut stage, Point::AfterTransparent, effect)?;
            outcome.compare(
                name,
                Rule::Edges,
                &picture,
                &expected.shown_over(background),
                Some(&plain.shown_over(background)),
            );
            Ok::<_, Error>(())
        };
    let court = small_court();
    compare("all", &court, &|_| Outline::default(), |pair| match pair {
        [Some(a), Some(b)] => a.solid != b.solid || a.normal != b.normal,
        [a, b] => a.is_some() || b.is_some(),
    })?;
    let selection = |stage: &Stage| {
        Outline::around([BENCH, TOWER, BENCH].map(|solid| stage.instances[solid]), Vec4::new(1.0, 0.5, 0.0, 0.8))
    };
    compare("chosen", &court, &selection, |pair| {
        let [a, b] = pair.map(|it| it.is_some_and(|it| [TOWER, BENCH].contains(&it.solid)));
        a != b
    })?;

    // Seen at so low an angle, distance changes by more than the step from each pixel to the next.
    let terraces = court.changed(|world| {
        let terrace = |height: f32, side| Solid::card(Vec3::Y * height, Vec3::Y, [side; 2], Paint::unlit([0.7; 3]));
        world.solids = vec![terrace(0.0, 40.0), terrace(0.3, 1.1)];
        world.view.camera = Camera::look_at(Vec3::new(0.5, 1.0, 3.5), Vec3::ZERO, 0.7);
    });
    let by_depth = |_: &Stage| {
        let mut outline = Outline::default();
        (outline.between_objects, outline.crease, outline.width) = (false, None, 4.0);
        outline
    };
    compare("steps", &terraces, &by_depth, |[a, b]| a.map(|it| it.solid) != b.map(|it| it.solid))?;
    Ok(outcome)
}

/// Smooth, and different in every channel.
pub fn look(color: Vec3) -> Vec3 {
    Vec3::new(0.1 + 0.8 * color.z * color.z, 0.7 * color.x + 0.2 * color.x * color.y, 0.9 - 0.6 * color.y)
}

pub fn look_table() -> Result<Lut> {
    Lut::from_fn(33, look).map_err(|_| Error::Wrong("a good table was refused"))
}

/// `look` on sRGB, of light of any brightness.
fn look_on_light(light: Vec3) -> Vec3 {
    let scale = light.max_element().max(1.0);
    color::linear_from_srgb(look(color::srgb_from_linear(light / scale))) * scale
}

fn grade(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &glowing_court().changed(|it| it.view.samples = 2).shot()?)?;
    let ((plain, background), ungraded) = (light(&mut stage)?, stage.draw()?.color);
    let picture = draw_with(&mut stage, Point::AfterFinish, Grade::new(look_table()?))?;
    let expected = ungraded.map(|pixel| color::bytes(look(color::channels(pixel)), 1.0));
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &expected, &ungraded);

    // Curves that take 0 to 16 down to 0 to 1 and reverse blue, and then a cube that turns the channels round.
    let corners: String =
        (0..8).map(|it| format!("{} {} {}\n", (it >> 1 & 1) * 16, (it >> 2) * 8, (it & 1) * 4)).collect();
    let text = format!("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 16\nLUT_3D_SIZE 2\n0 0 0.05\n1 1 0\n{corners}");
    let file = Lut::from_cube("check.cube", text.as_bytes()).map_err(|_| Error::Wrong("a good file was refused"))?;
    let view = stage.views[0];
    let pass = stage.renderer.add_pass(view, Point::Post, Grade::new(look_table()?))?;
    let expected = plain.graded(look_on_light).shown_over(background);
    outcome.compare("light", Rule::STRICT, &stage.draw()?.color, &expected, Some(&ungraded));

    let effect = stage.renderer.pass_mut(pass)?;
    (effect.lut, effect.encoding, effect.strength) = (file, Encoding::Linear, 0.75);
    let turned = |it: Vec3| it.lerp(Vec3::new(it.y, 0.4 * (1.0 - it.z / 16.0), it.x / 4.0), 0.75);
    outcome.compare(
        "file",
        Rule::STRICT,
        &stage.draw()?.color,
        &plain.graded(turned).shown_over(background),
        Some(&expected),
    );
    Ok(outcome)
}

fn order(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &glowing_court().shot()?)?;
    let ((plain, background), view, bloom) = (light(&mut stage)?, stage.views[0], Bloom::default());
    let bloom_first = plain.bloomed(&bloom).graded(look_on_light).shown_over(background);
    let bloom_last = plain.graded(look_on_light).bloomed(&bloom).shown_over(background);

    let first = stage.renderer.add_pass(view, Point::Post, bloom)?;
    stage.renderer.add_pass(view, Point::Post, Grade::new(look_table()?))?;
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &bloom_first, &bloom_last);
    let bloom = stage.renderer.remove_pass(first)?;
    stage.renderer.add_pass(view, Point::Post, bloom)?;
    outcome.compare("swapped", Rule::STRICT, &stage.draw()?.color, &bloom_last, Some(&bloom_first));
    Ok(outcome)
}
