//! What is shown: the models, their lights, the clip that plays and the camera that they came with.

use dapple::{
    Camera, Event, InstanceId, LightId, ModelId, Renderer, StreamingMode, ViewId,
    glam::{Affine3A, Vec3},
};

use super::{
    loader::ModelWatch,
    problems::{Problems, Subject},
};
use crate::{
    console,
    failure::{Failure, Result},
    flags::{CameraFlags, SceneFlags},
    stage::{Model, Playing, Viewpoint, exposure, find_animation, lighting::Lighting, variant, warn_of},
};

pub struct Scene<'a> {
    flags: &'a SceneFlags,
    view: ViewId,
    streaming: StreamingMode,
    models: Vec<Model>,
    placed: Vec<(ModelId, InstanceId)>,
    /// Those of the flags, or the default ones.
    added_lights: Vec<LightId>,
    /// The default lights stand around it.
    lit_from: Camera,
    /// The exposure that was last chosen for the user. Once the slider has left it, none is chosen again.
    chosen_exposure: f32,
    viewpoint: Viewpoint,
    playing: Playing,
    pub playback: Playback,
    /// The clip that `playing` was made for.
    chosen_clip: Option<String>,
    /// Dropped models whose uploads have not all ended.
    arriving: Vec<(Model, ModelWatch, ModelId)>,
}

#[derive(Clone, PartialEq)]
pub struct Playback {
    /// As `--animation` takes it. `None` is the rest pose.
    pub clip: Option<String>,
    pub time: f32,
    pub paused: bool,
}

impl<'a> Scene<'a> {
    /// Takes over a stage, with its first clip playing unless the flags say otherwise.
    pub fn new(
        flags: &'a SceneFlags,
        renderer: &mut Renderer,
        view: ViewId,
        (models, placed, lights): (Vec<Model>, Vec<(ModelId, InstanceId)>, Vec<LightId>),
        aspect: f32,
        streaming: StreamingMode,
    ) -> Result<Self> {
        renderer.set_streaming(streaming);
        let instances = instances(&placed);
        let clip = flags.animation.animation.clone().or(Some("0".into()));
        let playing = playing(&models, &instances, clip.as_deref());
        let viewpoint = Viewpoint::choose(&flags.camera, aspect, renderer, &models, &instances, &playing)?;
        playing.pose(renderer, 0.0)?;
        let time = flags.animation.time;
        let mut scene = Self {
            lit_from: viewpoint.camera(renderer)?,
            playback: Playback { clip: clip.clone(), time: time.unwrap_or(0.0) as f32, paused: time.is_some() },
            chosen_clip: clip,
            chosen_exposure: 1.0,
            added_lights: without_own(lights, renderer, &instances)?,
            arriving: Vec::new(),
            flags,
            view,
            streaming,
            models,
            placed,
            viewpoint,
            playing,
        };
        // The stage was lit around its camera at rest, and a reload would turn the lights to this one. Its origin may
        // have been another too.
        if scene.lit_from.rotation != renderer.view(view)?.camera.rotation || scene.viewpoint.origin.is_moved() {
            scene.relight(renderer)?;
        } else {
            scene.expose(renderer)?;
        }
        Ok(scene)
    }

    pub fn names(&self) -> String {
        crate::stage::names(&self.models)
    }

    /// By number. Each is called what the first model to have one of that number calls it.
    pub fn clip_names(&self) -> Vec<&str> {
        let name = |index| self.models.iter().find_map(|model| model.artifact.animations.get(index));
        (0..).map_while(name).map(|clip| clip.name.as_str()).collect()
    }

    pub fn clip_number(&self) -> Option<usize> {
        let wanted = self.playback.clip.as_deref()?;
        self.models.iter().find_map(|model| find_animation(&model.artifact.animations, wanted))
    }

    pub fn duration(&self) -> f32 {
        self.playing.duration
    }

    pub fn is_playing(&self) -> bool {
        !self.playback.paused && self.duration() > 0.0
    }

    /// None if a reload has taken the file's camera away.
    pub fn camera(&self, renderer: &Renderer) -> Option<Camera> {
        self.viewpoint.camera(renderer).ok()
    }

    pub fn target(&self) -> Option<Vec3> {
        self.viewpoint.target()
    }

    /// Moves the clip on, in a loop, and poses the models.
    pub fn advance(&mut self, renderer: &mut Renderer, seconds: f32) -> Result<()> {
        if self.chosen_clip != self.playback.clip {
            self.choose_clip(renderer)?;
        }
        if self.is_playing() {
            self.playback.time = (self.playback.time + seconds).rem_euclid(self.duration());
        }
        Ok(self.playing.pose(renderer, self.playback.time)?)
    }

    fn choose_clip(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.placed.iter().try_for_each(|&(_, instance)| renderer.set_pose(instance, None))?;
        self.chosen_clip.clone_from(&self.playback.clip);
        self.playing = playing(&self.models, &instances(&self.placed), self.chosen_clip.as_deref());
        Ok(self.playing.pose(renderer, self.playback.time)?)
    }

    /// A model that gains its first light, or loses its last, changes whether there are default ones. Its variants may
    /// be others too.
    fn relight(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.added_lights.drain(..).try_for_each(|light| renderer.remove_light(light).map(drop))?;
        let instances = instances(&self.placed);
        if let Some(wanted) = &self.flags.variant {
            variant::apply(wanted, renderer, &self.models, &instances)?;
        }
        let named = renderer.view(self.view)?.environment.clone().filter(|_| self.flags.lights.env.is_some());
        let lighting =
            Lighting::add(self.flags, named, renderer, &instances, &self.lit_from, self.viewpoint.origin.home)?;
        lighting.shine_in(renderer.view_mut(self.view)?);
        self.added_lights = without_own(lighting.lights, renderer, &instances)?;
        self.expose(renderer)
    }

    fn expose(&mut self, renderer: &mut Renderer) -> Result<()> {
        let view = renderer.view(self.view)?;
        if view.exposure != self.chosen_exposure || view.auto_exposure.is_some() {
            return Ok(());
        }
        let mut lights = self.added_lights.clone();
        for instance in instances(&self.placed) {
            lights.extend(renderer.instance_lights(instance)?);
        }
        let shown = view.camera;
        let go_to = |renderer: &mut Renderer, seconds| {
            self.playing.pose(renderer, seconds)?;
            Ok(self.camera(renderer).unwrap_or(shown))
        };
        let subject = exposure::Subject { view: self.view, duration: self.duration(), go_to };
        // So that it finds the exposure that `render` does.
        renderer.set_streaming(StreamingMode::Settled);
        let metered = subject.avoid_burning(renderer, self.flags, &self.models, &lights);
        renderer.set_streaming(self.streaming);
        metered?;
        self.chosen_exposure = renderer.view(self.view)?.exposure;
        Ok(())
    }
}

/// Changes of model. The old contents are drawn until the new are on the device.
impl Scene<'_> {
    pub fn begin_reload(&mut self, renderer: &mut Renderer, model: &Model) -> Result<()> {
        warn_of(model);
        for (_, &(id, _)) in self.models.iter().zip(&self.placed).filter(|(shown, _)| shown.name == model.name) {
            renderer.begin_replace_model(id, model.artifact.clone()).map_err(|source| placing(model, source))?;
        }
        Ok(())
    }

    pub fn begin_drop(&mut self, renderer: &mut Renderer, models: Vec<(Model, ModelWatch)>) -> Result<()> {
        self.abandon_drop(renderer);
        let begun = models.into_iter().try_for_each(|(model, watch)| {
            warn_of(&model);
            let id = renderer.begin_add_model(&model.name, model.artifact.clone()).map_err(|it| placing(&model, it))?;
            self.arriving.push((model, watch, id));
            Ok(())
        });
        begun.inspect_err(|_| self.abandon_drop(renderer))
    }

    fn abandon_drop(&mut self, renderer: &mut Renderer) {
        self.arriving.drain(..).for_each(|(.., id)| drop(renderer.remove_model(id)));
    }

    /// Deals with the end of an upload, or a page that could not be read.
    pub fn hear(&mut self, renderer: &mut Renderer, event: Event, problems: &mut Problems) -> Result<()> {
        let (id, outcome) = match event {
            Event::ModelReady(model) => (model, Ok(())),
            Event::ModelRejected { model, error, .. } => (model, Err(error)),
            Event::PageFailed { model, error, .. } => {
                let index = self.placed.iter().position(|&(placed, _)| placed == model);
                let subject = index.map_or(Subject::Drop, |index| Subject::Pages(self.models[index].name.clone()));
                // A file that has been cut loses thousands.
                if problems.about(&subject).is_none() {
                    problems.note(subject, Err::<(), _>(error));
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        if let Some(index) = self.placed.iter().position(|&(model, _)| model == id) {
            let model = &mut self.models[index];
            let outcome = outcome.map_err(|source| placing(model, source));
            if problems.note(Subject::Model(model.name.clone()), outcome).is_some() {
                console::note(format_args!("reloaded {}", model.name));
                problems.clear(&Subject::Pages(model.name.clone()));
                model.artifact = renderer.model(id)?.clone();
                self.choose_clip(renderer)?;
                problems.note(Subject::Lighting, self.relight(renderer));
            }
        } else if let (Some((model, ..)), Err(source)) = (self.arriving.iter().find(|it| it.2 == id), outcome) {
            problems.note(Subject::Drop, Err::<(), _>(placing(model, source)));
            self.abandon_drop(renderer);
        }
        Ok(())
    }

    pub fn has_arrivals(&self, renderer: &Renderer) -> bool {
        !self.arriving.is_empty() && renderer.uploads_pending() == 0
    }

    /// Puts the dropped models in place of the others, and gives what is now to be watched.
    pub fn show_arrivals(&mut self, renderer: &mut Renderer) -> Result<Vec<ModelWatch>> {
        let mut placed = Vec::new();
        let added = self.arriving.iter().try_for_each(|(model, _, id)| {
            placed.push((*id, renderer.add_instance(*id, Affine3A::IDENTITY).map_err(|it| placing(model, it))?));
            Ok::<_, Failure>(())
        });
        if added.is_err() {
            placed.iter().try_for_each(|&(_, instance)| renderer.remove_instance(instance))?;
            self.abandon_drop(renderer);
            return added.map(|()| Vec::new());
        }
        for (model, instance) in std::mem::replace(&mut self.placed, placed) {
            renderer.remove_instance(instance)?;
            renderer.remove_model(model)?;
        }
        let watches;
        (self.models, watches) = self.arriving.drain(..).map(|(model, watch, _)| (model, watch)).unzip();
        console::note(format_args!("opened {}", self.names()));
        Ok(watches)
    }

    /// Gives the models that have just been shown their own clip, camera and lights. They stay if this fails.
    pub fn restage(&mut self, renderer: &mut Renderer, aspect: f32) -> Result<()> {
        self.playback = Playback { clip: Some("0".into()), time: 0.0, paused: false };
        self.choose_clip(renderer)?;

        // The other camera flags were meant for the first models.
        let lens = CameraFlags { fov: self.flags.camera.fov, ..Default::default() };
        let instances = instances(&self.placed);
        self.viewpoint = Viewpoint::choose(&lens, aspect, renderer, &self.models, &instances, &self.playing)?;
        self.playing.pose(renderer, 0.0)?;
        self.lit_from = self.viewpoint.camera(renderer)?;
        self.relight(renderer)
    }
}

fn instances(placed: &[(ModelId, InstanceId)]) -> Vec<InstanceId> {
    placed.iter().map(|&(_, instance)| instance).collect()
}

/// Those that came with none of the instances.
fn without_own(mut lights: Vec<LightId>, renderer: &Renderer, instances: &[InstanceId]) -> Result<Vec<LightId>> {
    for &instance in instances {
        let own = renderer.instance_lights(instance)?;
        lights.retain(|light| !own.contains(light));
    }
    Ok(lights)
}

fn playing(models: &[Model], instances: &[InstanceId], clip: Option<&str>) -> Playing {
    let clips: Vec<_> = models.iter().map(|model| find_animation(&model.artifact.animations, clip?)).collect();
    Playing::new(models, instances, &clips)
}

fn placing(model: &Model, source: dapple::Error) -> Failure {
    Failure::Placing { model: model.name.clone(), source }
}
