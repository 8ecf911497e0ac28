//! The renderer's features. Each folder owns its state, its memory, its pipelines and its passes, and has its shaders
//! in the folder of the same name under `shaders/glsl`.
//!
//! A feature takes part in a frame through plain functions, which `frame` calls in written order:
//!
//! - `prepare` does all that can be refused. It takes memory, queues uploads, fills in its share of the frame's
//!   constants, and returns a plan.
//! - The plan records the passes.
//! - `commit`, once the frame is submitted, notes what the device now holds. A frame that fails never gets there.
//!
//! A feature gets another's results as arguments, in `frame`.

mod camera;
mod context;
mod cut_bound;
pub(crate) mod deform;
pub(crate) mod host;
mod light_samples;
pub(crate) mod lighting;
pub(crate) mod outputs;
pub(crate) mod overlays;
pub(crate) mod page_requests;
pub(crate) mod post;
pub(crate) mod refit;
pub(crate) mod shadows;
mod targets;
pub(crate) mod transparency;
pub(crate) mod visibility;

pub(crate) use camera::{SampleCamera, ViewDeformation};
pub(crate) use context::{Frame, PipelineNeeds, Prepare, Purpose, SceneUpdate, Subject, ViewExtras};
pub(crate) use cut_bound::CutBound;
pub(crate) use light_samples::LightSample;
pub(crate) use targets::{COLOR_FORMAT, Targets};
