//! `dapple bench`. `timing` times one scene, and `suite` takes it through the built-in ones. `edits` times editing,
//! and `flight` streaming.

mod compare;
mod crowd;
mod earlier;
mod edits;
mod flight;
mod moving;
mod suite;
mod tables;
mod timing;

use std::{
    fmt::Display,
    num::NonZeroU32,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, builder::TypedValueParser, value_parser};
use dapple::{DeviceInfo, DeviceKind, StreamingMode};
use dapple_bench::{Plan, Trace};
use serde::Serialize;

use crate::{
    console,
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags, values},
    output::{PictureFile, check_writable, has_extension, write_file},
    progress::Progress,
};
use compare::Comparison;
use earlier::Earlier;
use flight::FlightFlags;
use suite::Choice;
use timing::Run;

const DEFAULTS: Defaults = Defaults { size: [1920, 1080], samples: 1, animated: true };
const FRAMES: NonZeroU32 = NonZeroU32::new(120).unwrap();
const MOST_FRAMES: u32 = 1_000_000;
const ROUNDS: NonZeroU32 = NonZeroU32::new(5).unwrap();
/// A model's frames are never cut, so where they are slow it gets fewer rounds.
const MODEL_ROUNDS_TIME: Duration = Duration::from_secs(3);
/// `--edits` brings its own scenes, and has a report of its own.
const NOT_WITH_EDITS: [&str; 12] = [
    "streaming",
    "models",
    "only",
    "moving",
    "crowd",
    "rasters",
    "compare",
    "trace",
    "output",
    "lose_device_at",
    "animation",
    "time",
];
const STREAMING_MODES: &[(&str, StreamingMode)] = &[("settled", StreamingMode::Settled), ("live", StreamingMode::Live)];
/// Five million instances.
const LARGEST_EDIT_SCALE: f32 = 10.0;

const EXAMPLES: &str = "\
Examples:
  dapple bench
  dapple bench --json > before.json
  dapple bench --compare before.json
  dapple bench --only city --move 10000 --no-rasters --trace city.json
  dapple bench --edits
  dapple bench level.glb --rasters
  dapple bench world.dapple --flight --budget 512MiB
  dapple bench walker.glb --crowd 10000 --sun 1,-2,-1
  dapple bench level.glb --frames 600 --raster fixed --json -o last.png

The built-in scenes default to --ambient 0.1 --tonemap none --background 0.024,0.025,0.029 --shadow-distance 200.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("models", |arg| {
    let help = "A .gltf, .glb or .dapple file, or fixture:NAME. Several share one world [default: the built-in scenes]";
    arg.required(false).help(help).help_heading(None)
}))]
pub struct Bench {
    /// How many frames to time. They are 1/60 s apart, and the animation loops [default: 120; fewer of a slow built-in
    /// scene; with --compare, as many as before; with --flight, 1200]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count(MOST_FRAMES))]
    frames: Option<NonZeroU32>,
    /// How often to time them, which measures noise [default: 5; as few as 2 of a slow MODEL]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count(100))]
    rounds: Option<NonZeroU32>,
    /// Move this many of the scene's objects in every frame
    #[arg(long = "move", value_name = "N", allow_negative_numbers = true, value_parser = count(u32::MAX))]
    moving: Option<NonZeroU32>,
    /// Stand this many copies of the MODEL on a floor, each at its own moment of the animation
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count(1_000_000))]
    crowd: Option<NonZeroU32>,
    /// In place of the frames, time what adding, removing and moving things costs the CPU, at two sizes
    #[arg(long, conflicts_with_all = NOT_WITH_EDITS)]
    edits: bool,
    /// Multiplies how many things --edits edits [default: as --scale has it]
    #[arg(long, value_name = "F", requires = "edits", allow_negative_numbers = true, value_parser = edit_scale)]
    edit_scale: Option<f32>,
    /// Whether timed frames wait for the pages that they need, or draw what is there [default: settled; for bazaar and
    /// canyon, live]
    #[arg(long, value_name = "MODE", value_parser = values::one_of(STREAMING_MODES))]
    streaming: Option<StreamingMode>,
    /// Also time each raster path, and compare their pictures [default: only for built-in scenes that fit]
    #[arg(long, conflicts_with = "no_rasters")]
    rasters: bool,
    /// Leave out that comparison
    #[arg(long)]
    no_rasters: bool,
    /// Compare with what --json printed earlier, and fail on a regression beyond noise
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Write a trace of the frames, which ui.perfetto.dev opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// Write a MODEL's last timed frame, as a .png or .exr
    #[arg(short, long, value_name = "OUT", value_parser = values::picture_file())]
    output: Option<PictureFile>,
    /// Time even a software device, such as lavapipe
    #[arg(long)]
    allow_software: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flight: FlightFlags,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    scene: SceneFlags,
}

fn count(most: u32) -> impl TypedValueParser<Value = NonZeroU32> {
    value_parser!(u32).range(1..=i64::from(most)).try_map(NonZeroU32::try_from)
}

fn edit_scale(text: &str) -> Result<f32, String> {
    let scale = values::positive(text).ok().filter(|&scale| scale <= LARGEST_EDIT_SCALE);
    scale.ok_or_else(|| format!("expected a number above 0, up to {LARGEST_EDIT_SCALE}"))
}

/// What lasts from one scene to the next.
struct Session {
    earlier: Option<Earlier>,
    trace: Option<Trace>,
    progress: Progress,
    /// The built-in scene in hand. A model's path may be too long for a status line.
    scene: Option<&'static str>,
}

impl Session {
    fn show(&self, step: &str) {
        self.progress.set(self.scene.map_or_else(|| step.into(), |scene| format!("{scene}: {step}")));
    }
}

impl Bench {
    pub fn run(mut self) -> Result<()> {
        self.check_usage()?;
        let outputs = self.output.iter().map(|output| &output.path).chain(&self.trace);
        outputs.map(PathBuf::as_path).try_for_each(check_writable)?;
        let names = if self.is_suite() { self.choice.names() } else { vec![self.model_names().join(", ")] };
        let earlier = self.compare.as_deref().map(|path| Earlier::load(path, &names)).transpose()?;
        let trace = self.trace.is_some().then(Trace::default);
        let mut session = Session { earlier, trace, progress: Progress::start("loading"), scene: None };

        if self.edits {
            let edits = self.time_edits(&session)?;
            self.finish(session, &edits, &[])
        } else if self.flight.flight {
            let flown = self.fly(&session)?;
            self.finish(session, &flown, &[])
        } else if self.is_suite() {
            let suite = self.time_suite(&mut session)?;
            self.finish(session, &suite, &suite.scenes)
        } else {
            let mut plan = self.plan(&names[0], &session);
            plan.stop_after = (self.rounds.is_none() && self.compare.is_none()).then_some(MODEL_ROUNDS_TIME);
            let run = self.time(self.model_names(), &plan, &mut session)?;
            self.finish(session, &run, std::slice::from_ref(&run))
        }
    }

    fn is_suite(&self) -> bool {
        self.scene.models.is_empty()
    }

    fn model_names(&self) -> Vec<String> {
        self.scene.models.iter().map(ToString::to_string).collect()
    }

    fn check_usage(&self) -> Result<()> {
        let real = |path: &Option<PathBuf>| path.as_ref()?.canonicalize().ok();
        let mistakes = [
            (self.is_suite() && self.output.is_some(), "-o writes one picture; name a MODEL, such as fixture:grove"),
            (
                self.is_suite() && !self.scene.device.lose_device_at.is_empty(),
                "--lose-device-at drills one scene; name a MODEL, such as fixture:grove",
            ),
            (self.moving.is_some() && self.scene.models.len() > 1, "--move takes one MODEL"),
            (self.crowd.is_some() && self.scene.models.len() != 1, "--crowd takes one MODEL"),
            (self.trace.as_ref().is_some_and(|path| !has_extension(path, "json")), "--trace must end in .json"),
            (
                real(&self.trace).is_some_and(|trace| Some(trace) == real(&self.compare)),
                "--trace would replace the file of --compare; name another",
            ),
        ];
        mistakes.into_iter().find(|(made, _)| *made).map_or(Ok(()), |(_, text)| Err(Failure::Usage(text.into())))
    }

    /// Other frames are other work, so a comparison times those that the earlier run did.
    fn frames_asked(&self, name: &str, session: &Session) -> Option<NonZeroU32> {
        self.frames.or_else(|| Some(session.earlier.as_ref()?.find(name)?.frames))
    }

    fn plan(&self, name: &str, session: &Session) -> Plan {
        let mut plan = Plan::new(self.frames_asked(name, session).unwrap_or(FRAMES));
        plan.rounds = self.rounds.unwrap_or(ROUNDS);
        plan.validate = self.scene.renderer_options().device.validate;
        plan.streaming = self.streaming;
        plan
    }

    fn admit(&self, device: &DeviceInfo) -> Result<()> {
        if device.kind == DeviceKind::Software && !self.allow_software {
            return Err(Failure::SoftwareDevice(device.name.clone()));
        }
        Ok(())
    }

    fn finish(&self, session: Session, report: &(impl Serialize + Display), runs: &[Run]) -> Result<()> {
        #[derive(Serialize)]
        struct Printed<'a, T> {
            #[serde(flatten)]
            report: &'a T,
            comparison: &'a Option<Comparison>,
        }
        drop(session.progress);
        let comparison = session.earlier.map(|earlier| Comparison::of(&earlier, runs)).transpose()?;
        // The figures are worth telling even if the disk is full.
        let written = self.trace.as_deref().zip(session.trace).map_or(Ok(()), |(path, trace)| save(&trace, path));
        let outcome = written.and_then(|()| comparison.as_ref().map_or(Ok(()), Comparison::outcome));
        let outcome = if self.json {
            console::conclude_json(
                console::versioned(Some("bench"), Printed { report, comparison: &comparison }),
                outcome,
            )
        } else {
            console::print(report).and_then(|()| comparison.iter().try_for_each(console::print)).and(outcome)
        };
        comparison.iter().flat_map(Comparison::doubts).for_each(console::warn);
        outcome
    }
}

fn save(trace: &Trace, path: &Path) -> Result<()> {
    let unwritable = |error: serde_json::Error| Failure::Unwritable { path: path.into(), problem: error.to_string() };
    write_file(path, &serde_json::to_vec(trace).map_err(unwritable)?)
}
