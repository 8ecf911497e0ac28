//! Where the focal object's surface is.

use std::collections::BTreeSet;

use dapple::{
    compiler::Primitive,
    glam::{Affine3A, BVec3, Vec3},
};

use crate::{Error, Result, Subject, posed::Posed, skinned_nodes::moved_meshes};

const NAMES_OFFERED: usize = 12;
/// Past this many placed vertices, the corners of each primitive's box stand in for them.
const MOST_VERTICES: usize = 4_000_000;

/// One primitive of one node's mesh.
struct Part {
    node: usize,
    primitive: usize,
}

impl Subject {
    /// Visits points in the world whose hull holds the focal object.
    pub(crate) fn visit_focus(&self, mut visit: impl FnMut(Vec3)) -> Result<()> {
        let (primitives, parts) = (&self.artifact.primitives, self.focal_parts());
        if let (Some(wanted), true) = (&self.focus, parts.is_empty()) {
            return Err(self.no_such_focus(wanted));
        }
        let count_of = |part: &Part| primitives[part.primitive].cluster_vertices.len() * self.copies(part.node).len();
        let is_large = parts.iter().map(count_of).sum::<usize>() > MOST_VERTICES;
        let thinned = |points: Vec<Vec3>| if is_large { corners(&points) } else { points };
        let (posed, mut at_rest) = (Posed::new(&self.artifact, self.pose, self.origin), vec![None; primitives.len()]);
        for Part { node, primitive } in parts {
            let deformed = posed.deformed(node, &primitives[primitive]).map(thinned);
            let points = deformed.as_ref().unwrap_or_else(|| {
                at_rest[primitive].get_or_insert_with(|| thinned(rest_vertices(&primitives[primitive])))
            });
            for world in self.copies(node).iter().map(|&copy| posed.world_from_node(node) * copy) {
                points.iter().for_each(|&point| visit(world.transform_point3(point)));
            }
        }
        Ok(())
    }

    fn copies(&self, node: usize) -> &[Affine3A] {
        let copies = &self.artifact.nodes[node].copies;
        if copies.is_empty() { &[Affine3A::IDENTITY] } else { copies }
    }

    fn focal_parts(&self) -> Vec<Part> {
        let (mut parts, focal, hidden) = (Vec::new(), self.focal_nodes(), self.artifact.hidden_nodes());
        for node in (0..focal.len()).filter(|&node| focal[node] && !hidden[node]) {
            let own =
                self.artifact.nodes[node].mesh.iter().flat_map(|&mesh| &self.artifact.meshes[mesh as usize].parts);
            parts.extend(own.map(|part| Part { node, primitive: part.primitive as usize }));
        }
        parts
    }

    fn focal_nodes(&self) -> Vec<bool> {
        let nodes = &self.artifact.nodes;
        let Some(wanted) = &self.focus else { return vec![true; nodes.len()] };
        let moved = moved_meshes(&self.artifact);
        let first = nodes.iter().position(|node| node.name == *wanted);
        let mut focal = self.subtree(first);
        moved.iter().for_each(|it| focal[it.to] = focal[it.from]);
        // The first of the name may be a joint, with the mesh's name and nothing to draw.
        if !nodes.iter().zip(&focal).any(|(node, &is_focal)| is_focal && node.mesh.is_some()) {
            return self.subtree(nodes.iter().position(|node| node.name == *wanted && node.mesh.is_some()));
        }
        focal
    }

    fn subtree(&self, root: Option<usize>) -> Vec<bool> {
        let mut is_within = Vec::with_capacity(self.artifact.nodes.len());
        for (index, node) in self.artifact.nodes.iter().enumerate() {
            is_within.push(Some(index) == root || node.parent.is_some_and(|parent| is_within[parent as usize]));
        }
        is_within
    }

    fn no_such_focus(&self, wanted: &str) -> Error {
        let nodes = self.artifact.nodes.iter().zip(self.artifact.hidden_nodes());
        let drawn = nodes.filter(|(node, hidden)| node.mesh.is_some() && !hidden && !node.name.is_empty());
        let names: BTreeSet<_> = drawn.map(|(node, _)| &node.name).collect();
        let offered: Vec<_> = names.iter().take(NAMES_OFFERED).map(|name| format!("{name:?}")).collect();
        let remedy = match names.len() {
            0 => "no mesh's node has a name, so leave out the focus".into(),
            1..=NAMES_OFFERED => format!("choose from {}", offered.join(", ")),
            count => format!("choose from {} and {} more", offered.join(", "), count - NAMES_OFFERED),
        };
        Error::NoSuchFocus { model: self.name.clone(), wanted: wanted.into(), remedy }
    }
}

fn rest_vertices(primitive: &Primitive) -> Vec<Vec3> {
    primitive.cluster_vertices.iter().map(|&at| primitive.positions[at as usize].into()).collect()
}

/// Of the box around some points.
fn corners(points: &[Vec3]) -> Vec<Vec3> {
    let Some(min) = points.iter().copied().reduce(Vec3::min) else { return Vec::new() };
    let max = points.iter().copied().fold(min, Vec3::max);
    (0..8).map(|bits| Vec3::select(BVec3::from_array([1, 2, 4].map(|bit| bits & bit == 0)), min, max)).collect()
}
