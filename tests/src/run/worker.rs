//! The child's side.

use std::{
    collections::HashSet,
    env,
    error::Error,
    io::{self, Write},
    process::{self, Command, ExitCode},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    thread,
};

use serde::Serialize;

use super::protocol::{Briefing, Checked, REPLY_MARK, Request};
use crate::{
    Check, Context, Outcome, Status,
    checks::{REAL_LOSS, checks, lose_for_real},
    report::{Gallery, Record},
};

/// Set in a child, to what it is for.
pub(super) const ROLE_VARIABLE: &str = "DAPPLE_ACCEPTANCE_CHILD";
pub(super) const WORKER: &str = "worker";

static SERVES_CHILDREN: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`, and exit with its code if it gives one. A [`Run`](crate::Run) starts the program again
/// for its workers, and so does one check. In a program that never calls this, the run is refused and the check is not run.
pub fn run_if_child() -> Option<ExitCode> {
    SERVES_CHILDREN.store(true, Ordering::Relaxed);
    let served = match env::var(ROLE_VARIABLE).ok()?.as_str() {
        WORKER => serve(&checks()),
        REAL_LOSS => listen().and_then(|(context, _requests)| reply(&lose_for_real(&context))),
        _ => return None,
    };
    Some(served.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "the worker cannot go on: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

pub(crate) fn serves_children() -> bool {
    SERVES_CHILDREN.load(Ordering::Relaxed)
}

/// This program again, in a role that [`run_if_child`] knows.
pub(crate) fn child_command(role: &str) -> io::Result<Command> {
    // On Linux, this very program even if its file has been replaced since.
    let mut command =
        Command::new(if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? });
    command.env(ROLE_VARIABLE, role);
    Ok(command)
}

pub(super) fn serve(checks: &[Check]) -> Result<(), Box<dyn Error>> {
    let (mut context, requests) = listen()?;
    let mut sent = HashSet::new();
    while let Request::Check(name) = serde_json::from_str(&requests.recv()?)? {
        let check = checks.iter().find(|check| check.name == name).ok_or("it was asked for a check that it lacks")?;
        let checked = check.run(&mut context).and_then(|outcome| describe(check, &outcome, &mut sent));
        reply(&checked.unwrap_or_else(|error| Checked {
            record: Record::unfinished(&check.name, check.claim, Status::Error, error.to_string()),
            pictures: Gallery::new(),
        }))?;
    }
    reply(&context.count_and_close())
}

fn describe(check: &Check, outcome: &Outcome, sent: &mut HashSet<String>) -> crate::Result<Checked> {
    let mut unsent = Vec::new();
    let record = Record::new(&check.name, check.claim, outcome, |hash, picture| {
        if sent.insert(hash.to_owned()) {
            unsent.push((hash.to_owned(), picture));
        }
    });
    let encoded = unsent.into_iter().map(|(hash, picture)| Ok((hash, dapple_pages::png_data_uri(&picture.to_png()?))));
    Ok(Checked { record, pictures: encoded.collect::<crate::Result<_>>()? })
}

/// Takes the briefing, and then the parent's lines. However the parent dies, that closes the pipe and ends the child.
fn listen() -> Result<(Context, Receiver<String>), Box<dyn Error>> {
    let (send, lines) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(send.send(line)));
        // A plain exit runs the driver's handlers, which may wait for the very call that has hung.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
        process::exit(1)
    })?;
    Ok((serde_json::from_str::<Briefing>(&lines.recv()?)?.into_context()?, lines))
}

fn reply(answer: &impl Serialize) -> Result<(), Box<dyn Error>> {
    let (line, mut out) = (format!("{REPLY_MARK}{}\n", serde_json::to_string(answer)?), io::stdout().lock());
    Ok(out.write_all(line.as_bytes()).and_then(|()| out.flush())?)
}
