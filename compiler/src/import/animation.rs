//! Clips that move nodes.

use glam::Affine3A;

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{self, AnimationSampler, Document, Shape};
use super::report::{Warnings, lookup, malformed, quoted};
use super::tree::Tree;
use crate::{Animation, Channel, Error, Interpolation, Node, NodeTransform, Property};

pub fn read(
    source: &Source<'_>,
    tree: &Tree,
    nodes: &mut [Node],
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Animation>, Error> {
    let document = source.document;
    let moves_a_skin = skin_movers(document, tree);
    let (mut skin_place, mut morph_place) = (None, None);
    let mut clips = Vec::new();
    for (i, json) in document.animations.iter().enumerate() {
        let mut clip = Animation { name: json.name.clone().unwrap_or_default(), ..Animation::default() };
        for (j, json::Channel { sampler, target }) in json.channels.iter().enumerate() {
            let (at, sampler_at) =
                (format!("animations[{i}].channels[{j}]"), format!("animations[{i}].samplers[{sampler}]"));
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
                    morph_place = morph_place.or(slot.map(|_| at));
                    continue;
                }
                other => {
                    warnings.add(format_args!("{at}.target.path"), &format!("{} is not animated", quoted(other)));
                    continue;
                }
            };
            if moves_a_skin[node.get()] {
                skin_place.get_or_insert(at);
            }
            let Some(slot) = slot.filter(|_| !times.is_empty()) else { continue };
            if let NodeTransform::Matrix(matrix) = nodes[slot as usize].transform {
                nodes[slot as usize].transform = parts(matrix, node.0, warnings)?;
            }
            clip.channels.push(channel(source, sampler, &sampler_at, slot, property, times, budget)?);
        }
        clip.channels.sort_by_key(|channel| channel.node);
        clips.push(clip);
    }
    for (place, what) in [(skin_place, "skins"), (morph_place, "morph weights")] {
        if let Some(place) = place {
            warnings.add(place, &format!("clips do not move {what} yet; the mesh keeps its rest pose"));
        }
    }
    Ok(clips)
}

/// For each of the file's nodes, whether it is a joint of one of the scene's skins, or above one.
fn skin_movers(document: &Document, tree: &Tree) -> Vec<bool> {
    let mut skins: Vec<_> = tree.scene.iter().filter_map(|&node| document.nodes[node as usize].skin).collect();
    skins.sort_unstable();
    skins.dedup();
    let mut movers = vec![false; document.nodes.len()];
    for joint in skins.iter().filter_map(|skin| document.skins.get(skin.get())).flat_map(|skin| &skin.joints) {
        let mut next = Some(joint.0);
        while let Some(node) = next.filter(|&node| movers.get(node as usize) == Some(&false)) {
            movers[node as usize] = true;
            next = tree.parents[node as usize];
        }
    }
    movers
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

fn channel(
    source: &Source<'_>,
    sampler: &AnimationSampler,
    at: &str,
    node: u32,
    property: Property,
    times: Vec<f32>,
    budget: &mut Budget,
) -> Result<Channel, Error> {
    let (interpolation, values_per_key) = match sampler.interpolation {
        Some(json::Interpolation::Step) => (Interpolation::Step, 1),
        Some(json::Interpolation::Linear) | None => (Interpolation::Linear, 1),
        Some(json::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
    };
    let (place, count) = (format!("{at}.output"), times.len() * values_per_key);
    let accessor = match property {
        Property::Rotation => Accessor::open(source, sampler.output, &[Shape::Vec4], &place)?.normalized(),
        Property::Translation | Property::Scale => Accessor::open(source, sampler.output, &[Shape::Vec3], &place)?,
    };
    budget.charge(count as u64 * size_of::<[f32; 4]>() as u64, &place)?;
    let values = accessor.with_count(count, "the input's times need", place)?.floats(0.0)?;
    Ok(Channel { node, property, interpolation, times, values })
}
