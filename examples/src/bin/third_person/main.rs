//! A level that a game drives. A knight walks round a field, with his feet placed by IK on ground that is being dug,
//! and a sword in his hand. Two teams look on, and ruins come and go around him.
//!
//! It runs in a window. With `--headless`, or where there is no display, it writes `third_person.png` and exits.
//! `--baseline` and `--validate` are those of the `dapple` command.

mod crowd;
mod effects;
mod game;
mod ground;
mod hero;
mod ik;
mod level;
mod screen;

use dapple::{Options, Renderer};
use dapple_examples::{Demo, Result, run_in_window};
use winit::event_loop::EventLoop;

use game::Game;

const BUDGET_BYTES: u64 = 1 << 30;
const SAVED_STEP: u32 = 745;
/// Enough for TAA to smooth the picture.
const DRAWN_STEPS: u32 = 8;

fn main() -> Result {
    let (mut options, mut is_headless) = (Options::default().with_budget(BUDGET_BYTES), false);
    for argument in std::env::args_os().skip(1) {
        match argument.to_str() {
            Some("--headless") => is_headless = true,
            Some("--baseline") => options.device.baseline = true,
            Some("--validate") => options.device.validate = true,
            _ => return Err("usage: third_person [--headless] [--baseline] [--validate]".into()),
        }
    }
    let game = Game::new(Renderer::new(&options)?)?;
    match (!is_headless).then(EventLoop::new) {
        Some(Ok(events)) => run_in_window(events, game),
        _ => save_a_moment(game),
    }
}

fn save_a_moment(mut game: Game) -> Result {
    (DRAWN_STEPS..SAVED_STEP).try_for_each(|_| game.step())?;
    // A drill: all that the game has done so far comes back by itself.
    game.renderer.lose_device();
    for _ in 0..DRAWN_STEPS {
        game.step()?;
        game.draw(Game::SIZE)?;
    }
    game.renderer.read_composition(&game.screen.composition)?.save("third_person.png")?;
    println!("wrote third_person.png\n{game}");
    Ok(())
}
