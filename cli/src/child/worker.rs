//! The child's side.

use std::{
    fs::File,
    io::{self, Write},
    process::{self, ExitCode},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use super::{Caps, OUT_OF_MEMORY, REFUSED, STEP_MARK, memory};
use crate::{
    console,
    failure::{Failure, Result},
    failure_report::FailureReport,
    flags::ImportFlags,
    interrupt, progress,
    source::Source,
};

const HEARTBEAT: Duration = Duration::from_millis(50);

/// Compiles a model to standard output.
pub fn work(model: &Source, flags: &ImportFlags, caps: Caps) -> ExitCode {
    match compile(model, flags, caps) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if is_out_of_memory(&failure) => OUT_OF_MEMORY.into(),
        Err(failure) => {
            console::note(serde_json::json!(FailureReport::from(&failure)));
            REFUSED.into()
        }
    }
}

fn compile(model: &Source, flags: &ImportFlags, caps: Caps) -> Result<()> {
    let step = Arc::new(Mutex::new(String::from("compiling")));
    let prepared = start_heartbeat(step.clone())
        .and_then(|()| rayon::ThreadPoolBuilder::new().build_global().map_err(io::Error::other))
        .and_then(|()| memory::cap(caps.max_memory.0));
    prepared.map_err(|source| Failure::Child { model: model.to_string(), source })?;

    let options = flags.options().on_progress(move |now| {
        *step.lock().unwrap_or_else(PoisonError::into_inner) = progress::import_step(&now);
    });
    model.compile(flags, &options, &output_file().map_err(Failure::Print)?)
}

/// Standard output as the file that it is, so that it can be read back.
fn output_file() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    handle.map(File::from)
}

/// Tells the parent of the step, again and again. However the parent dies, that closes the pipe and ends the child.
fn start_heartbeat(step: Arc<Mutex<String>>) -> io::Result<()> {
    let beat = move || {
        let line = format!("{STEP_MARK}{}\n", step.lock().unwrap_or_else(PoisonError::into_inner));
        io::stderr().write_all(line.as_bytes())
    };
    let beating = thread::Builder::new().spawn(move || {
        while beat().is_ok() {
            thread::sleep(HEARTBEAT);
        }
        interrupt::stop_writing();
        process::exit(REFUSED.into())
    });
    beating.map(drop)
}

/// Reading a file survives a failed allocation, and would blame the file.
fn is_out_of_memory(failure: &Failure) -> bool {
    match failure {
        Failure::Unreadable { source, .. } => source.kind() == io::ErrorKind::OutOfMemory,
        Failure::Renderer(dapple::Error::Model(error)) => {
            error.problem().ends_with(&io::ErrorKind::OutOfMemory.to_string())
        }
        _ => false,
    }
}
