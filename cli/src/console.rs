//! Standard output carries results, and standard error everything else. Unlike `println!`, nothing here panics.

use std::{
    fmt::Display,
    io::{self, Write},
};

use serde::Serialize;

use crate::failure::{Failure, Result};

/// Rises when a field of any command's JSON is removed or changes its meaning.
const JSON_VERSION: u32 = 1;

/// A reader that has stopped reading, such as `head`, has all that it wanted.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Print(error)),
        _ => Ok(()),
    }
}

/// Prints the fields of `body` as one object, after those that say what it is.
pub fn print_json(command: &str, body: impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        command: &'a str,
        version: u32,
        dapple_version: &'a str,
        #[serde(flatten)]
        body: T,
    }
    let object = Versioned { command, version: JSON_VERSION, dapple_version: env!("CARGO_PKG_VERSION"), body };
    let text = serde_json::to_string_pretty(&object).map_err(|error| Failure::Print(error.into()))?;
    print(text + "\n")
}

/// If standard error is gone, there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}
