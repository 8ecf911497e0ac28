//! Edited primitives on the device. One whose vertices are updated stays where it is, and one that is replaced gets a
//! buffer of its own.

use std::{ops::Range, sync::Arc};

use bytemuck::cast_slice;
use dapple_compiler::Primitive;
use dapple_rhi::{Access, Category};
use dapple_shaders::Ref;

use super::{
    PrimitiveAddresses, ResidentModel,
    geometry::Home,
    layout::Layout,
    rig::ResidentRig,
    streams::{Stream, StreamSet},
};
use crate::{
    Result,
    gpu::{Buffer, Gpu, StaticBuffer, step_bytes},
    scene::{Model, host_vertex_count, source_of},
    types::Attribute,
    util::Adjacency,
};

/// Other geometry for a primitive, which is on the device and not yet in use. Its clusters have no bounds.
pub(crate) struct Replacement {
    home: Home,
    addresses: PrimitiveAddresses,
    wedges: Option<Wedges>,
}

/// The triangles around each vertex, for automatic normals.
pub(crate) struct Wedges {
    _buffer: StaticBuffer,
    /// Where each vertex's wedges start, and where the last one's end.
    pub starts: Ref<u32>,
    /// A triangle's other two corners, anticlockwise.
    pub corners: Ref<[u32; 2]>,
}

/// One primitive, where the device has it.
pub(crate) struct PlacedPrimitive<'a> {
    buffer: &'a StaticBuffer,
    layout: Layout<'a>,
}

impl ResidentModel {
    pub fn upload_replacement(
        &self,
        gpu: &mut Gpu,
        primitive: &Primitive,
        has_auto_normals: bool,
    ) -> Result<Replacement> {
        let layout = Layout::new(primitive, StreamSet::Drawn, 0);
        let buffer = StaticBuffer::new(&self.geometry.device, "geometry", Category::Geometry, layout.end)?;
        let wedges = has_auto_normals.then(|| self.upload_wedges(gpu, primitive)).transpose()?;
        let addresses = layout.addresses(&buffer);
        PlacedPrimitive { buffer: &buffer, layout }.upload(gpu)?;
        Ok(Replacement { home: Home { buffer: Arc::new(buffer), start: 0 }, addresses, wedges })
    }

    /// The old geometry's buffer goes with the last primitive that is in it.
    pub fn replace_geometry(&mut self, index: u32, Replacement { home, addresses, wedges }: Replacement) {
        self.geometry.homes[index as usize] = home;
        self.geometry.primitives[index as usize] = addresses;
        self.set_wedges(index, wedges);
    }

    pub fn upload_wedges(&self, gpu: &mut Gpu, primitive: &Primitive) -> Result<Wedges> {
        let triangles = primitive.indices.as_chunks::<3>().0.iter().map(|it| it.map(|it| source_of(primitive, it)));
        let corners = triangles.flat_map(|[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
        let Adjacency { starts, items } = Adjacency::new(host_vertex_count(primitive), corners);
        let [starts, corners]: [&[u8]; 2] = [cast_slice(&starts), cast_slice(&items)];
        let offset = corners.len() as u64;
        let buffer =
            StaticBuffer::new(&self.geometry.device, "adjacency", Category::Geometry, offset + starts.len() as u64)?;
        upload_in_steps(gpu, buffer.to_fill(), [(0, corners), (offset, starts)])?;
        Ok(Wedges { starts: (buffer.address() + offset).into(), corners: buffer.address().into(), _buffer: buffer })
    }

    pub fn set_wedges(&mut self, index: u32, wedges: Option<Wedges>) {
        match wedges {
            Some(wedges) => self.geometry.wedges.insert(index, wedges),
            None => self.geometry.wedges.remove(&index),
        };
    }

    /// Brings what was uploaded from a model's artifact up to date with its edits, but for the bounds of clusters.
    pub fn with_edits(mut self, gpu: &mut Gpu, model: &Model) -> Result<Self> {
        for (&index, edited) in &model.edited {
            let (primitive, has_auto_normals) = (&edited.primitive, edited.has_auto_normals);
            if edited.is_replaced {
                let replacement = self.upload_replacement(gpu, primitive, has_auto_normals)?;
                self.replace_geometry(index, replacement);
            } else {
                self.every_place(model, index).try_for_each(|placed| placed.upload(gpu))?;
                let wedges = has_auto_normals.then(|| self.upload_wedges(gpu, primitive)).transpose()?;
                self.set_wedges(index, wedges);
            }
        }
        Ok(self)
    }

    pub fn placed<'a>(&'a self, model: &'a Model, index: u32) -> PlacedPrimitive<'a> {
        let home = &self.geometry.homes[index as usize];
        PlacedPrimitive { buffer: &home.buffer, layout: home.layout(model.primitive(index as usize), StreamSet::Drawn) }
    }

    /// Where it is drawn from, and where its poses start from, if it has any.
    pub fn every_place<'a>(&'a self, model: &'a Model, index: u32) -> impl Iterator<Item = PlacedPrimitive<'a>> {
        std::iter::once(self.placed(model, index)).chain(self.rig.as_ref().and_then(|rig| rig.placed(model, index)))
    }

    pub fn buffer_of(&self, index: u32) -> &Buffer {
        self.geometry.homes[index as usize].buffer.to_fill()
    }
}

impl ResidentRig {
    /// `None` for a rigid primitive.
    pub(super) fn placed<'a>(&'a self, model: &'a Model, index: u32) -> Option<PlacedPrimitive<'a>> {
        let primitive = Some(model.primitive(index as usize)).filter(|it| it.deformation.is_some())?;
        let home = &self.homes[index as usize];
        Some(PlacedPrimitive { buffer: &home.buffer, layout: home.layout(primitive, StreamSet::Deforming) })
    }
}

impl<'a> PlacedPrimitive<'a> {
    pub fn buffer(&self) -> &'a Buffer {
        self.buffer.to_fill()
    }

    /// In its buffer, if it has the attribute.
    pub fn offset(&self, attribute: Attribute) -> Option<u64> {
        self.layout.offset(streams_of(attribute)[0])
    }

    pub fn split_from(&self) -> Ref<u32> {
        self.layout.address(self.buffer, Stream::SplitFrom).into()
    }

    /// The values of some vertices, by attribute, each with its offset in the buffer.
    pub fn regions(&self, vertices: &[Vec<Range<u32>>]) -> Vec<(u64, &'a [u8])> {
        let mut regions = Vec::new();
        for (attribute, ranges) in Attribute::ALL.into_iter().zip(vertices) {
            let size = attribute.width() * size_of::<f32>();
            for &stream in streams_of(attribute) {
                let Some(offset) = self.layout.offset(stream) else { continue };
                let bytes = ranges.iter().map(|range| range.start as usize * size..range.end as usize * size);
                regions.extend(bytes.map(|bytes| (offset + bytes.start as u64, &self.layout.bytes(stream)[bytes])));
            }
        }
        regions
    }

    pub(super) fn upload(&self, gpu: &mut Gpu) -> Result<()> {
        let (mut written, mut is_done) = (0, false);
        while !is_done {
            let mut bytes = step_bytes(&gpu.device);
            let mut commands = gpu.begin()?;
            let mut pass = commands.encoder.transfer("upload geometry", &[Access::Write(self.buffer())]);
            is_done = self.layout.write(&mut pass, self.buffer, &mut written, &mut bytes);
            drop(pass);
            commands.submit()?;
        }
        Ok(())
    }
}

/// What is drawn at rest, and then what a pose starts from.
fn streams_of(attribute: Attribute) -> &'static [Stream] {
    match attribute {
        Attribute::Positions => &[Stream::Positions, Stream::BindPositions],
        Attribute::Normals => &[Stream::Normals, Stream::BindNormals],
        Attribute::Tangents => &[Stream::Tangents, Stream::BindTangents],
        Attribute::Uvs => &[Stream::Uvs],
        Attribute::Colors => &[Stream::Colors],
    }
}

/// In submits of their own, none of which takes more staging memory than the budget has room for.
pub(crate) fn upload_in_steps<'a>(
    gpu: &mut Gpu,
    buffer: &Buffer,
    regions: impl IntoIterator<Item = (u64, &'a [u8])>,
) -> Result<()> {
    let step = step_bytes(&gpu.device) as usize;
    let pieces = regions.into_iter().flat_map(|(offset, bytes)| (offset..).step_by(step).zip(bytes.chunks(step)));
    let mut pieces = pieces.peekable();
    while pieces.peek().is_some() {
        let mut left = step;
        let mut fits = |piece: &(u64, &[u8])| left.checked_sub(piece.1.len()).inspect(|&rest| left = rest).is_some();
        let together: Vec<_> = std::iter::from_fn(|| pieces.next_if(&mut fits)).collect();
        let mut commands = gpu.begin()?;
        commands.encoder.transfer("upload geometry", &[Access::Write(buffer)]).upload_ranges(buffer, &together);
        commands.submit()?;
    }
    Ok(())
}
