//! What an artifact is and holds, as `inspect` and `compile` tell it.

use std::fmt;

use dapple::{Artifact, compiler::COMPILER_VERSION};
use serde::Serialize;

use crate::source::Source;

#[derive(Serialize)]
pub struct Summary {
    model: String,
    pub identity: String,
    profile: &'static str,
    format_version: u32,
    compiler_version: String,
    logical_bytes: u64,
    logical_buffers: u32,
    logical_textures: u32,
    contents: Counts,
    animations: Vec<Clip>,
    variants: Vec<String>,
    warnings: Vec<Warning>,
}

/// Of what is stored: a mesh that many nodes draw counts once.
#[derive(Serialize)]
struct Counts {
    nodes: usize,
    meshes: usize,
    primitives: usize,
    vertices: usize,
    triangles: usize,
    clusters: usize,
    materials: usize,
    images: usize,
    cameras: usize,
    lights: usize,
    animations: usize,
}

#[derive(Serialize)]
struct Clip {
    name: String,
    seconds: f32,
}

#[derive(Serialize)]
struct Warning {
    place: String,
    message: String,
}

impl Summary {
    pub fn new(model: &Source, artifact: &Artifact) -> Self {
        let logical = artifact.logical_size();
        let clips = artifact.animations.iter().map(|it| Clip { name: it.name.clone(), seconds: it.duration });
        let warnings =
            artifact.warnings.iter().map(|it| Warning { place: it.place.clone(), message: it.message.clone() });
        Self {
            model: model.to_string(),
            identity: artifact.identity().to_string(),
            profile: artifact.profile.name(),
            format_version: artifact.format_version(),
            compiler_version: COMPILER_VERSION.to_string(),
            logical_bytes: logical.bytes,
            logical_buffers: logical.buffers,
            logical_textures: logical.textures,
            contents: Counts::of(artifact),
            animations: clips.collect(),
            variants: artifact.variants.clone(),
            warnings: warnings.collect(),
        }
    }
}

impl Counts {
    fn of(artifact: &Artifact) -> Self {
        let primitives = || artifact.primitives.iter();
        Self {
            nodes: artifact.nodes.len(),
            meshes: artifact.meshes.len(),
            primitives: artifact.primitives.len(),
            vertices: primitives().map(|primitive| primitive.positions.len()).sum(),
            triangles: primitives().map(|primitive| primitive.indices.len() / 3).sum(),
            clusters: primitives().map(|primitive| primitive.clusters.len()).sum(),
            materials: artifact.materials.len(),
            images: artifact.images.len(),
            cameras: artifact.cameras.len(),
            lights: artifact.lights.len(),
            animations: artifact.animations.len(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = &self.contents;
        let rows: [(&str, &dyn fmt::Display); 17] = [
            ("Model", &self.model),
            ("Identity", &self.identity),
            ("Profile", &self.profile),
            ("Logical bytes", &self.logical_bytes),
            ("  buffers", &self.logical_buffers),
            ("  textures", &self.logical_textures),
            ("Nodes", &counts.nodes),
            ("Meshes", &counts.meshes),
            ("Primitives", &counts.primitives),
            ("  vertices", &counts.vertices),
            ("  triangles", &counts.triangles),
            ("  clusters", &counts.clusters),
            ("Materials", &counts.materials),
            ("Images", &counts.images),
            ("Cameras", &counts.cameras),
            ("Lights", &counts.lights),
            ("Animations", &counts.animations),
        ];
        rows.iter().try_for_each(|(name, value)| writeln!(f, "{name:15}{value}"))?;
        for (index, Clip { name, seconds }) in self.animations.iter().enumerate() {
            writeln!(f, "  {index:<13}{name:?}, {seconds} s")?;
        }
        writeln!(f, "{:15}{}", "Variants", self.variants.len())?;
        self.variants.iter().enumerate().try_for_each(|(index, name)| writeln!(f, "  {index:<13}{name:?}"))?;
        writeln!(f, "{:15}{}", "Warnings", self.warnings.len())?;
        self.warnings.iter().try_for_each(|Warning { place, message }| writeln!(f, "  {place}: {message}"))
    }
}
