//! Post effects. Each is a [`Pass`](crate::Pass) on the public API alone, as a host's own would be.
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
