//! Textures that are things of their own, and the maps of materials that read them in place of a model's images.

use std::collections::BTreeSet;

use dapple_compiler::Wrap;
use dapple_shaders::shared::MAP_COUNT;

use super::{Scene, materials::SceneMaterial};
use crate::{Error, Map, Material, MaterialId, Result, Sampler, Texture, TextureId, TextureMap, error::ensure};

/// What a map has for its `image` while it reads a texture. No model has that many.
const NO_IMAGE: u32 = u32::MAX;

/// The texture that each of a material's maps reads, if it reads no image of a model.
pub(crate) type MapTextures = [Option<TextureId>; MAP_COUNT as usize];

pub(crate) struct SceneTexture {
    /// `None` for the capture of a view, whose texels exist only on the device.
    pub image: Option<Texture>,
    /// The materials that have it in a map or a slot, without their copies.
    pub readers: BTreeSet<MaterialId>,
}

/// All that an edit can give a material.
pub(crate) struct Definition {
    pub material: Material,
    pub textures: MapTextures,
}

impl From<Material> for Definition {
    fn from(material: Material) -> Self {
        Self { material, textures: MapTextures::default() }
    }
}

impl Definition {
    /// A map keeps its texture unless it has been taken away, or given an image.
    pub fn edited(held: &SceneMaterial, material: Material) -> Self {
        let mut textures = held.textures;
        for (texture, map) in textures.iter_mut().zip(material.maps()) {
            texture.take_if(|_| map.is_none_or(|map| map.image != NO_IMAGE));
        }
        Self { material, textures }
    }
}

/// The rules of an artifact's materials, but that a map with a texture needs no image.
pub(super) fn validate(material: &Material, textures: &MapTextures, image_count: usize) -> Result<()> {
    if *textures == MapTextures::default() {
        return Ok(material.validate(image_count)?);
    }
    let (mut with_images, mut with_textures) = (material.clone(), material.clone());
    for (map, texture) in Map::ALL.into_iter().zip(textures) {
        let moved = map.of(&mut with_images).take_if(|_| texture.is_some());
        *map.of(&mut with_textures) = moved.map(|mut map| {
            map.image = 0;
            map
        });
    }
    with_images.validate(image_count)?;
    Ok(with_textures.validate(1)?)
}

impl SceneMaterial {
    /// In its maps and its slots, perhaps more than once.
    pub(super) fn every_texture(&self) -> impl Iterator<Item = TextureId> {
        self.textures.iter().chain(self.custom.iter().flat_map(|custom| &custom.textures)).flatten().copied()
    }
}

impl Scene {
    pub fn check_overlay_textures(&self, textures: impl IntoIterator<Item = Option<TextureId>>) -> Result<()> {
        let are_held = textures.into_iter().flatten().all(|texture| self.textures.contains_key(texture));
        if are_held { Ok(()) } else { Err(Error::Removed("texture")) }
    }

    pub fn add_texture(&mut self, image: Option<Texture>) -> TextureId {
        self.textures.insert(SceneTexture { image, readers: BTreeSet::new() })
    }

    pub fn texture(&self, id: TextureId) -> Result<&SceneTexture> {
        self.textures.get(id).ok_or(Error::Removed("texture"))
    }

    /// A texture that is no capture.
    pub fn texels(&self, id: TextureId) -> Result<&Texture> {
        self.texture(id)?.image.as_ref().ok_or_else(is_a_capture)
    }

    pub fn texels_mut(&mut self, id: TextureId) -> Result<&mut Texture> {
        self.textures.get_mut(id).ok_or(Error::Removed("texture"))?.image.as_mut().ok_or_else(is_a_capture)
    }

    /// A material as it would be with a texture in one of its maps, or without that map.
    pub fn with_map(&self, id: MaterialId, map: Map, texture: Option<TextureId>) -> Result<Definition> {
        let held = self.material(id)?;
        let mut definition = Definition { material: held.material.clone(), textures: held.textures };
        definition.textures[map as usize] = texture;
        let place = map.of(&mut definition.material);
        let mut new = place.take().unwrap_or(TextureMap::new(NO_IMAGE));
        if let Some(texture) = texture {
            new.image = NO_IMAGE;
            new.sampler = self.texture(texture)?.image.as_ref().map_or_else(capture_sampler, |it| it.sampler);
            *place = Some(new);
        }
        Ok(definition)
    }

    pub fn set_texture(&mut self, id: MaterialId, slot: usize, texture: Option<TextureId>) -> Result<()> {
        const SLOTS: usize = crate::CustomMaterial::TEXTURE_SLOTS;
        ensure!(slot < SLOTS, "there is no texture slot {slot}: they are 0 to {}", SLOTS - 1);
        texture.map(|texture| self.texture(texture)).transpose()?;
        if self.custom(id)?.textures[slot] != texture {
            self.stop_reading(id);
            self.custom_mut(id)?.textures[slot] = texture;
            self.start_reading(id);
            self.asset_changes.new_inputs.insert(id);
        }
        Ok(())
    }

    /// Empties the slots that held it, and takes away the maps that read it.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        for reader in self.texture(id)?.readers.clone() {
            let held = &self.materials[reader];
            let slots = held.custom.as_ref().map(|custom| custom.textures).unwrap_or_default();
            for (map, _) in Map::ALL.into_iter().zip(held.textures).filter(|&(_, texture)| texture == Some(id)) {
                self.replace_material(reader, self.with_map(reader, map, None)?);
            }
            for slot in (0..slots.len()).filter(|&slot| slots[slot] == Some(id)) {
                self.set_texture(reader, slot, None)?;
            }
        }
        self.textures.remove(id);
        self.overlays.forget_texture(id);
        self.asset_changes.removed_textures.push(id);
        Ok(())
    }

    /// Whether some map reads a texture through a sampler that uses mips.
    pub fn reads_mips_of(&self, id: TextureId) -> bool {
        self.textures[id].readers.iter().map(|&reader| &self.materials[reader]).any(|reader| {
            let mut maps = reader.textures.iter().zip(reader.material.maps());
            maps.any(|(&texture, map)| texture == Some(id) && map.is_some_and(|map| map.sampler.mip.is_some()))
        })
    }

    /// Every material that reads a texture, copies included.
    pub fn readers_of(&self, id: TextureId) -> impl Iterator<Item = MaterialId> {
        let readers = self.textures[id].readers.iter();
        readers.flat_map(|reader| std::iter::once(reader).chain(&self.materials[*reader].copies)).copied()
    }

    /// Comes before a material's textures change.
    pub(super) fn stop_reading(&mut self, id: MaterialId) {
        for texture in self.materials[id].every_texture() {
            self.textures[texture].readers.remove(&id);
        }
    }

    pub(super) fn start_reading(&mut self, id: MaterialId) {
        for texture in self.materials[id].every_texture() {
            self.textures[texture].readers.insert(id);
        }
    }
}

/// A picture ends at its edges.
fn capture_sampler() -> Sampler {
    let mut sampler = Sampler::default();
    sampler.wrap = [Wrap::Clamp; 2];
    sampler
}

fn is_a_capture() -> Error {
    Error::Invalid("this texture is a view's capture, whose texels only that view writes".into())
}
