//! What sets an instance or a surface apart: tints, emission and instance data against materials built that way; fades
//! and blending against arithmetic; a depth bias against the same surface with nothing to fight.

pub mod blending;
pub mod depth_bias;
pub mod fades;
pub mod tints;

use dapple::{Projection, View};
use glam::Vec3;

use crate::{Bitmap, reference::color, scenes::head_on};

const SIZE: [u32; 2] = [240, 150];

/// [`head_on`] at half the size, with 50 pixels to a unit at every depth.
fn parallel_view() -> View {
    let mut view = head_on();
    [view.width, view.height] = SIZE;
    view.camera.projection = Projection::Orthographic { half_height: 1.5 };
    view
}

/// The sum of pictures in linear light, each by its share.
fn mixed(pictures: &[(&Bitmap, f32)]) -> Bitmap {
    Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        color::pixel(pictures.iter().map(|(picture, share)| color::linear(picture.at(x, y)) * *share).sum::<Vec3>())
    })
}
