//! Joins the curves of single morph weights into channels of four.
//!
//! The curves may differ in their keys and interpolation. A cubic spline with a key at each of their times, and two at
//! a jump, is every one of them exactly: a step or a line is a cubic, and so is any piece of a cubic.

use std::collections::BTreeMap;

use crate::{Channel, Interpolation, Node, Property};

/// The most that one key of a curve takes in a channel: two times, each with three values.
pub const BYTES_OF_A_KEY: u64 = 2 * (4 + 3 * 16);

/// The keys of one weight. There is at least one.
pub struct Curve {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

/// By node and morph target.
pub type Curves = BTreeMap<(u32, u32), Curve>;

/// A curve on one side of a moment.
#[derive(Clone, Copy)]
struct Limit {
    value: f32,
    slope: f32,
}

pub fn join(curves: &Curves, nodes: &[Node]) -> Vec<Channel> {
    let mut fours: Vec<_> = curves.keys().map(|&(node, target)| (node, target - target % 4)).collect();
    fours.dedup();
    let channel = |(node, first): (u32, u32)| {
        let targets = [0, 1, 2, 3].map(|within| first + within);
        let rest = targets.map(|target| nodes[node as usize].weights.get(target as usize).copied().unwrap_or(0.0));
        let (times, values) = keys(targets.map(|target| curves.get(&(node, target))), rest);
        Channel { node, property: Property::Weights { first }, interpolation: Interpolation::Cubic, times, values }
    };
    fours.into_iter().map(channel).collect()
}

fn keys(curves: [Option<&Curve>; 4], rest: [f32; 4]) -> (Vec<f32>, Vec<[f32; 4]>) {
    let mut moments: Vec<f32> = curves.iter().flatten().flat_map(|curve| &curve.times).copied().collect();
    moments.sort_by(f32::total_cmp);
    moments.dedup();
    let mut times = Vec::new();
    let mut values = Vec::new();
    for time in moments {
        let limits = |is_past: fn(f32, f32) -> bool| {
            std::array::from_fn::<_, 4, _>(|i| match curves[i] {
                Some(curve) => curve.limit(time, curve.times.partition_point(|&key| is_past(key, time))),
                None => Limit { value: rest[i], slope: 0.0 },
            })
        };
        let before = limits(|key, time| key < time);
        let after = limits(|key, time| key <= time);
        let [arriving, leaving] = [before, after].map(|limits| limits.map(|it| it.slope));
        let [from, to] = [before, after].map(|limits| limits.map(|it| it.value));
        if from != to {
            times.push(time);
            values.extend([arriving, from, leaving]);
        }
        times.push(time);
        values.extend([arriving, to, leaving]);
    }
    (times, values)
}

impl Curve {
    /// At `time`, on the piece that ends at key `next`.
    fn limit(&self, time: f32, next: usize) -> Limit {
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let value = |key: usize| self.values[if is_cubic { 3 * key + 1 } else { key }];
        let previous = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return Limit { value: value(previous), slope: 0.0 };
        }
        let span = f64::from(self.times[next]) - f64::from(self.times[previous]);
        let t = (f64::from(time) - f64::from(self.times[previous])) / span;
        let [from, to] = [previous, next].map(|key| f64::from(value(key)));
        let [leaving, arriving] = match is_cubic {
            true => [3 * previous + 2, 3 * next].map(|tangent| f64::from(self.values[tangent]) * span),
            false => [to - from; 2],
        };
        // De Casteljau's construction gives the value and the slope together, and the keys themselves exactly.
        let mix = |a: f64, b: f64| a * (1.0 - t) + b * t;
        let handles = [from + leaving / 3.0, to - arriving / 3.0];
        let middle = mix(handles[0], handles[1]);
        let [first, second] = [mix(mix(from, handles[0]), middle), mix(middle, mix(handles[1], to))];
        let finite = |number: f64| (number as f32).clamp(f32::MIN, f32::MAX);
        Limit { value: finite(mix(first, second)), slope: finite(3.0 * (second - first) / span) }
    }
}
