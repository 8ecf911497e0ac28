//! An open boat floats on toon water that stays out of it. It writes `water_mask.png` at frame 200.
//!
//! - `--harbour` masks several boats and a dock through a capture target, in place of one footprint.
//! - `--window` shows it moving.
//! - `--baseline` and `--validate` are those of the `dapple` command.

mod hull;
mod physics;
mod props;
mod sea;
#[cfg(test)]
mod tests;
mod waves;
mod window;

use dapple::{MaterialShader, Options, Renderer};

use sea::{Mode, Sea};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [960, 540];
const SAVED_FRAME: u32 = 200;

fn main() -> Result<()> {
    let (mut options, mut mode, mut in_window) = (Options::default(), Mode::Boat, false);
    for argument in std::env::args_os().skip(1) {
        match argument.to_str() {
            Some("--harbour") => mode = Mode::Harbour,
            Some("--window") => in_window = true,
            Some("--baseline") => options.device.baseline = true,
            Some("--validate") => options.device.validate = true,
            _ => return Err("usage: water_mask [--harbour] [--window] [--baseline] [--validate]".into()),
        }
    }
    let shader = MaterialShader::compile("water.glsl", sea::WATER_GLSL)?;
    let mut sea = Sea::new(Renderer::new(&options)?, shader, mode, SIZE)?;
    if in_window {
        return window::run(sea);
    }

    // No picture depends on those before it, so only the last is drawn.
    (0..SAVED_FRAME).for_each(|_| sea.physics.step());
    sea.renderer.view_mut(sea.view)?.samples = 3;
    sea.draw()?;
    sea.renderer.read_picture(sea.view)?.save("water_mask.png")?;
    println!("wrote water_mask.png");
    Ok(())
}
