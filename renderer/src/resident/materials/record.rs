//! A material as shaders read it.

use std::f32::consts::FRAC_1_SQRT_2;

use dapple_rhi::SamplerDesc;
use dapple_shaders::shared::{
    self, LOBE_DIFFUSE_TRANSMISSION, MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_COUNT, MAP_NORMAL, MATERIAL_ADDITIVE,
    MATERIAL_BLENDS, MATERIAL_CUSTOM, MATERIAL_GLOWS, MATERIAL_HIDES, MATERIAL_PREMULTIPLIED, MATERIAL_SHADES,
    MATERIAL_TRANSLUCENT, MATERIAL_TRANSMITS, MATERIAL_UNLIT, MIP_COVERAGE, NONE, STREAM_HAS_NO_MIPS,
    STREAM_IS_ANISOTROPIC,
};

use super::{ResidentMaterial, lobes};
use crate::{
    Material,
    resident::{
        models::Models,
        textures::{
            MapUses, OwnTextures, StoredTexture, TextureBindings, TextureOwner, TextureTables, TextureUse, level_count,
            mask_sampler, sampler_desc,
        },
    },
    scene::{Scene, SceneMaterial},
};

/// A level of a few texels cannot hold a share of them: one texel is all there or all gone. So a mask that keeps its
/// coverage is never tested against its last three levels, and from far away it is sampled sparsely but fairly.
const UNTESTED_LEVELS: u32 = 3;

/// Where materials find their definitions and their textures.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub scene: &'a Scene,
    pub models: &'a Models,
    pub textures: &'a OwnTextures,
}

/// The texture of each of a material's maps.
pub(super) type MapImages<'a> = [Option<&'a StoredTexture>; MAP_COUNT as usize];

impl<'a> Sources<'a> {
    /// `None` for one that has not been made, such as a capture with no picture. A map without one is left out.
    pub fn texture(self, TextureUse { owner, key }: TextureUse) -> Option<&'a StoredTexture> {
        match owner {
            TextureOwner::Model(model) => self.models.get(model)?.textures.get(key),
            TextureOwner::Own(id) => self.textures.get(id)?.in_role(key),
        }
    }
}

/// The textures and samplers of a material's maps.
pub(super) fn bindings(material: &Material, uses: &MapUses, images: &MapImages) -> TextureBindings {
    let mut bindings = TextureBindings { textures: images.map(|it| Some(it?.serial)), ..Default::default() };
    for ((sampler, map), image) in bindings.samplers.iter_mut().zip(material.maps()).zip(images) {
        *sampler = image.and(map).map(|map| sampler_desc(&map.sampler, true));
    }
    let mask_map = images[MAP_BASE_COLOR as usize].and(material.mask_cutoff()).and(material.base_color_map);
    bindings.samplers[MAP_COUNT as usize] = mask_map.map(|map| mask_sampler(&map.sampler, keeps_coverage(uses)));
    bindings
}

fn keeps_coverage(uses: &MapUses) -> bool {
    uses[MAP_BASE_COLOR as usize].is_some_and(|texture| texture.key.role.kind == MIP_COVERAGE)
}

pub(super) fn record(
    source: &SceneMaterial,
    placed: &ResidentMaterial,
    images: &MapImages,
    tables: &TextureTables,
) -> shared::Material {
    let material = &source.material;
    let ResidentMaterial { kind, uses, bindings, table, .. } = placed;
    let normal_levels = |map: u32| images[map as usize].map(|it| it.normal_levels).unwrap_or_default();
    let mut record = shared::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        flags: flag(material.unlit, MATERIAL_UNLIT)
            | flag(kind.surface_shader().is_some(), MATERIAL_CUSTOM)
            | flag(kind.shader.as_ref().is_some_and(|it| it.hooks().shades), MATERIAL_SHADES)
            | flag(material.alpha_mode.blends(), MATERIAL_BLENDS)
            | flag(kind.is_additive, MATERIAL_ADDITIVE)
            | flag(kind.is_premultiplied, MATERIAL_PREMULTIPLIED)
            | flag(source.custom.as_ref().is_some_and(|it| it.writes_depth), MATERIAL_HIDES)
            | flag(placed.glows, MATERIAL_GLOWS)
            | flag(kind.transmits, MATERIAL_TRANSMITS)
            | flag(kind.lobes & LOBE_DIFFUSE_TRANSMISSION != 0, MATERIAL_TRANSLUCENT),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        mask: shared::Mask { cutoff: material.mask_cutoff().unwrap_or(0.0), slots: NONE, ..Default::default() },
        shade_bin: placed.shade_bin,
        lobes: lobes::factors(&material.layers),
        first_parameter: placed.custom.map_or(0, |custom| custom.first_parameter),
        displacement: source.displacement(),
        normal_levels: normal_levels(MAP_NORMAL),
        clearcoat_normal_levels: normal_levels(MAP_CLEARCOAT_NORMAL),
        ..Default::default()
    };
    for (index, map) in material.maps().enumerate() {
        let slots = tables.slots(*table, bindings.textures[index], bindings.samplers[index]);
        if let Some((map, slots)) = map.zip(slots) {
            let [u_from_uv, v_from_uv] = map.transform;
            record.maps[index] = shared::TextureMap { u_from_uv, v_from_uv, uv_set: map.uv_set, slots };
            record.flags |= 1 << index;
            record.streams[index] = stream_of(images[index], bindings.samplers[index]);
        }
    }
    if let Some(mask) = images[MAP_BASE_COLOR as usize].filter(|_| kind.is_masked) {
        let size = mask.size;
        let sharpness = if keeps_coverage(uses) { FRAC_1_SQRT_2 } else { 1.0 };
        let untested = if keeps_coverage(uses) { UNTESTED_LEVELS } else { 0 };
        record.mask.size = size.map(|side| side as f32 * sharpness);
        // A little above zero still tells the sampler that the image is minified.
        let last_level = (level_count(size) - 1).saturating_sub(untested);
        record.mask.last_level = (last_level as f32).max(1.0 / 128.0);
        let texture = bindings.textures[MAP_BASE_COLOR as usize];
        record.mask.slots = tables.slots(*table, texture, bindings.samplers[MAP_COUNT as usize]).unwrap_or(NONE);
    }
    record
}

fn stream_of(texture: Option<&StoredTexture>, sampler: Option<SamplerDesc>) -> u32 {
    let flags =
        |it: SamplerDesc| flag(it.mip.is_none(), STREAM_HAS_NO_MIPS) | flag(it.anisotropic, STREAM_IS_ANISOTROPIC);
    texture.filter(|it| it.stream != 0).map_or(0, |it| it.stream | sampler.map_or(0, flags))
}

pub(crate) fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}
