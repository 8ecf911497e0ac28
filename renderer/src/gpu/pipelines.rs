//! Pipelines, each made when it is first needed.

use std::collections::HashMap;

use dapple_rhi::{
    Binding, BindingKind, ComputeDesc, ComputePipeline, Device, RasterDesc, RasterPipeline, SetLayout, Shader,
};
use dapple_shaders::{
    Bundle, Program, Variant,
    limits::{TABLE_IMAGES, TABLE_SAMPLERS},
    shared::MAP_COUNT,
};

use crate::Result;

/// Specialisation constants, and how many of them are given.
type Constants = ([u32; 8], usize);

pub(crate) struct Pipelines {
    /// A texture table.
    pub texture_layout: SetLayout,
    /// A view's colour and its finished picture.
    pub target_layout: SetLayout,
    device: Device,
    bundle: Bundle,
    variant: Variant,
    compute: HashMap<(Program, Constants), ComputePipeline>,
    raster: HashMap<Constants, RasterPipeline>,
    unsaved: bool,
}

impl Pipelines {
    pub fn new(device: &Device, bundle: &Bundle) -> Result<Self> {
        let features = device.info().features;
        let partial = features.descriptor_indexing;
        let (images, samplers) = if partial { (TABLE_IMAGES, TABLE_SAMPLERS) } else { (MAP_COUNT, MAP_COUNT + 1) };
        let storage = Binding { kind: BindingKind::StorageImage, count: 1, partial: false };
        Ok(Self {
            texture_layout: device.set_layout(&[
                Binding { kind: BindingKind::SampledImage, count: images, partial },
                Binding { kind: BindingKind::Sampler, count: samplers, partial },
            ])?,
            target_layout: device.set_layout(&[storage, storage])?,
            device: device.clone(),
            bundle: bundle.clone(),
            variant: Variant { int64_atomics: features.int64_atomics, descriptor_indexing: partial },
            compute: HashMap::new(),
            raster: HashMap::new(),
            unsaved: false,
        })
    }

    pub fn compute(&mut self, program: Program, constants: &[u32]) -> Result<&ComputePipeline> {
        let key = (program, key(constants));
        if !self.compute.contains_key(&key) {
            self.compute.extend([(key, self.make_compute(&self.bundle, key)?)]);
            self.unsaved = true;
        }
        Ok(&self.compute[&key])
    }

    pub fn fixed_function(&mut self, constants: &[u32]) -> Result<&RasterPipeline> {
        let key = key(constants);
        if !self.raster.contains_key(&key) {
            self.raster.extend([(key, self.make_raster(&self.bundle, key)?)]);
            self.unsaved = true;
        }
        Ok(&self.raster[&key])
    }

    /// Saves the pipeline cache if it has grown. A lost device cannot be asked for it, and recovery needs it most.
    pub fn save_new(&mut self) {
        if std::mem::take(&mut self.unsaved) {
            self.device.save_pipeline_cache();
        }
    }

    /// Remakes every pipeline whose shader has changed, and then swaps them all. A changed shader that is not in use
    /// yet is tried too, so that the driver refuses it now and not in some later frame.
    pub fn replace(&mut self, bundle: &Bundle) -> Result<()> {
        let has_changed =
            |&program: &Program| bundle.spirv(program, self.variant) != self.bundle.spirv(program, self.variant);
        let (mut compute, mut raster) = (HashMap::new(), HashMap::new());
        for program in Program::ALL.iter().copied().filter(has_changed) {
            if matches!(program, Program::RasterVertex | Program::RasterFragment) {
                for constants in or_defaults(self.raster.keys().copied()) {
                    raster.insert(constants, self.make_raster(bundle, constants)?);
                }
            } else {
                for constants in or_defaults(self.compute.keys().filter(|key| key.0 == program).map(|key| key.1)) {
                    compute.insert((program, constants), self.make_compute(bundle, (program, constants))?);
                }
            }
        }
        self.compute.extend(compute);
        self.raster.extend(raster);
        (self.bundle, self.unsaved) = (bundle.clone(), true);
        Ok(())
    }

    fn make_compute(
        &self,
        bundle: &Bundle,
        (program, (values, count)): (Program, Constants),
    ) -> Result<ComputePipeline> {
        let sets: &[&SetLayout] = match program {
            Program::RasterClusters | Program::RasterTiles => &[&self.texture_layout],
            Program::Shade => &[&self.texture_layout, &self.target_layout],
            Program::Finish => &[&self.target_layout],
            _ => &[],
        };
        let shader = Shader { spirv: bundle.spirv(program, self.variant), constants: &values[..count] };
        let name = &format!("{} {:?}", program.source(), shader.constants);
        Ok(self.device.compute_pipeline(&ComputeDesc { name, shader, sets })?)
    }

    fn make_raster(&self, bundle: &Bundle, (values, count): Constants) -> Result<RasterPipeline> {
        let constants = &values[..count];
        let shader = |program| Shader { spirv: bundle.spirv(program, self.variant), constants };
        Ok(self.device.raster_pipeline(&RasterDesc {
            name: &format!("raster_fixed {constants:?}"),
            vertex: shader(Program::RasterVertex),
            fragment: shader(Program::RasterFragment),
            sets: &[&self.texture_layout],
        })?)
    }
}

fn or_defaults(in_use: impl Iterator<Item = Constants>) -> Vec<Constants> {
    let in_use: Vec<_> = in_use.collect();
    if in_use.is_empty() { vec![key(&[])] } else { in_use }
}

fn key(constants: &[u32]) -> Constants {
    (std::array::from_fn(|index| constants.get(index).copied().unwrap_or(0)), constants.len())
}
