//! A model's vertices and clusters, on the device.

use bytemuck::{bytes_of, cast_slice};
use dapple_compiler::Primitive;
use dapple_rhi::{Access, Buffer, Category, Device, Queue};
use dapple_shaders::{Ref, shared};

use crate::{Artifact, Result};

/// Primitives share buffers of about this size, each uploaded by its own submit, which bounds staging memory.
const BUFFER_BYTES: u64 = 64 << 20;
/// Shaders may load any array 16 bytes at a time.
const ALIGNMENT: u64 = 16;

pub(super) struct ModelGeometry {
    pub primitives: Vec<PrimitiveAddresses>,
    _buffers: Vec<Buffer>,
}

#[derive(Clone, Copy)]
pub(super) struct PrimitiveAddresses {
    pub record: Ref<shared::Primitive>,
    pub vertices: u64,
}

/// Where one primitive's arrays go in a buffer.
struct Placement<'a> {
    record_offset: u64,
    offsets: Offsets,
    arrays: Vec<(u64, &'a [u8])>,
    primitive: &'a Primitive,
}

struct Offsets {
    positions: u64,
    normals: u64,
    tangents: u64,
    colors: u64,
    clusters: u64,
    cluster_vertices: u64,
    cluster_triangles: u64,
    uvs: u64,
}

impl ModelGeometry {
    pub fn upload(device: &Device, queue: &mut Queue, artifact: &Artifact) -> Result<Self> {
        let (mut primitives, mut buffers) = (Vec::new(), Vec::new());
        let mut waiting = artifact.primitives.iter().peekable();
        while waiting.peek().is_some() {
            let (mut end, mut placements) = (0, Vec::new());
            while let Some(primitive) = waiting.next_if(|_| end < BUFFER_BYTES) {
                placements.push(Placement::new(primitive, &mut end));
            }
            let buffer = device.buffer("geometry", Category::Geometry, end)?;
            let base = buffer.address();
            let records: Vec<_> = placements.iter().map(|placement| placement.record(base)).collect();
            let mut ranges = Vec::new();
            for (placement, record) in placements.iter().zip(&records) {
                ranges.push((placement.record_offset, bytes_of(record)));
                ranges.extend(&placement.arrays);
                let vertices = base + placement.offsets.positions;
                primitives.push(PrimitiveAddresses { record: (base + placement.record_offset).into(), vertices });
            }

            let mut encoder = queue.begin()?;
            encoder.transfer("upload geometry", &[Access::Write(&buffer)]).upload_ranges(&buffer, &ranges);
            encoder.submit()?;
            buffers.push(buffer);
        }
        Ok(Self { primitives, _buffers: buffers })
    }
}

impl<'a> Placement<'a> {
    fn new(primitive: &'a Primitive, end: &mut u64) -> Self {
        let record_offset = end.next_multiple_of(ALIGNMENT);
        *end = record_offset + size_of::<shared::Primitive>() as u64;
        let mut arrays = Vec::new();
        let mut place = |pieces: &[&'a [u8]]| {
            *end = end.next_multiple_of(ALIGNMENT);
            let start = *end;
            for &piece in pieces {
                arrays.push((*end, piece));
                *end += piece.len() as u64;
            }
            start
        };
        let offsets = Offsets {
            positions: place(&[cast_slice(&primitive.positions)]),
            normals: place(&[cast_slice(&primitive.normals)]),
            tangents: place(&[cast_slice(&primitive.tangents)]),
            colors: place(&[cast_slice(&primitive.colors)]),
            clusters: place(&[cast_slice(&primitive.clusters)]),
            cluster_vertices: place(&[cast_slice(&primitive.cluster_vertices)]),
            cluster_triangles: place(&[cast_slice(&primitive.cluster_triangles)]),
            uvs: place(&primitive.uv_sets.iter().map(|set| cast_slice(set)).collect::<Vec<_>>()),
        };
        Self { record_offset, offsets, arrays, primitive }
    }

    fn record(&self, base: u64) -> shared::Primitive {
        let Self { offsets, primitive, .. } = self;
        let unless = |absent: bool, value: u64| if absent { 0 } else { value };
        shared::Primitive {
            clusters: (base + offsets.clusters).into(),
            cluster_vertices: (base + offsets.cluster_vertices).into(),
            cluster_triangles: (base + offsets.cluster_triangles).into(),
            uvs: (base + offsets.uvs).into(),
            colors: unless(primitive.colors.is_empty(), base + offsets.colors).into(),
            normals_offset: unless(primitive.normals.is_empty(), offsets.normals - offsets.positions),
            tangents_offset: unless(primitive.tangents.is_empty(), offsets.tangents - offsets.positions),
            vertex_count: primitive.positions.len() as u32,
            uv_set_count: primitive.uv_sets.len() as u32,
        }
    }
}
