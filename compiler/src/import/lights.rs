//! The lights of `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use super::json::{Document, Light, LightType, Spot, floats};
use super::report::{Warnings, malformed};
use crate::{Error, LightKind, PunctualLight};

pub fn read(document: &Document, warnings: &mut Warnings) -> Result<Vec<PunctualLight>, Error> {
    let lights = document.extensions.lights.lights.iter().enumerate();
    lights.map(|(i, json)| light(json, &format!("extensions.KHR_lights_punctual.lights[{i}]"), warnings)).collect()
}

fn light(json: &Light, at: &str, warnings: &mut Warnings) -> Result<PunctualLight, Error> {
    let kind = match json.kind {
        LightType::Directional => LightKind::Sun,
        LightType::Point => LightKind::Point,
        LightType::Spot => spot(&json.spot, at, warnings)?,
    };
    let color = warnings.clamp_color(floats(json.color, [1.0; 3]), format_args!("{at}.color"));
    let intensity = warnings.clamp(json.intensity.map_or(1.0, |x| x.0), 0.0, f32::MAX, format_args!("{at}.intensity"));
    let mut range = json.range.map(|range| range.0);
    if range.take_if(|range| *range <= 0.0).is_some() {
        warnings.add(format_args!("{at}.range"), "it is not positive, and was read as infinite");
    }
    Ok(PunctualLight { name: json.name.clone().unwrap_or_default(), kind, color, intensity, range })
}

fn spot(json: &Spot, at: &str, warnings: &mut Warnings) -> Result<LightKind, Error> {
    let inner = json.inner_cone_angle.map_or(0.0, |x| x.0);
    let outer = json.outer_cone_angle.map_or(FRAC_PI_4, |x| x.0);
    let outer_place = format!("{at}.spot.outerConeAngle");
    if outer <= 0.0 {
        return Err(malformed(outer_place, format_args!("{outer} is not positive")));
    }
    let outer_angle = warnings.clamp(outer, 0.0, FRAC_PI_2, outer_place);
    let inner_angle = warnings.clamp(inner, 0.0, outer_angle, format_args!("{at}.spot.innerConeAngle"));
    Ok(LightKind::Spot { inner_angle, outer_angle })
}
