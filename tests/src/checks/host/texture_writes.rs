//! A host's pass writes a texture, against models that were built with the same texels.

use dapple::{
    Error as Refusal, Pass, PassFrame, PassResult, PassSetup, Point, Renderer, Texture, TextureId, Writes,
    rhi::{Access, Buffer, Category, Readback},
};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{
        Case, ONCE,
        textures::updates::{SIZE, add_signs, built_picture, paste},
    },
    context::Setup,
    rule::Rule,
    scenes::signs::{self, blocks, settle, texture_of},
};

pub const CASES: &[Case] = &[
    Case("texture-writes", ONCE, "What a pass writes to a texture is in that frame's mips and shadows.", written),
    Case("refused-writes", ONCE, "A pass that declares its writes wrongly is named, and writes nothing.", refused),
];

/// Overwrites all of a texture, once, whatever it has declared.
pub struct Painter {
    texture: TextureId,
    writes: Writes,
    image: Bitmap,
    is_due: bool,
    /// Whether it paints again whenever it is built.
    repaints: bool,
    /// Whether it first reads the texture back, into `found`.
    looks: bool,
    found: Option<Readback>,
    had_new_images: bool,
}

impl Painter {
    pub fn new(texture: TextureId, image: Bitmap) -> Self {
        let writes = Writes::new().with_texture(texture);
        Self { texture, writes, image, is_due: true, repaints: false, looks: false, found: None, had_new_images: false }
    }

    pub fn with_repaints(self, repaints: bool) -> Self {
        Self { repaints, ..self }
    }

    pub fn paint(&mut self, image: Bitmap) {
        (self.image, self.is_due) = (image, true);
    }
}

impl Pass for Painter {
    type Resources = Buffer;

    fn name(&self) -> &str {
        "painter"
    }

    fn writes(&self) -> Writes {
        if self.is_due { self.writes.clone() } else { Writes::new() }
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Buffer> {
        self.is_due |= self.repaints;
        Ok(setup.device.buffer("paint", Category::Scratch, 4 * self.image.pixels.len() as u64)?)
    }

    fn record(&mut self, buffer: &mut Buffer, frame: &mut PassFrame) -> PassResult {
        if std::mem::take(&mut self.is_due) {
            let image = frame.texture(self.texture)?;
            self.had_new_images = frame.images_changed;
            if self.looks {
                self.found = Some(frame.encoder.transfer("look", &[Access::ReadImage(image)]).read_image(image, 0)?);
            }
            frame.encoder.transfer("mix", &[Access::Write(buffer)]).upload(buffer, 0, &self.image.pixels.concat());
            let mut pass = frame.encoder.transfer("paint", &[Access::Read(buffer), Access::WriteImage(image)]);
            pass.copy_to_image(buffer, &[0], image);
        }
        Ok(())
    }
}

fn written(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let view = stage.views[0];
    let mut image = blocks(1, SIZE);
    let (texture, _) = add_signs(&mut stage, &image)?;
    let mut steps = vec![("unwritten", image.clone(), stage.draw()?.color)];
    let painter = Painter { looks: true, ..Painter::new(texture, blocks(2, SIZE)) };
    let painter = stage.renderer.add_pass(view, Point::BeforeFrame, painter)?;
    let finds = |renderer: &mut Renderer, image: &Bitmap| -> Result<bool> {
        let found = renderer.pass_mut(painter)?.found.take().ok_or(Error::Missing("readback"))?;
        Ok(found.wait().map_err(Refusal::from)? == image.pixels.concat())
    };

    let picture = stage.draw()?.color;
    outcome.require("the pass finds the texture's texels", finds(stage.renderer, &image)?);
    image = blocks(2, SIZE);
    steps.push(("whole", image.clone(), picture));
    settle(stage.renderer, view)?;
    outcome.measure("shadow maps drawn at rest", stage.draw()?.statistics.shadow_views_drawn, Bound::Exactly(0.0));

    let bytes = paste(&mut image, &blocks(3, SIZE), [0, 0], [9, 7]);
    stage.renderer.update_texture(texture, [0, 0], [9, 7], &bytes)?;
    let pass = stage.renderer.pass_mut(painter)?;
    pass.writes = Writes::new().with_texture_region(texture, [7, 3], [14, 15]);
    pass.paint(blocks(4, SIZE));
    let picture = stage.draw()?.color;
    outcome.require("it finds its own, with an update over them", finds(stage.renderer, &image)?);
    paste(&mut image, &blocks(4, SIZE), [7, 3], [14, 15]);
    steps.push(("region", image.clone(), picture));

    settle(stage.renderer, view)?;
    stage.renderer.pass_mut(painter)?.paint(blocks(5, SIZE));
    let frame = stage.draw()?;
    outcome.measure("shadow maps drawn for a write", frame.statistics.shadow_views_drawn, Bound::Exactly(1.0));
    outcome.measure("bytes uploaded for it", frame.statistics.uploaded_bytes as f64, Bound::Exactly(0.0));
    paste(&mut image, &blocks(5, SIZE), [7, 3], [14, 15]);
    steps.push(("again", image.clone(), frame.color));

    for (is_replaced, fact) in [(false, "its images stay while it goes on"), (true, "and change with the texture")] {
        if is_replaced {
            stage.renderer.replace_texture(texture, texture_of(&image)?)?;
        }
        stage.renderer.pass_mut(painter)?.is_due = true;
        stage.renderer.render(view)?;
        outcome.require(fact, stage.renderer.pass_mut(painter)?.had_new_images == is_replaced);
    }
    drop(stage);

    let mut before = None;
    for (name, image, picture) in steps {
        let reference = built_picture(context, &image)?;
        outcome.compare(name, Rule::IDENTICAL, &picture, &reference, before.as_ref());
        before = Some(reference);
    }
    Ok(outcome)
}

fn refused(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let view = stage.views[0];
    let (texture, _) = add_signs(&mut stage, &blocks(1, SIZE))?;
    let deep = stage.add_texture(Texture::data16(1, 1, &[1; 4])?)?;
    let other_view = stage.add_view(|_| ())?;
    let capture = stage.renderer.capture(other_view)?;
    let before = stage.draw()?.color;

    let mut outcome = Outcome::default();
    let all = || Writes::new().with_texture(texture);
    for (what, point, writes, words) in [
        ("too late", Point::Post, all(), "BeforeFrame"),
        ("undeclared", Point::BeforeFrame, Writes::new(), "`writes`"),
        ("past the edge", Point::BeforeFrame, all().with_texture_region(texture, [0, 1], SIZE), "origin [0, 1]"),
        ("16 bits", Point::BeforeFrame, all().with_texture(deep), "has 16"),
        ("a capture", Point::BeforeFrame, all().with_texture(capture), "capture"),
        ("a stale handle", Point::BeforeFrame, all().with_texture(TextureId::default()), "removed"),
    ] {
        let painter =
            stage.renderer.add_pass(view, point, Painter { writes, ..Painter::new(texture, blocks(2, SIZE)) })?;
        let is_named = |error| matches!(error, Refusal::Pass { .. }) && error.to_string().contains(words);
        outcome.require(format!("{what}: refused"), stage.renderer.render(view).is_err_and(is_named));
        stage.renderer.remove_pass(painter)?;
    }
    let after = stage.draw()?.color;
    stage.renderer.add_pass(view, Point::BeforeFrame, Painter::new(texture, blocks(2, SIZE)))?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&stage.draw()?.color));
    Ok(outcome)
}
