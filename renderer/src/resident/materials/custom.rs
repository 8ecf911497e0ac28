//! Custom materials on the device: their parameters, and the bins that share a shader and its textures.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::{Bound, Device, Image, Sampler, SamplerDesc, Set, SetLayout};
use foldhash::HashMap;
use slotmap::SecondaryMap;

use super::slot_textures::SlotTexture;
use crate::{
    CustomMaterial, Hooks, MaterialId, MaterialShader, Result, TextureId,
    gpu::MirroredBuffer,
    resident::textures::picture_sampler,
    scene::{CustomState, Scene},
};

/// The time comes first, and each material's parameters start at a multiple of this many words.
const ALIGNMENT: u32 = 4;

/// What one dispatch or draw binds for a custom material.
pub(crate) struct CustomBin {
    pub shader: MaterialShader,
    /// The material whose textures it binds. Materials share a bin if their shader reads none.
    textures_of: Option<MaterialId>,
    /// With the serial of the image in each slot.
    set: Option<(Set, [u64; CustomMaterial::TEXTURE_SLOTS])>,
}

#[derive(Clone, Copy)]
pub(crate) struct ResidentCustom {
    pub bin: u32,
    pub first_parameter: u32,
    pub hooks: Hooks,
    pub writes_depth: bool,
}

/// All that a material's results depend on, beside its instance: its revision, the time, and its captures' redraws.
type Inputs = (u64, u32, u64);

pub(crate) struct CustomMaterials {
    pub(crate) parameters: MirroredBuffer<u32>,
    pub(crate) textures: SecondaryMap<TextureId, SlotTexture>,
    bins: Vec<CustomBin>,
    shared_bins: HashMap<u64, u32>,
    placed: SecondaryMap<MaterialId, (ResidentCustom, Option<Inputs>)>,
    parameter_end: u32,
    samplers: HashMap<SamplerDesc, Sampler>,
}

impl CustomBin {
    pub fn set(&self) -> Result<&Set> {
        let unprepared = || dapple_rhi::Error::Misuse(format!("{} has no descriptor set", self.shader.name()));
        Ok(&self.set.as_ref().ok_or_else(unprepared)?.0)
    }
}

impl CustomMaterials {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let (textures, bins, shared_bins, placed, samplers) = Default::default();
        Ok(Self {
            parameters: MirroredBuffer::new(device, "parameters")?,
            textures,
            bins,
            shared_bins,
            placed,
            parameter_end: ALIGNMENT,
            samplers,
        })
    }

    /// Keeps the textures.
    pub(crate) fn clear(&mut self) {
        self.parameters.clear();
        (self.bins, self.shared_bins, self.placed) = Default::default();
        self.parameter_end = ALIGNMENT;
    }

    pub(crate) fn add(&mut self, id: MaterialId, custom: &CustomState) -> ResidentCustom {
        let (hooks, next) = (custom.shader.hooks(), self.bins.len() as u32);
        let bin =
            if hooks.reads_textures { next } else { *self.shared_bins.entry(custom.shader.identity()).or_insert(next) };
        if bin == next {
            self.bins.push(CustomBin {
                shader: custom.shader.clone(),
                textures_of: hooks.reads_textures.then_some(id),
                set: None,
            });
        }
        let placed =
            ResidentCustom { bin, first_parameter: self.parameter_end, hooks, writes_depth: custom.writes_depth };
        self.parameter_end += (custom.parameters.len() as u32).next_multiple_of(ALIGNMENT);
        self.placed.insert(id, (placed, None));
        placed
    }

    /// Notes that a texture has new contents, in the image that it had or in another.
    pub(crate) fn hold_texture(&mut self, id: TextureId, image: Image, sampler: SamplerDesc) {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let before = self.textures.remove(id);
        let redraws = before.as_ref().map_or(1, |before| before.redraws + 1);
        let kept = before.filter(|before| before.image.size() == image.size()).map(|before| before.serial);
        let serial = kept.unwrap_or_else(|| SERIALS.fetch_add(1, Ordering::Relaxed));
        self.textures.insert(id, SlotTexture { image, sampler, serial, redraws });
    }

    /// With the sets that would keep its image alive until the next frame.
    pub(crate) fn release_texture(&mut self, id: TextureId) {
        if let Some(texture) = self.textures.remove(id) {
            self.bins
                .iter_mut()
                .for_each(|bin| drop(bin.set.take_if(|(_, serials)| serials.contains(&texture.serial))));
        }
    }

    pub fn bin(&self, index: u32) -> &CustomBin {
        &self.bins[index as usize]
    }

    pub fn shaders(&self) -> impl Iterator<Item = &MaterialShader> {
        self.bins.iter().map(|bin| &bin.shader)
    }

    /// Takes the scene's parameters, and returns the materials whose shape may have changed.
    pub(crate) fn catch_up(&mut self, scene: &Scene) -> Vec<MaterialId> {
        let mut reshaped = Vec::new();
        if !self.placed.is_empty() {
            self.parameters.set(0, scene.time.to_bits());
        }
        for (id, (placed, seen)) in &mut self.placed {
            let Some(custom) = scene.materials.get(id).and_then(|material| material.custom.as_ref()) else { continue };
            let redraws =
                custom.textures.iter().flatten().filter_map(|&it| self.textures.get(it)).map(|it| it.redraws).sum();
            let inputs = (custom.revision, if placed.hooks.reads_time { scene.time.to_bits() } else { 0 }, redraws);
            let before = seen.replace(inputs);
            if before.is_none_or(|(revision, ..)| revision != custom.revision) {
                (placed.first_parameter..)
                    .zip(&custom.parameters)
                    .for_each(|(index, &word)| self.parameters.set(index, word));
            }
            if before != Some(inputs) && (placed.hooks.displaces || placed.hooks.discards) {
                reshaped.push(id);
            }
        }
        reshaped
    }

    /// Makes the descriptor set of each bin whose textures have changed.
    pub(crate) fn prepare(&mut self, device: &Device, layout: &SetLayout, scene: &Scene, white: &Image) -> Result<()> {
        for bin in &mut self.bins {
            let custom = bin.textures_of.and_then(|id| scene.materials.get(id)?.custom.as_ref());
            let textures = custom.map(|custom| custom.textures).unwrap_or_default().map(|id| self.textures.get(id?));
            let serials = textures.map(|texture| texture.map_or(0, |texture| texture.serial));
            if bin.set.as_ref().is_some_and(|(_, bound)| *bound == serials) {
                continue;
            }
            let wanted = textures.map(|texture| texture.map_or_else(picture_sampler, |texture| texture.sampler));
            for desc in wanted {
                if !self.samplers.contains_key(&desc) {
                    self.samplers.extend([(desc, device.sampler(&desc)?)]);
                }
            }
            let images = textures.map(|texture| texture.map_or(white, |texture| &texture.image));
            let samplers = wanted.map(|desc| &self.samplers[&desc]);
            bin.set = Some((
                device.set("texture slots", layout, &[Bound::Images(&images), Bound::Samplers(&samplers)])?,
                serials,
            ));
        }
        self.parameters.prepare(device)
    }
}
