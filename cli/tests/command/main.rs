//! Runs the real binary, as a user would, on a software driver.

mod bench;
mod cameras;
mod failures;
mod lights;
mod listings;
mod models;
mod pictures;
mod sequences;
mod workshop;
