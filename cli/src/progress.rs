//! Tells a person at a terminal that slow work is going on. Pipes, and work that is soon over, get nothing.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::console;

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);

/// It has a thread, since the work blocks in the driver. Dropping it wipes the line.
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    pub fn start(step: &str) -> Self {
        if io::stderr().is_terminal() { Self::showing(step.into(), PATIENCE, console::status) } else { Self(None) }
    }

    fn showing(mut step: String, patience: Duration, show: impl Fn(&str) + Send + 'static) -> Self {
        let (steps, next_steps) = mpsc::channel();
        let start = Instant::now();
        let ticking = thread::Builder::new().spawn(move || {
            loop {
                match next_steps.recv_timeout(TICK) {
                    Ok(next) => step = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return show(""),
                }
                if start.elapsed() >= patience {
                    show(&format!("{step}: {} s", start.elapsed().as_secs()));
                }
            }
        });
        Self(ticking.ok().map(|thread| (steps, thread)))
    }

    /// `step` must be short, since a line that wraps cannot be written over.
    pub fn set(&self, step: String) {
        if let Some((steps, _)) = &self.0 {
            let _ = steps.send(step);
        }
    }
}

pub fn import_step(now: &dapple::compiler::Progress) -> String {
    match now.total {
        0 | 1 => now.stage.to_string(),
        total => format!("{} {} of {total}", now.stage, now.done),
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((steps, thread)) = self.0.take() {
            drop(steps);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watched(patience: Duration) -> (Progress, mpsc::Receiver<String>) {
        let (lines, shown) = mpsc::channel();
        (Progress::showing("loading".into(), patience, move |line| lines.send(line.to_owned()).unwrap()), shown)
    }

    #[test]
    fn slow_work_is_shown_while_it_blocks_and_then_wiped() {
        let (progress, shown) = watched(Duration::ZERO);
        assert!(shown.recv().unwrap().starts_with("loading: "));
        progress.set("drawing".into());
        drop(progress);
        let lines: Vec<_> = shown.iter().collect();
        assert!(
            matches!(&lines[..], [.., last, wipe] if last.starts_with("drawing: ") && wipe.is_empty()),
            "{lines:?}"
        );
    }

    #[test]
    fn quick_work_shows_nothing() {
        let (progress, shown) = watched(Duration::MAX);
        progress.set("drawing".into());
        drop(progress);
        assert_eq!(shown.iter().collect::<String>(), "");
    }
}
