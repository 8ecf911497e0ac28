//! Materials as shaders read them, and the bins that they put their triangles in.

mod custom;
mod lobes;
mod slot_textures;

use std::f32::consts::FRAC_1_SQRT_2;

use dapple_rhi::{Device, Queue};
use dapple_shaders::shared::{
    self, LOBE_DIFFUSE_TRANSMISSION, LOBE_TRANSMISSION, MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_COUNT, MAP_NORMAL,
    MATERIAL_BLENDS, MATERIAL_CUSTOM, MATERIAL_HIDES, MATERIAL_TRANSLUCENT, MATERIAL_TRANSMITS, MATERIAL_UNLIT,
    MIP_COVERAGE, NONE,
};
use foldhash::HashMap;
use slotmap::SecondaryMap;

use crate::{
    AlphaMode, Hooks, Material, MaterialId, Mips, Options, Result,
    gpu::MirroredBuffer,
    resident::{
        objects::RasterBin,
        textures::{
            ModelTexture, TextureBindings, TextureTables, mask_sampler, mips, normal_levels, sampler_desc, texture_keys,
        },
    },
    scene::Scene,
};

pub(crate) use custom::{CustomBin, CustomMaterials, ResidentCustom};

/// A level of a few texels cannot hold a share of them: one texel is all there or all gone. So a mask that keeps its
/// coverage is never tested against its last three levels, and from far away it is sampled sparsely but fairly.
const UNTESTED_LEVELS: u32 = 3;

pub(crate) struct Materials {
    pub(crate) records: MirroredBuffer<shared::Material>,
    pub(crate) tables: TextureTables,
    pub(crate) custom: CustomMaterials,
    pub(crate) shade_bins: Vec<ShadeBin>,
    shade_bin_indices: HashMap<ShadeBin, u32>,
    placed: SecondaryMap<MaterialId, ResidentMaterial>,
    pub(crate) mips: Mips,
}

#[derive(Clone, Copy)]
pub(crate) struct ResidentMaterial {
    pub index: u32,
    pub bin: RasterBin,
    pub table: u32,
    pub custom: Option<ResidentCustom>,
    /// `LAYER_` flags.
    pub layers: u32,
    /// Whether it is drawn in the transparent phase.
    pub is_transparent: bool,
    pub is_volume: bool,
    pub casts_shadows: bool,
}

/// What must be the same for pixels to be shaded together.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ShadeBin {
    pub table: u32,
    /// The bin of their custom material, if that changes the surface.
    pub custom: Option<u32>,
    /// `LAYER_` flags.
    pub layers: u32,
}

impl Materials {
    pub(crate) fn new(device: &Device, queue: &mut Queue, options: &Options) -> Result<Self> {
        Ok(Self {
            records: MirroredBuffer::new(device, "materials")?,
            tables: TextureTables::new(device, queue, options.capacities.table_images)?,
            custom: CustomMaterials::new(device)?,
            shade_bins: vec![ShadeBin::default()],
            shade_bin_indices: HashMap::default(),
            placed: SecondaryMap::new(),
            mips: options.mips,
        })
    }

    pub(crate) fn has(&self, id: MaterialId) -> bool {
        self.placed.contains_key(id)
    }

    pub(crate) fn get(&self, id: MaterialId) -> ResidentMaterial {
        self.placed[id]
    }

    pub(crate) fn clear(&mut self) {
        self.placed.clear();
        self.records.clear();
        self.tables.clear();
        self.custom.clear();
        self.shade_bins.truncate(1);
        self.shade_bin_indices.clear();
    }

    /// The first is always there, for the background.
    fn shade_bin(&mut self, bin: ShadeBin) -> u32 {
        if bin == ShadeBin::default() {
            return 0;
        }
        *self.shade_bin_indices.entry(bin).or_insert_with(|| {
            self.shade_bins.push(bin);
            self.shade_bins.len() as u32 - 1
        })
    }

    /// The texture of each of a material's maps.
    pub(crate) fn textures(&self, scene: &Scene, id: MaterialId) -> [Option<ModelTexture>; MAP_COUNT as usize] {
        let Some(model) = scene.materials[id].images_of else { return Default::default() };
        let keys = texture_keys(&scene.materials[id].material, &scene.models[model].artifact, self.mips);
        keys.map(|key| Some((model, key?)))
    }

    pub(crate) fn add(&mut self, scene: &Scene, id: MaterialId) {
        let material = &scene.materials[id].material;
        let cutoff = mask_cutoff(material);
        let mut bindings = TextureBindings { textures: self.textures(scene, id), ..Default::default() };
        for (sampler, map) in bindings.samplers.iter_mut().zip(material.maps()) {
            *sampler = map.map(|map| sampler_desc(&map.sampler, true));
        }
        let mask_map = material.base_color_map.filter(|_| cutoff.is_some());
        let keeps_coverage =
            bindings.textures[MAP_BASE_COLOR as usize].is_some_and(|(_, key)| key.role == MIP_COVERAGE);
        bindings.samplers[MAP_COUNT as usize] = mask_map.map(|map| mask_sampler(&map.sampler, keeps_coverage));
        let table = self.tables.add(&bindings);
        let own = scene.materials[id].custom.as_ref();
        let custom = own.map(|own| self.custom.add(id, own));
        let bin_if = |is_needed: fn(Hooks) -> bool| custom.filter(|it| is_needed(it.hooks)).map(|it| it.bin);
        let shader = bin_if(|hooks| hooks.has_surface && !hooks.shades);
        let (layers, blends) = (lobes::in_use(material), material.alpha_mode == AlphaMode::Blend);
        let shades = custom.is_some_and(|it| it.hooks.shades);
        let transmits = layers & LOBE_TRANSMISSION != 0 && !shades;
        let is_transparent = blends || transmits || shades;

        let mut record = shared::Material {
            base_color: material.base_color,
            emissive: material.emissive,
            flags: flag(material.unlit, MATERIAL_UNLIT)
                | flag(shader.is_some(), MATERIAL_CUSTOM)
                | flag(blends, MATERIAL_BLENDS)
                | flag(custom.is_some_and(|it| it.writes_depth), MATERIAL_HIDES)
                | flag(transmits, MATERIAL_TRANSMITS)
                | flag(layers & LOBE_DIFFUSE_TRANSMISSION != 0, MATERIAL_TRANSLUCENT),
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            mask: shared::Mask { cutoff: cutoff.unwrap_or(0.0), slots: NONE, ..Default::default() },
            shade_bin: if is_transparent { 0 } else { self.shade_bin(ShadeBin { table, custom: shader, layers }) },
            lobes: lobes::factors(&material.layers),
            first_parameter: custom.map_or(0, |custom| custom.first_parameter),
            displacement: own.map_or(0.0, |own| own.displacement),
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
        let image_of = |(model, key): ModelTexture| &scene.models[model].artifact.images[key.image as usize];
        [record.normal_levels, record.clearcoat_normal_levels] = [MAP_NORMAL, MAP_CLEARCOAT_NORMAL]
            .map(|map| bindings.textures[map as usize].map(image_of).map(normal_levels::of).unwrap_or_default());
        let base_color = bindings.textures[MAP_BASE_COLOR as usize].filter(|_| cutoff.is_some());
        if let Some(image) = base_color.map(image_of) {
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
        let bin = RasterBin {
            masked: cutoff.is_some(),
            double_sided: material.double_sided,
            table: if base_color.is_some() { table } else { 0 },
            custom: bin_if(|hooks| hooks.discards),
        };
        let (is_volume, casts_shadows) = (transmits && material.layers.thickness > 0.0, lobes::casts_shadows(material));
        let placed = ResidentMaterial { index, bin, table, custom, layers, is_transparent, is_volume, casts_shadows };
        self.placed.insert(id, placed);
    }
}

pub(crate) fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// The cutoff of a material that is drawn, or casts its shadows, as a mask.
pub(crate) fn mask_cutoff(material: &Material) -> Option<f32> {
    match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { cutoff } => Some(cutoff),
        _ => Some(0.5),
    }
}
