//! Texture tables: the images and samplers that are bound at once. Each material's maps are all in one.
//!
//! With descriptor indexing a table holds a thousand images, so most scenes have one. Without it, a table is one
//! material's maps in a fixed order. Work is binned by table either way.

use std::collections::{HashMap, hash_map::Entry};

use dapple_rhi::{Bound, Category, Device, Image, ImageDesc, Queue, Sampler, SamplerDesc, Set, SetLayout, vk};
use dapple_shaders::{
    limits::{TABLE_IMAGES, TABLE_SAMPLERS},
    shared::MAP_COUNT,
};

use super::{keys::TextureKey, samplers::sampler_desc};
use crate::{ModelId, Result};

pub(crate) type ModelTexture = (ModelId, TextureKey);

/// What one material needs bound: a texture for each map, and a sampler for each map and then the alpha test.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureBindings {
    pub textures: [Option<ModelTexture>; MAP_COUNT as usize],
    pub samplers: [Option<SamplerDesc>; MAP_COUNT as usize + 1],
}

#[derive(Default)]
struct TextureTable {
    /// `None` is the white texel, or a plain sampler.
    textures: Vec<Option<ModelTexture>>,
    samplers: Vec<Option<SamplerDesc>>,
    /// Made again after the table changes, since frames in flight still use the old one.
    set: Option<Set>,
}

pub(crate) struct TextureTables {
    tables: Vec<TextureTable>,
    /// `None` without descriptor indexing.
    images_per_table: Option<usize>,
    table_of: HashMap<TextureBindings, u32>,
    samplers: HashMap<Option<SamplerDesc>, Sampler>,
    pub white: Image,
}

impl TextureTables {
    pub fn new(device: &Device, queue: &mut Queue, table_images: u32) -> Result<Self> {
        let indexed = device.info().features.descriptor_indexing;
        let images_per_table = indexed.then_some(table_images.min(TABLE_IMAGES) as usize);
        let white = white_texel(device, queue)?;
        let mut tables =
            Self { tables: vec![], images_per_table, table_of: HashMap::new(), samplers: HashMap::new(), white };
        tables.clear();
        Ok(tables)
    }

    /// Leaves one table, which serves materials without maps.
    pub fn clear(&mut self) {
        self.tables = vec![TextureTable::default()];
        self.table_of = HashMap::from([(TextureBindings::default(), 0)]);
    }

    pub fn count(&self) -> u32 {
        self.tables.len() as u32
    }

    /// Returns the table that holds these bindings.
    pub fn add(&mut self, bindings: &TextureBindings) -> u32 {
        if let Some(&table) = self.table_of.get(bindings) {
            return table;
        }
        let fits = |table: &TextureTable| match self.images_per_table {
            Some(images) => {
                table.textures.len() + missing(&table.textures, &bindings.textures).len() <= images
                    && table.samplers.len() + missing(&table.samplers, &bindings.samplers).len()
                        <= TABLE_SAMPLERS as usize
            }
            None => table.textures.is_empty(),
        };
        if !self.tables.last().is_some_and(fits) {
            self.tables.push(TextureTable::default());
        }
        let index = self.count() - 1;
        let table = &mut self.tables[index as usize];
        table.set = None;
        if self.images_per_table.is_some() {
            table.textures.extend(missing(&table.textures, &bindings.textures));
            table.samplers.extend(missing(&table.samplers, &bindings.samplers));
        } else {
            table.textures = bindings.textures.to_vec();
            table.samplers = bindings.samplers.to_vec();
        }
        self.table_of.insert(*bindings, index);
        index
    }

    /// Where a texture and a sampler are in a table, as `TextureMap::slots` has it.
    pub fn slots(&self, table: u32, texture: Option<ModelTexture>, sampler: Option<SamplerDesc>) -> Option<u32> {
        let table = &self.tables[table as usize];
        let image = table.textures.iter().position(|held| held.is_some() && *held == texture)?;
        let sampler = table.samplers.iter().position(|held| *held == sampler)?;
        Some((image | sampler << 16) as u32)
    }

    /// Makes the descriptor set of each table that has changed.
    pub fn prepare<'a>(
        &mut self,
        device: &Device,
        layout: &SetLayout,
        image: impl Fn(ModelTexture) -> &'a Image,
    ) -> Result<()> {
        for table in self.tables.iter_mut().filter(|table| table.set.is_none()) {
            let (mut textures, mut samplers) = (table.textures.clone(), table.samplers.clone());
            if textures.is_empty() {
                textures = TextureBindings::default().textures.to_vec();
                samplers = TextureBindings::default().samplers.to_vec();
            }
            for &desc in &samplers {
                if let Entry::Vacant(place) = self.samplers.entry(desc) {
                    place.insert(device.sampler(&desc.unwrap_or(sampler_desc(&Default::default(), false)))?);
                }
            }
            let images: Vec<_> = textures.iter().map(|texture| texture.map_or(&self.white, |id| image(id))).collect();
            let samplers: Vec<_> = samplers.iter().map(|desc| &self.samplers[desc]).collect();
            table.set =
                Some(device.set("texture table", layout, &[Bound::Images(&images), Bound::Samplers(&samplers)])?);
        }
        Ok(())
    }

    /// A table has a set once it is prepared.
    pub fn set(&self, table: u32) -> Option<&Set> {
        self.tables.get(table as usize)?.set.as_ref()
    }
}

/// The distinct items of `wanted` that `held` lacks.
fn missing<T: Copy + PartialEq>(held: &[Option<T>], wanted: &[Option<T>]) -> Vec<Option<T>> {
    let mut missing = Vec::new();
    for item in wanted {
        if item.is_some() && !held.contains(item) && !missing.contains(item) {
            missing.push(*item);
        }
    }
    missing
}

fn white_texel(device: &Device, queue: &mut Queue) -> Result<Image> {
    use dapple_rhi::Access::{Write, WriteImage};
    let (name, format, usage) = ("white texel", vk::Format::R8G8B8A8_UNORM, vk::ImageUsageFlags::SAMPLED);
    let image = device.image(&ImageDesc::new(name, Category::Textures, format, [1, 1], usage))?;
    let texel = device.buffer(name, Category::Scratch, 4)?;
    let mut encoder = queue.begin()?;
    let mut pass = encoder.transfer(name, &[Write(&texel), WriteImage(&image)]);
    pass.fill(&texel, 0, 4, u32::MAX);
    pass.copy_to_image(&texel, &[0], &image);
    drop(pass);
    encoder.submit()?;
    Ok(image)
}
