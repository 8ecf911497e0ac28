//! The `dapple` command. `flags` reads the command line, `stage` turns it into a scene, and `commands` does the work.

mod child;
mod commands;
mod console;
mod drill;
mod failure;
mod failure_report;
mod flags;
mod interrupt;
mod output;
mod progress;
mod size;
mod source;
mod stage;
mod summary;
mod viewer;

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};

use commands::{accept, atlas, bench, compile, completions, devices, fixture, inspect, licenses, render, soak, view};
use failure_report::{FailureReport, Kind};

/// A Vulkan-native, compute-driven glTF renderer.
#[derive(Parser)]
#[command(name = "dapple", version, max_term_width = 120, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Try:  dapple render fixture:hearth -o hearth.png

Exit status: 0 done, 1 input refused or the work failed, 2 wrong usage, 3 no usable device.
Compiled models and pipelines are kept in the user's cache folder, or in DAPPLE_CACHE_DIR.";

#[derive(Subcommand)]
enum Command {
    /// Draw models into a PNG or a linear EXR, or a sequence of them
    Render(render::Render),
    /// Show models in a window, and show them again whenever their files change
    View(view::View),
    /// Time the built-in scenes on this device, or the frames of a model's animation
    Bench(bench::Bench),
    /// Edit, replace and lose the device for many frames, and fail if memory grows
    Soak(soak::Soak),
    /// Turn a model into a validated .dapple file, which loads without decoding
    Compile(compile::Compile),
    #[command(name = child::SUBCOMMAND, hide = true)]
    CompileChild(compile::Compile),
    /// Show a model's identity, profile, contents, warnings and logical bytes; needs no GPU
    Inspect(inspect::Inspect),
    /// Write a built-in scene as a GLB file, or list them
    Fixture(fixture::Fixture),
    /// Draw one model in all twenty shading modes, as a page with a receipt
    Atlas(atlas::Atlas),
    /// Check this device and driver against independent references, and write the evidence
    Accept(accept::Accept),
    /// List each Vulkan device, with the paths it gets or what it lacks
    Devices(devices::Devices),
    /// Print a script that completes dapple's commands and flags in a shell
    Completions(completions::Completions),
    /// Print Dapple's licence, and the notices of the code and fonts within it
    Licenses,
}

fn main() -> ExitCode {
    if let Some(code) = dapple_acceptance::run_if_child() {
        return code;
    }
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => {
            if error.use_stderr() {
                tell_script((&error).into());
            }
            error.exit()
        }
    };
    interrupt::watch(tell_script);
    panic::catch_unwind(AssertUnwindSafe(|| run(command))).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        tell_script(Kind::Internal.saying(format!("dapple crashed ({}); please report it", text.unwrap_or_default())));
        panic::resume_unwind(payload)
    })
}

fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Render(command) => command.run(),
        Command::View(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Soak(command) => command.run(),
        Command::Compile(command) => command.run(),
        Command::CompileChild(command) => return command.run_as_child(),
        Command::Inspect(command) => command.run(),
        Command::Fixture(command) => command.run(),
        Command::Atlas(command) => command.run(),
        Command::Accept(command) => command.run(),
        Command::Devices(command) => command.run(),
        Command::Completions(command) => command.run(&Cli::command()),
        Command::Licenses => licenses::run(),
    };
    interrupt::give_way();
    // The viewer's loader may still be storing a model in the cache.
    interrupt::stop_writing();
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    let report = FailureReport::from(&failure);
    console::note(format_args!("error: {}", report.message));
    tell_script(report);
    failure.exit_code()
}

/// Prints a failure if `--json` was given. It reads the words for itself, since they may not parse.
fn tell_script(report: FailureReport) {
    let words: Vec<_> = env::args_os().skip(1).take_while(|word| word != "--").collect();
    let command = words.first().and_then(|word| word.to_str()).filter(|word| Command::has_subcommand(word));
    // The child's standard output is the artifact, and its parent reports for it.
    if words.iter().any(|word| word == "--json") && command != Some(child::SUBCOMMAND) {
        console::print_failure(command, report);
    }
}
