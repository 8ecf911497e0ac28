//! Many samples in a pixel against the exact area that a polygon covers of it.

use dapple_fixtures::{Geometry, Material};
use glam::{Vec2, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case},
    context::Setup,
    rule::Rule,
    scenes::{PIXELS_PER_UNIT, head_on, model},
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[Case("samples", BOTH, "Samples average to the area that is covered.", samples)];

const SAMPLES: u32 = 64;
/// Each sample is a frame, so the picture is this many times smaller than usual.
const SHRINK: u32 = 3;
/// In pixels, clockwise in the picture. One side is nearly level, and one nearly upright.
const CORNERS: [Vec2; 4] =
    [Vec2::new(20.3, 12.2), Vec2::new(141.7, 15.9), Vec2::new(97.1, 90.4), Vec2::new(22.6, 61.8)];

/// The share of a pixel inside the polygon: its square is clipped by each side in turn.
fn coverage(x: u32, y: u32) -> f32 {
    let corner = Vec2::new(x as f32, y as f32);
    let around =
        |points: &[Vec2]| -> Vec<_> { points.iter().copied().zip(points.iter().copied().cycle().skip(1)).collect() };
    let mut inside = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    for (from, to) in around(&CORNERS) {
        let side = |point: Vec2| (to - from).perp_dot(point + corner - from);
        let clip = |(a, b): (Vec2, Vec2)| {
            let crossing = ((side(a) < 0.0) != (side(b) < 0.0)).then(|| a.lerp(b, side(a) / (side(a) - side(b))));
            (side(a) >= 0.0).then_some(a).into_iter().chain(crossing)
        };
        inside = around(&inside).into_iter().flat_map(clip).collect();
    }
    around(&inside).into_iter().map(|(a, b)| a.perp_dot(b) / 2.0).sum()
}

/// Over a clear background, a pixel's alpha is its coverage.
fn samples(context: &mut Context) -> Result<Outcome> {
    let mut view = head_on();
    (view.width, view.height, view.background, view.samples) = (WIDTH / SHRINK, HEIGHT / SHRINK, Vec4::ZERO, SAMPLES);
    let centre = Vec2::new(view.width as f32, view.height as f32) / 2.0;
    let corners =
        CORNERS.map(|it| ((it - centre) * Vec2::new(1.0, -1.0) * SHRINK as f32 / PIXELS_PER_UNIT).extend(0.0));
    let polygon = model(&Geometry::new(corners, [0, 2, 1, 0, 3, 2]), &Material::default().unlit());
    let grey = |alpha: u8| [alpha, alpha, alpha, 255];
    let exact = Bitmap::from_fn(view.width, view.height, |x, y| grey((coverage(x, y) * 255.0 + 0.5) as u8));

    let mut stage = context.stage(Setup::Default, &Shot::new(view).with(polygon)?)?;
    let drawn = stage.draw()?.color;
    stage.settings()?.samples = 1;
    let [picture, control] = [&drawn, &stage.draw()?.color].map(|it| it.map(|pixel| grey(pixel[3])));

    // Samples that are spread evenly miss by less than 1/√N; random ones would miss by more somewhere.
    let mut outcome = Outcome::of(Rule::Within((255 / SAMPLES.isqrt()) as u8), &picture, &exact, &control);
    let pairs = || picture.pixels.iter().zip(&exact.pixels).map(|(drawn, exact)| (drawn[0], exact[0]));
    let is_partial = |exact: u8| exact != 0 && exact != 255;
    let misses: Vec<f64> =
        pairs().filter(|it| is_partial(it.1)).map(|(a, b)| f64::from(a.abs_diff(b)) / 255.0).collect();
    let mean_miss = misses.iter().sum::<f64>() / misses.len() as f64;
    outcome.measure("mean miss along the edges", mean_miss, Bound::AtMost(2.0 / f64::from(SAMPLES)));
    let one_sample = 255u32.div_ceil(SAMPLES) as u8;
    let blurred = pairs().filter(|&(drawn, exact)| !is_partial(exact) && drawn.abs_diff(exact) > one_sample).count();
    outcome.measure("whole or empty pixels that miss by more than a sample", blurred as f64, Bound::Exactly(0.0));
    let darkened = drawn.count(|pixel| pixel[3] > 0 && pixel[0] < 254);
    outcome.measure("pixels whose colour is not straight white", darkened as f64, Bound::Exactly(0.0));
    Ok(outcome)
}
