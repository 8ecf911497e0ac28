//! Where skinned meshes stood in the file's tree.
//!
//! A skin ignores its node's transform, so the importer leaves that node empty, and draws the mesh from an extra root
//! of the same name. Those roots end the list, in the order of the nodes that they came from.

use std::collections::{HashMap, HashSet};

use dapple::Artifact;

/// A skinned mesh's two nodes.
pub(crate) struct Moved {
    pub from: usize,
    pub to: usize,
}

/// Joints are often named as the meshes that they move, and groups as the meshes in them, so both give way.
pub(crate) fn moved_meshes(artifact: &Artifact) -> Vec<Moved> {
    let nodes = &artifact.nodes;
    let joints: HashSet<_> = artifact.skins.iter().flat_map(|skin| &skin.joints).filter_map(|it| it.node).collect();
    let parents: HashSet<_> = nodes.iter().filter_map(|node| node.parent).collect();
    let (mut roots, mut empty) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, node) in nodes.iter().enumerate() {
        if node.skin.is_some() {
            roots.entry(&node.name).or_default().push(index);
        } else if node.mesh.is_none() {
            empty.entry(&node.name).or_default().push(index);
        }
    }
    let unlikeliness = |&index: &usize| {
        let carries = nodes[index].camera.is_some() || nodes[index].light.is_some();
        [joints.contains(&(index as u32)), parents.contains(&(index as u32)), carries]
    };
    let mut moved = Vec::new();
    for (name, roots) in roots {
        let mut origins = empty.remove(name).unwrap_or_default();
        origins.sort_by_key(unlikeliness);
        origins.truncate(roots.len());
        origins.sort_unstable();
        moved.extend(origins.into_iter().zip(roots).map(|(from, to)| Moved { from, to }));
    }
    moved
}
