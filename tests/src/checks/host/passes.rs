//! A host's passes: where they run, what they are given, and how they fail and are rebuilt.

use std::sync::{Arc, Weak};

use dapple::{
    Error as Refusal, FrameCamera, Needs, Pass, PassFrame, PassResult, PassSetup, Point, Tonemap,
    effects::{Bloom, Grade, Outline},
    rhi::{Access, Attachments, Buffer, Category, Faults, Readback},
};
use glam::{Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE, post::effects::look_table},
    context::Setup,
    reference::{color, ray_cast},
    rig::Rig,
    rule::Rule,
    scenes::{booth, solids::small_court},
    stage::depth_picture,
};

pub const CASES: &[Case] = &[
    Case("points", ONCE, "Passes run at their points, in order, and what they draw goes through the rest.", points),
    Case("inputs", ONCE, "A pass is given the frame's depth and matrices.", inputs),
    Case("failure", ONCE, "A pass that fails is named, and the view keeps its picture.", failure),
];

pub const LOSS_CASES: &[Case] =
    &[Case("host-passes", ONCE, "A loss drops passes' resources, requests and history; the picture returns.", loss)];

const POINTS: [Point; 5] =
    [Point::BeforeFrame, Point::AfterOpaque, Point::AfterTransparent, Point::Post, Point::AfterFinish];
const PROBE_BYTES: u64 = 1 << 20;

/// A pass that needs no shader. It notes what it is given, and may fill the image with a colour.
#[derive(Default)]
struct Probe {
    paint: Option<Vec3>,
    needs: Needs,
    reads_depth: bool,
    fails: bool,
    /// Shared by probes, for their order.
    log: Arc<std::sync::Mutex<Vec<(Point, u32)>>>,
    builds: u32,
    image_changes: u32,
    /// Alive while its resources are.
    built: Weak<()>,
    /// To count open devices, whenever it is built.
    faults: Faults,
    most_devices: u32,
    seen: Option<(FrameCamera, Readback)>,
}

impl Pass for Probe {
    type Resources = (Buffer, Arc<()>);

    fn name(&self) -> &str {
        "probe"
    }

    fn needs(&self) -> Needs {
        self.needs
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Self::Resources> {
        let token = Arc::new(());
        (self.builds, self.built) = (self.builds + 1, Arc::downgrade(&token));
        self.most_devices = self.most_devices.max(self.faults.outstanding().devices);
        Ok((setup.device.buffer("ballast", Category::Scratch, PROBE_BYTES)?, token))
    }

    fn record(&mut self, _: &mut Self::Resources, frame: &mut PassFrame) -> PassResult {
        self.log.lock().map_err(|_| "poisoned")?.push((frame.point, frame.sample));
        self.image_changes += u32::from(frame.images_changed);
        if let Some(paint) = self.paint {
            let image = if frame.point == Point::AfterFinish { frame.picture } else { frame.color };
            let paint = (paint * (frame.sample + 1) as f32).extend(1.0);
            frame.encoder.raster_into("paint", Attachments::color(image, Some(paint.into())), &[]);
        }
        if self.reads_depth {
            let depth = frame.depth()?;
            let bytes = frame.encoder.transfer("probe", &[Access::ReadImage(depth)]).read_image(depth, 0)?;
            self.seen = Some((frame.camera, bytes));
        }
        if self.fails { Err("it was told to".into()) } else { Ok(()) }
    }
}

fn points(context: &mut Context) -> Result<Outcome> {
    let world = small_court().changed(|world| (world.view.samples, world.view.tonemap) = (2, Tonemap::Aces));
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let (view, plain, log) = (stage.views[0], stage.draw()?.color, Probe::default().log);
    let mut probes = Vec::new();
    for point in POINTS.into_iter().rev() {
        probes.insert(0, stage.renderer.add_pass(view, point, Probe { log: log.clone(), ..Default::default() })?);
    }
    let mut outcome = Outcome::default();
    outcome.compare("idle", Rule::IDENTICAL, &stage.draw()?.color, &plain, None);
    let order = [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1), (3, 1), (4, 1)].map(|(point, sample)| (POINTS[point], sample));
    outcome.require("each ran once, or for each sample, in order", log.lock().is_ok_and(|log| *log == order));

    // Sample 1 is painted twice as bright as sample 0.
    let paint = Vec3::new(0.4, 0.1, 0.2);
    let mapped = |scale: f32| plain.map(|_| color::pixel(color::tonemap(Tonemap::Aces, paint * scale)));
    let expected =
        [plain.clone(), mapped(1.5), mapped(1.5), mapped(2.0), plain.map(|_| color::bytes(paint * 2.0, 1.0))];
    let names = ["before-frame", "after-opaque", "after-transparent", "post", "after-finish"];
    for ((name, &probe), expected) in names.into_iter().zip(&probes).zip(&expected) {
        stage.renderer.pass_mut(probe)?.paint = Some(paint);
        outcome.compare(name, Rule::STRICT, &stage.draw()?.color, expected, Some(&mapped(1.0)));
        stage.renderer.pass_mut(probe)?.paint = None;
    }

    let charged = |renderer: &dapple::Renderer| {
        renderer.ledger().by_asset.iter().filter(|it| it.name == "probe").map(|it| it.bytes / PROBE_BYTES).sum::<u64>()
            as f64
    };
    outcome.measure("MiB in the ledger under their name", charged(stage.renderer), Bound::Exactly(5.0));
    let removed = stage.renderer.remove_pass(probes[0])?;
    outcome.require("one was built once, and given new images once", (removed.builds, removed.image_changes) == (1, 1));
    outcome.measure("MiB without it", charged(stage.renderer), Bound::Exactly(4.0));
    stage.renderer.remove_view(view)?;
    outcome.measure("MiB without the view", charged(stage.renderer), Bound::Exactly(0.0));
    let is_removed = probes.iter().all(|&it| matches!(stage.renderer.pass_mut(it), Err(Refusal::Removed("pass"))));
    outcome.require("their handles are refused", is_removed);
    Ok(outcome)
}

fn inputs(context: &mut Context) -> Result<Outcome> {
    const DEPTHS: std::ops::Range<f32> = 4.0..8.0;
    let world = small_court();
    let (mut stage, cast) = (context.stage(Setup::Default, &world.shot()?)?, ray_cast::cast(&world));
    let (view, size) = (stage.views[0], Vec2::new(world.view.width as f32, world.view.height as f32));
    let mut outcome = Outcome::default();
    for (point, samples) in [(Point::AfterOpaque, 1), (Point::AfterTransparent, 3), (Point::AfterFinish, 3)] {
        stage.settings()?.samples = samples;
        let probe = Probe { needs: Needs::Depth, reads_depth: true, ..Default::default() };
        let probe = stage.renderer.add_pass(view, point, probe)?;
        let frame = stage.draw()?;
        let (camera, bytes) = stage.renderer.remove_pass(probe)?.seen.ok_or(Error::Missing("depth"))?;
        let bytes = bytes.wait().map_err(Refusal::from)?;
        let distances: Vec<_> = bytes.as_chunks().0.iter().map(|&it| camera.distance(f32::from_le_bytes(it))).collect();
        outcome.require(format!("{point:?}: its depth is the one that is read back"), distances == frame.distances());
        if samples == 1 {
            let (picture, flat) =
                (depth_picture(world.view.width, &distances, DEPTHS), cast.depth(DEPTHS).map(|_| [128; 4]));
            outcome.compare("depth", Rule::Edges, &picture, &cast.depth(DEPTHS), Some(&flat));
        }

        let shift = if point == Point::AfterFinish { Vec2::ZERO } else { camera.jitter };
        let misses = (0..).zip(&cast.seen).filter_map(|(index, seen): (u32, _)| {
            let centre = Vec2::new((index % world.view.width) as f32, (index / world.view.width) as f32) + 0.5;
            let clip = camera.clip_from_world().project_point3((*seen)?.position);
            let along = -camera.view_from_world.transform_point3((*seen)?.position).z;
            Some(
                ((clip.truncate() + 1.0) / 2.0 * size + shift).distance(centre)
                    + (camera.distance(clip.z) - along).abs(),
            )
        });
        outcome.measure(
            format!("{point:?}: largest miss of its matrices"),
            misses.fold(0.0, f32::max),
            Bound::AtMost(0.01),
        );
        outcome
            .require(format!("{point:?}: jitter comes with samples"), (camera.jitter != Vec2::ZERO) == (samples > 1));
    }
    Ok(outcome)
}

fn failure(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &small_court().shot()?)?;
    let (view, before) = (stage.views[0], stage.draw()?.color);
    let probe = Probe { paint: Some(Vec3::X), fails: true, ..Default::default() };
    let probe = stage.renderer.add_pass(view, Point::Post, probe)?;
    let mut outcome = Outcome::default();
    let mut refused = |renderer: &mut dapple::Renderer, name: &str, words: &str| -> Result<()> {
        let said = renderer.render(view).err().filter(|it| matches!(it, Refusal::Pass { .. })).map(|it| it.to_string());
        outcome.require(format!("{name}: the error says {words:?}"), said.is_some_and(|it| it.contains(words)));
        outcome.compare(name, Rule::IDENTICAL, &renderer.read_picture(view)?.into(), &before, None);
        Ok(())
    };
    refused(stage.renderer, "failed", "the pass \"probe\" failed: it was told to")?;
    stage.settings()?.width += 8;
    refused(stage.renderer, "resized", "it was told to")?;
    let changed = stage.renderer.pass_mut(probe)?;
    (changed.fails, changed.reads_depth) = (false, true);
    refused(stage.renderer, "undeclared", "Needs::Depth")?;
    stage.renderer.pass_mut(probe)?.reads_depth = false;
    let bloom = stage.renderer.add_pass(view, Point::AfterFinish, Bloom::default())?;
    refused(stage.renderer, "misplaced", "cannot run at AfterFinish")?;
    stage.renderer.remove_pass(bloom)?;
    let outline = stage.renderer.add_pass(view, Point::AfterOpaque, Outline::default())?;
    stage.renderer.pass_mut(outline)?.width = f32::NAN;
    refused(stage.renderer, "bad-setting", "its width is NaN")?;
    stage.renderer.remove_pass(outline)?;

    let red = Bitmap::from_fn(before.width + 8, before.height, |_, _| [255, 0, 0, 255]);
    outcome.compare("mended", Rule::IDENTICAL, &stage.draw()?.color, &red, Some(&before));
    let builds = stage.renderer.pass_mut(probe)?.builds;
    outcome.measure("builds: one, and one after each frame that it recorded in vain", builds, Bound::Exactly(5.0));
    Ok(outcome)
}

fn loss(context: &mut Context) -> Result<Outcome> {
    let options = context.own_options();
    let mut rig = Rig::showing(&options, &booth::old_and_new()?[0])?;
    rig.renderer.view_mut(rig.view)?.taa = true;
    let probe = Probe { faults: options.device.faults.clone(), ..Default::default() };
    let probe = rig.renderer.add_pass(rig.view, Point::AfterOpaque, probe)?;
    rig.renderer.add_pass(rig.view, Point::AfterFinish, Grade::new(look_table()?))?;
    let first = rig.draw()?;
    (0..3).try_for_each(|_| rig.render())?;
    let later = rig.read()?;
    let [mut early, mut late] = [rig.renderer.request_picture(rig.view)?, rig.renderer.request_picture(rig.view)?];
    let old = rig.renderer.pass_mut(probe)?.built.clone();

    let mut outcome = Outcome::default();
    rig.renderer.lose_device();
    outcome.require("a request tells of the loss", matches!(rig.renderer.poll(&mut early), Err(Refusal::RequestLost)));
    let again = rig.renderer.request_picture(rig.view)?;
    outcome.compare("redrawn", Rule::IDENTICAL, &rig.renderer.wait_for(again)?.into(), &first, Some(&later));
    outcome.require(
        "so does one that outlives recovery",
        matches!(rig.renderer.poll(&mut late), Err(Refusal::RequestLost)),
    );
    outcome.require("it was lost and recovered once", rig.story() == "LR");
    let probe = rig.renderer.pass_mut(probe)?;
    outcome.require("the old resources were dropped", old.strong_count() == 0 && probe.built.strong_count() == 1);
    outcome.require("it was built, and given new images, twice", (probe.builds, probe.image_changes) == (2, 2));
    outcome.measure("devices open as it was built", probe.most_devices, Bound::Exactly(1.0));
    Ok(outcome)
}
