//! The instances of custom materials, and the vertices of those that are displaced.

use std::collections::BTreeMap;

use dapple_rhi::{Category, Device};
use dapple_shaders::shared::Displaced;

use super::skinning::Skinning;
use crate::{
    MaterialId, Result,
    gpu::{GrowableBuffer, MirroredBuffer},
    resident::{
        materials::{ResidentCustom, ResidentMaterial},
        models::PrimitiveAddresses,
    },
    scene::SceneObject,
};

/// The most that one dispatch can take, as its Y.
const LONGEST_RUN: u32 = 65_535;

pub(crate) struct DisplacedObject {
    pub(crate) material: MaterialId,
    placed: ResidentCustom,
    rest: PrimitiveAddresses,
    /// Where its moved vertices are.
    offset: u64,
}

/// Consecutive jobs of one bin.
pub(crate) struct DisplacedRun {
    pub bin: u32,
    pub first: u32,
    pub count: u32,
    pub most_vertices: u32,
}

pub(crate) struct Displacement {
    /// By slot.
    pub parts: BTreeMap<u32, DisplacedObject>,
    pub vertices: GrowableBuffer,
    pub(crate) jobs: MirroredBuffer<Displaced>,
    runs: Vec<DisplacedRun>,
    needs_layout: bool,
    pub(crate) needs_displacing: bool,
}

impl Displacement {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            parts: BTreeMap::new(),
            vertices: GrowableBuffer::new(device, "displaced vertices", Category::Geometry)?,
            jobs: MirroredBuffer::new(device, "displaced instances")?,
            runs: Vec::new(),
            needs_layout: false,
            needs_displacing: false,
        })
    }

    pub(crate) fn clear(&mut self) {
        self.parts.clear();
        self.needs_layout = true;
    }

    pub(crate) fn set(&mut self, slot: u32, part: Option<(&SceneObject, ResidentMaterial, PrimitiveAddresses)>) {
        let new = part.and_then(|(part, material, rest)| {
            let placed = material.custom?;
            Some(DisplacedObject { material: part.material, placed, rest, offset: 0 })
        });
        let old = self.parts.remove(&slot);
        self.needs_layout |= old.iter().chain(&new).any(|part| part.placed.hooks.displaces);
        self.parts.extend(new.map(|new| (slot, new)));
    }

    pub(crate) fn is_displaced(&self, slot: u32) -> bool {
        self.vertices_of(slot).is_some()
    }

    pub(crate) fn vertices_of(&self, slot: u32) -> Option<u64> {
        self.parts
            .get(&slot)
            .filter(|part| part.placed.hooks.displaces)
            .map(|part| self.vertices.address() + part.offset)
    }

    /// Finds room for every displaced instance, if any has come or gone. Returns those whose address is then new.
    /// `reposed` are the slots whose posed vertices have a new address.
    pub(crate) fn lay_out(&mut self, device: &Device, posed: &Skinning, reposed: &[u32]) -> Result<Vec<u32>> {
        if !std::mem::take(&mut self.needs_layout) && !reposed.iter().any(|&slot| self.is_displaced(slot)) {
            return Ok(Vec::new());
        }
        let mut displaced: Vec<_> = self.parts.iter_mut().filter(|(_, part)| part.placed.hooks.displaces).collect();
        displaced.sort_by_key(|(_, part)| (part.placed.bin, part.rest.vertex_count));
        self.jobs.clear();
        self.runs.clear();
        let mut end = 0;
        for (index, (slot, part)) in (0..).zip(&mut displaced) {
            let (bin, vertices) = (part.placed.bin, part.rest.vertex_count);
            part.offset = end;
            end += part.rest.vertex_bytes;
            let rest = posed.vertices_of(**slot).unwrap_or(part.rest.vertices);
            self.jobs.set(index, Displaced { rest, object: **slot, padding: 0 });
            // Every job of a run gets the threads of its largest, so sizes that are far apart are not mixed.
            match self.runs.last_mut() {
                Some(run)
                    if run.bin == bin
                        && run.count < LONGEST_RUN
                        && vertices.next_power_of_two() == run.most_vertices.next_power_of_two() =>
                {
                    (run.count, run.most_vertices) = (run.count + 1, vertices);
                }
                _ => self.runs.push(DisplacedRun { bin, first: index, count: 1, most_vertices: vertices }),
            }
        }
        self.vertices.fit(device, end)?;
        self.needs_displacing = true;
        Ok(displaced.into_iter().map(|(&slot, _)| slot).collect())
    }

    /// What must be displaced for the next frame.
    pub fn runs(&self) -> &[DisplacedRun] {
        if self.needs_displacing { &self.runs } else { &[] }
    }

    pub fn job(&self, index: u32) -> dapple_shaders::Ref<Displaced> {
        self.jobs.at(index)
    }
}
