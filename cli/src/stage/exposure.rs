//! The exposure of a picture that `--exposure` does not give a number for.
//!
//! It is metered in a small view of its own, over the whole of the clips that play. So it depends neither on the
//! picture's size nor on which frames are drawn, and a sequence has one exposure however it is split.

use dapple::{Camera, LightId, LightKind, Metering, Renderer, Tonemap, View, ViewId};

use super::Model;
use crate::{console, flags::SceneFlags};

const LONGEST_SIDE: u32 = 256;
const MOMENTS: u8 = 9;
/// A picture burns out if more than a share of it is more than so many times white: much of it two stops over, where
/// every curve is nearly flat, or a part five stops over, which is too large for a highlight.
const BURNT: [(f32, f32); 2] = [(0.25, 4.0), (0.05, 32.0)];
/// Suns of this many lux in all leave a white surface under twice white.
const GENTLE_LUX: f32 = 6.0;

/// What is metered.
pub struct Subject<F> {
    pub view: ViewId,
    /// Of the clips that play.
    pub duration: f32,
    /// Poses the scene at a moment, and gives the camera then.
    pub go_to: F,
}

impl<F: Fn(&mut Renderer, f32) -> dapple::Result<Camera>> Subject<F> {
    /// Turns `--exposure auto` into one number. It leaves the scene in any pose.
    pub fn fix_auto(&self, renderer: &mut Renderer) -> dapple::Result<()> {
        if renderer.view_mut(self.view)?.auto_exposure.take().is_some() {
            let exposure = self.meter(renderer)?.exposure().map_or(1.0, as_typed);
            console::note(format_args!("metered --exposure {exposure}"));
            renderer.view_mut(self.view)?.exposure = exposure;
        }
        Ok(())
    }

    /// With no `--exposure` and a tone curve, darkens a picture that would burn out. Any other gets an exposure of 1. It
    /// leaves the scene in any pose.
    pub fn avoid_burning(
        &self,
        renderer: &mut Renderer,
        flags: &SceneFlags,
        models: &[Model],
        lights: &[LightId],
    ) -> dapple::Result<()> {
        let view = renderer.view(self.view)?;
        if flags.picture.exposure.is_some() || view.tonemap == Tonemap::None || view.debug.is_some() {
            return Ok(());
        }
        let metering =
            if is_gently_lit(renderer, flags, models, lights)? { Metering::default() } else { self.meter(renderer)? };
        let burns = BURNT.into_iter().any(|(share, brightness)| metering.share_above(brightness) > share);
        let darker = metering.exposure().map(as_typed).filter(|&exposure| burns && exposure < 1.0);
        if let Some(exposure) = darker {
            console::note(format_args!(
                "the light would burn the picture out, so it is darkened as by --exposure {exposure}; --exposure 1 leaves it"
            ));
        }
        renderer.view_mut(self.view)?.exposure = darker.unwrap_or(1.0);
        Ok(())
    }

    fn meter(&self, renderer: &mut Renderer) -> dapple::Result<Metering> {
        let probe = renderer.add_view(small(renderer.view(self.view)?));
        let moments = if self.duration > 0.0 { MOMENTS } else { 1 };
        let metering = (0..moments).try_fold(Metering::default(), |all, moment| {
            let seconds = self.duration * f32::from(moment) / f32::from(MOMENTS - 1);
            renderer.view_mut(probe)?.camera = (self.go_to)(renderer, seconds)?;
            Ok(all.merged(renderer.meter(probe)?))
        });
        renderer.remove_view(probe).and(metering)
    }
}

fn small(view: &View) -> View {
    let longest = u64::from(view.width.max(view.height));
    let scaled = |side: u32| (u64::from(side) * u64::from(LONGEST_SIDE)).div_ceil(longest.max(1)) as u32;
    let mut small = view.clone();
    (small.width, small.height) = (scaled(view.width), scaled(view.height));
    (small.samples, small.taa, small.outputs) = (1, false, false);
    small
}

/// To three digits, so that the number which is told gives the same picture again.
fn as_typed(exposure: f32) -> f32 {
    format!("{exposure:.2e}").parse().unwrap_or(exposure)
}

/// Whether nothing is bright enough to burn, as under the default lighting. That spares most pictures the metering.
fn is_gently_lit(
    renderer: &Renderer,
    flags: &SceneFlags,
    models: &[Model],
    lights: &[LightId],
) -> dapple::Result<bool> {
    let mut lux = 0.0;
    for &light in lights {
        let light = renderer.light(light)?;
        // A lamp has no bound: it may be next to a surface.
        lux += if light.kind == LightKind::Sun { light.intensity * light.color.max_element() } else { f32::INFINITY };
    }
    let mut materials = models.iter().flat_map(|model| &model.artifact.materials);
    let glows = materials.any(|material| material.emissive.iter().any(|&channel| channel > 1.0));
    let fogs = flags.picture.fog.is_some_and(|fog| fog.color.max_element() > 1.0);
    let lights = &flags.lights;
    let is_dim_around =
        lights.env.is_none() && lights.env_intensity <= 1.0 && lights.ambient.is_none_or(|it| it <= 1.0);
    Ok(lux <= GENTLE_LUX && is_dim_around && !glows && !fogs)
}
