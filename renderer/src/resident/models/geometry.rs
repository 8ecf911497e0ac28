//! A model's vertices and clusters, on the device.

use bytemuck::{bytes_of, cast_slice};
use dapple_compiler::{AttributeMorphs, Deformation, Primitive, Topology};
use dapple_rhi::{Access, Buffer, Category, Device, Encoder};
use dapple_shaders::{Ref, shared};

use crate::{Artifact, Result};

/// Primitives share buffers of about this size. A larger one has a buffer to itself.
const BUFFER_BYTES: u64 = 64 << 20;
/// Shaders may load any array 16 bytes at a time.
const ALIGNMENT: u64 = 16;
/// How many of a primitive's arrays come before its UV sets, which follow each other with no padding.
const ALIGNED_ARRAYS: usize = 19;
/// The first of those that are its deformation's.
const FIRST_DEFORMATION_ARRAY: usize = 7;
/// The first of those that morph its colours and UVs.
const FIRST_ATTRIBUTE_ARRAY: usize = 15;

pub(crate) struct ModelGeometry {
    pub primitives: Vec<PrimitiveAddresses>,
    buffers: Vec<Buffer>,
}

#[derive(Clone, Copy)]
pub(crate) struct PrimitiveAddresses {
    pub record: Ref<shared::Primitive>,
    pub vertices: u64,
    pub vertex_count: u32,
    /// Of its positions, normals and tangents together.
    pub vertex_bytes: u64,
    /// Whether it is of lines or points.
    pub is_line_or_point: bool,
}

/// Where one primitive is: its record, and then its arrays.
struct Placement {
    buffer: usize,
    record: u64,
    arrays: Vec<u64>,
}

pub(crate) struct GeometryWriter {
    geometry: ModelGeometry,
    placements: Vec<Placement>,
    /// The primitive that is next, and how many of its arrays' bytes have gone.
    next: (usize, usize),
}

impl GeometryWriter {
    pub fn bytes(artifact: &Artifact) -> u64 {
        lay_out(artifact).1.iter().sum()
    }

    pub fn new(device: &Device, artifact: &Artifact) -> Result<Self> {
        let (placements, sizes) = lay_out(artifact);
        let buffers = sizes.into_iter().map(|bytes| device.buffer("geometry", Category::Geometry, bytes));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let addresses = |(placement, primitive): (&Placement, &Primitive)| {
            let base = buffers[placement.buffer].address();
            PrimitiveAddresses {
                record: (base + placement.record).into(),
                vertices: base + placement.arrays[0],
                vertex_count: primitive.positions.len() as u32,
                vertex_bytes: placement.arrays[3] - placement.arrays[0],
                is_line_or_point: primitive.topology != Topology::Triangles,
            }
        };
        let primitives = placements.iter().zip(&artifact.primitives).map(addresses).collect();
        Ok(Self { geometry: ModelGeometry { primitives, buffers }, placements, next: (0, 0) })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        let buffers = &self.geometry.buffers;
        let mut pass = encoder.transfer("upload geometry", &buffers.iter().map(Access::Write).collect::<Vec<_>>());
        while let Some(placement) = self.placements.get(self.next.0).filter(|_| *bytes > 0) {
            let (primitive, buffer) = (&artifact.primitives[self.next.0], &buffers[placement.buffer]);
            let record = placement.record(primitive, buffer.address());
            let mut ranges = if self.next.1 == 0 { vec![(placement.record, bytes_of(&record))] } else { vec![] };
            let mut before = 0;
            for (array, offset) in arrays(artifact, primitive).zip(&placement.arrays) {
                let start = self.next.1.saturating_sub(before).min(array.len());
                let length = (*bytes).min((array.len() - start) as u64);
                ranges.push((offset + start as u64, &array[start..][..length as usize]));
                *bytes -= length;
                self.next.1 += length as usize;
                before += array.len();
            }
            pass.upload_ranges(buffer, &ranges);
            if self.next.1 == before {
                self.next = (self.next.0 + 1, 0);
            }
        }
    }

    /// Where a primitive's skin and morph targets will be.
    pub fn deformation(&self, artifact: &Artifact, index: u32) -> shared::Deformation {
        let primitive = &artifact.primitives[index as usize];
        let mut next = self.array_addresses(artifact, index, FIRST_DEFORMATION_ARRAY);
        let count = |count: fn(&Deformation) -> usize| primitive.deformation.as_ref().map_or(0, count) as u32;
        shared::Deformation {
            positions: next().into(),
            normals: next().into(),
            tangents: next().into(),
            joints: next().into(),
            weights: next().into(),
            target_positions: next().into(),
            target_normals: next().into(),
            target_tangents: next().into(),
            influences: count(Deformation::influences),
            targets: count(Deformation::targets),
        }
    }

    /// What a primitive's record will hold.
    pub fn record(&self, artifact: &Artifact, index: u32) -> shared::Primitive {
        let placement = &self.placements[index as usize];
        placement.record(&artifact.primitives[index as usize], self.geometry.buffers[placement.buffer].address())
    }

    /// Where what morphs a primitive's colours and UVs will be.
    pub fn attribute_morphs(&self, artifact: &Artifact, index: u32) -> shared::AttributeMorphs {
        let mut next = self.array_addresses(artifact, index, FIRST_ATTRIBUTE_ARRAY);
        shared::AttributeMorphs {
            colors: next().into(),
            target_colors: next().into(),
            uvs: next().into(),
            target_uvs: next().into(),
        }
    }

    /// Gives those of a primitive's arrays in turn, from the `first`. An empty one's is zero.
    fn array_addresses(&self, artifact: &Artifact, index: u32, first: usize) -> impl FnMut() -> u64 {
        let (primitive, placement) = (&artifact.primitives[index as usize], &self.placements[index as usize]);
        let base = self.geometry.buffers[placement.buffer].address();
        let mut arrays = arrays(artifact, primitive).zip(&placement.arrays).skip(first);
        move || arrays.next().filter(|(array, _)| !array.is_empty()).map_or(0, |(_, offset)| base + offset)
    }

    pub fn addresses(&self, primitive: u32) -> PrimitiveAddresses {
        self.geometry.primitives[primitive as usize]
    }

    pub fn is_done(&self) -> bool {
        self.next.0 == self.placements.len()
    }

    pub fn finish(self) -> ModelGeometry {
        self.geometry
    }
}

fn arrays<'a>(artifact: &Artifact, primitive: &'a Primitive) -> impl Iterator<Item = &'a [u8]> {
    // Only a clip can pose a model, so without one its skins and targets take none of the device's memory.
    let posable = Some(primitive).filter(|_| !artifact.animations.is_empty());
    let deformation = posable.and_then(|it| it.deformation.as_ref());
    let deforming = |array: fn(&Deformation) -> &[u8]| deformation.map_or(&[][..], array);
    let [colors, target_colors, uvs, target_uvs] =
        posable.and_then(|it| it.attribute_morphs.as_ref()).map(AttributeMorphs::lists).unwrap_or_default();
    let aligned: [&[u8]; ALIGNED_ARRAYS] = [
        cast_slice(&primitive.positions),
        cast_slice(&primitive.normals),
        cast_slice(&primitive.tangents),
        cast_slice(&primitive.colors),
        cast_slice(&primitive.clusters),
        cast_slice(&primitive.cluster_vertices),
        cast_slice(&primitive.cluster_triangles),
        deforming(|it| cast_slice(&it.positions)),
        deforming(|it| cast_slice(&it.normals)),
        deforming(|it| cast_slice(&it.tangents)),
        deforming(|it| cast_slice(&it.joints)),
        deforming(|it| cast_slice(&it.weights)),
        deforming(|it| cast_slice(&it.target_positions)),
        deforming(|it| cast_slice(&it.target_normals)),
        deforming(|it| cast_slice(&it.target_tangents)),
        colors,
        target_colors,
        uvs,
        target_uvs,
    ];
    aligned.into_iter().chain(primitive.uv_sets.iter().map(|set| cast_slice(set)))
}

/// Each primitive's place, and each buffer's size.
fn lay_out(artifact: &Artifact) -> (Vec<Placement>, Vec<u64>) {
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
        let alignments = std::iter::repeat_n(ALIGNMENT, ALIGNED_ARRAYS + 1).chain(std::iter::repeat(1));
        let arrays = arrays(artifact, primitive)
            .zip(alignments)
            .map(|(array, alignment)| take(array.len(), alignment))
            .collect();
        Placement { buffer, record, arrays }
    };
    (artifact.primitives.iter().map(place).collect(), sizes)
}

impl Placement {
    fn record(&self, primitive: &Primitive, base: u64) -> shared::Primitive {
        let [positions, normals, tangents, colors, clusters, cluster_vertices, cluster_triangles, .., uvs]: [u64;
            ALIGNED_ARRAYS + 1] = std::array::from_fn(|index| self.arrays.get(index).map_or(0, |offset| base + offset));
        let unless = |absent: bool, value: u64| if absent { 0 } else { value };
        shared::Primitive {
            clusters: clusters.into(),
            cluster_vertices: cluster_vertices.into(),
            cluster_triangles: cluster_triangles.into(),
            uvs: uvs.into(),
            colors: unless(primitive.colors.is_empty(), colors).into(),
            normals_offset: unless(primitive.normals.is_empty(), normals - positions),
            tangents_offset: unless(primitive.tangents.is_empty(), tangents - positions),
            vertex_count: primitive.positions.len() as u32,
            uv_set_count: primitive.uv_sets.len() as u32,
        }
    }
}
