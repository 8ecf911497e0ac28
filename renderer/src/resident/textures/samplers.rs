//! glTF's samplers as Vulkan's.

use dapple_compiler::{Filter, Sampler, Wrap};
use dapple_rhi::{SamplerDesc, vk};

pub(crate) fn sampler_desc(sampler: &Sampler, for_shading: bool) -> SamplerDesc {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mip =
        |filter| if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST };
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        _ => vk::SamplerAddressMode::REPEAT,
    });
    // Anisotropy would blur what the file wants sharp.
    let smooth = sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear && sampler.mip.is_some();
    let mut desc =
        SamplerDesc::new(filter(sampler.magnify), wrap[0]).with_minify(filter(sampler.minify), sampler.mip.map(mip));
    desc.wrap = wrap;
    desc.anisotropic = for_shading && smooth;
    desc
}

/// Blending texels before a threshold thins a sparse mask and thickens a dense one, whatever share of them pass. So a
/// minified mask that keeps its coverage is read unblended, half a level finer, where texels are no larger than pixels.
pub(crate) fn mask_sampler(sampler: &Sampler, keeps_coverage: bool) -> SamplerDesc {
    let desc = sampler_desc(sampler, false);
    if keeps_coverage && desc.mip.is_some() {
        desc.with_minify(vk::Filter::NEAREST, Some(vk::SamplerMipmapMode::NEAREST))
    } else {
        desc
    }
}

/// For pictures, which end at their edges and have no mips.
pub(crate) fn picture_sampler() -> SamplerDesc {
    SamplerDesc::new(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE)
}
