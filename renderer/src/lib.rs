//! A Vulkan-native, compute-driven glTF renderer.
//!
//! ```
//! use dapple::glam::{Affine3A, Vec3};
//! use dapple::{Camera, Light, Material, MeshData, Options, Renderer, View};
//!
//! let mut renderer = Renderer::new(&Options::default())?;
//! let model = renderer.add_model(MeshData::sphere(0.5, 32).into_model(Material::matte([0.8, 0.1, 0.1]))?)?;
//! let ball = renderer.add_instance(model, Affine3A::IDENTITY)?;
//! let lamp = renderer.add_light(Light::point(Vec3::new(1.0, 2.0, 2.0), 20.0))?;
//! let camera = Camera::look_at(Vec3::new(0.0, 1.0, 2.5), Vec3::ZERO, 45f32.to_radians());
//! let view = renderer.add_view(View::new(320, 180, camera));
//!
//! renderer.set_transform(ball, Affine3A::from_rotation_y(0.5))?;
//! renderer.light_mut(lamp)?.position.x = -1.0;
//! renderer.render(view)?;
//! let [red, green, ..] = renderer.read_picture(view)?.pixels[90 * 320 + 160];
//! assert!(red > 2 * green);
//! # Ok::<(), dapple::Error>(())
//! ```
//!
//! With the default features, `dapple::import` reads glTF, and `Picture::save` writes a PNG.
//!
//! # Design
//!
//! - **The CPU side is the truth.** `scene` holds validated artifacts, instances and lights, and knows nothing of
//!   Vulkan. Handles name things there.
//! - **The device side is one value**, derived from the scene and brought up to date by its changes, so an edit costs
//!   what it changes. After a loss it is dropped, and another is built the same way.
//! - **A feature is a folder** that owns its state, memory, pipelines and passes. The frame is three lists of them:
//!   prepare, record, commit.
//!
//! Axes and units are glTF's: Y is up, cameras and lights look down -Z, and colours are linear.
//!
//! # What later releases keep
//!
//! Whatever is documented here, in [`compiler`] and in [`rhi`]. Types may gain fields and variants, so make them with
//! their constructors. Handles are `Copy`, `Ord` and `Hash`, and the default one names nothing; that they are
//! `slotmap` keys is no part of the promise.
//!
//! # Threads
//!
//! A [`Renderer`] is `Send` and `Sync`. Whatever edits or draws takes `&mut self`, so one thread does that at a time.
//! Handles, settings, pictures, errors, meshes and artifacts are `Send` and `Sync` too. Importing and building models
//! needs no renderer, so do it on any thread, and hand the artifact to [`Renderer::begin_add_model`].

mod api;
mod error;
mod features;
mod frame;
mod gpu;
mod resident;
mod scene;
mod types;
mod util;

pub use dapple_compiler as compiler;
pub use dapple_compiler::{
    AlphaMode, Artifact, Layers, LightKind, Material, MeshData, ModelBuilder, PageSource, Sampler, TextureMap,
};
#[cfg(feature = "import")]
pub use dapple_compiler::{ImportOptions, compile, compile_bytes, import, import_bytes};
pub use dapple_rhi as rhi;
pub use dapple_rhi::{DeviceInfo, DeviceKind, DeviceOptions, LedgerReport, Loss, SubmitTimings};
pub use dapple_rhi::{DeviceSetup, HostDevice, HostHandles, HostImage, PresentMode, Presented, Window};
#[cfg(feature = "glsl")]
pub use dapple_shaders::compile::{CompileError, compile_glsl};
pub use dapple_shaders::moltenvk;
pub use dapple_shaders::{Bundle, BundleError, Hooks, MaterialError, MaterialShader, Parameter, ParameterKind};
pub use glam;

#[doc(hidden)]
pub use api::testing;
pub use api::{Renderer, ViewImage, devices};
pub use error::{Error, Result};
pub use features::host::{
    FrameCamera, Needs, Pass, PassFrame, PassId, PassResult, PassSetup, Point, VertexBuffer, Writes,
};
pub use features::outputs::Request;
pub use features::post::effects;
pub use types::{
    Attachment, AutoExposure, Bounds, Camera, CameraMatrices, Capacities, ClipSpace, Composition, CustomMaterial,
    DebugView, Decal, DecalId, DepthPicture, Draw, Environment, Event, FirstPerson, Fog, Hit, InstanceId, Light,
    LightId, Line, LineStyle, LinearPicture, LinesId, Look, Map, MaterialId, Metering, Mips, ModelId, MotionPicture,
    NormalPicture, Object, ObjectPicture, Options, Picture, Placement, Plane, Pose, Projection, Raster, Recovery,
    Residency, Shading, Shadows, Sky, Sprite, SpriteBlend, SpriteStyle, SpritesId, Statistics, StreamingMode, Texture,
    TextureId, Tonemap, Transform, Triangles, Value, Vertices, View, ViewId, Viewport, WindowId,
};

/// Property tests take the same cases on every run.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
