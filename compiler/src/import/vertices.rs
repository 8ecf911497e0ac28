//! Reads a primitive's vertices.

use super::accessor::Accessor;
use super::buffers::Source;
use super::json::{Attributes, Shape, Uint};
use super::report::Warnings;
use crate::Error;

/// Reads the attributes, or one morph target, of the vertices that a primitive's triangles use.
pub struct VertexReader<'a> {
    pub source: &'a Source<'a>,
    /// The buffer view of the primitive's Draco data, if it is compressed.
    pub draco_view: Option<Uint>,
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

    /// As [`Self::read`], for normals and tangents.
    pub fn read_directions<const N: usize>(
        &self,
        name: &str,
        shapes: &[Shape],
        fill: f32,
        warnings: &mut Warnings,
    ) -> Result<Vec<[f32; N]>, Error> {
        Ok(self.open(name, shapes)?.map_or(Vec::new(), |it| self.finite_or_zero(&it, name, fill, warnings)))
    }

    /// As [`Self::read_fractions`], for joints' weights.
    pub fn read_weights(&self, name: &str, warnings: &mut Warnings) -> Result<Vec<[f32; 4]>, Error> {
        let accessor = self.open(name, &[Shape::Vec4])?.map(Accessor::normalized);
        Ok(accessor.map_or(Vec::new(), |it| self.finite_or_zero(&it, name, 0.0, warnings)))
    }

    /// An exporter that normalises a zero vector writes NaN or infinity, so that has the same reading as zero.
    fn finite_or_zero<const N: usize>(
        &self,
        accessor: &Accessor<'_>,
        name: &str,
        fill: f32,
        warnings: &mut Warnings,
    ) -> Vec<[f32; N]> {
        let mut values: Vec<[f32; N]> = self.used.iter().map(|&vertex| accessor.element(vertex, fill)).collect();
        let mut broken = values.iter_mut().filter(|value| !value.iter().all(|x| x.is_finite())).peekable();
        if broken.peek().is_some() {
            warnings.add(format_args!("{}.{name}", self.at), "vectors that are not finite were read as zero");
        }
        broken.for_each(|value| *value = [0.0; N]);
        values
    }

    fn open(&self, name: &str, shapes: &[Shape]) -> Result<Option<Accessor<'_>>, Error> {
        let Some(&index) = self.attributes.get(name) else { return Ok(None) };
        let place = format!("{}.{name}", self.at);
        Accessor::open_in(self.source, self.draco_view, index, shapes, &place)?
            .with_count(self.stored, "POSITION has", place)
            .map(Some)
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
    let mut numbers = vec![0; span];
    let mut used = Vec::new();
    indices.iter().for_each(|&index| numbers[(index - lowest) as usize] = 1);
    for (vertex, number) in (lowest..=highest).zip(&mut numbers).filter(|(_, number)| **number == 1) {
        *number = used.len() as u32;
        used.push(vertex);
    }
    indices.iter_mut().for_each(|index| *index = numbers[(*index - lowest) as usize]);
    used
}
