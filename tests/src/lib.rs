//! Dapple's acceptance checks, as a library that any runner can use.
//!
//! A [`Check`] draws something and compares it with an independent reference: the same shape cut from geometry,
//! tilted normals, a ray cast or a closed formula. It also draws a control, with the feature off or wrong, which must
//! differ. Its [`Outcome`] holds the pictures, and the figures with their bounds. Nothing is read from disk.
//!
//! ```no_run
//! let mut context = dapple_acceptance::Context::new(Default::default());
//! for check in dapple_acceptance::checks() {
//!     let outcome = check.run(&mut context)?;
//!     println!("{}: {}\n{outcome}", check.name, if outcome.passed() { "passed" } else { "failed" });
//! }
//! # Ok::<(), dapple_acceptance::Error>(())
//! ```

mod bitmap;
mod checks;
mod context;
mod error;
mod outcome;
mod reference;
mod rig;
mod rule;
mod scenes;
mod stage;
mod sweep;

pub use bitmap::Bitmap;
pub use checks::{Check, checks, run_if_child};
pub use context::{Context, Effort, RasterPath};
pub use error::{Error, Result};
pub use outcome::{Bound, Comparison, Figure, Outcome};
pub use sweep::Swept;
