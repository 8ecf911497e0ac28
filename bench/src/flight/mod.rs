//! A live flight: frames at a game's pace, along a route with cuts, while pages come and go.

mod route;
mod survey;
mod table;

use std::{
    num::NonZeroU32,
    thread,
    time::{Duration, Instant},
};

use dapple::{Bounds, Camera, DeviceKind, Options, Renderer, Result, StreamingMode, ViewId, glam::Vec3};
use serde::Serialize;

use crate::{
    Device, Memory, Pages, Settings,
    figures::{ms, percentile, sorted},
    host,
    runner::{Advance, Runner},
};
use route::Route;
use survey::Survey;

/// After a cut, the camera waits no longer than this for its pages.
const MOST_HELD_FRAMES: u32 = 120;
/// Pages that have just come may show that others are needed, and those of the place before keep their room for a while.
/// So none must be coming for so many frames on end.
const CALM_FRAMES: u32 = 12;
const SURVEY_SIDES: [u32; 2] = [64, 512];

/// How to fly.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FlightPlan {
    /// Those of the route, which are 1/60 s of flying apart. The frames that wait after a cut come on top.
    pub frames: NonZeroU32,
    /// The least wall time from the start of one frame to that of the next.
    pub interval: Duration,
    /// In the world's units a second. `None` goes by how high the camera is.
    pub speed: Option<f32>,
}

/// What a flight found. Times are in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Flight {
    /// How many were timed, with those that waited after the cuts.
    pub frames: usize,
    /// The pace that was asked for, or 0 for none.
    pub fps: f64,
    /// In the world's units a second.
    pub speed: f32,
    /// From the start of `render` until the device had finished the frame.
    pub frame_time: Spread,
    /// Within `render` alone.
    pub cpu_time: Spread,
    /// From the caller's start until the first picture had settled.
    pub first_frame_ms: f64,
    /// The most that the process had resident until then, where the system says.
    pub first_frame_host_peak: Option<u64>,
    /// The same at the end.
    pub host_peak: Option<u64>,
    /// The most live, retiring and staging bytes together, just after any frame's submit.
    pub most_held: u64,
    /// What the process read from files during the flight, where the system says.
    pub streamed_bytes: Option<u64>,
    /// In order.
    pub cuts: Vec<Cut>,
    /// After the last frame.
    pub residency: Pages,
    /// The same. Its peaks count from the renderer's start.
    pub ledger: Memory,
    /// Whether the processor drew the frames, so that the times say nothing of any GPU.
    pub software: bool,
    /// What drew them.
    pub device: Device,
    /// How they were drawn.
    pub settings: Settings,
    /// Every frame, in order.
    pub timeline: Vec<FlownFrame>,
}

/// How even some times are.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Spread {
    pub median_ms: f64,
    pub p99_ms: f64,
    pub worst_ms: f64,
    pub p99_over_median: f64,
    pub worst_over_median: f64,
}

/// A jump to a far place, and how the picture recovered from it.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Cut {
    /// The first frame there, as an index into the timeline.
    pub frame: usize,
    /// Which frame there, from 1, was the first known to lack nothing that had room. It is at least 2, since a frame's
    /// requests are read in the next. `None` if there was none while the camera waited.
    pub settled_after: Option<u32>,
    /// Whether what was needed there had room.
    pub fits: bool,
    /// The most bytes that were missing there.
    pub most_missing: u64,
}

/// One frame of a flight.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct FlownFrame {
    /// From the start of `render` until the device had finished it.
    pub ms: f64,
    /// Within `render` alone.
    pub cpu_ms: f64,
    /// The bytes of pages that earlier frames had asked for, and that this one lacked.
    pub missing: u64,
    /// Those of them that had room.
    pub coming: u64,
    /// The bytes of pages that it had.
    pub resident: u64,
    /// The ledger's live, retiring and staging bytes together.
    pub held: u64,
    /// Where the camera was.
    pub eye: [f32; 3],
}

impl FlightPlan {
    /// Unpaced, at the scene's own speed.
    pub fn new(frames: NonZeroU32) -> Self {
        Self { frames, interval: Duration::ZERO, speed: None }
    }

    /// Flies from the view's camera, in a renderer that was made with `options`, and leaves it in live mode.
    ///
    /// `advance` sets the rest of the scene for a frame, and is not timed. `started` is when the caller began to load.
    pub fn fly(
        &self,
        renderer: &mut Renderer,
        view: ViewId,
        options: &Options,
        started: Instant,
        advance: impl FnMut(&mut Renderer, i64) -> Result<()>,
    ) -> Result<Flight> {
        let mut runner = Runner { renderer, view, advance };
        runner.renderer.set_streaming(StreamingMode::Settled);
        runner.draw(0)?;
        runner.renderer.wait()?;
        let (first_frame_ms, first_frame_host_peak) = (ms(started.elapsed()), host::peak_bytes());
        let route = self.route(runner.renderer, view)?;
        prepare(&mut runner, &route)?;

        let read_before = host::read_bytes();
        let mut pilot = Pilot { runner, interval: self.interval, due: Instant::now(), timeline: Vec::new() };
        let (mut cuts, mut moment) = (Vec::new(), 0);
        for (index, leg) in route.legs.iter().enumerate() {
            if index > 0 {
                cuts.push(pilot.cut_to(leg[0], moment)?);
            }
            for &camera in leg {
                pilot.draw(camera, moment)?;
                moment += 1;
            }
        }
        let streamed_bytes = host::read_bytes().zip(read_before).map(|(after, before)| after - before);

        let Pilot { runner: Runner { renderer, .. }, timeline, .. } = pilot;
        let mut options = options.clone();
        options.streaming = StreamingMode::Live;
        Ok(Flight {
            frames: timeline.len(),
            fps: if self.interval.is_zero() { 0.0 } else { (1e3 / self.interval.as_secs_f64()).round() / 1e3 },
            speed: route.speed,
            frame_time: Spread::of(timeline.iter().map(|frame| frame.ms)),
            cpu_time: Spread::of(timeline.iter().map(|frame| frame.cpu_ms)),
            first_frame_ms,
            first_frame_host_peak,
            host_peak: host::peak_bytes(),
            most_held: timeline.iter().map(|frame| frame.held).max().unwrap_or(0),
            streamed_bytes,
            cuts,
            residency: renderer.residency().into(),
            ledger: Memory::from(&renderer.ledger()),
            software: renderer.device_info().kind == DeviceKind::Software,
            device: renderer.device_info().into(),
            settings: Settings::new(renderer.view(view)?, &options),
            timeline,
        })
    }

    fn route(&self, renderer: &mut Renderer, view: ViewId) -> Result<Route> {
        let bounds = renderer.bounds().filter(|bounds| bounds.radius() > 0.0);
        let bounds = bounds.unwrap_or(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE });
        // No larger than the picture, which the budget is known to have room for.
        let (camera, side) = renderer.view(view).map(|it| (it.camera, it.width.min(it.height)))?;
        let survey = Survey::take(renderer, bounds, side.clamp(SURVEY_SIDES[0], SURVEY_SIDES[1]))?;
        Ok(Route::plan(camera, bounds, &survey, self.frames.get(), self.speed))
    }
}

/// Does what a game would behind its loading screen.
fn prepare(runner: &mut Runner<impl Advance>, route: &Route) -> Result<()> {
    runner.renderer.view_mut(runner.view)?.camera = route.legs[0][0];
    runner.renderer.finish_uploads()?;
    runner.renderer.begin_compile_pipelines(runner.view)?;
    runner.renderer.finish_pipelines()?;
    runner.draw(0)?;
    runner.renderer.set_streaming(StreamingMode::Live);
    runner.warm_up()?;
    runner.raise_clocks()
}

struct Pilot<'a, F> {
    runner: Runner<'a, F>,
    interval: Duration,
    /// When the next frame may start.
    due: Instant,
    timeline: Vec<FlownFrame>,
}

impl<F: Advance> Pilot<'_, F> {
    fn draw(&mut self, camera: Camera, moment: i64) -> Result<FlownFrame> {
        let Runner { renderer, view, advance } = &mut self.runner;
        advance(renderer, moment)?;
        renderer.view_mut(*view)?.camera = camera;
        // A late frame is not made up for.
        self.due = self.due.max(Instant::now());
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.due += self.interval;

        let start = Instant::now();
        renderer.render(*view)?;
        let cpu_ms = ms(start.elapsed());
        // While the device works, since what retires is gone afterwards.
        let ledger = renderer.ledger();
        // Unlike `wait`, this keeps the staging buffers, as a game would.
        renderer.read_statistics(*view)?;
        let (ms, pages) = (ms(start.elapsed()), renderer.residency());

        let (held, eye) = (ledger.live + ledger.retiring + ledger.staging, camera.position.into());
        let frame = FlownFrame {
            ms,
            cpu_ms,
            missing: pages.missing,
            coming: pages.coming,
            resident: pages.resident,
            held,
            eye,
        };
        self.timeline.push(frame);
        Ok(frame)
    }

    /// Holds the camera, and time, until no more pages are coming.
    fn cut_to(&mut self, camera: Camera, moment: i64) -> Result<Cut> {
        let mut cut = Cut { frame: self.timeline.len(), settled_after: None, fits: true, most_missing: 0 };
        // What this one finds missing is of the place before.
        self.draw(camera, moment)?;
        let mut calm = 0;
        for count in 2..=MOST_HELD_FRAMES {
            let FlownFrame { missing, coming, .. } = self.draw(camera, moment)?;
            cut.most_missing = cut.most_missing.max(missing);
            calm = if coming == 0 { calm + 1 } else { 0 };
            if calm == CALM_FRAMES {
                cut.settled_after = Some(count + 1 - CALM_FRAMES);
                break;
            }
        }
        let pages = self.runner.renderer.residency();
        Ok(Cut { fits: pages.needed <= pages.room, ..cut })
    }
}

impl Spread {
    fn of(times: impl Iterator<Item = f64>) -> Self {
        let times = sorted(&times.collect::<Vec<_>>());
        let [median_ms, p99_ms, worst_ms] = [50, 99, 100].map(|it| percentile(&times, it).unwrap_or_default());
        Self {
            median_ms,
            p99_ms,
            worst_ms,
            p99_over_median: p99_ms / median_ms,
            worst_over_median: worst_ms / median_ms,
        }
    }
}
