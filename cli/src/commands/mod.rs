//! A file for each command.

pub mod bench;
pub mod compile;
pub mod devices;
pub mod fixture;
pub mod inspect;
pub mod render;
