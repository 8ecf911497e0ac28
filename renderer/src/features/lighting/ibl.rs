//! An environment on the device, with the levels that `environment.glsl` lays out.

use std::{f32::consts::TAU, sync::Arc};

use dapple_rhi::{Access::Write, Buffer, Category, Device, Queue};
use dapple_shaders::{
    Program,
    limits::{BLURRED_LEVELS, ENVIRONMENT_COARSEST, PIXEL_TILE},
    shared::{EnvironmentMap, PrefilterPass},
};

use crate::{Environment, Result, gpu::Pipelines, resident::models::step_bytes, types::environment::Panorama};

const TEXEL_BYTES: u64 = 8;

/// It never changes once it is made, so passes need not declare it.
pub(crate) struct ResidentEnvironment {
    panorama: Arc<Panorama>,
    texels: Buffer,
}

impl ResidentEnvironment {
    /// For a panorama of this width.
    pub fn bytes(width: u32) -> u64 {
        bytes_before(finest_step(width) + 1) + bytes_before(BLURRED_LEVELS)
    }

    pub fn new(device: &Device, queue: &mut Queue, pipelines: &mut Pipelines, source: &Environment) -> Result<Self> {
        let finest = finest_step(source.panorama.width);
        let bytes = Self::bytes(source.panorama.width);
        let made = Self {
            panorama: source.panorama.clone(),
            texels: device.buffer("environment", Category::Textures, bytes)?,
        };
        let (writes, step) = ([Write(&made.texels)], step_bytes(device) as usize);
        let pieces = bytemuck::cast_slice::<_, u8>(&made.panorama.texels).chunks(step);
        for (offset, piece) in (bytes_before(finest)..).step_by(step).zip(pieces) {
            let mut encoder = queue.begin()?;
            encoder.transfer("upload environment", &writes).upload(&made.texels, offset, piece);
            encoder.submit()?;
        }

        let (map, mut encoder) = (EnvironmentMap { turn: 0.0, ..made.record(source) }, queue.begin()?);
        for (step, blurs) in (0..finest).rev().map(|step| (step, 0)).chain((0..BLURRED_LEVELS).map(|step| (step, 1))) {
            let tiles = (ENVIRONMENT_COARSEST << step.min(finest)) / PIXEL_TILE;
            let mut pass = encoder.compute("prefilter", &writes);
            pass.bind(pipelines.compute(Program::PREFILTER, &[])?, &[]);
            pass.push(&PrefilterPass { map, step, blurs });
            pass.dispatch([tiles, tiles / 2, 1]);
        }
        encoder.submit()?;
        Ok(made)
    }

    pub fn holds(&self, environment: &Environment) -> bool {
        Arc::ptr_eq(&self.panorama, &environment.panorama)
    }

    pub fn record(&self, environment: &Environment) -> EnvironmentMap {
        EnvironmentMap {
            texels: self.texels.address().into(),
            finest: finest_step(self.panorama.width),
            scale: (self.panorama.scale * environment.intensity).min(1e30),
            turn: (environment.rotation / TAU).fract(),
            is_visible: environment.visible.into(),
        }
    }
}

fn finest_step(width: u32) -> u32 {
    (width / ENVIRONMENT_COARSEST).ilog2()
}

fn bytes_before(step: u32) -> u64 {
    (0..step).map(|step| u64::from(ENVIRONMENT_COARSEST << step).pow(2) / 2 * TEXEL_BYTES).sum()
}
