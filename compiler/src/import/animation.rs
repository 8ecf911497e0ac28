//! Reads animations into clips, with a channel for each animated property of something in the scene.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{self, AnimationSampler, Shape, Uint};
use super::nodes::Nodes;
use super::pointers::weights::{self, Curve, Curves};
use super::pointers::{self, Found, Pointer, Targets};
use super::report::{Warnings, lookup, malformed};
use crate::{Animation, Channel, Error, Interpolation, NodeTransform, PointerChannel, Property, Target};

const UNDEFINED: &str = "it points at a property that its item does not have, and is not played";

pub fn read(
    source: &Source<'_>,
    targets: &Targets<'_>,
    nodes: &mut Nodes,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Animation>, Error> {
    let mut clips = Vec::new();
    for (i, json) in source.document.animations.iter().enumerate() {
        let mut reader = ClipReader {
            source,
            targets,
            nodes,
            budget,
            warnings,
            channels: Vec::new(),
            single_weights: Curves::new(),
            pointers: BTreeMap::new(),
        };
        let mut duration = 0.0;
        for (j, json::Channel { sampler, target }) in json.channels.iter().enumerate() {
            let at = format!("animations[{i}].channels[{j}]");
            let sampler_at = format!("animations[{i}].samplers[{sampler}]");
            let sampler = lookup(&json.samplers, "the clip's samplers", *sampler, format_args!("{at}.sampler"))?;
            let times = times(source, sampler, &sampler_at, reader.budget)?;
            duration = times.iter().copied().fold(duration, f32::max);
            if let Some((pointer, place)) = pointers::of_channel(target, &at, reader.warnings) {
                reader.channel(pointer, &place, Keys { sampler, at: sampler_at, times })?;
            }
        }
        let ClipReader { mut channels, single_weights, pointers, .. } = reader;
        channels.extend(weights::join(&single_weights, &nodes.list));
        channels.sort_by_key(|channel| channel.node);
        let name = json.name.clone().unwrap_or_default();
        clips.push(Animation { name, duration, channels, pointers: pointers.into_values().collect() });
    }
    Ok(clips)
}

/// A sampler whose times have been read.
struct Keys<'a> {
    sampler: &'a AnimationSampler,
    at: String,
    times: Vec<f32>,
}

/// Of two channels for one property, the later wins.
struct ClipReader<'a> {
    source: &'a Source<'a>,
    targets: &'a Targets<'a>,
    nodes: &'a mut Nodes,
    budget: &'a mut Budget,
    warnings: &'a mut Warnings,
    channels: Vec<Channel>,
    single_weights: Curves,
    pointers: BTreeMap<Target, PointerChannel>,
}

impl<'a> ClipReader<'a> {
    /// `place` is where the file names the target.
    fn channel(&mut self, pointer: Pointer, place: &str, keys: Keys<'_>) -> Result<(), Error> {
        let (Pointer::Transform(index, _) | Pointer::Weights(index) | Pointer::Weight(index, _)) = pointer else {
            return self.property(pointer, place, keys);
        };
        let slot = *lookup(&self.targets.tree.slots, "nodes", index, place)?;
        let Some(node) = slot.filter(|_| !keys.times.is_empty()) else { return Ok(()) };
        let drawing_node = *self.nodes.skin_roots.get(&node).unwrap_or(&node);
        match pointer {
            Pointer::Transform(_, property) => self.transform(index, node, property, keys),
            Pointer::Weight(_, target) => self.single_weight(drawing_node, target, place, keys),
            _ => self.all_weights(drawing_node, &keys),
        }
    }

    fn transform(&mut self, index: Uint, node: u32, property: Property, keys: Keys<'_>) -> Result<(), Error> {
        let transform = &mut self.nodes.list[node as usize].transform;
        if let NodeTransform::Matrix(matrix) = *transform {
            *transform = parts(matrix, index.0, self.warnings)?;
        }
        let values = match property {
            Property::Rotation => self.output(&keys, Shape::Vec4)?.normalized().floats(0.0)?,
            _ => self.output(&keys, Shape::Vec3)?.floats(0.0)?,
        };
        let (interpolation, _) = interpolation(keys.sampler);
        self.channels.push(Channel { node, property, interpolation, times: keys.times, values });
        Ok(())
    }

    fn all_weights(&mut self, node: u32, Keys { sampler, at, times }: &Keys<'_>) -> Result<(), Error> {
        let rest = &self.nodes.list[node as usize].weights;
        if !rest.is_empty() {
            let values = weights(self.source, sampler, at, rest, times.len(), self.budget, self.warnings)?;
            self.channels.extend((0..).step_by(4).zip(values).map(|(first, values)| Channel {
                node,
                property: Property::Weights { first },
                interpolation: interpolation(sampler).0,
                times: times.clone(),
                values,
            }));
        }
        Ok(())
    }

    fn single_weight(&mut self, node: u32, target: Uint, place: &str, keys: Keys<'_>) -> Result<(), Error> {
        if target.get() >= self.nodes.list[node as usize].weights.len() {
            self.warnings.add(place, UNDEFINED);
            return Ok(());
        }
        self.budget.charge(keys.times.len() as u64 * weights::BYTES_OF_A_KEY, place)?;
        let values = self.output(&keys, Shape::Scalar)?.floats::<1>(0.0)?.into_flattened();
        let curve = Curve { interpolation: interpolation(keys.sampler).0, times: keys.times, values };
        self.single_weights.insert((node, target.0), curve);
        Ok(())
    }

    fn property(&mut self, pointer: Pointer, place: &str, keys: Keys<'_>) -> Result<(), Error> {
        let (target, rest, shape) = match self.targets.find(pointer, place)? {
            Found::Target { target, rest, shape } if !keys.times.is_empty() => (target, rest, shape),
            Found::Undefined => {
                self.warnings.add(place, UNDEFINED);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let (mut interpolation, values_per_key) = interpolation(keys.sampler);
        let mut values = self.output(&keys, shape)?.floats::<4>(0.0)?;
        if matches!(target, Target::Visibility { .. }) {
            if std::mem::replace(&mut interpolation, Interpolation::Step) != Interpolation::Step {
                self.warnings.add(format_args!("{}.interpolation", keys.at), "visibility can only change in steps");
            }
            let shown = values.chunks(values_per_key).map(|key| key[values_per_key / 2][0] != 0.0);
            values = shown.map(|shown| [f32::from(u8::from(shown)), 0.0, 0.0, 0.0]).collect();
        }
        // With the two companions that it may bring.
        self.budget.charge(3 * size_of::<PointerChannel>() as u64, place)?;
        self.targets.add_companions(pointer, keys.times[0], &mut self.pointers)?;
        self.pointers.insert(target, PointerChannel { target, rest, interpolation, times: keys.times, values });
        Ok(())
    }

    /// A sampler's values, which must be as many as its times need.
    fn output(&mut self, Keys { sampler, at, times }: &Keys<'_>, shape: Shape) -> Result<Accessor<'a>, Error> {
        let place = format!("{at}.output");
        let count = times.len() * interpolation(sampler).1;
        let accessor = Accessor::open(self.source, sampler.output, &[shape], &place)?;
        self.budget.charge(count as u64 * size_of::<[f32; 4]>() as u64, &place)?;
        accessor.with_count(count, "the input's times need", place)
    }
}

/// glTF forbids a matrix on an animated node, but one without shear has only one reading.
fn parts(matrix: Affine3A, node: u32, warnings: &mut Warnings) -> Result<NodeTransform, Error> {
    let place = format!("nodes[{node}].matrix");
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let parts = NodeTransform::Parts { translation, rotation: rotation.normalize(), scale };
    if !parts.parent_from_node().abs_diff_eq(matrix, 1e-3 * scale.abs().max_element()) {
        return Err(malformed(place, format_args!("the node is animated, but {matrix} is sheared or flat")));
    }
    warnings.add(place, "an animated node's matrix was split into translation, rotation and scale");
    Ok(parts)
}

fn times(source: &Source<'_>, sampler: &AnimationSampler, at: &str, budget: &mut Budget) -> Result<Vec<f32>, Error> {
    let place = format!("{at}.input");
    let accessor = Accessor::open(source, sampler.input, &[Shape::Scalar], &place)?;
    budget.charge(accessor.count as u64 * size_of::<f32>() as u64, &place)?;
    let times = accessor.floats::<1>(0.0)?.into_flattened();
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        Some(i) => {
            Err(malformed(place, format_args!("time runs back from {} to {} at key {i}", times[i], times[i + 1])))
        }
        None => Ok(times),
    }
}

/// A sampler's interpolation, and how many values it has for each key.
fn interpolation(sampler: &AnimationSampler) -> (Interpolation, usize) {
    match sampler.interpolation {
        Some(json::Interpolation::Step) => (Interpolation::Step, 1),
        Some(json::Interpolation::Linear) | None => (Interpolation::Linear, 1),
        Some(json::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
    }
}

/// The values of a channel for every four of the targets, whose weights are `rest` unless the sampler has them.
fn weights(
    source: &Source<'_>,
    sampler: &AnimationSampler,
    at: &str,
    rest: &[f32],
    keys: usize,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Vec<[f32; 4]>>, Error> {
    let (_, values_per_key) = interpolation(sampler);
    let place = format!("{at}.output");
    let rows = keys * values_per_key;
    let accessor = Accessor::open(source, sampler.output, &[Shape::Scalar], &place)?.normalized();
    if accessor.count == 0 || !accessor.count.is_multiple_of(rows) {
        warnings.add(place, "the morph weights cannot be shared out among the keys, and are not animated");
        return Ok(Vec::new());
    }
    let given = accessor.count / rows;
    if given != rest.len() {
        let message =
            "the keys' weights do not match the mesh's targets; any further ones are left out, or stay at rest";
        warnings.add(&place, message);
    }
    budget.charge(rows as u64 * given.max(rest.len()).div_ceil(4) as u64 * 36, &place)?;
    let all = accessor.floats::<1>(0.0)?.into_flattened();
    let weight = |row: usize, target: usize| match rest.get(target) {
        Some(_) if target < given => all[row * given + target],
        // A cubic key's other two rows are tangents.
        Some(&weight) if values_per_key == 1 || row % 3 == 1 => weight,
        _ => 0.0,
    };
    let channel = |first: usize| (0..rows).map(|row| std::array::from_fn(|i| weight(row, first + i))).collect();
    Ok((0..rest.len()).step_by(4).map(channel).collect())
}
