//! Several views in one picture, against their own pictures laid out on the CPU.

use dapple::{Camera, Composition, Error, Material, MeshData, ViewId, rhi::Category};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::textured::speckled,
    stage::{self, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("layout", ONCE, "Views lie in their rectangles, later ones over earlier ones, on the background.", layout),
    Case("refusals", ONCE, "A bad composition is refused, and one that is no longer made holds no memory.", refusals),
];

const SIZE: [u32; 2] = [131, 70];
const BACKGROUND: Vec4 = Vec4::new(0.1, 0.3, 0.2, 1.0);

/// Two opaque views of a ball, and a small one over nothing, with soft edges.
fn set_up(context: &mut Context) -> Result<(Stage<'_>, [ViewId; 3])> {
    let mut view = stage::view(Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, 0.8));
    (view.width, view.height, view.shadows) = (61, 66, false);
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    stage.add(speckled(MeshData::sphere(1.0, 12), Material::unlit(Vec3::ONE), 4)?, Affine3A::IDENTITY)?;
    let right = stage.add_view(|view| view.camera = Camera::look_at(Vec3::X * 4.0, Vec3::ZERO, 0.8))?;
    let small =
        stage.add_view(|view| (view.width, view.height, view.background, view.samples) = (30, 20, Vec4::ZERO, 4))?;
    let views = [stage.views[0], right, small];
    stage.renderer.render_frame(&views, &[])?;
    Ok((stage, views))
}

fn premultiplied(pixel: [u8; 4]) -> Vec4 {
    color::linear(pixel).extend(1.0) * f32::from(pixel[3]) / 255.0
}

/// With a tent filter. `place` is from 0 to 1.
fn sample(picture: &Bitmap, place: Vec2) -> Vec4 {
    let size = Vec2::new(picture.width as f32, picture.height as f32);
    let place = (place * size - 0.5).clamp(Vec2::ZERO, size - 1.0);
    let weighted = |(index, &pixel): (u32, _)| {
        let texel = Vec2::new((index % picture.width) as f32, (index / picture.width) as f32);
        let weight = (1.0 - (texel - place).abs()).max(Vec2::ZERO).element_product();
        if weight > 0.0 { premultiplied(pixel) * weight } else { Vec4::ZERO }
    };
    let first = place.y as u32 * picture.width;
    (first..).zip(picture.pixels[first as usize..].iter().take(2 * picture.width as usize)).map(weighted).sum()
}

/// For an opaque background.
fn lay_out(stage: &mut Stage, composition: &Composition) -> Result<Bitmap> {
    let mut canvas = Bitmap::from_fn(SIZE[0], SIZE[1], |_, _| color::pixel(composition.background.truncate()));
    for viewport in &composition.viewports {
        let picture: Bitmap = stage.renderer.read_picture(viewport.view)?.into();
        let ([left, top], [width, height]) = (viewport.origin, viewport.size);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let over = sample(&picture, (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(width as f32, height as f32));
            let below = &mut canvas.pixels[((top + y) * SIZE[0] + left + x) as usize];
            *below = color::pixel((over + premultiplied(*below) * (1.0 - over.w)).truncate());
        }
    }
    Ok(canvas)
}

fn layout(context: &mut Context) -> Result<Outcome> {
    let (mut stage, [left, right, small]) = set_up(context)?;
    let split = Composition::new(SIZE[0], SIZE[1])
        .with_background(BACKGROUND)
        .with_view(left, [0, 0], [61, 66])
        .with_view(right, [70, 4], [61, 66]);
    let whole = split.clone().with_view(small, [50, 2], [30, 20]).with_view(small, [35, 30], [63, 37]);
    let mut reversed = whole.clone();
    reversed.viewports.reverse();

    // Both go through one canvas, and neither may show in the other.
    let early = stage.renderer.request_composition(&whole)?;
    let of_split = stage.renderer.read_composition(&split)?.into();
    let of_whole = stage.renderer.wait_for(early)?.into();
    let mut outcome = Outcome::default();
    outcome.compare("split", Rule::IDENTICAL, &of_split, &lay_out(&mut stage, &split)?, Some(&of_whole));
    let [expected, control] = [lay_out(&mut stage, &whole)?, lay_out(&mut stage, &reversed)?];
    outcome.compare("blended-and-stretched", Rule::STRICT, &of_whole, &expected, Some(&control));

    let alone = Composition::new(30, 20).with_background(Vec4::ZERO).with_view(small, [0, 0], [30, 20]);
    let [composed, own] = [stage.renderer.read_composition(&alone)?, stage.renderer.read_picture(small)?];
    outcome.compare("over-nothing", Rule::IDENTICAL, &composed.into(), &own.into(), None);
    Ok(outcome)
}

fn refusals(context: &mut Context) -> Result<Outcome> {
    let (mut stage, views @ [view, ..]) = set_up(context)?;
    let [unrendered, removed] = [stage.add_view(|_| ())?, stage.add_view(|_| ())?];
    stage.renderer.remove_view(removed)?;
    stage.renderer.render_frame(&views, &[])?;
    let before = stage.bytes_of(Category::Targets);
    let with = |view, origin, size| Composition::new(SIZE[0], SIZE[1]).with_view(view, origin, size);
    let mut crowded = with(view, [0, 0], [1, 1]);
    crowded.viewports = vec![crowded.viewports[0]; Composition::MAX_VIEWPORTS + 1];
    let bad = [
        ("no width", Composition::new(0, 8)),
        ("too high", Composition::new(8, 16_385)),
        ("a background that is no number", Composition::new(8, 8).with_background(Vec4::NAN)),
        ("an empty viewport", with(view, [0, 0], [0, 8])),
        ("a pixel too far right", with(view, [71, 0], [61, 66])),
        ("a pixel too far down", with(view, [0, 5], [61, 66])),
        ("an end that wraps around", with(view, [u32::MAX, 0], [2, 2])),
        ("too many viewports", crowded),
    ];
    let mut outcome = Outcome::default();
    let mut compose = |composition: &Composition| stage.renderer.read_composition(composition);
    for (what, composition) in bad {
        outcome.require(format!("refused: {what}"), matches!(compose(&composition), Err(Error::Invalid(_))));
    }
    let [unrendered, removed] = [unrendered, removed].map(|view| compose(&with(view, [0, 0], [8, 8])));
    outcome.require("refused: a view without a picture", matches!(unrendered, Err(Error::NotRendered)));
    outcome.require("refused: a removed view", matches!(removed, Err(Error::Removed("view"))));
    outcome.measure("bytes that refusals took", stage.bytes_of(Category::Targets) - before, Bound::Exactly(0.0));

    stage.renderer.read_composition(&with(view, [0, 0], SIZE))?;
    let canvas = Bound::MoreThan(f64::from(4 * SIZE[0] * SIZE[1]) - 1.0);
    outcome.measure("bytes of a canvas in the ledger", stage.bytes_of(Category::Targets) - before, canvas);
    (0..2).try_for_each(|_| stage.renderer.render_frame(&views, &[]))?;
    outcome.measure("two frames later", stage.bytes_of(Category::Targets) - before, Bound::Exactly(0.0));
    Ok(outcome)
}
