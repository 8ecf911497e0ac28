//! What an artifact is and holds, as `inspect` and `compile` tell it.

use std::fmt;

use dapple::{
    Artifact,
    compiler::{COMPILER_VERSION, Topology},
};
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
    detail: Detail,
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

/// How far its primitives were simplified.
#[derive(Serialize)]
struct Detail {
    /// The most that any has.
    levels: u32,
    /// Of every level together.
    triangles: u64,
    coarsest_triangles: u64,
    /// Those that have coarser levels, or should have, and never get down to one cluster.
    stuck: Vec<Stuck>,
}

#[derive(Serialize)]
struct Stuck {
    primitive: usize,
    triangles: usize,
    coarsest_triangles: u64,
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
            detail: Detail::of(artifact),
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

impl Detail {
    fn of(artifact: &Artifact) -> Self {
        let mut all = Self { levels: 1, triangles: 0, coarsest_triangles: 0, stuck: Vec::new() };
        for (index, primitive) in artifact.primitives.iter().enumerate() {
            let own = primitive.detail_summary();
            all.levels = all.levels.max(own.levels);
            all.triangles += own.triangles;
            all.coarsest_triangles += own.coarsest_triangles;
            let is_meant_whole =
                artifact.profile.logical_byte_limit().is_some() || primitive.topology != Topology::Triangles;
            if own.is_stuck() && !is_meant_whole {
                let triangles = primitive.indices.len() / 3;
                all.stuck.push(Stuck { primitive: index, triangles, coarsest_triangles: own.coarsest_triangles });
            }
        }
        all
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
        let Detail { levels, triangles, coarsest_triangles, stuck } = &self.detail;
        writeln!(f, "{:15}{levels}", "Detail levels")?;
        writeln!(f, "{:15}{triangles} in all, {coarsest_triangles} at the coarsest", "  triangles")?;
        for Stuck { primitive, triangles, coarsest_triangles } in stuck {
            writeln!(f, "{:15}primitive {primitive}, at {coarsest_triangles} of {triangles} triangles", "  stuck")?;
        }
        writeln!(f, "{:15}{}", "Warnings", self.warnings.len())?;
        self.warnings.iter().try_for_each(|Warning { place, message }| writeln!(f, "  {place}: {message}"))
    }
}
