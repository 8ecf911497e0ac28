//! Writes one page.

use dapple_shaders::shared::{PAGE_PACKED, VertexGrid};
use glam::Vec3;

use super::layout::{ALIGNMENT, Attribute, RECORD, SPARE, VertexFormat, WIDTH_SHIFT, width_of};
use super::read::on_grid;
use super::{grid, octahedral};
use crate::cluster::{aabb, box_around, longest_edge};
use crate::{Cluster, Detail, Primitive};

pub(super) struct PageWriter<'a> {
    primitive: &'a Primitive,
    detail: &'a Detail,
    pub format: VertexFormat,
    pub grid: VertexGrid,
    /// Of the finest level's vertices. A coarser one may be a rounding past them, and must not end up a step past.
    extremes: (Vec3, Vec3),
    /// For each vertex, the one whose position it is packed with; or empty, if each has its own.
    places: Vec<u32>,
}

impl<'a> PageWriter<'a> {
    /// Its pages are packed if there is a grid.
    pub fn new(primitive: &'a Primitive, detail: &'a Detail, grid: Option<VertexGrid>) -> Self {
        let mut format = VertexFormat::of(primitive);
        format.flags |= grid.map_or(0, |_| PAGE_PACKED);
        let extremes = aabb(primitive.indices.iter().map(|&vertex| primitive.positions[vertex as usize].into()));
        let places = grid.and_then(|grid| places(primitive, grid.position_step)).unwrap_or_default();
        Self { primitive, detail, format, grid: grid.unwrap_or_default(), extremes, places }
    }

    /// The page of the clusters with these numbers, and their records in it.
    pub fn page(&self, clusters: &[u32]) -> (Vec<u8>, Vec<Cluster>) {
        let mut page = vec![0; RECORD * clusters.len()];
        let records: Vec<_> = clusters.iter().map(|&number| self.cluster(number as usize, &mut page)).collect();
        for (bytes, word) in page.as_chunks_mut().0.iter_mut().zip(bytemuck::cast_slice::<_, u32>(&records)) {
            *bytes = word.to_le_bytes();
        }
        if self.format.has(PAGE_PACKED) {
            page.extend([0; SPARE]);
        }
        pad(&mut page, ALIGNMENT);
        (page, records)
    }

    fn cluster(&self, number: usize, page: &mut Vec<u8>) -> Cluster {
        let (mut record, vertices, triangles) = self.lists(number);
        record.smoothing = self.detail.graph().smoothing(number);
        record.first_vertex = (page.len() / 4) as u32;
        if self.format.has(PAGE_PACKED) {
            self.packed_vertices(vertices, page);
            let positions: Vec<_> = vertices.iter().map(|&vertex| self.packed_position(vertex)).collect();
            [record.center, record.half_extent] = box_around(aabb(positions.iter().map(|&it| it.into())));
            record.longest_edge = longest_edge(&positions, triangles);
        } else {
            self.plain_vertices(vertices, page);
        }
        record.first_triangle = (page.len() / 4) as u32;
        let (size, alignment) = self.format.triangle_size_and_alignment();
        triangles.iter().for_each(|triangle| page.extend(&triangle[..size]));
        pad(page, alignment);
        record
    }

    fn lists(&self, number: usize) -> (Cluster, &[u32], &[[u8; 4]]) {
        let Self { primitive, detail, .. } = self;
        let (record, vertices, triangles, [vertices_before, triangles_before]) = match primitive.clusters.get(number) {
            Some(&record) => (record, &primitive.cluster_vertices, &primitive.cluster_triangles, [0, 0]),
            None => (
                detail.clusters[number - primitive.clusters.len()],
                &detail.cluster_vertices,
                &detail.cluster_triangles,
                [primitive.cluster_vertices.len(), primitive.cluster_triangles.len()],
            ),
        };
        let vertices = &vertices[record.first_vertex as usize - vertices_before..][..record.vertex_count as usize];
        let triangles = &triangles[record.first_triangle as usize - triangles_before..];
        (record, vertices, &triangles[..record.triangle_count as usize])
    }

    fn plain_vertices(&self, vertices: &[u32], page: &mut Vec<u8>) {
        for attribute in self.format.attributes() {
            let end = page.len() + 4 * attribute.floats() * vertices.len().next_multiple_of(4);
            for &vertex in vertices {
                attribute.value(self.primitive, vertex).iter().for_each(|it| page.extend(it.to_le_bytes()));
            }
            page.resize(end, 0);
        }
    }

    fn packed_vertices(&self, vertices: &[u32], page: &mut Vec<u8>) {
        let directory = page.len();
        page.resize(directory + self.format.directory(), 0);
        for (index, attribute) in self.format.attributes().enumerate() {
            if let Some(entry) = index.checked_sub(1) {
                let words = ((page.len() - directory) / 4) as u16;
                page[directory + 2 * entry..][..2].copy_from_slice(&words.to_le_bytes());
            }
            let codes: Vec<_> = vertices.iter().map(|&vertex| self.codes(attribute, vertex)).collect();
            stream(&codes, attribute.most_codes().len(), page);
        }
    }

    fn packed_position(&self, vertex: u32) -> [f32; 3] {
        let [x, y, z, _] = self.codes(Attribute::Position, vertex);
        on_grid([x, y, z], self.grid.position_origin, self.grid.position_step)
    }

    fn codes(&self, attribute: Attribute, vertex: u32) -> [u32; 4] {
        let VertexGrid { position_origin, position_step, uv_origin, uv_step, color_step } = self.grid;
        let value = attribute.value(self.primitive, vertex);
        match attribute {
            Attribute::Position => {
                let first = self.places.get(vertex as usize).map(|&it| &self.primitive.positions[it as usize][..]);
                let position = Vec3::from_slice(first.unwrap_or(value)).clamp(self.extremes.0, self.extremes.1);
                let [x, y, z] = [0, 1, 2].map(|axis| grid::code(position[axis], position_origin[axis], position_step));
                [x, y, z, 0]
            }
            Attribute::Normal | Attribute::Tangent => {
                let [x, y] = octahedral::encode(Vec3::from_slice(value));
                [x, y, u32::from(value.get(3) == Some(&-1.0)), 0]
            }
            Attribute::Color => [0, 1, 2, 3].map(|channel| grid::code(value[channel], 0.0, color_step)),
            Attribute::Uv(_) => {
                let [u, v] = [0, 1].map(|axis| grid::code(value[axis], uv_origin[axis], uv_step));
                [u, v, 0, 0]
            }
        }
    }
}

/// The two sides of a seam may differ by rounding, and must not end up a step apart.
#[cfg(feature = "meshopt")]
fn places(primitive: &Primitive, step: f32) -> Option<Vec<u32>> {
    let places = crate::detail::Places::of(&primitive.positions);
    (places.tolerance <= step / 2.0).then_some(places.firsts)
}

#[cfg(not(feature = "meshopt"))]
fn places(_: &Primitive, _: f32) -> Option<Vec<u32>> {
    None
}

fn stream(codes: &[[u32; 4]], components: usize, page: &mut Vec<u8>) {
    let (mut leasts, mut widths) = ([0; 4], [0; 4]);
    for component in 0..components {
        let all = codes.iter().map(|it| it[component]);
        let (least, most) = all.fold((u32::MAX, 0), |(least, most), it| (least.min(it), most.max(it)));
        (leasts[component], widths[component]) = (least, width_of(most - least));
        page.extend((least | widths[component] << WIDTH_SHIFT).to_le_bytes());
    }
    let (mut waiting, mut count) = (0u64, 0);
    for vertex in codes {
        for component in 0..components {
            waiting |= u64::from(vertex[component] - leasts[component]) << count;
            count += widths[component];
            if count >= u32::BITS {
                page.extend((waiting as u32).to_le_bytes());
                (waiting, count) = (waiting >> u32::BITS, count - u32::BITS);
            }
        }
    }
    if count > 0 {
        page.extend((waiting as u32).to_le_bytes());
    }
}

fn pad(page: &mut Vec<u8>, alignment: usize) {
    page.resize(page.len().next_multiple_of(alignment), 0);
}
