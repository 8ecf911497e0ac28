//! Swapchains and the renderer's windows, under validation, judged by the pixels on an X server's screen.

#![cfg(target_os = "linux")]

mod screen;

use std::sync::Arc;

use dapple::{
    Camera, Composition, Error, Event, Material, MeshData, Options, Raster, Renderer, View,
    glam::{Affine3A, Vec3},
};
use dapple_rhi::{
    Access, Category, Device, DeviceOptions, Fault, Faults, Image, ImageDesc, Outstanding, PresentMode, Presented,
    Queue, SurfaceFault, Swapchain,
    raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle},
    vk,
};
use screen::{Screen, Window};

const SIZE: [u32; 2] = [32, 16];

fn validating() -> DeviceOptions {
    let mut options = DeviceOptions::default();
    options.validate = true;
    options
}

/// A swapchain on the Vulkan layer alone.
struct Rig {
    swapchain: Swapchain,
    window: Arc<Window>,
    device: Device,
    queue: Queue,
    faults: Faults,
    pictures: u32,
}

impl Rig {
    fn new() -> Self {
        Self::on(Screen::start().window(0, SIZE), &validating())
    }

    fn on(window: Arc<Window>, options: &DeviceOptions) -> Self {
        let (device, queue) = Device::open(options).unwrap();
        let swapchain = device.swapchain(window.clone(), SIZE, PresentMode::Fifo).unwrap();
        Self { swapchain, window, device, queue, faults: options.faults.clone(), pictures: 0 }
    }

    fn upload(&mut self, size: [u32; 2], bytes: &[u8]) -> Image {
        let (category, format, usage) = (Category::Scratch, vk::Format::R8G8B8A8_UNORM, Default::default());
        let image = self.device.image(&ImageDesc::new("picture", category, format, size, usage)).unwrap();
        let buffer = self.device.buffer("texels", category, bytes.len() as u64).unwrap();
        let mut encoder = self.queue.begin().unwrap();
        let mut pass = encoder.transfer("upload", &[Access::Write(&buffer), Access::WriteImage(&image)]);
        pass.upload(&buffer, 0, bytes);
        pass.copy_to_image(&buffer, &[0], &image);
        drop(pass);
        encoder.submit().unwrap();
        image
    }

    /// Each differs from the last in every pixel, and has every value in every channel.
    fn next_picture(&mut self, size: [u32; 2]) -> (Image, Vec<u8>) {
        self.pictures += 1;
        let pixel = |index| [index, 3 * index + 85, 5 * index + 170, 255].map(|value| value as u8);
        let bytes: Vec<_> = (self.pictures..).take((size[0] * size[1]) as usize).flat_map(pixel).collect();
        (self.upload(size, &bytes), bytes)
    }

    #[track_caller]
    fn show(&mut self, size: [u32; 2]) {
        let (picture, bytes) = self.next_picture(size);
        assert_eq!(self.swapchain.present(&mut self.queue, &picture).unwrap(), Presented::Shown);
        assert!(self.window.comes_to_show(size, &bytes), "picture {} did not arrive", self.pictures);
    }

    /// How many swapchains and surfaces were made.
    fn made_during(&mut self, work: impl FnOnce(&mut Self)) -> [usize; 2] {
        self.faults.record(true);
        work(self);
        self.faults.record(false);
        let calls = self.faults.take_recorded();
        ["vkCreateSwapchainKHR", "vkCreateSurfaceKHR"].map(|name| calls.iter().filter(|site| site.call == name).count())
    }

    /// Bytes of targets, and Vulkan objects.
    fn held(&mut self) -> [u64; 2] {
        self.queue.wait_idle().unwrap();
        let (ledger, outstanding) = (self.device.ledger(), self.faults.outstanding());
        assert_eq!(outstanding.bytes, ledger.live + ledger.staging);
        assert!(ledger.reserved >= outstanding.bytes);
        // Staging blocks are a buffer and its memory each, and how many are spare depends on timing.
        [ledger.live, outstanding.objects - 2 * outstanding.buffers]
    }

    fn close(self) {
        let faults = self.faults.clone();
        drop(self);
        assert_eq!(faults.outstanding(), Outstanding::default());
    }
}

#[test]
fn bytes_arrive_unchanged_in_every_mode_and_format() {
    let mut rig = Rig::new();
    let mut bytes = Vec::new();
    for only_srgb in [false, true] {
        if only_srgb {
            rig.faults.offer_only_srgb();
        }
        for mode in [PresentMode::Immediate, PresentMode::Mailbox, PresentMode::FifoRelaxed, PresentMode::Fifo] {
            rig.swapchain.set_present_mode(mode);
            // Enough for every semaphore to be used again.
            assert_eq!(rig.made_during(|rig| (0..10).for_each(|_| rig.show(SIZE))), [1, 0]);
            let used = rig.swapchain.present_mode().unwrap();
            assert!([mode, PresentMode::Mailbox, PresentMode::Fifo].contains(&used), "{mode:?} became {used:?}");
        }
        bytes.push(rig.held()[0]);
    }
    assert!(bytes[1] > bytes[0], "an sRGB window goes through a further image");
    let one_texel = rig.upload([1, 1], &[10, 100, 200, 255]);
    rig.swapchain.present(&mut rig.queue, &one_texel).unwrap();
    assert!(rig.window.comes_to_show(SIZE, &[10, 100, 200, 255].repeat(512)), "a small picture is stretched");
    drop(one_texel);
    rig.close();
}

#[test]
fn memory_is_flat_over_resizes_and_nil_at_a_zero_size() {
    let mut rig = Rig::new();
    rig.show(SIZE);
    let before = rig.held();
    assert!(before[0] >= 2 * 4 * 512, "the window's images are in the ledger");
    for size in (0..200).map(|step| [1 + step * 37 % 90, 1 + step * 11 % 70]).chain([SIZE]) {
        rig.window.resize(size);
        rig.swapchain.resize(size);
        rig.show(size);
    }
    assert_eq!(rig.held(), before);

    let (picture, _) = rig.next_picture(SIZE);
    rig.swapchain.resize([0, 16]);
    assert_eq!(rig.swapchain.present(&mut rig.queue, &picture).unwrap(), Presented::Skipped);
    // A window that changes behind the swapchain's back.
    rig.swapchain.resize(SIZE);
    rig.show(SIZE);
    rig.window.resize([50, 50]);
    for _ in 0..4 {
        rig.swapchain.present(&mut rig.queue, &picture).unwrap();
    }
    drop(picture);
    rig.swapchain.resize([0, 0]);
    assert_eq!(rig.held()[0], 0);
    rig.close();
}

#[test]
fn each_surface_fault_remakes_only_what_it_must() {
    let mut rig = Rig::new();
    rig.show(SIZE);
    let before = rig.held();
    for inject in [Faults::fail_acquire, Faults::fail_present] {
        for (fault, surfaces) in [(SurfaceFault::Suboptimal, 0), (SurfaceFault::OutOfDate, 0), (SurfaceFault::Lost, 1)]
        {
            inject(&rig.faults, fault);
            assert_eq!(rig.made_during(|rig| (0..3).for_each(|_| rig.show(SIZE))), [1, surfaces], "{fault:?}");
        }
    }
    let (picture, _) = rig.next_picture(SIZE);
    let mut persist = |fault| {
        (0..100).for_each(|_| rig.faults.fail_acquire(fault));
        let result = rig.swapchain.present(&mut rig.queue, &picture);
        rig.faults.disarm();
        result
    };
    assert!(matches!(persist(SurfaceFault::OutOfDate), Ok(Presented::Skipped)));
    assert!(matches!(persist(SurfaceFault::Lost), Err(dapple_rhi::Error::Window { .. })));

    rig.device.set_budget(Some(rig.device.ledger().live));
    assert!(rig.swapchain.present(&mut rig.queue, &picture).unwrap_err().is_out_of_memory());
    rig.device.set_budget(None);
    drop(picture);
    rig.show(SIZE);
    assert_eq!(rig.held(), before);
    rig.close();
}

#[test]
fn any_call_of_a_present_may_run_out_of_memory_or_lose_the_device() {
    let (window, options) = (Screen::start().window(0, SIZE), validating());
    let mut rig = Rig::on(window.clone(), &options);
    for fault in [Fault::OutOfMemory, Fault::DeviceLost] {
        for skip in 0.. {
            let (picture, _) = rig.next_picture(SIZE);
            rig.swapchain.resize([0, 0]);
            rig.swapchain.resize(SIZE);
            rig.faults.fail_call(skip, fault);
            let result = rig.swapchain.present(&mut rig.queue, &picture);
            drop(picture);
            if rig.faults.disarm().is_empty() {
                assert!(skip > 15 && result.is_ok(), "{skip}: {result:?}");
                break;
            }
            let error = result.unwrap_err();
            assert!(if fault == Fault::DeviceLost { error.is_device_lost() } else { error.is_out_of_memory() });
            if fault == Fault::DeviceLost {
                let pictures = rig.pictures;
                rig.close();
                rig = Rig { pictures, ..Rig::on(window.clone(), &options) };
            }
            rig.show(SIZE);
        }
    }
    rig.close();
}

/// As a phone's window is while its program is suspended.
struct Absent;

impl HasDisplayHandle for Absent {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::web())
    }
}

impl HasWindowHandle for Absent {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        Err(HandleError::Unavailable)
    }
}

#[test]
fn a_renderers_windows_show_its_picture_and_outlive_a_loss() {
    let mut options = Options::default();
    options.device = validating();
    let (screen, faults, mut renderer) = (Screen::start(), &options.device.faults, Renderer::new(&options).unwrap());
    let model = MeshData::sphere(1.0, 12).into_model(Material::unlit([0.9, 0.3, 0.05])).unwrap();
    let model = renderer.add_model(model).unwrap();
    renderer.add_instance(model, Affine3A::from_translation(Vec3::new(0.5, 0.3, 0.0))).unwrap();
    let mut view = View::new(SIZE[0], SIZE[1], Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8));
    (view.raster, view.cull, view.shadows) = (Raster::Fixed, false, false);
    let view = renderer.add_view(view);
    let windows = [0, 100].map(|x| screen.window(x, SIZE));
    let [left, right] = windows.clone().map(|window| renderer.add_window(window, SIZE, PresentMode::Fifo).unwrap());
    let refused = renderer.add_window(Arc::new(Absent), SIZE, PresentMode::Fifo);
    assert!(matches!(refused, Err(Error::Device(dapple_rhi::Error::Window { .. }))));
    assert!(matches!(renderer.present(view, left), Err(Error::NotRendered)));

    renderer.render(view).unwrap();
    let picture = renderer.read_picture(view).unwrap().pixels;
    assert!(picture.iter().any(|pixel| pixel[0] > 200) && picture[0][0] < 100);
    assert_eq!(renderer.present(view, left).unwrap(), Presented::Shown);
    assert!(windows[0].comes_to_show(SIZE, picture.as_flattened()));
    assert_ne!(screen.pixels(100, SIZE), picture.as_flattened());

    // The loss comes at the last moment, when the picture has to be drawn again for a window that never had it.
    faults.record(true);
    renderer.present(view, left).unwrap();
    faults.record(false);
    faults.fail_at(*faults.take_recorded().last().unwrap(), 0, Fault::DeviceLost);
    renderer.set_present_mode(right, PresentMode::Immediate).unwrap();
    assert_eq!(renderer.present(view, right).unwrap(), Presented::Shown);
    assert!(windows[1].comes_to_show(SIZE, picture.as_flattened()));
    let events = renderer.take_events();
    assert!(
        matches!(&events[..], [Event::DeviceLost(loss), Event::Recovered { .. }] if loss.call == "vkQueuePresentKHR")
    );
    assert_eq!(
        [left, right].map(|window| renderer.present_mode(window).unwrap()),
        [None, Some(PresentMode::Immediate)]
    );

    // A composition is as wide as two views. It takes one present, and outlives a loss too.
    let wide = [2 * SIZE[0], SIZE[1]];
    let split = Composition::new(wide[0], wide[1]).with_view(view, [0, 0], SIZE).with_view(view, [SIZE[0], 0], SIZE);
    let twice: Vec<_> = picture.chunks(SIZE[0] as usize).flat_map(|row| row.repeat(2)).collect();
    assert_eq!(renderer.present_composition(&split, left).unwrap(), Presented::Shown);
    windows[0].resize(wide);
    renderer.resize_window(left, wide).unwrap();
    renderer.lose_device();
    faults.record(true);
    assert_eq!(renderer.present_composition(&split, left).unwrap(), Presented::Shown);
    faults.record(false);
    assert_eq!(faults.take_recorded().iter().filter(|site| site.call == "vkQueuePresentKHR").count(), 1);
    assert!(windows[0].comes_to_show(wide, twice.as_flattened()));

    renderer.resize_window(left, [0, 0]).unwrap();
    assert_eq!(renderer.present(view, left).unwrap(), Presented::Skipped);
    assert_eq!(renderer.present_composition(&split, left).unwrap(), Presented::Skipped);
    renderer.remove_window(right).unwrap();
    assert_eq!(Arc::strong_count(&windows[1]), 1);
    assert!(matches!(renderer.present(view, right), Err(Error::Removed("window"))));
    assert!(renderer.resize_window(right, SIZE).is_err() && renderer.remove_window(right).is_err());
    drop(renderer);
    assert_eq!(faults.outstanding(), Outstanding::default());
}
