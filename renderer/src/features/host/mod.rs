//! The host's own work in a view's frame.
//!
//! A [`Pass`] is called at one [`Point`] of the frame, with the frame's encoder and the view's images. The pass itself
//! lives with its view on the CPU. What it builds lives with the device, and is built again after a loss.

mod camera;
mod chain;
mod pass_frame;
mod vertex_buffer;
mod writes;

use std::marker::PhantomData;

use dapple_rhi::Device;

use crate::{Bundle, Result, ViewId};

pub(crate) use chain::{HeldPass, HostPlan, PassResources, ViewPasses};

pub use camera::FrameCamera;
pub use pass_frame::PassFrame;
pub use vertex_buffer::VertexBuffer;
pub use writes::Writes;

/// What a pass's hooks return. An [`rhi::Error`](crate::rhi::Error) for a lack of memory or a loss comes back from
/// [`render`](crate::Renderer::render) as it is, and any other error as [`Error::Pass`](crate::Error::Pass).
pub type PassResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Compute, graphics or transfer work that is recorded into a view's frame, at a [`Point`].
///
/// The pass itself is the truth, and outlives a lost device. Keep nothing of a device in it: that belongs in
/// [`Resources`](Self::Resources), which the renderer holds.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)).with_outputs(true));
/// struct Counter(u32);
///
/// impl Pass for Counter {
///     type Resources = rhi::Buffer;
///
///     fn name(&self) -> &str {
///         "counter"
///     }
///
///     fn build(&mut self, setup: &PassSetup) -> PassResult<rhi::Buffer> {
///         Ok(setup.device.buffer("frame number", rhi::Category::Scratch, 4)?)
///     }
///
///     fn record(&mut self, buffer: &mut rhi::Buffer, frame: &mut PassFrame) -> PassResult {
///         self.0 += 1;
///         frame.encoder.transfer("count", &[rhi::Access::Write(buffer)]).upload(buffer, 0, &self.0.to_le_bytes());
///         Ok(())
///     }
/// }
///
/// let counter = renderer.add_pass(view, Point::BeforeFrame, Counter(0))?;
/// renderer.render(view)?;
/// assert_eq!(renderer.pass_mut(counter)?.0, 1);
/// # Ok::<(), dapple::Error>(())
/// ```
pub trait Pass: Send + 'static {
    /// Its pipelines, images, buffers and sets. They are dropped with a lost device, before another is opened; when
    /// the shaders are replaced; and when a frame that the pass recorded into is not submitted. So whatever `record`
    /// has uploaded to them is there.
    type Resources: Send + 'static;

    /// For errors and the ledger.
    fn name(&self) -> &str;

    /// What it reads beside the colour and the picture. It is asked before each frame.
    fn needs(&self) -> Needs {
        Needs::Color
    }

    /// What it is about to write of the scene. It is asked before each picture, after any [`build`](Self::build), and
    /// must be nothing unless the pass is at [`Point::BeforeFrame`].
    ///
    /// That picture and all later ones show what it writes, in mips and shadows too. The CPU does not hear of it: a
    /// lost device's successor starts from the CPU's copy, and builds the pass again.
    fn writes(&self) -> Writes {
        Writes::new()
    }

    /// Makes its resources: when it is added, and before it next records whenever they have been dropped.
    fn build(&mut self, setup: &PassSetup) -> PassResult<Self::Resources>;

    /// Records any number of the encoder's passes, each declaring what it reads and writes. On an error, the frame is
    /// not submitted.
    fn record(&mut self, resources: &mut Self::Resources, frame: &mut PassFrame) -> PassResult;
}

/// What a pass builds its resources from.
#[derive(Debug)]
#[non_exhaustive]
pub struct PassSetup<'a> {
    /// What is made through it is in the ledger under the pass's name.
    pub device: &'a Device,
    /// For the built-in effects, whose shaders are replaced with the renderer's own.
    pub(crate) shaders: &'a Bundle,
}

/// Where in the frame a pass runs. Passes at one point run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Point {
    /// Once, before anything is drawn. The view's images hold nothing yet.
    BeforeFrame,
    /// For each sample, once its opaque surfaces and the sky are shaded.
    AfterOpaque,
    /// For each sample, once everything is drawn. What is added here is anti-aliased with the scene.
    AfterTransparent,
    /// Once, on the anti-aliased colour, before tone mapping.
    Post,
    /// Once, on the finished picture.
    AfterFinish,
}

impl Point {
    pub(crate) fn is_for_each_sample(self) -> bool {
        matches!(self, Self::AfterOpaque | Self::AfterTransparent)
    }
}

/// The images that a pass reads. Each includes those before it, and a frame makes only what is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Needs {
    /// The colour and the picture.
    #[default]
    Color,
    /// [`PassFrame::depth`].
    Depth,
    /// [`PassFrame::normals`] and [`PassFrame::objects`].
    Surfaces,
}

/// Names a pass of a view.
pub struct PassId<P> {
    view: ViewId,
    serial: u64,
    kind: PhantomData<fn() -> P>,
}

impl<P> PassId<P> {
    pub(crate) fn view(self) -> ViewId {
        self.view
    }
}

impl<P> Clone for PassId<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for PassId<P> {}

impl<P> PartialEq for PassId<P> {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl<P> Eq for PassId<P> {}

impl<P> std::fmt::Debug for PassId<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PassId({})", self.serial)
    }
}
