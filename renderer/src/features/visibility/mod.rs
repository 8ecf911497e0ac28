//! Visibility.

mod batches;
pub(crate) mod clear;
pub(crate) mod cull;
pub(crate) mod depth_pyramid;
pub(crate) mod feedback;
mod raster_choice;
pub(crate) mod rasterise;

pub(crate) use batches::{Batch, Batcher, Lists, Phase};
pub(crate) use feedback::Feedback;
pub(crate) use raster_choice::fixed_function_edge;
