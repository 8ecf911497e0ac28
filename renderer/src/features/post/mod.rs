//! From the lit colour to the finished picture: metering, the mean of a picture's samples, temporal anti-aliasing (TAA)
//! and tone mapping. The optional [`effects`] are passes that a caller adds to a view.

mod accumulate;
pub mod effects;
mod histogram;
mod motion;
mod motion_vectors;
mod taa;
pub(crate) mod tonemap;

use dapple_shaders::Program;

use crate::{features::PipelineNeeds, gpu::PipelineKey};

pub(crate) use accumulate::Accumulation;
pub(crate) use histogram::{HistogramPlan, Histograms};
pub(crate) use motion::{MotionSource, VertexCopies, VertexCopiesPlan};
pub(crate) use motion_vectors::{MotionPlan, ViewMotion};
pub(crate) use taa::{Taa, TaaPlan};

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let view = needs.view;
    let mut keys = vec![Program::TONEMAP.into()];
    keys.extend(view.auto_exposure.map(|_| Program::HISTOGRAM.into()));
    keys.extend((view.samples > 1).then(|| Program::ACCUMULATE.into()));
    keys.extend(view.follows_motion().then(|| Program::KEEP_VERTICES.into()));
    keys.extend(view.motion.then(|| Program::MOTION_VECTORS.into()));
    keys.extend(taa::pipelines().into_iter().filter(|_| view.taa));
    keys
}
