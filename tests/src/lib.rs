//! Dapple's acceptance checks, as a library that any runner can use.
//!
//! This crate is a part of the `dapple` command. Its items may change in any release; the command's flags and JSON do not.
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
//!
//! A [`Run`] does the same in worker processes, so that it survives a crash or a hang, and gives a [`Report`].
//!
//! ```no_run
//! use dapple_acceptance::{Run, Selection, Verdict, run_if_child};
//! # use std::process::ExitCode;
//!
//! fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
//!     if let Some(code) = run_if_child() {
//!         return Ok(code);
//!     }
//!     let report = Run::new(Selection::all()).execute(|_| {})?;
//!     std::fs::write("index.html", report.to_html())?;
//!     Ok(if report.verdict() == Verdict::Accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
//! }
//! ```

mod bitmap;
mod checks;
mod context;
mod error;
mod outcome;
mod reference;
mod release;
mod report;
mod rig;
mod rule;
mod run;
mod scenes;
mod stage;
mod sweep;

pub use bitmap::Bitmap;
pub use checks::{Check, checks};
pub use context::{Context, Effort, RasterPath};
pub use error::{Error, Result, RunError};
pub use outcome::{Bound, Comparison, Figure, Outcome};
pub use report::{EarlierReport, Report, Status, Verdict};
pub use run::{Finished, Run, Selection, Shard, run_if_child};
pub use sweep::Swept;

/// Of these bytes in a row, in hexadecimal.
fn sha256(parts: &[&[u8]]) -> String {
    use sha2::{Digest, Sha256};
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Property tests take the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 128, rng_seed, failure_persistence: None, ..Default::default() }
}
