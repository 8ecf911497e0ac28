//! Cameras.

use std::f32::consts::PI;

use super::json::{Camera, CameraType, Document, Orthographic, Perspective};
use super::report::{Warnings, malformed};
use crate::{Error, Lens};

/// Stands in for a near plane that is at or behind the eye.
const FALLBACK_NEAR: f32 = 0.01;

pub fn read(document: &Document, warnings: &mut Warnings) -> Result<Vec<Lens>, Error> {
    let lenses = document.cameras.iter().enumerate().map(|(i, camera)| match camera {
        Camera { kind: CameraType::Perspective, perspective: Some(lens), .. } => {
            perspective(lens, &format!("cameras[{i}].perspective"), warnings)
        }
        Camera { kind: CameraType::Orthographic, orthographic: Some(lens), .. } => {
            orthographic(lens, &format!("cameras[{i}].orthographic"), warnings)
        }
        Camera { kind, .. } => {
            let name = format!("{kind:?}").to_lowercase();
            Err(malformed(format_args!("cameras[{i}]"), format_args!("it lacks the {name} object that its type names")))
        }
    });
    lenses.collect()
}

fn perspective(lens: &Perspective, at: &str, warnings: &mut Warnings) -> Result<Lens, Error> {
    let vertical_fov = lens.yfov.0;
    let mut near = lens.znear.0;
    let mut far = lens.zfar.map(|far| far.0);
    if vertical_fov <= 0.0 || vertical_fov >= PI {
        return Err(malformed(
            format_args!("{at}.yfov"),
            format_args!("{vertical_fov} is not between 0 and π radians"),
        ));
    }
    if near <= 0.0 {
        warnings.add(format_args!("{at}.znear"), &format!("it is not positive, and was replaced by {FALLBACK_NEAR}"));
        near = FALLBACK_NEAR;
    }
    if far.take_if(|far| *far <= near).is_some() {
        warnings.add(format_args!("{at}.zfar"), "it is not beyond znear, and was read as infinite");
    }
    Ok(Lens::Perspective { vertical_fov, near, far, aspect: lens.aspect_ratio.and_then(|it| aspect(it.0)) })
}

fn orthographic(lens: &Orthographic, at: &str, warnings: &mut Warnings) -> Result<Lens, Error> {
    let near = warnings.clamp(lens.znear.0, 0.0, f32::MAX, format_args!("{at}.znear"));
    let far = lens.zfar.0;
    if far <= near {
        return Err(malformed(format_args!("{at}.zfar"), format_args!("{far} is not beyond znear, {near}")));
    }
    if lens.ymag.0 == 0.0 {
        return Err(malformed(format_args!("{at}.ymag"), "0 leaves the picture no height"));
    }
    if lens.ymag.0 < 0.0 {
        warnings.add(format_args!("{at}.ymag"), "its sign is ignored, so the picture is not flipped");
    }
    let aspect = lens.xmag.and_then(|xmag| aspect((xmag.0 / lens.ymag.0).abs()));
    Ok(Lens::Orthographic { half_height: lens.ymag.0.abs(), near, far, aspect })
}

/// Exporters write zero for a camera that takes the picture's aspect ratio.
fn aspect(width_over_height: f32) -> Option<f32> {
    Some(width_over_height).filter(|&it| it > 0.0 && it.is_finite())
}
