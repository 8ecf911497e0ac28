//! A model's vertices and clusters, on the device.

use std::{collections::BTreeMap, sync::Arc};

use dapple_compiler::Primitive;
use dapple_rhi::{Access, Category, Device, Encoder};
use dapple_shaders::{Ref, shared};

use super::{
    ClusterCounts,
    edits::Wedges,
    layout::Layout,
    streams::{Stream, StreamSet},
};
use crate::{Artifact, Result, gpu::StaticBuffer};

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
}

/// Uploads one set of streams of all a model's primitives.
pub(super) struct GeometryWriter {
    pub homes: Vec<Home>,
    set: StreamSet,
    buffers: Vec<Arc<StaticBuffer>>,
    next_primitive: usize,
    /// How many bytes of that primitive's streams have gone.
    written: usize,
}

impl ModelGeometry {
    pub(super) fn new(device: &Device, artifact: &Artifact, homes: Vec<Home>) -> Self {
        let addresses =
            |(home, primitive): (&Home, _)| home.layout(primitive, StreamSet::Drawn).addresses(&home.buffer);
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
        Ok(Self { homes, set, buffers, next_primitive: 0, written: 0 })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        let accesses: Vec<_> = self.buffers.iter().map(|it| Access::Write(it.to_fill())).collect();
        let mut pass = encoder.transfer("upload geometry", &accesses);
        while let Some(home) = self.homes.get(self.next_primitive).filter(|_| *bytes > 0) {
            let layout = home.layout(&artifact.primitives[self.next_primitive], self.set);
            if layout.write(&mut pass, &home.buffer, &mut self.written, bytes) {
                self.next_primitive += 1;
                self.written = 0;
            }
        }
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
        let layout = Layout::new(primitive, set, sizes[buffer]);
        sizes[buffer] = layout.end;
        (buffer, layout.record)
    };
    (artifact.primitives.iter().map(place).collect(), sizes)
}
