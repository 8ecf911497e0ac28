//! A model in its pose, worked out on the CPU, since the camera must be placed before anything is drawn.

use dapple::{
    Artifact, Pose,
    compiler::{Deformation, Joint, Primitive},
    glam::{Affine3A, DAffine3, DVec3, Vec3},
};

pub(crate) struct Posed<'a> {
    artifact: &'a Artifact,
    world_from_model: Affine3A,
    world_from_nodes: Vec<Affine3A>,
    /// Each node's morph weights. `None` at rest, which the primitives' own positions hold.
    weights: Option<Vec<Vec<f32>>>,
}

impl<'a> Posed<'a> {
    /// `origin` is the point of the model that is at the world's.
    pub fn new(artifact: &'a Artifact, pose: Option<Pose>, origin: DVec3) -> Self {
        let mut local: Vec<_> = artifact.nodes.iter().map(|node| node.precise_transform()).collect();
        let weights = pose.map(|pose| {
            let mut weights: Vec<_> = artifact.nodes.iter().map(|node| node.weights.clone()).collect();
            for channel in artifact.animations.get(pose.animation).into_iter().flat_map(|clip| &clip.channels) {
                channel.apply_precisely(pose.time, &mut local[channel.node as usize]);
                channel.apply_to_weights(pose.time, &mut weights[channel.node as usize]);
            }
            weights
        });
        let (world_from_model, mut composed) = (DAffine3::from_translation(-origin), Vec::with_capacity(local.len()));
        for (node, local) in artifact.nodes.iter().zip(local) {
            let above = node.parent.map_or(world_from_model, |parent| composed[parent as usize]);
            // A posed skin goes where its joints do, which may be far from where it rests.
            let follows_joints = pose.is_some() && node.skin.is_some() && node.copies.is_empty();
            composed.push(if follows_joints { DAffine3::IDENTITY } else { above * local.parent_from_node() });
        }
        let world_from_nodes = composed.iter().map(DAffine3::as_affine3a).collect();
        Self { artifact, world_from_model: world_from_model.as_affine3a(), world_from_nodes, weights }
    }

    pub fn world_from_node(&self, node: usize) -> Affine3A {
        self.world_from_nodes[node]
    }

    /// The vertices that a primitive draws, morphed and skinned, in its node's space. `None` if they are as at rest.
    pub fn deformed(&self, node: usize, primitive: &Primitive) -> Option<Vec<Vec3>> {
        let (deformation, weights) = (primitive.deformation.as_ref()?, &self.weights.as_ref()?[node]);
        let skin = self.artifact.nodes[node].skin.filter(|_| deformation.influences() > 0);
        let joints = skin.map(|skin| &self.artifact.skins[skin as usize].joints[..]);
        let node_from_world = self.world_from_node(node).inverse();
        let vertex = |&index: &u32| {
            let position = morphed(deformation, index as usize, weights);
            joints.map_or(position, |joints| {
                node_from_world.transform_point3(self.skinned(deformation, index as usize, position, joints))
            })
        };
        Some(primitive.cluster_vertices.iter().map(vertex).filter(|position| position.is_finite()).collect())
    }

    /// In the world.
    fn skinned(&self, deformation: &Deformation, vertex: usize, position: Vec3, joints: &[Joint]) -> Vec3 {
        let count = deformation.influences();
        let pull = |influence: usize| {
            let joint = joints[deformation.joints[influence] as usize];
            let world_from_joint = joint.node.map_or(self.world_from_model, |node| self.world_from_node(node as usize));
            deformation.weights[influence]
                * world_from_joint.transform_point3(joint.node_from_mesh.transform_point3(position))
        };
        (vertex * count..(vertex + 1) * count).map(pull).sum()
    }
}

fn morphed(deformation: &Deformation, vertex: usize, weights: &[f32]) -> Vec3 {
    let offsets = deformation.target_positions.iter().skip(vertex).step_by(deformation.positions.len());
    let offset: Vec3 = offsets.zip(weights).map(|(&offset, &weight)| weight * Vec3::from(offset)).sum();
    Vec3::from(deformation.positions[vertex]) + offset
}
