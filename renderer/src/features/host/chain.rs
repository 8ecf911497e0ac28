//! Holds passes of any type on the host, and their resources with the device.
//!
//! Both are behind locks only so that a renderer is `Sync` though a pass need not be.

use std::{
    any::Any,
    marker::PhantomData,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use dapple_rhi::Device;
use foldhash::HashMap;
use slotmap::SecondaryMap;

use crate::{
    Error, FrameCamera, ModelId, Needs, Pass, PassFrame, PassId, PassResult, PassSetup, Point, Result, TextureId,
    ViewId, Writes,
    error::ensure,
    features::{
        Frame, Prepare, Purpose,
        outputs::{OutputImages, WantedOutputs},
    },
    gpu::{Commands, Gpu},
    resident::{ResidentScene, textures::Serial},
    scene::{Scene, VertexWrite},
    types::Region,
};

/// One view's passes, in the order in which they were added.
#[derive(Default)]
pub(crate) struct ViewPasses(Mutex<Vec<HeldPass>>);

/// What passes have built on one device.
#[derive(Default)]
pub(crate) struct PassResources(Mutex<HashMap<u64, Built>>);

pub(crate) struct HeldPass {
    serial: u64,
    view: ViewId,
    point: Point,
    /// What it said that it reads, before this picture.
    needs: Needs,
    /// What it said that it writes.
    texture_writes: Vec<(TextureId, Region)>,
    pub vertex_writes: Vec<VertexWrite>,
    pass: Box<dyn AnyPass>,
}

struct Built {
    view: ViewId,
    device: Device,
    resources: Box<dyn Any + Send>,
    /// The generation of the view's images when it last recorded.
    images: Option<u64>,
    /// The image that it was last given of each texture.
    canvases: SecondaryMap<TextureId, Serial>,
    /// It has recorded into a frame that has not been submitted.
    is_ahead: bool,
}

trait AnyPass: Any + Send {
    fn name(&self) -> &str;
    fn needs(&self) -> Needs;
    fn writes(&self) -> Writes;
    fn build(&mut self, setup: &PassSetup) -> PassResult<Box<dyn Any + Send>>;
    fn record(&mut self, resources: &mut dyn Any, frame: &mut PassFrame) -> PassResult;
}

impl<P: Pass> AnyPass for P {
    fn name(&self) -> &str {
        Pass::name(self)
    }

    fn needs(&self) -> Needs {
        Pass::needs(self)
    }

    fn writes(&self) -> Writes {
        Pass::writes(self)
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Box<dyn Any + Send>> {
        Ok(Box::new(Pass::build(self, setup)?))
    }

    fn record(&mut self, resources: &mut dyn Any, frame: &mut PassFrame) -> PassResult {
        Pass::record(self, resources.downcast_mut().ok_or("its resources are another pass's")?, frame)
    }
}

/// Past poisoning: a pass that panicked is marked as ahead, and so is built again.
fn unlocked<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl HeldPass {
    pub fn new<P: Pass>(view: ViewId, point: Point, pass: P) -> (PassId<P>, Self) {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        let held = Self {
            serial,
            view,
            point,
            needs: Needs::Color,
            texture_writes: Vec::new(),
            vertex_writes: Vec::new(),
            pass: Box::new(pass),
        };
        (PassId { view, serial, kind: PhantomData }, held)
    }

    /// Checks what it says that it writes, and readies that.
    pub fn written_primitives(&self) -> impl Iterator<Item = (ModelId, usize)> + use<> {
        self.pass.writes().vertices.into_iter().map(|write| (write.model, write.primitive))
    }

    fn declare_writes(&mut self, scene: &Scene, resident: &mut ResidentScene) -> Result<()> {
        let (writes, point) = (self.pass.writes(), self.point);
        ensure!(writes.is_empty() || point == Point::BeforeFrame, "it writes the scene at {point:?}, not BeforeFrame");
        self.texture_writes = writes.texture_regions(scene)?;
        writes.vertices.iter().try_for_each(|write| scene.check_vertex_write(write))?;
        self.vertex_writes = writes.vertices;
        self.texture_writes.iter().try_for_each(|&(texture, _)| resident.prepare_write(scene, texture))
    }

    fn blame(&self, error: Box<dyn std::error::Error + Send + Sync>) -> Error {
        let of_device = error.downcast_ref().or(match error.downcast_ref() {
            Some(Error::Device(error)) => Some(error),
            _ => None,
        });
        match of_device.filter(|error| error.is_out_of_memory() || error.is_device_lost()) {
            Some(error) => Error::Device(error.clone()),
            None => Error::Pass { name: self.pass.name().into(), reason: error },
        }
    }
}

impl ViewPasses {
    pub fn as_mut_slice(&mut self) -> &mut [HeldPass] {
        unlocked(&mut self.0).as_mut_slice()
    }

    pub fn push(&mut self, held: HeldPass) {
        unlocked(&mut self.0).push(held);
    }

    pub fn get_mut<P: Pass>(&mut self, id: PassId<P>) -> Option<&mut P> {
        let held = unlocked(&mut self.0).iter_mut().find(|held| held.serial == id.serial)?;
        (&mut *held.pass as &mut dyn Any).downcast_mut()
    }

    pub fn remove<P: Pass>(&mut self, id: PassId<P>) -> Option<P> {
        let all = unlocked(&mut self.0);
        let held = all.remove(all.iter().position(|held| held.serial == id.serial)?);
        (held.pass as Box<dyn Any>).downcast().ok().map(|pass| *pass)
    }
}

impl PassResources {
    /// Asks each pass what it writes in the next picture. It comes before the scene's changes are taken.
    pub fn declare_writes(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        resident: &mut ResidentScene,
        passes: &mut [HeldPass],
    ) -> Result<()> {
        passes.iter_mut().try_for_each(|held| {
            // One that is built again may have to write everything again.
            self.build(gpu, held)?;
            held.declare_writes(scene, resident).map_err(|error| held.blame(error.into()))
        })
    }

    /// Builds whatever is missing.
    pub fn prepare<'a>(&'a mut self, cx: &Prepare, passes: &'a mut [HeldPass]) -> Result<HostPlan<'a>> {
        // The samples of one picture must agree on its images.
        for held in passes.iter_mut().filter(|_| cx.sample == 0) {
            self.build(cx.gpu, held)?;
            held.needs = held.pass.needs();
        }
        Ok(HostPlan { passes, built: unlocked(&mut self.0) })
    }

    /// Does nothing if what the pass has built is still good.
    pub fn build(&mut self, gpu: &Gpu, held: &mut HeldPass) -> Result<()> {
        let all = unlocked(&mut self.0);
        if all.get(&held.serial).is_none_or(|built| built.is_ahead) {
            all.remove(&held.serial);
            // Models' assets count up from zero.
            let device = gpu.device.for_asset(u64::MAX - held.serial, held.pass.name());
            let setup = PassSetup { device: &device, shaders: gpu.pipelines.bundle() };
            let resources = held.pass.build(&setup).map_err(|it| held.blame(it))?;
            all.insert(
                held.serial,
                Built {
                    view: held.view,
                    device,
                    resources,
                    images: None,
                    canvases: SecondaryMap::new(),
                    is_ahead: false,
                },
            );
        }
        Ok(())
    }

    pub fn release<P>(&mut self, id: PassId<P>) {
        unlocked(&mut self.0).remove(&id.serial);
    }

    pub fn release_view(&mut self, view: ViewId) {
        unlocked(&mut self.0).retain(|_, built| built.view != view);
    }
}

/// One view's passes with their resources, for one sample.
pub(crate) struct HostPlan<'a> {
    passes: &'a mut [HeldPass],
    built: &'a mut HashMap<u64, Built>,
}

impl HostPlan<'_> {
    /// The images that the passes of a picture's last sample read, or those of an earlier one.
    pub fn wanted_outputs(&self, is_last_sample: bool) -> WantedOutputs {
        let runs = |point: Point| point != Point::BeforeFrame && (is_last_sample || point.is_for_each_sample());
        let needs = self.passes.iter().filter(|held| runs(held.point)).map(|held| held.needs).max().unwrap_or_default();
        WantedOutputs { depth: needs >= Needs::Depth, surfaces: needs >= Needs::Surfaces, motion: false }
    }

    pub fn record(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        outputs: &OutputImages,
        point: Point,
    ) -> Result<()> {
        if frame.purpose != Purpose::Picture {
            return Ok(());
        }
        for held in self.passes.iter_mut().filter(|held| held.point == point) {
            let built = self.built.get_mut(&held.serial).ok_or(Error::Removed("pass"))?;
            built.is_ahead = true;
            let textures = &frame.resident.textures;
            let mut has_new_canvases = false;
            for (id, canvas) in held.texture_writes.iter().filter_map(|&(id, _)| Some((id, textures.canvas(id)?))) {
                has_new_canvases |= built.canvases.insert(id, canvas.serial) != Some(canvas.serial);
            }
            let mut own = PassFrame {
                device: &built.device,
                encoder: &mut commands.encoder,
                point,
                view: frame.view,
                camera: FrameCamera::at(point, frame.camera),
                sample: frame.sample,
                color: &frame.targets.color,
                picture: &frame.targets.picture,
                images_changed: built.images.replace(outputs.generation) != Some(outputs.generation)
                    || has_new_canvases,
                needs: held.needs,
                outputs,
                scene: frame.scene,
                resident: frame.resident,
                vertex_writes: &held.vertex_writes,
                texture_writes: &held.texture_writes,
            };
            held.pass.record(&mut *built.resources, &mut own).map_err(|error| held.blame(error))?;
            textures.record_writes(commands, &held.texture_writes)?;
        }
        Ok(())
    }

    pub fn commit(self) {
        for held in self.passes {
            self.built.entry(held.serial).and_modify(|built| built.is_ahead = false);
        }
    }
}
