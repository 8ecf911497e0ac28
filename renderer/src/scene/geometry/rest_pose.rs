//! An instance that is not posed draws vertices that were morphed and skinned once, by the importer. When their bind
//! values are edited, that is done again here.

use std::ops::Range;

use dapple_compiler::{Deformation, Node, Primitive, limits::COORDINATE};
use glam::{DAffine3, Mat3, Mat4, Vec3, Vec4};

use crate::{Artifact, types::Attribute};

pub(crate) struct RestPose {
    /// Where each joint takes the mesh, in the space of the node that draws it.
    joints: Vec<Mat4>,
    weights: Vec<f32>,
}

impl RestPose {
    /// Nodes that share a primitive share its rest pose, so any of them will do. `None` if there is none.
    /// `compose` gives each node's `model_from_node` at rest.
    pub fn of(artifact: &Artifact, primitive: u32, compose: fn(&[Node]) -> Vec<DAffine3>) -> Option<Self> {
        artifact.primitives[primitive as usize].deformation.as_ref()?;
        let has_it = |mesh: u32| artifact.meshes[mesh as usize].parts.iter().any(|part| part.primitive == primitive);
        let (index, node) = artifact.nodes.iter().enumerate().find(|(_, node)| node.mesh.is_some_and(has_it))?;
        let at_rest = compose(&artifact.nodes);
        let node_from_model = at_rest[index].inverse();
        let joints = node.skin.iter().flat_map(|&skin| &artifact.skins[skin as usize].joints).map(|joint| {
            let model_from_joint = joint.node.map_or(DAffine3::IDENTITY, |node| at_rest[node as usize]);
            Mat4::from((node_from_model * model_from_joint * joint.node_from_mesh.as_daffine3()).as_affine3a())
        });
        Some(Self { joints: joints.collect(), weights: node.weights.clone() })
    }

    /// Makes one attribute of some vertices from its bind values.
    pub fn apply(&self, primitive: &mut Primitive, attribute: Attribute, vertices: &[Range<u32>]) {
        let Primitive { positions, normals, tangents, deformation: Some(bind), .. } = primitive else { return };
        for vertex in vertices.iter().cloned().flatten().map(|vertex| vertex as usize) {
            let morphed = |value: Vec3, targets: &[[f32; 3]]| {
                let offsets = targets.chunks(bind.positions.len()).map(|target| Vec3::from(target[vertex]));
                offsets.zip(&self.weights).fold(value, |sum, (offset, &weight)| sum + weight * offset)
            };
            let skin = self.skin_matrix(bind, vertex);
            let linear @ Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(skin);
            let handedness = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
            match attribute {
                Attribute::Positions => {
                    let bound = morphed(bind.positions[vertex].into(), &bind.target_positions);
                    let position = linear * bound + skin.w_axis.truncate();
                    // As skinning on the device does with what has overflowed.
                    let is_valid = position.abs().cmple(Vec3::splat(COORDINATE));
                    positions[vertex] = Vec3::select(is_valid, position, Vec3::ZERO).into();
                }
                Attribute::Normals => {
                    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
                    let normal = cofactors * morphed(bind.normals[vertex].into(), &bind.target_normals);
                    normals[vertex] = normal.normalize_or_zero().into();
                }
                Attribute::Tangents => {
                    let bound = Vec4::from(bind.tangents[vertex]);
                    let tangent = linear * morphed(bound.truncate(), &bind.target_tangents);
                    tangents[vertex] = tangent.normalize_or_zero().extend(bound.w * handedness).into();
                }
                Attribute::Uvs | Attribute::Colors => return,
            }
        }
    }

    fn skin_matrix(&self, bind: &Deformation, vertex: usize) -> Mat4 {
        let own = vertex * bind.influences()..(vertex + 1) * bind.influences();
        let influences = bind.joints[own.clone()].iter().zip(&bind.weights[own]);
        let weighted = influences.filter_map(|(&joint, &weight)| Some(*self.joints.get(joint as usize)? * weight));
        weighted.reduce(|sum, matrix| sum + matrix).unwrap_or(Mat4::IDENTITY)
    }
}
