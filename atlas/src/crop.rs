//! The rectangle that is cut from every frame.

use std::fmt;

use dapple::glam::{UVec2, Vec2};
use serde::Serialize;

use crate::{Error, Result};

const SIZE: UVec2 = UVec2::new(Crop::WIDTH, Crop::HEIGHT);

/// A rectangle inside a picture, in pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Crop {
    pub(crate) x: u32,
    pub(crate) y: u32,
    width: u32,
    height: u32,
}

impl Crop {
    /// In pixels.
    pub const WIDTH: u32 = 330;
    /// In pixels.
    pub const HEIGHT: u32 = 450;

    /// The crop with this top left corner, if a picture of this size holds it.
    pub fn at(corner: [u32; 2], picture: [u32; 2]) -> Result<Self> {
        let last = last_corner(picture)?;
        if UVec2::from(corner).cmpgt(last).any() {
            return Err(Error::CropOutside { corner, last: last.into() });
        }
        Ok(Self { x: corner[0], y: corner[1], width: Self::WIDTH, height: Self::HEIGHT })
    }

    /// About the middle of what the picture shows of a box of pixels; without one, about the picture's own.
    pub(crate) fn around(focus: Option<[Vec2; 2]>, picture: [u32; 2]) -> Result<Self> {
        let whole = UVec2::from(picture).as_vec2();
        let [min, max] = focus.unwrap_or([Vec2::ZERO, whole]).map(|corner| corner.max(Vec2::ZERO).min(whole));
        let corner = (min.midpoint(max) - SIZE.as_vec2() / 2.0).round().as_uvec2();
        Self::at(corner.min(last_corner(picture)?).into(), picture)
    }

    pub(crate) fn holds(&self, [min, max]: [Vec2; 2]) -> bool {
        let corner = UVec2::new(self.x, self.y);
        min.cmpge(corner.as_vec2()).all() && max.cmple((corner + SIZE).as_vec2()).all()
    }
}

fn last_corner(picture: [u32; 2]) -> Result<UVec2> {
    UVec2::from(picture).checked_sub(SIZE).ok_or(Error::PictureTooSmall(picture))
}

impl fmt::Display for Crop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{} at {},{}", self.width, self.height, self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(min: [f32; 2], max: [f32; 2]) -> [u32; 2] {
        let crop = Crop::around(Some([min.into(), max.into()]), [1000, 600]).unwrap();
        [crop.x, crop.y]
    }

    #[test]
    fn a_crop_is_centred_on_what_shows_and_stays_in_the_picture() {
        assert_eq!(around([400.0, 200.0], [500.0, 400.0]), [285, 75]);
        assert_eq!(around([-5000.0, 0.0], [600.0, 600.0]), [135, 75]);
        assert_eq!(around([2000.0, -90.0], [3000.0, -10.0]), [670, 0]);
        assert_eq!(around([f32::NAN; 2], [f32::INFINITY; 2]), [335, 75]);
    }

    #[test]
    fn a_crop_may_touch_the_edge_but_not_pass_it() {
        assert!(Crop::at([10, 0], [340, 450]).is_ok());
        assert!(matches!(Crop::at([11, 0], [340, 450]), Err(Error::CropOutside { last: [10, 0], .. })));
        assert!(matches!(Crop::at([0, u32::MAX], [340, 450]), Err(Error::CropOutside { .. })));
        assert!(matches!(Crop::at([0, 0], [340, 449]), Err(Error::PictureTooSmall(_))));
    }
}
