//! The values of flags. Ranges are checked here, so that a bad one is a usage error before anything is loaded.

use std::{ops::RangeInclusive, time::Duration};

use clap::builder::{OsStringValueParser, PathBufValueParser, PossibleValuesParser, TypedValueParser};
use dapple::{
    DebugView, Fog, Light, Mips, Raster, Tonemap, View,
    compiler::Profile,
    glam::{DVec3, Vec3, Vec4},
};

use super::{Antialiasing, Background, PointLight};
use crate::{output::PictureFile, source::Source};

type Parsed<T> = Result<T, String>;

const DEFAULT_SUN_LUX: f32 = 3.0;
const MAX_SIDE: u32 = dapple::View::MAX_SIDE;

fn expected<T>(value: Option<T>, what: &str) -> Parsed<T> {
    value.ok_or_else(|| format!("expected {what}"))
}

fn number(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

/// Empty unless every one is a finite number.
fn numbers(text: &str) -> Vec<f32> {
    text.split(',').map(number).collect::<Option<_>>().unwrap_or_default()
}

pub fn amount(text: &str) -> Parsed<f32> {
    expected(number(text).filter(|&amount| amount >= 0.0), "a number, 0 or more")
}

pub fn exposure(text: &str) -> Parsed<super::Exposure> {
    let fixed = || amount(text).ok().map(super::Exposure::Fixed);
    expected((text == "auto").then_some(super::Exposure::Auto).or_else(fixed), "a number, 0 or more; or auto")
}

pub fn positive(text: &str) -> Parsed<f32> {
    expected(number(text).filter(|&number| number > 0.0), "a number above 0")
}

/// In double precision, so that a frame's time is rounded only once.
pub fn seconds(text: &str) -> Parsed<f64> {
    expected(text.parse().ok().filter(|&seconds: &f64| (seconds as f32).is_finite()), "a number of seconds")
}

pub fn duration(text: &str) -> Parsed<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    expected(duration.filter(|duration| !duration.is_zero()), "a number of seconds above 0")
}

pub fn frame_rate(text: &str) -> Parsed<f64> {
    expected(text.parse().ok().filter(|rate| (0.001..=1e6).contains(rate)), "a number from 0.001 to 1000000")
}

/// From degrees to radians.
pub fn field_of_view(text: &str) -> Parsed<f32> {
    let degrees = number(text).filter(|degrees| (0.001..=179.9).contains(degrees));
    expected(degrees.map(f32::to_radians), "degrees, from 0.001 to 179.9")
}

/// From degrees to radians.
pub fn angle(text: &str) -> Parsed<f32> {
    let degrees = <[f32; 1]>::try_from(numbers(text)).ok();
    expected(degrees.map(|[degrees]| degrees.to_radians()), "a number of degrees")
}

/// The first three numbers, with all their digits.
fn place(text: &str) -> Option<DVec3> {
    let mut numbers = text.split(',').map(|number| number.trim().parse().ok());
    Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}

pub fn vector(text: &str) -> Parsed<DVec3> {
    expected(place(text).filter(|_| numbers(text).len() == 3), "three numbers, as in -1,2,3.5")
}

pub fn sun(text: &str) -> Parsed<Light> {
    let sun = match numbers(text)[..] {
        [x, y, z] => Some(Light::sun(Vec3::new(x, y, z), DEFAULT_SUN_LUX)),
        [x, y, z, lux] if lux >= 0.0 => Some(Light::sun(Vec3::new(x, y, z), lux)),
        _ => None,
    };
    let sun = sun.filter(|sun| sun.direction != Vec3::ZERO);
    expected(sun, "a direction other than 0,0,0 and perhaps lux (0 or more), as in -1,-2,-1,3")
}

pub fn sun_angle(text: &str) -> Parsed<f32> {
    expected(number(text).filter(|degrees| (0.0..=90.0).contains(degrees)), "degrees, from 0 to 90")
}

pub fn rectangle(text: &str) -> Parsed<PointLight> {
    let light = match numbers(text)[..] {
        [x, y, z, dx, dy, dz, width, height, nits] if width > 0.0 && height > 0.0 && nits >= 0.0 => {
            Some(Light::rectangle(Vec3::new(x, y, z), Vec3::new(dx, dy, dz), [width, height].into(), nits))
        }
        _ => None,
    };
    let light = light.filter(|light| light.direction != Vec3::ZERO).zip(place(text));
    let light = light.map(|(light, place)| PointLight { place, light });
    expected(light, "a centre, a direction, a width and a height (above 0) and nits, as in 0,3,0,0,-1,0,2,1,10")
}

pub fn point(text: &str) -> Parsed<PointLight> {
    let light = match numbers(text)[..] {
        [x, y, z, candela] => Some(Light::point(Vec3::new(x, y, z), candela)),
        [x, y, z, candela, range] if range > 0.0 => Some(Light::point(Vec3::new(x, y, z), candela).with_range(range)),
        _ => None,
    };
    let light = light.filter(|light| light.intensity >= 0.0).zip(place(text));
    let light = light.map(|(light, place)| PointLight { place, light });
    expected(light, "a position, candela (0 or more) and perhaps a range (above 0), as in 0,2,1,20")
}

pub fn background(text: &str) -> Parsed<Background> {
    if text.trim().eq_ignore_ascii_case("sky") {
        return Ok(Background::Sky);
    }
    if text.trim().eq_ignore_ascii_case("env") {
        return Ok(Background::Environment);
    }
    let color = match numbers(text)[..] {
        [r, g, b] => Some(Vec4::new(r, g, b, 1.0)),
        [r, g, b, a] => Some(Vec4::new(r, g, b, a)),
        _ => None,
    };
    let color = color.filter(|color| color.min_element() >= 0.0 && color.w <= 1.0).map(Background::Color);
    expected(color, "sky, env, or R,G,B or R,G,B,A: a linear colour, each 0 or more, with alpha from 0 to 1")
}

pub fn fog(text: &str) -> Parsed<Fog> {
    let fog = match numbers(text)[..] {
        [density] => Some(Fog::new(density)),
        [density, r, g, b] => Some(Fog::new(density).with_color(Vec3::new(r, g, b))),
        _ => None,
    };
    let fog = fog.filter(|fog| fog.density >= 0.0 && fog.color.min_element() >= 0.0);
    expected(fog, "a density for each metre and perhaps a linear colour, all 0 or more, as in 0.02,0.6,0.7,0.8")
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    expected(size, &format!("a width and a height, each from 1 to {}, as in 1280x720", MAX_SIDE))
}

pub fn pixel(text: &str) -> Parsed<[u32; 2]> {
    let pixel = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    expected(pixel, "a column and a row, counting from 0 at the top left, as in 475,135")
}

pub fn antialiasing(text: &str) -> Parsed<Antialiasing> {
    if text == "taa" {
        return Ok(Antialiasing::Temporal);
    }
    let samples = if text == "none" { Some(1) } else { text.parse().ok() };
    let samples = samples.filter(|samples| (1..=View::MAX_SAMPLES).contains(samples)).map(Antialiasing::Samples);
    expected(samples, &format!("none, taa, or a number of samples from 1 to {}", View::MAX_SAMPLES))
}

pub fn raster(text: &str) -> Parsed<Raster> {
    let raster = match text {
        "auto" => Some(Raster::Auto),
        "compute" => Some(Raster::Compute),
        "fixed" => Some(Raster::Fixed),
        pixels => pixels.parse().ok().map(Raster::SplitAt),
    };
    expected(raster, "auto, compute, fixed, or a whole number of pixels")
}

/// Both ends are included.
pub fn frame_range(text: &str) -> Parsed<RangeInclusive<u32>> {
    let range = text.split_once("..").and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?));
    expected(range.filter(|range| !range.is_empty()), "the first frame and the last, counting from 0, as in 0..59")
}

pub fn frame_or_range(text: &str) -> Parsed<RangeInclusive<u32>> {
    let frames = text.parse().ok().map(|frame| frame..=frame).or_else(|| frame_range(text).ok());
    expected(frames, "a frame, counting from 0, or several, as in 2,5 or 0..59")
}

pub fn model() -> impl TypedValueParser<Value = Source> {
    OsStringValueParser::new().try_map(Source::parse)
}

pub fn profile() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::ALL.iter().map(|profile| profile.name())).try_map(|name| name.parse::<Profile>())
}

pub fn picture_file() -> impl TypedValueParser<Value = PictureFile> {
    PathBufValueParser::new().try_map(PictureFile::parse)
}

pub const TONEMAPS: &[(&str, Tonemap)] =
    &[("neutral", Tonemap::Neutral), ("aces", Tonemap::Aces), ("agx", Tonemap::Agx), ("none", Tonemap::None)];

pub fn tonemap() -> impl TypedValueParser<Value = Tonemap> {
    one_of(TONEMAPS)
}

pub fn debug_view() -> impl TypedValueParser<Value = DebugView> {
    one_of(&[
        ("clusters", DebugView::Clusters),
        ("cascades", DebugView::Cascades),
        ("rasterisers", DebugView::Rasterisers),
        ("levels", DebugView::Levels),
    ])
}

pub fn lod(text: &str) -> Parsed<f32> {
    let pixels = text.trim().parse().ok().filter(|pixels| (0.0..=View::MAX_LOD).contains(pixels));
    expected(pixels, &format!("a number of pixels from 0 to {}", View::MAX_LOD))
}

pub fn mips() -> impl TypedValueParser<Value = Mips> {
    one_of(&[("coverage", Mips::Coverage), ("average", Mips::Average)])
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|chosen| {
        expected(choices.iter().find(|(name, _)| *name == chosen).map(|&(_, value)| value), "a listed name")
    })
}
