//! Losing the device on purpose, and telling of every loss and recovery, whatever its cause.

use std::{ops::RangeInclusive, time::Instant};

use dapple::{Event, Renderer};
use serde::Serialize;

use crate::{
    console,
    failure::{Failure, Result},
};

pub struct Drill<'a> {
    lose_at: &'a [RangeInclusive<u32>],
    /// The frame that is being drawn, and since when.
    drawing: Option<(u32, Instant)>,
    pub recoveries: Vec<Recovery>,
}

#[derive(Serialize)]
pub struct Recovery {
    frame: Option<u32>,
    loss: String,
    injected: bool,
    device: String,
    attempts: u32,
    recover_ms: f64,
    picture_ms: Option<f64>,
    live: u64,
    reserved: u64,
}

impl<'a> Drill<'a> {
    /// A drill that silently never ran would pass for one that was survived, so each frame must be among the `drawn`.
    pub fn new(lose_at: &'a [RangeInclusive<u32>], drawn: &RangeInclusive<u32>) -> Result<Self> {
        if let Some(frame) = lose_at.iter().flat_map(|at| [at.start(), at.end()]).find(|end| !drawn.contains(end)) {
            let choice = match (drawn.start(), drawn.end()) {
                (only, last) if only == last => format!("the only frame is {only}"),
                (first, last) => format!("the frames are {first}..{last}"),
            };
            return Err(Failure::Usage(format!(
                "--lose-device-at names frame {frame}, which is never drawn; {choice}"
            )));
        }
        Ok(Self { lose_at, drawing: None, recoveries: Vec::new() })
    }

    pub fn first_loss(&self) -> Option<u32> {
        self.lose_at.iter().map(|at| *at.start()).min()
    }

    pub fn loses_at(&self, frame: u32) -> bool {
        self.lose_at.iter().any(|at| at.contains(&frame))
    }

    pub fn begin(&mut self, renderer: &mut Renderer, frame: u32) {
        self.drawing = Some((frame, Instant::now()));
        if self.loses_at(frame) {
            renderer.lose_device();
        }
    }

    /// As [`report`](Self::report), and fails if a page could not be read, since what was drawn is then not the model.
    pub fn report_and_check_pages(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.report(renderer).into_iter().try_for_each(|event| match event {
            Event::PageFailed { error, .. } => Err(error.into()),
            _ => Ok(()),
        })
    }

    /// Tells of what has happened since the last call. The device must have finished what was drawn. It gives back the
    /// events that are not of losses.
    pub fn report(&mut self, renderer: &mut Renderer) -> Vec<Event> {
        let (frame, picture_ms) =
            self.drawing.take().map(|(frame, since)| (frame, since.elapsed().as_secs_f64() * 1e3)).unzip();
        let when = frame.map(|frame| format!("frame {frame}: ")).unwrap_or_default();
        let (mut cause, mut others) = (None, Vec::new());
        for event in renderer.take_events() {
            match event {
                Event::DeviceLost(loss) => {
                    console::warn(format_args!("{when}{loss}"));
                    // Any further one came while recovering from this.
                    cause.get_or_insert(loss);
                }
                Event::Recovered { device, attempts, duration, .. } => {
                    let (ledger, recover_ms) = (renderer.ledger(), duration.as_secs_f64() * 1e3);
                    let picture = picture_ms.map(|ms| format!(", and had the picture in {ms:.0} ms"));
                    console::note(format_args!(
                        "{when}recovered on {device} in {recover_ms:.0} ms{}",
                        picture.unwrap_or_default()
                    ));
                    let (loss, injected) =
                        cause.take().map(|loss| (loss.to_string(), loss.injected)).unwrap_or_default();
                    let (live, reserved) = (ledger.live, ledger.reserved);
                    let recovery =
                        Recovery { frame, loss, injected, device, attempts, recover_ms, picture_ms, live, reserved };
                    self.recoveries.push(recovery);
                }
                other => others.push(other),
            }
        }
        others
    }
}
