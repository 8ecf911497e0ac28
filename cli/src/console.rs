//! Standard output carries results, and standard error everything else. Unlike `println!`, nothing here panics.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::{Mutex, PoisonError},
};

use dapple_pages::printable;
use serde::Serialize;

use crate::{
    failure::{Failure, Result},
    failure_report::FailureReport,
};

/// Rises when a field of any command's JSON is removed or changes its meaning.
pub const JSON_VERSION: u32 = 1;

/// A reader that has stopped reading, such as `head`, has all that it wanted.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(printable(&text.to_string()).as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Print(error)),
        _ => Ok(()),
    }
}

/// Prints the fields of `body` as one object, after those that say what it is.
pub fn print_json(command: &str, body: impl Serialize) -> Result<()> {
    print_document(versioned(Some(command), body), None)
}

/// Prints a failure as one object, unless the command has printed its own. `command` is none if it was mistyped.
pub fn print_failure(command: Option<&str>, report: FailureReport) {
    // The failure is told on standard error too, and by the exit status.
    let _ = print_document(versioned(command, ()), Some(report));
}

pub fn versioned<T: Serialize>(command: Option<&str>, body: T) -> impl Serialize {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        command: Option<&'a str>,
        version: u32,
        dapple_version: &'a str,
        #[serde(flatten)]
        body: T,
    }
    Versioned { command, version: JSON_VERSION, dapple_version: env!("CARGO_PKG_VERSION"), body }
}

/// Prints the findings of a command that may fail for all that, with any failure among them, and passes `outcome` on.
pub fn conclude_json(findings: impl Serialize, outcome: Result<()>) -> Result<()> {
    print_document(findings, outcome.as_ref().err().map(FailureReport::from))?;
    outcome
}

/// Only the first call prints, so that standard output is one document however the command ends.
fn print_document(body: impl Serialize, error: Option<FailureReport>) -> Result<()> {
    #[derive(Serialize)]
    struct Document<T> {
        #[serde(flatten)]
        body: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<FailureReport>,
    }
    static IS_PRINTED: Mutex<bool> = Mutex::new(false);
    let text = serde_json::to_string_pretty(&Document { body, error }).map_err(|error| Failure::Print(error.into()))?;
    let mut is_printed = IS_PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::replace(&mut *is_printed, true) { Ok(()) } else { print(text + "\n") }
}

/// The last line of standard error, which can be written over. It needs no escape codes, so any terminal will do.
struct StatusLine {
    width: usize,
}

impl StatusLine {
    /// What to write to put `status` in place of the old one, with `lines` above it.
    fn rewrite(&mut self, lines: &str, status: &str) -> String {
        match std::mem::replace(&mut self.width, status.chars().count()) {
            0 => format!("{lines}{status}"),
            old => format!("\r{:old$}\r{lines}{status}", ""),
        }
    }
}

/// If standard error is gone, there is nowhere left to say so.
fn write_error(lines: &str, status: &str) {
    static STATUS: Mutex<StatusLine> = Mutex::new(StatusLine { width: 0 });
    let mut line = STATUS.lock().unwrap_or_else(PoisonError::into_inner);
    let _ = io::stderr().write_all(line.rewrite(&printable(lines), &printable(status)).as_bytes());
}

/// Shows `text` until the next status or note.
pub fn status(text: &str) {
    write_error("", text);
}

pub fn note(text: impl Display) {
    write_error(&format!("{text}\n"), "");
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

#[cfg(test)]
mod tests {
    use super::StatusLine;

    #[test]
    fn a_status_is_wiped_before_whatever_follows_it() {
        let mut line = StatusLine { width: 0 };
        assert_eq!(line.rewrite("", "abc"), "abc");
        assert_eq!(line.rewrite("", "de"), "\r   \rde");
        assert_eq!(line.rewrite("note\n", ""), "\r  \rnote\n");
        assert_eq!(line.rewrite("", ""), "");
    }
}
