//! Shows the sea in a window, in real time.

use std::{sync::Arc, time::Instant};

use dapple::PresentMode;
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{Result, physics::STEP_SECONDS, sea::Sea};

/// A slower frame slows the sea down.
const LONGEST_FRAME_SECONDS: f32 = 0.25;

struct App {
    sea: Sea,
    shown: Option<(Arc<Window>, dapple::WindowId)>,
    last_frame: Instant,
    seconds_owed: f32,
    result: Result<()>,
}

pub fn run(sea: Sea) -> Result<()> {
    let mut app = App { sea, shown: None, last_frame: Instant::now(), seconds_owed: 0.0, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let view = self.sea.renderer.view(self.sea.view)?;
        let size = [view.width, view.height];
        let attributes = Window::default_attributes().with_title("Water").with_position(PhysicalPosition::new(0, 0));
        let window = Arc::new(events.create_window(attributes.with_inner_size(PhysicalSize::<u32>::from(size)))?);
        self.shown = Some((window.clone(), self.sea.renderer.add_window(window, size, PresentMode::Fifo)?));
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some((window, shown)) = &self.shown else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.seconds_owed += elapsed.as_secs_f32().min(LONGEST_FRAME_SECONDS);
        while self.seconds_owed >= STEP_SECONDS {
            self.sea.physics.step();
            self.seconds_owed -= STEP_SECONDS;
        }

        let size: [u32; 2] = window.inner_size().into();
        self.sea.renderer.resize_window(*shown, size)?;
        let view = self.sea.renderer.view_mut(self.sea.view)?;
        [view.width, view.height] = size.map(|side| side.max(1));
        self.sea.draw()?;
        self.sea.renderer.present(self.sea.view, *shown)?;
        window.request_redraw();
        Ok(())
    }

    fn stop_on_error(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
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
            let removed = self.sea.renderer.remove_window(shown);
            self.result = std::mem::replace(&mut self.result, Ok(())).and(removed.map_err(Into::into));
        }
    }
}
