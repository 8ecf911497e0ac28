//! The renderer inside another engine, which brings its own device, passes and camera matrices, or lists its draws anew
//! in each frame. Each must give the picture that the renderer gives by itself.

pub mod camera_matrices;
pub mod immediate_draws;
pub mod passes;
pub mod shared_device;
