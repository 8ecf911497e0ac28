//! The window, and what happens in each of its frames. A frame is drawn only when it would differ from the last.

mod interface;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use dapple::{PassId, Point, Presented, Renderer, StreamingMode, View, ViewId, WindowId};
use egui::ViewportId;
use winit::{dpi::PhysicalSize, event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use super::{
    Flags,
    arrivals::{self, Arrivals},
    controls::Settings,
    loader::{Loaded, Loader, Watcher},
    navigator::{Mode, Navigator},
    no_display,
    overlay::Overlay,
    panel,
    pass_times::PassTimes,
    problems::{Problems, Subject},
    scene::Scene,
    shader_folder,
};
use crate::{
    console,
    drill::Drill,
    failure::{Failure, Result},
    flags::Defaults,
    progress::Progress,
    stage::Stage,
};

const DEFAULTS: Defaults = Defaults { size: [1280, 720], samples: 1, animated: false };
const SCRIPTED_STEP: f32 = 1.0 / 60.0;
/// A longer gap between frames was a rest, in which an eye had nothing to adapt to.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// A hidden window is not paced by the display.
const HIDDEN_PAUSE: Duration = Duration::from_millis(100);

pub enum Next {
    Exit,
    /// Draw again by then, whether or not anything happens.
    After(Duration),
}

pub struct Session<'a> {
    flags: &'a Flags,
    renderer: Renderer,
    view: ViewId,
    overlay: PassId<Overlay>,
    surface: WindowId,
    window: Arc<Window>,
    size: [u32; 2],
    ui: egui_winit::State,

    scene: Scene<'a>,
    /// None while the camera is the scene's own.
    navigator: Option<Navigator>,
    settings: Settings,
    loader: Loader,
    /// What the loader is working on.
    loading: Option<String>,
    notice: Option<(String, Instant)>,
    problems: Problems,
    pass_times: PassTimes,
    arrivals: Arrivals,
    drill: Drill<'a>,

    frames: u32,
    /// How many frames in a row have had the same scene and view.
    still_frames: u32,
    /// When the last frame began, if time was running for it.
    clock: Option<Instant>,
    /// When it began in any case.
    last_frame: Instant,
}

impl<'a> Session<'a> {
    pub fn open(
        flags: &'a Flags,
        drill: Drill<'a>,
        event_loop: &ActiveEventLoop,
        deliver: impl Fn(Loaded) + Send + 'static,
    ) -> Result<Self> {
        let _progress = Progress::start("loading");
        let watcher = Watcher::new(&flags.scene.models, &flags.scene.import_flags(), flags.shaders.as_deref());
        let shaders = flags.shaders.as_deref().map(shader_folder::load).transpose()?;
        let Stage { mut renderer, view, models, placed, lights, .. } = Stage::new(&flags.scene, DEFAULTS, |_| Ok(()))?;
        shaders.map(|bundle| renderer.replace_shaders(bundle)).transpose()?;
        renderer.set_timing(true);
        renderer.view_mut(view)?.taa |= flags.scene.picture.aa.is_none();
        let [width, height] = flags.scene.size(DEFAULTS);
        // The picture that a script saves must not depend on how fast pages came.
        let is_repeatable = flags.frames.is_some() && flags.screenshot.is_some();
        let streaming = if is_repeatable { StreamingMode::Settled } else { StreamingMode::Live };
        let aspect = width as f32 / height as f32;
        let scene = Scene::new(&flags.scene, &mut renderer, view, (models, placed, lights), aspect, streaming)?;

        let attributes = Window::default_attributes().with_title(title(&scene));
        let window = event_loop.create_window(attributes.with_inner_size(PhysicalSize::new(width, height)));
        let window = Arc::new(window.map_err(no_display)?);
        let (size, present_mode) = (window.inner_size().into(), flags.present_mode);
        let (context, scale) = (egui::Context::default(), window.scale_factor() as f32);
        panel::style(&context);
        Ok(Self {
            ui: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, None),
            surface: renderer.add_window(Arc::clone(&window), size, present_mode)?,
            overlay: renderer.add_pass(view, Point::AfterFinish, Overlay::default())?,
            settings: Settings { overlay: flags.overlay, mode: Mode::Orbit, present_mode, continuous: false },
            loader: watcher.start(deliver),
            navigator: None,
            loading: None,
            notice: None,
            problems: Problems::default(),
            pass_times: PassTimes::default(),
            arrivals: Arrivals::default(),
            frames: 0,
            still_frames: 0,
            clock: None,
            last_frame: Instant::now(),
            flags,
            renderer,
            view,
            window,
            size,
            scene,
            drill,
        })
    }

    pub fn close(mut self) -> Result<()> {
        let file = self.flags.screenshot.clone().filter(|_| self.frames > 0);
        let capture = file.map(|file| file.capture(&mut self.renderer, self.view)).transpose()?;
        self.renderer.remove_window(self.surface)?;
        // Any validation message that is left fails the command here.
        self.renderer.wait()?;
        capture.map_or(Ok(()), |capture| capture.save())
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn hear(&mut self, event: &WindowEvent) -> Result<()> {
        if let WindowEvent::Resized(size) = *event {
            self.size = size.into();
            self.renderer.resize_window(self.surface, self.size)?;
        }
        let is_only_hovering = matches!(event, WindowEvent::CursorMoved { .. })
            && !self.settings.overlay
            && self.problems.texts().next().is_none()
            && !self.ui.egui_ctx().input(|input| input.pointer.any_down());
        if self.ui.on_window_event(&self.window, event).repaint && !is_only_hovering {
            self.request_redraw();
        }
        Ok(())
    }

    pub fn accept(&mut self, loaded: Loaded) {
        let Self { scene, renderer, problems, .. } = self;
        self.loading = None;
        match loaded {
            Loaded::Started(name) => self.loading = Some(name),
            Loaded::Changed(name, model) => {
                problems.note(Subject::Model(name), model.and_then(|model| scene.begin_reload(renderer, &model)));
            }
            Loaded::Dropped(models) => {
                problems.note(Subject::Drop, models.and_then(|models| scene.begin_drop(renderer, models)));
            }
            Loaded::Shaders(bundle) => {
                let replaced = bundle.and_then(|bundle| Ok(renderer.replace_shaders(bundle)?));
                if problems.note(Subject::Shaders, replaced).is_some() {
                    console::note("reloaded the shaders");
                    self.start_afresh();
                }
            }
        }
        self.request_redraw();
    }
}

/// The frame.
impl Session<'_> {
    pub fn frame(&mut self) -> Result<Next> {
        if self.size.contains(&0) {
            self.clock = None;
            return self.log(false, true).map(|()| Next::After(Duration::MAX));
        }
        let began = Instant::now();
        let elapsed = self.clock.map_or(0.0, |last| (began - last).as_secs_f32());
        let seconds = if self.flags.frames.is_some() && self.frames > 0 { SCRIPTED_STEP } else { elapsed };

        let (mut view, playback) = (self.renderer.view(self.view)?.clone(), self.scene.playback.clone());
        [view.width, view.height] = self.size.map(|side| side.min(View::MAX_SIDE));
        let (requests, ui_delay) = self.run_ui(&mut view, seconds)?;
        if requests.quit {
            return Ok(Next::Exit);
        }
        self.scene.advance(&mut self.renderer, seconds)?;
        let steered = self.navigator.as_ref().map(|navigator| navigator.camera);
        view.camera = steered.or_else(|| self.scene.camera(&self.renderer)).unwrap_or(view.camera);
        let is_still = view == *self.renderer.view(self.view)? && playback == self.scene.playback;
        self.still_frames = if is_still { self.still_frames.saturating_add(1) } else { 0 };
        let frames_to_settle = if view.taa || view.auto_exposure.is_some() { 2 * View::TAA_SAMPLES } else { 0 };
        let since_last = began - std::mem::replace(&mut self.last_frame, began);
        if let Some(eye) = &mut view.auto_exposure {
            let is_scripted = self.flags.frames.is_some();
            eye.frame_seconds = if is_scripted { SCRIPTED_STEP } else { since_last.min(LONGEST_FRAME).as_secs_f32() };
        }
        *self.renderer.view_mut(self.view)? = view;

        // A frame that could not be drawn leaves the last picture to show.
        let exposure = self.renderer.exposure(self.view).ok();
        let drawing = self.draw(requests.screenshot);
        if self.renderer.exposure(self.view).ok() != exposure {
            self.still_frames = 0;
        }
        let presenting = self.renderer.present(self.view, self.surface);
        let (drawn, shown) = (drawing.is_ok(), matches!(presenting, Ok(Presented::Shown)));
        // As one outcome, or each frame's drawing would clear an error in presenting, which would then be news again.
        self.survive(drawing.and(presenting.map(drop)))?;
        let has_news = self.follow_up()?;
        let awaits_pages = self.follow_pages(is_still && !has_news);

        let is_moving = self.scene.is_playing() || requests.flying;
        let is_busy =
            has_news || awaits_pages || self.still_frames < frames_to_settle || self.renderer.uploads_pending() > 0;
        let is_settled = !is_moving && !is_busy && self.loading.is_none();
        self.clock = is_moving.then_some(began);
        self.log(shown, is_settled && !ui_delay.is_zero())?;
        self.frames = self.frames.saturating_add(1);

        let goes_on = is_moving || is_busy || self.settings.continuous || self.flags.frames.is_some();
        Ok(match self.flags.frames {
            Some(count) if self.frames >= count.get() => Next::Exit,
            _ if !drawn || !shown => Next::After(HIDDEN_PAUSE),
            _ => Next::After(if goes_on { Duration::ZERO } else { ui_delay }),
        })
    }

    fn draw(&mut self, screenshot: bool) -> dapple::Result<()> {
        let is_drill = self.drill.loses_at(self.frames);
        if is_drill {
            self.drill.begin(&mut self.renderer, self.frames);
        }
        if screenshot {
            let saved = self.screenshot();
            if let Some(path) = self.problems.note(Subject::Screenshot, saved) {
                console::note(format_args!("wrote {}", path.display()));
                self.notice = Some((format!("Saved {}", path.display()), Instant::now()));
                self.request_redraw();
            }
        }
        self.renderer.render(self.view)?;
        if is_drill { self.renderer.wait() } else { Ok(()) }
    }

    /// A frame that lacks memory or has a bad shader may be drawn after a resize or a reload. Anything else is the end.
    fn survive(&mut self, outcome: dapple::Result<()>) -> Result<()> {
        let may_pass = |error: &dapple::Error| error.is_out_of_memory() || matches!(error, dapple::Error::Pass { .. });
        match outcome {
            Err(error) if self.frames == 0 || self.flags.frames.is_some() || !may_pass(&error) => Err(error.into()),
            outcome => {
                // The overlay is part of the frame that failed, so the title has to tell.
                let before = self.problems.about(&Subject::Frame);
                self.problems.note(Subject::Frame, outcome);
                let now = self.problems.about(&Subject::Frame);
                if now != before {
                    self.window.set_title(&now.unwrap_or_else(|| title(&self.scene)));
                }
                Ok(())
            }
        }
    }

    /// Saves the picture without the overlay, under the first name that is free.
    fn screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..u32::MAX).map(|number| PathBuf::from(format!("dapple-{number:04}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        self.renderer.pass_mut(self.overlay)?.hidden = true;
        let picture = self.renderer.render(self.view).and_then(|()| self.renderer.read_picture(self.view));
        self.renderer.pass_mut(self.overlay)?.hidden = false;
        picture?.save(&path).map(|()| path).map_err(Failure::from)
    }

    /// Deals with what happened during the frame. True if the next will differ for it.
    fn follow_up(&mut self) -> Result<bool> {
        self.pass_times.add(self.renderer.take_timings());
        let recoveries = self.drill.recoveries.len();
        let events = self.drill.report(&mut self.renderer);
        let mut has_news = !events.is_empty() || self.drill.recoveries.len() > recoveries;
        events.into_iter().try_for_each(|event| self.scene.hear(&mut self.renderer, event, &mut self.problems))?;
        if self.scene.has_arrivals(&self.renderer) {
            let shown = self.scene.show_arrivals(&mut self.renderer);
            if let Some(watches) = self.problems.note(Subject::Drop, shown) {
                self.loader.watch(watches);
                self.problems.dismiss();
                let staged = self.scene.restage(&mut self.renderer, self.size[0] as f32 / self.size[1] as f32);
                self.problems.note(Subject::Lighting, staged);
                self.navigator = None;
                self.window.set_title(&title(&self.scene));
            }
            has_news = true;
        }
        if has_news {
            self.start_afresh();
        }
        Ok(has_news)
    }

    /// True if more frames may make the picture sharper.
    fn follow_pages(&mut self, is_still: bool) -> bool {
        let progress = self.arrivals.follow(self.renderer.residency().into(), is_still);
        if progress == arrivals::Progress::Ended {
            // TAA's history holds the coarser pictures.
            self.start_afresh();
        }
        progress != arrivals::Progress::Idle
    }

    fn start_afresh(&mut self) {
        self.still_frames = 0;
        // It fails only for a view that has been removed.
        let _ = self.renderer.reset_history(self.view);
    }

    fn log(&self, shown: bool, settled: bool) -> Result<()> {
        if !self.flags.log_frames {
            return Ok(());
        }
        let ledger = self.renderer.ledger();
        let line = serde_json::json!({
            "frame": self.frames,
            "size": self.size,
            "shown": shown,
            "settled": settled,
            "time": self.scene.playback.time,
            "errors": self.problems.texts().collect::<Vec<_>>(),
            "live": ledger.live,
            "reserved": ledger.reserved,
            "missing": self.renderer.residency().missing,
        });
        console::print(format_args!("{line}\n"))
    }
}

fn title(scene: &Scene) -> String {
    format!("{} - Dapple", dapple_pages::printable(&scene.names()))
}
