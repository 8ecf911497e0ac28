//! Compiling in a child process, so that no model can take more than its share of memory or time.
//!
//! The child is this same program. Its standard output is a file without a name, which it fills with the artifact, and
//! its standard error carries steps and its last words. Only the parent names the file, so either can die at any moment.

mod ending;
mod memory;
mod supervisor;
mod worker;

use std::time::Duration;

use clap::Args;

use crate::{flags::values, size::Size};
pub use ending::Ending;
pub use supervisor::supervise;
pub use worker::work;

/// The hidden subcommand that the child runs.
pub const SUBCOMMAND: &str = "compile-child";

/// Begins each line that names the child's step.
const STEP_MARK: char = '\u{1}';
/// The child's exit status when its last line is the JSON of why the model is refused.
const REFUSED: u8 = 1;
/// Its exit status when an allocation failed that it could survive.
const OUT_OF_MEMORY: u8 = 4;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Caps")]
pub struct Caps {
    /// The memory that compiling may take, as in 512MiB or 2GB. Enforced on Linux
    #[arg(long, value_name = "SIZE", default_value = "16GiB", allow_hyphen_values = true)]
    pub max_memory: Size,
    /// The time that compiling may take
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    #[arg(allow_negative_numbers = true, value_parser = values::duration)]
    pub timeout: Duration,
}
