//! Custom materials on the device: their parameters, and the bins that share a shader and its textures.

use std::{collections::BTreeSet, ops::Range};

use dapple_rhi::{Bound, Set};
use foldhash::HashMap;
use slotmap::SecondaryMap;

use crate::{
    CustomMaterial, Hooks, MaterialId, MaterialShader, Result, TextureId,
    gpu::{Buffer, Gpu, MirroredBuffer},
    resident::textures::{OwnTextures, TextureTables, picture_sampler},
    scene::{CustomState, Scene},
    util::{Interner, RangeAllocator},
};

/// The time comes first, and each material's parameters start at a multiple of this many words.
const ALIGNMENT: u64 = 4;

/// Materials share a bin if they have one shader, and it reads no textures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BinKey {
    shader: u64,
    textures_of: Option<MaterialId>,
}

/// What one dispatch or draw binds for a custom material.
struct Bin {
    shader: MaterialShader,
    /// Dropped when its textures change, since it keeps their images alive.
    set: Option<Set>,
}

#[derive(Clone, Copy)]
pub(crate) struct ResidentCustom {
    pub bin: u32,
    pub first_parameter: u32,
}

struct Placed {
    key: BinKey,
    words: Range<u64>,
    hooks: Hooks,
    textures: [Option<TextureId>; CustomMaterial::TEXTURE_SLOTS],
}

pub(crate) struct CustomMaterials {
    pub parameters: MirroredBuffer<u32>,
    words: RangeAllocator,
    placed: SecondaryMap<MaterialId, Placed>,
    bin_keys: Interner<BinKey>,
    bins: HashMap<u32, Bin>,
    without_a_set: BTreeSet<u32>,
    shaders: Interner<u64>,
    /// Those whose shape follows the time.
    animated: BTreeSet<MaterialId>,
    reshaped: BTreeSet<MaterialId>,
}

impl Default for CustomMaterials {
    fn default() -> Self {
        Self {
            parameters: MirroredBuffer::new("parameters"),
            words: RangeAllocator::starting_at(ALIGNMENT),
            placed: SecondaryMap::new(),
            bin_keys: Interner::default(),
            bins: HashMap::default(),
            without_a_set: BTreeSet::new(),
            shaders: Interner::default(),
            animated: BTreeSet::new(),
            reshaped: BTreeSet::new(),
        }
    }
}

impl CustomMaterials {
    pub(super) fn add(&mut self, id: MaterialId, custom: &CustomState) -> ResidentCustom {
        let hooks = custom.shader.hooks();
        let key = BinKey { shader: custom.shader.identity(), textures_of: hooks.reads_textures.then_some(id) };
        self.shaders.acquire(key.shader);
        let bin = self.bin_keys.acquire(key);
        self.bins.entry(bin).or_insert_with(|| {
            self.without_a_set.insert(bin);
            Bin { shader: custom.shader.clone(), set: None }
        });
        if hooks.reads_time && has_a_shape(hooks) {
            self.animated.insert(id);
        }
        let words = self.words.allocate((custom.parameters.len() as u64).next_multiple_of(ALIGNMENT));
        let first_parameter = words.start as u32;
        self.write_parameters(first_parameter, custom);
        self.placed.insert(id, Placed { key, words, hooks, textures: custom.textures });
        ResidentCustom { bin, first_parameter }
    }

    /// Does nothing to a standard material.
    pub(super) fn remove(&mut self, id: MaterialId) {
        let Some(Placed { key, words, .. }) = self.placed.remove(id) else { return };
        self.shaders.release(&key.shader);
        if let Some(bin) = self.bin_keys.release(&key) {
            self.bins.remove(&bin);
            self.without_a_set.remove(&bin);
        }
        self.animated.remove(&id);
        self.reshaped.remove(&id);
        self.words.free(words);
        self.parameters.truncate(if self.placed.is_empty() { 0 } else { self.words.end() as usize });
    }

    /// Takes a material's parameters, and the textures in its slots.
    pub(super) fn take_inputs(&mut self, scene: &Scene, id: MaterialId) {
        let Some((placed, custom)) = self.placed.get_mut(id).zip(scene.custom(id).ok()) else { return };
        let is_rebound = std::mem::replace(&mut placed.textures, custom.textures) != custom.textures;
        let first_parameter = placed.words.start as u32;
        self.write_parameters(first_parameter, custom);
        self.note_new_texels(id, is_rebound);
    }

    /// What a material reads has changed. `is_rebound` if a slot has another image.
    pub fn note_new_texels(&mut self, id: MaterialId, is_rebound: bool) {
        let Some(placed) = self.placed.get(id) else { return };
        if has_a_shape(placed.hooks) {
            self.reshaped.insert(id);
        }
        let index = self.bin_keys.index_of(&placed.key).filter(|_| is_rebound && placed.hooks.reads_textures);
        if let Some((index, bin)) = index.and_then(|index| Some((index, self.bins.get_mut(&index)?))) {
            bin.set = None;
            self.without_a_set.insert(index);
        }
    }

    /// Takes the scene's time, and returns the materials whose shape may have changed since the last call.
    pub fn take_reshaped(&mut self, time: f32) -> BTreeSet<MaterialId> {
        if !self.placed.is_empty() && self.parameters.items().first() != Some(&time.to_bits()) {
            self.parameters.set(0, time.to_bits());
            self.reshaped.extend(&self.animated);
        }
        std::mem::take(&mut self.reshaped)
    }

    /// Makes the descriptor set of each bin whose textures have changed, and returns the buffer of parameters.
    pub fn prepare(&mut self, gpu: &Gpu, textures: &OwnTextures, tables: &mut TextureTables) -> Result<Buffer> {
        while let Some(&index) = self.without_a_set.first() {
            let material = self.bin_keys.get(index).and_then(|key| key.textures_of);
            let slots = material.map(|id| self.placed[id].textures).unwrap_or_default().map(|id| textures.get(id?));
            let wanted = slots.map(|texture| texture.map_or_else(picture_sampler, |texture| texture.slot_sampler));
            let (samplers, white) = tables.samplers(&gpu.device, &wanted)?;
            let images = slots.map(|texture| texture.map_or(white, |texture| texture.slot_image()));
            let bound = [Bound::Images(&images), Bound::Samplers(&samplers)];
            let set = gpu.device.set("texture slots", gpu.pipelines.material_layout(), &bound)?;
            self.bins.entry(index).and_modify(|bin| bin.set = Some(set));
            self.without_a_set.pop_first();
        }
        self.parameters.prepare(gpu)
    }

    pub fn shader(&self, bin: Option<u32>) -> Option<&MaterialShader> {
        self.bins.get(&bin?).map(|bin| &bin.shader)
    }

    pub fn displacing(&self) -> impl Iterator<Item = MaterialId> {
        self.placed.iter().filter(|(_, placed)| placed.hooks.displaces).map(|(id, _)| id)
    }

    pub fn uses_shader(&self, shader: &MaterialShader) -> bool {
        self.shaders.contains(&shader.identity())
    }

    /// A bin has a set once it is prepared.
    pub(super) fn set(&self, bin: u32) -> Result<&Set> {
        let unprepared = || dapple_rhi::Error::Misuse(format!("custom bin {bin} has no descriptor set"));
        Ok(self.bins.get(&bin).and_then(|bin| bin.set.as_ref()).ok_or_else(unprepared)?)
    }

    fn write_parameters(&mut self, first: u32, custom: &CustomState) {
        (first..).zip(&custom.parameters).for_each(|(index, &word)| self.parameters.set(index, word));
    }
}

/// Whether a shader's results can change what is drawn where, and so its shadows.
fn has_a_shape(hooks: Hooks) -> bool {
    hooks.displaces || hooks.discards
}
