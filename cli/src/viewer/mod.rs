//! The viewer, on the library's public API alone. This file is its event loop, and `session` its frame.

mod arrivals;
mod controls;
mod loader;
mod navigator;
mod overlay;
mod panel;
mod pass_times;
mod problems;
mod scene;
mod session;
mod shader_folder;

use std::time::{Duration, Instant};

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

use crate::{
    commands::view::View as Flags,
    drill::Drill,
    failure::{Failure, Result},
};
pub use controls::CONTROLS;
use loader::Loaded;
pub use panel::PRESENT_MODES;
use session::{Next, Session};

/// Longer than any picture takes to reach the screen, even in software.
const PRESENTING_TIME: Duration = Duration::from_secs(30);

pub fn run(flags: &Flags, drill: Drill) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let mut app = App {
        flags,
        start: Some((drill, event_loop.create_proxy())),
        session: None,
        last_frame: None,
        next_frame: None,
        outcome: Ok(()),
    };
    let ended = event_loop.run_app(&mut app).map_err(no_display);
    app.outcome.and(ended)
}

/// winit puts the place in its own source first, as in "os error at FILE:LINE: ".
fn no_display(error: impl ToString) -> Failure {
    let text = error.to_string();
    let reason = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*text, |it| it.1);
    Failure::NoDisplay(reason.trim_end_matches('.').into())
}

struct App<'a> {
    flags: &'a Flags,
    /// Until the event loop allows a window.
    start: Option<(Drill<'a>, EventLoopProxy<Loaded>)>,
    session: Option<Session<'a>>,
    last_frame: Option<Instant>,
    next_frame: Option<Instant>,
    outcome: Result<()>,
}

impl App<'_> {
    /// A failure ends the run, and is its outcome.
    fn attempt(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut Self) -> Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = work(self).inspect_err(|_| event_loop.exit());
        }
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) else { return Ok(()) };
        match session.frame()? {
            Next::Exit => event_loop.exit(),
            Next::After(delay) => self.next_frame = Instant::now().checked_add(delay),
        }
        self.last_frame = Some(Instant::now());
        Ok(())
    }
}

impl ApplicationHandler<Loaded> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((drill, proxy)) = self.start.take() else { return };
        self.attempt(event_loop, |app| {
            let deliver = move |loaded| drop(proxy.send_event(loaded));
            app.session.insert(Session::open(app.flags, drill, event_loop, deliver)?).request_redraw();
            Ok(())
        });
    }

    /// On X11 a driver's thread shares the connection while it presents, and can queue an event without waking this one.
    /// So for a while after each frame the loop looks again, less and less often.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        if let (Some(_), Some(session)) = (self.next_frame.take_if(|due| *due <= now), &self.session) {
            session.request_redraw();
        }
        let idle = self.last_frame.map(|last| now - last).filter(|&idle| idle < PRESENTING_TIME);
        let look_again = idle.map(|idle| now + idle / 4 + Duration::from_millis(2));
        let wake = [self.next_frame, look_again].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, loaded: Loaded) {
        if let Some(session) = &mut self.session {
            session.accept(loaded);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.attempt(event_loop, |app| app.redraw(event_loop)),
            event => self.attempt(event_loop, |app| app.session.as_mut().map_or(Ok(()), |it| it.hear(&event))),
        }
    }

    /// The window and its swapchain must go while the display is still there.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        let session = self.session.take();
        self.attempt(event_loop, |_| session.map_or(Ok(()), Session::close));
    }
}
