//! A Vulkan-native, compute-driven glTF renderer.
//!
//! ```no_run
//! use dapple::glam::{Affine3A, Vec3};
//! use dapple::{Camera, Light, Options, Renderer, View};
//!
//! let mut renderer = Renderer::new(&Options::default())?;
//! let model = renderer.add_model(dapple::import("ivy.glb", &Default::default())?)?;
//! let pot = renderer.add_instance(model, Affine3A::IDENTITY)?;
//! let lamp = renderer.add_light(Light::point(Vec3::new(1.0, 2.0, 1.0), 20.0))?;
//! let camera = Camera::look_at(Vec3::new(0.0, 1.0, 2.5), Vec3::ZERO, 45f32.to_radians());
//! let view = renderer.add_view(View::new(1280, 720, camera));
//!
//! renderer.set_transform(pot, Affine3A::from_rotation_y(0.5))?;
//! renderer.light_mut(lamp)?.position.x = -1.0;
//! renderer.render(view)?;
//! renderer.read_picture(view)?.save("ivy.png")?;
//!
//! renderer.remove_light(lamp)?;
//! renderer.remove_instance(pot)?;
//! # Ok::<(), dapple::Error>(())
//! ```
//!
//! # Design
//!
//! - **The CPU side is the truth.** `scene` holds validated artifacts, instances and lights, and knows nothing of
//!   Vulkan. Handles name things there.
//! - **The GPU side is one value**, `gpu::Gpu`, derived from the scene and brought up to date by its changes.
//!   After a loss, `link` drops it and builds another the same way.
//! - **The frame is a list** of passes, in `frame`, with a file for each. Every view, the camera's and every shadow's,
//!   goes through the same culling and the same two rasterisers.
//!
//! Axes and units are glTF's: Y is up, cameras and lights look down -Z, and colours are linear.

mod bounds;
mod camera;
mod error;
mod event;
mod frame;
mod gpu;
mod light;
mod link;
mod options;
mod picture;
mod renderer;
#[cfg(feature = "save")]
mod save;
mod scene;
mod statistics;
mod view;

pub use dapple_compiler as compiler;
pub use dapple_compiler::{AlphaMode, Artifact, LightKind, Material};
#[cfg(feature = "import")]
pub use dapple_compiler::{ImportOptions, import, import_bytes};
pub use dapple_rhi as rhi;
pub use dapple_rhi::{DeviceInfo, DeviceKind, LedgerReport, Loss, SubmitTimings};
pub use dapple_shaders::{Bundle, BundleError};
pub use glam;

pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use error::{Error, Result};
pub use event::Event;
pub use light::{Light, Shadows};
pub use options::{Capacities, Mips, Options, Recovery};
pub use picture::{DepthPicture, LinearPicture, Picture};
pub use renderer::{Map, Renderer, devices};
#[cfg(feature = "save")]
pub use save::write_atomically;
pub use scene::{InstanceId, LightId, MaterialId, ModelId, Pose};
pub use statistics::{Statistics, Triangles};
pub use view::{Raster, Tonemap, View, ViewId};

/// Property tests take the same cases on every run.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
