//! The textures that one model's images have become.

use std::sync::Arc;

use dapple_compiler::Contents;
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
    /// Those whose levels its artifact has in pages. They last as long as it does.
    streamed: HashMap<TextureKey, Arc<StoredTexture>>,
}

impl ModelTextures {
    pub fn new(device: &Device, artifact: &Artifact) -> Self {
        Self {
            device: device.clone(),
            artifact: artifact.clone(),
            shares: HashMap::default(),
            streamed: HashMap::default(),
        }
    }

    pub fn get(&self, key: TextureKey) -> Option<&StoredTexture> {
        self.shares.get(&key).map(Share::texture).or_else(|| self.streamed.get(&key)).map(|texture| &**texture)
    }

    pub fn add_streamed(&mut self, key: TextureKey, texture: &Arc<StoredTexture>) {
        self.streamed.insert(key, Arc::clone(texture));
    }

    pub fn is_paged(&self, key: TextureKey) -> bool {
        self.artifact.images[key.image as usize].paged.is_some()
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
            if self.is_paged(key) {
                continue;
            }
            match pool.find(&self.device, &self.artifact, key) {
                Some(share) => self.hold(key, share, writer),
                None => missing.push(key),
            }
        }
        TextureWriter::bytes(&self.device, &self.artifact.images, &missing)
    }

    /// Takes a share, or else memory, for each of these that it lacks, unless its image is paged. `writer` is to fill them.
    pub fn want(&mut self, pool: &mut TexturePool, keys: &[TextureKey], writer: &mut TextureWriter) -> Result<()> {
        for &key in keys {
            if !self.shares.contains_key(&key) && !self.is_paged(key) {
                self.hold(key, pool.find_or_add(&self.device, &self.artifact, key)?, writer);
            }
        }
        Ok(())
    }

    /// Makes a texture now, or shares one. A paged image in a role that its artifact has not stored is read, and kept whole.
    pub fn add(&mut self, gpu: &mut Gpu, pool: &mut TexturePool, key: TextureKey) -> Result<()> {
        let (mut artifact, mut source) = (self.artifact.clone(), key);
        if self.is_paged(key) {
            let mut contents = Contents::default();
            contents.images.push(artifact.whole_image(key.image as usize)?.into_owned());
            (artifact, source.image) = (Artifact::new(contents)?, 0);
        }
        let share = pool.find_or_add(&self.device, &artifact, source)?;
        let mut writer = TextureWriter::default();
        writer.add(source, share.texture());
        writer.finish(gpu, &self.device, &artifact.images)?;
        self.shares.insert(key, share);
        Ok(())
    }

    fn hold(&mut self, key: TextureKey, share: Share, writer: &mut TextureWriter) {
        writer.add(key, share.texture());
        self.shares.insert(key, share);
    }
}
