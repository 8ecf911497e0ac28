//! A triangle on the Vulkan layer alone.
//!
//! `triangle` writes `triangle.png`, and `triangle --window` shows it. `--validate` runs either under validation.

use std::{error::Error, sync::Arc};

use dapple_rhi::{
    Access, Attachments, Blend, Category, Device, DeviceOptions, Image, ImageDesc, Outputs, PresentMode, Queue,
    RasterDesc, RasterPipeline, Shader, Swapchain, vk,
};
use shaderc::ShaderKind;
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [640, 480];
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

const VERTEX: &str = "#version 460
    layout(location = 0) out vec3 color;
    const vec2 CORNERS[3] = { vec2(0.0, -0.75), vec2(-0.75, 0.75), vec2(0.75, 0.75) };
    void main() {
        gl_Position = vec4(CORNERS[gl_VertexIndex], 0.0, 1.0);
        color = mat3(1.0)[gl_VertexIndex];
    }";

const FRAGMENT: &str = "#version 460
    layout(location = 0) in vec3 color;
    layout(location = 0) out vec4 pixel;
    void main() { pixel = vec4(color, 1.0); }";

fn main() -> Result<()> {
    let has_flag = |flag| std::env::args_os().any(|argument| argument == flag);
    let mut options = DeviceOptions::default();
    options.validate = has_flag("--validate");
    let mut triangle = Triangle::new(&options)?;
    if !has_flag("--window") {
        return triangle.save("triangle.png");
    }
    let mut app = App { triangle, shown: None, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}

struct Triangle {
    device: Device,
    queue: Queue,
    pipeline: RasterPipeline,
}

impl Triangle {
    fn new(options: &DeviceOptions) -> Result<Self> {
        let (device, queue) = Device::open(options)?;
        let compiler = shaderc::Compiler::new()?;
        let vertex = compiler.compile_into_spirv(VERTEX, ShaderKind::Vertex, "triangle.vert", "main", None)?;
        let fragment = compiler.compile_into_spirv(FRAGMENT, ShaderKind::Fragment, "triangle.frag", "main", None)?;
        let [vertex, fragment] = [&vertex, &fragment].map(|module| Shader::new(module.as_binary()));
        let desc = RasterDesc::new("triangle", vertex, fragment, &[]);
        let pipeline = device.raster_pipeline_into(&desc, Outputs::color(FORMAT, Blend::Replace))?;
        Ok(Self { device, queue, pipeline })
    }

    /// The picture may be dropped at any time: it is destroyed once the device has finished with it.
    fn draw(&mut self, size: [u32; 2]) -> Result<Image> {
        let (category, usage) = (Category::Targets, vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let picture = self.device.image(&ImageDesc::new("picture", category, FORMAT, size, usage))?;
        let mut encoder = self.queue.begin()?;
        let mut pass = encoder.raster_into("triangle", Attachments::color(&picture, Some([0.2, 0.2, 0.2, 1.0])), &[]);
        pass.bind(&self.pipeline, &[]);
        pass.draw(3, 1);
        drop(pass);
        encoder.submit()?;
        Ok(picture)
    }

    fn save(&mut self, path: &str) -> Result<()> {
        let picture = self.draw(SIZE)?;
        let mut encoder = self.queue.begin()?;
        let pixels = encoder.transfer("read", &[Access::ReadImage(&picture)]).read_image(&picture, 0)?;
        encoder.submit()?;
        image::save_buffer(path, &pixels.wait()?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
        println!("wrote {path}");
        Ok(())
    }
}

struct App {
    triangle: Triangle,
    shown: Option<(Arc<Window>, Swapchain)>,
    result: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes().with_title("Triangle").with_position(PhysicalPosition::new(0, 0));
        let window = Arc::new(events.create_window(attributes.with_inner_size(PhysicalSize::<u32>::from(SIZE)))?);
        let swapchain = self.triangle.device.swapchain(window.clone(), SIZE, PresentMode::Fifo)?;
        self.shown = Some((window, swapchain));
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some((window, swapchain)) = &mut self.shown else { return Ok(()) };
        let size: [u32; 2] = window.inner_size().into();
        swapchain.resize(size);
        let picture = self.triangle.draw(size.map(|side| side.max(1)))?;
        swapchain.present(&mut self.triangle.queue, &picture)?;
        Ok(())
    }

    fn stop_on_error(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.open(events);
        self.stop_on_error(result, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let result = self.redraw();
                self.stop_on_error(result, events);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
