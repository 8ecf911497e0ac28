//! Reads animations into clips, with a channel for each animated property of a node in the scene.

use glam::Affine3A;

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{self, AnimationSampler, Shape};
use super::nodes::Nodes;
use super::report::{Warnings, lookup, malformed, quoted};
use super::tree::Tree;
use crate::{Animation, Channel, Error, Interpolation, NodeTransform, Property};

pub fn read(
    source: &Source<'_>,
    tree: &Tree,
    Nodes { list: nodes, skin_roots, .. }: &mut Nodes,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Animation>, Error> {
    let document = source.document;
    let mut clips = Vec::new();
    for (i, json) in document.animations.iter().enumerate() {
        let mut clip = Animation { name: json.name.clone().unwrap_or_default(), ..Animation::default() };
        for (j, json::Channel { sampler, target }) in json.channels.iter().enumerate() {
            let at = format!("animations[{i}].channels[{j}]");
            let sampler_at = format!("animations[{i}].samplers[{sampler}]");
            let sampler = lookup(&json.samplers, "the clip's samplers", *sampler, format_args!("{at}.sampler"))?;
            let times = times(source, sampler, &sampler_at, budget)?;
            clip.duration = times.iter().copied().fold(clip.duration, f32::max);

            // A channel without a node belongs to an extension, which has its own warning.
            let Some(node) = target.node else { continue };
            let slot = *lookup(&tree.slots, "nodes", node, format_args!("{at}.target.node"))?;
            let property = match target.path.as_str() {
                "translation" => Property::Translation,
                "rotation" => Property::Rotation,
                "scale" => Property::Scale,
                "weights" => {
                    let drawing_node =
                        slot.map(|slot| *skin_roots.get(&slot).unwrap_or(&slot)).filter(|_| !times.is_empty());
                    if let Some(node) = drawing_node.filter(|&node| !nodes[node as usize].weights.is_empty()) {
                        let rest = &nodes[node as usize].weights;
                        let values = weights(source, sampler, &sampler_at, rest, times.len(), budget, warnings)?;
                        clip.channels.extend((0..).step_by(4).zip(values).map(|(first, values)| Channel {
                            node,
                            property: Property::Weights { first },
                            interpolation: interpolation(sampler).0,
                            times: times.clone(),
                            values,
                        }));
                    }
                    continue;
                }
                other => {
                    warnings.add(format_args!("{at}.target.path"), &format!("{} is not animated", quoted(other)));
                    continue;
                }
            };
            let Some(slot) = slot.filter(|_| !times.is_empty()) else { continue };
            if let NodeTransform::Matrix(matrix) = nodes[slot as usize].transform {
                nodes[slot as usize].transform = parts(matrix, node.0, warnings)?;
            }
            clip.channels.push(channel(source, sampler, &sampler_at, slot, property, times, budget)?);
        }
        clip.channels.sort_by_key(|channel| channel.node);
        clips.push(clip);
    }
    Ok(clips)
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

fn channel(
    source: &Source<'_>,
    sampler: &AnimationSampler,
    at: &str,
    node: u32,
    property: Property,
    times: Vec<f32>,
    budget: &mut Budget,
) -> Result<Channel, Error> {
    let (interpolation, values_per_key) = interpolation(sampler);
    let place = format!("{at}.output");
    let count = times.len() * values_per_key;
    let accessor = match property {
        Property::Rotation => Accessor::open(source, sampler.output, &[Shape::Vec4], &place)?.normalized(),
        _ => Accessor::open(source, sampler.output, &[Shape::Vec3], &place)?,
    };
    budget.charge(count as u64 * size_of::<[f32; 4]>() as u64, &place)?;
    let values = accessor.with_count(count, "the input's times need", place)?.floats(0.0)?;
    Ok(Channel { node, property, interpolation, times, values })
}
