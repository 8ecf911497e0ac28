//! Compiles pipelines on other threads, while frames go on.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, JoinHandle},
};

use dapple_rhi::Device;

use super::compilation::Compilation;
use crate::Result;

/// Threads run only while there is work. Dropping this waits for them, since each keeps the device open.
#[derive(Default)]
pub(super) struct BackgroundCompiler {
    backlog: Arc<Mutex<Backlog>>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Backlog {
    /// Weak, so that the pipelines of a material that has gone are skipped.
    waiting: VecDeque<Weak<Compilation>>,
    workers: usize,
}

impl BackgroundCompiler {
    pub fn start(&mut self, device: &Device, compilations: &[Arc<Compilation>]) {
        self.threads.retain(|thread| !thread.is_finished());
        let mut backlog = lock(&self.backlog);
        backlog.waiting.extend(compilations.iter().map(Arc::downgrade));
        // One core is left for the thread that renders.
        let wanted = backlog.waiting.len().min(cores().saturating_sub(1).max(1));
        while backlog.workers < wanted {
            let shared = self.backlog.clone();
            let device = device.clone();
            let builder = thread::Builder::new().name("dapple pipelines".into());
            let Ok(thread) = builder.spawn(move || work(&shared, &device)) else { break };
            self.threads.push(thread);
            backlog.workers += 1;
        }
        // No thread could be started, and a caller may be waiting for nothing to be pending.
        if backlog.workers == 0 && wanted > 0 {
            backlog.workers = 1;
            drop(backlog);
            work(&self.backlog, device);
        }
    }
}

impl Drop for BackgroundCompiler {
    fn drop(&mut self) {
        lock(&self.backlog).waiting.clear();
        // A pipeline whose compilation panicked is still unfinished, so no result is lost here.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

fn work(shared: &Mutex<Backlog>, device: &Device) {
    let mut backlog = lock(shared);
    while let Some(next) = backlog.waiting.pop_front() {
        drop(backlog);
        // A failure stays in the compilation, for whoever asks for it.
        drop(next.upgrade().map(|compilation| compilation.finish()));
        backlog = lock(shared);
    }
    backlog.workers -= 1;
    let is_last = backlog.workers == 0;
    drop(backlog);
    if is_last {
        device.save_pipeline_cache();
    }
}

/// Finishes them on every core, since a driver with nothing cached takes a few tenths of a second for each.
pub(super) fn finish_all(compilations: &[Arc<Compilation>]) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut taken = std::iter::from_fn(|| compilations.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.try_for_each(|compilation| compilation.finish())
    };
    thread::scope(|scope| {
        for _ in 1..compilations.len().min(cores()) {
            // A thread that cannot be started leaves its share to the others.
            drop(thread::Builder::new().spawn_scoped(scope, work));
        }
        work()
    })?;
    compilations.iter().try_for_each(|compilation| compilation.finish())
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn lock(backlog: &Mutex<Backlog>) -> MutexGuard<'_, Backlog> {
    backlog.lock().unwrap_or_else(PoisonError::into_inner)
}
