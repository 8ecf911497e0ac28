//! The textures that one model's images have become.

use dapple_rhi::Device;
use foldhash::HashMap;

use super::{
    keys::TextureKey,
    pool::{Share, TexturePool},
    stored::StoredTexture,
    writer::TextureWriter,
};
use crate::{Artifact, Result, gpu::Gpu};

pub(crate) struct ModelTextures {
    /// Charges what it makes to the model.
    device: Device,
    artifact: Artifact,
    shares: HashMap<TextureKey, Share>,
}

impl ModelTextures {
    pub fn new(device: &Device, artifact: &Artifact) -> Self {
        Self { device: device.clone(), artifact: artifact.clone(), shares: HashMap::default() }
    }

    pub fn get(&self, key: TextureKey) -> Option<&StoredTexture> {
        self.shares.get(&key).map(|share| &**share.texture())
    }

    pub fn retain(&mut self, is_wanted: impl Fn(TextureKey) -> bool) {
        self.shares.retain(|&key, _| is_wanted(key));
    }

    pub fn remove(&mut self, key: TextureKey) {
        self.shares.remove(&key);
    }

    /// Takes a share in each of these that the pool has, and returns the bytes that the others would take.
    pub fn share(&mut self, pool: &mut TexturePool, keys: &[TextureKey], writer: &mut TextureWriter) -> u64 {
        let mut missing = Vec::new();
        for &key in keys {
            match pool.find(&self.device, &self.artifact, key) {
                Some(share) => self.hold(key, share, writer),
                None => missing.push(key),
            }
        }
        TextureWriter::bytes(&self.device, &self.artifact.images, &missing)
    }

    /// Takes a share, or else memory, for each of these that it lacks. `writer` is to fill them.
    pub fn want(&mut self, pool: &mut TexturePool, keys: &[TextureKey], writer: &mut TextureWriter) -> Result<()> {
        for &key in keys {
            if !self.shares.contains_key(&key) {
                self.hold(key, pool.find_or_add(&self.device, &self.artifact, key)?, writer);
            }
        }
        Ok(())
    }

    /// Makes a texture now, or shares one.
    pub fn add(&mut self, gpu: &mut Gpu, pool: &mut TexturePool, key: TextureKey) -> Result<()> {
        let share = pool.find_or_add(&self.device, &self.artifact, key)?;
        let mut writer = TextureWriter::default();
        writer.add(key, share.texture());
        writer.finish(gpu, &self.device, &self.artifact.images)?;
        self.shares.insert(key, share);
        Ok(())
    }

    fn hold(&mut self, key: TextureKey, share: Share, writer: &mut TextureWriter) {
        writer.add(key, share.texture());
        self.shares.insert(key, share);
    }
}
