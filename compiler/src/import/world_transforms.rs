//! What can be judged only once the nodes are composed: whether they overflow, and whether they need double precision.

use foldhash::HashMap;
use glam::Affine3A;

use super::json::Document;
use super::nodes;
use super::tree::Tree;
use crate::{Contents, Error, ErrorKind, Node, NodeTransform, PreciseTransform};

/// Gives a far model's nodes the digits that single precision lost.
pub fn refine(contents: &mut Contents, document: &Document, tree: &Tree) {
    if !contents.is_far() {
        return;
    }
    for (node, &index) in contents.nodes.iter_mut().zip(&tree.scene) {
        let precise = match (nodes::precise_transform(&document.nodes[index as usize]), node.transform) {
            // A clip moves it, so it was split.
            (PreciseTransform::Matrix(matrix), NodeTransform::Parts { .. }) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                PreciseTransform::Parts { translation, rotation: rotation.normalize(), scale }
            }
            (precise, _) => precise,
        };
        node.transform = precise.rounded();
        node.precise = (precise != node.transform.into()).then(|| Box::new(precise));
    }
}

/// Refuses finite transforms whose product is not. `skin_roots` maps each skinned node to the extra root that draws it.
pub fn check(nodes: &[Node], tree: &Tree, skin_roots: &HashMap<u32, u32>) -> Result<(), Error> {
    let mut placed = Vec::<Affine3A>::with_capacity(nodes.len());
    for (slot, node) in (0..).zip(nodes) {
        let local = node.transform.parent_from_node();
        let model_from_node = node.parent.map_or(local, |parent| placed[parent as usize] * local);
        placed.push(model_from_node);
        let field = match node.copies.iter().all(|&copy| (model_from_node * copy).is_finite()) {
            _ if !model_from_node.is_finite() => "",
            false => ".extensions.EXT_mesh_gpu_instancing",
            true => continue,
        };
        let slot = skin_roots.iter().find(|&(_, &root)| root == slot).map_or(slot, |(&drawn_for, _)| drawn_for);
        return Err(overflow(format_args!("nodes[{}]{field}", tree.scene[slot as usize])));
    }
    Ok(())
}

pub fn overflow(place: impl std::fmt::Display) -> Error {
    let problem = "with its ancestors' transforms, it is not finite as 32-bit floats";
    Error::new(ErrorKind::TooLarge, place, problem, "scale the model down")
}
