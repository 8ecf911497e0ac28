//! Copies into memory that only the device will read.
//!
//! An ordinary store first fetches its cache line, and pushes out another that the host wanted. A non-temporal store
//! does neither, which more than halves a large upload on a server's processor.

use std::ptr::NonNull;

/// Less than this is mostly in the cache from the last frame.
const LEAST_STREAMED_BYTES: usize = 256 << 10;

/// Writes `parts` end to end, leaving out any that would not fit.
///
/// # Safety
/// `to` must be valid for writes of `room` bytes, which no part overlaps.
pub(super) unsafe fn write_parts<'a>(to: NonNull<u8>, room: usize, parts: impl Iterator<Item = &'a [u8]>) {
    let mut at = 0;
    for part in parts {
        if part.len() <= room - at {
            // SAFETY: the part fits in what is left of the room, and `finish` follows.
            unsafe {
                let streamed = if room >= LEAST_STREAMED_BYTES { stream(to.add(at), part) } else { 0..0 };
                for rest in [0..streamed.start, streamed.end..part.len()] {
                    to.add(at + rest.start).copy_from(NonNull::from(&part[rest.clone()]).cast(), rest.len());
                }
            }
            at += part.len();
        }
    }
    finish();
}

#[cfg(not(target_arch = "x86_64"))]
use other::{finish, stream};
#[cfg(target_arch = "x86_64")]
use x86::{finish, stream};

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::{
        arch::x86_64::{_MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128},
        ops::Range,
        ptr::NonNull,
    };

    const STORE_BYTES: usize = 16;
    const LINE_BYTES: usize = 64;
    /// The processor's own prefetching stops at the end of each page.
    const AHEAD_BYTES: usize = 4096;

    /// Copies as much of `part` as whole, aligned stores can, and says which bytes those were.
    ///
    /// # Safety
    /// `to` must be valid for writes of the whole part, and [`finish`] must come before anything else uses it.
    pub unsafe fn stream(to: NonNull<u8>, part: &[u8]) -> Range<usize> {
        let start = to.align_offset(STORE_BYTES).min(part.len());
        let end = part.len() - (part.len() - start) % STORE_BYTES;
        for line in (start..end).step_by(LINE_BYTES) {
            // SAFETY: every x86-64 has SSE2, and a prefetch may name any address. Each load is within the part, and
            // each store is aligned and as far into `to`.
            unsafe {
                _mm_prefetch(part.as_ptr().wrapping_add(line + AHEAD_BYTES).cast(), _MM_HINT_T1);
                for at in (line..end.min(line + LINE_BYTES)).step_by(STORE_BYTES) {
                    _mm_stream_si128(to.add(at).as_ptr().cast(), _mm_loadu_si128(part.as_ptr().add(at).cast()));
                }
            }
        }
        start..end
    }

    /// Non-temporal stores are not ordered with later ones, such as a submit's.
    pub fn finish() {
        // SAFETY: every x86-64 has SSE.
        unsafe { _mm_sfence() }
    }
}

/// Arm's cores notice a run of whole lines, and stream it by themselves.
#[cfg(not(target_arch = "x86_64"))]
mod other {
    pub unsafe fn stream(_: std::ptr::NonNull<u8>, _: &[u8]) -> std::ops::Range<usize> {
        0..0
    }

    pub fn finish() {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_any_length_and_alignment_land_end_to_end_and_no_further() {
        let source: Vec<u8> = (0..LEAST_STREAMED_BYTES).map(|index| (index % 251) as u8).collect();
        let parts = || (0..200).map(|length| &source[length % 7..][..length]).chain([&source[..], &source[3..70_000]]);
        // The whole source does not fit after the others.
        let expected: Vec<u8> = parts().filter(|part| part.len() < source.len()).flatten().copied().collect();
        for start in 0..16 {
            let mut memory = vec![255; start + LEAST_STREAMED_BYTES];
            // SAFETY: there is that much room after `start`.
            unsafe { write_parts(NonNull::from(&mut memory[start..]).cast(), LEAST_STREAMED_BYTES, parts()) };
            assert!(memory[start..][..expected.len()] == expected);
            assert!(memory[..start].iter().chain(&memory[start + expected.len()..]).all(|&byte| byte == 255));
        }
    }
}
