//! Each model's geometry, rig and textures, and the uploads that put them on the device a step at a time.

mod geometry;
mod rig;
mod streams;
mod upload;

use dapple_rhi::Device;
use dapple_shaders::shared::{MIP_BLENDED, MIP_COLOR, MIP_DATA};
use slotmap::SecondaryMap;

use crate::{
    Artifact, ModelId, Result, Texture,
    gpu::Gpu,
    resident::textures::{ModelTextures, SlotTexture, TextureKey, TextureWriter, sampler_desc},
    types::Channels,
};
use geometry::ModelGeometry;
use rig::ResidentRig;

pub(crate) use geometry::PrimitiveAddresses;
pub(crate) use upload::{Upload, step_bytes};

pub(crate) type Models = SecondaryMap<ModelId, ResidentModel>;

/// A model on the device. It never changes once its upload is submitted, so passes need not declare it.
pub(crate) struct ResidentModel {
    /// Charges what it makes to this model.
    device: Device,
    /// Its number in the ledger, which no other contents have had.
    pub asset: u64,
    pub geometry: ModelGeometry,
    pub rig: Option<ResidentRig>,
    pub textures: ModelTextures,
}

impl ResidentModel {
    /// Makes whichever of these textures it lacks: all of them, or none.
    pub fn add_textures(&mut self, gpu: &mut Gpu, artifact: &Artifact, keys: &[TextureKey]) -> Result<()> {
        let missing: Vec<_> = keys.iter().copied().filter(|key| !self.textures.contains_key(key)).collect();
        let mut writer = TextureWriter::default();
        writer.want(&self.device, artifact, &missing)?;
        while !writer.is_done() {
            let mut commands = gpu.begin()?;
            writer.write(&self.device, &mut commands, artifact, &mut step_bytes(&self.device))?;
            commands.submit()?;
        }
        self.textures.extend(writer.finish());
        Ok(())
    }
}

/// Uploads an image for custom materials, and makes its mips.
pub(crate) fn upload_texture(gpu: &mut Gpu, texture: &Texture) -> Result<SlotTexture> {
    let key = match texture.channels {
        Channels::Data => TextureKey::plain(0, MIP_DATA),
        Channels::Color => TextureKey::plain(0, MIP_COLOR),
        Channels::ColorAndOpacity => TextureKey::painted(0, MIP_BLENDED, &texture.sampler),
    };
    let uploaded = Upload::whole(gpu, "texture", &texture.artifact, &[key])?;
    Ok(SlotTexture { image: uploaded.textures[&key].clone(), sampler: sampler_desc(&texture.sampler, false) })
}
