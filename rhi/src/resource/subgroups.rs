//! Asks for the guarantees that shaders which use subgroups rely on. Vulkan gives none of them by default.

use std::ffi::CStr;

use ash::{khr, vk};
use spirv::ExecutionMode;

use crate::{
    device::instance::offers,
    resource::spirv::{Mode, Module},
};

/// Lanes that part come together again as soon as they can, wherever they are.
const MAXIMAL_RECONVERGENCE: Mode = Mode {
    mode: ExecutionMode::MaximallyReconvergesKHR,
    operands: &[],
    extension: "SPV_KHR_maximal_reconvergence",
    capability: None,
};

/// Lanes come together after a branch if the whole subgroup reached it together. By default, the whole workgroup must
/// have.
const UNIFORM_CONTROL_FLOW: Mode = Mode {
    mode: ExecutionMode::SubgroupUniformControlFlowKHR,
    operands: &[],
    extension: "SPV_KHR_subgroup_uniform_control_flow",
    capability: None,
};

/// The optional features in use that bring a subgroup together after a branch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reconvergence {
    pub maximal: bool,
    pub uniform_control_flow: bool,
}

impl Reconvergence {
    /// A device that has one of these extensions must have its feature.
    pub fn offered(extensions: &[vk::ExtensionProperties]) -> Self {
        Self {
            maximal: offers(extensions, khr::shader_maximal_reconvergence::NAME),
            uniform_control_flow: offers(extensions, khr::shader_subgroup_uniform_control_flow::NAME),
        }
    }

    pub fn extensions(self) -> [Option<&'static CStr>; 2] {
        [
            self.maximal.then_some(khr::shader_maximal_reconvergence::NAME),
            self.uniform_control_flow.then_some(khr::shader_subgroup_uniform_control_flow::NAME),
        ]
    }

    /// The strongest that a compute module may ask for.
    pub fn mode(self, module: &Module) -> Option<&'static Mode> {
        if self.maximal && module.joins_only_where_declared() {
            Some(&MAXIMAL_RECONVERGENCE)
        } else {
            self.uniform_control_flow.then_some(&UNIFORM_CONTROL_FLOW)
        }
    }
}
