//! A size-capped folder of checksummed files. It needs no lock: a file appears whole, by a rename, or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::RwLock;
use std::time::SystemTime;

use crate::Identity;
use crate::import::digest;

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
        // Marks it as used. A read-only cache still serves.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    /// Writes all of `files`, or none if they could never fit together.
    pub fn write(&self, files: &[(Identity, &[u8])]) -> io::Result<()> {
        let _writing = self.writing.map(RwLock::read);
        fs::create_dir_all(&self.folder)?;
        if files.iter().map(|(_, payload)| (payload.len() + CHECKSUM_BYTES) as u64).sum::<u64>() > self.cap {
            return Ok(());
        }
        files.iter().try_for_each(|&(key, payload)| self.write_one(key, payload))?;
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
                        store.write(&[(key, &payload)]).unwrap();
                        assert!(store.read(key).is_some_and(|read| read == payload));
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
