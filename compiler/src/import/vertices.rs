//! Reads, splits and welds a primitive's vertices.

use std::hash::{Hash, Hasher};

use super::accessor::Accessor;
use super::buffers::Source;
use super::distinct;
use super::json::{Attributes, Shape};
use crate::{Error, Primitive};

/// Reads the attributes, or one morph target, of the vertices that a primitive's triangles use.
pub struct VertexReader<'a> {
    pub source: &'a Source<'a>,
    pub attributes: &'a Attributes,
    /// The JSON path of `attributes`.
    pub at: String,
    /// How many vertices the file stores.
    pub stored: usize,
    pub used: &'a [u32],
}

impl VertexReader<'_> {
    /// Empty if the attribute is absent. Components that it lacks are `fill`.
    pub fn read<const N: usize>(&self, name: &str, shapes: &[Shape], fill: f32) -> Result<Vec<[f32; N]>, Error> {
        self.open(name, shapes)?.map_or(Ok(Vec::new()), |accessor| accessor.gather(self.used.iter().copied(), fill))
    }

    /// As [`Self::read`], for an attribute whose integers are always normalised.
    pub fn read_fractions(&self, name: &str, shapes: &[Shape], fill: f32) -> Result<Vec<[f32; 4]>, Error> {
        let accessor = self.open(name, shapes)?.map(Accessor::normalized);
        accessor.map_or(Ok(Vec::new()), |accessor| accessor.gather(self.used.iter().copied(), fill))
    }

    fn open(&self, name: &str, shapes: &[Shape]) -> Result<Option<Accessor<'_>>, Error> {
        let Some(&index) = self.attributes.get(name) else { return Ok(None) };
        let place = format!("{}.{name}", self.at);
        Accessor::open(self.source, index, shapes, &place)?.with_count(self.stored, "POSITION has", place).map(Some)
    }
}

/// Renumbers vertices to leave out the unused ones, and returns the old number of each, in order.
pub fn compact(indices: &mut [u32]) -> Vec<u32> {
    let (lowest, highest) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = highest.saturating_sub(lowest) as usize + 1;
    // A table is fastest, but not for a few triangles scattered over a large shared buffer.
    if span > indices.len() {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
        return used;
    }
    let (mut numbers, mut used) = (vec![0; span], Vec::new());
    indices.iter().for_each(|&index| numbers[(index - lowest) as usize] = 1);
    for (vertex, number) in (lowest..=highest).zip(&mut numbers).filter(|(_, number)| **number == 1) {
        *number = used.len() as u32;
        used.push(vertex);
    }
    indices.iter_mut().for_each(|index| *index = numbers[(*index - lowest) as usize]);
    used
}

/// Gives every corner a vertex of its own.
pub fn unweld(primitive: &mut Primitive) {
    let corners = (0..primitive.indices.len() as u32).collect();
    let vertices = std::mem::replace(&mut primitive.indices, corners);
    select(primitive, &vertices);
}

/// Merges the vertices whose every attribute matches.
pub fn weld(primitive: &mut Primitive) {
    let numbers = distinct::number((0..primitive.positions.len()).map(|index| Vertex { primitive, index }));
    let mut firsts = (0..numbers.len() as u32).collect();
    distinct::keep_firsts(&mut firsts, &numbers);
    select(primitive, &firsts);
    primitive.indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
}

fn select(primitive: &mut Primitive, vertices: &[u32]) {
    fn pick<T: Copy>(list: &mut Vec<T>, vertices: &[u32]) {
        if !list.is_empty() {
            *list = vertices.iter().map(|&vertex| list[vertex as usize]).collect();
        }
    }
    pick(&mut primitive.positions, vertices);
    pick(&mut primitive.normals, vertices);
    pick(&mut primitive.tangents, vertices);
    pick(&mut primitive.colors, vertices);
    primitive.uv_sets.iter_mut().for_each(|set| pick(set, vertices));
}

struct Vertex<'a> {
    primitive: &'a Primitive,
    index: usize,
}

impl Vertex<'_> {
    fn bits(&self) -> impl Iterator<Item = u32> {
        fn of<const N: usize>(list: &[[f32; N]], index: usize) -> &[f32] {
            list.get(index).map_or(&[], |value| value)
        }
        let (Primitive { positions, normals, tangents, colors, uv_sets, .. }, i) = (self.primitive, self.index);
        let fixed = [of(positions, i), of(normals, i), of(tangents, i), of(colors, i)];
        // Adding zero turns a negative zero into the positive one that it equals.
        fixed.into_iter().chain(uv_sets.iter().map(move |set| of(set, i))).flatten().map(|x| (x + 0.0).to_bits())
    }
}

impl Hash for Vertex<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().for_each(|bits| state.write_u32(bits));
    }
}

impl PartialEq for Vertex<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Vertex<'_> {}
