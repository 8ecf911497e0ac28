//! Copies a view's colour for custom materials to read: before its transparent phase, or once it is finished.

use dapple_rhi::{
    Access::{ReadImage, WriteImage},
    Bound, Category, Image, ImageDesc, Set, vk,
};
use dapple_shaders::{Program, limits::IMAGE_TILE, shared::CapturePass};

use crate::{
    Error, Result, TextureId, View, ViewId,
    frame::{Commands, DeviceState},
    resident::textures::picture_sampler,
};

/// `set` holds the two images.
pub(crate) fn record(commands: &mut Commands, view: &View, [from, to]: [&Image; 2], set: &Set) -> Result<()> {
    let mut pass = commands.encoder.compute("capture", &[ReadImage(from), WriteImage(to)]);
    pass.bind(commands.pipelines.compute(Program::CAPTURE, &[])?, &[set]);
    let inverse_exposure = if view.exposure.is_normal() { view.exposure.recip() } else { 0.0 };
    pass.push(&CapturePass { background: view.premultiplied_background().into(), inverse_exposure });
    pass.dispatch([view.width.div_ceil(IMAGE_TILE), view.height.div_ceil(IMAGE_TILE), 1]);
    Ok(())
}

/// A view's texture, or a new one of its size. It is taken before the frame, which a refusal must leave undrawn.
pub(crate) fn image_for(gpu: &DeviceState, view: &View, texture: TextureId) -> Result<Image> {
    if let Some(image) = gpu.scene.texture(texture).filter(|image| image.size() == view.size()) {
        return Ok(image.clone());
    }
    let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
    let format = vk::Format::R16G16B16A16_SFLOAT;
    Ok(gpu.device.image(&ImageDesc::new("capture", Category::Targets, format, view.size(), usage))?)
}

/// In a submit of its own, so that a view may show its own last picture.
pub(crate) fn into_texture(
    gpu: &mut DeviceState,
    id: ViewId,
    view: &View,
    texture: TextureId,
    image: Image,
) -> Result<()> {
    let color = &gpu.views.get(id).ok_or(Error::NotRendered)?.color;
    let set = gpu.device.set(
        "capture",
        &gpu.pipelines.target_layout,
        &[Bound::Images(&[color]), Bound::Images(&[&image])],
    )?;
    let mut commands = Commands { encoder: gpu.queue.begin()?, pipelines: &mut gpu.pipelines };
    record(&mut commands, view, [color, &image], &set)?;
    commands.encoder.submit()?;
    gpu.scene.hold_texture(texture, image, picture_sampler());
    Ok(())
}
