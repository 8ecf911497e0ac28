//! Tone-maps the view's colour, lays it over the background, and encodes it as sRGB.

use dapple_shaders::{
    Program,
    limits::IMAGE_TILE,
    shared::{TONEMAP_ACES, TONEMAP_AGX, TONEMAP_NEUTRAL, TONEMAP_NONE, TonemapPass},
};

use crate::{Result, Tonemap, features::Frame, gpu::Commands};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let tonemap = match frame.view.tonemap {
        Tonemap::Neutral => TONEMAP_NEUTRAL,
        Tonemap::Aces => TONEMAP_ACES,
        Tonemap::Agx => TONEMAP_AGX,
        Tonemap::None => TONEMAP_NONE,
    };
    let push = TonemapPass { background: frame.view.premultiplied_background().into(), tonemap };
    let mut pass = commands.pass("tone map");
    pass.read_image(&frame.targets.color);
    pass.write_image(&frame.targets.picture);
    pass.dispatch(Program::TONEMAP, &[&frame.targets.set], &push, frame.tiles(IMAGE_TILE))
}
