//! Dapple as a guest: on an engine's own instance, device and queue, drawing into the engine's image.
//!
//! It writes `host_device.png`, loses the device, hands over a new one, and writes `host_device_recovered.png`.
//! `--validate` runs it under validation, and `--baseline` enables only what MoltenVK has.

#![allow(unsafe_code)]

mod engine;

use std::sync::Arc;

use ash::vk;
use dapple::{
    Camera, HostDevice, HostHandles, HostImage, Light, Material, MeshData, ModelBuilder, Options, Renderer, View,
    ViewId, ViewImage,
    glam::{Affine3A, Vec3},
};
use engine::{Engine, FORMAT, SIZE};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let has_flag = |flag| std::env::args_os().any(|argument| argument == flag);
    let mut options = Options::default();
    (options.device.validate, options.device.baseline) = (has_flag("--validate"), has_flag("--baseline"));

    let engine = Arc::new(Engine::new(&options.device)?);
    let mut renderer = Renderer::on_host(lend(&engine)?, &options)?;
    let view = add_scene(&mut renderer)?;
    run(&engine, &mut renderer, view, "host_device.png")?;

    // Only the engine can make another device, so Dapple reports a loss and waits.
    renderer.lose_device();
    match renderer.render(view) {
        Err(error @ dapple::Error::Lost { .. }) => println!("{error}"),
        other => return Err(format!("the loss went unnoticed: {other:?}").into()),
    }
    drop(engine);
    let engine = Arc::new(Engine::new(&options.device)?);
    renderer.recover_on(lend(&engine)?)?;
    run(&engine, &mut renderer, view, "host_device_recovered.png")
}

fn lend(engine: &Arc<Engine>) -> Result<HostDevice> {
    let handles = HostHandles::new(
        engine.entry.clone(),
        engine.instance.clone(),
        engine.physical_device,
        engine.device.clone(),
        Arc::clone(&engine.queue),
    )
    .with_debug_utils(engine.has_debug_utils);
    // SAFETY: the engine made these with this set-up, locks the queue, and destroys them only when it is dropped.
    Ok(unsafe { HostDevice::new(handles, engine.setup.clone(), engine.clone()) }?)
}

/// Passes the image back and forth for a few frames. The timeline is odd when Dapple has drawn, and even when the
/// engine has read, so the CPU waits only at the end.
fn run(engine: &Engine, renderer: &mut Renderer, view: ViewId, path: &str) -> Result<()> {
    const FRAMES: u64 = 3;
    for frame in 0..FRAMES {
        let eye = Vec3::new(frame as f32, 2.0, 4.0);
        renderer.view_mut(view)?.camera = Camera::look_at(eye, Vec3::Y * 0.4, 0.6);
        renderer.render(view)?;

        let target = HostImage::new(renderer.rhi_device().ok_or("the device is lost")?, engine.image, FORMAT, SIZE)
            .after(engine.timeline, 2 * frame)
            .then_signal(engine.timeline, 2 * frame + 1)
            .leave_in(vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        // SAFETY: the image is as described, the timeline gives it to one side at a time, and Dapple holds the engine.
        unsafe { renderer.copy_to_host(view, ViewImage::Picture, &target) }?;
        engine.read_image(2 * frame + 1, 2 * frame + 2)?;
    }
    image::save_buffer(path, &engine.pixels(2 * FRAMES)?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    // The same picture by the usual way, to compare.
    renderer.read_picture(view)?.save("host_device_direct.png")?;
    println!("wrote {path}");
    Ok(())
}

fn add_scene(renderer: &mut Renderer) -> Result<ViewId> {
    let model = ModelBuilder::new()
        .mesh(MeshData::plane([6.0, 6.0], [1, 1]), Material::matte([0.6, 0.6, 0.55]))
        .mesh(MeshData::sphere(0.6, 48).translated([-0.7, 0.6, 0.0]), Material::matte([0.8, 0.2, 0.1]))
        .mesh(MeshData::cuboid([0.9; 3]).translated([0.8, 0.45, 0.0]), Material::matte([0.1, 0.3, 0.8]))
        .build()?;
    let model = renderer.add_model(model)?;
    renderer.add_instance(model, Affine3A::IDENTITY)?;
    renderer.add_light(Light::sun(Vec3::new(1.0, -2.0, -1.0), 3.0))?;
    let mut view = View::new(SIZE[0], SIZE[1], Camera::look_at(Vec3::Z, Vec3::ZERO, 0.6));
    view.ambient = Vec3::splat(0.2);
    Ok(renderer.add_view(view))
}
