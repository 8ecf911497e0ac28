//! What editing a scene costs the CPU.
//!
//! Each edit is timed with the frame that follows it, since a renderer may put work off until then. The device is idle
//! whenever the clock starts, so no time is spent waiting for it.

use std::time::{Duration, Instant};

use dapple::{
    Artifact, Camera, InstanceId, Light, Material, MeshData, ModelBuilder, ModelId, Options, Renderer, Result,
    Statistics, View, ViewId,
    glam::{Affine3A, Vec3},
};
use dapple_fixtures::Fixture;
use serde::Serialize;

use crate::figures::{median_and_noise, ms};

/// How many of each there are at a scale of 1.
const MODELS: u32 = 5_000;
const TEXTURED_MODELS: u32 = 2_000;
const MATERIALS: u32 = 5_000;
const THINNED_INSTANCES: u32 = 500_000;
const STILL_INSTANCES: u32 = 100_000;

/// Enough for pipelines to be compiled, lists to grow and shadow maps to come to rest.
const SETTLING_FRAMES: u32 = 4;
const IMAGE_SIDE: u32 = 16;
/// From one instance of a crowd to the next.
const SPACING: f32 = 2.0;

/// The cost of one kind of edit, at one size.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct EditCost {
    /// What was done.
    #[serde(skip)]
    pub name: &'static str,
    /// How many things were edited; for a single edit or none, how many instances stood by.
    pub count: usize,
    /// In the calls that made the edit.
    pub calls_ms: f64,
    /// In the next frame.
    pub frame_ms: f64,
    /// By that frame.
    pub uploaded_bytes: u64,
    /// By that frame.
    pub shadow_views_drawn: u32,
}

impl EditCost {
    /// The calls and the frame together.
    pub fn total_ms(&self) -> f64 {
        self.calls_ms + self.frame_ms
    }

    /// Of several timings of one edit: the median of each time, and the most work. `None` of none.
    pub fn typical(timings: &[Self]) -> Option<Self> {
        let median = |time: fn(&Self) -> f64| median_and_noise(&timings.iter().map(time).collect::<Vec<_>>()).0;
        Some(Self {
            calls_ms: median(|it| it.calls_ms),
            frame_ms: median(|it| it.frame_ms),
            uploaded_bytes: timings.iter().map(|it| it.uploaded_bytes).max()?,
            shadow_views_drawn: timings.iter().map(|it| it.shadow_views_drawn).max()?,
            ..*timings.first()?
        })
    }
}

/// Times edits to a scene, each with the next frame of one view.
#[derive(Debug)]
pub struct EditTimer<'a> {
    pub(crate) renderer: &'a mut Renderer,
    view: ViewId,
    /// Spent in calls since the last frame.
    calls: Duration,
}

impl<'a> EditTimer<'a> {
    /// Draws the scene as it is for a few frames, which are not timed.
    pub fn new(renderer: &'a mut Renderer, view: ViewId) -> Result<Self> {
        let mut timer = Self { renderer, view, calls: Duration::ZERO };
        timer.settle()?;
        Ok(timer)
    }

    /// Times `edit` and a frame, this many times, and gives the [typical](EditCost::typical) cost. `edit` is told
    /// which time it is.
    pub fn repeat(
        &mut self,
        name: &'static str,
        count: usize,
        times: u32,
        mut edit: impl FnMut(&mut Renderer, u32) -> Result<()>,
    ) -> Result<Option<EditCost>> {
        let mut timings = Vec::new();
        for time in 0..times {
            self.call(|renderer| edit(renderer, time))?;
            timings.push(self.frame(name, count)?);
        }
        Ok(EditCost::typical(&timings))
    }

    pub(crate) fn settle(&mut self) -> Result<()> {
        (0..SETTLING_FRAMES).try_for_each(|_| self.renderer.render(self.view))?;
        self.calls = Duration::ZERO;
        self.renderer.wait()
    }

    fn call<T>(&mut self, calls: impl FnOnce(&mut Renderer) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = calls(self.renderer);
        self.calls += start.elapsed();
        result
    }

    /// Ends an edit.
    fn frame(&mut self, name: &'static str, count: usize) -> Result<EditCost> {
        let start = Instant::now();
        self.renderer.render(self.view)?;
        let frame_ms = ms(start.elapsed());
        self.renderer.wait()?;
        let Statistics { uploaded_bytes, shadow_views_drawn, .. } = self.renderer.read_statistics(self.view)?;
        Ok(EditCost {
            name,
            count,
            calls_ms: ms(std::mem::take(&mut self.calls)),
            frame_ms,
            uploaded_bytes,
            shadow_views_drawn,
        })
    }

    /// Each model is submitted as it is added, so the device is let catch up between them, off the clock.
    fn add_models(&mut self, artifacts: &[Artifact]) -> Result<Vec<ModelId>> {
        let add = |artifact: &Artifact| {
            let model = self.call(|renderer| renderer.add_model(artifact.clone()))?;
            self.renderer.wait()?;
            Ok(model)
        };
        artifacts.iter().map(add).collect()
    }

    /// Instances on a square of the ground, with the origin in its middle.
    pub(crate) fn add_crowd(&mut self, model: ModelId, count: usize) -> Result<Vec<InstanceId>> {
        let side = count.isqrt() + 1;
        let place = |index: usize| {
            let cell = Vec3::new((index % side) as f32, 0.0, (index / side) as f32);
            Affine3A::from_translation((cell - Vec3::new(0.5, 0.0, 0.5) * side as f32) * SPACING)
        };
        self.call(|renderer| (0..count).map(|index| renderer.add_instance(model, place(index))).collect())
    }
}

/// The edits that need no scene from elsewhere: models, materials and instances that come and go.
#[derive(Debug)]
pub struct EditWorkload<'a> {
    /// For the renderers that it opens.
    pub options: &'a Options,
    /// Its camera is replaced.
    pub view: &'a View,
    /// Multiplies every count.
    pub scale: f64,
}

impl EditWorkload<'_> {
    /// `count` at this scale, and at least two.
    pub fn scaled(&self, count: u32) -> usize {
        ((f64::from(count) * self.scale).round() as usize).max(2)
    }

    /// Adds many things and removes them, oldest first, in a new renderer.
    pub fn time_in_bulk(&self) -> Result<Vec<EditCost>> {
        let mut renderer = Renderer::new(self.options)?;
        let (view, block) = self.set_scene(&mut renderer)?;
        let mut timer = EditTimer::new(&mut renderer, view)?;
        let mut costs = Vec::new();

        for (adding, removing, artifacts) in [
            ("add models", "remove models", blocks(self.scaled(MODELS), plain_block)?),
            ("add textured models", "remove textured models", blocks(self.scaled(TEXTURED_MODELS), textured_block)?),
        ] {
            let models = timer.add_models(&artifacts)?;
            costs.push(timer.frame(adding, models.len())?);
            timer.call(|renderer| models.iter().try_for_each(|&model| renderer.remove_model(model)))?;
            costs.push(timer.frame(removing, models.len())?);
        }

        let count = self.scaled(MATERIALS);
        let materials: Vec<_> =
            timer.call(|renderer| (0..count).map(|index| renderer.add_material(paint(index), None)).collect())?;
        costs.push(timer.frame("add materials", count)?);
        timer.call(|renderer| materials.iter().try_for_each(|&material| renderer.remove_material(material)))?;
        costs.push(timer.frame("remove materials", count)?);

        let crowd = timer.add_crowd(block, self.scaled(THINNED_INSTANCES))?;
        costs.push(timer.frame("add instances", crowd.len())?);
        // Shadow maps that change in several frames in a row are drawn another way, which would be timed too.
        timer.settle()?;
        let leaving: Vec<_> = crowd.into_iter().step_by(2).collect();
        timer.call(|renderer| leaving.iter().try_for_each(|&instance| renderer.remove_instance(instance)))?;
        costs.push(timer.frame("remove every other one", leaving.len())?);
        timer.settle()?;
        timer.add_crowd(block, leaving.len())?;
        costs.push(timer.frame("add as many again", leaving.len())?);
        Ok(costs)
    }

    /// Removes one unused model in each of these many frames, beside a crowd that stands still, in a new renderer.
    pub fn time_in_a_crowd(&self, frames: u32) -> Result<Vec<EditCost>> {
        let mut renderer = Renderer::new(self.options)?;
        let (view, block) = self.set_scene(&mut renderer)?;
        let mut timer = EditTimer::new(&mut renderer, view)?;
        let plain = timer.add_models(&blocks(frames as usize, plain_block)?)?;
        let textured = timer.add_models(&blocks(frames as usize, textured_block)?)?;
        let count = timer.add_crowd(block, self.scaled(STILL_INSTANCES))?.len();
        timer.settle()?;

        let mut costs = Vec::from_iter(timer.repeat("idle frame", count, frames, |_, _| Ok(()))?);
        for (name, models) in [("remove one model", plain), ("remove one textured model", textured)] {
            let remove = |renderer: &mut Renderer, frame| renderer.remove_model(models[frame as usize]);
            costs.extend(timer.repeat(name, count, frames, remove)?);
        }
        Ok(costs)
    }

    /// One textured block under a sun and a lamp, both with shadows. Gives the view and the block's model.
    pub(crate) fn set_scene(&self, renderer: &mut Renderer) -> Result<(ViewId, ModelId)> {
        let block = renderer.add_model(textured_block(0)?)?;
        renderer.add_instance(block, Affine3A::from_translation(Vec3::Y * 2.0))?;
        renderer.add_light(Light::sun(Vec3::new(1.0, -2.0, -1.0), 3.0))?;
        renderer.add_light(Light::point(Vec3::new(2.0, 4.0, 2.0), 20.0).with_range(10.0))?;
        let mut view = self.view.clone();
        view.camera = Camera::look_at(Vec3::new(0.0, 12.0, 20.0), Vec3::ZERO, Camera::DEFAULT_FOV);
        Ok((renderer.add_view(view), block))
    }
}

/// Each is another, so that nothing can be shared among them.
fn blocks(count: usize, block: fn(usize) -> Result<Artifact>) -> Result<Vec<Artifact>> {
    (1..=count).map(block).collect()
}

pub(crate) fn color(index: usize) -> [u8; 3] {
    let [red, green, blue, _] = (index as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9).to_be_bytes();
    [red, green, blue]
}

/// A point in the unit cube, unlike those of neighbouring indices.
pub(crate) fn scatter(index: usize) -> Vec3 {
    Vec3::from(color(index).map(f32::from)) / 255.0
}

/// A character of 64 joints.
pub(crate) fn knight() -> Result<Artifact> {
    let glb = dapple_fixtures::find("knight").map(Fixture::glb).unwrap_or_default();
    Ok(dapple::import_bytes("knight", &glb, &Default::default())?)
}

fn paint(index: usize) -> Material {
    Material::matte(scatter(index))
}

fn plain_block(index: usize) -> Result<Artifact> {
    Ok(MeshData::cuboid(Vec3::ONE).into_model(paint(index))?)
}

fn textured_block(index: usize) -> Result<Artifact> {
    let [red, green, blue] = color(index);
    let mut builder = ModelBuilder::new();
    let texels = [red, green, blue, 255].repeat((IMAGE_SIDE * IMAGE_SIDE) as usize);
    let image = builder.add_image(IMAGE_SIDE, IMAGE_SIDE, texels);
    Ok(builder.mesh(MeshData::cuboid(Vec3::ONE), Material::matte(Vec3::ONE).with_base_color_map(image)).build()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typical_cost_passes_over_one_slow_frame_but_not_one_redrawn_map() {
        let cost = |calls_ms, frame_ms, shadow_views_drawn| EditCost {
            name: "edit",
            count: 1,
            calls_ms,
            frame_ms,
            uploaded_bytes: 0,
            shadow_views_drawn,
        };
        let typical = EditCost::typical(&[cost(1.0, 90.0, 0), cost(2.0, 4.0, 0), cost(70.0, 3.0, 6)]).unwrap();
        assert_eq!((typical.calls_ms, typical.frame_ms, typical.shadow_views_drawn), (2.0, 4.0, 6));
    }
}
