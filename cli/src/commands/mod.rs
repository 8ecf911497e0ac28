//! A file for each command.

pub mod bench;
pub mod devices;
pub mod fixture;
pub mod render;
