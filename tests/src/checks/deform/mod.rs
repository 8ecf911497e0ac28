//! Skins and morph targets. The device poses vertices in compute; these checks pose the same vertices on the CPU, draw
//! them as a plain mesh, and require the same picture, shadows and motion.

pub mod host_poses;
pub mod morph_targets;
pub mod skins;
