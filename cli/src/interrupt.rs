//! Ending tidily on Ctrl-C, or when told to stop.
//!
//! The work may be blocked in a driver, so it is not asked to return. A thread of its own waits for any file that is
//! being written, lets no other be begun, removes the temporary folders, and ends the process by the same signal. Child
//! processes end by themselves when their pipes close.

use std::{
    ffi::c_int,
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use dapple::rhi::internal::WRITING_FILES;
use signal_hook::{consts::signal, low_level};

use crate::failure_report::{FailureReport, Kind};

#[cfg(unix)]
const SIGNALS: [c_int; 3] = [signal::SIGINT, signal::SIGTERM, signal::SIGHUP];
#[cfg(windows)]
const SIGNALS: [c_int; 3] = [signal::SIGINT, signal::SIGTERM, signal::SIGBREAK];

/// A handler may do little more than store a number, and Windows has no pipe to wake a thread with.
const POLL: Duration = Duration::from_millis(25);
/// Standard output may be a full pipe that nobody reads.
const TELLING_TIME: Duration = Duration::from_secs(1);

/// The signal that came, or zero.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// `tell` is given the report of an interruption. If the thread cannot be started, signals end the process at once.
pub fn watch(tell: fn(FailureReport)) {
    let watching = thread::Builder::new().spawn(move || {
        loop {
            match pending() {
                Some(signal) => end(signal, tell),
                None => thread::sleep(POLL),
            }
        }
    });
    for signal in SIGNALS.into_iter().filter(|&signal| watching.is_ok() && !is_ignored(signal)) {
        // It fails only for signals that cannot be caught.
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize);
    }
}

fn pending() -> Option<c_int> {
    Some(SIGNAL.load(Ordering::SeqCst) as c_int).filter(|&signal| signal != 0)
}

/// Never returns after a signal. Ctrl-C reaches child processes too, and their deaths must not pass for findings.
pub fn give_way() {
    while pending().is_some() {
        thread::park();
    }
}

/// Runs `write` to its end or not at all. It must not save through the library, which takes the same lock.
pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    give_way();
    let _writing = WRITING_FILES.read();
    write()
}

/// Waits for the files that are being written, and keeps any other from being begun, for good.
pub fn stop_writing() {
    std::mem::forget(WRITING_FILES.write());
}

/// A temporary folder that is removed when this is dropped, or on a signal.
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        uninterrupted(|| {
            let path = tempfile::tempdir()?.keep();
            folders().push(path.clone());
            Ok(Self(path))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        uninterrupted(|| {
            folders().retain(|folder| *folder != self.0);
            let _ = fs::remove_dir_all(&self.0);
        });
    }
}

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn end(signal: c_int, tell: fn(FailureReport)) -> ! {
    stop_writing();
    folders().iter().for_each(|folder| drop(fs::remove_dir_all(folder)));

    let (told, is_told) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        tell(Kind::Interrupted.saying(format!("stopped by {}", low_level::signal_name(signal).unwrap_or("a signal"))));
        drop(told);
    });
    let _ = is_told.recv_timeout(TELLING_TIME);
    die_by(signal)
}

/// A shell stops a script only if its command died of the signal, and not if it exited with a like status.
#[cfg(unix)]
fn die_by(signal: c_int) -> ! {
    // A container's first process is immune to a signal that it does not catch.
    if std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal)
}

#[cfg(windows)]
fn die_by(_: c_int) -> ! {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    low_level::exit(STATUS_CONTROL_C_EXIT as c_int)
}

/// `nohup` and a shell's background jobs start a program with signals ignored, and they must stay so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes the present one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Windows does not deliver what a process was started to ignore.
#[cfg(windows)]
fn is_ignored(_: c_int) -> bool {
    false
}
