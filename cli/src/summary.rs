//! What an artifact is and holds, as `inspect` and `compile` tell it.

use std::fmt;

use dapple::{
    Artifact,
    compiler::{COMPILER_VERSION, PagingSummary, Primitive, Topology},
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
    paging: Option<Paging>,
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
struct Paging {
    compact: bool,
    resident_bytes: u64,
    pages: u64,
    geometry_bytes: u64,
    /// None if no geometry is paged.
    bytes_per_triangle: Option<f64>,
    texture_bytes: u64,
    source_bytes: u64,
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
            paging: artifact.paging().map(Paging::from),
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
            vertices: primitives().map(Primitive::vertex_count).sum(),
            triangles: primitives().map(Primitive::triangle_count).sum(),
            clusters: primitives().map(Primitive::cluster_count).sum(),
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
                let triangles = primitive.triangle_count();
                all.stuck.push(Stuck { primitive: index, triangles, coarsest_triangles: own.coarsest_triangles });
            }
        }
        all
    }
}

impl From<PagingSummary> for Paging {
    fn from(it: PagingSummary) -> Self {
        Self {
            compact: it.is_compact,
            resident_bytes: it.resident_bytes,
            pages: it.pages,
            geometry_bytes: it.geometry_bytes,
            bytes_per_triangle: (it.triangles > 0).then(|| it.geometry_bytes as f64 / it.triangles as f64),
            texture_bytes: it.texture_bytes,
            source_bytes: it.source_bytes,
        }
    }
}

impl fmt::Display for Paging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:15}{}, {}", "Pages", self.pages, if self.compact { "compact" } else { "lossless" })?;
        writeln!(f, "{:15}{} bytes", "  resident", self.resident_bytes)?;
        let each = self.bytes_per_triangle.map_or(String::new(), |bytes| format!(", {bytes:.1} a triangle"));
        writeln!(f, "{:15}{} bytes{each}", "  geometry", self.geometry_bytes)?;
        writeln!(f, "{:15}{} bytes", "  textures", self.texture_bytes)?;
        writeln!(f, "{:15}{} bytes", "  source", self.source_bytes)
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
        self.paging.iter().try_for_each(|paging| paging.fmt(f))?;
        writeln!(f, "{:15}{}", "Warnings", self.warnings.len())?;
        self.warnings.iter().try_for_each(|Warning { place, message }| writeln!(f, "  {place}: {message}"))
    }
}
