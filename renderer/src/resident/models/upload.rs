//! An upload: a model's memory, admitted and taken at once, and then filled a step at a time.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::Device;

use super::{
    ResidentModel,
    geometry::GeometryWriter,
    rig::{PackedRig, RigWriter},
};
use crate::{
    Artifact, Result,
    gpu::Gpu,
    resident::textures::{TextureKey, TextureWriter},
};

/// The most that one submit uploads, which bounds staging and scratch memory.
const SUBMIT_BYTES: u64 = 16 << 20;
/// The least, however tight the budget.
const SMALLEST_SUBMIT_BYTES: u64 = 64 << 10;

pub(crate) struct Upload {
    device: Device,
    asset: u64,
    artifact: Artifact,
    geometry: GeometryWriter,
    rig: Option<RigWriter>,
    textures: TextureWriter,
}

impl Upload {
    pub fn begin(device: &Device, name: &str, artifact: &Artifact, keys: &[TextureKey]) -> Result<Self> {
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

    /// All in one call.
    pub fn whole(gpu: &mut Gpu, name: &str, artifact: &Artifact, keys: &[TextureKey]) -> Result<ResidentModel> {
        let mut upload = Self::begin(&gpu.device, name, artifact, keys)?;
        upload.advance(gpu, &mut { u64::MAX })?;
        Ok(upload.accept())
    }

    /// Adds whichever of these textures it lacks.
    pub fn want(&mut self, keys: &[TextureKey]) -> Result<()> {
        self.textures.want(&self.device, &self.artifact, keys)
    }

    /// Uploads up to `bytes`, less what it spends, and returns whether that was all. After an error it is of no use.
    pub fn advance(&mut self, gpu: &mut Gpu, bytes: &mut u64) -> Result<bool> {
        while *bytes > 0 && !self.is_done() {
            let step = step_bytes(&self.device).min(*bytes);
            let mut left = step;
            let mut commands = gpu.begin()?;
            self.geometry.write(&mut commands.encoder, &self.artifact, &mut left);
            self.rig.iter_mut().for_each(|rig| rig.write(&mut commands.encoder, &mut left));
            self.textures.write(&self.device, &mut commands, &self.artifact, &mut left)?;
            commands.submit()?;
            *bytes -= step - left;
        }
        Ok(self.is_done())
    }

    fn is_done(&self) -> bool {
        self.geometry.is_done() && self.rig.iter().all(RigWriter::is_done) && self.textures.is_done()
    }

    pub fn accept(self) -> ResidentModel {
        self.device.set_candidate(self.asset, false);
        ResidentModel {
            device: self.device,
            asset: self.asset,
            geometry: self.geometry.finish(),
            rig: self.rig.map(RigWriter::finish),
            textures: self.textures.finish(),
        }
    }
}

/// A step's staging and scratch come to about five times what it uploads.
pub(crate) fn step_bytes(device: &Device) -> u64 {
    (device.available_bytes() / 8).clamp(SMALLEST_SUBMIT_BYTES, SUBMIT_BYTES)
}
