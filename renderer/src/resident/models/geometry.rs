//! A model's vertices and clusters, on the device.

use std::{collections::BTreeMap, sync::Arc};

use dapple_rhi::{Access, Category, Device, Encoder};
use dapple_shaders::{Ref, shared};

use super::{edits::Wedges, layout::Layout, streams::Stream};
use crate::{Artifact, Result, gpu::StaticBuffer};

/// Primitives share buffers of about this size. A larger one has a buffer to itself.
const BUFFER_BYTES: u64 = 64 << 20;

pub(crate) struct ModelGeometry {
    pub primitives: Vec<PrimitiveAddresses>,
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
}

pub(crate) struct GeometryWriter {
    geometry: ModelGeometry,
    buffers: Vec<Arc<StaticBuffer>>,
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
        let buffer = |bytes| StaticBuffer::new(device, "geometry", Category::Geometry, bytes).map(Arc::new);
        let buffers = sizes.into_iter().map(buffer).collect::<Result<Vec<_>>>()?;
        let place = |(buffer, layout): (usize, Layout)| {
            (layout.addresses(&buffers[buffer]), Home { buffer: buffers[buffer].clone(), start: layout.record })
        };
        let (primitives, homes) = layouts.into_iter().map(place).unzip();
        let geometry = ModelGeometry { primitives, wedges: BTreeMap::new(), homes, device: device.clone() };
        Ok(Self { geometry, buffers, next_primitive: 0, written: 0 })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        let accesses: Vec<_> = self.buffers.iter().map(|it| Access::Write(it.to_fill())).collect();
        let mut pass = encoder.transfer("upload geometry", &accesses);
        while let Some(home) = self.geometry.homes.get(self.next_primitive).filter(|_| *bytes > 0) {
            let layout = Layout::new(&artifact.primitives[self.next_primitive], home.start);
            if layout.write(&mut pass, &home.buffer, &mut self.written, bytes) {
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
        let Home { buffer, start } = &self.geometry.homes[index as usize];
        Layout::new(&artifact.primitives[index as usize], *start).record(buffer)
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
        let Home { buffer, start } = &self.geometry.homes[index as usize];
        let layout = Layout::new(&artifact.primitives[index as usize], *start);
        move |stream| layout.address(buffer, stream)
    }

    pub fn addresses(&self, primitive: u32) -> PrimitiveAddresses {
        self.geometry.primitives[primitive as usize]
    }

    pub fn is_done(&self) -> bool {
        self.next_primitive == self.geometry.homes.len()
    }

    pub fn finish(self) -> ModelGeometry {
        self.geometry
    }
}

/// Each primitive's buffer and its place there, and each buffer's size.
fn lay_out(artifact: &Artifact) -> (Vec<(usize, Layout<'_>)>, Vec<u64>) {
    let mut sizes = Vec::<u64>::new();
    let place = |primitive| {
        if sizes.last().is_none_or(|&size| size >= BUFFER_BYTES) {
            sizes.push(0);
        }
        let buffer = sizes.len() - 1;
        let layout = Layout::new(primitive, sizes[buffer]);
        sizes[buffer] = layout.end;
        (buffer, layout)
    };
    (artifact.primitives.iter().map(place).collect(), sizes)
}
