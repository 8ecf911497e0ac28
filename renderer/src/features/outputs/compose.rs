//! Lays views' pictures over one another on a canvas, which can then go wherever one view's picture can.

use dapple_rhi::{Category, Image, ImageDesc, vk};
use dapple_shaders::{Program, limits::IMAGE_TILE, shared::ComposePass};

use crate::{Composition, Result, ViewId, gpu::Gpu};

/// A host that composes at ever new sizes, and renders nothing meanwhile, holds no more than this.
const MOST_CANVASES: usize = 4;

/// One image for each size that has been composed in this frame or the last.
#[derive(Default)]
pub(crate) struct Canvases {
    of_this_frame: Vec<Image>,
    of_last_frame: Vec<Image>,
}

impl Canvases {
    pub fn begin_frame(&mut self) {
        self.of_last_frame = std::mem::take(&mut self.of_this_frame);
    }

    /// Submits the composition, and gives the canvas that will hold it.
    pub fn compose<'a>(
        &mut self,
        gpu: &mut Gpu,
        composition: &Composition,
        picture_of: impl Fn(ViewId) -> Result<&'a Image>,
    ) -> Result<Image> {
        let canvas = self.take(gpu, composition.size())?;
        let whole =
            ComposePass { background: composition.background.into(), size: canvas.size(), ..Default::default() };
        // The background reads no picture, so the canvas stands in for one.
        let mut steps = vec![(&canvas, whole)];
        for viewport in &composition.viewports {
            let push = ComposePass { origin: viewport.origin, size: viewport.size, has_picture: 1, ..whole };
            steps.push((picture_of(viewport.view)?, push));
        }
        let sets = steps.iter().map(|&(picture, _)| gpu.storage_set("compose", [picture, &canvas]));
        let sets = sets.collect::<Result<Vec<_>>>()?;

        let mut commands = gpu.begin()?;
        for ((picture, push), set) in steps.iter().zip(&sets) {
            let mut pass = commands.pass("compose");
            pass.read_image(picture);
            pass.write_image(&canvas);
            let [across, down] = push.size.map(|side| side.div_ceil(IMAGE_TILE));
            pass.dispatch(Program::COMPOSE, &[set], push, [across, down, 1])?;
        }
        commands.submit()?;
        Ok(canvas)
    }

    fn take(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<Image> {
        if let Some(canvas) = self.of_this_frame.iter().find(|canvas| canvas.size() == size) {
            return Ok(canvas.clone());
        }
        if self.of_this_frame.len() == MOST_CANVASES {
            self.of_this_frame.remove(0);
        }
        let canvas = match self.of_last_frame.iter().position(|canvas| canvas.size() == size) {
            Some(index) => self.of_last_frame.remove(index),
            None => {
                // Most likely a window has been resized, so its old canvas goes first.
                self.of_last_frame.clear();
                let (format, usage) = (vk::Format::R8G8B8A8_UNORM, vk::ImageUsageFlags::STORAGE);
                gpu.device.image(&ImageDesc::new("composition", Category::Targets, format, size, usage))?
            }
        };
        self.of_this_frame.push(canvas.clone());
        Ok(canvas)
    }
}
