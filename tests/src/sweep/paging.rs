//! The phases in which pages come and go, from a file whose reads are slow and in part fail.

use dapple::{Artifact, Event, StreamingMode};
use dapple_bench::{FlakyFile, Flaw};
use dapple_fixtures::{Geometry, Glb, Map, Material, Node};
use glam::{Vec2, Vec3};

use super::phases::Props;
use crate::{Bitmap, Error, Result, rig::Rig, scenes::noise, stage::import};

/// What the renderer keeps free of pages under a small budget.
const RESERVE: u64 = 2 << 20;
/// Pages come within a few frames, unless they are stuck.
const MOST_FRAMES: usize = 200;

/// The booth, with a crumpled card that needs fine geometry, and so little of its mask as to need the finest level.
pub(super) fn crumpled_booth() -> Result<Artifact> {
    let image = Bitmap::from_fn(128, 128, |x, y| {
        let [red, green, blue, _] = noise(2, x, y);
        [red, green, blue, if (x / 2 + y / 2) % 3 == 2 { 0 } else { 255 }]
    });
    let mut glb = Glb::new();
    let map = Map::new(glb.image(&image.image()));
    let material = glb.material(&Material::default().metallic(0.0).mask(0.5).base_color_map(map));
    let point = |uv: Vec2| {
        let depth = f32::from(noise(3, (uv.x * 24.0).round() as u32, (uv.y * 24.0).round() as u32)[0]) / 255.0;
        Vec3::new(1.3 * (uv.x - 0.5), 1.1 * (0.5 - uv.y), 0.4 + 0.4 * depth)
    };
    let card = Geometry::surface(24, 24, point).map_uvs(|uv| uv / 12.0);
    let wall = Geometry::quad(2.9, 1.9).map_uvs(|_| Vec2::splat(1.0 / 128.0));
    let mesh = glb.mesh(&[(&card, material), (&wall, material)]);
    glb.node(Node::mesh(mesh));
    import(glb)
}

/// Only adding the model may fail. Its first frame is settled, and lacks what could not be read.
pub(super) fn load(rig: &mut Rig, props: &Props, _: &mut Vec<Event>) -> Result<()> {
    let file = show(rig, props)?;
    file.set_flaw(Flaw::Failing);
    draw_until(rig, "no page failed", |it| it.failed > 0)?;
    mend(rig, &file)
}

pub(super) fn drawn(rig: &mut Rig, props: &Props) -> Result<()> {
    rig.renderer.wait()?;
    rig.file = Some(show(rig, props)?);
    rig.render()?;
    Ok(rig.renderer.wait()?)
}

/// A budget takes about half of the pages. They come back when it is lifted, but for those that cannot be read.
pub(super) fn evict_and_return(rig: &mut Rig, _: &Props, _: &mut Vec<Event>) -> Result<()> {
    let file = rig.file.clone().ok_or(Error::Missing("paged file"))?;
    let (live, before) = (rig.renderer.ledger().live, rig.renderer.residency().resident);
    file.set_flaw(Flaw::Failing);
    rig.renderer.set_streaming(StreamingMode::Live);
    rig.renderer.set_budget(Some(live - before / 2 + RESERVE));
    let evicted = draw_until(rig, "no page left", |it| it.resident < before);
    rig.renderer.set_budget(None);
    evicted?;
    draw_until(rig, "the pages never came back", |it| it.needed > 0 && it.missing == 0)?;
    mend(rig, &file)
}

fn show(rig: &mut Rig, props: &Props) -> Result<FlakyFile> {
    let (file, artifact) = props.paged.open()?;
    rig.renderer.set_streaming(StreamingMode::Settled);
    rig.show(&artifact).map(|()| file)
}

/// A frame that runs out of memory is passed over. Each is waited for, so that the calls are much the same in every run.
fn draw_until(rig: &mut Rig, or_else: &'static str, is_done: impl Fn(dapple::Residency) -> bool) -> Result<()> {
    for _ in 0..MOST_FRAMES {
        match rig.render().and_then(|()| Ok(rig.renderer.wait()?)) {
            Ok(()) if is_done(rig.renderer.residency()) => return Ok(()),
            Err(error) if !error.is_out_of_memory() => return Err(error),
            _ => {}
        }
    }
    Err(Error::Wrong(or_else))
}

/// Leaves the failed pages for the next frame to read, which must then be that of the whole model.
fn mend(rig: &mut Rig, file: &FlakyFile) -> Result<()> {
    file.set_flaw(Flaw::Slow);
    rig.renderer.set_streaming(StreamingMode::Settled);
    // It waits for the reads that began earlier, which may yet fail.
    draw_until(rig, "no frame settled", |_| true)?;
    rig.renderer.retry_pages();
    Ok(())
}
