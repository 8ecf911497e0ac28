//! Instances and lights that hang on another instance's node. They are moved whenever it is moved or posed, so what is
//! read back is always where it will be drawn.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Scene, instances::check_transform};
use crate::{Attachment, Error, InstanceId, LightId, Result, error::ensure};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Child {
    Instance(InstanceId),
    Light(LightId),
}

#[derive(Default)]
pub(super) struct Attachments {
    of_child: HashMap<Child, Attachment>,
    children: HashMap<InstanceId, BTreeSet<Child>>,
}

impl Scene {
    pub fn set_attachment(&mut self, child: Child, attachment: Option<Attachment>) -> Result<()> {
        self.attachment(child)?;
        attachment.iter().try_for_each(|attachment| self.check_attachment(child, attachment))?;
        self.detach(child);
        let Some(attachment) = attachment else { return Ok(()) };
        self.attachments.of_child.insert(child, attachment);
        self.attachments.children.entry(attachment.parent).or_default().insert(child);
        self.instances[attachment.parent].has_children = true;
        self.mark_attached(child, true);
        self.carry(vec![child]);
        Ok(())
    }

    pub fn attachment(&self, child: Child) -> Result<Option<Attachment>> {
        match child {
            Child::Instance(id) if !self.instances.contains_key(id) => Err(Error::Removed("instance")),
            Child::Light(id) if !self.lights.contains_key(id) => Err(Error::Removed("light")),
            _ => Ok(self.attachments.of_child.get(&child).copied()),
        }
    }

    /// Follows every edit that may have moved one of an instance's nodes.
    #[inline]
    pub(super) fn carry_attachments(&mut self, parent: InstanceId) {
        if self.instances[parent].has_children {
            self.carry(self.children_of(parent).collect());
        }
    }

    /// It stays where it is.
    pub(super) fn detach(&mut self, child: Child) {
        let Some(Attachment { parent, .. }) = self.attachments.of_child.remove(&child) else { return };
        self.mark_attached(child, false);
        let siblings = self.attachments.children.entry(parent).or_default();
        siblings.remove(&child);
        if siblings.is_empty() {
            self.attachments.children.remove(&parent);
            self.instances[parent].has_children = false;
        }
    }

    /// Hangs each child on the node that takes over from its own, and lets it go if none does.
    pub(super) fn rehang_children(&mut self, parent: InstanceId, successor: impl Fn(usize) -> Option<usize>) {
        for child in self.children_of(parent).collect::<Vec<_>>() {
            match successor(self.attachments.of_child[&child].node) {
                Some(node) => drop(self.attachments.of_child.entry(child).and_modify(|it| it.node = node)),
                None => self.detach(child),
            }
        }
    }

    fn mark_attached(&mut self, child: Child, is_attached: bool) {
        match child {
            Child::Instance(id) => self.instances[id].is_attached = is_attached,
            Child::Light(id) => self.lights[id].is_attached = is_attached,
        }
    }

    fn children_of(&self, parent: InstanceId) -> impl Iterator<Item = Child> {
        self.attachments.children.get(&parent).into_iter().flatten().copied()
    }

    fn check_attachment(&self, child: Child, attachment: &Attachment) -> Result<()> {
        self.retained_model(attachment.parent)?.check_node(attachment.node)?;
        check_transform(&attachment.offset)?;
        let Child::Instance(id) = child else { return Ok(()) };
        self.retained_model(id)?;
        // Only what carries something can close a loop, so a chain that grows at its end is never walked.
        if id == attachment.parent || self.instances[id].has_children {
            let above = |&id: &InstanceId| Some(self.attachments.of_child.get(&Child::Instance(id))?.parent);
            let closes_a_loop = std::iter::successors(Some(attachment.parent), above).any(|above| above == id);
            ensure!(!closes_a_loop, "an instance cannot be attached to itself, or to something that it carries");
        }
        Ok(())
    }

    /// Puts these in their places, and then all that they carry.
    fn carry(&mut self, mut waiting: Vec<Child>) {
        while let Some(child) = waiting.pop() {
            let Attachment { parent, node, offset } = self.attachments.of_child[&child];
            let parent = &self.instances[parent];
            let place = parent.world_from_node(&self.models[parent.model], node) * offset;
            match child {
                // Finite transforms can have a product that is not.
                _ if !place.is_finite() => {}
                Child::Instance(id) => {
                    let instance = &mut self.instances[id];
                    instance.put(place, None, &self.models[instance.model], &mut self.objects, &mut self.lights);
                    waiting.extend(self.children_of(id));
                }
                Child::Light(id) => self.lights[id].put_at(&place),
            }
        }
    }
}
