//! Runs the real binary, as a user would, on a software driver.

// The tests name llvmpipe, which only Linux has.
#![cfg(target_os = "linux")]

mod accept;
mod artifacts;
mod atlas;
mod bench;
mod cache;
mod cameras;
mod caps;
mod desktop;
mod exposure;
mod failures;
mod interrupts;
mod json_failures;
mod lights;
mod listings;
mod models;
mod pictures;
mod recovery;
mod release;
mod sequences;
mod streaming;
mod viewer;
mod workshop;
