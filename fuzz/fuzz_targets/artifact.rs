//! Any bytes are an artifact or a refusal, and an artifact saves as the bytes that it was opened from. Any page is read
//! or refused, also from a source that is slow, fails or runs short.

#![no_main]

use std::io;
use std::sync::atomic::{AtomicU32, Ordering};

use dapple_compiler::{Artifact, NodeTransform, PageSource};
use sha2::{Digest, Sha256};

const HASH: usize = 32;
const FIRST_PAGE: usize = 80;
/// A stored page's code, offset and length, which its hash follows.
const PLACE: usize = 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Artifact::from_bytes("as given", bytes);
    // The hash that was given is of no other use.
    let failing = bytes.last().map_or(0, |&last| last.into());
    let bytes = rehashed(bytes);
    let loaded = Artifact::from_bytes("rehashed", &bytes);
    let Ok(artifact) = Artifact::open_from("rehashed", bytes.clone()) else { return assert!(loaded.is_err()) };
    assert!(artifact.to_bytes() == bytes);
    for channel in artifact.animations.iter().flat_map(|clip| &clip.channels) {
        channel.apply(0.5, &mut NodeTransform::default());
    }
    let pages: Vec<_> = artifact.page_ids().into_iter().map(|id| (id, artifact.read_page(id).ok())).collect();
    assert!(artifact.verify().is_err() || pages.iter().all(|(_, page)| page.is_some()));
    assert_eq!(artifact.whole().is_ok(), loaded.is_ok());

    let Ok(faulty) = Artifact::open_from("faulty", Faulty { bytes, failing, reads: AtomicU32::new(0) }) else { return };
    for (id, page) in pages {
        assert!(faulty.read_page(id).ok().is_none_or(|found| Some(found) == page));
    }
    let _ = faulty.whole();
    assert!(Artifact::open_from("copy", faulty.to_bytes()).is_ok());
});

/// One read in every eight goes wrong, in a way that `failing` chooses.
struct Faulty {
    bytes: Vec<u8>,
    failing: u32,
    reads: AtomicU32,
}

impl PageSource for Faulty {
    fn length(&self) -> io::Result<u64> {
        self.bytes.length()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if self.reads.fetch_add(1, Ordering::Relaxed) % 8 != self.failing % 8 {
            return self.bytes.read_at(offset, buffer);
        }
        let half = buffer.len() / 2;
        match self.failing / 8 % 4 {
            0 => Err(io::ErrorKind::TimedOut.into()),
            1 => Err(io::ErrorKind::UnexpectedEof.into()),
            2 => self.bytes.read_at(offset, &mut buffer[..half]),
            _ => {
                std::thread::sleep(std::time::Duration::from_micros(50));
                self.bytes.read_at(offset, buffer)
            }
        }
    }
}

/// Corrects the length and the hashes, so that an edit reaches the records and the validators.
fn rehashed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes[..bytes.len().saturating_sub(HASH)].to_vec();
    if let Some(length) = file.get_mut(16..24) {
        length.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    }
    if file.get(8) == Some(&6) {
        rehash_paged(&mut file);
    }
    file.extend(Sha256::digest(&file));
    file
}

/// Stored pages follow one another, so each one's record is the one that names the offset where the last one ended.
fn rehash_paged(file: &mut [u8]) -> Option<()> {
    let page_bytes = usize::try_from(u64::from_le_bytes(*file.get(48..)?.first_chunk()?)).ok()?;
    let (start, rest) = file.split_at_mut_checked(FIRST_PAGE.checked_add(page_bytes)?)?;
    start[64..72].copy_from_slice(&((FIRST_PAGE + page_bytes) as u64).to_le_bytes());
    start[72..80].copy_from_slice(&(rest.len() as u64).to_le_bytes());
    let (resident, hash) = rest.split_last_chunk_mut::<HASH>()?;
    let mut next = FIRST_PAGE;
    // Twice, since primitives' pages come after images', and their records before.
    let places = (0..resident.len().saturating_sub(PLACE + HASH - 1)).step_by(4);
    for at in places.clone().chain(places) {
        let (place, hash) = resident[at..at + PLACE + HASH].split_at_mut(PLACE);
        let length = u32::from_le_bytes(*place.last_chunk()?) as usize;
        if place[..4] == 1u32.to_le_bytes()
            && place[4..12] == (next as u64).to_le_bytes()
            && let Some(page) = start[next..].get(..length).filter(|page| !page.is_empty())
        {
            hash.copy_from_slice(blake3::hash(page).as_bytes());
            next += length;
        }
    }
    *hash = blake3::Hasher::new().update(&start[..FIRST_PAGE]).update(resident).finalize().into();
    Some(())
}
