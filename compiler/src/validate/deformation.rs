//! The rules of skins and morph targets, and of the nodes that use them.

use std::fmt::Display;

use dapple_shaders::limits::{INFLUENCES, JOINT_DEPTH, MORPH_TARGETS};

use super::geometry::{unit_frames, within_coordinate_limit};
use super::{UNIT_TOLERANCE, each, finite, index};
use crate::{AttributeMorphs, Contents, Deformation, Error, Mesh, Primitive};

pub(super) fn deformation(primitive: &Primitive, it: &Deformation, at: &dyn Display) -> Result<(), Error> {
    let count = primitive.positions.len();
    let influences = it.influences();
    let targets = it.targets();
    let unless_empty = |list: &[[f32; 3]], of: usize| if list.is_empty() { 0 } else { targets * of };
    for (name, length, wanted) in [
        ("positions", it.positions.len(), count),
        ("normals", it.normals.len(), primitive.normals.len()),
        ("tangents", it.tangents.len(), primitive.tangents.len()),
        ("joints", it.joints.len(), count * influences.min(INFLUENCES as usize)),
        ("weights", it.weights.len(), it.joints.len()),
        ("target_positions", it.target_positions.len(), count * targets.min(MORPH_TARGETS as usize)),
        ("target_normals", it.target_normals.len(), unless_empty(&it.target_normals, it.normals.len())),
        ("target_tangents", it.target_tangents.len(), unless_empty(&it.target_tangents, it.tangents.len())),
    ] {
        require!(length == wanted, ("{at}.{name}.len()"), length, "be {wanted}");
    }
    require!(influences + targets > 0, ("{at}"), "neither joints nor targets", "have one or the other");
    for (name, list) in [
        ("positions", &it.positions),
        ("target_positions", &it.target_positions),
        ("target_normals", &it.target_normals),
        ("target_tangents", &it.target_tangents),
    ] {
        within_coordinate_limit(list, format_args!("{at}.{name}"))?;
    }
    unit_frames(&it.normals, &it.tangents, at)?;
    for (vertex, weights) in it.weights.chunks(influences.max(1)).enumerate() {
        require!(
            weights.iter().all(|&it| it >= 0.0) && (weights.iter().sum::<f32>() - 1.0).abs() <= UNIT_TOLERANCE / 100.0,
            ("{at}.weights[{}]", vertex * influences),
            weights,
            "start a vertex's weights, which are not negative and add up to 1"
        );
    }
    Ok(())
}

pub(super) fn attribute_morphs(primitive: &Primitive, it: &AttributeMorphs, at: &dyn Display) -> Result<(), Error> {
    let targets = primitive.deformation.as_ref().map_or(0, Deformation::targets);
    require!(targets > 0, ("{at}"), "no morph targets", "belong to a primitive that has some");
    require!(it.colors.len() + it.uvs.len() > 0, ("{at}"), "neither colours nor UVs", "have one or the other");
    let uv_count = primitive.uv_sets.len() * primitive.positions.len();
    for (name, length, wanted) in [
        ("colors", it.colors.len(), if it.colors.is_empty() { 0 } else { primitive.colors.len() }),
        ("target_colors", it.target_colors.len(), targets * it.colors.len()),
        ("uvs", it.uvs.len(), if it.uvs.is_empty() { 0 } else { uv_count }),
        ("target_uvs", it.target_uvs.len(), targets * it.uvs.len()),
    ] {
        require!(length == wanted, ("{at}.{name}.len()"), length, "be {wanted}");
    }
    for (name, list) in [("colors", &it.colors), ("target_colors", &it.target_colors)] {
        each(list, format_args!("{at}.{name}"), "be finite", |color| finite(color))?;
    }
    for (name, list) in [("uvs", &it.uvs), ("target_uvs", &it.target_uvs)] {
        each(list, format_args!("{at}.{name}"), "be finite", |uv| finite(uv))?;
    }
    Ok(())
}

/// For contents whose nodes, meshes and primitives are sound.
pub(super) fn skins_and_their_nodes(contents: &Contents) -> Result<(), Error> {
    let mut depths = Vec::<u32>::new();
    for node in contents.nodes.iter().take_while(|_| !contents.skins.is_empty()) {
        depths.push(node.parent.map_or(1, |parent| depths[parent as usize] + 1));
    }
    for (i, skin) in contents.skins.iter().enumerate() {
        require!(!skin.joints.is_empty(), ("contents.skins[{i}].joints.len()"), 0, "be at least 1");
        for (j, joint) in skin.joints.iter().enumerate() {
            let at = format_args!("contents.skins[{i}].joints[{j}]");
            index(joint.node, contents.nodes.len(), format_args!("{at}.node"))?;
            let depth = joint.node.map_or(0, |node| depths[node as usize]);
            require!(depth <= JOINT_DEPTH, ("{at}"), depth, "be at most {JOINT_DEPTH} nodes deep");
            require!(joint.node_from_mesh.is_finite(), ("{at}.node_from_mesh"), joint.node_from_mesh, "be finite");
        }
    }

    // How many joints and weights each primitive reads, and then each mesh.
    let reads = |it: &Deformation| [it.joints.iter().max().map_or(0, |&last| last as usize + 1), it.targets()];
    let of_primitives: Vec<_> = contents.primitives.iter().map(|it| it.deformation.as_ref().map(reads)).collect();
    let of_mesh = |mesh: &Mesh| {
        let parts = mesh.parts.iter().filter_map(|part| of_primitives[part.primitive as usize]);
        parts.fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
    };
    let of_meshes: Vec<_> = contents.meshes.iter().map(of_mesh).collect();
    for (i, node) in contents.nodes.iter().enumerate() {
        index(node.skin, contents.skins.len(), format_args!("contents.nodes[{i}].skin"))?;
        let [joints, weights] = node.mesh.map_or([0; 2], |mesh| of_meshes[mesh as usize]);
        let offered = node.skin.map_or(0, |skin| contents.skins[skin as usize].joints.len());
        require!(offered >= joints, ("contents.nodes[{i}].skin"), node.skin, "have the {joints} joints of its mesh");
        require!(
            (weights..=MORPH_TARGETS as usize).contains(&node.weights.len()) && finite(&node.weights),
            ("contents.nodes[{i}].weights"),
            node.weights,
            "be from {weights} to {MORPH_TARGETS} finite numbers"
        );
    }
    Ok(())
}
