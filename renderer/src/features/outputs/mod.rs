//! What a frame gives beside its picture: images of depth, normals and object ids, debug views, captures for custom
//! materials, and everything that is read back. Each costs nothing until something asks for it.

pub(crate) mod capture;
pub(crate) mod debug_view;
mod images;
mod picking;
mod readback;
mod request;

use dapple_shaders::{Program, shared};
use glam::Vec4;

use crate::{
    Result,
    features::{Frame, PipelineNeeds, Prepare, Purpose},
    gpu::{Commands, PipelineKey},
};

pub(crate) use images::{OutputImages, WantedOutputs};
pub(crate) use readback::{PictureReader, read_level};
pub(crate) use request::{Reading, Requests};

pub use request::Request;

#[derive(Default)]
pub(crate) struct ViewOutputs {
    pub images: OutputImages,
    /// `None` until a whole picture has been submitted.
    pub last_picture: Option<LastPicture>,
}

/// What reading a picture back needs to know of how it was drawn.
#[derive(Clone, Copy)]
pub(crate) struct LastPicture {
    /// Premultiplied.
    background: Vec4,
    distance_from_depth: [f32; 4],
    /// The last sample's.
    camera: shared::View,
    /// Whether the output images hold its normals and object ids.
    has_surfaces: bool,
    /// Slots are used again, so its object ids mean what they did at this point in the scene's life.
    generation: u64,
}

pub(crate) struct OutputsPlan<'a> {
    own: &'a mut ViewOutputs,
    of_sample: WantedOutputs,
    of_picture: WantedOutputs,
    /// `None` unless this sample ends a picture.
    finished: Option<LastPicture>,
}

impl ViewOutputs {
    /// `passes_want` says what the host's passes read in a picture's last sample, or in an earlier one.
    pub fn prepare(
        &mut self,
        cx: &mut Prepare,
        passes_want: impl Fn(bool) -> WantedOutputs,
    ) -> Result<OutputsPlan<'_>> {
        let mut of_picture = passes_want(true);
        of_picture.surfaces |= cx.view.outputs;
        self.images.grow(cx.gpu, cx.view.size(), of_picture)?;
        let finished = (cx.is_last_sample() && cx.purpose == Purpose::Picture).then(|| LastPicture {
            background: cx.view.premultiplied_background(),
            distance_from_depth: cx.camera.frustum.distance_from_depth(),
            camera: cx.camera.record,
            has_surfaces: of_picture.surfaces,
            generation: cx.scene.owners.generation,
        });
        let of_sample = if cx.is_last_sample() { of_picture } else { passes_want(false) };
        Ok(OutputsPlan { own: self, of_sample, of_picture, finished })
    }

    /// Returns whether it had normals and object ids.
    pub fn release_surfaces(&mut self) -> bool {
        self.last_picture.iter_mut().for_each(|last| last.has_surfaces = false);
        self.images.surfaces.take().is_some()
    }
}

impl OutputsPlan<'_> {
    pub fn images(&self) -> &OutputImages {
        &self.own.images
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.own.images.record(commands, frame, self.of_sample)
    }

    pub fn commit(self) {
        self.own.last_picture = self.finished;
        // Until now they belonged to the last picture.
        if self.finished.is_some() {
            self.own.images.trim(self.of_picture);
        }
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let PipelineNeeds { view, extras, .. } = needs;
    let programs = [
        (Program::OUTPUT_DEPTH, extras.has_passes),
        (Program::OUTPUT_SURFACES, extras.has_passes || view.outputs),
        (Program::PICK, view.outputs),
        (Program::CAPTURE, extras.is_captured),
        (Program::DEBUG_VIEW, view.debug.is_some()),
    ];
    programs.into_iter().filter(|&(_, is_needed)| is_needed).map(|(program, _)| program.into()).collect()
}
