//! What a page's vertices have, and how much room that takes.
//!
//! The records come first. Then each cluster in turn has its vertices and its triangles, with no gaps but for alignment.

use std::ops::RangeInclusive;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES, UV_SETS};
use dapple_shaders::shared::{
    COLOR_STEPS, GRID_BITS, OCTAHEDRAL_STEPS, PAGE_COLORS, PAGE_NORMALS, PAGE_PACKED, PAGE_TANGENTS,
};

use crate::{Cluster, PagedPrimitive, Primitive};

pub(super) const RECORD: usize = size_of::<Cluster>();
/// A page's length is a multiple of this, and so is each plain cluster's start.
pub(super) const ALIGNMENT: usize = 16;
/// A shader reads whole words past the bits that it wants.
pub(super) const SPARE: usize = 12;
/// Where a packed component's width is, above its least value.
pub(super) const WIDTH_SHIFT: u32 = 24;
pub(super) const MOST_ATTRIBUTES: usize = 4 + UV_SETS as usize;
pub(super) const MOST_GRID_CODE: u32 = (1 << GRID_BITS) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Tangent,
    Color,
    Uv(u8),
}

impl Attribute {
    /// How many floats a vertex has of it.
    pub fn floats(self) -> usize {
        match self {
            Self::Position | Self::Normal => 3,
            Self::Tangent | Self::Color => 4,
            Self::Uv(_) => 2,
        }
    }

    /// The greatest value of each of its packed components.
    pub fn most_codes(self) -> &'static [u32] {
        const OCTAHEDRAL: u32 = 2 * OCTAHEDRAL_STEPS;
        match self {
            Self::Position => &[MOST_GRID_CODE; 3],
            Self::Normal => &[OCTAHEDRAL; 2],
            Self::Tangent => &[OCTAHEDRAL, OCTAHEDRAL, 1],
            Self::Color => &[COLOR_STEPS; 4],
            Self::Uv(_) => &[MOST_GRID_CODE; 2],
        }
    }

    /// Below [`MOST_ATTRIBUTES`], whichever others there are.
    pub(super) fn slot(self) -> usize {
        match self {
            Self::Position => 0,
            Self::Normal => 1,
            Self::Tangent => 2,
            Self::Color => 3,
            Self::Uv(set) => 4 + usize::from(set),
        }
    }

    /// Whether the vertices that only coarser levels have get one of their own.
    pub(super) fn is_grown(self) -> bool {
        matches!(self, Self::Position | Self::Normal)
    }

    /// Its value at any vertex that a whole primitive draws.
    #[cfg(feature = "import")]
    pub(super) fn value(self, primitive: &Primitive, vertex: u32) -> &[f32] {
        let mut vertex = vertex as usize;
        if let (Some(detail), Some(grown)) = (&primitive.detail, vertex.checked_sub(primitive.positions.len())) {
            match self {
                Self::Position => return &detail.grown_positions[grown],
                Self::Normal => return &detail.grown_normals[grown],
                _ => vertex = detail.grown_from[grown] as usize,
            }
        }
        match self {
            Self::Position => &primitive.positions[vertex],
            Self::Normal => &primitive.normals[vertex],
            Self::Tangent => &primitive.tangents[vertex],
            Self::Color => &primitive.colors[vertex],
            Self::Uv(set) => &primitive.uv_sets[usize::from(set)][vertex],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexFormat {
    /// `PAGE_` flags.
    pub flags: u32,
    pub uv_set_count: u32,
}

impl VertexFormat {
    pub fn of(primitive: &Primitive) -> Self {
        if let Some(paged) = &primitive.paged {
            return Self::of_pages(paged);
        }
        let flag = |flag: u32, length: usize| if length > 0 { flag } else { 0 };
        let flags = flag(PAGE_NORMALS, primitive.normals.len())
            | flag(PAGE_TANGENTS, primitive.tangents.len())
            | flag(PAGE_COLORS, primitive.colors.len());
        Self { flags, uv_set_count: primitive.uv_sets.len() as u32 }
    }

    pub fn of_pages(paged: &PagedPrimitive) -> Self {
        Self { flags: paged.flags, uv_set_count: paged.uv_set_count }
    }

    pub fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// In a page's order.
    pub fn attributes(self) -> impl Iterator<Item = Attribute> + Clone {
        let optional =
            [(PAGE_NORMALS, Attribute::Normal), (PAGE_TANGENTS, Attribute::Tangent), (PAGE_COLORS, Attribute::Color)];
        let optional = optional.into_iter().filter_map(move |(flag, attribute)| self.has(flag).then_some(attribute));
        [Attribute::Position].into_iter().chain(optional).chain((0..self.uv_set_count as u8).map(Attribute::Uv))
    }

    /// The bytes of a packed cluster's directory.
    pub(super) fn directory(self) -> usize {
        (2 * (self.attributes().count() - 1)).next_multiple_of(4)
    }

    /// The bytes of a triangle, and what a cluster's are padded to.
    pub(super) fn triangle_size_and_alignment(self) -> (usize, usize) {
        if self.has(PAGE_PACKED) { (3, 4) } else { (4, ALIGNMENT) }
    }

    /// Bounds on the length of a page of so many clusters. Packing never takes more room than floats.
    pub fn page_lengths(self, clusters: usize) -> RangeInclusive<u64> {
        let vertex: usize = self.attributes().map(|it| 4 * it.floats()).sum();
        let most = RECORD + vertex * CLUSTER_VERTICES as usize + 4 * CLUSTER_TRIANGLES as usize;
        (RECORD + ALIGNMENT) as u64 * clusters as u64..=most as u64 * clusters as u64
    }
}

/// How many bits a number needs.
pub(super) fn width_of(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}
