//! glTF's JSON, as lean structs of only what is read. Everything else, such as most `extras`, is skipped without
//! recursion or memory, so nesting needs no limit.

mod extensions;
mod extras;
mod keywords;
mod schema;
mod values;

pub use extensions::*;
pub use keywords::*;
pub use schema::*;
use serde::Deserialize;
pub use values::{Number, Uint, doubles, floats};

use super::container::unsupported_version;
use super::report::{COPY_AGAIN, EXPORT_AGAIN, malformed};
use crate::{Error, ErrorKind};

pub fn parse(json: &str) -> Result<Document, Error> {
    let document: Document = serde_json::from_str(json).map_err(|error| explain(json, error))?;
    check_version(&document.asset)?;
    Ok(document)
}

fn check_version(asset: &Asset) -> Result<(), Error> {
    match (&asset.version, &asset.min_version) {
        (version, _) if version.split('.').next() != Some("2") => {
            Err(unsupported_version("asset.version", version.escape_debug()))
        }
        (_, Some(least)) if least != "2.0" => Err(unsupported_version("asset.minVersion", least.escape_debug())),
        _ => Ok(()),
    }
}

/// Tracking the path slows parsing, so it is done only on a second pass over a file that failed.
fn explain(json: &str, error: serde_json::Error) -> Error {
    #[derive(Deserialize)]
    struct Header {
        asset: Asset,
    }
    // glTF 1.0 fails to parse, but its version is the better message.
    if let Ok(Err(error)) = serde_json::from_str(json).map(|header: Header| check_version(&header.asset)) {
        return error;
    }
    let tracked = serde_path_to_error::deserialize::<_, Document>(&mut serde_json::Deserializer::from_str(json));
    let place = tracked.err().map(|error| error.path().to_string()).unwrap_or_default();
    let place = place.trim_end_matches(['.', '?']);
    let problem = error.to_string();
    if error.is_eof() {
        Error::new(ErrorKind::Malformed, place, format_args!("the JSON is cut short: {problem}"), COPY_AGAIN)
    } else if problem.starts_with(values::TOO_LONG) {
        Error::new(ErrorKind::TooLarge, place, problem, "split the model")
    } else if error.is_syntax() {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().as_bytes();
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        let found = String::from_utf8_lossy(&rest[..rest.len().min(16)]);
        Error::new(ErrorKind::Malformed, place, format_args!("invalid JSON at {found:?}: {problem}"), EXPORT_AGAIN)
    } else {
        malformed(place, problem)
    }
}
