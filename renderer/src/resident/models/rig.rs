//! A model's skeleton and clips on the device, and the layout of the block that each posed instance of it takes.

use bytemuck::{Pod, cast_slice};
use dapple_compiler::{Interpolation, NodeTransform};
use dapple_rhi::{Access, Category, Device, Encoder};
use dapple_shaders::shared::{
    self, KEYS_CUBIC, KEYS_LINEAR, KEYS_STEP, MorphAttributesPass, NONE, RigChannel, RigJoint, RigNode, SkinningPass,
};
use glam::Mat4;

use super::{
    geometry::{GeometryWriter, Home},
    streams::StreamSet,
};
use crate::{Artifact, Result, gpu::StaticBuffer, scene::Skeleton};

/// Every array in a rig, and in a posed instance's block, starts at a multiple of this.
const ALIGNMENT: u64 = 16;
const TRACK_BYTES: u64 = 16;
const JOINT_BYTES: u64 = 48;
const BOX_BYTES: u64 = 24;

pub(crate) struct ResidentRig {
    pub record: shared::Rig,
    /// For each of the skeleton's parts.
    pub parts: Vec<RigPart>,
    pub block_bytes: u64,
    /// Of each primitive's bind pose, skin and morph targets.
    pub(super) homes: Vec<Home>,
    buffer: StaticBuffer,
}

/// The push constants of one part's passes, but for the instances that are posed.
pub(crate) struct RigPart {
    pub skinning: SkinningPass,
    /// `None` unless its colours or UVs are morphed.
    pub attributes: Option<MorphedAttributes>,
}

/// A part whose colours or UVs are morphed has a primitive of its own in each block, which points at them.
#[derive(Clone, Copy)]
pub(crate) struct MorphedAttributes {
    pub pass: MorphAttributesPass,
    pub primitive_offset: u64,
    at_rest: shared::Primitive,
}

impl MorphedAttributes {
    pub fn primitive(&self, block_address: u64) -> shared::Primitive {
        let mut primitive = self.at_rest;
        if self.pass.morphs.colors != Default::default() {
            primitive.colors = (block_address + self.pass.colors_offset).into();
        }
        if self.pass.uv_count > 0 {
            primitive.uvs = (block_address + self.pass.uvs_offset).into();
        }
        primitive
    }
}

/// A rig's arrays, side by side.
pub(super) struct PackedRig {
    skeleton: Skeleton,
    bytes: Vec<u8>,
    /// In the order of the record's fields.
    offsets: [u64; 7],
}

pub(super) struct RigWriter {
    rig: ResidentRig,
    streams: GeometryWriter,
    bytes: Vec<u8>,
    uploaded: usize,
}

impl PackedRig {
    pub fn of(artifact: &Artifact) -> Option<Self> {
        let skeleton = Skeleton::of(artifact)?;
        let index = |node: Option<u32>| node.and_then(|node| skeleton.node_index(node)).unwrap_or(NONE);
        let nodes = skeleton.nodes.iter().map(|&node| &artifact.nodes[node as usize]).map(|node| RigNode {
            parent: index(node.parent),
            is_matrix: (!matches!(node.transform, NodeTransform::Parts { .. })).into(),
        });
        let joints = artifact.skins.iter().flat_map(|skin| &skin.joints).map(|joint| RigJoint {
            node_from_mesh: joint.node_from_mesh.to_cols_array_2d(),
            node: index(joint.node),
            padding: [0; 3],
        });
        let keys = Keys::of(artifact, &skeleton);
        let mut bytes = Vec::new();
        let offsets = [
            append(&mut bytes, &rest_tracks(artifact, &skeleton)),
            append(&mut bytes, &nodes.collect::<Vec<_>>()),
            append(&mut bytes, &joints.collect::<Vec<_>>()),
            append(&mut bytes, &keys.clip_starts),
            append(&mut bytes, &keys.channels),
            append(&mut bytes, &keys.times),
            append(&mut bytes, &keys.values),
        ];
        Some(Self { skeleton, bytes, offsets })
    }

    /// With the skins and the morph targets.
    pub fn bytes(&self, artifact: &Artifact) -> u64 {
        self.bytes.len() as u64 + GeometryWriter::bytes(artifact, StreamSet::Deforming)
    }
}

fn append<T: Pod>(bytes: &mut Vec<u8>, items: &[T]) -> u64 {
    let start = bytes.len().next_multiple_of(ALIGNMENT as usize);
    bytes.resize(start, 0);
    bytes.extend_from_slice(cast_slice(items));
    start as u64
}

fn rest_tracks(artifact: &Artifact, skeleton: &Skeleton) -> Vec<[f32; 4]> {
    let of_nodes = skeleton.nodes.iter().flat_map(|&node| match artifact.nodes[node as usize].transform {
        NodeTransform::Parts { translation, rotation, scale } => {
            [translation.extend(0.0), rotation.into(), scale.extend(0.0)]
        }
        matrix => [0, 1, 2].map(|row| Mat4::from(matrix.parent_from_node()).row(row)),
    });
    let weights = skeleton.morphing.iter().flat_map(|&(node, _)| artifact.nodes[node as usize].weights.chunks(4));
    let padded = |four: &[f32]| std::array::from_fn(|index| four.get(index).copied().unwrap_or(0.0));
    of_nodes.map(Into::into).chain(weights.map(padded)).collect()
}

#[derive(Default)]
struct Keys {
    clip_starts: Vec<u32>,
    channels: Vec<RigChannel>,
    times: Vec<f32>,
    values: Vec<[f32; 4]>,
}

impl Keys {
    fn of(artifact: &Artifact, skeleton: &Skeleton) -> Self {
        let mut keys = Self { clip_starts: vec![0], ..Self::default() };
        for clip in &artifact.animations {
            // Of two channels for one track, the later wins, as it does on the CPU.
            let by_track: std::collections::BTreeMap<_, _> =
                clip.channels.iter().filter_map(|it| Some((skeleton.track_of(artifact, it)?, it))).collect();
            for (track, channel) in by_track {
                keys.channels.push(RigChannel {
                    track,
                    interpolation: match channel.interpolation {
                        Interpolation::Step => KEYS_STEP,
                        Interpolation::Cubic => KEYS_CUBIC,
                        _ => KEYS_LINEAR,
                    },
                    key_count: channel.times.len() as u32,
                    first_time: keys.times.len() as u32,
                    first_value: keys.values.len() as u32,
                    padding: 0,
                });
                keys.times.extend(&channel.times);
                keys.values.extend(&channel.values);
            }
            keys.clip_starts.push(keys.channels.len() as u32);
        }
        keys
    }
}

impl RigWriter {
    pub fn new(device: &Device, artifact: &Artifact, packed: PackedRig, drawn: &[Home]) -> Result<Self> {
        let streams = GeometryWriter::new(device, artifact, StreamSet::Deforming)?;
        let PackedRig { skeleton, bytes, offsets } = packed;
        let buffer = StaticBuffer::new(device, "rig", Category::Geometry, bytes.len() as u64)?;
        let [rest, nodes, joints, clip_starts, channels, times, values] = offsets.map(|it| buffer.address() + it);
        let joint_count = skeleton.joint_nodes.len() as u64;
        let record = shared::Rig {
            rest: rest.into(),
            nodes: nodes.into(),
            joints: joints.into(),
            clip_starts: clip_starts.into(),
            channels: channels.into(),
            times: times.into(),
            values: values.into(),
            node_count: skeleton.nodes.len() as u32,
            track_count: skeleton.track_count,
            joint_count: joint_count as u32,
            padding: 0,
        };

        let joints_offset = TRACK_BYTES * u64::from(skeleton.track_count);
        let mut parts = Vec::new();
        let mut block_bytes = joints_offset + JOINT_BYTES * joint_count;
        for part in &skeleton.parts {
            let (primitive, home) = (&artifact.primitives[part.primitive as usize], &drawn[part.primitive as usize]);
            let layout = home.layout(primitive, StreamSet::Drawn);
            let addresses = layout.addresses(&home.buffer);
            let (deformation, morphs) = streams.homes[part.primitive as usize].deformation(primitive);
            let skin = artifact.nodes[part.node as usize].skin;
            let first_joint = skin.map_or(0, |skin| skeleton.joints_of(skin as usize).start as u64);
            let vertices_offset =
                block_bytes + (BOX_BYTES * u64::from(addresses.clusters.all)).next_multiple_of(ALIGNMENT);
            block_bytes = vertices_offset + addresses.vertex_bytes;
            let skinning = SkinningPass {
                deformation,
                primitive: addresses.record,
                weights_offset: TRACK_BYTES * u64::from(skeleton.first_weight_track(part.node).unwrap_or(0)),
                joints_offset: joints_offset + JOINT_BYTES * first_joint,
                vertices_offset,
                ..Default::default()
            };
            let attributes = primitive.attribute_morphs.as_ref().map(|it| {
                let mut take = |bytes: usize| {
                    let start = block_bytes;
                    block_bytes += (bytes as u64).next_multiple_of(ALIGNMENT);
                    start
                };
                let pass = MorphAttributesPass {
                    morphs,
                    weights_offset: skinning.weights_offset,
                    colors_offset: take(size_of_val(&it.colors[..])),
                    uvs_offset: take(size_of_val(&it.uvs[..])),
                    targets: skinning.deformation.targets,
                    vertex_count: addresses.vertex_count,
                    uv_count: it.uvs.len() as u32,
                    ..Default::default()
                };
                let at_rest = layout.record(&home.buffer);
                MorphedAttributes { pass, primitive_offset: take(size_of_val(&at_rest)), at_rest }
            });
            parts.push(RigPart { skinning, attributes });
        }
        Ok(Self {
            rig: ResidentRig { record, parts, block_bytes, homes: Vec::new(), buffer },
            streams,
            bytes,
            uploaded: 0,
        })
    }

    /// Uploads the next `bytes`, less what it spends.
    pub fn write(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) {
        self.streams.write(encoder, artifact, bytes);
        let buffer = self.rig.buffer.to_fill();
        let left = &self.bytes[self.uploaded..];
        let length = (*bytes).min(left.len() as u64);
        encoder.transfer("upload rig", &[Access::Write(buffer)]).upload(
            buffer,
            self.uploaded as u64,
            &left[..length as usize],
        );
        *bytes -= length;
        self.uploaded += length as usize;
    }

    pub fn is_done(&self) -> bool {
        self.streams.is_done() && self.uploaded == self.bytes.len()
    }

    pub fn finish(self) -> ResidentRig {
        ResidentRig { homes: self.streams.homes, ..self.rig }
    }
}
