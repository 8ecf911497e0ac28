//! Finds a model's parts by the names that its author gave them.

use super::Contents;

/// Each of these is a search, so look a name up once and keep its index. Where names repeat, the first is found.
impl Contents {
    /// The index of the clip of this name.
    pub fn animation_named(&self, name: &str) -> Option<usize> {
        self.animations.iter().position(|clip| clip.name == name)
    }

    /// The index of the node of this name. For a skinned mesh it is the file's own node, with its parent and children,
    /// and not the extra root that [draws](Self::drawing_node) it.
    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// The index of the material of this name. A material that nothing in the scene uses is not imported.
    pub fn material_named(&self, name: &str) -> Option<usize> {
        self.materials.iter().position(|material| material.name == name)
    }

    /// The place among a skin's joints of the one whose node has this name.
    pub fn joint_named(&self, skin: usize, name: &str) -> Option<usize> {
        let has_name = |node: u32| self.nodes.get(node as usize).is_some_and(|node| node.name == name);
        self.skins.get(skin)?.joints.iter().position(|joint| joint.node.is_some_and(has_name))
    }

    /// The place among a node's morph weights of the target of this name.
    pub fn morph_target_named(&self, node: usize, name: &str) -> Option<usize> {
        let node = self.nodes.get(self.drawing_node(node))?;
        let names = &self.meshes.get(node.mesh? as usize)?.target_names;
        names.iter().take(node.weights.len()).position(|target| target == name)
    }

    /// The node that has this one's mesh, skin and morph weights: itself, or the extra root that draws its skinned
    /// mesh.
    pub fn drawing_node(&self, node: usize) -> usize {
        let first_root = self.nodes.partition_point(|it| it.draws_for.is_none());
        let found = self.nodes[first_root..].binary_search_by_key(&Some(node), |it| it.draws_for.map(|it| it as usize));
        found.map_or(node, |root| first_root + root)
    }
}
