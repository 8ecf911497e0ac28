//! `dapple bench`.

use std::{num::NonZeroU32, time::Instant};

use clap::{Args, builder::TypedValueParser, value_parser};
use dapple::{DeviceInfo, DeviceKind, Renderer};
use dapple_bench::{Report, looping_time, measure};
use serde::Serialize;

use crate::{
    console,
    drill::{Drill, Recovery},
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags, values},
    output::{PictureFile, check_writable},
    stage::Stage,
};

const DEFAULTS: Defaults = Defaults { size: [1920, 1080], samples: 1, animated: true };

const EXAMPLES: &str = "\
Examples:
  dapple bench fixture:grove
  dapple bench level.glb --frames 600 --raster fixed --json -o last.png";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Bench {
    /// How many frames to time. They are 1/60 s apart, and the animation loops
    #[arg(long, value_name = "N", default_value = "120", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000).try_map(NonZeroU32::try_from))]
    frames: NonZeroU32,
    /// Write the last timed frame, as a .png or .exr
    #[arg(short, long, value_name = "OUT", value_parser = values::picture_file())]
    output: Option<PictureFile>,
    /// Time even a software device, such as lavapipe
    #[arg(long)]
    allow_software: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Serialize)]
struct Labelled<'a> {
    models: Vec<String>,
    animation: Option<&'a str>,
    start_seconds: f64,
    loop_seconds: f32,
    #[serde(flatten)]
    report: Report,
    recoveries: Vec<Recovery>,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let last = self.frames.get() - 1;
        let mut drill = Drill::new(&self.scene.device.lose_device_at, &(0..=last))?;
        self.output.iter().try_for_each(|output| check_writable(&output.path))?;
        let started = Instant::now();
        let Stage { mut renderer, view, motion } = Stage::new(&self.scene, DEFAULTS, |device| self.admit(device))?;

        let (start_seconds, loop_seconds) = (self.scene.animation.time.unwrap_or(0.0), motion.playing.duration);
        let advance =
            |renderer: &mut Renderer, frame| motion.go_to(renderer, looping_time(frame, start_seconds, loop_seconds));
        let timings = measure(&mut renderer, view, self.frames, started, advance)?;
        let report = Report::new(timings, &mut renderer, view, &self.scene.renderer_options())?;
        drill.report(&mut renderer);

        // The drill has a run of its own, so that it spoils no timing.
        for frame in drill.first_loss().into_iter().flat_map(|first| first..=last) {
            drill.begin(&mut renderer, frame);
            advance(&mut renderer, frame.into())?;
            renderer.render(view)?;
            renderer.wait()?;
            drill.report(&mut renderer);
        }
        if let Some(output) = self.output {
            output.capture(&mut renderer, view)?.save()?;
            drill.report(&mut renderer);
        }

        let models: Vec<_> = self.scene.models.iter().map(ToString::to_string).collect();
        if self.json {
            let animation = self.scene.animation.animation.as_deref();
            let recoveries = drill.recoveries;
            console::print_json(
                "bench",
                Labelled { models, animation, start_seconds, loop_seconds, report, recoveries },
            )
        } else {
            console::print(format_args!("Scene     {}\n{report}", models.join(", ")))
        }
    }

    fn admit(&self, device: &DeviceInfo) -> Result<()> {
        if device.kind == DeviceKind::Software && !self.allow_software {
            return Err(Failure::SoftwareDevice(device.name.clone()));
        }
        Ok(())
    }
}
