//! Reads pages on other threads, in the order in which they were asked for.

use std::{
    sync::{
        Arc, Mutex, OnceLock, PoisonError, Weak,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use dapple_compiler::{Error, PageId};

use crate::{Artifact, Result};

/// Reads wait for a disk or a network, so even one core wants a few. More would only contend with the host's threads.
const THREADS: std::ops::RangeInclusive<usize> = 4..=8;

/// A page's bytes, once they have been read and checked. Dropping it calls the read off, if that has not begun.
pub(super) type Delivery = Arc<OnceLock<Result<Vec<u8>, Error>>>;

pub(super) struct Job {
    pub artifact: Artifact,
    pub page: PageId,
    /// For texels that the device cannot take as they are stored.
    pub convert: Option<Box<Conversion>>,
}

type Conversion = dyn FnOnce(Vec<u8>) -> Vec<u8> + Send + Sync;

type Order = (Job, Weak<OnceLock<Result<Vec<u8>, Error>>>);

/// Its threads start with the first read, and end by themselves once it has gone: nothing waits for a source that hangs.
#[derive(Default)]
pub(super) struct Loader(Option<Sender<Order>>);

impl Loader {
    pub fn read(&mut self, job: Job) -> Delivery {
        let delivery = Delivery::default();
        // With no thread to be had, the read is done here.
        if let Err(refused) = self.0.get_or_insert_with(start).send((job, Arc::downgrade(&delivery))) {
            serve(refused.0);
        }
        delivery
    }
}

fn start() -> Sender<Order> {
    let (sender, receiver) = channel();
    let receiver = Arc::new(Mutex::new(receiver));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    for _ in 0..cores.clamp(*THREADS.start(), *THREADS.end()) {
        let receiver = Arc::clone(&receiver);
        let work = move || std::iter::from_fn(|| next(&receiver)).for_each(serve);
        drop(thread::Builder::new().name("dapple pages".into()).spawn(work));
    }
    sender
}

fn next(receiver: &Mutex<Receiver<Order>>) -> Option<Order> {
    receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()
}

fn serve((Job { artifact, page, convert }, delivery): Order) {
    if let Some(delivery) = delivery.upgrade() {
        delivery
            .get_or_init(|| Ok(convert.into_iter().fold(artifact.read_page(page)?, |bytes, convert| convert(bytes))));
    }
}
