//! Where the focal object's surface is.

use std::collections::BTreeSet;

use dapple::{
    compiler::Primitive,
    glam::{Affine3A, BVec3, Vec3},
};

use crate::{Error, Result, Subject};

const NAMES_OFFERED: usize = 12;
/// Past this many placed vertices, the corners of each primitive's box stand in for them.
const MOST_VERTICES: usize = 4_000_000;

impl Subject {
    /// Visits points in the world whose hull holds the focal object.
    pub(crate) fn visit_focus(&self, mut visit: impl FnMut(Vec3)) -> Result<()> {
        let (primitives, placed) = (&self.artifact.primitives, self.focal_primitives());
        if let (Some(wanted), true) = (&self.focus, placed.is_empty()) {
            return Err(self.no_such_focus(wanted));
        }
        let count: usize = placed.iter().map(|&(index, _)| primitives[index].cluster_vertices.len()).sum();
        let points_of = |primitive: &Primitive| -> Vec<Vec3> {
            if count <= MOST_VERTICES {
                return primitive.cluster_vertices.iter().map(|&at| primitive.positions[at as usize].into()).collect();
            }
            let (min, max) = primitive.bounds();
            (0..8).map(|bits| Vec3::select(BVec3::from_array([1, 2, 4].map(|bit| bits & bit == 0)), min, max)).collect()
        };
        let mut points = vec![None; primitives.len()];
        for (index, world) in placed {
            let points = points[index].get_or_insert_with(|| points_of(&primitives[index]));
            points.iter().for_each(|&point| visit(world.transform_point3(point)));
        }
        Ok(())
    }

    /// Each one's index, and where it is placed.
    fn focal_primitives(&self) -> Vec<(usize, Affine3A)> {
        let nodes = self.artifact.nodes.iter().zip(self.posed_nodes()).zip(self.focal_nodes());
        let mut placed = Vec::new();
        for ((node, world), _) in nodes.filter(|&(_, focal)| focal) {
            let copies = if node.copies.is_empty() { &[Affine3A::IDENTITY] } else { node.copies.as_slice() };
            for part in node.mesh.iter().flat_map(|&mesh| &self.artifact.meshes[mesh as usize].parts) {
                placed.extend(copies.iter().map(|&copy| (part.primitive as usize, world * copy)));
            }
        }
        placed
    }

    fn focal_nodes(&self) -> Vec<bool> {
        let nodes = &self.artifact.nodes;
        let Some(wanted) = &self.focus else { return vec![true; nodes.len()] };
        let root = nodes.iter().position(|node| node.name == *wanted);
        let mut focal = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            focal.push(Some(index) == root || node.parent.is_some_and(|parent| focal[parent as usize]));
        }
        focal
    }

    fn posed_nodes(&self) -> Vec<Affine3A> {
        let nodes = &self.artifact.nodes;
        let mut local: Vec<_> = nodes.iter().map(|node| node.transform).collect();
        if let Some(pose) = self.pose {
            for channel in self.artifact.animations.get(pose.animation).into_iter().flat_map(|clip| &clip.channels) {
                channel.apply(pose.time, &mut local[channel.node as usize]);
            }
        }
        let mut world: Vec<Affine3A> = Vec::with_capacity(nodes.len());
        for (node, local) in nodes.iter().zip(local) {
            let above = node.parent.map_or(Affine3A::IDENTITY, |parent| world[parent as usize]);
            world.push(above * local.parent_from_node());
        }
        world
    }

    fn no_such_focus(&self, wanted: &str) -> Error {
        let drawn = self.artifact.nodes.iter().filter(|node| node.mesh.is_some() && !node.name.is_empty());
        let names: BTreeSet<_> = drawn.map(|node| &node.name).collect();
        let offered: Vec<_> = names.iter().take(NAMES_OFFERED).map(|name| format!("{name:?}")).collect();
        let remedy = match names.len() {
            0 => "no mesh's node has a name, so leave out the focus".into(),
            1..=NAMES_OFFERED => format!("choose from {}", offered.join(", ")),
            count => format!("choose from {} and {} more", offered.join(", "), count - NAMES_OFFERED),
        };
        Error::NoSuchFocus { model: self.name.clone(), wanted: wanted.into(), remedy }
    }
}
