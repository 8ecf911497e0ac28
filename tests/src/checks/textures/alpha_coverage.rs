//! What coverage-preserving mips promise: a mask neither thins with distance nor shows its hidden colour.

use dapple_fixtures::{Geometry, Glb, Map, Material};
use glam::{Vec2, Vec3, Vec4};

use super::mips::{MASK, read_levels};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{PIXELS_PER_UNIT, head_on, model_with_images, noise},
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("two-cutoffs", ONCE, "Each level of one image keeps the share that passes each of two cutoffs.", two_cutoffs),
    Case("hidden-color-near", BOTH, "Filtering a magnified mask shows no rim of hidden colour.", hidden_color_near),
    Case("hidden-color-far", BOTH, "No level of a mask shows hidden colour.", hidden_color_far),
    Case("distant-coverage", BOTH, "A mask covers as much of the picture from afar as from near by.", distant_coverage),
];

pub const GREEN: [u8; 4] = [40, 180, 60, 255];
pub const MAGENTA: [u8; 4] = [255, 0, 255, 0];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// Small soft-edged leaves on hidden magenta, one in each 8×8 texels.
pub fn foliage(width: u32, height: u32) -> Bitmap {
    Bitmap::from_fn(width, height, |x, y| {
        let [across, down, size, _] = noise(7, x / 8, y / 8).map(|byte| f32::from(byte) / 255.0);
        let distance = Vec2::new((x % 8) as f32, (y % 8) as f32).distance(Vec2::new(across, down) * 3.0 + 2.0);
        let alpha = ((1.5 + 1.5 * size - distance) * 0.6 + 0.5).clamp(0.0, 1.0);
        if alpha == 0.0 { MAGENTA } else { [GREEN[0], GREEN[1], GREEN[2], (alpha * 255.0) as u8] }
    })
}

fn passes(texel: [u8; 4], cutoff: f32) -> bool {
    f32::from(texel[3]) / 255.0 >= cutoff
}

fn share_passing(image: &Bitmap, cutoff: f32) -> f64 {
    image.count(|texel| passes(texel, cutoff)) as f64 / image.pixels.len() as f64
}

/// The image at the size of `level`, with no filter.
fn point_sampled(image: &Bitmap, level: &Bitmap) -> Bitmap {
    let nearest = |index: u32, count: u32, finer_count: u32| (2 * index + 1) * finer_count / (2 * count);
    Bitmap::from_fn(level.width, level.height, |x, y| {
        image.at(nearest(x, level.width, image.width), nearest(y, level.height, image.height))
    })
}

fn two_cutoffs(context: &mut Context) -> Result<Outcome> {
    const CUTOFFS: [f32; 2] = [0.25, 0.8];
    let mut outcome = Outcome::default();
    for image in [foliage(128, 128), foliage(151, 91)] {
        let uses = CUTOFFS.map(|cutoff| (&image, MASK.with_cutoff(cutoff)));
        let kept = read_levels(context, Setup::Default, &uses)?;
        let averaged = read_levels(context, Setup::AverageMips, &uses)?;
        for ((cutoff, kept), averaged) in CUTOFFS.into_iter().zip(kept).zip(averaged) {
            let name = format!("{}-wide-at-{}", image.width, (cutoff * 100.0).round());
            let share = share_passing(&image, cutoff);
            // Rounding to whole texels is allowed for.
            let worst_miss = |levels: &[Bitmap]| {
                let miss =
                    |level: &Bitmap| (share_passing(level, cutoff) - share).abs() - 1.0 / level.pixels.len() as f64;
                levels.iter().map(miss).fold(0.0, f64::max)
            };
            outcome.measure(format!("{name}: worst change of the share"), worst_miss(&kept), Bound::AtMost(0.005));
            outcome.measure(format!("{name}: the control's"), worst_miss(&averaged), Bound::MoreThan(0.05));

            let shown = |levels: &[Bitmap]| {
                let cut =
                    |level: &Bitmap| level.map(|t| if passes(t, cutoff) { [t[0], t[1], t[2], 255] } else { BLACK });
                Bitmap::sheet(&[levels.iter().map(cut).collect()])
            };
            let (picture, control) = (shown(&kept), shown(&averaged));
            let strays = picture.count(|texel| texel != BLACK && (0..3).any(|c| texel[c].abs_diff(GREEN[c]) > 1));
            outcome.measure(format!("{name}: passing texels of another colour"), strays as f64, Bound::Exactly(0.0));
            let first = [&kept[..kept.len().min(1)], std::slice::from_ref(&image)].map(shown);
            outcome.compare(&format!("{name}-level-0"), Rule::IDENTICAL, &first[0], &first[1], None);
            let point_sampled: Vec<_> = kept.iter().map(|level| point_sampled(&image, level)).collect();
            outcome.compare(&name, Rule::Shown, &picture, &shown(&point_sampled), Some(&control));
        }
    }
    Ok(outcome)
}

fn masked(geometry: &Geometry, image: &Bitmap) -> Glb {
    model_with_images(geometry, |glb| {
        Material::default().unlit().mask(0.5).base_color_map(Map::new(glb.image(&image.image())))
    })
}

fn on_black(glb: Glb) -> Result<Shot> {
    let mut view = head_on();
    view.background = Vec4::W;
    Shot::new(view).with(glb)
}

/// Between a hidden and a visible texel, alpha crosses the cutoff half way.
fn hidden_color_near(context: &mut Context) -> Result<Outcome> {
    let visible = |stripe: u32| b"#.##...#"[stripe as usize] == b'#';
    let stripes = Bitmap::from_fn(8, 8, |x, _| if visible(x) { GREEN } else { MAGENTA });
    let size = Vec2::new(WIDTH as f32, HEIGHT as f32) / PIXELS_PER_UNIT;
    let shot = on_black(masked(&Geometry::quad(size.x, size.y).map_uvs(|uv| uv * Vec2::new(3.0, 1.0)), &stripes))?;
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, _| if visible(x * 24 / WIDTH % 8) { GREEN } else { BLACK });
    let control = context.stage(Setup::AverageMips, &shot)?.draw()?;
    Ok(Outcome::of(Rule::STRICT, &context.draw(&shot)?.color, &reference, &control.color))
}

/// A plane that runs to the horizon reads every level. The reference paints what it covers in the visible colour.
fn hidden_color_far(context: &mut Context) -> Result<Outcome> {
    let plane = Geometry::surface(1, 1, |uv| Vec3::new((uv.x - 0.5) * 200.0, -1.0, 3.0 - (1.0 - uv.y) * 200.0));
    let shot = on_black(masked(&plane.map_uvs(|uv| uv * 60.0), &foliage(128, 128)))?;
    let picture = context.draw(&shot)?.color;
    let control = context.stage(Setup::AverageMips, &shot)?.draw()?.color;
    let is_stray = |pixel: [u8; 4]| pixel != BLACK && (0..3).any(|c| pixel[c].abs_diff(GREEN[c]) > 1);
    let reference = picture.map(|pixel| if pixel == BLACK { BLACK } else { GREEN });
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &reference, &control);
    outcome.measure("pixels covered", picture.count(|pixel| pixel != BLACK) as f64, Bound::MoreThan(10_000.0));
    outcome.measure("the control's pixels of another colour", control.count(is_stray) as f64, Bound::MoreThan(64.0));
    Ok(outcome)
}

/// Bands of foliage at more and more texels to a pixel, against the share of level 0 that passes.
fn distant_coverage(context: &mut Context) -> Result<Outcome> {
    const TEXELS_PER_PIXEL: [f32; 6] = [0.7, 1.9, 3.1, 4.3, 8.7, 15.3];
    const BAND: u32 = WIDTH / TEXELS_PER_PIXEL.len() as u32;
    let image = foliage(256, 256);
    let size = Vec2::new(BAND as f32, HEIGHT as f32);
    let band = |(index, density): (usize, f32)| {
        let left = (index as f32 + 0.5) * size.x - WIDTH as f32 / 2.0;
        let quad = Geometry::quad(size.x, size.y).translated(Vec3::X * left).scaled(Vec3::splat(1.0 / PIXELS_PER_UNIT));
        quad.map_uvs(|uv| uv * size * density / 256.0)
    };
    let shot = on_black(masked(&TEXELS_PER_PIXEL.into_iter().enumerate().map(band).collect(), &image))?;
    let picture = context.draw(&shot)?.color;
    let control = context.stage(Setup::AverageMips, &shot)?.draw()?.color;
    let point_sampled = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        let texel = (Vec2::new((x % BAND) as f32, y as f32) + 0.5) * TEXELS_PER_PIXEL[(x / BAND) as usize];
        if passes(image.at(texel.x as u32 % 256, texel.y as u32 % 256), 0.5) { GREEN } else { BLACK }
    });

    let mut outcome = Outcome::of(Rule::Shown, &picture, &point_sampled, &control);
    let kept = |picture: &Bitmap, band: u32| {
        let covered = (0..BAND * HEIGHT).filter(|i| picture.at(band * BAND + i % BAND, i / BAND) != BLACK).count();
        covered as f64 / f64::from(BAND * HEIGHT) / share_passing(&image, 0.5)
    };
    for (band, density) in (0..).zip(TEXELS_PER_PIXEL) {
        let name = format!("coverage at {density} texels a pixel, over level 0's");
        outcome.measure(name, kept(&picture, band), Bound::Between(0.75, 1.25));
    }
    outcome.measure("the control's, in the furthest band", kept(&control, 5), Bound::AtMost(0.25));
    Ok(outcome)
}
