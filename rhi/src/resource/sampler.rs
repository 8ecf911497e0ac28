//! Samplers.

use std::sync::Arc;

use ash::vk;

use crate::{
    Device, Error,
    error::require,
    memory::retirement::{Object, Owned},
};

/// How to filter and wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SamplerDesc {
    /// The filter when texels are bigger than pixels.
    pub magnify: vk::Filter,
    /// The filter when they are smaller.
    pub minify: vk::Filter,
    /// The filter between levels; `None` reads level 0 only.
    pub mip: Option<vk::SamplerMipmapMode>,
    /// Along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// 16× anisotropic filtering, where the device [has it](crate::Features::anisotropy).
    pub anisotropic: bool,
}

impl SamplerDesc {
    /// A sampler of level 0, with one filter for magnifying and minifying, and one wrap for U and V.
    pub const fn new(filter: vk::Filter, wrap: vk::SamplerAddressMode) -> Self {
        Self { magnify: filter, minify: filter, mip: None, wrap: [wrap; 2], anisotropic: false }
    }

    /// Sets the filter for texels smaller than pixels, and the filter between levels.
    pub const fn with_minify(self, minify: vk::Filter, mip: Option<vk::SamplerMipmapMode>) -> Self {
        Self { minify, mip, ..self }
    }
}

/// A sampler. Clones share it.
#[derive(Clone)]
pub struct Sampler {
    pub(crate) owned: Arc<Owned>,
    pub(crate) raw: vk::Sampler,
}

impl Device {
    /// Makes a sampler.
    pub fn sampler(&self, desc: &SamplerDesc) -> Result<Sampler, Error> {
        use vk::{Filter, SamplerAddressMode as Wrap, SamplerMipmapMode as Mip};
        let context = &self.context;
        let mip = desc.mip.unwrap_or(Mip::NEAREST);
        let is_core =
            [desc.magnify, desc.minify].iter().all(|filter| matches!(*filter, Filter::NEAREST | Filter::LINEAR))
                && matches!(mip, Mip::NEAREST | Mip::LINEAR)
                && desc.wrap.iter().all(|wrap| (Wrap::REPEAT..=Wrap::CLAMP_TO_BORDER).contains(wrap));
        require!(is_core, "{desc:?} needs a feature that is not enabled");
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(desc.magnify)
            .min_filter(desc.minify)
            .mipmap_mode(mip)
            .address_mode_u(desc.wrap[0])
            .address_mode_v(desc.wrap[1])
            .anisotropy_enable(desc.anisotropic && self.info().features.anisotropy)
            .max_anisotropy(context.limits().max_sampler_anisotropy.min(16.0))
            // 0.25 still rounds to level 0, where a limit of 0 would always magnify.
            .max_lod(if desc.mip.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
        // SAFETY: every value is a core one, or its feature is enabled.
        let raw = context.call("vkCreateSampler", |device| unsafe { device.create_sampler(&info, None) })?;
        let mut owned = Owned::new(context);
        owned.keep(Object::Sampler(raw));
        Ok(Sampler { owned: Arc::new(owned), raw })
    }
}
