//! A large file that appears whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use super::unwritable;
use crate::{Artifact, Error, ErrorKind};

/// A file that has no name while it is written, so that nothing is left however the process ends.
#[derive(Debug)]
pub struct Draft {
    file: File,
}

impl Draft {
    /// One that can be published in `folder`.
    pub fn within(folder: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(folder).map(|file| Self { file })
    }

    /// One in the system's temporary folder.
    pub fn anywhere() -> io::Result<Self> {
        tempfile::tempfile().map(|file| Self { file })
    }

    /// One that can be published as `path`.
    pub fn beside(path: &Path) -> io::Result<Self> {
        if is_special(path) {
            return Self::anywhere();
        }
        let path = resolve(path)?;
        Self::within(path.parent().unwrap_or(&path))
    }

    /// It is open for reading and writing.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Gives it a name. An earlier file's permissions are kept, a symbolic link is followed, and a pipe or a device is
    /// written to directly.
    pub fn publish(&self, path: &Path) -> io::Result<()> {
        if is_special(path) {
            return self.copy_to(&mut File::create(path)?);
        }
        let path = resolve(path)?;
        let folder = path.parent().unwrap_or(&path);
        // It has the same extension, so that a cache evicts one that a killed process left.
        let suffix = format!(".{}", path.extension().unwrap_or_default().display());
        let mut names = tempfile::Builder::new();
        names.prefix(".dapple").suffix(&suffix);
        let named = match names.make_in(folder, |name| self.link(name)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                // `make_in` gives the permissions of any new file.
                let mut copy = names.make_in(folder, |name| File::create_new(name))?;
                self.copy_to(copy.as_file_mut())?;
                copy.as_file().sync_all()?;
                copy.into_temp_path()
            }
        };
        if let Ok(earlier) = fs::metadata(&path) {
            fs::set_permissions(&named, earlier.permissions())?;
        }
        Ok(named.persist(path)?)
    }

    /// Has `write` make an artifact's file, opens it, and only then names it `path`.
    pub(crate) fn save(path: &Path, write: impl FnOnce(&File) -> Result<(), Error>) -> Result<Artifact, Error> {
        let draft = Self::beside(path).map_err(unwritable(path))?;
        let name_the_file = |error: Error| match error.kind() {
            ErrorKind::Unwritable => error.in_file(path.display()),
            _ => error,
        };
        write(&draft.file).map_err(name_the_file)?;
        let artifact = draft.open(&path.display().to_string())?;
        draft.file.sync_all().and_then(|()| draft.publish(path)).map_err(unwritable(path))?;
        Ok(artifact)
    }

    /// The artifact that was written to it. `name` is for messages.
    pub fn open(&self, name: &str) -> Result<Artifact, Error> {
        Artifact::open_from(name, self.file.try_clone().map_err(unwritable(Path::new(name)))?)
    }

    fn copy_to(&self, out: &mut File) -> io::Result<()> {
        let mut file = &self.file;
        file.rewind()?;
        io::copy(&mut file, out).map(drop)
    }

    #[cfg(target_os = "linux")]
    fn link(&self, name: &Path) -> io::Result<()> {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, linkat};

        Ok(linkat(CWD, format!("/proc/self/fd/{}", self.file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// Elsewhere a file without a name can never have one, and is copied.
    #[cfg(not(target_os = "linux"))]
    fn link(&self, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}
