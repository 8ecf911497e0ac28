//! Textures that are things of their own: images from memory, and captures of views.
//!
//! An image is stored in the role that it was made with, which is what slots read, and in each other role that a map
//! gives it. It is never shared by content, since it can be updated.

use std::{
    collections::{BTreeMap, BTreeSet},
    slice,
    sync::Arc,
};

use dapple_rhi::{Device, Image, SamplerDesc};
use slotmap::SecondaryMap;

use super::{
    keys::TextureKey,
    samplers::{picture_sampler, sampler_desc},
    stored::StoredTexture,
    updates::Workspace,
    writer::TextureWriter,
};
use crate::{
    Result, Texture, TextureId,
    gpu::{Gpu, new_asset},
};

#[derive(Default)]
pub(crate) struct OwnTextures {
    pub(super) textures: SecondaryMap<TextureId, OwnTexture>,
    /// Those whose levels are behind their texels.
    pub(super) stale: BTreeSet<TextureId>,
    /// The bytes that one submit of updates may upload. Asking the driver for its budget is slow, so this is kept for
    /// as long as it serves.
    pub(super) step: Option<u64>,
}

pub(crate) struct OwnTexture {
    /// Charges what it makes to this texture.
    pub(super) device: Device,
    slot_key: TextureKey,
    pub slot_sampler: SamplerDesc,
    pub(super) roles: BTreeMap<TextureKey, Arc<StoredTexture>>,
    /// From its first update on.
    pub(super) workspace: Option<Workspace>,
}

impl OwnTexture {
    /// Uploads an image, in its own role and in these.
    pub fn upload(gpu: &mut Gpu, texture: &Texture, roles: &[TextureKey]) -> Result<Self> {
        let slot_key = TextureKey::of_slots(texture);
        let keys: Vec<_> = roles.iter().copied().filter(|&key| key != slot_key).chain([slot_key]).collect();
        gpu.device.admit("a texture", TextureWriter::bytes(&gpu.device, slice::from_ref(&texture.image), &keys))?;
        let mut own = Self {
            device: gpu.device.for_asset(new_asset(), "texture"),
            slot_key,
            slot_sampler: sampler_desc(&texture.sampler, false),
            roles: BTreeMap::new(),
            workspace: None,
        };
        keys.into_iter().try_for_each(|key| own.add_role(gpu, texture, key))?;
        Ok(own)
    }

    pub fn of_capture(gpu: &Gpu, image: Image) -> Self {
        Self {
            device: gpu.device.clone(),
            slot_key: TextureKey::CAPTURE,
            slot_sampler: picture_sampler(),
            roles: BTreeMap::from([(TextureKey::CAPTURE, Arc::new(StoredTexture::of_capture(image)))]),
            workspace: None,
        }
    }

    pub fn slot_image(&self) -> &Image {
        &self.roles[&self.slot_key].image
    }

    pub fn in_role(&self, key: TextureKey) -> Option<&StoredTexture> {
        self.roles.get(&key).map(|texture| &**texture)
    }

    fn add_role(&mut self, gpu: &mut Gpu, texture: &Texture, key: TextureKey) -> Result<()> {
        let stored = Arc::new(StoredTexture::new(&self.device, &texture.image, key)?);
        let mut writer = TextureWriter::default();
        writer.add(key, &stored);
        writer.finish(gpu, &self.device, slice::from_ref(&texture.image))?;
        if let Some(workspace) = &mut self.workspace {
            workspace.add_role(&self.device, texture, key, &stored.image)?;
        }
        self.roles.insert(key, stored);
        Ok(())
    }
}

impl OwnTextures {
    /// `None` for a capture that has no picture on this device.
    pub fn get(&self, id: TextureId) -> Option<&OwnTexture> {
        self.textures.get(id)
    }

    /// What a slot reads.
    pub fn image(&self, id: TextureId) -> Option<&Image> {
        self.get(id).map(OwnTexture::slot_image)
    }

    pub fn insert(&mut self, id: TextureId, texture: OwnTexture) {
        self.stale.remove(&id);
        self.textures.insert(id, texture);
    }

    pub fn remove(&mut self, id: TextureId) {
        self.stale.remove(&id);
        self.textures.remove(id);
    }

    pub fn add_role(&mut self, gpu: &mut Gpu, id: TextureId, texture: &Texture, key: TextureKey) -> Result<()> {
        let Some(own) = self.textures.get_mut(id) else { return Ok(()) };
        own.add_role(gpu, texture, key)?;
        // What a pass has written is in the workspace alone.
        self.stale.extend(own.workspace.is_some().then_some(id));
        Ok(())
    }

    /// The role that slots read stays.
    pub fn remove_role(&mut self, id: TextureId, key: TextureKey) {
        if let Some(own) = self.textures.get_mut(id).filter(|own| own.slot_key != key) {
            own.roles.remove(&key);
            own.workspace.iter_mut().for_each(|workspace| workspace.remove_role(key));
        }
    }
}
