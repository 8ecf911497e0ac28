//! The rules of nodes, lenses, lights and clips.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt::Display;

use dapple_shaders::shared::MAP_COUNT;
use glam::Affine3A;

use super::{each, finite, finite_and_not_negative, index, unit};
use crate::{
    Animation, Channel, Contents, Error, Interpolation, Lens, LightKind, MaterialProperty, Node, NodeTransform,
    PointerChannel, Property, PunctualLight, Target,
};

pub(super) fn nodes(contents: &Contents) -> Result<(), Error> {
    // The previous node and its ancestors: depth first, only these can be the next one's parent.
    let mut path: Vec<(usize, Affine3A)> = Vec::new();
    for (i, node) in contents.nodes.iter().enumerate() {
        let parent = node.parent.map(|parent| parent as usize);
        while path.pop_if(|(ancestor, _)| Some(*ancestor) != parent).is_some() {}
        require!(
            parent.is_none() || !path.is_empty(),
            ("contents.nodes[{i}].parent"),
            parent,
            "be the previous node or one of its ancestors"
        );
        let drawn_before = i.checked_sub(1).and_then(|previous| contents.nodes[previous].draws_for);
        let is_files_own = |it: u32| (it as usize) < i && contents.nodes[it as usize].draws_for.is_none();
        require!(
            node.draws_for.map_or(drawn_before.is_none(), |it| {
                parent.is_none() && is_files_own(it) && drawn_before < Some(it)
            }),
            ("contents.nodes[{i}].draws_for"),
            node.draws_for,
            "be set only for roots that come last, and name the nodes before them in order"
        );
        if let NodeTransform::Parts { rotation, .. } = node.transform {
            require!(unit(&rotation.to_array()), ("contents.nodes[{i}].transform"), rotation, "have a unit rotation");
        }
        if let Some(precise) = &node.precise {
            let holds = precise.rounded() == node.transform;
            require!(holds, ("contents.nodes[{i}].precise"), precise, "round to the node's transform");
        }
        let local = node.transform.parent_from_node();
        let world = path.last().map_or(local, |(_, parent)| *parent * local);
        require!(
            world.is_finite(),
            ("contents.nodes[{i}].transform"),
            node.transform,
            "be finite, also when multiplied by its ancestors' transforms"
        );
        each(&node.copies, format_args!("contents.nodes[{i}].copies"), "be finite, also in the world", |copy| {
            (world * *copy).is_finite()
        })?;
        index(node.mesh, contents.meshes.len(), format_args!("contents.nodes[{i}].mesh"))?;
        index(node.camera, contents.cameras.len(), format_args!("contents.nodes[{i}].camera"))?;
        index(node.light, contents.lights.len(), format_args!("contents.nodes[{i}].light"))?;
        path.push((i, world));
    }
    Ok(())
}

pub(super) fn lens(lens: &Lens, at: &dyn Display) -> Result<(), Error> {
    let (near, far) = match *lens {
        Lens::Perspective { vertical_fov, near, far, .. } => {
            require!(
                vertical_fov > 0.0 && vertical_fov < PI,
                ("{at}.vertical_fov"),
                vertical_fov,
                "be between 0 and π"
            );
            require!(positive(near), ("{at}.near"), near, "be finite and positive");
            (near, far)
        }
        Lens::Orthographic { half_height, near, far, .. } => {
            require!(positive(half_height), ("{at}.half_height"), half_height, "be finite and positive");
            require!(finite_and_not_negative(&[near]), ("{at}.near"), near, "be finite and not negative");
            (near, Some(far))
        }
    };
    require!(far.is_none_or(|far| far.is_finite() && far > near), ("{at}.far"), far, "be finite and beyond {near}");
    require!(lens.aspect().is_none_or(positive), ("{at}.aspect"), lens.aspect(), "be finite and positive");
    Ok(())
}

pub(super) fn light(light: &PunctualLight, at: &dyn Display) -> Result<(), Error> {
    let PunctualLight { color, intensity, range, kind, .. } = *light;
    require!(finite_and_not_negative(&color), ("{at}.color"), color, "be finite and not negative");
    require!(
        intensity >= 0.0 && finite(&color.map(|channel| channel * intensity)),
        ("{at}.intensity"),
        intensity,
        "be finite, also when multiplied by the colour, and not negative"
    );
    require!(range.is_none_or(positive), ("{at}.range"), range, "be finite and positive");
    if let LightKind::Spot { inner_angle, outer_angle } = kind {
        require!(
            outer_angle > 0.0 && outer_angle <= FRAC_PI_2 && (0.0..=outer_angle).contains(&inner_angle),
            ("{at}.kind"),
            kind,
            "have 0 ≤ inner ≤ outer ≤ π/2, with outer above 0"
        );
    }
    Ok(())
}

pub(super) fn animation(animation: &Animation, contents: &Contents, at: &dyn Display) -> Result<(), Error> {
    let duration = animation.duration;
    require!(finite_and_not_negative(&[duration]), ("{at}.duration"), duration, "be finite and not negative");
    let mut previous = 0;
    for (i, item) in animation.channels.iter().enumerate() {
        require!(item.node >= previous, ("{at}.channels[{i}].node"), item.node, "be sorted, so at least {previous}");
        previous = item.node;
        channel(item, duration, &contents.nodes, &format_args!("{at}.channels[{i}]"))?;
    }
    let mut previous = None;
    for (i, item) in animation.pointers.iter().enumerate() {
        let follows = previous.replace(item.target) < Some(item.target);
        require!(follows, ("{at}.pointers[{i}].target"), item.target, "follow the one before it in order");
        pointer(item, duration, contents, &format_args!("{at}.pointers[{i}]"))?;
    }
    Ok(())
}

fn pointer(channel: &PointerChannel, duration: f32, contents: &Contents, at: &dyn Display) -> Result<(), Error> {
    let PointerChannel { target, rest, interpolation, times, values } = channel;
    let (item, count) = match *target {
        Target::Visibility { node } => (node, contents.nodes.len()),
        Target::Material { material, .. } => (material, contents.materials.len()),
        Target::Light { light, .. } => (light, contents.lights.len()),
        Target::Lens { camera, .. } => (camera, contents.cameras.len()),
    };
    index(Some(item), count, format_args!("{at}.target"))?;
    if let Target::Material { property: MaterialProperty::MapTransform { map, .. }, .. } = *target {
        require!(map < MAP_COUNT, ("{at}.target"), target, "name one of a material's {MAP_COUNT} maps");
    }
    require!(finite(rest), ("{at}.rest"), rest, "be finite");
    keys(times, values.len(), *interpolation, duration, at)?;
    each(values, format_args!("{at}.values"), "be finite", |value| finite(value))
}

fn channel(channel: &Channel, duration: f32, nodes: &[Node], at: &dyn Display) -> Result<(), Error> {
    let Channel { node, property, interpolation, times, values } = channel;
    index(Some(*node), nodes.len(), format_args!("{at}.node"))?;
    let Node { transform, weights, .. } = &nodes[*node as usize];
    let is_vector = matches!(property, Property::Translation | Property::Scale);
    if let Property::Weights { first } = *property {
        let holds = first.is_multiple_of(4) && (first as usize) < weights.len();
        require!(holds, ("{at}.property"), property, "start at every fourth of its node's {} weights", weights.len());
    } else {
        let holds = matches!(transform, NodeTransform::Parts { .. });
        require!(holds, ("{at}.node"), node, "index a node whose transform is in parts");
    }
    keys(times, values.len(), *interpolation, duration, at)?;
    each(values, format_args!("{at}.values"), "be finite, with a W of zero if it is a vector", |value| {
        finite(value) && (!is_vector || value[3] == 0.0)
    })
}

fn keys(
    times: &[f32],
    values: usize,
    interpolation: Interpolation,
    duration: f32,
    at: &dyn Display,
) -> Result<(), Error> {
    require!(!times.is_empty(), ("{at}.times.len()"), 0, "be at least 1");
    let mut previous = f32::MIN;
    for (i, &time) in times.iter().enumerate() {
        require!(
            (previous..=duration).contains(&time),
            ("{at}.times[{i}]"),
            time,
            "lie between the key before it and the clip's duration, {duration}"
        );
        previous = time;
    }
    let count = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
    require!(values == count, ("{at}.values.len()"), values, "be {count}");
    Ok(())
}

fn positive(value: f32) -> bool {
    value.is_finite() && value > 0.0
}
