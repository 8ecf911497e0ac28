//! The parent's hold on one child. Nothing here waits on the child without a limit, since it may be stuck in a driver.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use serde::{Serialize, de::DeserializeOwned};

use super::protocol::{Briefing, REPLY_MARK};
use crate::Status;

const TAIL_BYTES: usize = 4096;
/// How long a child that is dying may take to be gone.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(2);

/// Dropping it kills the child.
pub(crate) struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
    tail: Arc<Tail>,
}

/// Why a child gave no reply. It has been killed, if it still lived.
#[derive(Debug)]
pub(crate) struct Ending {
    pub status: Status,
    pub reason: String,
    /// The end of what it printed since the last request.
    pub last_words: String,
}

#[derive(Default)]
struct Tail(Mutex<VecDeque<u8>>);

impl Tail {
    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, more: &[u8]) {
        let mut bytes = self.bytes();
        bytes.extend(more);
        let excess = bytes.len().saturating_sub(TAIL_BYTES);
        bytes.drain(..excess);
    }
}

impl Process {
    pub fn start(mut command: Command, briefing: &Briefing) -> io::Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let ((requests, to_send), (received, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        let mut process = Self { child, requests, replies, tail: Arc::default() };
        let Child { stdin, stdout, stderr, .. } = &mut process.child;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = (stdin.take(), stdout.take(), stderr.take()) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        thread::Builder::new().spawn(move || to_send.iter().try_for_each(|line| stdin.write_all(line.as_bytes())))?;
        let tail = Arc::clone(&process.tail);
        thread::Builder::new().spawn(move || sort_output(stdout, &received, &tail))?;
        let tail = Arc::clone(&process.tail);
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; TAIL_BYTES];
            while let Ok(count @ 1..) = stderr.read(&mut buffer) {
                tail.add(&buffer[..count]);
            }
        })?;
        process.send(briefing);
        Ok(process)
    }

    /// A line that cannot be sent shows as a reply that does not come.
    pub fn send(&self, message: &impl Serialize) {
        let _ = serde_json::to_string(message).map(|line| self.requests.send(line + "\n"));
    }

    pub fn reply<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<T, Ending> {
        match self.replies.recv_timeout(timeout).map(|line| serde_json::from_str(&line)) {
            Ok(Ok(reply)) => {
                self.tail.bytes().clear();
                Ok(reply)
            }
            Ok(Err(error)) => Err(self.end(Status::Crashed, format!("the worker's reply was garbled ({error})"))),
            Err(RecvTimeoutError::Timeout) => Err(self.hung(timeout)),
            Err(RecvTimeoutError::Disconnected) => {
                let status = self.wait(GRACE);
                Err(self.died(status))
            }
        }
    }

    /// Waits for a child that has given its last reply, since a driver can still crash as it is unloaded.
    pub fn finish(mut self, timeout: Duration) -> Result<(), Ending> {
        match self.wait(timeout) {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(self.died(Some(status))),
            None => Err(self.hung(timeout)),
        }
    }

    fn hung(&mut self, timeout: Duration) -> Ending {
        self.end(
            Status::TimedOut,
            format!("the worker had not finished after {} s, and was stopped", timeout.as_secs_f64()),
        )
    }

    fn died(&mut self, status: Option<ExitStatus>) -> Ending {
        let how = status.map_or("it closed its output".into(), |status| status.to_string());
        self.end(Status::Crashed, format!("the worker died ({how})"))
    }

    fn end(&mut self, status: Status, reason: String) -> Ending {
        self.kill();
        // Each reader lets go of the tail at the end of its pipe.
        poll(GRACE, || (Arc::strong_count(&self.tail) == 1).then_some(()));
        let last_words = String::from_utf8_lossy(self.tail.bytes().make_contiguous()).trim().to_owned();
        Ending { status, reason, last_words }
    }

    fn wait(&mut self, timeout: Duration) -> Option<ExitStatus> {
        poll(timeout, || self.child.try_wait().transpose())?.ok()
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        self.wait(GRACE);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Parts the replies from whatever else is printed.
fn sort_output(output: impl Read, replies: &Sender<String>, tail: &Tail) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match line.split_once(REPLY_MARK) {
            Some((_, reply)) => drop(replies.send(reply.into())),
            None => tail.add(format!("{line}\n").as_bytes()),
        }
    }
}

fn poll<T>(timeout: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match ask() {
            None if start.elapsed() < timeout => thread::sleep(POLL),
            answer => return answer,
        }
    }
}
