//! One shader of a pipeline: checked against the device's limits, and amended to ask for what it relies on.

use std::borrow::Cow;

use ash::vk;

use crate::{
    Error, Shader,
    device::{context::Context, physical::Physical},
    error::require,
    resource::{safe_math, spirv::Module},
};

/// A shader module, needed only while its pipeline compiles.
pub(crate) struct Stage<'a> {
    pub stage: vk::ShaderStageFlags,
    context: &'a Context,
    module: vk::ShaderModule,
    flags: vk::PipelineShaderStageCreateFlags,
    constants: &'a [u32],
    entries: Vec<vk::SpecializationMapEntry>,
}

impl<'a> Stage<'a> {
    pub fn new(
        context: &'a Context,
        name: &str,
        shader: Shader<'a>,
        stage: vk::ShaderStageFlags,
    ) -> Result<Self, Error> {
        let Shader { spirv, constants } = shader;
        let physical = &context.physical;
        let not_spirv = || Error::Misuse(format!("the {stage:?} shader of \"{name}\" is not SPIR-V"));
        let mut module = Module::read(spirv).ok_or_else(not_spirv)?;
        check_limits(physical, name, &module, stage)?;

        let mut flags = vk::PipelineShaderStageCreateFlags::empty();
        let mut modes = Vec::new();
        if stage == vk::ShaderStageFlags::COMPUTE && module.uses_subgroups() {
            modes.extend(physical.reconvergence.mode(&module));
            if module.workgroup_size().is_some_and(|[width, ..]| width.is_multiple_of(physical.info.subgroup_size)) {
                flags |= vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            }
        }
        if physical.is_moltenvk() && physical.properties12.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE {
            modes.extend(safe_math::prepare(&mut module));
        }
        let spirv = if modes.is_empty() { Cow::Borrowed(spirv) } else { Cow::Owned(module.with_modes(&modes)) };

        let info = vk::ShaderModuleCreateInfo::default().code(&spirv);
        // SAFETY: the SPIR-V is trusted to be valid, and was given only modes that the device has.
        let module =
            context.call("vkCreateShaderModule", |device| unsafe { device.create_shader_module(&info, None) })?;
        context.counters().objects.add(1);
        let entry = |(id, _)| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        Ok(Self { context, module, stage, flags, constants, entries: (0..).zip(constants).map(entry).collect() })
    }

    pub fn specialisation(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(bytemuck::cast_slice(self.constants))
    }

    pub fn info<'b>(&self, specialisation: &'b vk::SpecializationInfo) -> vk::PipelineShaderStageCreateInfo<'b> {
        let info = vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.module).name(c"main");
        info.flags(self.flags).specialization_info(specialisation)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not refer to its modules once it is made.
        unsafe { self.context.device().destroy_shader_module(self.module, None) };
        self.context.counters().objects.remove(1);
    }
}

fn check_limits(physical: &Physical, name: &str, module: &Module, stage: vk::ShaderStageFlags) -> Result<(), Error> {
    require!(
        physical.subgroup_stages.contains(stage) || !module.uses_subgroups(),
        "\"{name}\" uses subgroups in a {stage:?} shader, where this device has none"
    );
    let limits = &physical.properties.limits;
    let sides = limits.max_compute_work_group_size;
    let most = limits.max_compute_work_group_invocations;
    let size = module.workgroup_size().unwrap_or_default();
    let invocations = size.into_iter().fold(1, u32::saturating_mul);
    require!(
        invocations <= most && size.into_iter().zip(sides).all(|(side, longest)| side <= longest),
        "\"{name}\" has workgroups of {size:?}, and this device allows {sides:?} and {most} invocations"
    );
    Ok(())
}
