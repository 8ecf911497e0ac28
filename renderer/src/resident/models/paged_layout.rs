//! Where the part of a paged primitive that is always on the device lies in a buffer: its record, its tables, and the
//! pages that never leave.

use bytemuck::{bytes_of, cast_slice};
use dapple_compiler::{PagedPrimitive, Primitive};
use dapple_shaders::{
    limits::DETAIL_CLUSTERS,
    shared::{self, GeometryPage, LINK_REQUESTS, OBJECT_PACKED, OBJECT_PAGED, PAGE_LINKED, PAGE_PACKED},
};

use super::{ClusterCounts, PrimitiveAddresses, layout::ALIGNMENT};

pub(super) struct PagedLayout<'a> {
    primitive: &'a Primitive,
    paged: &'a PagedPrimitive,
    pub record: u64,
    links: u64,
    pub pages: u64,
    runs: u64,
    ranges: u64,
    resident_pages: u64,
    pub end: u64,
}

impl<'a> PagedLayout<'a> {
    /// At the first place that suits, from `start` on. `None` for a whole primitive.
    pub fn new(primitive: &'a Primitive, start: u64) -> Option<Self> {
        let paged = primitive.paged.as_deref()?;
        let mut end = start;
        let [record, links, pages, runs, ranges, resident_pages] = [
            size_of::<shared::Primitive>(),
            paged.replaced_in.len() * size_of::<[u32; 2]>(),
            paged.pages.len() * size_of::<GeometryPage>(),
            size_of_val(&paged.index.runs[..]),
            size_of_val(&paged.index.ranges[..]),
            paged.pages.iter().filter_map(|page| page.resident()).map(<[u8]>::len).sum(),
        ]
        .map(|bytes| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start + bytes as u64;
            start
        });
        Some(Self { primitive, paged, record, links, pages, runs, ranges, resident_pages, end })
    }

    /// `buffer` is the buffer's address.
    pub fn addresses(&self, buffer: u64) -> PrimitiveAddresses {
        let PagedPrimitive { flags, groups, index, .. } = self.paged;
        PrimitiveAddresses {
            record: (buffer + self.record).into(),
            vertices: buffer + self.resident_pages,
            vertex_count: 0,
            vertex_bytes: 0,
            is_line_or_point: false,
            is_thinned: index.is_thinned,
            least_error: groups.iter().map(|group| group.error).fold(f32::MAX, f32::min),
            clusters: ClusterCounts::of(self.primitive),
            page_flags: OBJECT_PAGED | if flags & PAGE_PACKED != 0 { OBJECT_PACKED } else { 0 },
        }
    }

    /// All that lies from its record on.
    pub fn bytes(&self, buffer: u64) -> Vec<u8> {
        let mut bytes = Vec::with_capacity((self.end - self.record) as usize);
        let mut put = |offset: u64, own: &[u8]| {
            bytes.resize((offset - self.record) as usize, 0);
            bytes.extend_from_slice(own);
        };
        put(self.record, bytes_of(&self.record(buffer)));
        put(self.links, cast_slice(&self.links()));
        put(self.pages, cast_slice(&self.pages(buffer)));
        put(self.runs, cast_slice(&self.paged.index.runs));
        put(self.ranges, cast_slice(&self.paged.index.ranges));
        put(self.resident_pages, &[]);
        self.paged.pages.iter().filter_map(|page| page.resident()).for_each(|page| bytes.extend_from_slice(page));
        bytes
    }

    fn record(&self, buffer: u64) -> shared::Primitive {
        let PagedPrimitive { flags, uv_set_count, grid, index, .. } = self.paged;
        // Mesa 26's lavapipe may load in a branch that no lane takes, so what it lacks still has an address.
        let elsewhere = buffer + self.resident_pages;
        shared::Primitive {
            clusters: elsewhere.into(),
            cluster_vertices: elsewhere.into(),
            cluster_triangles: elsewhere.into(),
            uvs: elsewhere.into(),
            cuts: elsewhere.into(),
            uv_set_count: *uv_set_count,
            runs: (buffer + self.runs).into(),
            ranges: (buffer + self.ranges).into(),
            first_step: index.first_step,
            cluster_count: self.paged.own_clusters() as u32,
            sphere: index.sphere,
            chain: index.chain,
            links: (buffer + self.links).into(),
            pages: (buffer + self.pages).into(),
            page_flags: flags | PAGE_LINKED,
            grid: *grid,
            ..Default::default()
        }
    }

    fn links(&self) -> Vec<[u32; 2]> {
        const LOW_PLACES: u32 = 1 << (u32::BITS - DETAIL_CLUSTERS.ilog2());
        let PagedPrimitive { pages, made_from, groups, .. } = self.paged;
        let finest = std::iter::repeat_n(groups.len() as u32, self.paged.own_clusters());
        let mut counts = vec![0; pages.len()];
        let link = |(page, made_from): (u32, u32)| {
            let place = counts[page as usize];
            counts[page as usize] += 1;
            let requests = if place == 0 && pages[page as usize].resident().is_none() { LINK_REQUESTS } else { 0 };
            [page + place % LOW_PLACES * DETAIL_CLUSTERS, made_from + place / LOW_PLACES * DETAIL_CLUSTERS + requests]
        };
        self.paged.homes().zip(finest.chain(made_from.iter().copied())).map(link).collect()
    }

    fn pages(&self, buffer: u64) -> Vec<GeometryPage> {
        let PagedPrimitive { pages, groups, boxes, levels, .. } = self.paged;
        let mut next = buffer + self.resident_pages;
        let record = |index: usize| {
            let (group, [center, half_extent]) = (groups.get(index), boxes[index]);
            let resident = pages[index].resident();
            let address = resident.map_or(0, |_| next);
            next += resident.map_or(0, |bytes| bytes.len() as u64);
            GeometryPage {
                sphere: group.map_or([0.0; 4], |it| [it.center[0], it.center[1], it.center[2], it.radius]),
                error: group.map_or(f32::MAX, |it| it.error),
                level: levels.get(index).copied().unwrap_or(0),
                address,
                center,
                half_extent,
                padding: [0; 2],
            }
        };
        (0..pages.len()).map(record).collect()
    }
}
