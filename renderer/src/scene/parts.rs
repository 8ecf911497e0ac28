//! How one instance's nodes and parts differ from its model's: which are shown, and with which materials.

use std::{collections::BTreeMap, ops::Range};

use super::{Scene, instances::Instance, model::Model, nodes::merge_subtrees, placing::Edit, pointers::Played};
use crate::{InstanceId, MaterialId, Result, error::ensure};

#[derive(Default)]
pub(super) struct PartEdits {
    /// What the host has said of each node's own visibility.
    visible: BTreeMap<usize, bool>,
    /// For each node, whether it or one above it is hidden. Empty while that is as in the model.
    hidden: Vec<bool>,
    /// By node and part.
    materials: BTreeMap<(usize, usize), Worn>,
    /// How many parts wear each of those.
    wearers: BTreeMap<MaterialId, usize>,
    /// What its clips have set. The host's word wins.
    pub played: Played,
}

/// A material that was given by handle.
#[derive(Clone, Copy)]
pub(super) struct Worn {
    pub material: MaterialId,
    /// How far it may move vertices.
    pub displacement: f32,
}

impl Scene {
    pub fn set_node_visible(&mut self, id: InstanceId, node: usize, visible: Option<bool>) -> Result<()> {
        self.retained_model(id)?.check_node(node)?;
        let edits = self.instances[id].parts.get_or_insert_default();
        match visible {
            Some(visible) => edits.visible.insert(node, visible),
            None => edits.visible.remove(&node),
        };
        self.show_or_hide(id, node);
        Ok(())
    }

    pub fn is_node_visible(&self, id: InstanceId, node: usize) -> Result<bool> {
        let model = self.instance_model(id)?;
        model.check_node(node)?;
        Ok(!self.instances[id].hides(model, node))
    }

    pub fn set_part_material(
        &mut self,
        id: InstanceId,
        node: usize,
        part: usize,
        material: Option<MaterialId>,
    ) -> Result<()> {
        let node = self.retained_model(id)?.node_with_part(node, part)?;
        let worn = material.map(|material| self.worn(material)).transpose()?;
        let instance = &mut self.instances[id];
        let edits = instance.parts.get_or_insert_default();
        let old = match worn {
            Some(worn) => edits.materials.insert((node, part), worn),
            None => edits.materials.remove(&(node, part)),
        };
        let old = old.map(|old| old.material);
        if let Some(material) = material {
            *edits.wearers.entry(material).or_default() += 1;
        }
        if let Some(old) = old {
            let wearers = edits.wearers.remove(&old).unwrap_or_default();
            edits.wearers.extend((wearers > 1).then(|| (old, wearers - 1)));
        }
        let only = node..node + 1;
        instance.place_within(Edit::Style, &[only], &self.models[instance.model], &mut self.objects, &mut self.lights);
        old.into_iter().chain(material).for_each(|material| self.note_use(id, material));
        Ok(())
    }

    pub fn part_material(&self, id: InstanceId, node: usize, part: usize) -> Result<Option<MaterialId>> {
        let node = self.instance_model(id)?.node_with_part(node, part)?;
        Ok(self.instances[id].parts.as_ref().and_then(|it| it.materials.get(&(node, part))).map(|it| it.material))
    }

    /// Keeps a material's users in step with whether an instance still wears it anywhere.
    pub(super) fn note_use(&mut self, id: InstanceId, material: MaterialId) {
        let wears = |it: &Instance| {
            it.style.material == Some(material)
                || it.parts.as_ref().is_some_and(|it| it.wearers.contains_key(&material))
        };
        let users = &mut self.materials[material].users;
        if self.instances.get(id).is_some_and(wears) {
            users.insert(id)
        } else {
            users.remove(&id)
        };
    }

    /// Forgets all of an instance's edits, and leaves its objects as they are.
    pub(super) fn forget_part_edits(&mut self, id: InstanceId) {
        let Some(edits) = self.instances[id].parts.take() else { return };
        edits.played.copies().for_each(|copy| self.forget_material(copy));
        edits.wearers.into_keys().for_each(|material| self.note_use(id, material));
    }

    fn worn(&self, material: MaterialId) -> Result<Worn> {
        let displacement = self.material(material)?.displacement();
        Ok(Worn { material, displacement })
    }

    /// Follows a change of one node's own visibility.
    pub(super) fn show_or_hide(&mut self, id: InstanceId, node: usize) {
        let instance = &mut self.instances[id];
        let model = &self.models[instance.model];
        let changed = instance.parts.get_or_insert_default().inherit_visibility(model, node);
        instance.place_within(Edit::Style, &changed, model, &mut self.objects, &mut self.lights);
    }
}

impl PartEdits {
    /// Works out `hidden` again, for a model's new contents.
    pub fn follow(&mut self, model: &Model) {
        self.hidden.clear();
        for node in self.visible.keys().copied().collect::<Vec<_>>() {
            self.inherit_visibility(model, node);
        }
    }

    /// Works out `hidden` again from a node down. Returns the subtrees in which it may have changed.
    fn inherit_visibility(&mut self, model: &Model, top: usize) -> Vec<Range<usize>> {
        let nodes = &model.artifact.nodes;
        if self.hidden.is_empty() {
            self.hidden = (0..nodes.len()).map(|node| model.hides(node)).collect();
        }
        let mut changed = Vec::new();
        for index in model.subtree(top).flat_map(|index| std::iter::once(index).chain(model.skin_root(index))) {
            let node = &nodes[index];
            let is_hidden =
                !self.visible.get(&index).copied().or_else(|| self.played.shows(index)).unwrap_or(!node.hidden)
                    || node.visibility_parent().is_some_and(|parent| self.hidden[parent as usize]);
            if std::mem::replace(&mut self.hidden[index], is_hidden) != is_hidden {
                changed.push(model.subtree(index));
            }
        }
        merge_subtrees(&mut changed);
        changed
    }
}

impl Instance {
    pub fn played(&self) -> Option<&Played> {
        self.parts.as_ref().map(|it| &it.played)
    }

    /// One of its model's materials, or the copy of it that its clips change.
    pub fn own_material(&self, model: &Model, material: u32) -> MaterialId {
        self.played().and_then(|it| it.copy_of(material)).unwrap_or(model.materials[material as usize])
    }

    pub fn hides(&self, model: &Model, node: usize) -> bool {
        self.parts.as_ref().and_then(|it| it.hidden.get(node).copied()).unwrap_or_else(|| model.hides(node))
    }

    /// What a part has in place of its model's material: its own, or else the whole instance's.
    pub fn worn_by(&self, node: usize, part: usize) -> Option<Worn> {
        let of_all = self.style.material.map(|material| Worn { material, displacement: self.style.displacement });
        self.parts.as_ref().and_then(|it| it.materials.get(&(node, part)).copied()).or(of_all)
    }
}

impl Model {
    /// The node that draws what `node` does, if that has such a part.
    fn node_with_part(&self, node: usize, part: usize) -> Result<usize> {
        let drawing = self.drawing_node(node)?;
        let count = self.artifact.nodes[drawing].mesh.map_or(0, |mesh| self.artifact.meshes[mesh as usize].parts.len());
        ensure!(part < count, "there is no part {part}: node {node} has {count}");
        Ok(drawing)
    }
}
