//! What a view needs for its transparent phase. It has none of it while the scene has nothing to draw there.

use dapple_rhi::{Bound, Category, Image, ImageDesc, Set, vk};
use dapple_shaders::{
    SetKind,
    limits::{FRONT_WORDS, OIT_LAYERS, OIT_WORDS},
    shared::{LOBE_TRANSMISSION, RefractionTexel},
};

use super::draws::TransparentDraw;
use crate::{
    Result,
    features::COLOR_FORMAT,
    gpu::{Buffer, Gpu},
    resident::textures::picture_sampler,
};

/// What only some materials need.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct OitNeeds {
    pub opaque_color: bool,
    pub refraction: bool,
    pub fronts: bool,
}

pub(crate) struct OitTargets {
    /// For each pixel, the depths of its nearest surfaces and of its nearest glass.
    pub(super) depths: Buffer,
    /// For each pixel, the fronts of its nearest fading instances. Empty until one fades.
    pub(super) fronts: Buffer,
    /// Each pixel's nearest surface, its second nearest, and so on.
    pub(super) layers: [Image; OIT_LAYERS as usize],
    /// The layers as storage images, two in each set.
    pub(super) layer_sets: [Set; 2],
    /// Empty while there is no glass.
    pub(super) refraction: Buffer,
    /// The opaque phase's colour. It is one texel while no material asks for it.
    pub(super) opaque: Image,
    /// The view's colour and `opaque`, to copy the one to the other.
    pub(super) copying: Set,
    /// `opaque`, to sample.
    pub(super) sampling: Set,
    meets: OitNeeds,
}

impl OitNeeds {
    pub fn of(draws: &[TransparentDraw]) -> Self {
        Self {
            opaque_color: draws.iter().any(|draw| draw.reads_opaque_color),
            refraction: draws.iter().any(|draw| draw.lobes & LOBE_TRANSMISSION != 0),
            fronts: draws.iter().any(|draw| draw.fade_key != 0),
        }
    }
}

impl OitTargets {
    /// Makes, or remakes, what is held unless it suits.
    pub(super) fn fit<'a>(held: &'a mut Option<Self>, gpu: &Gpu, color: &Image, needs: OitNeeds) -> Result<&'a Self> {
        let met = held.as_ref().map(|held| held.meets).unwrap_or_default();
        let meets = OitNeeds {
            opaque_color: needs.opaque_color || met.opaque_color,
            refraction: needs.refraction || met.refraction,
            fronts: needs.fronts || met.fronts,
        };
        let suitable = held.take().filter(|held| held.meets == meets);
        Ok(held.insert(suitable.map_or_else(|| Self::new(gpu, color, meets), Ok)?))
    }

    fn new(gpu: &Gpu, color: &Image, meets: OitNeeds) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let device = &gpu.device;
        let size = color.size();
        let image =
            |name, size, usage| device.image(&ImageDesc::new(name, Category::Targets, COLOR_FORMAT, size, usage));
        let buffer = |name, bytes| Buffer::new(device, name, Category::Targets, bytes);
        let texels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);

        let layer = || image("OIT layer", size, Usage::STORAGE | Usage::COLOR_ATTACHMENT);
        let layers = [layer()?, layer()?, layer()?, layer()?];
        let opaque =
            image("opaque colour", if meets.opaque_color { size } else { [1, 1] }, Usage::STORAGE | Usage::SAMPLED)?;
        let sampler = device.sampler(&picture_sampler())?;
        let sampled = [Bound::Images(&[&opaque]), Bound::Samplers(&[&sampler])];
        let refraction_texels: u64 = refraction_levels(size).filter(|_| meets.refraction).map(texels).sum();
        Ok(Self {
            depths: buffer("OIT depths", 4 * u64::from(OIT_WORDS) * texels(size))?,
            fronts: buffer("fading fronts", if meets.fronts { 4 * u64::from(FRONT_WORDS) * texels(size) } else { 0 })?,
            refraction: buffer("refraction mips", refraction_texels * size_of::<RefractionTexel>() as u64)?,
            layer_sets: [
                gpu.storage_set("nearer layers", [&layers[0], &layers[1]])?,
                gpu.storage_set("further layers", [&layers[2], &layers[3]])?,
            ],
            copying: gpu.storage_set("opaque capture", [color, &opaque])?,
            sampling: device.set("opaque colour", gpu.pipelines.layout(SetKind::SampledImage), &sampled)?,
            layers,
            opaque: opaque.clone(),
            meets,
        })
    }
}

/// The size of each level that glass reads, as the shaders lay them out.
pub(super) fn refraction_levels(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..=size[0].max(size[1]).ilog2()).map(move |level| size.map(|side| side.div_ceil(1 << level)))
}
