//! Image-based lighting: an environment on the device, with the plain and the prefiltered levels that shading reads.

use std::{
    f32::consts::TAU,
    sync::{Arc, Weak},
};

use bytemuck::cast_slice;
use dapple_rhi::{Access::Write, Category};
use dapple_shaders::{
    Program,
    limits::{BLURRED_LEVELS, ENVIRONMENT_COARSEST, PIXEL_TILE},
    shared::{EnvironmentMap, PrefilterPass},
};

use crate::{
    Environment, Result, View,
    gpu::{Gpu, StaticBuffer, step_bytes},
    types::environment::{Levels, Panorama},
};

/// Lets views of one panorama share it. It lives for as long as one of them holds it.
#[derive(Default)]
pub(crate) struct Environments(Vec<Weak<ResidentEnvironment>>);

pub(crate) struct ResidentEnvironment {
    panorama: Arc<Panorama>,
    texels: StaticBuffer,
}

impl Environments {
    /// Makes `held` the environment of this view.
    pub fn hold(&mut self, gpu: &mut Gpu, view: &View, held: &mut Option<Arc<ResidentEnvironment>>) -> Result<()> {
        let is_wanted = |resident: &Arc<ResidentEnvironment>| {
            view.environment.as_ref().is_some_and(|wanted| Arc::ptr_eq(&resident.panorama, &wanted.panorama))
        };
        // The old one goes first, so that the two are never held together.
        *held = held.take().filter(is_wanted).or_else(|| self.0.iter().filter_map(Weak::upgrade).find(is_wanted));
        if let Some(wanted) = view.environment.as_ref().filter(|_| held.is_none()) {
            let made = held.insert(Arc::new(ResidentEnvironment::new(gpu, wanted)?));
            self.0.retain(|other| other.strong_count() > 0);
            self.0.push(Arc::downgrade(made));
        }
        Ok(())
    }
}

impl ResidentEnvironment {
    fn new(gpu: &mut Gpu, source: &Environment) -> Result<Self> {
        let levels = Levels::of_width(source.panorama.width);
        let texels = StaticBuffer::new(&gpu.device, "environment", Category::Textures, levels.bytes())?;
        let made = Self { panorama: source.panorama.clone(), texels };
        let buffer = made.texels.to_fill();

        let step = step_bytes(&gpu.device) as usize;
        let pieces = cast_slice::<_, u8>(&made.panorama.texels).chunks(step);
        for (offset, piece) in (levels.finest_offset()..).step_by(step).zip(pieces) {
            let mut encoder = gpu.queue.begin()?;
            encoder.transfer("upload environment", &[Write(buffer)]).upload(buffer, offset, piece);
            encoder.submit()?;
        }

        let mut commands = gpu.begin()?;
        let plain = (0..levels.finest).rev().map(|step| (step, false));
        for (step, blurs) in plain.chain((0..BLURRED_LEVELS).map(|step| (step, true))) {
            let tiles = (ENVIRONMENT_COARSEST << step.min(levels.finest)) / PIXEL_TILE;
            let mut pass = commands.pass("prefilter");
            let map = EnvironmentMap { texels: pass.write(buffer), turn: 0.0, ..made.record(source) };
            let push = PrefilterPass { map, step, blurs: blurs.into() };
            pass.dispatch(Program::PREFILTER, &[], &push, [tiles, tiles / 2, 1])?;
        }
        commands.submit()?;
        Ok(made)
    }

    pub(super) fn record(&self, environment: &Environment) -> EnvironmentMap {
        EnvironmentMap {
            texels: self.texels.address().into(),
            finest: Levels::of_width(self.panorama.width).finest,
            scale: (self.panorama.scale * environment.intensity).min(1e30),
            turn: (environment.rotation / TAU).fract(),
            is_visible: environment.visible.into(),
        }
    }
}
