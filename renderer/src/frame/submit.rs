//! Runs the frame's lists for each sample of a view.

use dapple_rhi::Error::OverBudget;

use super::{
    ViewFeatures, commit, prepare, record,
    state::{DeviceState, ViewState},
};
use crate::{
    Error, Result, TextureId, View, ViewId,
    features::{CutBound, Prepare, Purpose, SampleCamera, Subject, Targets, host::HeldPass, outputs::capture},
    resident::SceneBuffers,
    scene::{ObjectChanges, Scene},
};

/// One picture of one view.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub id: ViewId,
    pub view: &'a View,
    pub purpose: Purpose,
    /// The texture that the picture also goes into.
    pub capture: Option<TextureId>,
}

/// What every sample of a picture is drawn from.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    job: Job<'a>,
    scene: &'a Scene,
    scene_buffers: &'a SceneBuffers,
    has_memory_to_spare: bool,
}

impl DeviceState {
    /// Submits each sample of a view. If the first cannot be, the view keeps its last picture, unless that has been
    /// given up to count its first transparent fragments.
    pub fn render(&mut self, scene: &Scene, changes: ObjectChanges, passes: &mut [HeldPass], job: Job) -> Result<()> {
        let Job { id, view, capture, .. } = job;
        let scene_buffers = &self.take_in(scene, changes, view)?;
        if let Some(own) = self.views.get_mut(id) {
            own.features.motion.check_cuts(scene, view, &self.features.deform);
        }
        let image = capture.map(|texture| {
            capture::image_for(&self.gpu, view, self.resident.textures.image(texture), scene.reads_mips_of(texture))
        });
        let image = image.transpose()?;
        self.render_at_its_size(
            Inputs { job, scene, scene_buffers, has_memory_to_spare: !self.is_short_of_memory },
            passes,
        )?;
        if let Some((texture, image)) = capture.zip(image) {
            capture::submit(&mut self.gpu, view, &self.views[id].targets, &image)?;
            self.resident.set_capture(&self.gpu, scene, texture, image);
        }
        self.gpu.pipelines.save_new();
        Ok(())
    }

    /// A view that has been resized keeps its old targets until the new ones have a picture.
    fn render_at_its_size(&mut self, inputs: Inputs, passes: &mut [HeldPass]) -> Result<()> {
        let Job { id, view, purpose, .. } = inputs.job;
        let has_its_size = self.views.get(id).is_some_and(|held| held.targets.size == view.size());
        let mut state = match has_its_size.then(|| self.views.remove(id)).flatten() {
            Some(state) => state,
            None => ViewState {
                targets: Targets::new(&self.gpu, view.size())?,
                features: ViewFeatures::new(&self.gpu, view.size())?,
            },
        };
        let mut result = self.render_samples(inputs, &mut state, passes);
        // Work lists and the pool of fragments grow only for speed, so they give way when memory is short.
        let is_short = matches!(result, Err(Error::Device(ref error)) if error.is_out_of_memory());
        if is_short && inputs.has_memory_to_spare && state.features.visibility.feedback.has_reported() {
            result = self.render_samples(Inputs { has_memory_to_spare: false, ..inputs }, &mut state, passes);
        }
        if result.is_ok() && purpose == Purpose::Picture {
            self.is_short_of_memory = false;
        }
        if result.is_ok() || !self.views.contains_key(id) {
            self.views.insert(id, state);
        }
        result
    }

    fn render_samples(&mut self, inputs: Inputs, state: &mut ViewState, passes: &mut [HeldPass]) -> Result<()> {
        let Job { view, purpose, .. } = inputs.job;
        // With no report to go by, a frame could not tell how many rounds its transparent fragments need.
        let feedback = &mut state.features.visibility.feedback;
        let is_unknown = self.resident.objects.groups.transparent_clusters() > 0 && feedback.fragments().is_none();
        if is_unknown && purpose != Purpose::Reserving {
            let job = Job { purpose: Purpose::Counting, ..inputs.job };
            self.render_sample(Inputs { job, ..inputs }, 0, state, passes)?;
            state.features.visibility.feedback.wait()?;
        }
        let samples = if matches!(purpose, Purpose::Picture | Purpose::Probing) { view.samples } else { 1 };
        (0..samples).try_for_each(|sample| match self.render_sample(inputs, sample, state, passes) {
            // Each earlier sample holds a block of staging until what it reports has been taken.
            Err(Error::Device(OverBudget { .. })) if sample > 0 => {
                state.features.visibility.feedback.wait()?;
                self.collect_page_requests(true)?;
                self.render_sample(inputs, sample, state, passes)
            }
            result => result,
        })
    }

    fn render_sample(
        &mut self,
        inputs: Inputs,
        sample: u32,
        state: &mut ViewState,
        passes: &mut [HeldPass],
    ) -> Result<()> {
        let Inputs { job: Job { id, view, purpose, .. }, scene, scene_buffers, has_memory_to_spare } = inputs;
        let Self { gpu, resident, features, scratch, unreported_upload_bytes, uploaded_bytes, .. } = self;
        let jitter = state.features.taa.jitter(view, sample);
        let mut camera =
            SampleCamera::new(view, resident.objects.groups.bounds(), jitter, features.deform.of_view(view));
        let (deformed, tuning) = (features.deform.clusters(), &gpu.capacities.tuning);
        let cut_bound = &CutBound::fit(&mut camera, view, &resident.objects, deformed, tuning)?;
        let subject = Subject {
            view_id: id,
            scene,
            resident,
            scene_buffers,
            view,
            targets: &state.targets,
            camera: &camera,
            sample,
            purpose,
            cut_bound,
        };

        let mut cx = Prepare::new(subject, gpu, scratch, has_memory_to_spare);
        cx.statistics.uploaded_bytes += *unreported_upload_bytes;
        let mut plans = prepare(&mut cx, features, &mut state.features, passes)?;
        let frame = cx.finish()?;
        if purpose == Purpose::Reserving {
            return Ok(());
        }
        let mut commands = gpu.begin()?;
        record(&mut commands, &frame, &mut plans)?;
        commands.submit()?;
        commit(plans, purpose);
        if purpose == Purpose::Counting {
            return Ok(());
        }
        *uploaded_bytes += frame.statistics.uploaded_bytes - *unreported_upload_bytes;
        *unreported_upload_bytes = if purpose == Purpose::Picture { 0 } else { frame.statistics.uploaded_bytes };
        drop(frame);
        resident.commit();
        Ok(())
    }
}
