//! The booth on a renderer of its own, whose device a check may break.

use dapple::{Artifact, Event, InstanceId, LightId, ModelId, Options, Renderer, View, ViewId};
use dapple_bench::{FlakyFile, Troupe};
use glam::Affine3A;

use crate::{Bitmap, Error, Result, scenes::booth};

/// An upload that takes longer is stuck.
pub(crate) const MOST_FRAMES: usize = 1000;

pub(crate) struct Rig {
    pub renderer: Renderer,
    pub light: LightId,
    pub view: ViewId,
    /// It goes with the model.
    pub troupe: Option<Troupe>,
    /// What a paged model is read from.
    pub file: Option<FlakyFile>,
    shown: Option<(ModelId, InstanceId)>,
}

impl Rig {
    /// With a light and a view, but no model.
    pub fn open(options: &Options, view: View) -> Result<Self> {
        let mut renderer = Renderer::new(options)?;
        renderer.set_timing(true);
        let (light, view) = (renderer.add_light(booth::light())?, renderer.add_view(view));
        Ok(Self { renderer, light, view, troupe: None, file: None, shown: None })
    }

    /// With the usual view, and this model.
    pub fn showing(options: &Options, artifact: &Artifact) -> Result<Self> {
        let mut rig = Self::open(options, booth::view())?;
        rig.show(artifact)?;
        Ok(rig)
    }

    /// Loads a model under new handles, in place of any other.
    pub fn show(&mut self, artifact: &Artifact) -> Result<()> {
        self.clear()?;
        let model = self.renderer.add_named_model("booth", artifact.clone())?;
        self.shown = Some((model, self.renderer.add_instance(model, Affine3A::IDENTITY)?));
        Ok(())
    }

    pub fn clear(&mut self) -> Result<()> {
        self.troupe.take().into_iter().try_for_each(|troupe| troupe.remove(&mut self.renderer))?;
        if let Some((model, instance)) = self.shown.take() {
            self.renderer.remove_instance(instance)?;
            self.renderer.remove_model(model)?;
        }
        Ok(())
    }

    /// A new view takes all of a frame's memory again.
    pub fn renew_view(&mut self) -> Result<()> {
        let view = self.renderer.remove_view(self.view)?;
        self.view = self.renderer.add_view(view);
        Ok(())
    }

    pub fn model(&self) -> Result<ModelId> {
        Ok(self.shown.ok_or(Error::Missing("model"))?.0)
    }

    pub fn instance(&self) -> Result<InstanceId> {
        Ok(self.shown.ok_or(Error::Missing("instance"))?.1)
    }

    pub fn replace(&mut self, artifact: &Artifact) -> Result<()> {
        Ok(self.renderer.replace_model(self.model()?, artifact.clone())?)
    }

    pub fn begin_replace(&mut self, artifact: &Artifact) -> Result<()> {
        Ok(self.renderer.begin_replace_model(self.model()?, artifact.clone())?)
    }

    pub fn place(&mut self, place: Affine3A) -> Result<()> {
        Ok(self.renderer.set_transform(self.instance()?, place)?)
    }

    pub fn render(&mut self) -> Result<()> {
        Ok(self.renderer.render(self.view)?)
    }

    pub fn read(&mut self) -> Result<Bitmap> {
        Ok(self.renderer.read_picture(self.view)?.into())
    }

    pub fn draw(&mut self) -> Result<Bitmap> {
        self.render()?;
        self.read()
    }

    /// Every frame up to the one that ends the last upload.
    pub fn draw_until_uploaded(&mut self) -> Result<Vec<Bitmap>> {
        let mut frames = Vec::new();
        while self.renderer.uploads_pending() > 0 {
            if frames.len() == MOST_FRAMES {
                return Err(Error::Wrong("the upload never ended"));
            }
            frames.push(self.draw()?);
        }
        Ok(frames)
    }

    /// Live and reserved bytes, once nothing is on its way in or out.
    pub fn settled_bytes(&mut self) -> Result<[u64; 2]> {
        self.renderer.wait()?;
        let ledger = self.renderer.ledger();
        Ok([ledger.live, ledger.reserved])
    }

    /// Takes the events, as a letter each: Lost, Failed to recover, Recovered, Uploaded, and X for a rejected upload.
    pub fn story(&mut self) -> String {
        let letter = |event: Event| match event {
            Event::DeviceLost(_) => 'L',
            Event::RecoveryFailed { .. } => 'F',
            Event::Recovered { .. } => 'R',
            Event::ModelReady(_) => 'U',
            Event::ModelRejected { .. } => 'X',
            _ => '?',
        };
        self.renderer.take_events().into_iter().map(letter).collect()
    }
}
