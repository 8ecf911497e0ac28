//! A candidate: a model's memory, admitted and taken at once, and then filled a step at a time.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::{Device, Queue};

use super::{
    geometry::{GeometryWriter, ModelGeometry},
    rig::{PackedRig, ResidentRig, RigWriter},
};
use crate::{
    Artifact, Result,
    gpu::Pipelines,
    resident::textures::{ModelTextures, TextureKey, TextureWriter},
};

/// The most that one submit uploads, which bounds staging and scratch memory.
const SUBMIT_BYTES: u64 = 16 << 20;
/// The least, however tight the budget.
const SMALLEST_SUBMIT_BYTES: u64 = 64 << 10;

/// A model on the device. It never changes once its upload is submitted, so passes need not declare it.
pub(crate) struct ResidentModel {
    /// Charges what it makes to this model.
    pub(crate) device: Device,
    pub(crate) geometry: ModelGeometry,
    pub(crate) rig: Option<ResidentRig>,
    pub(crate) textures: ModelTextures,
}

pub(crate) struct Upload {
    device: Device,
    asset: u64,
    artifact: Artifact,
    geometry: GeometryWriter,
    rig: Option<RigWriter>,
    textures: TextureWriter,
}

impl Upload {
    pub(crate) fn begin(device: &Device, name: &str, artifact: &Artifact, keys: &[TextureKey]) -> Result<Self> {
        static ASSETS: AtomicU64 = AtomicU64::new(1);
        let asset = ASSETS.fetch_add(1, Ordering::Relaxed);
        let what = if name.is_empty() { "a model".to_owned() } else { format!("model {name:?}") };
        let rig = PackedRig::of(artifact);
        let bytes = GeometryWriter::bytes(artifact) + TextureWriter::bytes(device, artifact, keys);
        device.admit(&what, bytes + rig.as_ref().map_or(0, PackedRig::bytes))?;

        let device = device.for_asset(asset, name);
        let mut textures = TextureWriter::default();
        let geometry = GeometryWriter::new(&device, artifact)?;
        let rig = rig.map(|rig| RigWriter::new(&device, artifact, rig, &geometry)).transpose()?;
        textures.want(&device, artifact, keys)?;
        device.set_candidate(asset, true);
        Ok(Self { geometry, rig, textures, artifact: artifact.clone(), device, asset })
    }

    /// Adds whichever of these textures it lacks.
    pub(crate) fn want(&mut self, keys: &[TextureKey]) -> Result<()> {
        self.textures.want(&self.device, &self.artifact, keys)
    }

    /// Uploads up to `bytes`, less what it spends, and returns whether that was all. After an error it is of no use.
    pub(crate) fn advance(&mut self, queue: &mut Queue, pipelines: &mut Pipelines, bytes: &mut u64) -> Result<bool> {
        while *bytes > 0 && !self.is_done() {
            let step = step_bytes(&self.device).min(*bytes);
            let mut left = step;
            let mut encoder = queue.begin()?;
            self.geometry.write(&mut encoder, &self.artifact, &mut left);
            self.rig.iter_mut().for_each(|rig| rig.write(&mut encoder, &mut left));
            self.textures.write(&self.device, &mut encoder, pipelines, &self.artifact, &mut left)?;
            encoder.submit()?;
            *bytes -= step - left;
        }
        Ok(self.is_done())
    }

    fn is_done(&self) -> bool {
        self.geometry.is_done() && self.rig.iter().all(RigWriter::is_done) && self.textures.is_done()
    }

    pub(crate) fn accept(self) -> ResidentModel {
        self.device.set_candidate(self.asset, false);
        ResidentModel {
            device: self.device,
            geometry: self.geometry.finish(),
            rig: self.rig.map(RigWriter::finish),
            textures: self.textures.finish(),
        }
    }
}

impl ResidentModel {
    /// Makes whichever of these textures it lacks: all of them, or none.
    pub(crate) fn add_textures(
        &mut self,
        queue: &mut Queue,
        pipelines: &mut Pipelines,
        artifact: &Artifact,
        keys: &[TextureKey],
    ) -> Result<()> {
        let missing: Vec<_> = keys.iter().copied().filter(|key| !self.textures.contains_key(key)).collect();
        let mut writer = TextureWriter::default();
        writer.want(&self.device, artifact, &missing)?;
        while !writer.is_done() {
            let mut encoder = queue.begin()?;
            writer.write(&self.device, &mut encoder, pipelines, artifact, &mut step_bytes(&self.device))?;
            encoder.submit()?;
        }
        self.textures.extend(writer.finish());
        Ok(())
    }
}

/// A step's staging and scratch come to about five times what it uploads.
pub(crate) fn step_bytes(device: &Device) -> u64 {
    (device.available_bytes() / 8).clamp(SMALLEST_SUBMIT_BYTES, SUBMIT_BYTES)
}
