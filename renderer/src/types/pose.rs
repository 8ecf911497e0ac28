//! A moment of a clip, or a blend of several.

use dapple_compiler::Animation;
use dapple_shaders::limits::BLENDED_CLIPS;

use crate::{Result, error::ensure};

/// A moment of one of a model's clips, perhaps blended with others.
///
/// ```
/// # let (walk, run, seconds) = (0, 1, 0.4);
/// let jog = dapple::Pose::new(walk, seconds).blended_with(run, seconds, 0.5).looping();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// An index into the artifact's animations.
    pub animation: usize,
    /// In seconds. Before a channel's first key and after its last, that key holds, unless it is
    /// [looping](Self::looping).
    pub time: f32,
    /// May pass the room for them, which is refused when the pose is used.
    other_count: u16,
    loops: bool,
    others: [Moment; Pose::MAX_CLIPS - 1],
}

/// One clip's part in a pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moment {
    pub animation: usize,
    pub time: f32,
    pub share: f32,
}

/// A pose's clips, in order of index and without repeats.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClipSet([Option<usize>; Pose::MAX_CLIPS]);

impl Pose {
    /// The most clips in one pose.
    pub const MAX_CLIPS: usize = BLENDED_CLIPS as usize;

    /// Clip number `animation`, at `time` seconds.
    pub fn new(animation: usize, time: f32) -> Self {
        Self { animation, time, other_count: 0, loops: false, others: Default::default() }
    }

    /// The pose that is `share` of the way, from 0 to 1, from this one to a moment of another clip. Whatever a clip
    /// does not move is at rest in it.
    pub fn blended_with(mut self, animation: usize, time: f32, share: f32) -> Self {
        if let Some(next) = self.others.get_mut(self.other_count as usize) {
            *next = Moment { animation, time, share };
        }
        Self { other_count: self.other_count.saturating_add(1), ..self }
    }

    /// The same, with each clip starting again when it ends, so that a game can pass its clock.
    pub fn looping(self) -> Self {
        Self { loops: true, ..self }
    }

    /// With the times that looping comes to. It has been validated for these clips.
    pub(crate) fn within(mut self, clips: &[Animation]) -> Self {
        if std::mem::take(&mut self.loops) {
            let wrap = |clip: usize, time: f32| time.rem_euclid(clips[clip].duration.max(f32::MIN_POSITIVE));
            self.time = wrap(self.animation, self.time);
            for other in &mut self.others[..self.other_count as usize] {
                other.time = wrap(other.animation, other.time);
            }
        }
        self
    }

    pub(crate) fn moments(&self) -> impl Iterator<Item = Moment> {
        let first = Moment { animation: self.animation, time: self.time, share: 1.0 };
        std::iter::once(first).chain(self.others.iter().copied().take(self.other_count as usize))
    }

    pub(crate) fn clips(&self) -> ClipSet {
        let mut clips = [None; Pose::MAX_CLIPS];
        for (index, moment) in self.moments().enumerate() {
            clips[index] = Some(moment.animation).filter(|&clip| !clips.contains(&Some(clip)));
        }
        clips.sort_unstable();
        ClipSet(clips)
    }

    /// For a model with this many clips.
    pub(crate) fn validate(&self, count: usize) -> Result<()> {
        let blended = self.other_count as usize + 1;
        ensure!(blended <= Pose::MAX_CLIPS, "the pose blends {blended} clips; it may blend {BLENDED_CLIPS}");
        for Moment { animation, time, share } in self.moments() {
            ensure!(animation < count, "there is no animation {animation}: the model has {count}");
            ensure!(time.is_finite(), "the time is {time}, which is not finite");
            ensure!((0.0..=1.0).contains(&share), "a clip's share of a pose is {share}; it must be from 0 to 1");
        }
        Ok(())
    }
}

impl ClipSet {
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.0.into_iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_is_checked_whole() {
        let four = (1..4).fold(Pose::new(0, 0.0), |pose, clip| pose.blended_with(clip, 0.0, 0.5));
        assert!(four.validate(4).is_ok());
        let first = Pose::new(0, 0.0);
        for (pose, said) in [
            (four.blended_with(0, 0.0, 0.5), "blends 5 clips"),
            (first.blended_with(4, 0.0, 0.5), "no animation 4"),
            (first.blended_with(1, f32::NAN, 0.5), "not finite"),
            (first.blended_with(1, 0.0, 1.5), "from 0 to 1"),
            (first.blended_with(1, 0.0, f32::NAN), "from 0 to 1"),
        ] {
            assert!(pose.validate(4).unwrap_err().to_string().contains(said), "{said}");
        }
    }

    #[test]
    fn each_clip_loops_by_its_own_length() {
        let clips = [2.0, 0.75, 0.0].map(|duration| {
            let mut clip = Animation::default();
            clip.duration = duration;
            clip
        });
        let pose = Pose::new(0, 5.0).blended_with(1, -0.25, 0.5).blended_with(2, 5.0, 0.5);
        let times = |pose: Pose| pose.within(&clips).moments().map(|moment| moment.time).collect::<Vec<_>>();
        assert_eq!(times(pose.looping()), [1.0, 0.5, 0.0]);
        assert_eq!(times(pose), [5.0, -0.25, 5.0]);
    }

    #[test]
    fn order_and_repeats_make_no_other_set_of_clips() {
        let clips = Pose::new(2, 0.0).blended_with(1, 0.0, 0.5).blended_with(2, 1.0, 0.5).clips();
        assert!(clips == Pose::new(1, 3.0).blended_with(2, 0.0, 0.1).clips());
        assert_eq!(clips.iter().collect::<Vec<_>>(), [1, 2]);
    }
}
