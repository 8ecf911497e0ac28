//! `dapple render`.

use std::{ops::RangeInclusive, path::PathBuf};

use clap::Args;
use dapple::{DeviceInfo, DeviceKind};
use dapple_bench::{Device, Memory, Pages, Settings, Work};
use serde::Serialize;

use crate::{
    console,
    drill::{Drill, Recovery},
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags, settle_taa, values},
    output::{Capture, PictureFile, check_writable},
    progress::Progress,
    stage::Stage,
};

const EXAMPLES: &str = "\
Examples:
  dapple render fixture:hearth -o hearth.png
  dapple render chair.glb -o chair.exr --eye -1,1,2 --sun 1,-2,-1,3 --background 0,0,0,0
  dapple render walk.glb -o 'walk-{frame}.png' --frames 0..47 --fps 24";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Render {
    /// A .png (sRGB, straight alpha) or .exr (linear, premultiplied). {frame} becomes the frame's number, as in 0007
    #[arg(short, long, value_name = "OUT", value_parser = values::picture_file())]
    output: PictureFile,
    /// Write frames A to B, both included. Frame N shows --time + N / --fps
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = values::frame_range)]
    frames: Option<RangeInclusive<u32>>,
    /// Frames in a second
    #[arg(long, value_name = "N", default_value = "30", requires = "frames")]
    #[arg(allow_negative_numbers = true, value_parser = values::frame_rate)]
    fps: f64,
    /// Print what was written, and what it took, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Serialize)]
struct Receipt {
    models: Vec<String>,
    files: Vec<String>,
    statistics: Work,
    ledger: Memory,
    residency: Pages,
    recoveries: Vec<Recovery>,
    device: Device,
    settings: Settings,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let frames = self.frames.clone().unwrap_or(0..=0);
        let mut drill = Drill::new(&self.scene.device.lose_device_at, &frames)?;
        self.check_output(&frames)?;
        let defaults = Defaults { size: [1280, 720], samples: 8, animated: self.frames.is_some() };
        let progress = Progress::start("loading");
        let Stage { mut renderer, view, motion, models, lights, .. } = Stage::new(&self.scene, defaults, |_| Ok(()))?;
        settle_taa(renderer.view_mut(view)?);
        motion.to_meter().fix_auto(&mut renderer)?;
        if self.output.is_tone_mapped() {
            motion.to_meter().avoid_burning(&mut renderer, &self.scene, &models, &lights)?;
        }

        let (mut files, mut unsaved, mut is_coarse) = (Vec::new(), None, false);
        for frame in frames {
            progress.set(self.step(frame, renderer.device_info()));
            let seconds = self.scene.animation.time.unwrap_or(0.0) + f64::from(frame) / self.fps;
            if drill.loses_at(frame) {
                // Encoding is no part of the time to recover.
                files.extend(self.save(unsaved.take())?);
            }
            drill.begin(&mut renderer, frame);
            let drawing = motion.go_to(&mut renderer, seconds as f32).and_then(|()| renderer.render(view));
            // The frame before is encoded while the device draws this one.
            files.extend(self.save(unsaved.take())?);
            drawing?;
            unsaved = Some(self.output.of_frame(frame).capture(&mut renderer, view)?);
            drill.report_and_check_pages(&mut renderer)?;
            is_coarse = is_coarse || self.warn_if_coarse(frame, renderer.read_statistics(view)?.page_coarsening);
        }
        files.extend(self.save(unsaved)?);
        drop(progress);

        if !self.json {
            return Ok(());
        }
        let receipt = Receipt {
            models: self.scene.models.iter().map(ToString::to_string).collect(),
            files: files.iter().map(|path| path.display().to_string()).collect(),
            ledger: Memory::from(&renderer.ledger()),
            recoveries: drill.recoveries,
            statistics: renderer.read_statistics(view)?.into(),
            residency: renderer.residency().into(),
            device: renderer.device_info().into(),
            settings: Settings::new(renderer.view(view)?, &self.scene.renderer_options()),
        };
        console::print_json("render", receipt)
    }

    fn step(&self, frame: u32, device: &DeviceInfo) -> String {
        let which = self.frames.as_ref().map(|all| format!(" frame {frame} of {}..{}", all.start(), all.end()));
        let why_slow = if device.kind == DeviceKind::Software { " on a software device" } else { "" };
        format!("drawing{}{why_slow}", which.unwrap_or_default())
    }

    /// Returns whether it did.
    fn warn_if_coarse(&self, frame: u32, steps: u32) -> bool {
        if steps > 0 {
            let which = self.frames.as_ref().map_or("the picture".into(), |_| format!("frame {frame}"));
            console::warn(format_args!(
                "{which} is coarser than its models, by {steps} {}, since the pages that it needs do not fit (see --budget)",
                if steps == 1 { "octave" } else { "octaves" }
            ));
        }
        steps > 0
    }

    fn check_output(&self, frames: &RangeInclusive<u32>) -> Result<()> {
        let problem = match (self.frames.is_some(), self.output.is_sequence()) {
            (true, false) => "--frames needs {frame} in the output's name, as in -o 'f-{frame}.png'",
            (false, true) => "{frame} in the output's name needs --frames A..B",
            _ => {
                let ends = [*frames.start(), *frames.end()];
                return ends.into_iter().try_for_each(|frame| check_writable(&self.output.of_frame(frame).path));
            }
        };
        Err(Failure::Usage(problem.into()))
    }

    fn save(&self, capture: Option<Capture>) -> Result<Option<PathBuf>> {
        let Some(capture) = capture else { return Ok(None) };
        capture.save()?;
        if self.frames.is_some() {
            console::note(format_args!("wrote {}", capture.path.display()));
        }
        Ok(Some(capture.path))
    }
}
