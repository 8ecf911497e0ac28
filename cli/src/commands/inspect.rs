//! `dapple inspect`.

use clap::Args;

use crate::{
    console,
    failure::Result,
    flags::{ImportFlags, values},
    progress::Progress,
    source::Source,
    summary::Summary,
};

#[derive(Args)]
pub struct Inspect {
    /// A .gltf, .glb or .dapple file, or fixture:NAME
    #[arg(value_parser = values::model())]
    model: Source,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    import: ImportFlags,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let progress = Progress::start("loading");
        let summary = Summary::new(&self.model, &self.model.load_verified(&self.import)?);
        drop(progress);
        if self.json { console::print_json("inspect", summary) } else { console::print(summary) }
    }
}
