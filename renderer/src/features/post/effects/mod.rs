//! Post effects. Each is a [`Pass`](crate::Pass), as a host's own would be, with its shader in the renderer's bundle.
//!
//! ```no_run
//! use dapple::effects::{Bloom, Grade, Lut, Outline};
//! use dapple::Point;
//! # fn add(renderer: &mut dapple::Renderer, view: dapple::ViewId) -> Result<(), Box<dyn std::error::Error>> {
//!
//! renderer.add_pass(view, Point::AfterTransparent, Outline::default())?;
//! let bloom = renderer.add_pass(view, Point::Post, Bloom::default())?;
//! renderer.add_pass(view, Point::AfterFinish, Grade::new(Lut::load("dusk.cube")?))?;
//! renderer.pass_mut(bloom)?.intensity = 0.5;
//! # Ok(()) }
//! ```

// They record through the encoder as a host does, and declare their buffers by hand.
#![allow(clippy::disallowed_methods)]

mod bloom;
mod cube;
mod grade;
mod kernel;
mod lut;
mod outline;

pub use bloom::Bloom;
pub use grade::{Encoding, Grade};
pub use lut::{Lut, LutError};
pub use outline::Outline;
