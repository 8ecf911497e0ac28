//! What the animated examples share: a window, and a clock of fixed steps.

use std::{sync::Arc, time::Instant};

use dapple::{PresentMode, Renderer};
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

/// An example only reports its errors, so any will do.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A slower frame slows the world down.
const LONGEST_FRAME_SECONDS: f32 = 0.25;

/// A world that runs in real time.
pub trait Demo {
    /// Of its window.
    const TITLE: &str;
    /// Of its window, at first.
    const SIZE: [u32; 2];
    /// How far one step takes it.
    const STEP_SECONDS: f32;

    /// What draws it.
    fn renderer(&mut self) -> &mut Renderer;

    /// Moves it on.
    fn step(&mut self) -> Result;

    /// Draws it, and presents that in a window of this size.
    fn show(&mut self, window: dapple::WindowId, size: [u32; 2]) -> Result;
}

struct App<D> {
    demo: D,
    shown: Option<(Arc<Window>, dapple::WindowId)>,
    last_frame: Instant,
    seconds_owed: f32,
    result: Result,
}

/// Shows a demo until its window is closed.
pub fn run_in_window(events: EventLoop<()>, demo: impl Demo) -> Result {
    let mut app = App { demo, shown: None, last_frame: Instant::now(), seconds_owed: 0.0, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

impl<D: Demo> App<D> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let attributes = Window::default_attributes().with_title(D::TITLE).with_position(PhysicalPosition::new(0, 0));
        let window = Arc::new(events.create_window(attributes.with_inner_size(PhysicalSize::<u32>::from(D::SIZE)))?);
        self.shown = Some((window.clone(), self.demo.renderer().add_window(window, D::SIZE, PresentMode::Fifo)?));
        Ok(())
    }

    fn redraw(&mut self) -> Result {
        let Some((window, shown)) = &self.shown else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.seconds_owed += elapsed.as_secs_f32().min(LONGEST_FRAME_SECONDS);
        while self.seconds_owed >= D::STEP_SECONDS {
            self.demo.step()?;
            self.seconds_owed -= D::STEP_SECONDS;
        }

        let size: [u32; 2] = window.inner_size().into();
        self.demo.renderer().resize_window(*shown, size)?;
        self.demo.show(*shown, size.map(|side| side.max(1)))?;
        window.request_redraw();
        Ok(())
    }

    fn stop_on_error(&mut self, result: Result, events: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl<D: Demo> ApplicationHandler for App<D> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.open(events);
        self.stop_on_error(result, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let result = self.redraw();
                self.stop_on_error(result, events);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some((_, shown)) = self.shown.take() {
            let removed = self.demo.renderer().remove_window(shown);
            self.result = std::mem::replace(&mut self.result, Ok(())).and(removed.map_err(Into::into));
        }
    }
}
