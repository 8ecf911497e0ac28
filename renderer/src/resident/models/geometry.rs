//! A model's vertices and clusters, on the device.

use std::{collections::BTreeMap, sync::Arc};

use dapple_compiler::Primitive;
use dapple_rhi::{Access, Category, Device, Encoder};
use dapple_shaders::{Ref, shared};

use super::{
    ClusterCounts,
    edits::Wedges,
    layout::Layout,
    paged_layout::PagedLayout,
    streams::{Stream, StreamSet},
};
use crate::{Artifact, Result, gpu::StaticBuffer, resident::streaming::PageTable};

/// Primitives share buffers of about this size. A larger one has a buffer to itself.
const BUFFER_BYTES: u64 = 64 << 20;

pub(crate) struct ModelGeometry {
    pub primitives: Vec<PrimitiveAddresses>,
    /// Whether the model is of a bounded profile.
    pub is_bounded: bool,
    /// For the primitives with automatic normals.
    pub wedges: BTreeMap<u32, Wedges>,
    pub(super) homes: Vec<Home>,
    /// Charges what it makes to this model.
    pub(super) device: Device,
}

/// Where one primitive's [`Layout`] starts.
pub(super) struct Home {
    pub buffer: Arc<StaticBuffer>,
    pub start: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct PrimitiveAddresses {
    pub record: Ref<shared::Primitive>,
    pub vertices: u64,
    pub vertex_count: u32,
    /// The size of its positions, normals and tangents together.
    pub vertex_bytes: u64,
    pub is_line_or_point: bool,
    pub is_thinned: bool,
    /// Every error below this has the finest level for its cut.
    pub least_error: f32,
    pub clusters: ClusterCounts,
    /// `OBJECT_PAGED` and `OBJECT_PACKED`.
    pub page_flags: u32,
}

/// Uploads one set of streams of all a model's primitives.
pub(super) struct GeometryWriter {
    pub homes: Vec<Home>,
    set: StreamSet,
    buffers: Vec<Arc<StaticBuffer>>,
    next_primitive: usize,
    /// How many bytes of that primitive's streams have gone.
    written: usize,
    /// If it is paged, all that is to go.
    tables: Vec<u8>,
}

impl ModelGeometry {
    pub(super) fn new(device: &Device, artifact: &Artifact, homes: Vec<Home>) -> Self {
        let addresses = |(home, primitive): (&Home, _)| match PagedLayout::new(primitive, home.start) {
            Some(paged) => paged.addresses(home.buffer.address()),
            None => home.layout(primitive, StreamSet::Drawn).addresses(&home.buffer),
        };
        let primitives = homes.iter().zip(&artifact.primitives).map(addresses).collect();
        Self {
            primitives,
            is_bounded: artifact.profile.logical_byte_limit().is_some(),
            wedges: BTreeMap::new(),
            homes,
            device: device.clone(),
        }
    }
}

impl Home {
    pub fn layout<'a>(&self, primitive: &'a Primitive, set: StreamSet) -> Layout<'a> {
        Layout::new(primitive, set, self.start)
    }

    /// Where a primitive's skin and morph targets are, if this is the home of those.
    pub fn deformation(&self, primitive: &Primitive) -> (shared::Deformation, shared::AttributeMorphs) {
        let layout = self.layout(primitive, StreamSet::Deforming);
        let address = |stream| layout.address(&self.buffer, stream);
        let deformation = primitive.deformation.as_ref();
        let of_vertices = shared::Deformation {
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
        };
        let of_attributes = shared::AttributeMorphs {
            colors: address(Stream::BindColors).into(),
            target_colors: address(Stream::TargetColors).into(),
            uvs: address(Stream::BindUvs).into(),
            target_uvs: address(Stream::TargetUvs).into(),
        };
        (of_vertices, of_attributes)
    }
}

impl GeometryWriter {
    pub fn bytes(artifact: &Artifact, set: StreamSet) -> u64 {
        lay_out(artifact, set).1.iter().sum()
    }

    pub fn new(device: &Device, artifact: &Artifact, set: StreamSet) -> Result<Self> {
        let (starts, sizes) = lay_out(artifact, set);
        let buffer = |bytes| StaticBuffer::new(device, "geometry", Category::Geometry, bytes).map(Arc::new);
        let buffers = sizes.into_iter().map(buffer).collect::<Result<Vec<_>>>()?;
        let homes = starts.into_iter().map(|(buffer, start)| Home { buffer: buffers[buffer].clone(), start }).collect();
        Ok(Self { homes, set, buffers, next_primitive: 0, written: 0, tables: Vec::new() })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        let accesses: Vec<_> = self.buffers.iter().map(|it| Access::Write(it.to_fill())).collect();
        let mut pass = encoder.transfer("upload geometry", &accesses);
        while let Some(home) = self.homes.get(self.next_primitive).filter(|_| *bytes > 0) {
            let primitive = &artifact.primitives[self.next_primitive];
            let is_written = match PagedLayout::new(primitive, home.start).filter(|_| self.set == StreamSet::Drawn) {
                Some(paged) => {
                    if self.written == 0 {
                        self.tables = paged.bytes(home.buffer.address());
                    }
                    let rest = &self.tables[self.written..];
                    let piece = &rest[..(rest.len() as u64).min(*bytes) as usize];
                    pass.upload(home.buffer.to_fill(), paged.record + self.written as u64, piece);
                    (self.written, *bytes) = (self.written + piece.len(), *bytes - piece.len() as u64);
                    piece.len() == rest.len()
                }
                None => home.layout(primitive, self.set).write(&mut pass, &home.buffer, &mut self.written, bytes),
            };
            if is_written {
                self.next_primitive += 1;
                self.written = 0;
            }
        }
    }

    pub fn page_tables(&self, artifact: &Artifact) -> Vec<PageTable> {
        let table = |(primitive, (home, own)): (u32, (&Home, _))| {
            let PagedLayout { record, pages, .. } = PagedLayout::new(own, home.start)?;
            Some(PageTable { primitive, buffer: Arc::clone(&home.buffer), record, pages })
        };
        (0..).zip(self.homes.iter().zip(&artifact.primitives)).filter_map(table).collect()
    }

    pub fn is_done(&self) -> bool {
        self.next_primitive == self.homes.len()
    }
}

/// Each primitive's buffer and its place there, and each buffer's size.
fn lay_out(artifact: &Artifact, set: StreamSet) -> (Vec<(usize, u64)>, Vec<u64>) {
    let mut sizes = Vec::<u64>::new();
    let place = |primitive: &Primitive| {
        let takes_room = set == StreamSet::Drawn || primitive.deformation.is_some();
        if sizes.last().is_none_or(|&size| size >= BUFFER_BYTES && takes_room) {
            sizes.push(0);
        }
        let buffer = sizes.len() - 1;
        let whole = Layout::new(primitive, set, sizes[buffer]);
        let paged = PagedLayout::new(primitive, sizes[buffer]).filter(|_| set == StreamSet::Drawn);
        sizes[buffer] = paged.map_or(whole.end, |it| it.end);
        (buffer, whole.record)
    };
    (artifact.primitives.iter().map(place).collect(), sizes)
}
