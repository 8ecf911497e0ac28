//! Evaluates a clip's channels, as Appendix C of the glTF 2.0 specification defines them.

use glam::{DQuat, DVec4, Quat, Vec4};

use super::{Channel, Interpolation, NodeTransform, PointerChannel, PreciseTransform, Property};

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
            Property::Weights { .. } => {}
            Property::Scale => *scale = vector.unwrap_or(*scale),
            Property::Rotation => {
                *rotation = value.try_normalize().map_or(*rotation, |unit| Quat::from_vec4(unit.as_vec4()));
            }
        }
    }

    /// As [`Self::apply`], in double precision.
    pub fn apply_precisely(&self, time: f32, transform: &mut PreciseTransform) {
        let PreciseTransform::Parts { translation, rotation, scale } = transform else { return };
        let Some(value) = self.sample(time).filter(|value| value.is_finite()) else { return };
        match self.property {
            Property::Translation => *translation = value.truncate(),
            Property::Weights { .. } => {}
            Property::Scale => *scale = value.truncate(),
            Property::Rotation => *rotation = value.try_normalize().map_or(*rotation, DQuat::from_vec4),
        }
    }

    /// Sets the morph weights that this channel animates to their values at `time`. Those past the end of `weights` are
    /// left out.
    #[doc(hidden)]
    pub fn apply_to_weights(&self, time: f32, weights: &mut [f32]) {
        if let (Property::Weights { first }, Some(values)) = (self.property, self.sample(time)) {
            let pairs = weights.iter_mut().skip(first as usize).zip(values.as_vec4().to_array());
            pairs.filter(|(_, value)| value.is_finite()).for_each(|(weight, value)| *weight = value);
        }
    }

    /// The least and the greatest that each of its four numbers can be, at any time.
    #[doc(hidden)]
    pub fn range(&self) -> (Vec4, Vec4) {
        let widen = |(low, high): (Vec4, Vec4), value: Vec4| (low.min(value), high.max(value));
        let values = self.values.iter().copied().map(Vec4::from);
        let none = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        if self.interpolation != Interpolation::Cubic {
            return values.fold(none, widen);
        }
        // A spline stays among its Bézier points.
        let keys: Vec<_> = self.times.iter().zip(self.values.as_chunks::<3>().0).collect();
        let handles = keys.windows(2).flat_map(|pair| {
            let (start, from) = pair[0];
            let (end, to) = pair[1];
            let [_, from, out_tangent] = from.map(Vec4::from);
            let [in_tangent, to, _] = to.map(Vec4::from);
            let third = (end - start) / 3.0;
            [from + out_tangent * third, to - in_tangent * third]
        });
        values.skip(1).step_by(3).chain(handles).fold(none, widen)
    }

    fn sample(&self, time: f32) -> Option<DVec4> {
        let Self { interpolation, ref times, ref values, .. } = *self;
        Keys { interpolation, times, values, are_rotations: self.property == Property::Rotation }.sample(time)
    }
}

impl PointerChannel {
    /// Its value at `time`, in seconds, which is finite. Outside its keys it holds the nearest one.
    pub fn sample(&self, time: f32) -> Vec4 {
        let Self { interpolation, ref times, ref values, .. } = *self;
        let value = Keys { interpolation, times, values, are_rotations: false }.sample(time);
        value.map(|value| value.as_vec4()).filter(|value| value.is_finite()).unwrap_or(self.rest.into())
    }
}

struct Keys<'a> {
    interpolation: Interpolation,
    times: &'a [f32],
    values: &'a [[f32; 4]],
    are_rotations: bool,
}

impl Keys<'_> {
    /// The value at `time`, in double precision, where no product of finite keys overflows.
    #[inline]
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
        let from = value(previous)?;
        let to = value(next)?;
        Some(match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.are_rotations => {
                DQuat::from_vec4(from.try_normalize()?).slerp(DQuat::from_vec4(to.try_normalize()?), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::Cubic => {
                let leaving = stored(3 * previous + 2)? * span;
                let arriving = stored(3 * next)? * span;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * (t - 1.0) + arriving * t) * t * (t - 1.0)
            }
        })
    }
}
