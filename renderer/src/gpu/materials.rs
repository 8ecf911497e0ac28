//! Materials as shaders read them, and the bins that they put their triangles in.

use std::f32::consts::FRAC_1_SQRT_2;

use dapple_compiler::{Filter, Sampler, Wrap};
use dapple_rhi::{Device, Queue, SamplerDesc, vk};
use dapple_shaders::shared::{self, MAP_BASE_COLOR, MAP_COUNT, MATERIAL_UNLIT, MIP_COVERAGE, NONE};
use slotmap::SecondaryMap;

use super::{
    BinKey, mips,
    table::Table,
    texture_tables::{Bindings, TextureId, TextureTables},
};
use crate::{AlphaMode, Material, MaterialId, Mips, Options, Result, scene::Scene};

/// A level of a few texels cannot hold a share of them: one texel is all there or all gone. So a mask that keeps its
/// coverage is never tested against its last three levels, and from far away it is sampled sparsely but fairly.
const UNTESTED_LEVELS: u32 = 3;

pub(crate) struct Materials {
    pub(super) records: Table<shared::Material>,
    pub(super) tables: TextureTables,
    placed: SecondaryMap<MaterialId, PlacedMaterial>,
    pub(super) mips: Mips,
}

#[derive(Clone, Copy)]
pub(super) struct PlacedMaterial {
    pub index: u32,
    pub bin: BinKey,
}

impl Materials {
    pub(super) fn new(device: &Device, queue: &mut Queue, options: &Options) -> Result<Self> {
        Ok(Self {
            records: Table::new(device, "materials")?,
            tables: TextureTables::new(device, queue, options.capacities.table_images)?,
            placed: SecondaryMap::new(),
            mips: options.mips,
        })
    }

    pub(super) fn has(&self, id: MaterialId) -> bool {
        self.placed.contains_key(id)
    }

    pub(super) fn get(&self, id: MaterialId) -> PlacedMaterial {
        self.placed[id]
    }

    pub(super) fn clear(&mut self) {
        self.placed.clear();
        self.tables.clear();
    }

    /// The texture of each of a material's maps.
    pub(super) fn textures(&self, scene: &Scene, id: MaterialId) -> [Option<TextureId>; MAP_COUNT as usize] {
        let Some(model) = scene.materials[id].images_of else { return Default::default() };
        let keys = mips::texture_keys(&scene.materials[id].material, &scene.models[model].artifact, self.mips);
        keys.map(|key| Some((model, key?)))
    }

    pub(super) fn add(&mut self, scene: &Scene, id: MaterialId) {
        let material = &scene.materials[id].material;
        let cutoff = mask_cutoff(material);
        let mut bindings = Bindings { textures: self.textures(scene, id), ..Default::default() };
        for (sampler, map) in bindings.samplers.iter_mut().zip(material.maps()) {
            *sampler = map.map(|map| sampler_desc(&map.sampler, true));
        }
        let mask_map = material.base_color_map.filter(|_| cutoff.is_some());
        let keeps_coverage =
            bindings.textures[MAP_BASE_COLOR as usize].is_some_and(|(_, key)| key.role == MIP_COVERAGE);
        bindings.samplers[MAP_COUNT as usize] = mask_map.map(|map| mask_sampler(&map.sampler, keeps_coverage));
        let table = self.tables.add(&bindings);

        let mut record = shared::Material {
            base_color: material.base_color,
            emissive: material.emissive,
            flags: if material.unlit { MATERIAL_UNLIT } else { 0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            mask: shared::Mask { cutoff: cutoff.unwrap_or(0.0), slots: NONE, ..Default::default() },
            table,
            ..Default::default()
        };
        for (index, map) in material.maps().enumerate() {
            let slots = self.tables.slots(table, bindings.textures[index], bindings.samplers[index]);
            if let Some((map, slots)) = map.zip(slots) {
                let [u_from_uv, v_from_uv] = map.transform;
                record.maps[index] = shared::TextureMap { u_from_uv, v_from_uv, uv_set: map.uv_set, slots };
                record.flags |= 1 << index;
            }
        }
        let base_color = bindings.textures[MAP_BASE_COLOR as usize].filter(|_| cutoff.is_some());
        if let Some((model, key)) = base_color {
            let image = &scene.models[model].artifact.images[key.image as usize];
            let (untested, sharpness) = if keeps_coverage { (UNTESTED_LEVELS, FRAC_1_SQRT_2) } else { (0, 1.0) };
            record.mask.size = [image.width, image.height].map(|side| side as f32 * sharpness);
            // A little above zero still tells the sampler that the image is minified.
            let last_level = (mips::level_count([image.width, image.height]) - 1).saturating_sub(untested);
            record.mask.last_level = (last_level as f32).max(1.0 / 128.0);
            record.mask.slots =
                self.tables.slots(table, base_color, bindings.samplers[MAP_COUNT as usize]).unwrap_or(NONE);
        }

        let index = self.placed.len() as u32;
        self.records.set(index, record);
        let bin = BinKey {
            masked: cutoff.is_some(),
            double_sided: material.double_sided,
            table: if base_color.is_some() { table } else { 0 },
        };
        self.placed.insert(id, PlacedMaterial { index, bin });
    }
}

/// The cutoff of a material that is drawn as a mask.
pub(super) fn mask_cutoff(material: &Material) -> Option<f32> {
    match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { cutoff } => Some(cutoff),
        _ => Some(0.5),
    }
}

/// Blending texels before a threshold thins a sparse mask and thickens a dense one, whatever share of them pass. So a
/// minified mask that keeps its coverage is read unblended, half a level finer, where texels are no larger than pixels.
fn mask_sampler(sampler: &Sampler, keeps_coverage: bool) -> SamplerDesc {
    let desc = sampler_desc(sampler, false);
    if keeps_coverage && desc.mip.is_some() {
        SamplerDesc { minify: vk::Filter::NEAREST, mip: Some(vk::SamplerMipmapMode::NEAREST), ..desc }
    } else {
        desc
    }
}

pub(super) fn sampler_desc(sampler: &Sampler, for_shading: bool) -> SamplerDesc {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mip =
        |filter| if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST };
    // Anisotropy would blur what the file wants sharp.
    let smooth = sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear && sampler.mip.is_some();
    SamplerDesc {
        magnify: filter(sampler.magnify),
        minify: filter(sampler.minify),
        mip: sampler.mip.map(mip),
        wrap: sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        }),
        anisotropic: for_shading && smooth,
    }
}
