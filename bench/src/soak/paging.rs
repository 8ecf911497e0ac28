//! A cycle's share of streaming: a paged model from a file that is in turn slow, failing and damaged.

use dapple::{
    AlphaMode, Artifact, Camera, Error, InstanceId, Material, MeshData, ModelBuilder, ModelId, Renderer, Result,
    StreamingMode::{self, Live, Settled},
    ViewId,
    glam::{Affine3A, Quat, Vec3},
};

use crate::{FlakyFile, Flaw, edits::color};

const BALLS: u32 = 4;
const IMAGE_SIDE: u32 = 1024;
/// A budget that has been lowered must be met within so many frames.
const SQUEEZED_FRAMES: u32 = 6;
/// What a lowered budget leaves for pages and for their reserve, beside an eighth of those that were there.
const SQUEEZED_BYTES: u64 = 8 << 20;

pub struct Paging {
    view: ViewId,
    /// From the camera.
    distance: f32,
    file: FlakyFile,
    artifact: Artifact,
    shown: (ModelId, InstanceId),
    /// Those whose pages may fail: every one that has been shown.
    pub models: Vec<ModelId>,
    pub replacements: u32,
    pub failures: Vec<String>,
}

impl Paging {
    /// `file` holds the [`balls`]. `reach` is the scene's radius.
    pub fn begin(renderer: &mut Renderer, view: ViewId, reach: f32, file: &FlakyFile) -> Result<Self> {
        let (file, artifact) = file.open()?;
        let distance = (reach / 32.0).max(4.0 * renderer.view(view)?.camera.near.unwrap_or(0.0));
        let shown = add(renderer, &artifact)?;
        let models = vec![shown.0];
        Ok(Self { view, distance, file, artifact, shown, models, replacements: 0, failures: Vec::new() })
    }

    /// One of the [`STEPS`](super::STEPS). Those that lower the budget draw a few frames of their own.
    pub fn step(&mut self, renderer: &mut Renderer, step: u32) -> Result<()> {
        let model = self.shown.0;
        match step {
            0 => self.change(renderer, Flaw::Slow, Live),
            1 => {
                self.change(renderer, Flaw::Failing, Live);
                renderer.set_priority(model, 3)?;
                renderer.replace_model(model, self.artifact.clone())?;
                self.replacements += 1;
            }
            2 => self.change(renderer, Flaw::Damaging, Settled),
            3 => {
                self.change(renderer, Flaw::Slow, Live);
                self.squeeze(renderer)?;
                renderer.begin_replace_model(model, self.artifact.clone())?;
                self.replacements += 1;
            }
            4 => {
                self.change(renderer, Flaw::Damaging, Live);
                match renderer.set_pinned(model, true) {
                    // The host's own budget may have no room for it.
                    Ok(()) | Err(Error::Limit { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            5 | 8 => {
                self.change(renderer, Flaw::None, if step == 5 { Live } else { Settled });
                self.squeeze(renderer)?;
                let camera = renderer.view(self.view)?.camera;
                renderer.prefetch(self.view, turned_about(camera))?;
            }
            6 => {
                renderer.set_pinned(model, false)?;
                renderer.set_priority(model, 0)?;
            }
            7 => {
                self.change(renderer, Flaw::Failing, Live);
                self.squeeze(renderer)?;
                self.remove(renderer)?;
                self.shown = add(renderer, &self.artifact)?;
                self.models.push(self.shown.0);
            }
            _ => self.change(renderer, Flaw::Failing, Live),
        }
        Ok(())
    }

    /// Keeps the balls before the camera, on a wheel that takes each out of view in turn.
    pub fn place(&self, renderer: &mut Renderer, frame: u32) -> Result<()> {
        let Camera { position, rotation, .. } = renderer.view(self.view)?.camera;
        let (scale, turn) = (Vec3::splat(self.distance / 8.0), Quat::from_rotation_z(0.05 * frame as f32));
        let hub = position + rotation * Vec3::new(0.0, -0.4, -1.0) * self.distance;
        renderer.set_transform(self.shown.1, Affine3A::from_scale_rotation_translation(scale, rotation * turn, hub))
    }

    /// Leaves no page failed, and frames settled.
    pub fn mend(&self, renderer: &mut Renderer) -> Result<()> {
        self.change(renderer, Flaw::None, Settled);
        // It waits for the reads that began earlier, which may yet fail.
        renderer.render(self.view)?;
        renderer.retry_pages();
        Ok(())
    }

    pub fn remove(&self, renderer: &mut Renderer) -> Result<()> {
        renderer.remove_instance(self.shown.1)?;
        renderer.remove_model(self.shown.0)
    }

    fn change(&self, renderer: &mut Renderer, flaw: Flaw, mode: StreamingMode) {
        self.file.set_flaw(flaw);
        renderer.set_streaming(mode);
        renderer.retry_pages();
    }

    /// Lowers the budget until most pages must go, and raises it again. Some are then on their way back.
    fn squeeze(&mut self, renderer: &mut Renderer) -> Result<()> {
        // After any loss, and with what this step's other changes take.
        renderer.render(self.view)?;
        renderer.wait()?;
        let (ledger, pages) = (renderer.ledger(), renderer.residency().resident);
        let lower = ledger.live.saturating_sub(pages) + pages / 8 + SQUEEZED_BYTES;
        let lower = lower.min(ledger.budget.unwrap_or(u64::MAX));
        renderer.set_budget(Some(lower));
        (0..SQUEEZED_FRAMES).try_for_each(|_| renderer.render(self.view))?;
        let after = renderer.ledger();
        let held = after.live + after.retiring + after.staging;
        if held > lower {
            self.failures.push(format!("{held} bytes were held {SQUEEZED_FRAMES} frames after a budget of {lower}"));
        }
        // So that no staging that was placed for the low budget outlives it.
        renderer.wait()?;
        renderer.set_budget(ledger.budget);
        renderer.render(self.view)
    }
}

fn add(renderer: &mut Renderer, artifact: &Artifact) -> Result<(ModelId, InstanceId)> {
    let model = renderer.add_named_model("paged balls", artifact.clone())?;
    Ok((model, renderer.add_instance(model, Affine3A::IDENTITY)?))
}

fn turned_about(mut camera: Camera) -> Camera {
    camera.rotation *= Quat::from_rotation_y(1.0);
    camera
}

/// Each has its own mesh and its own mask, and shows so little of that as to need its finest level in any picture.
pub fn balls() -> Result<FlakyFile> {
    let mut builder = ModelBuilder::new();
    for ball in 0..BALLS {
        let texel = |index: u32| {
            let [red, green, blue] = color((ball + index % IMAGE_SIDE + 7 * (index / IMAGE_SIDE)) as usize);
            [red, green, blue, if index.is_multiple_of(4) { 0 } else { 255 }]
        };
        let image =
            builder.add_image(IMAGE_SIDE, IMAGE_SIDE, (0..IMAGE_SIDE.pow(2)).flat_map(texel).collect::<Vec<_>>());
        let mask =
            Material::matte(Vec3::ONE).with_base_color_map(image).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
        let mut mesh = MeshData::sphere(1.0, 48 + 8 * ball);
        mesh.uvs.iter_mut().for_each(|uv| *uv /= 64.0);
        let spoke = Quat::from_rotation_z(std::f32::consts::TAU * ball as f32 / BALLS as f32) * Vec3::Y * 2.5;
        builder = builder.mesh(mesh.translated(spoke), mask);
    }
    FlakyFile::of(&builder.build()?)
}
