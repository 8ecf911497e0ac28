//! `dapple bench --flight`.

use std::{
    fmt::{self, Display, Formatter},
    num::NonZeroU32,
    time::{Duration, Instant},
};

use clap::Args;
use dapple::Renderer;
use dapple_bench::{Flight, FlightPlan, looping_time};
use serde::Serialize;

use super::{Bench, Session};
use crate::{
    drill::{Drill, Recovery},
    failure::Result,
    flags::values,
    stage::Stage,
};

const FRAMES: NonZeroU32 = NonZeroU32::new(1200).unwrap();
/// A flight is one run, which is live, and has a report of its own.
const NOT_WITH_FLIGHT: [&str; 7] = ["edits", "rounds", "rasters", "compare", "trace", "streaming", "lose_device_at"];

#[derive(Args)]
#[command(next_help_heading = "Flight")]
pub struct FlightFlags {
    /// Fly through a MODEL as a game would, with a few cuts, and time every frame while pages stream in
    #[arg(long, requires = "models", conflicts_with_all = NOT_WITH_FLIGHT)]
    pub flight: bool,
    /// The most frames that a flight draws in a second. 0 does not pace them
    #[arg(long, value_name = "N", default_value = "60", requires = "flight")]
    #[arg(allow_negative_numbers = true, value_parser = pace)]
    fps: Duration,
    /// How far it flies in 60 frames [default: twice the camera's height above the ground]
    #[arg(long, value_name = "METRES", requires = "flight")]
    #[arg(allow_negative_numbers = true, value_parser = values::positive)]
    speed: Option<f32>,
}

/// From frames in a second to the time between them.
fn pace(text: &str) -> Result<Duration, String> {
    if text.parse() == Ok(0.0) {
        return Ok(Duration::ZERO);
    }
    values::frame_rate(text).map(|rate| Duration::from_secs_f64(1.0 / rate)).map_err(|expected| expected + ", or 0")
}

#[derive(Serialize)]
pub struct Flown {
    models: Vec<String>,
    recoveries: Vec<Recovery>,
    #[serde(flatten)]
    flight: Flight,
}

impl Bench {
    pub(super) fn fly(&self, session: &Session) -> Result<Flown> {
        let (started, models) = (Instant::now(), self.model_names());
        let (Stage { mut renderer, view, motion, .. }, _, rigging_time) = self.stage(&models)?;
        let mut plan = FlightPlan::new(self.frames.unwrap_or(FRAMES));
        (plan.interval, plan.speed) = (self.flight.fps, self.flight.speed);

        let start_seconds = self.scene.animation.time.unwrap_or(0.0);
        let seconds = |frame| looping_time(frame, start_seconds, motion.playing.duration);
        motion.go_to(&mut renderer, seconds(0))?;
        session.show("flying");
        let advance = |renderer: &mut Renderer, frame| motion.playing.pose(renderer, seconds(frame));
        let flight = plan.fly(&mut renderer, view, &self.scene.renderer_options(), started + rigging_time, advance)?;

        let picture = self.output.clone().map(|output| output.capture(&mut renderer, view)).transpose()?;
        let mut drill = Drill::new(&[], &(0..=0))?;
        drill.report_and_check_pages(&mut renderer)?;
        picture.iter().try_for_each(|picture| picture.save())?;
        Ok(Flown { models, recoveries: drill.recoveries, flight })
    }
}

impl Display for Flown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Scene     {}\n{}", self.models.join(", "), self.flight)
    }
}
