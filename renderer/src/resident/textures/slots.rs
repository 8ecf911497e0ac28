//! The textures that custom materials have in their slots: images from memory, and captures of views.

use dapple_rhi::{Image, SamplerDesc};
use slotmap::SecondaryMap;

use crate::TextureId;

#[derive(Default)]
pub(crate) struct SlotTextures(SecondaryMap<TextureId, SlotTexture>);

pub(crate) struct SlotTexture {
    pub image: Image,
    pub sampler: SamplerDesc,
}

impl SlotTextures {
    /// `None` for a capture that has no picture on this device.
    pub fn get(&self, id: TextureId) -> Option<&SlotTexture> {
        self.0.get(id)
    }

    pub fn image(&self, id: TextureId) -> Option<&Image> {
        self.get(id).map(|texture| &texture.image)
    }

    pub fn insert(&mut self, id: TextureId, texture: SlotTexture) {
        self.0.insert(id, texture);
    }

    pub fn remove(&mut self, id: TextureId) {
        self.0.remove(id);
    }
}
