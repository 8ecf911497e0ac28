//! The built-in scenes, each from a cold start.

use std::{
    env, fs,
    path::Path,
    time::{Duration, Instant},
};

use clap::Args;
use dapple::{DeviceKind, Renderer, StreamingMode, Tonemap, glam::Vec4};
use dapple_bench::Device;
use dapple_fixtures::{Benchmark, Size};
use serde::Serialize;

use super::{
    Bench, DEFAULTS, Session,
    timing::{BuiltIn, Run},
};
use crate::{
    failure::{Failure, Result},
    flags::{Background, SceneFlags, values},
    interrupt::{ScratchFolder, uninterrupted},
    size,
    source::Source,
    stage::Stage,
};

const SCENES: [(&str, Benchmark); 11] = [
    ("grove", Benchmark::Grove),
    ("lanterns", Benchmark::Lanterns),
    ("lanterns-still", Benchmark::LanternsStill),
    ("city", Benchmark::City),
    ("yard", Benchmark::Yard),
    ("thicket", Benchmark::Thicket),
    ("plaza", Benchmark::Plaza),
    ("quarry", Benchmark::Quarry),
    ("forest", Benchmark::Forest),
    ("bazaar", Benchmark::Bazaar),
    ("canyon", Benchmark::Canyon),
];
/// These are larger than their budget, and take minutes and gigabytes to make, so they are timed only when named.
const STREAMED: [Benchmark; 2] = [Benchmark::Bazaar, Benchmark::Canyon];
const STREAMED_BUDGET: size::Size = size::Size(512 << 20);
const SCALES: [(&str, Size); 3] = [("small", Size::Small), ("full", Size::Full), ("huge", Size::Huge)];
/// That of the fixtures of the same names.
pub const SEED: u64 = 1;
const LONGEST_ROUND: Duration = Duration::from_millis(600);

#[derive(Args)]
#[command(next_help_heading = "Built-in scenes (with no MODEL)")]
pub struct Choice {
    /// Time only these. Repeatable, and takes grove,city [default: all but bazaar and canyon]
    #[arg(long, value_name = "SCENE", value_delimiter = ',', conflicts_with = "models")]
    #[arg(value_parser = values::one_of(&SCENES))]
    only: Vec<Benchmark>,
    /// A sixteenth of the objects, all, or ten times as many [default: full; on a software device, small]
    #[arg(long, value_name = "SCALE", conflicts_with = "models", value_parser = values::one_of(&SCALES))]
    scale: Option<Size>,
}

impl Choice {
    fn scenes(&self) -> Vec<(&'static str, Benchmark)> {
        let is_chosen = |scene| self.only.contains(&scene) || self.only.is_empty() && !STREAMED.contains(&scene);
        SCENES.into_iter().filter(|&(_, scene)| is_chosen(scene)).collect()
    }

    pub fn size(&self, on_software: bool) -> Size {
        self.scale.unwrap_or(if on_software { Size::Small } else { Size::Full })
    }

    pub fn names(&self) -> Vec<String> {
        self.scenes().into_iter().map(|(name, _)| name.into()).collect()
    }
}

#[derive(Serialize)]
pub struct Suite {
    pub scale: String,
    software: bool,
    device: Device,
    pub scenes: Vec<Run>,
}

impl Bench {
    pub(super) fn time_suite(&mut self, session: &mut Session) -> Result<Suite> {
        let device = Renderer::new(&self.scene.renderer_options())?.device_info().clone();
        self.admit(&device)?;
        let software = device.kind == DeviceKind::Software;
        let size = self.choice.size(software);
        stage_as_for_peers(&mut self.scene);

        let (budget, streaming, rasters) = (self.scene.device.budget, self.streaming, self.rasters);
        let scenes = self.choice.scenes().into_iter().map(|(name, scene)| {
            let is_streamed = STREAMED.contains(&scene);
            self.scene.device.budget = budget.or(is_streamed.then_some(STREAMED_BUDGET));
            self.streaming = streaming.or(is_streamed.then_some(StreamingMode::Live));
            self.rasters = rasters || !(self.no_rasters || is_streamed);
            self.time_scene(name, scene, size, session)
        });
        Ok(Suite {
            scenes: scenes.collect::<Result<_>>()?,
            scale: scale_name(size),
            software,
            device: (&device).into(),
        })
    }

    /// It is loaded from a file, as a user's model is, with caches of its own: empty at first, and full the second time.
    fn time_scene(&mut self, name: &'static str, scene: Benchmark, size: Size, session: &mut Session) -> Result<Run> {
        session.scene = Some(name);
        session.show("generating");
        let folder = ScratchFolder::new().map_err(|error| no_room(&env::temp_dir(), &error))?;
        let file = folder.path().join(format!("{name}.glb"));
        let glb = scene.glb(size, SEED);
        uninterrupted(|| fs::write(&file, glb)).map_err(|error| no_room(&file, &error))?;
        self.scene.models = vec![Source::File(file)];
        self.scene.import.cache_root = Some(folder.path().into());

        session.show("starting");
        let cold_start_ms = time_start(&self.scene, name)?;
        let mut plan = self.plan(name, session);
        plan.longest_round = self.frames_asked(name, session).is_none().then_some(LONGEST_ROUND);
        let mut run = self.time(vec![name.into()], &plan, session)?;
        let warm_start_ms = run.report.timings.first_frame_ms;
        run.built_in = Some(BuiltIn { scale: scale_name(size), cold_start_ms, warm_start_ms });
        Ok(run)
    }
}

/// As `STAGE` in `bench/peers/compare.py`, wherever no flag says otherwise.
pub fn stage_as_for_peers(flags: &mut SceneFlags) {
    flags.lights.ambient.get_or_insert(0.1);
    flags.picture.tonemap.get_or_insert(Tonemap::None);
    flags.picture.background.get_or_insert(Background::Color(Vec4::new(0.024, 0.025, 0.029, 1.0)));
    flags.picture.shadow_distance.get_or_insert(200.0);
}

fn time_start(flags: &SceneFlags, name: &str) -> Result<f64> {
    let started = Instant::now();
    let Stage { mut renderer, view, .. } = Stage::prepared(flags, DEFAULTS, Source::load, |_, models| {
        models.iter_mut().for_each(|model| model.name = name.into());
        Ok(())
    })?;
    renderer.render(view)?;
    renderer.wait()?;
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

pub fn scale_name(size: Size) -> String {
    format!("{size:?}").to_lowercase()
}

fn no_room(path: &Path, error: &std::io::Error) -> Failure {
    let problem = format!("{}; the scenes need a temporary folder, which TMPDIR can name", error.kind());
    Failure::Unwritable { path: path.into(), problem }
}
