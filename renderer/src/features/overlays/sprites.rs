//! Sprites. All batches that share a texture table, which is nearly always all of them, are sorted together and drawn
//! in one call. Every blend mode is turned into premultiplied colour, so they share a pipeline too.
//!
//! Where a transparent surface is in front of a sprite, the sprite is blended onto the OIT layer behind that surface.
//! So it is in its true place among them, glass refracts it, and it takes no layer of its own. All other fragments go
//! straight onto the view's colour afterwards, which is cheaper.

use dapple_rhi::{Attachments, Category};
use dapple_shaders::{
    Program,
    limits::IMAGE_TILE,
    shared::{
        SPRITE_ADDITIVE, SPRITE_ALPHA, SPRITE_PREMULTIPLIED, SpriteBatch, SpriteLightPass, SpritePass, SpriteRecord,
        SpriteRun,
    },
};

use super::{
    batches::ResidentBatches,
    sprite_order::SpriteOrder,
    textures::{OverlayTable, OverlayTextures, TablePacker},
};
use crate::{
    Result, Sprite, SpriteBlend, SpritesId,
    features::{Frame, Prepare, Subject, transparency::OitLayers},
    gpu::{Buffer, Commands, Linked, Links},
};

const _: () = assert!(size_of::<Sprite>() == size_of::<SpriteRecord>());

pub(super) const PROGRAMS: [Program; 5] =
    [Program::SPRITE_SORT, Program::SPRITE_MERGE, Program::SPRITES, Program::SPRITES_OIT, Program::SPRITE_LIGHT];

pub(crate) struct SpritesPlan<'a> {
    resident: &'a mut ResidentBatches<SpritesId, Sprite>,
    tables: &'a [OverlayTable],
    runs: Vec<Run>,
    /// `None` if every sprite is additive.
    order: Option<SpriteOrder>,
    /// How much of each pixel is sprites, under TAA or if they add light.
    reactivity: Option<Buffer>,
    /// Whether some may add more light than they cover.
    adds_light: bool,
}

/// The batches of one texture table.
struct Run {
    table: usize,
    record: Linked<SpriteRun>,
    /// The sprites of the runs before it.
    first: usize,
    count: u32,
}

/// A batch that the view shows.
struct Shown {
    table: usize,
    count: u32,
    record: SpriteBatch,
}

impl<'a> SpritesPlan<'a> {
    pub(super) fn new(
        cx: &mut Prepare,
        resident: &'a mut ResidentBatches<SpritesId, Sprite>,
        textures: &'a mut OverlayTextures,
    ) -> Result<Self> {
        let Subject { scene, view, .. } = **cx;
        resident.begin_frame();
        let mut packer = TablePacker::new(cx);
        let mut links = Links::default();
        let mut shown = Vec::new();
        for (id, batch) in scene.overlays.sprites.iter() {
            let style = batch.style;
            let (table, [texture]) = packer.place([style.texture]);
            if style.layers & view.layers != 0 && !batch.items().is_empty() {
                let record = SpriteBatch {
                    sprites: links.address(&resident.prepare(cx, id, batch)?),
                    first: 0,
                    texture,
                    frames: style.frames.map(u32::from),
                    blend: blend_constant(style.blend),
                    softness: style.softness,
                };
                shown.push(Shown { table, count: batch.items().len() as u32, record });
            }
        }
        let tables = textures.prepare(cx.gpu, packer)?;
        let mut plan = Self { resident, tables, runs: Vec::new(), order: None, reactivity: None, adds_light: false };
        if !shown.is_empty() {
            plan.take_memory(cx, shown, links)?;
        }
        Ok(plan)
    }

    /// `links` lead to the batches' sprites.
    fn take_memory(&mut self, cx: &mut Prepare, mut shown: Vec<Shown>, links: Links) -> Result<()> {
        for run in shown.chunk_by_mut(|a, b| a.table == b.table) {
            for index in 1..run.len() {
                run[index].record.first = run[index - 1].record.first + run[index - 1].count;
            }
        }
        let records: Vec<_> = shown.iter().map(|batch| batch.record).collect();
        let buffer = cx.upload("sprite batches", &records)?;
        let [mut first_batch, mut first] = [0; 2];
        for run in shown.chunk_by(|a, b| a.table == b.table) {
            let count = run.iter().map(|batch| batch.count).sum();
            let mut links = links.clone();
            let mut record = SpriteRun { batches: links.address(&buffer), batch_count: run.len() as u32, count };
            record.batches = record.batches.at(first_batch);
            self.runs.push(Run { table: run[0].table, record: links.with(record), first, count });
            first_batch += run.len();
            first += count as usize;
        }

        if records.iter().any(|batch| batch.blend != SPRITE_ADDITIVE) {
            self.order = Some(SpriteOrder::new(cx, first as u32)?);
        }
        self.adds_light = records.iter().any(|batch| batch.blend != SPRITE_ALPHA);
        if cx.view.taa || self.adds_light {
            let bytes = 4 * cx.view.pixels();
            let reactivity = cx.scratch("sprite reactivity", Category::Targets, bytes)?;
            cx.uploads.fill(&reactivity, bytes, 0);
            cx.constants.reactivity = cx.links.address(&reactivity);
            self.reactivity = Some(reactivity);
        }
        cx.pipelines.push(Program::SPRITES.into());
        cx.pipelines.extend((cx.constants.has_transparency != 0).then(|| Program::SPRITES_OIT.into()));
        cx.pipelines.extend(self.adds_light.then(|| Program::SPRITE_LIGHT.into()));
        Ok(())
    }

    pub fn sort(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(order) = &self.order else { return Ok(()) };
        self.runs.iter().try_for_each(|run| order.record(commands, frame, &run.record, run.first, run.count))
    }

    /// Draws the fragments that are behind a transparent surface.
    pub fn draw_into_layers(&self, commands: &mut Commands, frame: &Frame, layers: OitLayers) -> Result<()> {
        self.draw(commands, frame, Some(layers.depths), Some(layers))
    }

    /// Draws the rest. `oit_depths` is the k-buffer, if the view has transparent surfaces.
    pub fn draw_in_front(&self, commands: &mut Commands, frame: &Frame, oit_depths: Option<&Buffer>) -> Result<()> {
        self.draw(commands, frame, oit_depths, None)?;
        let Some(reactivity) = self.reactivity.as_ref().filter(|_| self.adds_light) else { return Ok(()) };
        let mut pass = commands.pass("sprite light");
        let background = frame.view.premultiplied_background().into();
        let push = SpriteLightPass { background, reactivity: pass.read(reactivity) };
        pass.write_image(&frame.targets.color);
        pass.dispatch(Program::SPRITE_LIGHT, &[&frame.targets.set], &push, frame.tiles(IMAGE_TILE))
    }

    fn draw(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        oit_depths: Option<&Buffer>,
        layers: Option<OitLayers>,
    ) -> Result<()> {
        let (name, program, attachments) = match layers {
            Some(layers) => ("oit sprites", Program::SPRITES_OIT, layers.attachments),
            None => ("sprites", Program::SPRITES, Attachments::color(&frame.targets.color, None)),
        };
        for run in &self.runs {
            let table = &self.tables[run.table];
            let mut pass = commands.pass(name);
            let push = SpritePass {
                frame: pass.read_linked(&frame.constants),
                run: pass.read_linked(&run.record),
                order: self.order.as_ref().map(|order| pass.read(&order.sorted).at(run.first)).unwrap_or_default(),
                oit_depths: oit_depths.map(|depths| pass.read(depths)).unwrap_or_default(),
                reactivity: self.reactivity.as_ref().map(|buffer| pass.write(buffer)).unwrap_or_default(),
                far: frame.view.camera.far.map_or(f32::MAX, |far| far.min(f32::MAX)),
                is_in_front: layers.is_some_and(|layers| layers.is_in_front).into(),
            };
            table.declare(&mut pass);
            let mut pass = pass.raster_into(attachments);
            pass.bind(program.into(), &[&table.set], &push)?;
            pass.raw.draw(6 * run.count, 1);
        }
        Ok(())
    }

    pub(super) fn commit(self) {
        self.resident.commit();
    }
}

fn blend_constant(blend: SpriteBlend) -> u32 {
    match blend {
        SpriteBlend::Alpha => SPRITE_ALPHA,
        SpriteBlend::Additive => SPRITE_ADDITIVE,
        SpriteBlend::Premultiplied => SPRITE_PREMULTIPLIED,
    }
}
