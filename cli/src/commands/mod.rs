//! A file for each command.

pub mod accept;
pub mod atlas;
pub mod bench;
pub mod compile;
pub mod completions;
pub mod devices;
pub mod fixture;
pub mod inspect;
pub mod licenses;
pub mod render;
pub mod soak;
pub mod view;
