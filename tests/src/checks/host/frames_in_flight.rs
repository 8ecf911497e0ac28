//! A frame is one unit in flight, however many submits it takes. The calls that wait are counted, and nothing is timed.

use dapple::{Camera, Material, Picture, Request, ViewId, rhi::FRAMES_IN_FLIGHT};
use glam::Vec3;

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE, calls_during},
    context::Setup,
    rule::Rule,
    scenes::{
        custom::probe,
        solids::{AWNING, coarse_court},
    },
    stage::Stage,
};

pub const CASES: &[Case] = &[Case(
    "in-flight",
    ONCE,
    "Frames of several views, captures and requests are submitted without waiting for each other.",
    in_flight,
)];

const WAIT: &str = "vkWaitSemaphores";

/// A view that is captured and shown on the awning, the main view, and an inset, each rendered by a call of its own.
fn submit_frame(stage: &mut Stage, views: [ViewId; 3], frame: usize) -> Result<Request<Picture>> {
    let [watched, main, inset] = views;
    stage.renderer.view_mut(watched)?.camera =
        Camera::look_at(Vec3::new(frame as f32 - 1.0, 2.0, 2.0), Vec3::ZERO, 0.8);
    stage.renderer.render(watched)?;
    stage.renderer.render(main)?;
    drop(stage.renderer.request_pick(main, [0, 0])?);
    stage.renderer.render(inset)?;
    drop(stage.renderer.request_depth(inset)?);
    Ok(stage.renderer.request_picture(main)?)
}

/// From an idle device, as many frames as may be in flight have nothing to wait for.
fn in_flight(context: &mut Context) -> Result<Outcome> {
    let faults = context.device.faults.clone();
    let mut stage = context.stage(Setup::Default, &coarse_court().shot()?)?;
    let main = stage.views[0];
    let watched = stage.add_view(|_| ())?;
    let inset = stage.add_view(|view| view.samples = 2)?;
    stage.settings()?.outputs = true;
    stage.settings()?.layers = 3;
    stage.renderer.set_layers(stage.instances[AWNING], 2)?;
    let screen = stage.dress(AWNING, probe(Material::unlit(Vec3::ONE))?, &[("screen", 1.into())])?;
    let texture = stage.renderer.capture(watched)?;
    stage.renderer.set_texture(screen, 0, Some(texture))?;
    let views = [watched, main, inset];

    let (references, patient_calls) = calls_during(&faults, || {
        let draw =
            |frame| submit_frame(&mut stage, views, frame).and_then(|it| Ok(stage.renderer.wait_for(it)?.into()));
        (0..FRAMES_IN_FLIGHT).map(draw).collect::<Result<Vec<Bitmap>>>()
    })?;
    stage.renderer.wait()?;
    let (requests, calls) = calls_during(&faults, || {
        (0..FRAMES_IN_FLIGHT).map(|frame| submit_frame(&mut stage, views, frame)).collect::<Result<Vec<_>>>()
    })?;

    let count = |calls: &[&str], wanted: &str| calls.iter().filter(|call| call.starts_with(wanted)).count() as f64;
    let mut outcome = Outcome::default();
    let submits = count(&calls, "vkQueueSubmit") / FRAMES_IN_FLIGHT as f64;
    outcome.measure("submits in each frame", submits, Bound::MoreThan(FRAMES_IN_FLIGHT as f64));
    outcome.measure("waits", count(&calls, WAIT), Bound::Exactly(0.0));
    outcome.measure("waits when each picture is waited for", count(&patient_calls, WAIT), Bound::MoreThan(0.0));
    for (frame, request) in requests.into_iter().enumerate() {
        let picture = stage.renderer.wait_for(request)?.into();
        let control = &references[(frame + 1) % FRAMES_IN_FLIGHT];
        outcome.compare(&format!("frame-{frame}"), Rule::IDENTICAL, &picture, &references[frame], Some(control));
    }
    Ok(outcome)
}
