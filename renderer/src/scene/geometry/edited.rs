//! One primitive that has been edited: its own copy of the geometry, and what each edit has changed.

use std::ops::Range;

use bytemuck::cast_slice;
use dapple_compiler::Primitive;
use dapple_shaders::limits::BLOCK_VERTICES;

use super::{
    blocks::{VertexBlocks, around},
    host_vertex_count,
    rest_pose::RestPose,
};
use crate::{Bounds, Vertices, types::Attribute, util::merge_ranges};

/// The places that one primitive's edits keep apart in a frame. Further ones are merged into the last.
const MOST_PLACES: usize = 16;

pub(crate) struct EditedPrimitive {
    /// The bounds of its clusters are stale: only the device refits them.
    pub primitive: Primitive,
    /// Whether it has other triangles than its artifact's, and so memory of its own on the device.
    pub is_replaced: bool,
    pub has_auto_normals: bool,
    /// Made by the first update.
    pub blocks: Option<VertexBlocks>,
    /// Of the objects that draw it, from an instance's first slot.
    pub slots: Vec<u32>,
    /// For a primitive with a skin or morph targets.
    pub rest_pose: Option<RestPose>,
    /// Around the positions that a pass has written, which only the device knows.
    pub written: Option<Bounds>,
    /// Whether a pass has ever written it. The device may then differ wherever this copy does not.
    pub was_written: bool,
    /// Where it has changed since the scene's changes were last taken.
    pub places: Vec<ChangedPlace>,
}

/// A box around some triangles, as they were and as they are, in their primitive's space.
#[derive(Clone, Copy)]
pub(crate) struct ChangedPlace {
    pub bounds: Bounds,
    /// False if only UVs or colours have changed, which the shadow of a plain material does not depend on.
    pub has_new_shape: bool,
}

/// What the device must do to catch up with a primitive.
#[derive(Default)]
pub(crate) struct VertexChanges {
    /// The vertices to upload, by attribute: in order, and apart.
    pub ranges: [Vec<Range<u32>>; Attribute::ALL.len()],
    /// Whether every cluster must be refitted, and every automatic normal made, and not only those near the ranges.
    pub is_everywhere: bool,
    /// Whether a host's pass writes it.
    pub is_written: bool,
}

impl VertexChanges {
    pub fn everywhere() -> Self {
        Self { is_everywhere: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        !self.is_everywhere && self.ranges.iter().all(Vec::is_empty)
    }

    pub fn moved(&self) -> &[Range<u32>] {
        &self.ranges[Attribute::Positions as usize]
    }

    pub fn add(&mut self, later: Self) {
        for (ranges, later) in self.ranges.iter_mut().zip(later.ranges) {
            for range in later {
                insert(ranges, range);
            }
        }
        self.is_everywhere |= later.is_everywhere;
        self.is_written |= later.is_written;
    }
}

/// Joins a range with those that it overlaps or touches.
fn insert(ranges: &mut Vec<Range<u32>>, new: Range<u32>) {
    let touched = ranges.partition_point(|it| it.end < new.start)..ranges.partition_point(|it| it.start <= new.end);
    let joined = ranges[touched.clone()].iter().fold(new, |all, it| all.start.min(it.start)..all.end.max(it.end));
    ranges.splice(touched, [joined]);
}

impl EditedPrimitive {
    pub fn new(primitive: Primitive, slots: Vec<u32>) -> Self {
        Self {
            primitive,
            is_replaced: false,
            has_auto_normals: false,
            blocks: None,
            slots,
            rest_pose: None,
            written: None,
            was_written: false,
            places: Vec::new(),
        }
    }

    /// Around the CPU's positions, which a loss brings back, and around those that a pass has written.
    pub fn bounds(&self) -> Bounds {
        let own = self.blocks.as_ref().map_or_else(|| around(&self.primitive.positions), VertexBlocks::bounds);
        self.written.map_or(own, |written| written.union(own))
    }

    pub fn make_blocks(&mut self) -> &mut VertexBlocks {
        self.blocks.get_or_insert_with(|| VertexBlocks::new(&self.primitive))
    }

    /// `vertices` are valid, and the primitive has their range and their attributes.
    pub fn update(&mut self, first: usize, vertices: Vertices) -> VertexChanges {
        let mut blocks = self.blocks.take().unwrap_or_else(|| VertexBlocks::new(&self.primitive));
        let normals = vertices.unit_normals();
        let vertices = Vertices { normals: &normals, ..vertices };
        let mut changes = VertexChanges::default();
        let (mut changed, mut has_new_shape) = (Vec::new(), false);
        for (attribute, ranges) in Attribute::ALL.into_iter().zip(&mut changes.ranges) {
            *ranges = self.write(attribute, first, vertices.floats(attribute));
            changed.extend_from_slice(ranges);
            has_new_shape |= !ranges.is_empty() && matches!(attribute, Attribute::Positions | Attribute::Normals);
        }
        merge_ranges(&mut changed, 0);
        if !changed.is_empty() {
            let before = blocks.triangle_bounds(&changed);
            blocks.refit(&self.primitive.positions, changes.moved());
            let bounds = before.union(blocks.triangle_bounds(&changed));
            // The other corners of its triangles may be wherever a pass has put them.
            let bounds = self.written.map_or(bounds, |written| written.union(bounds).union(blocks.bounds()));
            self.note_place(ChangedPlace { bounds, has_new_shape });
        }
        if vertices.positions.len() == host_vertex_count(&self.primitive) {
            self.written = None;
        }
        self.blocks = Some(blocks);
        changes
    }

    pub fn note_place(&mut self, new: ChangedPlace) {
        let is_full = self.places.len() == MOST_PLACES;
        let meets = |it: Bounds| it.min.cmple(new.bounds.max).all() && new.bounds.min.cmple(it.max).all();
        match self.places.last_mut() {
            Some(last) if is_full || last.has_new_shape == new.has_new_shape && meets(last.bounds) => {
                last.bounds = last.bounds.union(new.bounds);
                last.has_new_shape |= new.has_new_shape;
            }
            _ => self.places.push(new),
        }
    }

    /// Returns the vertices whose values have changed, to within a block.
    fn write(&mut self, attribute: Attribute, first: usize, mut values: &[f32]) -> Vec<Range<u32>> {
        let width = attribute.width();
        let own_count = host_vertex_count(&self.primitive);
        let (held, split_from) = authored_floats(&mut self.primitive, attribute);
        let mut changed = Vec::<Range<u32>>::new();
        let mut start = first;
        while !values.is_empty() {
            let end = (start + 1).next_multiple_of(BLOCK_VERTICES as usize).min(start + values.len() / width);
            let new;
            (new, values) = values.split_at((end - start) * width);
            let old = &mut held[start * width..end * width];
            if self.was_written || cast_slice::<_, u8>(old) != cast_slice::<_, u8>(new) {
                old.copy_from_slice(new);
                match changed.last_mut() {
                    Some(last) if last.end == start as u32 => last.end = end as u32,
                    _ => changed.push(start as u32..end as u32),
                }
            }
            start = end;
        }

        for range in changed.clone().into_iter().filter(|_| !split_from.is_empty()) {
            let [first, end] = [range.start, range.end].map(|vertex| split_from.partition_point(|&it| it < vertex));
            for (copy, &source) in (own_count + first..).zip(&split_from[first..end]) {
                held.copy_within(source as usize * width..(source as usize + 1) * width, copy * width);
            }
            if first < end {
                insert(&mut changed, (own_count + first) as u32..(own_count + end) as u32);
            }
        }
        if let Some(rest_pose) = &self.rest_pose {
            rest_pose.apply(&mut self.primitive, attribute, &changed);
        }
        changed
    }
}

/// An attribute as it is before any skin or morph target, with the sources of split vertices.
fn authored_floats(primitive: &mut Primitive, attribute: Attribute) -> (&mut [f32], &[u32]) {
    let Primitive { positions, normals, tangents, uv_sets, colors, deformation, split_from, .. } = primitive;
    let (positions, normals, tangents) = match deformation {
        Some(bind) => (&mut bind.positions, &mut bind.normals, &mut bind.tangents),
        None => (positions, normals, tangents),
    };
    let floats = match attribute {
        Attribute::Positions => positions.as_flattened_mut(),
        Attribute::Normals => normals.as_flattened_mut(),
        Attribute::Tangents => tangents.as_flattened_mut(),
        Attribute::Uvs => uv_sets.first_mut().map_or(&mut [][..], |set| set.as_flattened_mut()),
        Attribute::Colors => colors.as_flattened_mut(),
    };
    (floats, split_from)
}
