//! Which Vulkan features Dapple needs, and which it uses when they are there.

use ash::vk;

/// The optional abilities that are in use on a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// 64-bit atomics on buffers.
    pub int64_atomics: bool,
    /// Non-uniform indexing of sampled images and samplers, and [partial](crate::Binding::partial) bindings.
    pub descriptor_indexing: bool,
    /// Anisotropic filtering that works.
    pub anisotropy: bool,
    /// Images can be BC7.
    pub block_compression: bool,
    /// Attachments of 32-bit floats can be blended.
    pub float_blending: bool,
    /// Passes can be timed.
    pub timestamps: bool,
    /// The driver reports how much memory this process may use.
    pub memory_budget: bool,
    /// It has swapchains.
    pub windows: bool,
}

/// Vulkan's feature structs, unchained: what a device offers, or what to enable on it.
#[derive(Clone, Copy, Default)]
pub(crate) struct FeatureBits {
    pub v10: vk::PhysicalDeviceFeatures,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

type Bit = fn(&mut FeatureBits) -> &mut vk::Bool32;

const REQUIRED: [(&str, Bit); 9] = [
    ("dynamicRendering", |bits| &mut bits.v13.dynamic_rendering),
    ("synchronization2", |bits| &mut bits.v13.synchronization2),
    ("maintenance4", |bits| &mut bits.v13.maintenance4),
    ("computeFullSubgroups", |bits| &mut bits.v13.compute_full_subgroups),
    ("timelineSemaphore", |bits| &mut bits.v12.timeline_semaphore),
    ("bufferDeviceAddress", |bits| &mut bits.v12.buffer_device_address),
    ("scalarBlockLayout", |bits| &mut bits.v12.scalar_block_layout),
    ("shaderInt64", |bits| &mut bits.v10.shader_int64),
    ("fragmentStoresAndAtomics", |bits| &mut bits.v10.fragment_stores_and_atomics),
];

/// Enabled wherever offered, MoltenVK included, because ordinary GLSL and draws reach for them.
const ENABLED_IF_OFFERED: [(&str, Bit); 5] = [
    ("shaderDemoteToHelperInvocation", |bits| &mut bits.v13.shader_demote_to_helper_invocation),
    ("shaderTerminateInvocation", |bits| &mut bits.v13.shader_terminate_invocation),
    ("shaderClipDistance", |bits| &mut bits.v10.shader_clip_distance),
    ("shaderStorageImageExtendedFormats", |bits| &mut bits.v10.shader_storage_image_extended_formats),
    ("drawIndirectFirstInstance", |bits| &mut bits.v10.draw_indirect_first_instance),
];

const DESCRIPTOR_INDEXING: [Bit; 4] = [
    |bits| &mut bits.v10.shader_sampled_image_array_dynamic_indexing,
    |bits| &mut bits.v12.shader_sampled_image_array_non_uniform_indexing,
    |bits| &mut bits.v12.descriptor_binding_partially_bound,
    |bits| &mut bits.v12.descriptor_binding_sampled_image_update_after_bind,
];

impl FeatureBits {
    fn has(mut self, bit: Bit) -> bool {
        *bit(&mut self) == vk::TRUE
    }

    pub fn lacking(self) -> Vec<String> {
        REQUIRED.iter().filter(|(_, bit)| !self.has(*bit)).map(|(name, _)| (*name).to_owned()).collect()
    }

    /// What a host has left out of `enabled` that these offered bits have, and that is not optional.
    pub fn left_out_of(self, enabled: Self) -> Vec<String> {
        let left_out =
            REQUIRED.into_iter().chain(ENABLED_IF_OFFERED).filter(|(_, bit)| self.has(*bit) && !enabled.has(*bit));
        left_out.map(|(name, _)| format!("{name} (offered, but not enabled)")).collect()
    }

    /// The part of [`Features`] that these bits decide.
    pub fn optional(self, baseline: bool) -> Features {
        Features {
            // The only one of them that MoltenVK lacks on an M1.
            int64_atomics: self.v12.shader_buffer_int64_atomics == vk::TRUE && !baseline,
            descriptor_indexing: DESCRIPTOR_INDEXING.iter().all(|bit| self.has(*bit)),
            anisotropy: self.v10.sampler_anisotropy == vk::TRUE,
            block_compression: self.v10.texture_compression_bc == vk::TRUE,
            ..Features::default()
        }
    }

    /// What to enable, of these offered bits, in order to use `features`.
    pub fn to_enable(self, features: Features) -> Self {
        let mut enabled = Self::default();
        let indexing = DESCRIPTOR_INDEXING.into_iter().filter(|_| features.descriptor_indexing);
        for bit in REQUIRED.into_iter().chain(ENABLED_IF_OFFERED).map(|(_, bit)| bit).chain(indexing) {
            *bit(&mut enabled) = self.has(bit).into();
        }
        enabled.v12.shader_buffer_int64_atomics = features.int64_atomics.into();
        enabled.v10.sampler_anisotropy = features.anisotropy.into();
        enabled.v10.texture_compression_bc = features.block_compression.into();
        enabled
    }
}

/// Workaround: lavapipe's anisotropic `textureGrad` is wrong in compute. In Mesa 22 it is very slow and always reads
/// level 0; in Mesa 26 it leaves stray texels wherever neighbouring lanes read different parts of an image.
pub(crate) fn has_anisotropy_fault(driver: vk::DriverId) -> bool {
    driver == vk::DriverId::MESA_LLVMPIPE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_features_are_named() {
        let mut offered = FeatureBits::default();
        REQUIRED.iter().for_each(|(_, bit)| *bit(&mut offered) = vk::TRUE);
        offered.v10.shader_int64 = vk::FALSE;
        assert_eq!(offered.lacking(), ["shaderInt64"]);
    }

    #[test]
    fn baseline_does_not_even_enable_wide_atomics() {
        let mut offered = FeatureBits::default();
        offered.v12.shader_buffer_int64_atomics = vk::TRUE;
        let enabled = |baseline| offered.to_enable(offered.optional(baseline)).v12.shader_buffer_int64_atomics;
        assert_eq!([enabled(false), enabled(true)], [vk::TRUE, vk::FALSE]);
    }
}
