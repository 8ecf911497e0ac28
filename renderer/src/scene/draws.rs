//! Immediate draws. Each is an instance that the scene keeps for the next frame's draws to take over, so a draw that is
//! repeated uploads nothing and keeps its shadow maps, and a lost device needs no special care.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};

use super::{
    Scene,
    instances::{Instance, Style, check_transform, check_variant},
};
use crate::{Draw, Error, InstanceId, ModelId, Result};

impl Scene {
    pub fn check_draws(&self, draws: &[Draw]) -> Result<()> {
        draws.iter().try_for_each(|draw| {
            let model = self.model(draw.model)?;
            draw.material.map(|material| self.material(material)).transpose()?;
            draw.pose.iter().try_for_each(|pose| pose.validate(model.artifact.animations.len()))?;
            check_variant(model, draw.variant)?;
            draw.look.validate()?;
            check_transform(&draw.world_from_model)
        })
    }

    /// Puts these in place of the last frame's draws. If they pass one of the scene's limits, none is left.
    pub fn set_draws(&mut self, draws: &[Draw]) -> Result<()> {
        let is_kept = |(id, draw): &(&InstanceId, &Draw)| self.model_of(**id) == Some(draw.model);
        let kept = self.drawn.iter().zip(draws).take_while(is_kept).count();
        let reused = self.reuse_instances(kept, &draws[kept..]);
        let added = draws[kept..].iter().zip(&reused).try_for_each(|(draw, reused)| {
            let id = reused.map_or_else(|| self.add_instance(draw.model, draw.world_from_model), Ok)?;
            self.instances[id].is_a_draw = true;
            self.drawn.push(id);
            Ok(())
        });
        let result = added.and_then(|()| (0..draws.len()).try_for_each(|i| self.match_draw(self.drawn[i], &draws[i])));
        if result.is_err() {
            self.drawn.extend(reused.into_iter().flatten());
            self.reuse_instances(0, &[]);
        }
        result
    }

    /// Gives each of `later_draws` the next instance of its model among `drawn[from..]`, and removes those left over.
    fn reuse_instances(&mut self, from: usize, later_draws: &[Draw]) -> Vec<Option<InstanceId>> {
        let earlier = self.drawn.split_off(from);
        let mut spare = HashMap::<ModelId, VecDeque<_>>::default();
        for &id in &earlier {
            if let Some(model) = self.model_of(id) {
                spare.entry(model).or_default().push_back(id);
            }
        }
        let reused: Vec<_> = later_draws.iter().map(|draw| spare.get_mut(&draw.model)?.pop_front()).collect();
        // In the order of the draws, not of the map, since it decides which handles and slots are used next.
        let taken: HashSet<_> = reused.iter().flatten().collect();
        earlier.into_iter().filter(|id| !taken.contains(id)).for_each(|id| drop(self.remove_instance(id)));
        reused
    }

    fn model_of(&self, id: InstanceId) -> Option<ModelId> {
        self.instances.get(id).map(|instance| instance.model)
    }

    fn match_draw(&mut self, id: InstanceId, draw: &Draw) -> Result<()> {
        let Instance { world_from_model, style, .. } = self.instances[id];
        let Draw { material, layers, casts_shadows, receives_shadows, .. } = *draw;
        let variant = draw.variant.map(|variant| variant as u32);
        let wanted = Style { visible: true, material, variant, layers, casts_shadows, receives_shadows, ..style };
        if world_from_model != draw.world_from_model {
            self.set_transform(id, draw.world_from_model)?;
        }
        if self.instances[id].pose.as_deref() != draw.pose.as_ref() {
            self.set_pose(id, draw.pose)?;
        }
        if style != wanted {
            self.restyle(id, |style| *style = wanted)?;
        }
        self.edit_look(id, |_| draw.look)
    }

    /// A draw's frame is over, so only the caller's own instances can hold on to something.
    pub(super) fn is_held(&self, users: &BTreeSet<InstanceId>) -> bool {
        users.iter().any(|&user| !self.instances[user].is_a_draw)
    }

    /// Frees something for removal, unless one of its `users` is the caller's own instance.
    pub(super) fn remove_draws_using(&mut self, users: BTreeSet<InstanceId>, what: &'static str) -> Result<()> {
        if self.is_held(&users) {
            return Err(Error::InUse(what));
        }
        users.into_iter().try_for_each(|user| self.remove_instance(user))
    }
}
