//! Shares checks among workers, and puts a new worker in the place of one that dies.

use std::{
    collections::{HashSet, VecDeque},
    io, panic,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use super::{
    Finished,
    process::{Ending, Process},
    protocol::{Checked, Request},
};
use crate::{
    Check, Status,
    checks::{STUDY, WITH_OWN_DEVICES},
    release::{self, Release},
    report::{Findings, Gallery, Record, group_of},
};

pub(super) struct Pool<'a> {
    pub checks: &'a [Check],
    pub jobs: usize,
    pub timeout: Duration,
    pub start_worker: &'a (dyn Fn() -> io::Result<Process> + Sync),
    pub tell: &'a (dyn Fn(Finished<'_>) + Sync),
}

#[derive(Default)]
struct State {
    /// Indices of checks.
    waiting: VecDeque<usize>,
    /// The families that a front lane has begun.
    begun: HashSet<String>,
    records: Vec<(usize, Record)>,
    pictures: Gallery,
    /// Of each worker that has been dismissed.
    counts: Vec<Result<Release, Ending>>,
    lost_workers: usize,
}

/// Where a worker takes its checks from. The list ends with those that open devices, which drivers do one at a time,
/// so working from both ends hides that wait.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Front,
    Back,
    /// From the back, but not into the other checks: it would still be compiling their pipelines when the rest are done.
    OwnDevices,
}

impl Lane {
    fn of(index: usize, lanes: usize) -> Self {
        match (index % 3, lanes) {
            (1, 2) => Self::Back,
            (1, _) => Self::OwnDevices,
            _ => Self::Front,
        }
    }
}

fn opens_devices(check: &Check) -> bool {
    WITH_OWN_DEVICES.contains(&group_of(&check.name))
}

/// The checks of a family need much the same pipelines, which each worker that takes one must compile.
fn family(check: &Check) -> &str {
    if check.name.contains("/baseline-") && !opens_devices(check) { "baseline" } else { group_of(&check.name) }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool<'_> {
    pub fn run(&self) -> Findings {
        let (last, first): (VecDeque<_>, _) =
            (0..self.checks.len()).partition(|&index| group_of(&self.checks[index].name) == STUDY);
        let lanes = self.jobs.min(first.len());
        let state = &Mutex::new(State { waiting: first, ..State::default() });
        let workers = thread::scope(|scope| {
            let spawn = |index| {
                let lane = Lane::of(index, lanes);
                thread::Builder::new().spawn_scoped(scope, move || self.work(state, None, lane)).ok()
            };
            let others: Vec<_> = (1..lanes).filter_map(spawn).collect();
            let own = self.work(state, None, Lane::Front);
            let joined = others.into_iter().map(|lane| lane.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            let mut workers: Vec<_> = joined.flatten().collect();
            lock(state).waiting = last;
            let finisher = own.or_else(|| workers.pop());
            workers.extend(self.work(state, finisher, Lane::Front));
            workers
        });
        let State { mut records, pictures, counts, lost_workers, .. } = std::mem::take(&mut *lock(state));
        records.sort_by_key(|(index, _)| *index);
        let checks = records.into_iter().map(|(_, record)| record).collect();
        Findings { checks, release: self.release(workers, counts, lost_workers), pictures }
    }

    /// Takes checks until none is left for it. A front lane gives its worker back, since it has the study's pipelines.
    fn work(&self, state: &Mutex<State>, mut worker: Option<Process>, lane: Lane) -> Option<Process> {
        let mut last = None;
        while let Some(index) = self.next(state, lane, last) {
            let (check, started) = (&self.checks[index], Instant::now());
            last = Some(check);
            let checked = self.ask(&mut worker, check);
            let duration_ms = started.elapsed().as_millis() as u64;
            // An error may have spoilt the driver for the whole process, and must not spread to the next checks.
            let has_erred = checked.as_ref().is_ok_and(|checked| checked.record.status == Status::Error);
            let counts = self.dismiss(worker.take_if(|_| has_erred).into_iter().collect());
            let mut state = lock(state);
            state.counts.extend(counts);
            let mut record = match checked {
                Ok(Checked { record, pictures }) => {
                    state.pictures.extend(pictures);
                    record
                }
                Err(ending) => {
                    state.lost_workers += usize::from(worker.take().is_some());
                    ending.into_record(&check.name, check.claim)
                }
            };
            record.duration_ms = duration_ms;
            let (done, total) = (state.records.len() + 1, self.checks.len());
            (self.tell)(Finished { name: &check.name, status: record.status, done, total });
            state.records.push((index, record));
        }
        let counts = self.dismiss(worker.take_if(|_| lane != Lane::Front).into_iter().collect());
        lock(state).counts.extend(counts);
        worker
    }

    /// A front lane keeps to the family of its `last` check, then begins another, and only then helps with any.
    fn next(&self, state: &Mutex<State>, lane: Lane, last: Option<&Check>) -> Option<usize> {
        let State { waiting, begun, .. } = &mut *lock(state);
        match lane {
            Lane::Front => {
                let families = || waiting.iter().map(|&index| family(&self.checks[index]));
                let own = families().position(|it| Some(it) == last.map(family));
                let place = own.or_else(|| families().position(|it| !begun.contains(it)));
                let index = waiting.remove(place.unwrap_or(0))?;
                begun.insert(family(&self.checks[index]).into());
                Some(index)
            }
            Lane::OwnDevices if !waiting.back().is_some_and(|&index| opens_devices(&self.checks[index])) => None,
            Lane::OwnDevices | Lane::Back => waiting.pop_back(),
        }
    }

    fn ask(&self, worker: &mut Option<Process>, check: &Check) -> Result<Checked, Ending> {
        let worker = match worker {
            Some(worker) => worker,
            None => worker.insert((self.start_worker)().map_err(|error| Ending {
                status: Status::Error,
                reason: crate::Error::Child(error).to_string(),
                last_words: String::new(),
            })?),
        };
        worker.send(&Request::Check(check.name.clone()));
        worker.reply(self.timeout)
    }

    /// Has each close its renderers, count what is left, and end.
    fn dismiss(&self, workers: Vec<Process>) -> Vec<Result<Release, Ending>> {
        workers.iter().for_each(|worker| worker.send(&Request::Release));
        let count = |mut worker: Process| {
            let counted: Release = worker.reply(self.timeout)?;
            worker.finish(self.timeout).map(|()| counted)
        };
        workers.into_iter().map(count).collect()
    }

    fn release(&self, workers: Vec<Process>, earlier: Vec<Result<Release, Ending>>, lost_workers: usize) -> Record {
        let started = Instant::now();
        let mut record = match earlier.into_iter().chain(self.dismiss(workers)).collect::<Result<Vec<_>, _>>() {
            Ok(parts) if parts.is_empty() => {
                Record::unfinished(release::NAME, release::CLAIM, Status::Error, "no worker lived to be counted".into())
            }
            Ok(parts) => Record::new(release::NAME, release::CLAIM, &Release::judge(&parts, lost_workers), |_, _| {}),
            Err(ending) => ending.into_record(release::NAME, release::CLAIM),
        };
        record.duration_ms = started.elapsed().as_millis() as u64;
        record
    }
}

impl Ending {
    fn into_record(self, name: &str, claim: &str) -> Record {
        let output = Some(self.last_words).filter(|words| !words.is_empty());
        Record { output, ..Record::unfinished(name, claim, self.status, self.reason) }
    }
}
