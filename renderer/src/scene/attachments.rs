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
        if let Child::Instance(id) = child {
            self.instances[id].is_attached = true;
        }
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
        if let Child::Instance(id) = child {
            self.instances[id].is_attached = false;
        }
        let siblings = self.attachments.children.entry(parent).or_default();
        siblings.remove(&child);
        if siblings.is_empty() {
            self.attachments.children.remove(&parent);
            self.instances[parent].has_children = false;
        }
    }

    /// Lets go of all that hangs on the nodes from `first_node` on.
    pub(super) fn detach_children(&mut self, parent: InstanceId, first_node: usize) {
        let loose = self.children_of(parent).filter(|child| self.attachments.of_child[child].node >= first_node);
        loose.collect::<Vec<_>>().into_iter().for_each(|child| self.detach(child));
    }

    fn children_of(&self, parent: InstanceId) -> impl Iterator<Item = Child> {
        self.attachments.children.get(&parent).into_iter().flatten().copied()
    }

    fn check_attachment(&self, child: Child, attachment: &Attachment) -> Result<()> {
        self.instance_model(attachment.parent)?.check_node(attachment.node)?;
        check_transform(&attachment.offset)?;
        let is_a_draw = |id: InstanceId| self.instances[id].is_a_draw;
        let has_a_draw = is_a_draw(attachment.parent) || matches!(child, Child::Instance(id) if is_a_draw(id));
        ensure!(!has_a_draw, "an immediate draw lasts for one frame, so it takes no part in attachments");
        // Only what carries something can close a loop, so a chain that grows at its end is never walked.
        if let Child::Instance(id) = child
            && (id == attachment.parent || self.instances[id].has_children)
        {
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
                    self.put_instance(id, place, None);
                    waiting.extend(self.children_of(id));
                }
                Child::Light(id) => self.lights[id].put_at(&place),
            }
        }
    }
}
