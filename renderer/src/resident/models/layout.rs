//! Where one primitive lies in a buffer: the record that drawing starts from, and then one set of its streams.

use bytemuck::bytes_of;
use dapple_compiler::{Primitive, Topology};
use dapple_rhi::TransferPass;
use dapple_shaders::shared;

use super::{
    ClusterCounts, PrimitiveAddresses,
    streams::{Stream, StreamSet},
};
use crate::gpu::StaticBuffer;

/// Shaders may load any array 16 bytes at a time.
pub(super) const ALIGNMENT: u64 = 16;

/// It follows from the lengths of the primitive's streams, so it is worked out when it is needed, and not kept.
pub(super) struct Layout<'a> {
    primitive: &'a Primitive,
    set: StreamSet,
    pub record: u64,
    /// In the order of [`Stream::ALL`].
    offsets: [u64; Stream::ALL.len()],
    pub end: u64,
}

impl<'a> Layout<'a> {
    /// At the first place that suits, from `start` on.
    pub fn new(primitive: &'a Primitive, set: StreamSet, start: u64) -> Self {
        let mut end = start;
        let mut take = |bytes: usize| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start + bytes as u64;
            start
        };
        let record = take(if set == StreamSet::Drawn { size_of::<shared::Primitive>() } else { 0 });
        let offsets = Stream::ALL.map(|stream| take(stream.pieces(primitive, set).iter().map(|it| it.len()).sum()));
        Self { primitive, set, record, offsets, end }
    }

    /// `None` for an empty stream.
    pub fn offset(&self, stream: Stream) -> Option<u64> {
        (!self.bytes(stream).is_empty()).then(|| self.offsets[stream as usize])
    }

    pub fn bytes(&self, stream: Stream) -> &'a [u8] {
        stream.bytes(self.primitive, self.set)
    }

    /// Zero for an empty stream.
    pub fn address(&self, buffer: &StaticBuffer, stream: Stream) -> u64 {
        self.offset(stream).map_or(0, |offset| buffer.address() + offset)
    }

    pub fn addresses(&self, buffer: &StaticBuffer) -> PrimitiveAddresses {
        let groups = self.primitive.detail.iter().flat_map(|detail| &detail.groups);
        PrimitiveAddresses {
            record: (buffer.address() + self.record).into(),
            vertices: self.address(buffer, Stream::Positions),
            vertex_count: self.primitive.drawn_vertex_count() as u32,
            vertex_bytes: self.offsets[Stream::Colors as usize] - self.offsets[Stream::Positions as usize],
            is_line_or_point: self.primitive.topology != Topology::Triangles,
            is_thinned: self.primitive.detail.as_ref().is_some_and(|detail| detail.index.is_thinned),
            least_error: groups.map(|group| group.error).fold(f32::MAX, f32::min),
            clusters: ClusterCounts::of(self.primitive),
            page_flags: 0,
        }
    }

    pub fn record(&self, buffer: &StaticBuffer) -> shared::Primitive {
        let address = |stream| self.address(buffer, stream);
        let from_positions = |stream| address(stream).saturating_sub(address(Stream::Positions));
        // Mesa 26's lavapipe may load in a branch that no lane takes, so these are never null.
        let or_clusters = |stream| address(if address(stream) == 0 { Stream::Clusters } else { stream });
        let index = self.primitive.detail.as_ref().map(|detail| &detail.index);
        shared::Primitive {
            clusters: address(Stream::Clusters).into(),
            cluster_vertices: address(Stream::ClusterVertices).into(),
            cluster_triangles: address(Stream::ClusterTriangles).into(),
            uvs: or_clusters(Stream::Uvs).into(),
            colors: address(Stream::Colors).into(),
            normals_offset: from_positions(Stream::Normals),
            tangents_offset: from_positions(Stream::Tangents),
            vertex_count: self.primitive.drawn_vertex_count() as u32,
            uv_set_count: self.primitive.uv_sets.len() as u32,
            cuts: or_clusters(Stream::Cuts).into(),
            runs: or_clusters(Stream::RunBounds).into(),
            ranges: or_clusters(Stream::Ranges).into(),
            first_step: index.map_or(0, |it| it.first_step),
            cluster_count: self.primitive.clusters.len() as u32,
            sphere: index.map_or([0.0; 4], |it| it.sphere),
            chain: index.map_or([0; 2], |it| it.chain),
            links: address(Stream::Clusters).into(),
            // It is larger than a cluster's record, as this one is.
            pages: (buffer.address() + self.record).into(),
            ..Default::default()
        }
    }

    /// Uploads the next `bytes` of its streams, less what it spends. `written` counts those that have gone. Returns
    /// whether that was all.
    pub fn write(&self, pass: &mut TransferPass, buffer: &StaticBuffer, written: &mut usize, bytes: &mut u64) -> bool {
        let record = self.record(buffer);
        let has_record = *written == 0 && self.set == StreamSet::Drawn;
        let mut ranges = Vec::from_iter(has_record.then(|| (self.record, bytes_of(&record).into())));
        let mut before = 0;
        for (stream, mut offset) in Stream::ALL.into_iter().zip(self.offsets) {
            for piece in stream.pieces(self.primitive, self.set) {
                let start = written.saturating_sub(before).min(piece.len());
                let length = (*bytes).min((piece.len() - start) as u64) as usize;
                ranges.push((offset + start as u64, piece.slice(start..start + length)));
                *bytes -= length as u64;
                *written += length;
                before += piece.len();
                offset += piece.len() as u64;
            }
        }
        let ranges: Vec<_> = ranges.iter().map(|(offset, bytes)| (*offset, &bytes[..])).collect();
        pass.upload_ranges(buffer.to_fill(), &ranges);
        *written == before
    }
}
