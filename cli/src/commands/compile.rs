//! `dapple compile`.

use std::{io, path::PathBuf, process::ExitCode};

use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use dapple::compiler::internal::Draft;
use serde::Serialize;

use crate::{
    child::{self, Caps},
    console,
    failure::{Failure, Result},
    flags::{ImportFlags, values},
    interrupt::uninterrupted,
    output::{check_writable, has_extension},
    progress::Progress,
    source::Source,
    summary::Summary,
};

const EXAMPLES: &str = "\
Examples:
  dapple compile level.gltf -o level.dapple
  dapple compile world.glb -o world.dapple --compact
  dapple compile upload.glb -o upload.dapple --profile glb-masked.1 --max-memory 1GiB --timeout 20";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compile {
    /// A .gltf, .glb or .dapple file, or fixture:NAME
    #[arg(value_parser = values::model())]
    model: Source,
    /// The file to write
    #[arg(short, long, value_name = "OUT.dapple", value_parser = PathBufValueParser::new().try_map(artifact_file))]
    output: PathBuf,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    import: ImportFlags,
    #[command(flatten)]
    caps: Caps,
}

#[derive(Serialize)]
struct Receipt {
    file: String,
    file_bytes: u64,
    #[serde(flatten)]
    summary: Summary,
}

fn artifact_file(path: PathBuf) -> Result<PathBuf, &'static str> {
    if has_extension(&path, "dapple") { Ok(path) } else { Err("it must end in .dapple") }
}

impl Compile {
    pub fn run(self) -> Result<()> {
        check_writable(&self.output)?;
        let progress = Progress::start("compiling");
        let unwritable =
            |error: io::Error| Failure::Unwritable { path: self.output.clone(), problem: error.to_string() };
        let draft = uninterrupted(|| Draft::beside(&self.output)).map_err(unwritable)?;
        child::supervise(&self.model, self.caps, &progress, draft.file())?;
        progress.set("validating".into());
        let artifact = draft.open(&format!("{}, as compiled", self.model))?;
        artifact.verify()?;
        self.import.check_profile(&self.model, &artifact)?;
        progress.set("writing".into());
        let file_bytes = draft.file().sync_all().and_then(|()| draft.file().metadata()).map_err(unwritable)?.len();
        let publish = || draft.publish(&self.output).map_err(unwritable);
        // A pipe may never be read, and leaves nothing to tidy.
        if self.output.metadata().is_ok_and(|found| !found.is_file()) { publish() } else { uninterrupted(publish) }?;
        drop(progress);

        for warning in &artifact.warnings {
            console::warn(format_args!("{}: {warning}", self.model));
        }
        let file = self.output.display().to_string();
        let summary = Summary::new(&self.model, &artifact);
        if self.json {
            console::print_json("compile", Receipt { file, file_bytes, summary })
        } else {
            console::print(format_args!("{file}: {file_bytes} bytes, identity {}\n", summary.identity))
        }
    }

    pub fn run_as_child(self) -> ExitCode {
        child::work(&self.model, &self.import, self.caps)
    }
}
