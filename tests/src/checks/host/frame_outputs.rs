//! Depth, motion and compositions in a host's own images, against what is read back, and after a loss.

#![allow(unsafe_code)]

use dapple::{
    Composition, Error, FirstPerson, HostImage, Pass, PassFrame, PassResult, PassSetup, Point, Renderer, ViewImage,
    rhi::{Access, Readback, vk::Format},
};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::shared_device::Host;
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    rig::Rig,
    rule::Rule,
    scenes::booth,
};

pub const CASES: &[Case] = &[Case(
    "frame-outputs",
    ONCE,
    "Depth, motion, light and a composition reach a host's images as they are read back, and outlive a loss.",
    frame_outputs,
)];

const HELD: u16 = 2;

/// Reads the motion vectors back as a pass finds them.
#[derive(Default)]
struct Spy {
    distance_from_depth: Vec4,
    vectors: Option<Readback>,
}

impl Pass for Spy {
    type Resources = ();

    fn name(&self) -> &str {
        "spy"
    }

    fn build(&mut self, _: &PassSetup) -> PassResult {
        Ok(())
    }

    fn record(&mut self, (): &mut (), frame: &mut PassFrame) -> PassResult {
        let motion = frame.motion()?;
        self.distance_from_depth = frame.camera.distance_from_depth;
        self.vectors = Some(frame.encoder.transfer("spy", &[Access::ReadImage(motion)]).read_image(motion, 0)?);
        Ok(())
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.chunks(4).map(|it| f32::from_le_bytes([it[0], it[1], it[2], it[3]])).collect()
}

fn frame_outputs(context: &mut Context) -> Result<Outcome> {
    let ([old, _], options) = (booth::old_and_new()?, context.own_options());
    let mut view = booth::view().with_motion(true).with_first_person(FirstPerson::new(HELD, 1.5).with_planes(0.1, 9.0));
    view.shadows = false;
    let size = [view.width, view.height];
    let mut rig = Rig::open(&options, view)?;
    let mut host = Host::open(&options.device)?;
    rig.renderer.recover_on(host.lend(&options.device)?)?;
    rig.show(&old)?;
    let held = rig.renderer.add_instance(rig.model()?, Affine3A::from_translation(Vec3::new(2.0, -2.0, -2.0)))?;
    rig.renderer.set_layers(held, HELD)?;
    rig.render()?;
    rig.place(Affine3A::from_translation(Vec3::new(-0.4, 0.2, 0.1)))?;
    let (renderer, view) = (&mut rig.renderer, rig.view);
    let spy = renderer.add_pass(view, Point::AfterOpaque, Spy::default())?;
    renderer.render(view)?;
    let spy = renderer.remove_pass(spy)?;

    let mut outcome = Outcome::default();
    let mut copy = |renderer: &mut Renderer, which, format, size| {
        // SAFETY: `receive` describes its image truly, and keeps it until it has been read.
        host.receive(renderer, format, size, |renderer, to: &HostImage| unsafe {
            renderer.copy_to_host(view, which, to)
        })
    };
    let vectors = renderer.read_motion(view)?.pixels;
    let moving = vectors.iter().filter(|it| it.length() > 1.0).count();
    outcome.measure("pixels that move", moving as f64, Bound::MoreThan(64.0));
    let copied = floats(&copy(renderer, ViewImage::Motion, Format::R32G32_SFLOAT, size)?);
    outcome.require("the host's image has those vectors", copied.chunks(2).map(Vec2::from_slice).eq(vectors));
    let of_pass = spy.vectors.ok_or(crate::Error::Missing("vectors"))?.wait().map_err(Error::from)?;
    outcome.require("so had its pass", of_pass == copy(renderer, ViewImage::Motion, Format::R16G16_SFLOAT, size)?);

    let distances = renderer.read_depth(view)?.pixels;
    // The wall is 3 away at most, and what is held is further.
    let is_held = |distance: f32| distance.is_finite() && distance > 4.0;
    outcome.measure(
        "pixels that are held",
        distances.iter().filter(|&&it| is_held(it)).count() as f64,
        Bound::MoreThan(16.0),
    );
    for format in [Format::D32_SFLOAT, Format::R32_SFLOAT] {
        let terms = spy.distance_from_depth;
        let is_right = |(depth, &distance): (f32, &f32)| match distance {
            f32::INFINITY => depth == 0.0,
            _ if is_held(distance) => (63.0 / 64.0..=1.0).contains(&depth),
            _ => ((terms.x + terms.y * depth) / (terms.z + terms.w * depth) - distance).abs() < 1e-5,
        };
        let depths = floats(&copy(renderer, ViewImage::Depth, format, size)?);
        outcome.require(format!("{format:?} has the depths"), depths.into_iter().zip(&distances).all(is_right));
    }
    let light = floats(&copy(renderer, ViewImage::Linear, Format::R32G32B32A32_SFLOAT, size)?);
    let is_right = |(copied, read): (&[f32], [f32; 4])| copied[3] == 0.0 || copied == read;
    let is_lit = light.chunks(4).any(|pixel| pixel[0] > 0.1 && pixel[3] == 1.0);
    outcome.require(
        "the light is copied",
        is_lit && light.chunks(4).zip(renderer.read_linear(view)?.pixels).all(is_right),
    );

    for (what, which, format, size) in [
        ("depth in bytes", ViewImage::Depth, Format::R8G8B8A8_UNORM, size),
        ("depth at another size", ViewImage::Depth, Format::R32_SFLOAT, [8, 8]),
        ("motion without a sign", ViewImage::Motion, Format::R16G16_UNORM, size),
        ("motion at another size", ViewImage::Motion, Format::R16G16_SFLOAT, [8, 8]),
    ] {
        outcome
            .require(format!("refused: {what}"), matches!(copy(renderer, which, format, size), Err(Error::Invalid(_))));
    }

    let screen = Composition::new(100, 40).with_view(view, [0, 0], size).with_view(view, [40, 8], size);
    let before: Bitmap = renderer.read_composition(&screen)?.into();
    renderer.lose_device();
    let mut host = Host::open(&options.device)?;
    renderer.recover_on(host.lend(&options.device)?)?;
    // SAFETY: as above.
    let compose = |renderer: &mut Renderer, to: &HostImage| unsafe { renderer.copy_composition_to_host(&screen, to) };
    let bytes = host.receive(renderer, Format::R8G8B8A8_SRGB, [100, 40], compose)?;
    let after = Bitmap { pixels: bytes.chunks(4).map(|it| [it[0], it[1], it[2], it[3]]).collect(), ..before };
    let is_still = renderer.read_motion(view)?.pixels.iter().all(|&vector| vector == Vec2::ZERO);
    outcome.require("nothing has moved on the new device", is_still);
    renderer.view_mut(view)?.first_person = None;
    renderer.render(view)?;
    let control = renderer.read_composition(&screen)?.into();
    outcome.compare("composed-after-a-loss", Rule::IDENTICAL, &after, &before, Some(&control));
    Ok(outcome)
}
