//! A headless game loop: a character walks among thousands of props that come and go, within a budget and through a
//! lost device. `game LEVEL.glb CHARACTER.glb OUT.png [FRAMES]` writes its last frame. The fixtures `yard` and `walker`
//! will do for the two models.

mod props;
mod walker;

use std::{f32::consts::PI, num::NonZeroU32, process::ExitCode, task::Poll};

use dapple::{
    Camera, Environment, Error, Hit, Light, LightId, Options, Renderer, Request, Shadows, View, ViewId,
    glam::{Affine3A, Vec3},
};

use props::Props;
use walker::Walker;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: game LEVEL.glb CHARACTER.glb OUT.png [FRAMES]";
const WIDTH: u32 = 640;
const HEIGHT: u32 = 360;
const BUDGET_BYTES: u64 = 256 << 20;
const FRAMES_PER_SECOND: f32 = 60.0;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let outcome = match arguments.as_slice() {
        [level, character, out] => play(level, character, out, 240),
        [level, character, out, frames] => match frames.parse::<NonZeroU32>() {
            Ok(frames) => play(level, character, out, frames.get()),
            Err(_) => Err(format!("FRAMES must be a whole number above 0, not {frames}").into()),
        },
        _ => Err(USAGE.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn play(level: &str, character: &str, out: &str, frames: u32) -> Result {
    let renderer = &mut Renderer::new(&Options::default().with_budget(BUDGET_BYTES))?;
    let camera = Camera::look_at(Vec3::new(0.0, 3.6, 7.0), Vec3::Y * 0.4, Camera::DEFAULT_FOV);
    let sky = Environment::studio().with_intensity(0.4).with_visible(true);
    let view = renderer.add_view(View::new(WIDTH, HEIGHT, camera).with_environment(sky).with_outputs(true));
    add_level(renderer, level)?;
    let walker = Walker::load(renderer, character)?;
    let lamps = [add_lamp(renderer, Vec3::new(1.0, 0.6, 0.3))?, add_lamp(renderer, Vec3::new(0.3, 0.6, 1.0))?];
    let mut props = Props::new(renderer)?;
    let mut pick = None;

    for frame in 0..frames {
        let seconds = frame as f32 / FRAMES_PER_SECOND;
        walker.walk(renderer, seconds)?;
        props.update(renderer, seconds)?;
        for (lamp, start) in lamps.into_iter().zip([0.0, PI]) {
            renderer.light_mut(lamp)?.position = on_circle(3.5, start - seconds, 2.0);
        }
        if frame == frames / 4 {
            try_finer_shadows(renderer, view, lamps[0])?;
        }
        if frame == frames / 2 {
            renderer.lose_device();
        }
        renderer.render(view)?;

        let pointer = [frame.wrapping_mul(37) % WIDTH, HEIGHT * 7 / 8];
        if let Some(object) = keep_picking(renderer, view, &mut pick, pointer)?.and_then(|hit| hit.object) {
            props.collect(renderer, object.instance)?;
        }
        renderer.take_events().iter().for_each(|event| println!("frame {frame}: {event}"));
    }

    renderer.read_picture(view)?.save(out)?;
    let (peak, budget) = (renderer.ledger().peak_live >> 20, BUDGET_BYTES >> 20);
    println!("wrote {out} after {frames} frames; {props}; at most {peak} of {budget} MiB");
    Ok(())
}

fn on_circle(radius: f32, angle: f32, height: f32) -> Vec3 {
    Vec3::new(radius * angle.cos(), height, radius * angle.sin())
}

/// Its lights get small shadow maps, to leave room in the budget.
fn add_level(renderer: &mut Renderer, path: &str) -> Result {
    let model = renderer.add_named_model(path, dapple::import(path, &Default::default())?)?;
    let level = renderer.add_instance(model, Affine3A::IDENTITY)?;
    for light in renderer.instance_lights(level)? {
        renderer.light_mut(light)?.shadows = Some(Shadows::new(512));
    }
    Ok(())
}

fn add_lamp(renderer: &mut Renderer, color: Vec3) -> Result<LightId> {
    Ok(renderer.add_light(Light::point(Vec3::Y, 12.0).with_color(color).with_range(8.0))?)
}

/// A refusal changes nothing, so a game can ask for more and go back to what it had.
fn try_finer_shadows(renderer: &mut Renderer, view: ViewId, lamp: LightId) -> Result {
    let before = renderer.light_mut(lamp)?.shadows.replace(Shadows::new(4096));
    match renderer.render(view) {
        Err(refusal) if refusal.is_out_of_memory() => {
            println!("keeping the coarser shadows: {refusal}");
            renderer.light_mut(lamp)?.shadows = before;
            Ok(())
        }
        drawn => Ok(drawn?),
    }
}

/// Gives the answer to an earlier pick if it has come, and then asks about `pixel`. It never waits for the device.
fn keep_picking(
    renderer: &mut Renderer,
    view: ViewId,
    pending: &mut Option<Request<Option<Hit>>>,
    pixel: [u32; 2],
) -> Result<Option<Hit>> {
    let hit = match pending.as_mut().map(|request| renderer.poll(request)) {
        Some(Ok(Poll::Pending)) => return Ok(None),
        Some(Ok(Poll::Ready(hit))) => hit,
        None | Some(Err(Error::RequestLost)) => None,
        Some(Err(error)) => return Err(error.into()),
    };
    *pending = Some(renderer.request_pick(view, pixel)?);
    Ok(hit)
}
