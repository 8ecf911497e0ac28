//! The textures that custom materials read: images from memory, and captures of views.

use dapple_rhi::{Image, SamplerDesc};
use dapple_shaders::shared::{MIP_BLENDED, MIP_COLOR, MIP_DATA};

use crate::{
    Result, TextureId,
    frame::DeviceState,
    resident::{
        models::Upload,
        textures::{TextureKey, sampler_desc},
    },
    scene::{Scene, SceneTexture},
    types::Channels,
};

pub(crate) struct SlotTexture {
    pub image: Image,
    pub sampler: SamplerDesc,
    /// Differs for every image that a renderer's device has held.
    pub serial: u64,
    /// Counts the times that it was drawn again.
    pub redraws: u64,
}

impl DeviceState {
    /// A capture waits until its view is rendered.
    pub fn restore_texture(&mut self, scene: &Scene, id: TextureId) -> Result<()> {
        let Some(SceneTexture::Image(texture)) = scene.textures.get(id).filter(|_| !self.scene.has_texture(id)) else {
            return Ok(());
        };
        let key = match texture.channels {
            Channels::Data => TextureKey::plain(0, MIP_DATA),
            Channels::Color => TextureKey::plain(0, MIP_COLOR),
            Channels::ColorAndOpacity => TextureKey::painted(0, MIP_BLENDED, &texture.sampler),
        };
        let mut upload = Upload::begin(&self.device, "texture", &texture.artifact, &[key])?;
        upload.advance(&mut self.queue, &mut self.pipelines, &mut { u64::MAX })?;
        self.scene.hold_texture(id, upload.accept().textures[&key].clone(), sampler_desc(&texture.sampler, false));
        Ok(())
    }
}
