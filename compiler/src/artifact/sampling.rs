//! Evaluates a clip's channels, as Appendix C of the glTF 2.0 specification defines them.

use glam::{DQuat, DVec4, Quat, Vec4};

use super::{Channel, Interpolation, NodeTransform, Property};

impl Channel {
    /// Sets this channel's property of `transform` to its value at `time`, in seconds.
    ///
    /// Outside its keys a channel holds the nearest one. Where the value is not finite, or is a zero quaternion,
    /// `transform` is left as it is, and so is a [`NodeTransform::Matrix`].
    pub fn apply(&self, time: f32, transform: &mut NodeTransform) {
        let NodeTransform::Parts { translation, rotation, scale } = transform else { return };
        let Some(value) = self.sample(time) else { return };
        let vector = Some(value.truncate().as_vec3()).filter(|vector| vector.is_finite());
        match self.property {
            Property::Translation => *translation = vector.unwrap_or(*translation),
            Property::Scale => *scale = vector.unwrap_or(*scale),
            Property::Rotation => {
                *rotation = value.try_normalize().map_or(*rotation, |unit| Quat::from_vec4(unit.as_vec4()));
            }
        }
    }

    /// In double precision, where no product of finite keys overflows.
    fn sample(&self, time: f32) -> Option<DVec4> {
        let stored = |index: usize| self.values.get(index).map(|&value| Vec4::from(value).as_dvec4());
        let value = |key: usize| stored(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });

        let next = self.times.partition_point(|&key| key <= time);
        let previous = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(previous);
        }
        let start = f64::from(self.times[previous]);
        let span = f64::from(self.times[next]) - start;
        let t = (f64::from(time) - start) / span;
        let (from, to) = (value(previous)?, value(next)?);
        Some(match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                DQuat::from_vec4(from.try_normalize()?).slerp(DQuat::from_vec4(to.try_normalize()?), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::Cubic => {
                let (leaving, arriving) = (stored(3 * previous + 2)? * span, stored(3 * next)? * span);
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * (t - 1.0) + arriving * t) * t * (t - 1.0)
            }
        })
    }
}
