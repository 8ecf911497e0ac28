//! Pipelines, each made when it is first needed.

use std::collections::{HashMap, hash_map::Entry};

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
}

impl Pipelines {
    pub fn new(device: &Device) -> Result<Self> {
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
            bundle: Bundle::built_in(),
            variant: Variant { int64_atomics: features.int64_atomics, descriptor_indexing: partial },
            compute: HashMap::new(),
            raster: HashMap::new(),
        })
    }

    pub fn compute(&mut self, program: Program, constants: &[u32]) -> Result<&ComputePipeline> {
        Ok(match self.compute.entry((program, key(constants))) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(place) => {
                let sets: &[&SetLayout] = match program {
                    Program::RasterClusters | Program::RasterTiles => &[&self.texture_layout],
                    Program::Shade => &[&self.texture_layout, &self.target_layout],
                    Program::Finish => &[&self.target_layout],
                    _ => &[],
                };
                let name = &format!("{} {constants:?}", program.source());
                let shader = Shader { spirv: self.bundle.spirv(program, self.variant), constants };
                place.insert(self.device.compute_pipeline(&ComputeDesc { name, shader, sets })?)
            }
        })
    }

    pub fn fixed_function(&mut self, constants: &[u32]) -> Result<&RasterPipeline> {
        Ok(match self.raster.entry(key(constants)) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(place) => {
                let shader = |program| Shader { spirv: self.bundle.spirv(program, self.variant), constants };
                place.insert(self.device.raster_pipeline(&RasterDesc {
                    name: &format!("raster_fixed {constants:?}"),
                    vertex: shader(Program::RasterVertex),
                    fragment: shader(Program::RasterFragment),
                    sets: &[&self.texture_layout],
                })?)
            }
        })
    }
}

fn key(constants: &[u32]) -> Constants {
    (std::array::from_fn(|index| constants.get(index).copied().unwrap_or(0)), constants.len())
}
