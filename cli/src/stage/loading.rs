//! Importing the models and the environment while the device opens.

use std::{panic, thread};

use dapple::{Artifact, Environment, Renderer};

use super::lighting::named_environment;
use crate::{
    console,
    failure::Result,
    flags::{ImportFlags, SceneFlags},
    source::Source,
};

/// How each model is read: in the form that is quickest to draw, or as the file that `inspect` describes.
pub type Load = fn(&Source, &ImportFlags) -> Result<Artifact>;

pub struct Model {
    /// As the command line gave it.
    pub name: String,
    pub artifact: Artifact,
}

/// If several fail, a file's fault is the one reported, since it is the same on every machine.
pub fn load_and_open(flags: &SceneFlags, load: Load) -> Result<(Vec<Model>, Option<Environment>, Renderer)> {
    thread::scope(|scope| {
        let (models, environment) = (scope.spawn(|| load_all(flags, load)), scope.spawn(|| named_environment(flags)));
        let renderer = Renderer::new(&flags.renderer_options());
        let (environment, models, renderer) = (join(environment)?, join(models)?, renderer?);
        models.iter().for_each(warn_of);
        Ok((models, environment, renderer))
    })
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

fn load_all(flags: &SceneFlags, load: Load) -> Result<Vec<Model>> {
    let import = flags.import_flags();
    flags.models.iter().map(|source| Ok(Model { name: source.to_string(), artifact: load(source, &import)? })).collect()
}

pub fn warn_of(Model { name, artifact }: &Model) {
    for warning in &artifact.warnings {
        console::warn(format_args!("{name}: {warning}"));
    }
    let shown = artifact.nodes.iter().zip(artifact.hidden_nodes()).filter(|(_, is_hidden)| !is_hidden);
    let mut meshes = shown.filter_map(|(node, _)| artifact.meshes.get(node.mesh? as usize));
    if meshes.all(|mesh| mesh.parts.is_empty()) {
        console::warn(format_args!("{name}: its scene has nothing to draw"));
    }
}

/// For a message about all of them.
pub fn names(models: &[Model]) -> String {
    models.iter().map(|model| model.name.as_str()).collect::<Vec<_>>().join(", ")
}
