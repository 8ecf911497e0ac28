//! A size-capped folder of checksummed files. It needs no lock: a file appears whole, by a rename, or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Once, RwLock};
use std::time::SystemTime;

use crate::import::digest;
use crate::paging::Draft;
use crate::{Identity, PageSource};

const EXTENSION: &str = "dapple-cache";
const CHECKSUM_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub cap: u64,
    /// Held for reading while the folder is written.
    pub writing: Option<&'static RwLock<()>>,
}

impl Store {
    /// What was written under `key`, unless it has been damaged since.
    pub fn read(&self, key: Identity) -> Option<Vec<u8>> {
        let path = self.path(key);
        let metadata = fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= self.cap)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(metadata.len()).ok()?).ok()?;
        File::open(&path).ok()?.take(metadata.len()).read_to_end(&mut bytes).ok()?;
        let (payload, stated) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
        if checksum(key, payload) != *stated {
            return None;
        }
        bytes.truncate(payload.len());
        mark_as_used(&path);
        Some(bytes)
    }

    /// The artifact's file that was written under `key`. Its checksum covers only its identity: it has hashes of its own.
    pub fn open(&self, key: Identity) -> Option<Entry> {
        let path = self.path(key);
        let metadata = fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= self.cap)?;
        let file = File::open(&path).ok()?;
        let length = metadata.len().checked_sub(CHECKSUM_BYTES as u64)?;
        let mut stated = [0; CHECKSUM_BYTES];
        file.read_at(length, &mut stated).ok()?;
        if checksum_of_artifact(key, &file, length).ok()? != stated {
            return None;
        }
        mark_as_used(&path);
        Some(Entry { file, length, path, removal: Once::new() })
    }

    /// An empty file in the folder, for an artifact.
    pub fn draft(&self) -> io::Result<Draft> {
        fs::create_dir_all(&self.folder)?;
        Draft::within(&self.folder)
    }

    /// Reads a finished draft that is about to be written under `key`.
    pub fn entry(&self, key: Identity, draft: &File) -> io::Result<Entry> {
        Ok(Entry { file: draft.try_clone()?, length: draft.length()?, path: self.path(key), removal: Once::new() })
    }

    /// Writes an artifact and the list that leads to it, or neither if they could never fit together.
    pub fn write(&self, (key, draft): (Identity, &Draft), list: (Identity, &[u8])) -> io::Result<()> {
        let _writing = self.writing.map(RwLock::read);
        let mut file = draft.file();
        let length = file.seek(SeekFrom::End(0))?;
        if length + (list.1.len() + 2 * CHECKSUM_BYTES) as u64 > self.cap {
            return Ok(());
        }
        let checksum = checksum_of_artifact(key, file, length)?;
        // On Windows, that read moved the position.
        file.seek(SeekFrom::End(0))?;
        file.write_all(&checksum)?;
        draft.publish(&self.path(key))?;
        mark_as_used(&self.path(key));
        self.write_one(list.0, list.1)?;
        self.evict()
    }

    /// Nothing is synced: what a crash tears fails its checksum, and is rebuilt.
    fn write_one(&self, key: Identity, payload: &[u8]) -> io::Result<()> {
        // It has the extension too, so that one left by a killed process is evicted in its turn.
        let suffix = format!(".{EXTENSION}");
        // `make_in` gives the permissions of any new file, which a cache shared between users needs.
        let mut file = tempfile::Builder::new().suffix(&suffix).make_in(&self.folder, |name| File::create_new(name))?;
        file.write_all(payload)?;
        file.write_all(&checksum(key, payload))?;
        // The clock that marks uses is finer than the one that the file system stamps writes with.
        let _ = file.as_file().set_modified(SystemTime::now());
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Removes only the cache's own files. Another process may be removing the same ones.
    fn evict(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let mut files: Vec<_> = ours
            .filter_map(|path| {
                let metadata = fs::metadata(&path).ok()?;
                Some((metadata.modified().ok()?, metadata.len(), path))
            })
            .collect();
        files.sort();
        let mut total = 0u64;
        for (_, length, path) in files.into_iter().rev() {
            total = total.saturating_add(length);
            if total > self.cap {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn path(&self, key: Identity) -> PathBuf {
        self.folder.join(format!("{key}.{EXTENSION}"))
    }
}

/// An artifact's file in the cache, without the checksum that follows it.
pub struct Entry {
    file: File,
    length: u64,
    path: PathBuf,
    /// Later, the name may be that of a sound entry.
    removal: Once,
}

impl PageSource for Entry {
    fn length(&self) -> io::Result<u64> {
        Ok(self.length)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_at(offset, buffer)
    }

    fn note_damage(&self) {
        self.removal.call_once(|| drop(fs::remove_file(&self.path)));
    }
}

/// A read-only cache still serves.
fn mark_as_used(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

fn checksum_of_artifact(key: Identity, file: &File, length: u64) -> io::Result<[u8; CHECKSUM_BYTES]> {
    let mut identity = [0; size_of::<Identity>()];
    file.read_at(length.saturating_sub(identity.len() as u64), &mut identity)?;
    Ok(checksum(key, &identity))
}

/// Covers the key, so that a sound file under the wrong name is damaged too.
fn checksum(key: Identity, payload: &[u8]) -> [u8; CHECKSUM_BYTES] {
    Identity::of([key.0, digest(payload).0].as_flattened()).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_never_sees_a_half_written_entry() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into(), cap: u64::MAX, writing: None };
        let key = Identity::of(b"key");
        let payload = vec![7; 1 << 16];
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..50 {
                        store.write_one(key, &payload).unwrap();
                        assert!(store.read(key).is_some_and(|read| read == payload));
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
