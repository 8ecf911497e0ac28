//! The materials that the scene draws, with their texture maps and samplers.

use std::collections::BTreeSet;

use dapple_shaders::limits::UV_SETS;
use foldhash::{HashMap, HashSet};

use super::json::{self, Document, Number, TextureInfo, Uint, floats};
use super::nodes::WantedMesh;
use super::primitive::topology;
use super::report::{Warnings, lookup, malformed};
use super::{images, pointers};
use crate::artifact::UvTransform;
use crate::distinct;
use crate::surface::frames::TangentFrames;
use crate::{AlphaMode, Error, ErrorKind, Filter, Layers, Material, Profile, Sampler, TextureMap, Wrap};

#[derive(Default)]
pub struct MaterialTable {
    /// Until the images are read, their maps hold the indices of the file's textures.
    pub materials: Vec<Material>,
    /// From the file's index, or `None` for the default material, to an index into `materials`.
    pub slots: HashMap<Option<Uint>, u32>,
    /// The file's materials that some clip changes, each with whether its anisotropy does.
    animated: HashMap<Uint, bool>,
}

impl MaterialTable {
    /// Call it once equal images are merged, since materials may differ only in those. Those with different names stay
    /// apart, so that a host can edit each, and so do those that a clip changes. It gives each material's new index.
    pub fn merge_equals(&mut self) -> Vec<u32> {
        let animated: HashSet<u32> =
            self.animated.keys().filter_map(|&it| self.slots.get(&Some(it))).copied().collect();
        // `Debug` prints floats exactly and cannot miss a field.
        let keys = (0..).zip(&self.materials).map(|(slot, item)| (animated.get(&slot), format!("{item:?}")));
        let numbers = distinct::number(keys);
        distinct::keep_firsts(&mut self.materials, &numbers);
        self.slots.values_mut().for_each(|slot| *slot = numbers[*slot as usize]);
        numbers
    }

    /// What a primitive needs under one of the file's materials, at any moment of a clip.
    pub fn frames(&self, index: Option<Uint>) -> TangentFrames {
        match TangentFrames::for_material(&self.materials[self.slots[&index] as usize]) {
            mapped @ TangentFrames::Mapped { .. } => mapped,
            _ if index.is_some_and(|it| self.animated.get(&it) == Some(&true)) => TangentFrames::Mapped { uv_set: 0 },
            frames => frames,
        }
    }
}

pub fn read(
    document: &Document,
    wanted: &[WantedMesh],
    profile: Profile,
    warnings: &mut Warnings,
) -> Result<MaterialTable, Error> {
    let is_bounded = profile.is_bounded();
    let mut seen = HashSet::default();
    let mut used = BTreeSet::new();
    for mesh in wanted.iter().map(|wanted| wanted.mesh).filter(|&mesh| seen.insert(mesh)) {
        let primitives = document.meshes[mesh.get()].primitives.iter().enumerate();
        for (i, primitive) in primitives.filter(|(_, primitive)| topology(primitive).is_some()) {
            if let Some(index) = primitive.material {
                lookup(
                    &document.materials,
                    "materials",
                    index,
                    format_args!("meshes[{mesh}].primitives[{i}].material"),
                )?;
            }
            used.insert(primitive.material);
            for (j, mapping) in mappings(primitive, profile).iter().enumerate() {
                let at = format!("meshes[{mesh}].primitives[{i}].extensions.KHR_materials_variants.mappings[{j}]");
                lookup(&document.materials, "materials", mapping.material, format_args!("{at}.material"))?;
                for &variant in &mapping.variants {
                    lookup(&document.extensions.variants.variants, "variants", variant, format_args!("{at}.variants"))?;
                }
                used.insert(Some(mapping.material));
            }
        }
    }
    let mut material_table =
        MaterialTable { animated: pointers::animated_materials(document), ..MaterialTable::default() };
    for index in used {
        material_table.slots.insert(index, material_table.materials.len() as u32);
        material_table.materials.push(match index {
            Some(i) => Reader { document, at: format!("materials[{i}]"), is_bounded, warnings }
                .material(&document.materials[i.get()], material_table.animated.contains_key(&i))?,
            None => Material::default(),
        });
    }
    Ok(material_table)
}

/// A primitive's materials in the file's variants.
pub fn mappings(primitive: &json::Primitive, profile: Profile) -> &[json::Mapping] {
    primitive.extensions.as_ref().filter(|_| !profile.is_bounded()).map_or(&[], |it| &it.variants.mappings)
}

pub fn variant_names(document: &Document, profile: Profile) -> Vec<String> {
    let variants = document.extensions.variants.variants.iter().filter(|_| !profile.is_bounded());
    variants.map(|variant| variant.name.clone().unwrap_or_default()).collect()
}

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub at: String,
    pub is_bounded: bool,
    pub warnings: &'a mut Warnings,
}

impl Reader<'_> {
    fn material(&mut self, json: &json::Material, is_animated: bool) -> Result<Material, Error> {
        let pbr = &json.pbr_metallic_roughness;
        let extensions = &json.extensions;
        let strength = emissive_strength(json);
        let [strength] = self.not_negative([strength], "extensions.KHR_materials_emissive_strength.emissiveStrength");
        let emissive = self.fractions(floats(json.emissive_factor, [0.0; 3]), "emissiveFactor");
        let occlusion_strength = json.occlusion_texture.as_ref().and_then(|info| info.strength);
        let mut material = Material {
            name: json.name.clone().unwrap_or_default(),
            base_color: self.fractions(floats(pbr.base_color_factor, [1.0; 4]), "pbrMetallicRoughness.baseColorFactor"),
            metallic: self.fraction(pbr.metallic_factor, "pbrMetallicRoughness.metallicFactor"),
            roughness: self.fraction(pbr.roughness_factor, "pbrMetallicRoughness.roughnessFactor"),
            emissive: emissive.map(|channel| (channel * strength).min(f32::MAX)),
            normal_scale: json.normal_texture.as_ref().and_then(|info| info.scale).map_or(1.0, |scale| scale.0),
            occlusion_strength: self.fraction(occlusion_strength, "occlusionTexture.strength"),
            alpha_mode: self.alpha_mode(json),
            depth_bias: 0.0,
            double_sided: json.double_sided,
            unlit: extensions.unlit.is_some(),
            base_color_map: self.map(&pbr.base_color_texture, "pbrMetallicRoughness.baseColorTexture")?,
            metallic_roughness_map: self
                .map(&pbr.metallic_roughness_texture, "pbrMetallicRoughness.metallicRoughnessTexture")?,
            normal_map: self.map(&json.normal_texture, "normalTexture")?,
            occlusion_map: self.map(&json.occlusion_texture, "occlusionTexture")?,
            emissive_map: self.map(&json.emissive_texture, "emissiveTexture")?,
            layers: if self.is_bounded || extensions.unlit.is_some() {
                Layers::default()
            } else {
                self.layers(extensions, is_animated)?
            },
        };
        match &extensions.specular_glossiness {
            Some(legacy) if !self.is_bounded => self.specular_glossiness(legacy, &mut material)?,
            // An author's own textured fallback beats an approximation.
            Some(legacy) if material.base_color_map.is_none() => self.approximate(legacy, &mut material)?,
            _ => {}
        }
        Ok(material)
    }

    fn alpha_mode(&mut self, json: &json::Material) -> AlphaMode {
        match json.alpha_mode {
            None | Some(json::AlphaMode::Opaque) => AlphaMode::Opaque,
            Some(json::AlphaMode::Mask) => {
                let [cutoff] = self.not_negative([json.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)], "alphaCutoff");
                AlphaMode::Mask { cutoff }
            }
            Some(json::AlphaMode::Blend) => AlphaMode::Blend,
        }
    }

    pub fn fraction(&mut self, value: Option<Number>, field: &str) -> f32 {
        self.warnings.clamp(value.map_or(1.0, |value| value.0), 0.0, 1.0, format_args!("{}.{field}", self.at))
    }

    pub fn fractions<const N: usize>(&mut self, color: [f32; N], field: &str) -> [f32; N] {
        self.warnings.clamp_color(color, format_args!("{}.{field}", self.at))
    }

    pub fn not_negative<const N: usize>(&mut self, values: [f32; N], field: &str) -> [f32; N] {
        values.map(|value| self.warnings.clamp(value, 0.0, f32::MAX, format_args!("{}.{field}", self.at)))
    }

    pub fn map(&mut self, info: &Option<TextureInfo>, field: &str) -> Result<Option<TextureMap>, Error> {
        let Some(info) = info else { return Ok(None) };
        let document = self.document;
        let at = &self.at;
        let index = info.index;
        let texture = lookup(&document.textures, "textures", index, format_args!("{at}.{field}.index"))?;
        if images::sources(texture, self.is_bounded).is_empty() {
            self.warnings
                .add(format_args!("textures[{index}]"), "the texture has no source that can be read, and is left out");
            return Ok(None);
        }
        let sampler = match texture.sampler {
            Some(i) => {
                sampler(lookup(&document.samplers, "samplers", i, format_args!("textures[{index}].sampler"))?, i)?
            }
            None => Sampler::default(),
        };
        let uv_set = info.extensions.transform.tex_coord.unwrap_or(info.tex_coord).0;
        if uv_set >= UV_SETS {
            let problem = format!("UV set {uv_set} is past the limit of {UV_SETS} sets");
            return Err(Error::new(
                ErrorKind::TooLarge,
                format_args!("{at}.{field}.texCoord"),
                problem,
                "use a lower set",
            ));
        }
        Ok(Some(TextureMap { image: index.0, sampler, uv_set, transform: uv_transform(info).rows() }))
    }
}

pub fn emissive_strength(json: &json::Material) -> f32 {
    json.extensions.emissive_strength.as_ref().and_then(|it| it.emissive_strength).map_or(1.0, |it| it.0)
}

pub fn uv_transform(info: &TextureInfo) -> UvTransform {
    let json = &info.extensions.transform;
    UvTransform {
        offset: floats(json.offset, [0.0; 2]).into(),
        rotation: json.rotation.map_or(0.0, |angle| angle.0),
        scale: floats(json.scale, [1.0; 2]).into(),
    }
}

fn sampler(json: &json::Sampler, index: Uint) -> Result<Sampler, Error> {
    use Filter::{Linear, Nearest};
    let unknown = |field: &str, code: u32| {
        malformed(format_args!("samplers[{index}].{field}"), format_args!("{code} is not one of glTF's values for it"))
    };
    let filters = |code: Option<Uint>, field: &str| match code.map(|code| code.0) {
        Some(9728) => Ok((Nearest, None)),
        Some(9729) => Ok((Linear, None)),
        Some(9984) => Ok((Nearest, Some(Nearest))),
        Some(9985) => Ok((Linear, Some(Nearest))),
        Some(9986) => Ok((Nearest, Some(Linear))),
        Some(9987) | None => Ok((Linear, Some(Linear))),
        Some(code) => Err(unknown(field, code)),
    };
    let wrap = |code: Option<Uint>, field: &str| match code.map(|code| code.0) {
        Some(10497) | None => Ok(Wrap::Repeat),
        Some(33648) => Ok(Wrap::Mirror),
        Some(33071) => Ok(Wrap::Clamp),
        Some(code) => Err(unknown(field, code)),
    };
    let (magnify, _) = filters(json.mag_filter, "magFilter")?;
    let (minify, mip) = filters(json.min_filter, "minFilter")?;
    Ok(Sampler { magnify, minify, mip, wrap: [wrap(json.wrap_s, "wrapS")?, wrap(json.wrap_t, "wrapT")?] })
}
