//! Runs the real binary, as a user would, on a software driver.

mod artifacts;
mod bench;
mod cache;
mod cameras;
mod caps;
mod failures;
mod lights;
mod listings;
mod models;
mod pictures;
mod recovery;
mod sequences;
mod workshop;
