//! Holds passes of any type on the host, and their resources with the device.
//!
//! Both are behind locks only so that a renderer is `Sync` though a pass need not be.

use std::{
    any::Any,
    marker::PhantomData,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use dapple_rhi::Device;
use foldhash::HashMap;
use slotmap::SecondaryMap;

use crate::{Bundle, Error, Needs, Pass, PassFrame, PassId, PassResult, PassSetup, Point, Result, ViewId};

/// Each view's passes, in the order in which they were added.
#[derive(Default)]
pub(crate) struct Passes(Mutex<SecondaryMap<ViewId, Vec<HeldPass>>>);

/// What passes have built on one device.
#[derive(Default)]
pub(crate) struct PassResources(Mutex<HashMap<u64, Built>>);

/// One pass of a chain.
pub(crate) struct HeldPass {
    serial: u64,
    view: ViewId,
    point: Point,
    /// As it said before this frame.
    needs: Needs,
    pass: Box<dyn AnyPass>,
}

struct Built {
    view: ViewId,
    device: Device,
    resources: Box<dyn Any + Send>,
    /// The generation of the view's images when it last recorded.
    images: Option<u64>,
    /// It has recorded into a frame that has not been submitted.
    is_ahead: bool,
}

trait AnyPass: Any + Send {
    fn name(&self) -> &str;
    fn needs(&self) -> Needs;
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
        let link = Self { serial, view, point, needs: Needs::Color, pass: Box::new(pass) };
        (PassId { view, serial, kind: PhantomData }, link)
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

impl Passes {
    pub fn push(&mut self, link: HeldPass) {
        if let Some(links) = unlocked(&mut self.0).entry(link.view) {
            links.or_default().push(link);
        }
    }

    pub fn get_mut<P: Pass>(&mut self, id: PassId<P>) -> Option<&mut P> {
        let link = unlocked(&mut self.0).get_mut(id.view)?.iter_mut().find(|link| link.serial == id.serial)?;
        (&mut *link.pass as &mut dyn Any).downcast_mut()
    }

    pub fn remove<P: Pass>(&mut self, id: PassId<P>) -> Option<P> {
        let links = unlocked(&mut self.0).get_mut(id.view)?;
        let link = links.remove(links.iter().position(|link| link.serial == id.serial)?);
        (link.pass as Box<dyn Any>).downcast().ok().map(|pass| *pass)
    }

    pub fn remove_view(&mut self, view: ViewId) {
        unlocked(&mut self.0).remove(view);
    }
}

impl PassResources {
    /// Unless what it has built is still good.
    pub fn build(&mut self, link: &mut HeldPass, device: &Device, shaders: &Bundle) -> Result<()> {
        let all = unlocked(&mut self.0);
        if all.get(&link.serial).is_none_or(|built| built.is_ahead) {
            all.remove(&link.serial);
            // Models' assets count up from zero.
            let device = device.for_asset(u64::MAX - link.serial, link.pass.name());
            let resources = link.pass.build(&PassSetup { device: &device, shaders }).map_err(|it| link.blame(it))?;
            all.insert(link.serial, Built { view: link.view, device, resources, images: None, is_ahead: false });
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

/// One view's passes with their resources, for as long as a picture takes.
pub(crate) struct Chain<'a> {
    view: ViewId,
    passes: MutexGuard<'a, SecondaryMap<ViewId, Vec<HeldPass>>>,
    built: &'a mut HashMap<u64, Built>,
}

impl<'a> Chain<'a> {
    /// Builds whatever is missing.
    pub fn ready(
        passes: &'a Passes,
        resources: &'a mut PassResources,
        view: ViewId,
        device: &Device,
        shaders: &Bundle,
    ) -> Result<Self> {
        let mut passes = passes.0.lock().unwrap_or_else(PoisonError::into_inner);
        for link in passes.get_mut(view).into_iter().flatten() {
            resources.build(link, device, shaders)?;
            link.needs = link.pass.needs();
        }
        Ok(Self { view, passes, built: unlocked(&mut resources.0) })
    }

    /// The most that any pass needs at some points.
    pub fn needs(&self, at: impl Fn(Point) -> bool) -> Needs {
        let links = self.passes.get(self.view).into_iter().flatten();
        let links = links.filter(|link| link.point != Point::BeforeFrame && at(link.point));
        links.map(|link| link.needs).max().unwrap_or_default()
    }

    pub fn has_any_at(&self, point: Point) -> bool {
        self.passes.get(self.view).into_iter().flatten().any(|link| link.point == point)
    }

    /// Records the passes of the frame's point. Each gets a copy, so that none can spoil it for the next.
    pub fn record(&mut self, frame: PassFrame) -> Result<()> {
        for link in self.passes.get_mut(self.view).into_iter().flatten().filter(|link| link.point == frame.point) {
            let built = self.built.get_mut(&link.serial).ok_or(Error::Removed("pass"))?;
            built.is_ahead = true;
            let images = Some(frame.outputs.generation);
            let mut own = PassFrame {
                device: &built.device,
                encoder: &mut *frame.encoder,
                images_changed: std::mem::replace(&mut built.images, images) != images,
                needs: link.needs,
                ..frame
            };
            link.pass.record(&mut *built.resources, &mut own).map_err(|error| link.blame(error))?;
        }
        Ok(())
    }

    pub fn mark_submitted(&mut self) {
        self.built.values_mut().filter(|built| built.view == self.view).for_each(|built| built.is_ahead = false);
    }
}
