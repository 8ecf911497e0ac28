//! Why a child made nothing.

use std::{process::ExitStatus, time::Duration};

use super::{Caps, OUT_OF_MEMORY, REFUSED};
use crate::{failure::Failure, failure_report::FailureReport, size::Size, source::Source};

/// What the Rust and C++ runtimes, and libraries that unwrap a failed reservation, say as they die for want of memory.
const OUT_OF_MEMORY_WORDS: [&str; 4] = ["memory allocation of", "AllocError", "bad_alloc", "foreign exception"];

#[derive(Debug, thiserror::Error)]
pub enum Ending {
    /// The child's own report, which names the file.
    #[error("{}", .0.message)]
    Refused(Box<FailureReport>),
    #[error("compiling ran out of memory under --max-memory {0}; raise it, or make the model smaller")]
    OutOfMemory(Size),
    #[error("compiling took longer than --timeout {} s; raise it, or make the model smaller", .0.as_secs_f64())]
    OutOfTime(Duration),
    #[error(
        "the compiler was stopped ({0}); if the system did that for want of memory, it has less to give than \
         --max-memory {1}, so free some or make the model smaller"
    )]
    Stopped(ExitStatus, Size),
    #[error("the compiler crashed ({0}: {1}); if a higher --max-memory does not help, please report it with the model")]
    Crashed(ExitStatus, String),
}

impl Ending {
    pub(super) fn of(status: ExitStatus, last_words: &str, caps: Caps) -> Self {
        let is = |code: u8| status.code() == Some(code.into());
        let report = last_words.lines().last().and_then(|line| serde_json::from_str(line).ok());
        if let Some(report) = report.filter(|_| is(REFUSED)) {
            Self::Refused(report)
        } else if is(OUT_OF_MEMORY) || OUT_OF_MEMORY_WORDS.iter().any(|words| last_words.contains(words)) {
            Self::OutOfMemory(caps.max_memory)
        } else if last_words.is_empty() {
            Self::Stopped(status, caps.max_memory)
        } else {
            let lines: Vec<_> = last_words.lines().filter(|line| !line.starts_with("note:")).collect();
            Self::Crashed(status, lines.join(" "))
        }
    }

    pub(super) fn into_failure(self, model: &Source) -> Failure {
        match self {
            Self::Refused(report) => Failure::Relayed(report),
            ending => Failure::Unfinished { model: model.to_string(), ending },
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_panic_is_told_in_one_line() {
        let caps = Caps { max_memory: Size(1), timeout: Duration::MAX };
        let said = "thread 'main' panicked at a.rs:1:1:\nboom\nnote: run with a backtrace";
        let message = Ending::of(ExitStatus::from_raw(101 << 8), said, caps).to_string();
        assert!(message.contains("crashed (exit status: 101: thread 'main' panicked at a.rs:1:1: boom);"), "{message}");
    }
}
