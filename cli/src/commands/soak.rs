//! `dapple soak`.

use clap::{Args, value_parser};

use crate::{
    console,
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags},
    progress::Progress,
    stage::Stage,
};

const DEFAULTS: Defaults = Defaults { size: [1280, 720], samples: 1, animated: true };
const FRAMES_PER_SECOND: f32 = 60.0;

const EXAMPLES: &str = "\
Examples:
  dapple soak fixture:yard fixture:walker
  dapple soak level.glb --frames 1000000 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("aa", |arg| arg.help("Jittered samples averaged in each pixel, or spread over frames [default: none]")))]
#[command(mut_arg("lose_device_at", |arg| arg.hide(true)))]
pub struct Soak {
    /// How many frames to draw, rounded up to whole cycles of edits
    #[arg(long, value_name = "N", default_value = "100000", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(i64::from(dapple_bench::Soak::FEWEST_FRAMES)..=1_000_000_000))]
    frames: u32,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
}

impl Soak {
    pub fn run(self) -> Result<()> {
        if !self.scene.device.lose_device_at.is_empty() {
            return Err(Failure::Usage("soak loses the device by itself; leave out --lose-device-at".into()));
        }
        let progress = Progress::start("loading");
        let Stage { mut renderer, view, motion, placed, .. } = Stage::new(&self.scene, DEFAULTS, |_| Ok(()))?;
        motion.to_meter().fix_auto(&mut renderer)?;
        let models: Vec<_> = placed.iter().map(|&(model, _)| model).collect();
        let start = self.scene.animation.time.unwrap_or(0.0) as f32;
        let soak = dapple_bench::Soak::run(&mut renderer, view, &models, self.frames, |renderer, frame, drawn| {
            progress.set(format!("frame {drawn} of {}", self.frames));
            motion.go_to(renderer, start + frame as f32 / FRAMES_PER_SECOND)
        })?;
        drop(progress);

        let outcome = if soak.failures.is_empty() { Ok(()) } else { Err(Failure::Soak(soak.failures.join("; "))) };
        if self.json {
            console::conclude_json(console::versioned(Some("soak"), &soak), outcome)
        } else {
            console::print(&soak).and(outcome)
        }
    }
}
