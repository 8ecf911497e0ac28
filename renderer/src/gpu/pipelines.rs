//! Pipelines, each made when it is first needed.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use dapple_rhi::{
    Binding, BindingKind, Blend, ComputeDesc, ComputePipeline, Device, Outputs, RasterDesc, RasterPipeline, SetLayout,
    Shader, vk,
};
use dapple_shaders::{
    Bundle, Program, SetKind, Variant,
    limits::{OIT_LAYERS, TABLE_IMAGES, TABLE_SAMPLERS, TEXTURE_SLOTS},
    shared::MAP_COUNT,
};
use foldhash::{HashMap, HashSet};

use crate::{MaterialShader, Result, resident::materials::CustomBin};

/// A program with its specialisation constants. A vertex shader stands for its raster pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    program: Program,
    values: [u32; 4],
    count: usize,
    /// The identity of the custom material whose copy of the program it uses.
    material: Option<u64>,
}

impl PipelineKey {
    pub fn new<const COUNT: usize>(program: Program, constants: &[u32; COUNT]) -> Self {
        const { assert!(COUNT <= 4) };
        Self {
            program,
            values: std::array::from_fn(|index| constants.get(index).copied().unwrap_or(0)),
            count: COUNT,
            material: None,
        }
    }

    pub fn of(self, custom: Option<&CustomBin>) -> Self {
        Self { material: custom.map(|bin| bin.shader.identity()), ..self }
    }
}

enum Made {
    Compute(ComputePipeline),
    Raster(RasterPipeline),
}

pub(crate) struct Pipelines {
    /// A texture table.
    pub texture_layout: SetLayout,
    /// A view's colour and its finished picture.
    pub target_layout: SetLayout,
    /// A custom material's textures.
    pub slot_layout: SetLayout,
    /// The opaque phase's colour, to sample.
    pub opaque_layout: SetLayout,
    materials: HashMap<u64, MaterialShader>,
    device: Device,
    bundle: Bundle,
    variant: Variant,
    compute: HashMap<PipelineKey, ComputePipeline>,
    raster: HashMap<PipelineKey, RasterPipeline>,
    unsaved: bool,
}

impl Pipelines {
    pub fn new(device: &Device, bundle: &Bundle) -> Result<Self> {
        let features = device.info().features;
        let partial = features.descriptor_indexing;
        let (images, samplers) = if partial { (TABLE_IMAGES, TABLE_SAMPLERS) } else { (MAP_COUNT, MAP_COUNT + 1) };
        let storage = Binding::new(BindingKind::StorageImage);
        let sampled = |count| {
            device.set_layout(
                &[BindingKind::SampledImage, BindingKind::Sampler].map(|kind| Binding::new(kind).with_count(count)),
            )
        };
        Ok(Self {
            texture_layout: device.set_layout(&[
                Binding::new(BindingKind::SampledImage).with_count(images).with_partial(partial),
                Binding::new(BindingKind::Sampler).with_count(samplers).with_partial(partial),
            ])?,
            target_layout: device.set_layout(&[storage, storage])?,
            slot_layout: sampled(TEXTURE_SLOTS)?,
            opaque_layout: sampled(1)?,
            materials: HashMap::default(),
            device: device.clone(),
            bundle: bundle.clone(),
            variant: Variant { int64_atomics: features.int64_atomics, descriptor_indexing: partial },
            compute: HashMap::default(),
            raster: HashMap::default(),
            unsaved: false,
        })
    }

    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    pub fn compute<const COUNT: usize>(
        &mut self,
        program: Program,
        constants: &[u32; COUNT],
    ) -> Result<&ComputePipeline> {
        self.compute_for(PipelineKey::new(program, constants))
    }

    pub fn compute_for(&mut self, key: PipelineKey) -> Result<&ComputePipeline> {
        self.prepare([key])?;
        Ok(&self.compute[&key])
    }

    pub fn raster_for(&mut self, key: PipelineKey) -> Result<&RasterPipeline> {
        self.prepare([key])?;
        Ok(&self.raster[&key])
    }

    /// Takes the custom materials that keys may name, and retires the pipelines of any others.
    pub fn retain_materials<'a>(&mut self, shaders: impl Iterator<Item = &'a MaterialShader>) {
        self.materials = shaders.map(|shader| (shader.identity(), shader.clone())).collect();
        let is_wanted = |key: &PipelineKey| key.material.is_none_or(|it| self.materials.contains_key(&it));
        self.compute.retain(|key, _| is_wanted(key));
        self.raster.retain(|key, _| is_wanted(key));
    }

    /// Makes whichever of these it lacks.
    pub fn prepare(&mut self, keys: impl IntoIterator<Item = PipelineKey>) -> Result<()> {
        let mut seen = HashSet::default();
        let is_missing = |key: &PipelineKey| !self.compute.contains_key(key) && !self.raster.contains_key(key);
        let missing: Vec<_> = keys.into_iter().filter(|key| is_missing(key) && seen.insert(*key)).collect();
        if !missing.is_empty() {
            self.keep(self.make_all(&self.bundle, &missing)?);
        }
        Ok(())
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
        let mut keys = HashSet::default();
        for program in Program::all().filter(|program| !program.is_for_a_pass()) {
            if bundle.spirv(program, self.variant) != self.bundle.spirv(program, self.variant) {
                keys.extend(self.in_use_or_plain(program, |_| true));
            }
        }
        self.keep(self.make_all(bundle, &Vec::from_iter(keys))?);
        self.bundle = bundle.clone();
        Ok(())
    }

    /// Makes the pipelines that a custom material's new shader will need where `old` is in use, and one for each of its
    /// other programs: all of them, or none.
    pub fn try_material(&mut self, old: &MaterialShader, new: &MaterialShader) -> Result<()> {
        let programs = Program::all().filter(|&program| new.spirv(program, self.variant).is_some());
        let keys = programs.flat_map(|program| self.in_use_or_plain(program, |of| of == Some(old.identity())));
        let keys: Vec<_> = keys.map(|key| PipelineKey { material: Some(new.identity()), ..key }).collect();
        let is_new = self.materials.insert(new.identity(), new.clone()).is_none();
        let made = self.prepare(keys);
        if made.is_err() && is_new {
            self.materials.remove(&new.identity());
        }
        made
    }

    /// The pipelines that have this program, of the materials that are asked for; or else one with no constants.
    fn in_use_or_plain(&self, program: Program, is_asked_for: impl Fn(Option<u64>) -> bool) -> Vec<PipelineKey> {
        let program = match program {
            Program::RASTER_FIXED_FRAGMENT => Program::RASTER_FIXED,
            Program::OIT_FRAGMENT => Program::OIT,
            other => other,
        };
        let all = self.compute.keys().chain(self.raster.keys()).copied();
        let in_use: Vec<_> = all.filter(|key| key.program == program && is_asked_for(key.material)).collect();
        if in_use.is_empty() { vec![PipelineKey::new(program, &[])] } else { in_use }
    }

    fn keep(&mut self, made: Vec<(PipelineKey, Made)>) {
        for (key, pipeline) in made {
            match pipeline {
                Made::Compute(pipeline) => drop(self.compute.insert(key, pipeline)),
                Made::Raster(pipeline) => drop(self.raster.insert(key, pipeline)),
            }
        }
        self.unsaved = true;
    }

    /// On every core, since a driver with nothing cached takes a few tenths of a second for each.
    fn make_all(&self, bundle: &Bundle, keys: &[PipelineKey]) -> Result<Vec<(PipelineKey, Made)>> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<_>> {
            let taken = std::iter::from_fn(|| keys.get(next.fetch_add(1, Ordering::Relaxed)));
            taken.map(|&key| Ok((key, self.make(bundle, key)?))).collect()
        };
        let threads = keys.len().min(thread::available_parallelism().map_or(1, usize::from));
        thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            let others: Vec<_> =
                (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            let mut shares = vec![work()];
            shares.extend(others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))));
            Ok(shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    fn make(&self, bundle: &Bundle, PipelineKey { program, values, count, material }: PipelineKey) -> Result<Made> {
        let constants = &values[..count];
        let material = material.and_then(|identity| self.materials.get(&identity));
        let name = &format!("{} {constants:?} {}", program.source(), material.map_or("", MaterialShader::name));
        let own = |program| material.and_then(|material| material.spirv(program, self.variant));
        let shader = |program| {
            Shader::new(own(program).unwrap_or_else(|| bundle.spirv(program, self.variant))).with_constants(constants)
        };
        let layout = |kind: &SetKind| match kind {
            SetKind::TextureTable => &self.texture_layout,
            SetKind::StorageImages => &self.target_layout,
            SetKind::SampledImage => &self.opaque_layout,
        };
        let sets: Vec<_> = program.sets().iter().map(layout).chain(material.map(|_| &self.slot_layout)).collect();
        let sets = &sets[..];
        Ok(if program == Program::OIT {
            let (vertex, fragment) = (shader(program), shader(Program::OIT_FRAGMENT));
            let outputs = Outputs::colors(OIT_LAYERS as usize + 1, vk::Format::R16G16B16A16_SFLOAT, Blend::Over);
            Made::Raster(self.device.raster_pipeline_into(&RasterDesc::new(name, vertex, fragment, sets), outputs)?)
        } else if program == Program::RASTER_FIXED {
            let (vertex, fragment) = (shader(program), shader(Program::RASTER_FIXED_FRAGMENT));
            Made::Raster(self.device.raster_pipeline(&RasterDesc::new(name, vertex, fragment, sets))?)
        } else {
            Made::Compute(self.device.compute_pipeline(&ComputeDesc::new(name, shader(program), sets))?)
        })
    }
}
