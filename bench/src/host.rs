//! What the system says of this process. Only Linux says these.

use std::fs;

/// The most bytes that have been resident at once, so far.
pub(crate) fn peak_bytes() -> Option<u64> {
    Some(figure("/proc/self/status", "VmHWM:")? << 10)
}

/// All that has been read from files so far, whether or not the system had it cached.
pub(crate) fn read_bytes() -> Option<u64> {
    figure("/proc/self/io", "rchar:")
}

fn figure(file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
