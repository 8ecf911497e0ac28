//! One pipeline, from its key to the driver's object. Any thread may compile it, and only one does.

use std::{
    hash::{Hash, Hasher},
    sync::{Arc, OnceLock},
};

use dapple_rhi::{
    Binding, BindingKind, Blend, ComputeDesc, ComputePipeline, Device, Error, Outputs, RasterDesc, RasterPipeline,
    SetLayout, Shader, vk,
};
use dapple_shaders::{
    Attachments, Program, SetKind, Stage, Variant,
    limits::{TABLE_IMAGES, TABLE_SAMPLERS, TEXTURE_SLOTS},
    shared::{MAP_COUNT, PAGING_CONSTANT},
    specialised,
};

use crate::{Bundle, MaterialShader, Result};

/// A program with its specialisation constants. A vertex shader stands for its raster pipeline.
#[derive(Clone)]
pub(crate) struct PipelineKey {
    pub(super) program: Program,
    constants: [u32; PAGING_CONSTANT as usize],
    constant_count: usize,
    /// The constant after those, which follows the scene and not the pass.
    pub(super) paging: u32,
    /// The custom material whose copy of the program it uses.
    material: Option<MaterialShader>,
}

impl PipelineKey {
    /// The constants are in the order of their `constant_id`.
    pub fn new<const COUNT: usize>(program: Program, constants: [u32; COUNT]) -> Self {
        const { assert!(COUNT <= PAGING_CONSTANT as usize) };
        let constants = std::array::from_fn(|index| constants.get(index).copied().unwrap_or(0));
        Self { program, constants, constant_count: COUNT, paging: 0, material: None }
    }

    pub fn with_material(self, material: Option<&MaterialShader>) -> Self {
        Self { material: material.cloned(), ..self }
    }

    pub(super) fn material_identity(&self) -> Option<u64> {
        self.material.as_ref().map(MaterialShader::identity)
    }

    fn identity(&self) -> (Program, &[u32], u32, Option<u64>) {
        (self.program, &self.constants[..self.constant_count], self.paging, self.material_identity())
    }
}

impl From<Program> for PipelineKey {
    fn from(program: Program) -> Self {
        Self::new(program, [])
    }
}

impl PartialEq for PipelineKey {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for PipelineKey {}

impl Hash for PipelineKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// All that compiling needs of a device.
pub(super) struct Compiler {
    pub device: Device,
    pub variant: Variant,
    texture_table: SetLayout,
    storage_images: SetLayout,
    sampled_image: SetLayout,
    pub material_textures: SetLayout,
}

enum Compiled {
    Compute(ComputePipeline),
    Raster(RasterPipeline),
}

pub(super) struct Compilation {
    pub key: PipelineKey,
    bundle: Bundle,
    compiler: Arc<Compiler>,
    result: OnceLock<Result<Compiled, Error>>,
}

impl Compiler {
    pub fn new(device: &Device) -> Result<Self> {
        let features = device.info().features;
        let is_indexed = features.descriptor_indexing;
        let table_images = if is_indexed { TABLE_IMAGES } else { MAP_COUNT };
        // Without indexing there is one for each map, and one for the alpha test.
        let table_samplers = if is_indexed { TABLE_SAMPLERS } else { MAP_COUNT + 1 };
        let sampled = |count| {
            let kinds = [BindingKind::SampledImage, BindingKind::Sampler];
            device.set_layout(&kinds.map(|kind| Binding::new(kind).with_count(count)))
        };
        Ok(Self {
            device: device.clone(),
            variant: Variant { int64_atomics: features.int64_atomics, descriptor_indexing: is_indexed },
            texture_table: device.set_layout(&[
                Binding::new(BindingKind::SampledImage).with_count(table_images).with_partial(is_indexed),
                Binding::new(BindingKind::Sampler).with_count(table_samplers).with_partial(is_indexed),
            ])?,
            storage_images: device.set_layout(&[Binding::new(BindingKind::StorageImage); 2])?,
            material_textures: sampled(TEXTURE_SLOTS)?,
            sampled_image: sampled(1)?,
        })
    }

    pub fn layout(&self, kind: SetKind) -> &SetLayout {
        match kind {
            SetKind::TextureTable => &self.texture_table,
            SetKind::StorageImages => &self.storage_images,
            SetKind::SampledImage => &self.sampled_image,
        }
    }

    fn compile(&self, bundle: &Bundle, key: &PipelineKey) -> Result<Compiled, Error> {
        let (program, constants, paging, _) = key.identity();
        let values: Vec<_> = (0..).zip(constants.iter().copied()).chain([(PAGING_CONSTANT, paging)]).collect();
        let material = key.material.as_ref();
        let name = &format!("{} {constants:?} {}", program.source(), material.map_or("", MaterialShader::name));
        let module = |program| {
            let own = material.and_then(|material| material.spirv(program, self.variant));
            specialised(own.unwrap_or_else(|| bundle.spirv(program, self.variant)), &values).map_err(Error::Misuse)
        };
        let first = module(program)?;
        let mut sets: Vec<_> = program.sets().iter().map(|&kind| self.layout(kind)).collect();
        sets.extend(material.map(|_| &self.material_textures));

        let Stage::Vertex { fragment, attachments } = program.stage() else {
            return self
                .device
                .compute_pipeline(&ComputeDesc::new(name, Shader::new(&first), &sets))
                .map(Compiled::Compute);
        };
        let outputs = match attachments {
            Attachments::Color => Outputs::color(vk::Format::R16G16B16A16_SFLOAT, Blend::Over),
            Attachments::None => Outputs::default(),
            Attachments::Depth => Outputs::default().with_depth(true),
            Attachments::DepthTest => Outputs::default().with_depth(false),
            Attachments::Ids => Outputs::color(vk::Format::R32_SFLOAT, Blend::Max).with_equal_depth(),
        };
        let second = module(fragment)?;
        let desc = RasterDesc::new(name, Shader::new(&first), Shader::new(&second), &sets);
        self.device.raster_pipeline_into(&desc, outputs).map(Compiled::Raster)
    }
}

impl Compilation {
    pub fn new(compiler: &Arc<Compiler>, bundle: &Bundle, key: PipelineKey) -> Arc<Self> {
        Arc::new(Self { key, bundle: bundle.clone(), compiler: compiler.clone(), result: OnceLock::new() })
    }

    /// Compiles it, or waits for the thread that is doing so.
    pub fn finish(&self) -> Result<()> {
        self.compiled().map(drop)
    }

    pub fn is_finished(&self) -> bool {
        self.result.get().is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.result.get().is_some_and(Result::is_err)
    }

    pub fn compute(&self) -> Result<&ComputePipeline> {
        match self.compiled()? {
            Compiled::Compute(pipeline) => Ok(pipeline),
            Compiled::Raster(_) => Err(self.misuse("dispatched")),
        }
    }

    pub fn raster(&self) -> Result<&RasterPipeline> {
        match self.compiled()? {
            Compiled::Raster(pipeline) => Ok(pipeline),
            Compiled::Compute(_) => Err(self.misuse("drawn with")),
        }
    }

    fn compiled(&self) -> Result<&Compiled> {
        let result = self.result.get_or_init(|| self.compiler.compile(&self.bundle, &self.key));
        Ok(result.as_ref().map_err(Error::clone)?)
    }

    fn misuse(&self, verb: &str) -> crate::Error {
        Error::Misuse(format!("{} cannot be {verb}", self.key.program.source())).into()
    }
}
