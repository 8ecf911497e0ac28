//! Timing one scene.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use dapple::{Camera, Light, Renderer};
use dapple_bench::{Plan, Rasters, Report, looping_time};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Bench, DEFAULTS, Session, crowd, moving};
use crate::{
    drill::{Drill, Recovery},
    failure::Result,
    flags::{CameraFlags, PointLight, SceneFlags},
    source::Source,
    stage::Stage,
};

/// Ten seconds of animation is plenty to look at, and keeps the file to a few megabytes.
const MOST_TRACED_FRAMES: u32 = 600;

/// All that is reported of one scene.
#[derive(Serialize)]
pub struct Run {
    pub models: Vec<String>,
    animation: Option<String>,
    start_seconds: f64,
    loop_seconds: f32,
    staging: Value,
    pub moved: usize,
    #[serde(flatten)]
    pub built_in: Option<BuiltIn>,
    #[serde(flatten)]
    pub report: Report,
    pub rasters: Option<Rasters>,
    recoveries: Vec<Recovery>,
}

/// What only the suite knows of a scene.
#[derive(Serialize)]
pub struct BuiltIn {
    pub scale: String,
    pub cold_start_ms: f64,
    pub warm_start_ms: f64,
}

impl Run {
    pub fn name(&self) -> String {
        self.models.join(", ")
    }
}

impl Bench {
    /// Times the models of the flags, under these names.
    pub(super) fn time(&self, models: Vec<String>, plan: &Plan, session: &mut Session) -> Result<Run> {
        let last = plan.frames.get() - 1;
        let mut drill = Drill::new(&self.scene.device.lose_device_at, &(0..=last))?;
        let started = Instant::now();
        let (Stage { mut renderer, view, motion, .. }, moved, rigging_time) = self.stage(&models)?;

        let (start_seconds, loop_seconds) = (self.scene.animation.time.unwrap_or(0.0), motion.playing.duration);
        let advance =
            |renderer: &mut Renderer, frame| motion.go_to(renderer, looping_time(frame, start_seconds, loop_seconds));
        session.show("timing");
        let timings = plan.measure(&mut renderer, view, started + rigging_time, advance)?;
        let mut options = self.scene.renderer_options();
        options.streaming = plan.streaming.unwrap_or_default();
        let report = Report::new(timings, &mut renderer, view, &options)?;
        drill.report_and_check_pages(&mut renderer)?;

        // The drill has a run of its own, so that it spoils no timing.
        for frame in drill.first_loss().into_iter().flat_map(|first| first..=last) {
            drill.begin(&mut renderer, frame);
            advance(&mut renderer, frame.into())?;
            renderer.render(view)?;
            renderer.wait()?;
            drill.report_and_check_pages(&mut renderer)?;
        }
        let picture = self.output.clone().map(|output| output.capture(&mut renderer, view)).transpose()?;

        if let Some(trace) = &mut session.trace {
            let frames = report.timings.frames.min(MOST_TRACED_FRAMES);
            trace.record(&models.join(", "), &mut renderer, view, frames, advance)?;
        }
        let rasters = self.rasters.then(|| {
            session.show("timing the raster paths");
            Rasters::measure(&mut renderer, view, plan, advance)
        });
        let rasters = rasters.transpose()?;
        drill.report_and_check_pages(&mut renderer)?;
        picture.iter().try_for_each(|picture| picture.save())?;

        Ok(Run {
            models,
            animation: self.scene.animation.animation.clone(),
            start_seconds,
            loop_seconds,
            staging: staging(&self.scene, self.crowd),
            moved,
            built_in: None,
            report,
            rasters,
            recoveries: drill.recoveries,
        })
    }

    /// Also gives how many objects move, and how long that took to arrange, which is no part of a start.
    pub(super) fn stage(&self, names: &[String]) -> Result<(Stage, usize, Duration)> {
        let (mut moved, mut rigging_time) = (0, Duration::ZERO);
        let mut stage = Stage::prepared(&self.scene, DEFAULTS, Source::load, |device, models| {
            self.admit(device)?;
            let start = Instant::now();
            for (model, name) in models.iter_mut().zip(names) {
                model.name.clone_from(name);
                if let Some(count) = self.moving {
                    moved +=
                        moving::set_moving(model, self.scene.animation.animation.as_deref(), count.get() as usize)?;
                }
            }
            rigging_time = start.elapsed();
            Ok(())
        })?;
        if let Some(count) = self.crowd {
            let (fov, [width, height]) =
                (self.scene.camera.fov.unwrap_or(Camera::DEFAULT_FOV), self.scene.size(DEFAULTS));
            crowd::gather(&mut stage, count.get(), fov, width as f32 / height as f32)?;
        }
        Ok((stage, moved, rigging_time))
    }
}

/// The flags that change the work and are not among a view's settings.
fn staging(flags: &SceneFlags, crowd: Option<NonZeroU32>) -> Value {
    let CameraFlags { eye, target, fov, camera, near } = flags.camera;
    let sun = |sun: &Light| sun.direction.to_array();
    let rectangle = |flag: &PointLight| {
        let it = flag.seen_from(Default::default());
        json!([it.position.to_array(), it.direction.to_array(), it.rectangle.map(|size| size.to_array()), it.intensity])
    };
    let point = |point: Light| (point.position.to_array(), point.range);
    json!({
        "eye": eye.map(|eye| eye.as_vec3().to_array()),
        "target": target.map(|target| target.as_vec3().to_array()),
        "fov": fov.map(f32::to_degrees),
        "camera": camera,
        "near": near,
        "variant": flags.variant,
        "crowd": crowd,
        "suns": flags.lights.sun.iter().map(sun).collect::<Vec<_>>(),
        "points": flags.lights.point.iter().map(|it| point(it.seen_from(Default::default()))).collect::<Vec<_>>(),
        "rectangles": flags.lights.rectangle.iter().map(rectangle).collect::<Vec<_>>(),
        "sun_angle": flags.lights.sun_angle,
        "light_radius": flags.lights.light_radius,
    })
}
