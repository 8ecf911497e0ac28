//! `dapple fixture`.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use serde_json::json;

use crate::{
    console,
    failure::Result,
    output::{check_writable, has_extension, write_file},
    source::find_fixture,
};

#[derive(Args)]
#[command(override_usage = "dapple fixture <NAME> -o <OUT.glb>\n       dapple fixture --list [--json]")]
pub struct Fixture {
    /// The scene. Other commands take it as fixture:NAME, with no file
    #[arg(required_unless_present = "list", value_parser = find_fixture)]
    name: Option<&'static dapple_fixtures::Fixture>,
    /// The file to write
    #[arg(short, long, value_name = "OUT.glb", required_unless_present = "list")]
    #[arg(value_parser = PathBufValueParser::new().try_map(glb_file))]
    output: Option<PathBuf>,
    /// List the built-in scenes
    #[arg(long, conflicts_with_all = ["name", "output"])]
    list: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with_all = ["name", "output"])]
    json: bool,
}

fn glb_file(path: PathBuf) -> Result<PathBuf, &'static str> {
    if has_extension(&path, "glb") { Ok(path) } else { Err("it must end in .glb") }
}

impl Fixture {
    pub fn run(self) -> Result<()> {
        if let Some((fixture, output)) = self.name.zip(self.output) {
            check_writable(&output)?;
            return write_file(&output, &fixture.glb());
        }
        let all = dapple_fixtures::all();
        if self.json {
            let fixtures: Vec<_> =
                all.iter().map(|it| json!({"name": it.name, "description": it.description})).collect();
            return console::print_json("fixture", json!({ "fixtures": fixtures }));
        }
        let width = all.iter().map(|fixture| fixture.name.len()).max().unwrap_or(0);
        all.iter().try_for_each(|it| console::print(format_args!("{:width$}  {}\n", it.name, it.description)))
    }
}
