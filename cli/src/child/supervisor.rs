//! The parent's side.

use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
};

use super::{Caps, Ending, STEP_MARK, SUBCOMMAND, memory};
use crate::{
    console,
    failure::{Failure, Result},
    progress::Progress,
    source::Source,
};

/// Enough for any refusal.
const LAST_WORDS_BYTES: usize = 1 << 16;

/// Runs this process's own arguments in a child. What that writes to `out` is not yet to be trusted.
pub fn supervise(model: &Source, caps: Caps, progress: &Progress, out: &File) -> Result<()> {
    if !memory::ENFORCED {
        console::warn("--max-memory is not enforced on this system");
    }
    let outcome = spawn(out).and_then(|mut child| watch(&mut child, caps, progress));
    (outcome.map_err(|source| Failure::Child { model: model.to_string(), source })?)
        .map_err(|ending| ending.into_failure(model))
}

/// Standard input is left to the child, since the model may be there.
fn spawn(out: &File) -> io::Result<Child> {
    Command::new(env::current_exe()?)
        .arg(SUBCOMMAND)
        .args(env::args_os().skip(2))
        // A backtrace takes memory, just when there is none.
        .env("RUST_BACKTRACE", "0")
        .stdout(out.try_clone()?)
        .stderr(Stdio::piped())
        .spawn()
}

fn watch(child: &mut Child, caps: Caps, progress: &Progress) -> io::Result<Result<(), Ending>> {
    let err = child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    thread::scope(|scope| {
        let (send, said) = mpsc::channel();
        let listening = thread::Builder::new().spawn_scoped(scope, move || drop(send.send(listen(err, progress))));
        // The child's standard error ends only when the child does.
        let last_words = said.recv_timeout(caps.timeout).ok();
        if last_words.is_none() {
            child.kill()?;
        }
        let status = child.wait()?;
        listening?;
        Ok(match last_words {
            None => Err(Ending::OutOfTime(caps.timeout)),
            Some(_) if status.success() => Ok(()),
            Some(last_words) => Err(Ending::of(status, last_words.trim(), caps)),
        })
    })
}

/// Shows the child's steps, and gives whatever else it said.
fn listen(err: impl Read, progress: &Progress) -> String {
    let mut last_words = String::new();
    for line in BufReader::new(err).split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        // The runtime writes its messages in pieces, so a step can land in the middle of one.
        let (words, end) = match line.split_once(STEP_MARK) {
            Some((words, step)) => {
                progress.set(step.into());
                (words, "")
            }
            None => (&*line, "\n"),
        };
        if last_words.len() < LAST_WORDS_BYTES {
            last_words.extend([words, end]);
        }
    }
    last_words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_words_are_whole_whatever_steps_interrupt_them() {
        let said = format!("{STEP_MARK}images\nmemory allocation {STEP_MARK}meshes\nof 9 bytes failed\n");
        assert_eq!(listen(said.as_bytes(), &Progress::start("")), "memory allocation of 9 bytes failed\n");
    }
}
