//! The cap on this process's memory.

use std::io;

pub const ENFORCED: bool = cfg!(target_os = "linux");

/// Lets this process take `bytes` more than it has now.
///
/// The limit is on writable memory, not address space, of which malloc reserves 64 MiB for each thread. Stacks do
/// count, so threads that are started first leave the cap meaning the same on any number of cores.
#[cfg(target_os = "linux")]
pub fn cap(bytes: u64) -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let wanted = writable_bytes().unwrap_or(0).saturating_add(bytes);
    let inherited = getrlimit(Resource::Data);
    let current = Some(wanted.min(inherited.current.unwrap_or(u64::MAX)));
    setrlimit(Resource::Data, Rlimit { current, ..inherited })?;
    // Running out aborts, which must not leave a core file of that size behind.
    Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), ..getrlimit(Resource::Core) })?)
}

#[cfg(target_os = "linux")]
fn writable_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmData:"))?.split_whitespace().next()?;
    kib.parse::<u64>().ok()?.checked_mul(1024)
}

/// Other systems have no such limit, or do not apply it to mapped memory.
#[cfg(not(target_os = "linux"))]
pub fn cap(_bytes: u64) -> io::Result<()> {
    Ok(())
}
