//! Reading back without waiting.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use dapple_rhi::Readback;

use crate::{Error, Result, scene::Scene};

type Decode<T> = Box<dyn FnOnce(&[Vec<u8>], &Scene) -> T + Send + Sync>;
type Slot = Mutex<Vec<Readback>>;

/// Copies that have been submitted, and what to make of their bytes.
pub(crate) struct Reading<T> {
    parts: Vec<Readback>,
    decode: Decode<T>,
}

impl<T> Reading<T> {
    pub fn new(parts: Vec<Readback>, decode: impl FnOnce(&[Vec<u8>], &Scene) -> T + Send + Sync + 'static) -> Self {
        Self { parts, decode: Box::new(decode) }
    }

    pub fn wait(self, scene: &Scene) -> Result<T> {
        let bytes = self.parts.into_iter().map(Readback::wait).collect::<Result<Vec<_>, _>>()?;
        Ok((self.decode)(&bytes, scene))
    }
}

/// Something on its way back from the device, for [`Renderer::poll`](crate::Renderer::poll). Later frames and edits do
/// not change it. Dropping it gives its memory back.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)).with_outputs(true));
/// # renderer.add_instance(ball, Affine3A::IDENTITY)?;
/// renderer.render(view)?;
/// let mut request = renderer.request_pick(view, [32, 32])?;
/// let hit = loop {
///     match renderer.poll(&mut request)? {
///         std::task::Poll::Ready(hit) => break hit,
///         std::task::Poll::Pending => renderer.render(view)?,
///     }
/// };
/// assert!(hit.is_some_and(|hit| hit.normal.z > 0.9));
/// # Ok::<(), dapple::Error>(())
/// ```
#[must_use = "a request gives its answer only to `Renderer::poll`"]
pub struct Request<T> {
    /// Weak, so that a request that is kept does not keep a lost device.
    slot: Weak<Slot>,
    /// `None` once it has been answered.
    decode: Option<Decode<T>>,
}

/// The copies of one device's requests.
#[derive(Default)]
pub(crate) struct Requests(Vec<Arc<Slot>>);

fn take(slot: &Slot) -> Vec<Readback> {
    std::mem::take(&mut slot.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Requests {
    pub fn hold<T>(&mut self, Reading { parts, decode }: Reading<T>) -> Request<T> {
        self.0.retain(|slot| Arc::weak_count(slot) > 0);
        let slot = Arc::new(Mutex::new(parts));
        let request = Request { slot: Arc::downgrade(&slot), decode: Some(decode) };
        self.0.push(slot);
        request
    }
}

impl<T> Request<T> {
    /// `held` is `None` while the device is lost.
    pub(crate) fn answer(&mut self, held: Option<&Requests>, scene: &Scene, waits: bool) -> Result<Option<T>> {
        let answered = || Error::Invalid("this request has been answered already".into());
        self.decode.as_ref().ok_or_else(answered)?;
        let slot = self.slot.upgrade().ok_or(Error::RequestLost)?;
        if !held.is_some_and(|held| held.0.iter().any(|it| Arc::ptr_eq(it, &slot))) {
            return Err(Error::Invalid("this request is another renderer's".into()));
        }
        if !waits && !slot.lock().unwrap_or_else(PoisonError::into_inner).iter().all(Readback::is_ready) {
            return Ok(None);
        }
        match (Reading { parts: take(&slot), decode: self.decode.take().ok_or_else(answered)? }).wait(scene) {
            Err(Error::Device(error)) if error.is_device_lost() => Err(Error::RequestLost),
            result => result.map(Some),
        }
    }
}

impl<T> Drop for Request<T> {
    fn drop(&mut self) {
        self.slot.upgrade().iter().for_each(|slot| drop(take(slot)));
    }
}

impl<T> std::fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Request").field("is_answered", &self.decode.is_none()).finish()
    }
}
