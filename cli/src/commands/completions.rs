//! `dapple completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::{console, failure::Result};

#[derive(Args)]
#[command(after_help = "Try, in bash:  source <(dapple completions bash)")]
pub struct Completions {
    /// The shell that will load the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, dapple: &Command) -> Result<()> {
        // The generators panic if a write fails, as one to a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut without_hidden_commands(dapple), dapple.get_name(), &mut script);
        console::print(String::from_utf8_lossy(&script))
    }
}

/// The generators offer hidden commands too, and clap cannot remove one.
fn without_hidden_commands(dapple: &Command) -> Command {
    Command::new(env!("CARGO_BIN_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .args(dapple.get_arguments())
        .subcommands(dapple.get_subcommands().filter(|command| !command.is_hide_set()))
}
