//! Refuses a model that cannot fit the caller's device memory, before it is decoded.
//!
//! Every figure here is the least that the renderer could need, so a model that passes may still be refused there.

use std::fmt::Display;

use foldhash::HashMap;

use super::json::{self, Document, Uint};
use super::primitive::topology;
use super::tree::Tree;
use crate::{Error, ErrorKind};

/// A triangle's three places in its cluster.
const TRIANGLE_BYTES: u64 = 4;
/// A position, a normal, or a morph target's offset of either.
const VECTOR_BYTES: u64 = 12;

#[derive(Clone, Copy)]
pub struct DeviceBudget {
    pub limit: Option<u64>,
    needed: u64,
}

impl DeviceBudget {
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, needed: 0 }
    }

    pub fn charge(&mut self, bytes: u64, place: impl Display) -> Result<(), Error> {
        self.needed = self.needed.saturating_add(bytes);
        self.check(0, place)
    }

    /// Whether there is room for this much more.
    pub fn check(&self, bytes: u64, place: impl Display) -> Result<(), Error> {
        let needed = self.needed.saturating_add(bytes);
        let Some(limit) = self.limit.filter(|&limit| needed > limit) else { return Ok(()) };
        let [needed, limit] = [needed, limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
        let problem = format!(
            "with it the model needs at least {needed:.1} MiB of device memory, and the budget is {limit:.1} MiB"
        );
        Err(Error::new(ErrorKind::OverBudget, place, problem, "shrink its images or meshes, or raise the budget"))
    }

    /// Goes by the accessors' counts, which also bound what Draco and meshopt data may unpack to.
    pub fn charge_geometry(&mut self, document: &Document, tree: &Tree) -> Result<(), Error> {
        if self.limit.is_none() {
            return Ok(());
        }
        let mut drawn: Vec<Uint> = tree.scene.iter().filter_map(|&node| document.nodes[node as usize].mesh).collect();
        drawn.sort_unstable();
        drawn.dedup();
        let mut sizes = DistinctSizes::default();
        for (index, mesh) in drawn.into_iter().filter_map(|index| Some((index, document.meshes.get(index.get())?))) {
            for (i, primitive) in mesh.primitives.iter().enumerate().filter(|(_, it)| topology(it).is_some()) {
                let count = |index: Uint| document.accessors.get(index.get()).map_or(0, |it| u64::from(it.count.0));
                let vertices = count(primitive.attributes["POSITION"]);
                let corners = primitive.indices.map_or(vertices, count);
                let bytes = sizes.add(corners, least_bytes(document, primitive, vertices, corners / 3));
                self.charge(bytes, format_args!("meshes[{index}].primitives[{i}]"))?;
            }
        }
        Ok(())
    }
}

/// Vertices that no triangle uses are dropped, and a surface uses at least one for every two triangles.
fn least_bytes(document: &Document, primitive: &json::Primitive, vertices: u64, triangles: u64) -> u64 {
    // Without a clip, targets stay on the host.
    let targets = if document.animations.is_empty() { 0 } else { primitive.targets.len() as u64 };
    let vectors = 1 + u64::from(primitive.attributes.contains_key("NORMAL")) + targets;
    (vertices.min(triangles / 2) * VECTOR_BYTES).saturating_mul(vectors).saturating_add(triangles * TRIANGLE_BYTES)
}

/// Things of one size may turn out to be equal, and be stored once. So only the costliest of each size counts.
#[derive(Default)]
pub struct DistinctSizes<Size>(HashMap<Size, u64>);

impl<Size: std::hash::Hash + Eq> DistinctSizes<Size> {
    /// Returns how many bytes are certain to be needed beyond those that were already.
    pub fn add(&mut self, size: Size, bytes: u64) -> u64 {
        let most = self.0.entry(size).or_default();
        let further = bytes.saturating_sub(*most);
        *most += further;
        further
    }
}
