//! Packs the textures of sprites or of decals into texture tables.
//!
//! Their order is what they are drawn by, so each table takes the next run of them, for as long as it has room. Tables
//! are packed from all that the scene holds, seen or not, so every view finds the same ones, and their sets last.

use dapple_rhi::{Bound, Image, Sampler, SamplerDesc, Set};
use dapple_shaders::{
    SetKind,
    limits::{TABLE_SAMPLERS, UNINDEXED_TEXTURES},
    shared::{MAP_COUNT, NONE},
};
use slotmap::SecondaryMap;

use crate::{
    Result, TextureId,
    features::Prepare,
    gpu::{Gpu, PassBuilder},
    resident::{
        ResidentScene,
        textures::{picture_sampler, sampler_desc},
    },
    scene::Scene,
};

#[derive(Clone, PartialEq)]
struct BoundTexture {
    image: Image,
    sampler: SamplerDesc,
}

/// The tables of the last frame.
#[derive(Default)]
pub(super) struct OverlayTextures(Vec<OverlayTable>);

pub(super) struct OverlayTable {
    /// Each has the image and the sampler of its own index.
    textures: Vec<BoundTexture>,
    pub set: Set,
}

/// The tables of one frame, as they are filled.
pub(super) struct TablePacker<'a> {
    scene: &'a Scene,
    resident: &'a ResidentScene,
    capacity: usize,
    tables: Vec<Vec<BoundTexture>>,
    /// Of the textures in the last table.
    slots: SecondaryMap<TextureId, u32>,
}

impl<'a> TablePacker<'a> {
    pub fn new(cx: &Prepare<'a, '_>) -> Self {
        let is_indexed = cx.gpu.device.info().features.descriptor_indexing;
        let capacity = if is_indexed { TABLE_SAMPLERS } else { UNINDEXED_TEXTURES };
        let capacity = capacity.min(cx.gpu.capacities.tuning.table_images) as usize;
        Self { scene: cx.scene, resident: cx.resident, capacity, tables: Vec::new(), slots: SecondaryMap::new() }
    }

    /// Puts these in one table, and gives its index and their slots. That is `NONE` for a capture with no picture yet.
    pub fn place<const COUNT: usize>(&mut self, wanted: [Option<TextureId>; COUNT]) -> (usize, [u32; COUNT]) {
        let missing = wanted.iter().flatten().filter(|&&id| !self.slots.contains_key(id)).count();
        if self.tables.last().is_none_or(|table| missing > 0 && table.len() + missing > self.capacity) {
            self.tables.push(Vec::new());
            self.slots.clear();
        }
        let table = self.tables.len() - 1;
        (table, wanted.map(|id| self.slot(table, id?)).map(|slot| slot.unwrap_or(NONE)))
    }

    fn slot(&mut self, table: usize, id: TextureId) -> Option<u32> {
        if !self.slots.contains_key(id) {
            let image = self.resident.textures.image(id)?.clone();
            // A decal on the ground is seen at a slant, and needs the anisotropy that a map has.
            let texture = self.scene.textures[id].image.as_ref();
            let sampler = texture.map_or_else(picture_sampler, |texture| sampler_desc(&texture.sampler, true));
            self.slots.insert(id, self.tables[table].len() as u32);
            self.tables[table].push(BoundTexture { image, sampler });
        }
        Some(self.slots[id])
    }
}

impl OverlayTextures {
    /// Makes a set for each table that is not as it was.
    pub fn prepare(&mut self, gpu: &Gpu, packer: TablePacker) -> Result<&[OverlayTable]> {
        let mut held = std::mem::take(&mut self.0).into_iter();
        for textures in packer.tables {
            self.0.push(match held.next().filter(|table| table.textures == textures) {
                Some(table) => table,
                None => OverlayTable::new(gpu, textures, &packer.resident.materials.tables.white)?,
            });
        }
        Ok(&self.0)
    }
}

impl OverlayTable {
    fn new(gpu: &Gpu, textures: Vec<BoundTexture>, white: &Image) -> Result<Self> {
        // Without descriptor indexing, all of a table must be bound.
        let is_indexed = gpu.device.info().features.descriptor_indexing;
        let [image_count, sampler_count] =
            if is_indexed { [textures.len().max(1); 2] } else { [MAP_COUNT as usize, MAP_COUNT as usize + 1] };
        let images: Vec<_> = (0..image_count).map(|slot| textures.get(slot).map_or(white, |it| &it.image)).collect();
        let mut samplers: Vec<(SamplerDesc, Sampler)> = Vec::new();
        for desc in (0..sampler_count).map(|slot| textures.get(slot).map_or_else(picture_sampler, |it| it.sampler)) {
            let made = samplers.iter().find(|(other, _)| *other == desc).map(|(_, sampler)| sampler.clone());
            samplers.push((desc, made.map_or_else(|| gpu.device.sampler(&desc), Ok)?));
        }
        let samplers: Vec<_> = samplers.iter().map(|(_, sampler)| sampler).collect();
        let bound = [Bound::Images(&images), Bound::Samplers(&samplers)];
        let set = gpu.device.set("overlay textures", gpu.pipelines.layout(SetKind::TextureTable), &bound)?;
        Ok(Self { textures, set })
    }

    pub fn declare(&self, pass: &mut PassBuilder) {
        self.textures.iter().for_each(|texture| pass.read_image(&texture.image));
    }
}
