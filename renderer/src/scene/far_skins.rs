//! The skins of a far model, whose joints are found here and not on the device.
//!
//! The device would compose them in single precision, and store vertices that are millions of units out. So each skin's
//! joints are measured from a point that goes wherever the skin does, and its parts are placed at that point.

use glam::{Affine3A, DAffine3, DVec3};

use super::{model::Model, overrides::Posture, precision::Matrix};

/// One skin in one pose.
pub(crate) struct FarSkin {
    /// In the model's space.
    pub(super) origin: DVec3,
    /// Where each joint takes the mesh, from the origin.
    pub joints: Vec<Affine3A>,
}

impl Model {
    pub fn has_far_skins(&self) -> bool {
        self.is_far() && self.skeleton.is_some() && !self.artifact.skins.is_empty()
    }

    /// One for each of the artifact's skins if [`Self::has_far_skins`], and otherwise none.
    pub fn far_skins(&self, posture: Posture) -> Vec<FarSkin> {
        let Some(skeleton) = self.skeleton.as_ref().filter(|_| self.has_far_skins()) else { return Vec::new() };
        let nodes = &self.artifact.nodes;
        let find = |posed: &[DAffine3], node: Option<u32>| {
            node.and_then(|node| skeleton.node_index(node)).map_or(DAffine3::IDENTITY, |index| posed[index as usize])
        };
        let mut posed = Vec::with_capacity(skeleton.nodes.len());
        for node in skeleton.nodes.iter().map(|&node| node as usize) {
            let local = DAffine3::parent_from_node(self.local_transform::<DAffine3>(node, posture));
            posed.push(find(&posed, nodes[node].parent) * local);
        }

        // A joint that no vertex follows, such as a root, may be nowhere near them.
        let mut followed = vec![0; self.artifact.skins.len()];
        for part in &skeleton.parts {
            if let Some(skin) = nodes[part.node as usize].skin {
                followed[skin as usize] = self.joint_bounds[part.primitive as usize].a_followed_joint();
            }
        }
        let skins = self.artifact.skins.iter().zip(followed).enumerate().map(|(index, (skin, followed))| {
            let joints = skin.joints.iter().enumerate().map(|(within, joint)| {
                let composed = || find(&posed, joint.node) * joint.node_from_mesh.as_daffine3();
                self.given_matrix(index, within, posture).map_or_else(composed, |given| given.as_daffine3())
            });
            let origin = joints.clone().nth(followed).unwrap_or_default().translation;
            let from_origin = |joint: DAffine3| (DAffine3::from_translation(-origin) * joint).as_affine3a();
            FarSkin { origin, joints: joints.map(from_origin).collect() }
        });
        skins.collect()
    }
}
