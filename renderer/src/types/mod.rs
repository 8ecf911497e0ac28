//! Plain types that every layer needs: what a caller describes a picture with, and what comes back. None of them owns
//! anything on a device.

mod atmosphere;
mod attachment;
mod bounds;
mod camera;
mod composition;
mod custom_material;
mod draw;
pub(crate) mod environment;
mod event;
mod exposure;
mod first_person;
mod handles;
mod light;
mod look;
mod matrices;
mod mirror;
mod options;
mod picture;
mod placement;
mod pose;
mod projection;
mod regions;
#[cfg(feature = "save")]
mod save;
mod shading;
mod statistics;
mod surfaces;
mod texture;
mod transform;
mod view;

pub(crate) use event::Events;
pub(crate) use exposure::Eye;
pub(crate) use pose::ClipSet;
pub(crate) use projection::{Axes, Frustum, depth_to_distance, fitted_near, may_see, sample_offset};
pub(crate) use regions::{Region, Regions};
pub(crate) use texture::{Channels, byte_planes};

pub use atmosphere::{Fog, Sky};
pub use attachment::Attachment;
pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use composition::{Composition, Viewport};
pub use custom_material::{CustomMaterial, Value};
pub use draw::Draw;
pub use environment::Environment;
pub use event::Event;
pub use exposure::{AutoExposure, Metering};
pub use first_person::FirstPerson;
pub use handles::{InstanceId, LightId, MaterialId, ModelId, TextureId, WindowId};
pub use light::{Light, Shadows};
pub use look::Look;
pub use matrices::{CameraMatrices, ClipSpace};
pub use mirror::Plane;
pub use options::{Capacities, Mips, Options, Recovery, Tuning};
pub use picture::{DepthPicture, LinearPicture, MotionPicture, Picture};
pub use placement::Placement;
pub use pose::Pose;
pub use shading::Shading;
pub use statistics::{Statistics, Triangles};
pub use surfaces::{Hit, NormalPicture, Object, ObjectPicture};
pub use texture::{Map, Texture};
pub use transform::Transform;
pub use view::{DebugView, Raster, Tonemap, View, ViewId};
