//! Compute and raster pipelines.

use std::sync::Arc;

use ash::vk;

use crate::{
    Binding, Device, Error, SetLayout,
    context::Context,
    error::require,
    retirement::{Object, Owned},
    set::check_limits,
};

/// The push constants of every pipeline: the most that every device has.
pub const PUSH_CONSTANT_BYTES: u32 = 128;

const SPIRV_MAGIC: u32 = 0x0723_0203;
const SPIRV_HEADER_WORDS: usize = 5;

/// Trusted SPIR-V whose entry point is `main`.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// The module.
    pub spirv: &'a [u32],
    /// Specialisation constants 0, 1 and so on, four bytes each.
    pub constants: &'a [u32],
}

/// A compute pipeline to make.
#[derive(Clone, Copy)]
pub struct ComputeDesc<'a> {
    /// For messages and debuggers.
    pub name: &'a str,
    /// Its shader.
    pub shader: Shader<'a>,
    /// The layouts of sets 0, 1 and so on.
    pub sets: &'a [&'a SetLayout],
}

/// A raster pipeline to make: a triangle list with counter-clockwise front faces, no vertex input and no attachments.
#[derive(Clone, Copy)]
pub struct RasterDesc<'a> {
    /// For messages and debuggers.
    pub name: &'a str,
    /// Pulls its own vertices.
    pub vertex: Shader<'a>,
    /// Writes its results to buffers.
    pub fragment: Shader<'a>,
    /// The layouts of sets 0, 1 and so on.
    pub sets: &'a [&'a SetLayout],
}

/// A pipeline for a [`ComputePass`](crate::ComputePass).
pub struct ComputePipeline(pub(crate) Pipeline);

/// A pipeline for a [`RasterPass`](crate::RasterPass).
pub struct RasterPipeline(pub(crate) Pipeline);

pub(crate) struct Pipeline {
    pub owned: Owned,
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub stages: vk::ShaderStageFlags,
    pub name: String,
    pub sets: Vec<Arc<[Binding]>>,
    /// Some drivers read a set layout through the pipeline layout for as long as that lives.
    _set_layouts: Vec<Arc<Owned>>,
}

impl Device {
    /// Compiles a compute pipeline. Several threads may do so at once.
    pub fn compute_pipeline(&self, desc: &ComputeDesc) -> Result<ComputePipeline, Error> {
        let context = &self.context;
        let stage = Stage::new(context, desc.name, desc.shader, vk::ShaderStageFlags::COMPUTE)?;
        let specialisation = stage.specialisation();
        let pipeline = Pipeline::new(context, desc.name, desc.sets, stage.stage, |layout| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stage.info(&specialisation)).layout(layout);
            // SAFETY: the SPIR-V is trusted to be valid and to match the layout.
            context.call("vkCreateComputePipelines", |device| unsafe {
                only(device.create_compute_pipelines(context.pipeline_cache.raw, &[info], None))
            })
        });
        pipeline.map(ComputePipeline)
    }

    /// Compiles a raster pipeline. Several threads may do so at once.
    pub fn raster_pipeline(&self, desc: &RasterDesc) -> Result<RasterPipeline, Error> {
        let context = &self.context;
        let vertex = Stage::new(context, desc.name, desc.vertex, vk::ShaderStageFlags::VERTEX)?;
        let fragment = Stage::new(context, desc.name, desc.fragment, vk::ShaderStageFlags::FRAGMENT)?;
        let specialisations = [vertex.specialisation(), fragment.specialisation()];
        let stages = [vertex.info(&specialisations[0]), fragment.info(&specialisations[1])];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend = vk::PipelineColorBlendStateCreateInfo::default();
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::CULL_MODE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let pipeline = Pipeline::new(context, desc.name, desc.sets, vertex.stage | fragment.stage, |layout| {
            let mut no_attachments = vk::PipelineRenderingCreateInfo::default();
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterisation)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout)
                .push_next(&mut no_attachments);
            // SAFETY: the SPIR-V is trusted to be valid and to match the layout.
            context.call("vkCreateGraphicsPipelines", |device| unsafe {
                only(device.create_graphics_pipelines(context.pipeline_cache.raw, &[info], None))
            })
        });
        pipeline.map(RasterPipeline)
    }
}

fn only(created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<vk::Pipeline, vk::Result> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
}

impl Pipeline {
    fn new(
        context: &Arc<Context>,
        name: &str,
        sets: &[&SetLayout],
        stages: vk::ShaderStageFlags,
        compile: impl FnOnce(vk::PipelineLayout) -> Result<vk::Pipeline, Error>,
    ) -> Result<Self, Error> {
        let most_sets = context.limits().max_bound_descriptor_sets as usize;
        require!(sets.len() <= most_sets, "pipeline \"{name}\" has more than this device's {most_sets} sets");
        sets.iter().try_for_each(|set| set.owned.check_device(context, "a set layout"))?;
        check_limits(context, &sets.iter().map(|set| &*set.bindings).collect::<Vec<_>>())?;

        let layouts: Vec<_> = sets.iter().map(|set| set.raw).collect();
        let constants = [vk::PushConstantRange { stage_flags: stages, offset: 0, size: PUSH_CONSTANT_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&constants);
        let mut owned = Owned::new(context);
        // SAFETY: the set layouts are this device's, and within its limits.
        let layout =
            context.call("vkCreatePipelineLayout", |device| unsafe { device.create_pipeline_layout(&info, None) })?;
        owned.keep(Object::PipelineLayout(layout));
        let raw = compile(layout)?;
        owned.keep(Object::Pipeline(raw));
        context.name(raw, name)?;
        let (sets, _set_layouts) = sets.iter().map(|set| (Arc::clone(&set.bindings), Arc::clone(&set.owned))).unzip();
        Ok(Self { owned, raw, layout, stages, name: name.to_owned(), sets, _set_layouts })
    }
}

/// A shader module, needed only while its pipeline compiles.
struct Stage<'a> {
    context: &'a Context,
    module: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
    constants: &'a [u32],
    entries: Vec<vk::SpecializationMapEntry>,
}

impl<'a> Stage<'a> {
    fn new(context: &'a Context, name: &str, shader: Shader<'a>, stage: vk::ShaderStageFlags) -> Result<Self, Error> {
        let Shader { spirv, constants } = shader;
        let is_spirv = spirv.len() > SPIRV_HEADER_WORDS && spirv[0] == SPIRV_MAGIC;
        require!(is_spirv, "the {stage:?} shader of \"{name}\" is not SPIR-V");
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: the SPIR-V is trusted to be valid.
        let module =
            context.call("vkCreateShaderModule", |device| unsafe { device.create_shader_module(&info, None) })?;
        context.tally().objects.add(1);
        let entry = |(id, _)| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        Ok(Self { context, module, stage, constants, entries: (0..).zip(constants).map(entry).collect() })
    }

    fn specialisation(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(bytemuck::cast_slice(self.constants))
    }

    fn info<'b>(&self, specialisation: &'b vk::SpecializationInfo) -> vk::PipelineShaderStageCreateInfo<'b> {
        let info = vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.module).name(c"main");
        info.specialization_info(specialisation)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not refer to its modules once it is made.
        unsafe { self.context.device().destroy_shader_module(self.module, None) };
        self.context.tally().objects.remove(1);
    }
}
