//! The renderer inside another engine, which brings its own device, passes and camera matrices, or lists its draws anew
//! in each frame. Each must give the picture that the renderer gives by itself. An engine also needs frames that do not
//! stall, so the calls that wait and that compile pipelines are counted.

pub mod camera_matrices;
pub mod frame_outputs;
pub mod frames_in_flight;
pub mod immediate_draws;
pub mod passes;
pub mod pipelines_ahead;
pub mod shared_device;
pub mod texture_writes;
