//! Copies a view's colour for materials to read: before its transparent phase, or once it is finished.

use dapple_rhi::{Access, Category, Image, ImageDesc, Set, vk};
use dapple_shaders::{Program, limits::IMAGE_TILE, shared::CapturePass};

use crate::{
    Result, View,
    features::{COLOR_FORMAT, Targets},
    gpu::{Commands, Gpu},
    resident::textures::level_count,
};

/// `set` holds the two images.
pub(crate) fn record(commands: &mut Commands, view: &View, [from, to]: [&Image; 2], set: &Set) -> Result<()> {
    let inverse_exposure = if view.exposure.is_normal() { view.exposure.recip() } else { 0.0 };
    let push = CapturePass { background: view.premultiplied_background().into(), inverse_exposure };
    let mut pass = commands.pass("capture");
    pass.read_image(from);
    pass.write_image(to);
    pass.dispatch(
        Program::CAPTURE,
        &[set],
        &push,
        [view.width.div_ceil(IMAGE_TILE), view.height.div_ceil(IMAGE_TILE), 1],
    )
}

/// `held`, or else a new image of the view's size. It is taken before the frame, which a refusal must leave undrawn.
pub(crate) fn image_for(gpu: &Gpu, view: &View, held: Option<&Image>, has_mips: bool) -> Result<Image> {
    let levels = if has_mips { level_count(view.size()) } else { 1 };
    if let Some(image) = held.filter(|image| image.size() == view.size() && image.levels() == levels) {
        return Ok(image.clone());
    }
    let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
    Ok(gpu
        .device
        .image(&ImageDesc::new("capture", Category::Targets, COLOR_FORMAT, view.size(), usage).with_levels(levels))?)
}

/// In a submit of its own, so that a view may show its own last picture.
pub(crate) fn submit(gpu: &mut Gpu, view: &View, targets: &Targets, image: &Image) -> Result<()> {
    let images = [&targets.color, image];
    let set = gpu.storage_set("capture", images)?;
    let mut commands = gpu.begin()?;
    record(&mut commands, view, images, &set)?;
    if image.levels() > 1 {
        commands.encoder.transfer("capture mips", &[Access::WriteImage(image)]).blit_levels(image);
    }
    commands.submit()
}
