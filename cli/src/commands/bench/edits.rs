//! `--edits`: what editing a scene costs the CPU, at two sizes ten times apart.

use std::{
    fmt::{self, Display, Formatter},
    num::NonZeroU32,
    time::{Duration, Instant},
};

use dapple::{
    Artifact, Camera, DeviceKind, InstanceId, Renderer,
    compiler::Contents,
    glam::{Affine3A, Vec3},
};
use dapple_bench::{Device, EditCost, EditTimer, EditWorkload, Settings, looping_time};
use dapple_fixtures::Benchmark;
use serde::Serialize;

use super::{Bench, DEFAULTS, ROUNDS, Session, moving, suite};
use crate::{
    failure::{Failure, Result},
    stage::{Model, Stage, lighting::named_environment},
};

const FRAMES: NonZeroU32 = NonZeroU32::new(40).unwrap();
/// At a scale of 1.
const MOVED: u32 = 10_000;
/// Without `--rounds`, no further one is begun after this.
const ROUNDS_TIME: Duration = Duration::from_secs(5);

/// A way to give instances their transforms.
type Placing = fn(&mut Renderer, &[(InstanceId, Affine3A)]) -> dapple::Result<()>;

#[derive(Serialize)]
pub struct Edits {
    scale: String,
    edit_scale: f64,
    frames: u32,
    software: bool,
    device: Device,
    settings: Settings,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    name: &'static str,
    tenth: EditCost,
    whole: EditCost,
    /// From the tenth to the whole. It is 10 for a cost that is linear, and 1 for one that is constant.
    growth: f64,
}

impl Bench {
    pub(super) fn time_edits(&mut self, session: &Session) -> Result<Edits> {
        suite::stage_as_for_peers(&mut self.scene);
        let options = self.scene.renderer_options();
        let view = self.scene.view(DEFAULTS, Camera::look_at(Vec3::Z, Vec3::ZERO, Camera::DEFAULT_FOV));
        if view.samples > 1 {
            return Err(Failure::Usage("--edits times frames of one sample; use --aa none or taa".into()));
        }
        // It also keeps the driver loaded while other renderers come and go.
        let first = Renderer::new(&options)?;
        let device = first.device_info();
        self.admit(device)?;
        let software = device.kind == DeviceKind::Software;
        let size = self.choice.size(software);
        let edit_scale = f64::from(self.edit_scale.unwrap_or(size.scale()));
        let frames = self.frames.unwrap_or(FRAMES).get();

        session.show("generating city");
        let city = dapple::import_bytes("city", &Benchmark::City.glb(size, suite::SEED), &Default::default())?;
        let time_at = |scale: f64| -> Result<Vec<EditCost>> {
            let workload = EditWorkload { options: &options, view: &view, scale };
            session.show("adding and removing");
            let mut costs = self.time_rounds(&workload)?;
            costs.extend(workload.time_in_a_crowd(frames)?);
            session.show("moving");
            costs.extend(self.time_posing(&city, workload.scaled(MOVED), frames)?);
            costs.extend(self.time_placing(&city, workload.scaled(MOVED), frames)?);
            session.show("driving");
            costs.extend(workload.time_driving(frames)?);
            Ok(costs)
        };
        let pairs = time_at(edit_scale / 10.0)?.into_iter().zip(time_at(edit_scale)?);
        let edit = |(tenth, whole): (EditCost, EditCost)| Edit {
            name: whole.name,
            tenth,
            whole,
            growth: whole.total_ms() / tenth.total_ms(),
        };
        Ok(Edits {
            scale: suite::scale_name(size),
            edit_scale,
            frames,
            software,
            device: device.into(),
            settings: Settings::new(&view, &options),
            edits: pairs.map(edit).collect(),
        })
    }

    fn time_rounds(&self, workload: &EditWorkload) -> Result<Vec<EditCost>> {
        let start = Instant::now();
        let mut rounds = vec![workload.time_in_bulk()?];
        for _ in 1..self.rounds.unwrap_or(ROUNDS).get() {
            if self.rounds.is_none() && start.elapsed() > ROUNDS_TIME {
                break;
            }
            rounds.push(workload.time_in_bulk()?);
        }
        let typical = |edit: usize| EditCost::typical(&rounds.iter().map(|round| round[edit]).collect::<Vec<_>>());
        Ok((0..rounds[0].len()).filter_map(typical).collect())
    }

    /// As `--move` does: the city is one instance, whose clip moves the objects.
    fn time_posing(&self, city: &Artifact, count: usize, frames: u32) -> Result<Option<EditCost>> {
        let mut model = Model { name: "city".into(), artifact: city.clone() };
        let moved = moving::set_moving(&mut model, None, count)?;
        let Stage { mut renderer, view, motion, .. } = self.stage_model(model)?;
        let pose = |renderer: &mut Renderer, frame: u32| {
            motion.go_to(renderer, looping_time(i64::from(frame) + 1, 0.0, motion.playing.duration))
        };
        Ok(EditTimer::new(&mut renderer, view)?.repeat("move by set_pose", moved, frames, pose)?)
    }

    /// As an engine does: each of the city's objects is an instance. The same ones move as in [`Self::time_posing`].
    fn time_placing(&self, city: &Artifact, count: usize, frames: u32) -> Result<Vec<EditCost>> {
        let mut setting = Contents::clone(city);
        setting.nodes.iter_mut().for_each(|node| node.mesh = None);
        let model = Model { name: "city".into(), artifact: Artifact::new(setting).map_err(dapple::Error::from)? };
        let Stage { mut renderer, view, motion, .. } = self.stage_model(model)?;
        let there_and_back = moving::as_instances(&mut renderer, city, count)?;
        let moved = there_and_back[0].len();

        let mut timer = EditTimer::new(&mut renderer, view)?;
        let mut time = |name, place: Placing| {
            timer.repeat(name, moved, frames, |renderer, frame| {
                motion.go_to(renderer, looping_time(i64::from(frame) + 1, 0.0, motion.playing.duration))?;
                place(renderer, &there_and_back[frame as usize % 2])
            })
        };
        let singly = time("move by set_transform", |renderer, places| {
            places.iter().try_for_each(|&(instance, place)| renderer.set_transform(instance, place))
        })?;
        let batched = time("move by set_transforms", Renderer::set_transforms)?;
        Ok(singly.into_iter().chain(batched).collect())
    }

    fn stage_model(&self, model: Model) -> Result<Stage> {
        let renderer = Renderer::new(&self.scene.renderer_options())?;
        Stage::of_models(&self.scene, DEFAULTS, vec![model], named_environment(&self.scene)?, renderer)
    }
}

impl Display for Edits {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        dapple_bench::write_heading(f, &self.device, &self.settings)?;
        writeln!(f, "\n{:27}{:>31}{:>31}", "", "a tenth", "the whole")?;
        let columns = format!("{:>9}{:>11}{:>11}", "count", "calls", "frame");
        writeln!(f, "{:27}{columns}{columns}{:>8}", "CPU time, ms", "growth")?;
        let cells = |cost: &EditCost| format!("{:>9}{:>11.3}{:>11.3}", cost.count, cost.calls_ms, cost.frame_ms);
        for Edit { name, tenth, whole, growth } in &self.edits {
            writeln!(f, "  {name:25}{}{}{growth:>8.1}", cells(tenth), cells(whole))?;
        }
        writeln!(f, "  Growth is of the calls and the next frame together. It is 10 where the cost is linear.")?;

        let columns = format!("{:>16}{:>15}", "bytes uploaded", "shadow views");
        writeln!(f, "\n{:27}{columns}{columns}", "Work of that frame")?;
        let cells = |cost: &EditCost| format!("{:>16}{:>15}", cost.uploaded_bytes, cost.shadow_views_drawn);
        self.edits
            .iter()
            .try_for_each(|edit| writeln!(f, "  {:25}{}{}", edit.name, cells(&edit.tenth), cells(&edit.whole)))
    }
}
