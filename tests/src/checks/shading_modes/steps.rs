//! The shading modes that cut something into steps: the light, the channels, or ink on paper.

use std::collections::{BTreeMap, BTreeSet};

use dapple::Shading;
use dapple_fixtures::Geometry;
use glam::Vec3;

use super::formulas::{AMBIENT_FLOOR, follows_where, lambert};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    reference::color::{self, linear, luminance},
    rule::Rule,
    scenes::balls::{self, Spot},
    stage::{Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("toon2", ONCE, "The light takes two values, and then multiplies base colour.", |context| {
        toon(context, Shading::Toon2, &[0.25], &[0.15, 0.9])
    }),
    Case("toon4", ONCE, "The light takes four plateaus, with narrow smooth steps between them.", toon4),
    Case("posterize", ONCE, "Each channel of the lit colour goes to the nearest of six levels.", posterize),
    Case("palette", ONCE, "Only eight colours appear, and each pixel takes the nearest.", palette),
    Case("halftone", ONCE, "Dots on a fixed screen grow as luminance falls.", halftone),
    Case("crosshatch", ONCE, "One field of lines starts at one threshold of shade, and a second crosses it.", hatch),
    Case("dither", ONCE, "Five levels a channel, in a 4×4 pattern that keeps each area's brightness.", dither),
];

fn toon(context: &mut Context, mode: Shading, steps: &[f32], plateaus: &[f32]) -> Result<Outcome> {
    follows_where(context, mode, |spot| {
        let light = plateaus[steps.iter().filter(|&&step| spot.cosine() > step).count()];
        let is_clear = steps.iter().all(|step| (spot.cosine() - step).abs() > 0.02);
        is_clear.then(|| spot.base * (AMBIENT_FLOOR + (1.0 - AMBIENT_FLOOR) * light))
    })
}

fn toon4(context: &mut Context) -> Result<Outcome> {
    let mut outcome = toon(context, Shading::Toon4, &[0.1, 0.4, 0.75], &[0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0])?;
    let colors = colors(&outcome.comparisons[0].picture).len();
    outcome.measure("colours, where hard steps on two balls would give 8", colors as f64, Bound::MoreThan(16.0));
    Ok(outcome)
}

fn posterize(context: &mut Context) -> Result<Outcome> {
    let mut outcome = follows_where(context, Shading::Posterize, |spot| {
        let fifths = color::srgb_from_linear(lambert(spot)) * 5.0;
        let is_clear = (fifths - fifths.round()).abs().max_element() < 0.49;
        is_clear.then(|| color::linear_from_srgb(fifths.round() / 5.0))
    })?;
    let levels = levels(&outcome.comparisons[0].picture);
    outcome.measure("levels among the channels", levels, Bound::Between(4.0, 6.0));
    Ok(outcome)
}

/// A mode's picture, shown beside Lambert's, and both pictures.
pub fn beside_lambert(context: &mut Context, shot: &Shot) -> Result<(Outcome, Bitmap, Bitmap)> {
    let mut plain = shot.clone();
    plain.view.shading = Shading::Lambert;
    let (picture, plain) = (context.draw(shot)?.color, context.draw(&plain)?.color);
    let mut outcome = Outcome::default();
    outcome.compare("beside-lambert", Rule::Shown, &picture, &plain, None);
    let changed = picture.pixels.iter().zip(&plain.pixels).filter(|(own, plain)| own != plain).count();
    outcome.measure("pixels that differ from Lambert", changed as f64, Bound::MoreThan(64.0));
    Ok((outcome, picture, plain))
}

fn colors(picture: &Bitmap) -> BTreeSet<[u8; 4]> {
    balls::spots().map(|spot| picture.pixels[spot.index]).collect()
}

fn levels(picture: &Bitmap) -> f64 {
    colors(picture).iter().flat_map(|pixel| &pixel[..3]).collect::<BTreeSet<_>>().len() as f64
}

fn palette(context: &mut Context) -> Result<Outcome> {
    let hue = |place: Vec3| (place.y * 7.0 + Vec3::new(0.0, 2.1, 4.2)).map(|angle| 0.5 + 0.5 * angle.cos());
    let pale_at_the_right = |place: Vec3| hue(place).lerp(Vec3::ONE, place.x.clamp(0.0, 1.0)).extend(1.0).into();
    let rainbow = Geometry::sphere(balls::RADIUS, 96, 48).with_colors(pale_at_the_right);
    let shot = balls::shot_of(&rainbow, [Vec3::ONE, Vec3::splat(0.4)], Shading::Palette)?;
    let (mut outcome, picture, plain) = beside_lambert(context, &shot)?;
    let swatches: Vec<_> = colors(&picture).into_iter().map(linear).collect();
    let excess = |spot: Spot| {
        let wanted = linear(plain.pixels[spot.index]);
        let least = swatches.iter().map(|swatch| swatch.distance(wanted)).fold(f32::MAX, f32::min);
        linear(picture.pixels[spot.index]).distance(wanted) - least
    };
    outcome.measure("colours", swatches.len() as f64, Bound::Exactly(8.0));
    outcome.measure("colours under Lambert", colors(&plain).len() as f64, Bound::MoreThan(1000.0));
    // Both colours were rounded to bytes, each by up to 0.004 in a bright channel.
    let worst = balls::spots().map(excess).fold(0.0, f32::max);
    outcome.measure("how much nearer another swatch ever is", worst, Bound::AtMost(0.02));
    Ok(outcome)
}

fn is_ink(picture: &Bitmap, index: usize) -> bool {
    luminance(linear(picture.pixels[index])) < 0.05
}

fn ink_share(picture: &Bitmap, within: impl Fn(&Spot) -> bool) -> f64 {
    let spots = balls::spots().filter(&within);
    spots.clone().filter(|spot| is_ink(picture, spot.index)).count() as f64 / spots.count() as f64
}

/// The share of some ink that is ink again, `right` and `down` pixels on.
fn ink_repeats(picture: &Bitmap, within: impl Fn(&Spot) -> bool, [right, down]: [isize; 2]) -> f64 {
    let inked = balls::spots().filter(|spot| within(spot) && is_ink(picture, spot.index));
    let again = |spot: &Spot| is_ink(picture, spot.index.saturating_add_signed(down * WIDTH as isize + right));
    inked.clone().filter(again).count() as f64 / inked.count() as f64
}

fn halftone(context: &mut Context) -> Result<Outcome> {
    let (mut outcome, picture, _) = beside_lambert(context, &balls::shot(Shading::Halftone)?)?;
    outcome.measure("colours", colors(&picture).len() as f64, Bound::Exactly(2.0));
    let bands = [0.0..0.1, 0.15..0.3, 0.35..1.0];
    let [dark, middle, light] = bands.map(|band| ink_share(&picture, |spot| band.contains(&luminance(lambert(*spot)))));
    outcome.measure("ink on light areas", light, Bound::Between(0.05, 0.3));
    outcome.measure("more ink on middling ones", middle - light, Bound::MoreThan(0.1));
    outcome.measure("more again on dark ones", dark - middle, Bound::MoreThan(0.1));
    let lit = |spot: &Spot| spot.cosine() > 0.6;
    outcome.measure("ink that repeats a pitch away", ink_repeats(&picture, lit, [10, 0]), Bound::MoreThan(0.85));
    outcome.measure("ink that repeats half a pitch away", ink_repeats(&picture, lit, [5, 0]), Bound::AtMost(0.1));
    Ok(outcome)
}

fn hatch(context: &mut Context) -> Result<Outcome> {
    let (mut outcome, picture, _) = beside_lambert(context, &balls::shot(Shading::Crosshatch)?)?;
    let half_shade = |spot: &Spot| (0.26..0.49).contains(&spot.cosine());
    let shade = |spot: &Spot| spot.cosine() < 0.15;
    outcome.measure("ink in the light", ink_share(&picture, |spot| spot.cosine() > 0.57), Bound::Exactly(0.0));
    outcome.measure("ink in half shade", ink_share(&picture, half_shade), Bound::Between(0.23, 0.27));
    outcome.measure("ink in shade", ink_share(&picture, shade), Bound::Between(0.41, 0.47));
    let runs = |direction| ink_repeats(&picture, half_shade, direction);
    outcome.measure("ink in half shade that runs on, up to the right", runs([2, -2]), Bound::MoreThan(0.98));
    outcome.measure("that which runs on down to the right", runs([2, 2]), Bound::AtMost(0.05));
    outcome.measure("and in shade", ink_repeats(&picture, shade, [2, 2]), Bound::MoreThan(0.5));
    Ok(outcome)
}

fn dither(context: &mut Context) -> Result<Outcome> {
    let (mut outcome, picture, plain) = beside_lambert(context, &balls::shot(Shading::Dither)?)?;
    outcome.measure("levels among the channels", levels(&picture), Bound::Exactly(5.0));

    let mut cells = BTreeMap::<_, Vec<Spot>>::new();
    let width = WIDTH as usize;
    balls::spots()
        .for_each(|spot| cells.entry((spot.index % width / 4, spot.index / width / 4)).or_default().push(spot));
    let mean = |picture: &Bitmap, cell: &[Spot]| {
        cell.iter().map(|spot| linear(picture.pixels[spot.index])).sum::<Vec3>() / cell.len() as f32
    };
    let error = |cell: &Vec<Spot>| (mean(&picture, cell) - mean(&plain, cell)).abs().max_element();
    let worst = cells.values().filter(|cell| cell.len() == 16).map(error).fold(0.0, f32::max);
    // The widest gap between levels is 0.48, and a cell has 16 thresholds.
    outcome.measure("largest error in a 4×4 cell's mean", worst, Bound::AtMost(0.48 / 16.0 * 2.0));

    let unlit: BTreeSet<_> = balls::spots().filter(|spot| spot.cosine() < -0.02).map(|spot| spot.index).collect();
    let breaks = |step: usize| {
        let differs = |&&index: &&usize| picture.pixels[index] != picture.pixels[index + step];
        unlit.iter().filter(|&index| unlit.contains(&(index + step))).filter(differs).count() as f64
    };
    outcome.measure("pixels of even colour that differ four on", breaks(4) + breaks(4 * width), Bound::Exactly(0.0));
    outcome.measure("those that differ two on", breaks(2), Bound::MoreThan(64.0));
    Ok(outcome)
}
