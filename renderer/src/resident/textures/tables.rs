//! Texture tables: the images and samplers that are bound at once. Each material's maps are all in one.
//!
//! With descriptor indexing (bindless), a table holds a thousand images, so most scenes have one, and an image keeps
//! its slot for as long as any material reads it. Without, a table is one material's maps in a fixed order. Work is
//! binned by table either way.

use std::collections::{BTreeSet, hash_map::Entry};

use dapple_rhi::{
    Access::{Write, WriteImage},
    Bound, Category, Device, Image, ImageDesc, Sampler, SamplerDesc, Set, vk,
};
use dapple_shaders::{
    SetKind,
    limits::{TABLE_IMAGES, TABLE_SAMPLERS},
    shared::MAP_COUNT,
};
use foldhash::{HashMap, HashSet};

use super::{
    samplers::sampler_desc,
    stored::{Serial, StoredTexture},
};
use crate::{Result, gpu::Gpu, util::Interner};

/// What one material needs bound: a texture for each map, and a sampler for each map and then the alpha test.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureBindings {
    pub textures: [Option<Serial>; MAP_COUNT as usize],
    pub samplers: [Option<SamplerDesc>; MAP_COUNT as usize + 1],
}

#[derive(Default)]
struct TextureTable {
    textures: Interner<Serial>,
    images: HashMap<Serial, Image>,
    samplers: Interner<SamplerDesc>,
    /// Without descriptor indexing, what is bound. Its order then takes the place of slots.
    fixed: Option<Box<TextureBindings>>,
    /// Dropped when the table changes, since it keeps its images alive. Frames in flight still have the old one.
    set: Option<Set>,
}

struct Placed {
    table: u32,
    materials: u32,
}

pub(crate) struct TextureTables {
    /// The first is always bound for materials without maps, whatever else it holds.
    tables: Vec<TextureTable>,
    /// `None` without descriptor indexing.
    images_per_table: Option<usize>,
    placed: HashMap<TextureBindings, Placed>,
    /// The tables that may have room. One leaves when something does not fit, and is back when it loses something.
    open: BTreeSet<u32>,
    without_a_set: BTreeSet<u32>,
    /// How many tables after the first hold something.
    further_in_use: u32,
    samplers: HashMap<SamplerDesc, Sampler>,
    /// What streamed textures are drawn with, in place of their own images.
    substitutes: HashMap<Serial, Image>,
    /// Fills whatever must be bound and has no image.
    pub white: Image,
}

impl TextureTables {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let is_indexed = gpu.device.info().features.descriptor_indexing;
        let mut tables = Self {
            tables: Vec::new(),
            images_per_table: is_indexed.then_some(gpu.capacities.tuning.table_images.min(TABLE_IMAGES) as usize),
            placed: HashMap::default(),
            open: BTreeSet::new(),
            without_a_set: BTreeSet::new(),
            further_in_use: 0,
            samplers: HashMap::default(),
            substitutes: HashMap::default(),
            white: white_texel(gpu)?,
        };
        tables.clear();
        Ok(tables)
    }

    pub fn clear(&mut self) {
        self.tables = vec![TextureTable::default()];
        self.placed.clear();
        self.open = BTreeSet::from([0]);
        self.without_a_set = BTreeSet::from([0]);
        self.further_in_use = 0;
    }

    pub fn count(&self) -> u32 {
        1 + self.further_in_use
    }

    /// Adds a material with these bindings, which name these textures, and returns the table that holds them.
    pub fn acquire(&mut self, bindings: &TextureBindings, textures: &[Option<&StoredTexture>]) -> u32 {
        if *bindings == TextureBindings::default() {
            return 0;
        }
        if let Some(placed) = self.placed.get_mut(bindings) {
            placed.materials += 1;
            return placed.table;
        }
        let index = self.table_with_room(bindings);
        let table = &mut self.tables[index as usize];
        self.further_in_use += u32::from(index > 0 && table.is_empty());
        table.fixed = self.images_per_table.is_none().then(|| Box::new(*bindings));
        for texture in textures.iter().flatten() {
            table.textures.acquire(texture.serial);
            table.images.insert(texture.serial, texture.image.clone());
        }
        for &sampler in bindings.samplers.iter().flatten() {
            table.samplers.acquire(sampler);
        }
        table.set = None;
        self.without_a_set.insert(index);
        self.placed.insert(*bindings, Placed { table: index, materials: 1 });
        index
    }

    /// Undoes one [`acquire`](Self::acquire).
    pub fn release(&mut self, bindings: &TextureBindings) {
        let Entry::Occupied(mut placed) = self.placed.entry(*bindings) else { return };
        placed.get_mut().materials -= 1;
        if placed.get().materials > 0 {
            return;
        }
        let index = placed.remove().table;
        let table = &mut self.tables[index as usize];
        table.fixed = None;
        for texture in bindings.textures.iter().flatten() {
            if table.textures.release(texture).is_some() {
                table.images.remove(texture);
            }
        }
        for sampler in bindings.samplers.iter().flatten() {
            table.samplers.release(sampler);
        }
        table.set = None;
        self.further_in_use -= u32::from(index > 0 && table.is_empty());
        self.without_a_set.insert(index);
        self.open.insert(index);
    }

    /// Binds other images for some textures, or with `None` their own again. No slot changes.
    pub fn substitute(&mut self, images: impl Iterator<Item = (Serial, Option<Image>)>) {
        let mut changed = HashSet::default();
        for (texture, image) in images {
            let was = match image.clone() {
                Some(image) => self.substitutes.insert(texture, image),
                None => self.substitutes.remove(&texture),
            };
            changed.extend((was != image).then_some(texture));
        }
        for (index, table) in (0..).zip(&mut self.tables).filter(|_| !changed.is_empty()) {
            if table.images.keys().any(|texture| changed.contains(texture)) {
                table.set = None;
                self.without_a_set.insert(index);
            }
        }
    }

    /// Where a texture and a sampler are in a table, as `TextureMap::slots` packs them. Without descriptor indexing,
    /// shaders find both by the map's number.
    pub fn slots(&self, table: u32, texture: Option<Serial>, sampler: Option<SamplerDesc>) -> Option<u32> {
        let table = &self.tables[table as usize];
        Some(table.textures.index_of(&texture?)? | table.samplers.index_of(&sampler?)? << 16)
    }

    /// Makes the descriptor set of each table that has changed and is in use.
    pub fn prepare(&mut self, gpu: &Gpu) -> Result<()> {
        while let Some(&index) = self.without_a_set.first() {
            if index == 0 || !self.tables[index as usize].is_empty() {
                self.tables[index as usize].set = Some(self.make_set(gpu, index)?);
            }
            self.without_a_set.pop_first();
        }
        Ok(())
    }

    /// A table has a set once it is prepared.
    pub fn set(&self, table: u32) -> Result<&Set> {
        let unprepared = || dapple_rhi::Error::Misuse(format!("texture table {table} has no descriptor set"));
        Ok(self.tables.get(table as usize).and_then(|table| table.set.as_ref()).ok_or_else(unprepared)?)
    }

    /// The device's sampler for each of these, and the white texel to go with them.
    pub fn samplers(&mut self, device: &Device, wanted: &[SamplerDesc]) -> Result<(Vec<&Sampler>, &Image)> {
        for &desc in wanted {
            if let Entry::Vacant(place) = self.samplers.entry(desc) {
                place.insert(device.sampler(&desc)?);
            }
        }
        Ok((wanted.iter().map(|desc| &self.samplers[desc]).collect(), &self.white))
    }

    fn table_with_room(&mut self, bindings: &TextureBindings) -> u32 {
        while let Some(&index) = self.open.first() {
            if self.tables[index as usize].has_room(bindings, self.images_per_table) {
                return index;
            }
            self.open.pop_first();
        }
        let index = self.tables.len() as u32;
        self.tables.push(TextureTable::default());
        self.open.insert(index);
        index
    }

    fn make_set(&mut self, gpu: &Gpu, index: u32) -> Result<Set> {
        let table = &self.tables[index as usize];
        let (textures, samplers): (Vec<_>, Vec<_>) = if table.fixed.is_some() || table.is_empty() {
            let bindings = table.fixed.as_deref().copied().unwrap_or_default();
            (bindings.textures.into(), bindings.samplers.into())
        } else {
            (table.textures.slots().collect(), table.samplers.slots().collect())
        };
        let image_of = |texture: Serial| self.substitutes.get(&texture).or(table.images.get(&texture)).cloned();
        let images: Vec<_> = textures.into_iter().map(|texture| image_of(texture?)).collect();
        let plain = sampler_desc(&Default::default(), false);
        let wanted: Vec<_> = samplers.into_iter().map(|desc| desc.unwrap_or(plain)).collect();
        let (samplers, white) = self.samplers(&gpu.device, &wanted)?;
        let images: Vec<_> = images.iter().map(|image| image.as_ref().unwrap_or(white)).collect();
        let layout = gpu.pipelines.layout(SetKind::TextureTable);
        Ok(gpu.device.set("texture table", layout, &[Bound::Images(&images), Bound::Samplers(&samplers)])?)
    }
}

impl TextureTable {
    fn is_empty(&self) -> bool {
        self.textures.count() == 0
    }

    fn has_room(&self, bindings: &TextureBindings, images_per_table: Option<usize>) -> bool {
        let fits = |images| {
            count_with(&self.textures, &bindings.textures) <= images
                && count_with(&self.samplers, &bindings.samplers) <= TABLE_SAMPLERS as usize
        };
        self.is_empty() || images_per_table.is_some_and(fits)
    }
}

/// How many distinct items there would be with `wanted` added.
fn count_with<T: Copy + Eq + std::hash::Hash>(held: &Interner<T>, wanted: &[Option<T>]) -> usize {
    let missing: HashSet<_> = wanted.iter().flatten().filter(|item| !held.contains(item)).collect();
    held.count() + missing.len()
}

fn white_texel(gpu: &mut Gpu) -> Result<Image> {
    let name = "white texel";
    let desc =
        ImageDesc::new(name, Category::Textures, vk::Format::R8G8B8A8_UNORM, [1, 1], vk::ImageUsageFlags::SAMPLED);
    let image = gpu.device.image(&desc)?;
    let texel = gpu.device.buffer(name, Category::Scratch, 4)?;
    let mut encoder = gpu.queue.begin()?;
    let mut pass = encoder.transfer(name, &[Write(&texel), WriteImage(&image)]);
    pass.fill(&texel, 0, 4, u32::MAX);
    pass.copy_to_image(&texel, &[0], &image);
    drop(pass);
    encoder.submit()?;
    Ok(image)
}
