//! The further rules of the bounded profiles, for contents that have passed all the others.

use glam::{Vec3, Vec4};

use super::each;
use crate::limits::{BOUNDED_CUTOFF, BOUNDED_NORMAL_SCALE};
use crate::{AlphaMode, Contents, Error, Layers, LogicalSize, Material, Primitive, Profile, Topology};

/// The largest cosine between a tangent and its normal.
const SKEW_TOLERANCE: f32 = 2e-3;

pub(super) fn rules(contents: &Contents) -> Result<(), Error> {
    let profile = contents.profile;
    let Some(limit) = profile.logical_byte_limit() else { return Ok(()) };
    let clips = contents.animations.len();
    require!(clips == 0, ("contents.animations.len()"), clips, "be zero, since {profile} is static");
    let is_plain = |it: &Primitive| it.topology == Topology::Triangles && it.deformation.is_none();
    each(&contents.skins, format_args!("contents.skins"), &format!("be left out of {profile}"), |_| false)?;
    each(&contents.variants, format_args!("contents.variants"), &format!("be left out of {profile}"), |_| false)?;
    each(
        &contents.images,
        format_args!("contents.images"),
        &format!("be uncompressed, with 8 bits a channel, in {profile}"),
        |image| image.bc7_levels.is_empty() && image.low_bytes.is_empty(),
    )?;
    let morphing = contents.nodes.iter().position(|node| !node.weights.is_empty());
    require!(morphing.is_none(), ("contents.nodes"), morphing, "have no morph weights in {profile}");
    let other = contents.primitives.iter().position(|it| !is_plain(it));
    require!(other.is_none(), ("contents.primitives"), other, "hold only static triangles in {profile}");
    let simplified = contents.primitives.iter().position(|it| it.detail.is_some() || it.paged.is_some());
    require!(simplified.is_none(), ("contents.primitives"), simplified, "have no coarser levels in {profile}");
    for (i, item) in contents.materials.iter().enumerate() {
        material(item, i, profile)?;
    }
    for (i, primitive) in contents.primitives.iter().enumerate() {
        tangents(primitive, i, profile)?;
    }
    for part in contents.meshes.iter().flat_map(|mesh| &mesh.parts) {
        let i = part.primitive as usize;
        let material = &contents.materials[part.material as usize];
        let framed = is_masked(material) || material.normal_map.is_some() || material.occlusion_map.is_some();
        require!(
            !framed || !contents.primitives[i].tangents.is_empty(),
            ("contents.primitives[{i}].tangents.len()"),
            0,
            "be one for each vertex under a mask, a normal map or an occlusion map, in {profile}"
        );
    }
    let masks = contents.materials.iter().filter(|material| is_masked(material)).count();
    require!(profile != Profile::GlbMasked1 || masks > 0, ("contents.materials"), masks, "hold a MASK in {profile}");
    let bytes = LogicalSize::of(contents).bytes;
    require!(bytes <= limit, ("contents"), bytes, "have at most {limit} logical bytes in {profile}");
    Ok(())
}

fn is_masked(material: &Material) -> bool {
    matches!(material.alpha_mode, AlphaMode::Mask { .. })
}

fn material(material: &Material, i: usize, profile: Profile) -> Result<(), Error> {
    let layers = material.layers;
    require!(layers == Layers::default(), ("contents.materials[{i}].layers"), layers, "be the default in {profile}");
    let bias = material.depth_bias;
    require!(bias == 0.0, ("contents.materials[{i}].depth_bias"), bias, "be zero in {profile}");
    match material.alpha_mode {
        AlphaMode::Mask { cutoff } if profile == Profile::GlbMasked1 => {
            require!(
                cutoff <= BOUNDED_CUTOFF,
                ("contents.materials[{i}].alpha_mode.cutoff"),
                cutoff,
                "be at most {BOUNDED_CUTOFF} in {profile}"
            );
        }
        mode => {
            require!(mode == AlphaMode::Opaque, ("contents.materials[{i}].alpha_mode"), mode, "be a mode of {profile}");
        }
    }
    require!(
        material.normal_scale.abs() <= BOUNDED_NORMAL_SCALE,
        ("contents.materials[{i}].normal_scale"),
        material.normal_scale,
        "be within ±{BOUNDED_NORMAL_SCALE} in {profile}"
    );
    Ok(())
}

fn tangents(primitive: &Primitive, i: usize, profile: Profile) -> Result<(), Error> {
    let Primitive { normals, tangents, indices, .. } = primitive;
    if tangents.is_empty() {
        return Ok(());
    }
    for (j, (&tangent, &normal)) in tangents.iter().zip(normals).enumerate() {
        require!(
            Vec4::from(tangent).truncate().dot(Vec3::from(normal)).abs() <= SKEW_TOLERANCE,
            ("contents.primitives[{i}].tangents[{j}]"),
            tangent,
            "be perpendicular to its normal, {normal:?}, in {profile}"
        );
    }
    for (j, triangle) in indices.as_chunks::<3>().0.iter().enumerate() {
        let signs = triangle.map(|vertex| tangents[vertex as usize][3]);
        require!(
            signs == [signs[0]; 3],
            ("contents.primitives[{i}].tangents"),
            signs,
            "have one W throughout triangle {j} in {profile}"
        );
    }
    Ok(())
}
