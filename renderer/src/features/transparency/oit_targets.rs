//! What a view needs for its transparent phase. It has none of it while the scene has nothing to draw there.

use dapple_rhi::{Bound, Buffer, Category, Device, Image, ImageDesc, Set, vk::ImageUsageFlags as Usage};
use dapple_shaders::{
    limits::{OIT_LAYERS, OIT_WORDS},
    shared::RefractionTexel,
};

use crate::{Result, gpu::Pipelines, resident::textures::picture_sampler};

/// What only some materials need.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct OitNeeds {
    pub opaque_color: bool,
    pub backdrop: bool,
}

pub(crate) struct OitTargets {
    /// As `OitPass` has them.
    pub depths: Buffer,
    /// Each pixel's nearest surface, its second nearest, and so on.
    pub ranked: [Image; OIT_LAYERS as usize],
    /// Those, two in each.
    pub ranked_sets: [Set; 2],
    /// Empty while there is no glass.
    pub backdrop: Buffer,
    /// The opaque phase's colour. It is one texel while no material asks for it.
    pub opaque: Image,
    /// The view's colour and `opaque`, to copy the one to the other.
    pub copying: Set,
    /// `opaque`, to sample.
    pub sampling: Set,
    meets: OitNeeds,
}

impl OitTargets {
    /// Makes, or remakes, what is held unless it suits.
    pub fn fit(
        held: &mut Option<Self>,
        device: &Device,
        pipelines: &Pipelines,
        color: &Image,
        needs: OitNeeds,
    ) -> Result<()> {
        let met = held.as_ref().map(|held| held.meets);
        let meets = OitNeeds {
            opaque_color: needs.opaque_color || met.is_some_and(|it| it.opaque_color),
            backdrop: needs.backdrop || met.is_some_and(|it| it.backdrop),
        };
        if met != Some(meets) {
            *held = None;
            *held = Some(Self::new(device, pipelines, color, meets)?);
        }
        Ok(())
    }

    fn new(device: &Device, pipelines: &Pipelines, color: &Image, meets: OitNeeds) -> Result<Self> {
        let (category, format, size) = (Category::Targets, color.format(), color.size());
        let image = |name, size, usage| device.image(&ImageDesc::new(name, category, format, size, usage));
        let pair = |name, a, b| device.set(name, &pipelines.target_layout, &[Bound::Images(&[a]), Bound::Images(&[b])]);
        let texels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);

        let rank = || image("transparent surfaces", size, Usage::STORAGE | Usage::COLOR_ATTACHMENT);
        let ranked = [rank()?, rank()?, rank()?, rank()?];
        let opaque =
            image("opaque colour", if meets.opaque_color { size } else { [1, 1] }, Usage::STORAGE | Usage::SAMPLED)?;
        let sampler = device.sampler(&picture_sampler())?;
        let backdrop_texels: u64 = refraction_levels(size).filter(|_| meets.backdrop).map(texels).sum();
        Ok(Self {
            depths: device.buffer("transparent depths", category, 4 * u64::from(OIT_WORDS) * texels(size))?,
            backdrop: device.buffer("backdrop", category, backdrop_texels * size_of::<RefractionTexel>() as u64)?,
            ranked_sets: [
                pair("nearer surfaces", &ranked[0], &ranked[1])?,
                pair("further surfaces", &ranked[2], &ranked[3])?,
            ],
            copying: pair("opaque capture", color, &opaque)?,
            sampling: device.set(
                "opaque colour",
                &pipelines.opaque_layout,
                &[Bound::Images(&[&opaque]), Bound::Samplers(&[&sampler])],
            )?,
            ranked: ranked.clone(),
            opaque: opaque.clone(),
            meets,
        })
    }
}

/// Their sizes, as `refraction_mips.glsl` has them.
pub(crate) fn refraction_levels(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..=size[0].max(size[1]).ilog2()).map(move |level| size.map(|side| side.div_ceil(1 << level)))
}
