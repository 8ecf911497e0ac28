//! An upload: a model's memory, admitted and taken at once, and then filled a step at a time.

use dapple_rhi::Device;

use super::{
    ResidentModel,
    geometry::{GeometryWriter, ModelGeometry},
    rig::{PackedRig, RigWriter},
    streams::StreamSet,
};
use crate::{
    Artifact, Result,
    gpu::{Gpu, new_asset, step_bytes},
    resident::{
        streaming::{ModelStreams, Streaming},
        textures::{ModelTextures, TextureKey, TexturePool, TextureWriter},
    },
    scene::Model,
};

pub(crate) struct Upload {
    device: Device,
    asset: u64,
    artifact: Artifact,
    geometry: GeometryWriter,
    rig: Option<RigWriter>,
    textures: ModelTextures,
    texture_writer: TextureWriter,
    streams: Option<ModelStreams>,
}

/// A model that is ready to be swapped in.
pub(crate) struct Uploaded {
    pub model: ResidentModel,
    /// If it is paged.
    pub streams: Option<ModelStreams>,
}

impl Upload {
    pub fn begin(
        device: &Device,
        pool: &mut TexturePool,
        streaming: &Streaming,
        name: &str,
        artifact: &Artifact,
        keys: &[TextureKey],
    ) -> Result<Self> {
        let asset = new_asset();
        let device = device.for_asset(asset, name);
        let mut textures = ModelTextures::new(&device, artifact);
        let mut texture_writer = TextureWriter::default();
        let what = if name.is_empty() { "a model".to_owned() } else { format!("model {name:?}") };
        let rig = Some(artifact).filter(|it| !it.animations.is_empty()).and_then(PackedRig::of);
        let bytes = GeometryWriter::bytes(artifact, StreamSet::Drawn) + textures.share(pool, keys, &mut texture_writer);
        device.admit(&what, bytes + rig.as_ref().map_or(0, |rig| rig.bytes(artifact)))?;

        let geometry = GeometryWriter::new(&device, artifact, StreamSet::Drawn)?;
        let rig = rig.map(|rig| RigWriter::new(&device, artifact, rig, &geometry.homes)).transpose()?;
        textures.want(pool, keys, &mut texture_writer)?;
        let streams = artifact
            .is_paged()
            .then(|| ModelStreams::new(streaming, &device, artifact, geometry.page_tables(artifact), &mut textures));
        let streams = streams.transpose()?;
        device.set_candidate(asset, true);
        Ok(Self { streams, geometry, rig, textures, texture_writer, artifact: artifact.clone(), device, asset })
    }

    /// All in one call.
    pub fn whole(
        gpu: &mut Gpu,
        pool: &mut TexturePool,
        streaming: &Streaming,
        name: &str,
        artifact: &Artifact,
        keys: &[TextureKey],
    ) -> Result<Uploaded> {
        let mut upload = Self::begin(&gpu.device, pool, streaming, name, artifact, keys)?;
        upload.advance(gpu, &mut { u64::MAX })?;
        upload.accept(gpu, pool, keys)
    }

    /// Adds whichever of these textures it lacks.
    pub fn want(&mut self, pool: &mut TexturePool, keys: &[TextureKey]) -> Result<()> {
        self.textures.want(pool, keys, &mut self.texture_writer)
    }

    /// Uploads up to `bytes`, less what it spends, and returns whether that was all. After an error it is of no use.
    pub fn advance(&mut self, gpu: &mut Gpu, bytes: &mut u64) -> Result<bool> {
        while *bytes > 0 && !self.is_done() {
            let step = step_bytes(&self.device).min(*bytes);
            let mut left = step;
            let mut commands = gpu.begin()?;
            self.geometry.write(&mut commands.encoder, &self.artifact, &mut left);
            self.rig.iter_mut().for_each(|rig| rig.write(&mut commands.encoder, &self.artifact, &mut left));
            self.texture_writer.write(&self.device, &mut commands, &self.artifact.images, &mut left)?;
            commands.submit()?;
            self.texture_writer.commit();
            self.streams.iter_mut().try_for_each(|streams| streams.upload_tails(gpu, &mut left))?;
            *bytes -= step - left;
        }
        Ok(self.is_done())
    }

    fn is_done(&self) -> bool {
        self.geometry.is_done()
            && self.rig.iter().all(RigWriter::is_done)
            && self.texture_writer.is_done()
            && self.streams.iter().all(ModelStreams::is_uploaded)
    }

    /// First makes whichever of these textures a paged artifact has not stored.
    pub fn accept(mut self, gpu: &mut Gpu, pool: &mut TexturePool, keys: &[TextureKey]) -> Result<Uploaded> {
        for &key in keys {
            if self.textures.get(key).is_none() {
                self.textures.add(gpu, pool, key)?;
            }
        }
        self.device.set_candidate(self.asset, false);
        let model = ResidentModel {
            asset: self.asset,
            geometry: ModelGeometry::new(&self.device, &self.artifact, self.geometry.homes),
            rig: self.rig.map(RigWriter::finish),
            textures: self.textures,
        };
        Ok(Uploaded { model, streams: self.streams })
    }
}

impl ResidentModel {
    /// A model without clips may never be posed, so it gets its rig only when a host first does that.
    pub fn add_rig(&mut self, gpu: &mut Gpu, model: &Model) -> Result<()> {
        let Some(packed) = PackedRig::of(&model.artifact) else { return Ok(()) };
        let mut writer = RigWriter::new(&self.geometry.device, &model.artifact, packed, &self.geometry.homes)?;
        while !writer.is_done() {
            let mut bytes = step_bytes(&gpu.device);
            let mut commands = gpu.begin()?;
            writer.write(&mut commands.encoder, &model.artifact, &mut bytes);
            commands.submit()?;
        }
        let rig = writer.finish();
        model.edited.keys().filter_map(|&index| rig.placed(model, index)).try_for_each(|placed| placed.upload(gpu))?;
        self.rig = Some(rig);
        Ok(())
    }
}
