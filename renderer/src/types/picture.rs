//! What is read back. Rows run from the top.

use glam::Vec2;

use crate::{NormalPicture, ObjectPicture};

/// Eight bits a channel. A view's picture is tone-mapped sRGB with straight alpha.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}

/// A view's light after exposure and before tone mapping, over its background.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct LinearPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha, premultiplied, to the precision of half floats.
    pub pixels: Vec<[f32; 4]>,
}

/// How far along the view each pixel's surface is, in the last sample drawn.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct DepthPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// In the world's units, and infinite where there is only background.
    pub pixels: Vec<f32>,
}

/// How each pixel's opaque surface, or the sky, has moved since the view's frame before, in the last sample drawn.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct MotionPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// From where a point is to where it was, in pixels right and down, to the precision of half floats. Neither
    /// frame's jitter is in it. All are zero in a view's first frame, and after a loss, a resize or
    /// [`reset_history`](crate::Renderer::reset_history).
    pub pixels: Vec<Vec2>,
}

macro_rules! debug_as_size {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({}x{})", stringify!($name), self.width, self.height)
            }
        }
    )*};
}
debug_as_size!(Picture, LinearPicture, DepthPicture, MotionPicture, NormalPicture, ObjectPicture);
