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

use dapple::{MaterialShader, Options, Renderer, WindowId};
use dapple_examples::{Demo, Result, run_in_window};
use winit::event_loop::EventLoop;

use sea::{Mode, Sea};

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
    let mut sea = Sea::new(Renderer::new(&options)?, shader, mode, Sea::SIZE)?;
    if in_window {
        return run_in_window(EventLoop::new()?, sea);
    }

    // No picture depends on those before it, so only the last is drawn.
    (0..SAVED_FRAME).for_each(|_| sea.physics.step());
    sea.renderer.view_mut(sea.view)?.samples = 3;
    sea.draw()?;
    sea.renderer.read_picture(sea.view)?.save("water_mask.png")?;
    println!("wrote water_mask.png");
    Ok(())
}

impl Demo for Sea {
    const TITLE: &str = "Water";
    const SIZE: [u32; 2] = [960, 540];
    const STEP_SECONDS: f32 = physics::STEP_SECONDS;

    fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn step(&mut self) -> Result<()> {
        self.physics.step();
        Ok(())
    }

    fn show(&mut self, window: WindowId, size: [u32; 2]) -> Result<()> {
        let view = self.renderer.view_mut(self.view)?;
        [view.width, view.height] = size;
        self.draw()?;
        self.renderer.present(self.view, window)?;
        Ok(())
    }
}
