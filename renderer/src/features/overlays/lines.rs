//! Debug lines. Each is a quad around a capsule, whose coverage the fragment shader works out, so no wide lines or
//! geometry shaders are needed.
//!
//! They come after tone mapping and without jitter, so their colours are exact and TAA never sees them. The picture is
//! sRGB with straight alpha, which the blending hardware would get wrong. So they are drawn into a linear layer, and a
//! compute pass lays that over the picture.

use dapple_rhi::{Attachments, Category, Image, ImageDesc, Set, vk};
use dapple_shaders::{
    Program,
    limits::IMAGE_TILE,
    shared::{LinePass, LineRecord},
};

use super::batches::ResidentBatches;
use crate::{
    Line, LinesId, Result,
    features::{COLOR_FORMAT, Frame, Prepare, Subject},
    gpu::{Buffer, Commands},
};

const _: () = assert!(size_of::<Line>() == size_of::<LineRecord>());

pub(super) const PROGRAMS: [Program; 2] = [Program::LINES, Program::LINE_COMPOSITE];

/// A view has one only while some batch is on its layers.
pub(crate) struct LineLayer {
    /// Linear and premultiplied.
    image: Image,
    /// That image, and the view's picture.
    set: Set,
}

pub(crate) struct LinesPlan<'a> {
    resident: &'a mut ResidentBatches<LinesId, Line>,
    /// `None` if there is nothing to draw.
    layer: Option<&'a LineLayer>,
    draws: Vec<LineDraw>,
}

struct LineDraw {
    lines: Buffer,
    count: u32,
    depth_test: bool,
}

impl LineLayer {
    fn new(cx: &Prepare) -> Result<Self> {
        let name = "line layer";
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let image =
            cx.gpu.device.image(&ImageDesc::new(name, Category::Targets, COLOR_FORMAT, cx.view.size(), usage))?;
        Ok(Self { set: cx.gpu.storage_set(name, [&image, &cx.targets.picture])?, image })
    }
}

impl<'a> LinesPlan<'a> {
    pub(super) fn new(
        cx: &mut Prepare,
        resident: &'a mut ResidentBatches<LinesId, Line>,
        layer: &'a mut Option<LineLayer>,
    ) -> Result<Self> {
        let Subject { scene, view, .. } = **cx;
        resident.begin_frame();
        let on_its_layers = || scene.overlays.lines.iter().filter(|(_, batch)| batch.style.layers & view.layers != 0);
        layer.take_if(|_| on_its_layers().next().is_none());
        let mut draws = Vec::new();
        for (id, batch) in on_its_layers().filter(|(_, batch)| !batch.items().is_empty()) {
            let lines = resident.prepare(cx, id, batch)?;
            draws.push(LineDraw { lines, count: batch.items().len() as u32, depth_test: batch.style.depth_test });
        }
        if draws.is_empty() {
            return Ok(Self { resident, layer: None, draws });
        }
        draws.sort_by_key(|draw| !draw.depth_test);
        if layer.is_none() {
            *layer = Some(LineLayer::new(cx)?);
        }
        cx.pipelines.extend(PROGRAMS.map(Into::into));
        Ok(Self { resident, layer: layer.as_ref(), draws })
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(layer) = self.layer else { return Ok(()) };
        self.draw(commands, frame, layer)?;
        let mut pass = commands.pass("line composite");
        pass.read_image(&layer.image);
        pass.write_image(&frame.targets.picture);
        pass.dispatch(Program::LINE_COMPOSITE, &[&layer.set], &(), frame.tiles(IMAGE_TILE))
    }

    fn draw(&self, commands: &mut Commands, frame: &Frame, layer: &LineLayer) -> Result<()> {
        let mut pass = commands.pass("lines");
        let common = LinePass {
            frame: pass.read_linked(&frame.constants),
            jitter: frame.camera.jitter.into(),
            far: frame.view.camera.far.map_or(f32::MAX, |far| far.min(f32::MAX)),
            ..Default::default()
        };
        let push =
            |draw: &LineDraw| LinePass { lines: pass.read(&draw.lines), depth_test: draw.depth_test.into(), ..common };
        let pushes: Vec<_> = self.draws.iter().map(push).collect();
        let mut pass = pass.raster_into(Attachments::color(&layer.image, Some([0.0; 4])));
        for (draw, push) in self.draws.iter().zip(&pushes) {
            pass.bind(Program::LINES.into(), &[], push)?;
            pass.raw.draw(6 * draw.count, 1);
        }
        Ok(())
    }

    pub(super) fn commit(self) {
        self.resident.commit();
    }
}
