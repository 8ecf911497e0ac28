//! Importing the models while the device opens.

use std::{panic, thread};

use dapple::{Artifact, Renderer};

use crate::{console, failure::Result, flags::SceneFlags};

pub struct Model {
    /// As the command line gave it.
    pub name: String,
    pub artifact: Artifact,
}

/// If both fail, the model's fault is the one reported, since it is the same on every machine.
pub fn load_and_open(flags: &SceneFlags) -> Result<(Vec<Model>, Renderer)> {
    let (models, renderer) = thread::scope(|scope| {
        let loading = scope.spawn(|| load(flags));
        let renderer = Renderer::new(&flags.renderer_options());
        (loading.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), renderer)
    });
    let (models, renderer) = (models?, renderer?);
    models.iter().for_each(warn_of);
    Ok((models, renderer))
}

fn load(flags: &SceneFlags) -> Result<Vec<Model>> {
    let options = flags.import.options();
    flags
        .models
        .iter()
        .map(|source| Ok(Model { name: source.to_string(), artifact: source.load(&flags.import, &options)? }))
        .collect()
}

pub fn warn_of(Model { name, artifact }: &Model) {
    for warning in &artifact.warnings {
        console::warn(format_args!("{name}: {warning}"));
    }
    let mut meshes = artifact.nodes.iter().filter_map(|node| artifact.meshes.get(node.mesh? as usize));
    if meshes.all(|mesh| mesh.parts.is_empty()) {
        console::warn(format_args!("{name}: its scene has nothing to draw"));
    }
}

/// For a message about all of them.
pub fn names(models: &[Model]) -> String {
    models.iter().map(|model| model.name.as_str()).collect::<Vec<_>>().join(", ")
}
