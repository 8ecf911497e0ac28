//! Reads one page, whose bytes may be anything. Each part must start where the one before it ends, so none overlap, and
//! none is outside.

use std::fmt::Display;
use std::ops::RangeInclusive;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use dapple_shaders::shared::{PAGE_PACKED, VertexGrid};

use super::layout::{ALIGNMENT, Attribute, MOST_ATTRIBUTES, RECORD, SPARE, VertexFormat, WIDTH_SHIFT, width_of};
use super::octahedral;
use crate::{Cluster, Error, ErrorKind, PagedPrimitive};

/// A number that breaks the layout.
pub(crate) struct Flaw {
    name: &'static str,
    found: usize,
    allowed: RangeInclusive<usize>,
}

impl Flaw {
    #[cold]
    pub fn at(self, place: &dyn Display) -> Error {
        let Self { name, found, allowed } = self;
        let remedy = match allowed.into_inner() {
            (least, most) if least == most => format!("it must be {least}"),
            (least, most) => format!("it must be from {least} to {most}"),
        };
        Error::new(ErrorKind::Invalid, place, format_args!("found {found} for {name}"), remedy)
    }
}

fn within(name: &'static str, found: usize, allowed: RangeInclusive<usize>) -> Result<usize, Flaw> {
    if allowed.contains(&found) { Ok(found) } else { Err(Flaw { name, found, allowed }) }
}

fn exactly(name: &'static str, found: usize, wanted: usize) -> Result<(), Flaw> {
    within(name, found, wanted..=wanted).map(drop)
}

pub(crate) struct PageReader<'a> {
    paged: &'a PagedPrimitive,
    page: &'a [u8],
    next_record: usize,
    /// Where the next cluster's vertices are, in bytes.
    next: usize,
}

/// A cluster that lies within its page. Its values have not been looked at.
pub(crate) struct PageCluster<'a> {
    pub record: Cluster,
    pub format: VertexFormat,
    grid: &'a VertexGrid,
    /// The page from each attribute on, by its slot.
    attributes: [&'a [u8]; MOST_ATTRIBUTES],
    triangles: &'a [u8],
}

impl<'a> PageReader<'a> {
    /// `paged` has a valid format.
    pub fn new(paged: &'a PagedPrimitive, clusters: usize, page: &'a [u8]) -> Self {
        Self { paged, page, next_record: 0, next: RECORD * clusters }
    }

    /// Call it once for each cluster.
    pub fn next_cluster(&mut self) -> Result<PageCluster<'a>, Flaw> {
        let format = VertexFormat::of_pages(self.paged);
        self.take(0)?;
        let words: [u32; RECORD / 4] = std::array::from_fn(|index| word(&self.page[self.next_record..], index));
        let record: Cluster = bytemuck::cast(words);
        self.next_record += RECORD;
        let vertex_count = within("vertex_count", record.vertex_count as usize, 1..=CLUSTER_VERTICES as usize)?;
        let triangle_count = within("triangle_count", record.triangle_count as usize, 1..=CLUSTER_TRIANGLES as usize)?;

        exactly("first_vertex", record.first_vertex as usize, self.next / 4)?;
        let mut attributes = [&[][..]; MOST_ATTRIBUTES];
        if format.has(PAGE_PACKED) {
            let start = self.next;
            let directory = self.take(format.directory())?.as_chunks().0;
            for (index, attribute) in format.attributes().enumerate() {
                if let Some(entry) = index.checked_sub(1) {
                    let words = u16::from_le_bytes(directory[entry]).into();
                    exactly("an entry of its directory", words, (self.next - start) / 4)?;
                }
                attributes[attribute.slot()] = self.packed(attribute, vertex_count)?;
            }
        } else {
            for attribute in format.attributes() {
                attributes[attribute.slot()] = self.take(4 * attribute.floats() * vertex_count.next_multiple_of(4))?;
            }
        }

        exactly("first_triangle", record.first_triangle as usize, self.next / 4)?;
        let (size, alignment) = format.triangle_size_and_alignment();
        let triangles = &self.take((size * triangle_count).next_multiple_of(alignment))?[..size * triangle_count];
        Ok(PageCluster { record, format, grid: &self.paged.grid, attributes, triangles })
    }

    pub fn finish(self) -> Result<(), Flaw> {
        exactly("the page's length", self.page.len(), (self.next + self.spare()).next_multiple_of(ALIGNMENT))
    }

    fn packed(&mut self, attribute: Attribute, vertex_count: usize) -> Result<&'a [u8], Flaw> {
        let (start, most) = (self.next, attribute.most_codes());
        let header = self.take(4 * most.len())?;
        let mut bits = 0;
        for (component, &most) in most.iter().enumerate() {
            let width = word(header, component) >> WIDTH_SHIFT;
            bits += within("the width of a component", width as usize, 0..=width_of(most) as usize)?;
        }
        self.take(4 * (bits * vertex_count).div_ceil(32))?;
        Ok(&self.page[start..])
    }

    fn spare(&self) -> usize {
        if self.paged.flags & PAGE_PACKED != 0 { SPARE } else { 0 }
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Flaw> {
        within("the bytes that it needs of its page", self.next + length + self.spare(), 0..=self.page.len())?;
        self.next += length;
        Ok(&self.page[self.next - length..self.next])
    }
}

impl PageCluster<'_> {
    pub fn append_triangles(&self, out: &mut Vec<[u8; 4]>) {
        if self.format.has(PAGE_PACKED) {
            out.extend(self.triangles.as_chunks().0.iter().map(|&[a, b, c]| [a, b, c, 0]));
        } else {
            out.extend(self.triangles.as_chunks::<4>().0);
        }
    }

    /// Each vertex's floats in turn.
    pub fn append_values(&self, attribute: Attribute, out: &mut Vec<f32>) {
        let count = attribute.floats() * self.record.vertex_count as usize;
        if !self.format.has(PAGE_PACKED) {
            let floats = &self.attributes[attribute.slot()].as_chunks().0[..count];
            return out.extend(floats.iter().map(|&it| f32::from_le_bytes(it)));
        }
        let start = out.len();
        out.resize(start + count, 0.0);
        let out = &mut out[start..];
        let VertexGrid { position_origin, position_step, uv_origin, uv_step, color_step } = *self.grid;
        match attribute {
            Attribute::Position => self.decode(attribute, out, |codes| on_grid(codes, position_origin, position_step)),
            Attribute::Normal => self.decode(attribute, out, |codes| octahedral::decode(codes).to_array()),
            Attribute::Tangent => self.decode(attribute, out, |[x, y, is_mirrored]| {
                octahedral::decode([x, y]).extend(if is_mirrored == 0 { 1.0 } else { -1.0 }).to_array()
            }),
            Attribute::Color => self.decode(attribute, out, |codes| on_grid(codes, [0.0; 4], color_step)),
            Attribute::Uv(_) => self.decode(attribute, out, |codes| on_grid(codes, uv_origin, uv_step)),
        }
    }

    /// Of a packed cluster.
    pub fn has_codes_in_range(&self, attribute: Attribute) -> bool {
        match *attribute.most_codes() {
            [a, b] => self.stream(attribute).is_at_most([a, b]),
            [a, b, c] => self.stream(attribute).is_at_most([a, b, c]),
            [a, b, c, d] => self.stream(attribute).is_at_most([a, b, c, d]),
            _ => false,
        }
    }

    fn decode<const CODES: usize, const FLOATS: usize>(
        &self,
        attribute: Attribute,
        out: &mut [f32],
        value: impl Fn([u32; CODES]) -> [f32; FLOATS],
    ) {
        let stream = self.stream(attribute);
        for (vertex, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
            *out = value(stream.codes(vertex));
        }
    }

    fn stream<const N: usize>(&self, attribute: Attribute) -> Stream<'_, N> {
        let bytes = self.attributes[attribute.slot()];
        let header: [u32; N] = std::array::from_fn(|component| word(bytes, component));
        Stream {
            leasts: header.map(|it| it & mask(WIDTH_SHIFT)),
            widths: header.map(|it| it >> WIDTH_SHIFT),
            vertex_count: self.record.vertex_count as usize,
            bits: &bytes[4 * N..],
        }
    }
}

/// A packed attribute of `N` components. The page's spare bytes follow its bits.
struct Stream<'a, const N: usize> {
    leasts: [u32; N],
    widths: [u32; N],
    vertex_count: usize,
    bits: &'a [u8],
}

impl<const N: usize> Stream<'_, N> {
    fn codes(&self, vertex: usize) -> [u32; N] {
        let mut bit = vertex * self.widths.iter().sum::<u32>() as usize;
        std::array::from_fn(|component| {
            let bits = word(&self.bits[bit / 8..], 0) >> (bit % 8);
            bit += self.widths[component] as usize;
            self.leasts[component] + (bits & mask(self.widths[component]))
        })
    }

    fn is_at_most(&self, most: [u32; N]) -> bool {
        let is_in_range = |codes: [u32; N]| codes.iter().zip(most).all(|(&code, most)| code <= most);
        is_in_range(std::array::from_fn(|component| self.leasts[component] + mask(self.widths[component])))
            || (0..self.vertex_count).all(|vertex| is_in_range(self.codes(vertex)))
    }
}

/// As the shaders compute it.
pub(super) fn on_grid<const N: usize>(codes: [u32; N], origin: [f32; N], step: f32) -> [f32; N] {
    std::array::from_fn(|axis| origin[axis] + codes[axis] as f32 * step)
}

fn mask(width: u32) -> u32 {
    (1 << width) - 1
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}
