//! A model's vertices and clusters, on the device.

use bytemuck::bytes_of;
use dapple_compiler::{Primitive, Topology};
use dapple_rhi::{Access, Category, Device, Encoder};
use dapple_shaders::{Ref, shared};

use super::streams::{Stream, streams};
use crate::{Artifact, Result, gpu::StaticBuffer};

/// Primitives share buffers of about this size. A larger one has a buffer to itself.
const BUFFER_BYTES: u64 = 64 << 20;
/// Shaders may load any array 16 bytes at a time.
const ALIGNMENT: u64 = 16;

pub(crate) struct ModelGeometry {
    pub primitives: Vec<PrimitiveAddresses>,
    buffers: Vec<StaticBuffer>,
}

#[derive(Clone, Copy)]
pub(crate) struct PrimitiveAddresses {
    pub record: Ref<shared::Primitive>,
    pub vertices: u64,
    pub vertex_count: u32,
    /// The size of its positions, normals and tangents together.
    pub vertex_bytes: u64,
    pub is_line_or_point: bool,
}

/// Where one primitive is: its record, and then its streams.
struct Layout {
    buffer: usize,
    record: u64,
    /// In the order of [`streams`].
    offsets: Vec<u64>,
}

pub(crate) struct GeometryWriter {
    geometry: ModelGeometry,
    layouts: Vec<Layout>,
    next_primitive: usize,
    /// How many bytes of that primitive's streams have gone.
    written: usize,
}

impl GeometryWriter {
    pub fn bytes(artifact: &Artifact) -> u64 {
        lay_out(artifact).1.iter().sum()
    }

    pub fn new(device: &Device, artifact: &Artifact) -> Result<Self> {
        let (layouts, sizes) = lay_out(artifact);
        let buffers = sizes.into_iter().map(|bytes| StaticBuffer::new(device, "geometry", Category::Geometry, bytes));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let addresses = |(layout, primitive): (&Layout, &Primitive)| {
            let base = buffers[layout.buffer].address();
            PrimitiveAddresses {
                record: (base + layout.record).into(),
                vertices: base + layout.offsets[Stream::Positions as usize],
                vertex_count: primitive.positions.len() as u32,
                vertex_bytes: layout.offsets[Stream::Colors as usize] - layout.offsets[Stream::Positions as usize],
                is_line_or_point: primitive.topology != Topology::Triangles,
            }
        };
        let primitives = layouts.iter().zip(&artifact.primitives).map(addresses).collect();
        Ok(Self { geometry: ModelGeometry { primitives, buffers }, layouts, next_primitive: 0, written: 0 })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        let buffers = &self.geometry.buffers;
        let mut pass = encoder
            .transfer("upload geometry", &buffers.iter().map(|it| Access::Write(it.to_fill())).collect::<Vec<_>>());
        while let Some(layout) = self.layouts.get(self.next_primitive).filter(|_| *bytes > 0) {
            let primitive = &artifact.primitives[self.next_primitive];
            let buffer = buffers[layout.buffer].to_fill();
            let record = self.record(artifact, self.next_primitive as u32);
            let mut ranges = if self.written == 0 { vec![(layout.record, bytes_of(&record))] } else { vec![] };
            let mut before = 0;
            for (array, offset) in streams(primitive).zip(&layout.offsets) {
                let start = self.written.saturating_sub(before).min(array.len());
                let length = (*bytes).min((array.len() - start) as u64);
                ranges.push((offset + start as u64, &array[start..][..length as usize]));
                *bytes -= length;
                self.written += length as usize;
                before += array.len();
            }
            pass.upload_ranges(buffer, &ranges);
            if self.written == before {
                self.next_primitive += 1;
                self.written = 0;
            }
        }
    }

    /// Where a primitive's skin and morph targets will be.
    pub fn deformation(&self, artifact: &Artifact, index: u32) -> shared::Deformation {
        let address = self.stream_addresses(artifact, index);
        let deformation = artifact.primitives[index as usize].deformation.as_ref();
        shared::Deformation {
            positions: address(Stream::BindPositions).into(),
            normals: address(Stream::BindNormals).into(),
            tangents: address(Stream::BindTangents).into(),
            joints: address(Stream::Joints).into(),
            weights: address(Stream::Weights).into(),
            target_positions: address(Stream::TargetPositions).into(),
            target_normals: address(Stream::TargetNormals).into(),
            target_tangents: address(Stream::TargetTangents).into(),
            influences: deformation.map_or(0, |it| it.influences() as u32),
            targets: deformation.map_or(0, |it| it.targets() as u32),
        }
    }

    /// What a primitive's record will hold.
    pub fn record(&self, artifact: &Artifact, index: u32) -> shared::Primitive {
        let primitive = &artifact.primitives[index as usize];
        let address = self.stream_addresses(artifact, index);
        let from_positions = |stream| address(stream).saturating_sub(address(Stream::Positions));
        shared::Primitive {
            clusters: address(Stream::Clusters).into(),
            cluster_vertices: address(Stream::ClusterVertices).into(),
            cluster_triangles: address(Stream::ClusterTriangles).into(),
            // Mesa 26's lavapipe may load a UV in a branch that no lane takes, so the address is never null.
            uvs: address(if primitive.uv_sets.is_empty() { Stream::Positions } else { Stream::Uvs }).into(),
            colors: address(Stream::Colors).into(),
            normals_offset: from_positions(Stream::Normals),
            tangents_offset: from_positions(Stream::Tangents),
            vertex_count: primitive.positions.len() as u32,
            uv_set_count: primitive.uv_sets.len() as u32,
        }
    }

    /// Where what morphs a primitive's colours and UVs will be.
    pub fn attribute_morphs(&self, artifact: &Artifact, index: u32) -> shared::AttributeMorphs {
        let address = self.stream_addresses(artifact, index);
        shared::AttributeMorphs {
            colors: address(Stream::BindColors).into(),
            target_colors: address(Stream::TargetColors).into(),
            uvs: address(Stream::BindUvs).into(),
            target_uvs: address(Stream::TargetUvs).into(),
        }
    }

    /// Gives the address of each of a primitive's streams. An empty one's is zero.
    fn stream_addresses(&self, artifact: &Artifact, index: u32) -> impl Fn(Stream) -> u64 {
        let layout = &self.layouts[index as usize];
        let base = self.geometry.buffers[layout.buffer].address();
        let primitive = &artifact.primitives[index as usize];
        move |stream| {
            if stream.bytes(primitive).is_empty() { 0 } else { base + layout.offsets[stream as usize] }
        }
    }

    pub fn addresses(&self, primitive: u32) -> PrimitiveAddresses {
        self.geometry.primitives[primitive as usize]
    }

    pub fn is_done(&self) -> bool {
        self.next_primitive == self.layouts.len()
    }

    pub fn finish(self) -> ModelGeometry {
        self.geometry
    }
}

/// Each primitive's place, and each buffer's size.
fn lay_out(artifact: &Artifact) -> (Vec<Layout>, Vec<u64>) {
    let mut sizes = Vec::<u64>::new();
    let place = |primitive| {
        if sizes.last().is_none_or(|&size| size >= BUFFER_BYTES) {
            sizes.push(0);
        }
        let buffer = sizes.len() - 1;
        let mut take = |bytes: usize, alignment| {
            let start = sizes[buffer].next_multiple_of(alignment);
            sizes[buffer] = start + bytes as u64;
            start
        };
        let record = take(size_of::<shared::Primitive>(), ALIGNMENT);
        let alignments = std::iter::repeat_n(ALIGNMENT, Stream::ALL.len()).chain(std::iter::repeat(1));
        let offsets =
            streams(primitive).zip(alignments).map(|(array, alignment)| take(array.len(), alignment)).collect();
        Layout { buffer, record, offsets }
    };
    (artifact.primitives.iter().map(place).collect(), sizes)
}
