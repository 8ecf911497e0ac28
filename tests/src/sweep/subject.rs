//! One thread's renderer, on which points are tried and judged.

use dapple::{
    Event, Options,
    rhi::{Fault, Outstanding, internal::CallSite},
};

use super::{
    Findings, Point, RACING_CALLS,
    phases::{Act, Expected, Phase, Props, UPLOAD_BYTES, view},
};
use crate::{Bitmap, Error, Result, rig::Rig};

/// How often a phase is run in search of one call.
const TRIES: usize = 8;

/// A phase with no fault.
pub(super) struct Rehearsal {
    pub calls: Vec<CallSite>,
    pub picture: Bitmap,
    /// The frames that must follow a failure and a success, from scenes that were simply built that way.
    failed: Bitmap,
    pub succeeded: Bitmap,
    /// The first of those, where the two differ.
    pub control: Bitmap,
}

pub(super) struct Subject<'a> {
    options: Options,
    phase: &'a Phase,
    props: &'a Props,
    whole: bool,
    /// Kept from point to point, since a new device compiles every pipeline again.
    rig: Option<Rig>,
}

/// A run of the phase.
struct Run {
    result: Result<()>,
    calls: Vec<CallSite>,
    fired: Vec<CallSite>,
    events: Vec<Event>,
}

type Verdict<T> = std::result::Result<T, String>;

impl<'a> Subject<'a> {
    pub fn new(mut options: Options, phase: &'a Phase, props: &'a Props, whole: bool) -> Self {
        options.capacities.upload_bytes = UPLOAD_BYTES;
        dapple::testing::tuning(&mut options).eager_page_bytes = 0;
        Self { options, phase, props, whole, rig: None }
    }

    /// Its renderer is kept for the first points, unless they need a new one.
    pub fn rehearse(&mut self, expected: &Expected) -> Result<Rehearsal> {
        let run = self.run(None)?;
        run.result?;
        let picture = self.next_frame()?;
        if self.phase.differs_when_new || !matches!(self.phase.act, Act::Use { .. }) {
            self.rig = None;
        }
        let [failed, succeeded, control] = self.phase.states().map(|state| expected.of(state));
        Ok(Rehearsal { calls: run.calls, picture, failed, succeeded, control })
    }

    pub fn try_all<'p>(mut self, points: impl Iterator<Item = &'p Point>, rehearsal: &Rehearsal) -> Findings {
        let mut found = Findings::default();
        for &point in points {
            match self.try_point(point, rehearsal) {
                Ok(true) => found.fired.push(point),
                Ok(false) => found.outrun += 1,
                Err(problem) => {
                    let Point { site, skip, fault } = point;
                    found.problems.push(format!("{fault:?} in call {} of {site}: {problem}", skip + 1));
                    found.problems.extend(self.close().err());
                    // One leak must not be blamed on every later point.
                    self.options.device.faults = Default::default();
                }
            }
        }
        if self.rig.as_ref().is_some_and(|rig| rig.renderer.is_lost()) {
            let shared = self.shows(&rehearsal.failed).err();
            found.problems.extend(shared.map(|problem| format!("after a run of failed recoveries: {problem}")));
        }
        found.problems.extend(self.close().err());
        found
    }

    /// Returns whether the call was made, and so failed.
    fn try_point(&mut self, mut point: Point, rehearsal: &Rehearsal) -> Verdict<bool> {
        if self.whole && self.phase.differs_when_new {
            self.close()?;
        }
        for _ in 0..TRIES {
            let was_new = self.rig.is_none();
            let run = self.run(Some(point)).map_err(|error| format!("before the fault, {error}"))?;
            if run.fired == [point.site] {
                return self.judge(point, run, rehearsal).map(|()| true);
            }
            run.result.map_err(|error| format!("with no fault, {error}"))?;
            // Pipelines are made once on a device, and staging buffers only when none is free.
            match run.calls.iter().filter(|&&site| site == point.site).count().checked_sub(1) {
                Some(last) if was_new || !self.whole => point.skip = last,
                None if RACING_CALLS.contains(&point.site.call) => {}
                _ => self.close()?,
            }
        }
        if RACING_CALLS.contains(&point.site.call) { Ok(false) } else { Err("the fault never fired".into()) }
    }

    fn run(&mut self, point: Option<Point>) -> Result<Run> {
        let (faults, view) = (self.options.device.faults.clone(), view(self.whole));
        let arm = || {
            faults.record(true);
            point.inspect(|point| faults.fail_at(point.site, point.skip as u64, point.fault));
        };
        let mut events = Vec::new();
        let result = match self.phase.act {
            Act::Open => {
                self.rig = None;
                arm();
                Rig::open(&self.options, view).map(|rig| self.rig = Some(rig))
            }
            Act::Close => {
                let mut rig = Rig::open(&self.options, view)?;
                rig.show(&self.props.old)?;
                rig.render()?;
                arm();
                drop(rig);
                Ok(())
            }
            Act::Use { prepare, act } => {
                let rig = self.rig.take().map_or_else(|| Rig::open(&self.options, view), Ok)?;
                let rig = self.rig.insert(rig);
                prepare(rig, self.props)?;
                rig.renderer.take_events();
                arm();
                act(rig, self.props, &mut events)
            }
        };
        faults.record(false);
        Ok(Run { result, calls: faults.take_recorded(), fired: faults.disarm(), events })
    }

    fn judge(&mut self, point: Point, mut run: Run, rehearsal: &Rehearsal) -> Verdict<()> {
        let is_loss = point.fault == Fault::DeviceLost;
        match &run.result {
            Ok(()) => {}
            Err(error) if !is_loss && error.is_out_of_memory() => {}
            Err(Error::Renderer(dapple::Error::Device(error)))
                if is_loss && error.is_device_lost() && self.phase.reports_loss => {}
            Err(error) => return Err(format!("the wrong error: {error}")),
        }
        if self.rig.is_none() {
            // Start-up failed or the renderer was dropped, so there is no next frame.
            return self.close();
        }

        // A failed recovery leaves no device, so a run of them can share the frame that follows the last.
        let shares_frame = self.phase.reports_loss && run.result.is_err() && !self.whole;
        if !shares_frame {
            let accepted = if run.result.is_ok() { &rehearsal.succeeded } else { &rehearsal.failed };
            self.shows(accepted).map_err(|problem| format!("{problem}, after {:?}", run.result))?;
        }
        run.events.extend(self.rig.iter_mut().flat_map(|rig| rig.renderer.take_events()));
        let tells = |event: &Event| match event {
            Event::DeviceLost(loss) => loss.injected && loss.call == point.site.call,
            Event::RecoveryFailed { reason, .. } => is_loss && reason.contains(point.site.call),
            _ => false,
        };
        // A device that cannot be made again is taken to have gone, and another is chosen without a word.
        let chose_again = self.phase.reports_loss && point.site.call == "vkCreateDevice";
        if run.events.iter().any(tells) != is_loss && !chose_again {
            return Err(format!("the wrong events: {:?}", run.events));
        }
        let held = self.options.device.faults.outstanding();
        let ledger = self.rig.as_ref().map(|rig| rig.renderer.ledger()).unwrap_or_default();
        let is_tidy = if shares_frame {
            held == Outstanding::default()
        } else {
            held.devices == 1 && held.validation_messages.is_empty() && ledger.candidate == 0
        };
        if is_tidy && held.bytes == ledger.live + ledger.retiring + ledger.staging {
            Ok(())
        } else {
            Err(format!("{held:?} beside {ledger:?}"))
        }
    }

    fn shows(&mut self, accepted: &Bitmap) -> Verdict<()> {
        let picture = self.next_frame().map_err(|error| format!("in the next frame, {error}"))?;
        if picture == *accepted { Ok(()) } else { Err("the next frame is not the last accepted state".into()) }
    }

    fn next_frame(&mut self) -> Result<Bitmap> {
        let rig = self.rig.take().map_or_else(|| Rig::open(&self.options, view(self.whole)), Ok)?;
        let rig = self.rig.insert(rig);
        if matches!(self.phase.act, Act::Open | Act::Close) {
            rig.show(&self.props.old)?;
        }
        let picture = rig.draw()?;
        rig.renderer.wait()?;
        Ok(picture)
    }

    /// The counts are never reset, so this finds a leak by any earlier point.
    fn close(&mut self) -> Verdict<()> {
        self.rig = None;
        let left = self.options.device.faults.outstanding();
        if left == Outstanding::default() { Ok(()) } else { Err(format!("dropping the renderer left {left:?}")) }
    }
}
