//! Which clips play.

use dapple::{Bounds, InstanceId, Pose, Renderer, compiler::Animation};

use super::{
    loading::{Model, names},
    named,
};
use crate::{
    console,
    failure::{Failure, Result},
    flags::AnimationFlags,
};

/// The clips that pose the scene: at most one for each model.
pub struct Playing {
    clips: Vec<(InstanceId, usize)>,
    /// Copies that play a clip too, each that many seconds ahead, in a loop.
    followers: Vec<(InstanceId, usize, f32)>,
    /// Of the longest.
    pub duration: f32,
}

/// For each model, its clip of the name or number asked for, if it has one.
pub fn choose(flags: &AnimationFlags, animated: bool, models: &[Model]) -> Result<Vec<Option<usize>>> {
    let implied = (animated || flags.time.is_some()).then_some("0");
    let Some(wanted) = flags.animation.as_deref().or(implied) else { return Ok(vec![None; models.len()]) };
    let clips: Vec<_> = models.iter().map(|model| find(&model.artifact.animations, wanted)).collect();
    if clips.iter().all(Option::is_none) {
        if flags.animation.is_some() {
            return Err(missing(wanted, models));
        }
        console::warn(format_args!("{}: there is no animation, so every moment is the rest pose", names(models)));
    }
    Ok(clips)
}

pub fn find(animations: &[Animation], wanted: &str) -> Option<usize> {
    named::find(animations.iter().map(|animation| &animation.name), wanted)
}

fn missing(wanted: &str, models: &[Model]) -> Failure {
    let all = models.iter().flat_map(|model| model.artifact.animations.iter().map(|it| &it.name).enumerate());
    named::missing("animation", "--animation", wanted, models, all)
}

impl Playing {
    pub fn new(models: &[Model], instances: &[InstanceId], clips: &[Option<usize>]) -> Self {
        let chosen = models.iter().zip(clips).filter_map(|(model, &clip)| model.artifact.animations.get(clip?));
        Self {
            clips: instances.iter().zip(clips).filter_map(|(&instance, &clip)| Some((instance, clip?))).collect(),
            followers: Vec::new(),
            duration: chosen.map(|animation| animation.duration).fold(0.0, f32::max),
        }
    }

    pub fn poses(&self, seconds: f32) -> impl Iterator<Item = (InstanceId, Pose)> {
        let followers = self
            .followers
            .iter()
            .map(move |&(instance, clip, lead)| (instance, Pose::new(clip, seconds + lead).looping()));
        self.clips.iter().map(move |&(instance, clip)| (instance, Pose::new(clip, seconds))).chain(followers)
    }

    /// Has a copy of the first model play its clip, ahead by this share of it.
    pub fn follow(&mut self, copy: InstanceId, lead: f32) {
        self.followers.extend(self.clips.first().map(|&(_, clip)| (copy, clip, lead * self.duration)));
    }

    pub fn pose(&self, renderer: &mut Renderer, seconds: f32) -> dapple::Result<()> {
        self.poses(seconds).try_for_each(|(instance, pose)| renderer.set_pose(instance, Some(pose)))
    }

    /// A box around everywhere that the scene goes, from moments spread over the whole of its clips.
    pub fn swept_bounds(&self, renderer: &mut Renderer) -> dapple::Result<Option<Bounds>> {
        const STEPS: u8 = 32;
        let mut boxes = Vec::new();
        for step in 0..=if self.duration > 0.0 { STEPS } else { 0 } {
            self.pose(renderer, self.duration * (f32::from(step) / f32::from(STEPS)))?;
            boxes.extend(renderer.bounds());
        }
        Ok(boxes.into_iter().reduce(|a, b| Bounds { min: a.min.min(b.min), max: a.max.max(b.max) }))
    }
}
