//! Keeps the parts of a mesh together where they meet: they are packed with one step, or not at all.

use std::borrow::Cow;

use foldhash::HashSet;
use glam::Vec3;

use super::grid::{self, Steps};
use super::split::pageable_detail;
use crate::cluster::aabb;
use crate::{Error, Mesh, Primitive};

/// Parts meet if they have vertices in one cell, with so many cells across their mesh.
const CELLS: f32 = (1 << 19) as f32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Packing {
    Plain,
    /// On the grid that suits it best, if any does.
    Alone,
    /// With the step of position that it shares with the parts that it meets.
    Shared {
        step: f64,
    },
}

/// How each of so many primitives is made compact. `load` gives one whole and valid, and is called only for those in
/// meshes of several parts.
pub(crate) fn packings<'a>(
    meshes: &[Mesh],
    count: usize,
    load: impl Fn(usize) -> Result<Cow<'a, Primitive>, Error>,
) -> Result<Vec<Packing>, Error> {
    let mut sets = Sets { parents: (0..count).collect(), has_met: vec![false; count] };
    let mut seen = HashSet::default();
    for mesh in meshes {
        let mut parts: Vec<_> = mesh.parts.iter().map(|part| part.primitive as usize).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.len() > 1 && seen.insert(parts.clone()) {
            sets.join_where_they_meet(&parts, &load)?;
        }
    }
    // A set's least member is its root, and so comes first.
    let mut steps = vec![None; count];
    let met: Vec<_> = (0..count).filter(|&index| sets.has_met[index]).collect();
    for &index in &met {
        let (own, root) = (steps_of(&*load(index)?), sets.root(index));
        steps[root] = if root == index { own } else { own.zip(steps[root]).map(|(own, others)| own.and(others)) };
    }
    let mut packings = vec![Packing::Alone; count];
    for index in met {
        let step = steps[sets.root(index)].and_then(Steps::best);
        packings[index] = step.map_or(Packing::Plain, |step| Packing::Shared { step });
    }
    Ok(packings)
}

/// `None` if its vertices will stay as they are.
fn steps_of(primitive: &Primitive) -> Option<Steps> {
    pageable_detail(primitive)?;
    let steps = Steps::of(primitive);
    grid::with_step(primitive, steps.most).map(|_| steps)
}

/// Disjoint sets of primitives.
struct Sets {
    parents: Vec<usize>,
    has_met: Vec<bool>,
}

impl Sets {
    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    fn join_where_they_meet<'a>(
        &mut self,
        parts: &[usize],
        load: impl Fn(usize) -> Result<Cow<'a, Primitive>, Error>,
    ) -> Result<(), Error> {
        let mut vertices = Vec::new();
        for &part in parts {
            vertices.extend(load(part)?.positions.iter().map(|&position| (position.map(f32::to_bits), part as u32)));
        }
        let position = |bits: [u32; 3]| Vec3::from(bits.map(f32::from_bits));
        let (min, max) = aabb(vertices.iter().map(|it| position(it.0)));
        let side = ((max - min).max_element() / CELLS).max(f32::MIN_POSITIVE);
        for (place, _) in &mut vertices {
            *place = ((position(*place) - min) / side).round().as_uvec3().into();
        }
        vertices.sort_unstable();
        for pair in vertices.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            let [a, b] = [pair[0].1 as usize, pair[1].1 as usize];
            (self.has_met[a], self.has_met[b]) = (true, true);
            let [a, b] = [self.root(a), self.root(b)];
            self.parents[a.max(b)] = a.min(b);
        }
        Ok(())
    }
}
