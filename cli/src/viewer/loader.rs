//! A thread that loads dropped models, and loads models and shaders again when their files change.
//!
//! It polls, which works alike on every system and file system, and however an editor saves.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, SystemTime},
};

use dapple::{Bundle, compiler::internal::named_files};

use super::shader_folder;
use crate::{failure::Result, flags::ImportFlags, source::Source, stage::Model};

const POLL: Duration = Duration::from_millis(150);

pub enum Loaded {
    /// Work on the named thing has begun. One of the others follows.
    Started(String),
    Changed(String, Result<Model>),
    Dropped(Result<Vec<(Model, ModelWatch)>>),
    Shaders(Result<Bundle>),
}

enum Order {
    Open(Vec<PathBuf>),
    Watch(Vec<ModelWatch>),
}

/// The thread ends when this is dropped. Nothing waits for it, so a slow import does not keep the window open.
pub struct Loader(Sender<Order>);

/// What the thread works from. Make it before the first load, so that no change is missed.
pub struct Watcher {
    import: ImportFlags,
    models: Vec<ModelWatch>,
    shaders: Option<(PathBuf, Stamps)>,
}

pub struct ModelWatch {
    path: PathBuf,
    /// The model's own, and those that it names.
    files: Vec<PathBuf>,
    stamps: Stamps,
}

/// A file's length and time, if it is there.
type Stamp = Option<(u64, Option<SystemTime>)>;

struct Stamps {
    loaded: Vec<Stamp>,
    last_seen: Vec<Stamp>,
}

fn stamps(files: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |file: &PathBuf| file.metadata().ok().map(|found| (found.len(), found.modified().ok()));
    files.iter().map(stamp).collect()
}

impl Stamps {
    fn of(files: &[PathBuf]) -> Self {
        let loaded = stamps(files);
        Self { last_seen: loaded.clone(), loaded }
    }

    /// True once for each change, when it has held for a whole poll: a file may be half written before that.
    fn have_changed(&mut self, files: &[PathBuf]) -> bool {
        let is_steady = std::mem::replace(&mut self.last_seen, stamps(files)) == self.last_seen;
        is_steady && std::mem::replace(&mut self.loaded, self.last_seen.clone()) != self.loaded
    }
}

impl ModelWatch {
    fn new(path: &Path, import: &ImportFlags) -> Self {
        let mut watch = Self { path: path.into(), files: vec![path.into()], stamps: Stamps::of(&[]) };
        watch.renew(import);
        watch
    }

    /// A file that has gone stays on the list, so that its return is seen.
    fn renew(&mut self, import: &ImportFlags) {
        if self.path.is_file() {
            self.files.extend(named_files(&self.path, &import.options()));
        }
        self.files.sort();
        self.files.dedup();
        self.stamps = Stamps::of(&self.files);
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn load(&self, import: &ImportFlags) -> Result<Model> {
        Ok(Model { name: self.name(), artifact: Source::File(self.path.clone()).load(import)? })
    }
}

impl Watcher {
    pub fn new(models: &[Source], import: &ImportFlags, shaders: Option<&Path>) -> Self {
        let models = models.iter().filter_map(|source| match source {
            Source::File(path) if path.is_file() => Some(ModelWatch::new(path, import)),
            _ => None,
        });
        let shaders = shaders.map(|folder| (folder.into(), Stamps::of(&shader_folder::files(folder))));
        Self { import: import.clone(), models: models.collect(), shaders }
    }

    pub fn start(self, deliver: impl Fn(Loaded) + Send + 'static) -> Loader {
        let (orders, received) = mpsc::channel();
        thread::spawn(move || self.serve(&received, &deliver));
        Loader(orders)
    }

    fn serve(mut self, orders: &Receiver<Order>, deliver: &dyn Fn(Loaded)) {
        loop {
            match orders.recv_timeout(POLL) {
                Ok(Order::Open(paths)) => deliver(Loaded::Dropped(self.open(&paths, deliver))),
                Ok(Order::Watch(models)) => self.models = models,
                Err(RecvTimeoutError::Timeout) => self.poll(deliver),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn open(&self, paths: &[PathBuf], deliver: &dyn Fn(Loaded)) -> Result<Vec<(Model, ModelWatch)>> {
        let open = |path: &PathBuf| {
            deliver(Loaded::Started(path.display().to_string()));
            let watch = ModelWatch::new(path, &self.import);
            Ok((watch.load(&self.import)?, watch))
        };
        paths.iter().map(open).collect()
    }

    fn poll(&mut self, deliver: &dyn Fn(Loaded)) {
        for watch in &mut self.models {
            if watch.stamps.have_changed(&watch.files) {
                deliver(Loaded::Started(watch.name()));
                watch.renew(&self.import);
                deliver(Loaded::Changed(watch.name(), watch.load(&self.import)));
            }
        }
        if let Some((folder, stamps)) = &mut self.shaders
            && stamps.have_changed(&shader_folder::files(folder))
        {
            deliver(Loaded::Started(folder.display().to_string()));
            deliver(Loaded::Shaders(shader_folder::load(folder)));
        }
    }
}

/// The thread outlives this, unless it has panicked, which it will have said.
impl Loader {
    pub fn open(&self, paths: Vec<PathBuf>) {
        let _ = self.0.send(Order::Open(paths));
    }

    /// In place of the models that were being watched.
    pub fn watch(&self, models: Vec<ModelWatch>) {
        let _ = self.0.send(Order::Watch(models));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_counts_once_when_it_has_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let files = [folder.path().join("model.glb")];
        let mut stamps = Stamps::of(&files);
        let seen = ["a", "ab", "", "", ""].map(|text| {
            if !text.is_empty() {
                std::fs::write(&files[0], text).unwrap();
            }
            stamps.have_changed(&files)
        });
        assert_eq!(seen, [false, false, true, false, false]);
    }
}
