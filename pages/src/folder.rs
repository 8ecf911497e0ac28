//! The folder that a report goes into.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::Error;

/// A folder that takes a report's files all together or not at all. Its other files are never touched.
#[derive(Clone, Debug)]
pub struct OutputFolder {
    path: PathBuf,
}

impl OutputFolder {
    /// Finds out whether files of these `names` could be written, so that no slow work is lost to a mistyped path.
    /// The folder need not exist, and the check leaves no trace.
    pub fn check(path: impl Into<PathBuf>, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let folder = Self { path: path.into() };
        let (existing, _) = folder.existing_and_missing()?;
        tempfile::tempfile_in(existing).map_err(Error::unwritable(&folder.path))?;
        names.into_iter().try_for_each(|name| folder.check_name(name.as_ref()))?;
        Ok(folder)
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes each name's bytes, making the folder if it is missing, and gives the files' paths. After a failure the
    /// folder is as it was.
    ///
    /// Everything is on disk before any earlier file is replaced, so only a crash during the final renames can leave
    /// a mixture.
    pub fn write(
        &self,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Vec<PathBuf>, Error> {
        let (_, missing) = self.existing_and_missing()?;
        let written =
            fs::create_dir_all(&self.path).map_err(Error::unwritable(&self.path)).and_then(|()| self.fill(files));
        if written.is_err() {
            // This removes only empty folders.
            missing.iter().for_each(|made| drop(fs::remove_dir(made)));
        }
        written
    }

    fn fill(
        &self,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Vec<PathBuf>, Error> {
        // Inside the folder, since a rename cannot cross file systems.
        let scratch = || tempfile::Builder::new().prefix(".dapple-").tempdir_in(&self.path);
        let new = scratch().map_err(Error::unwritable(&self.path))?;
        let earlier = scratch().map_err(Error::unwritable(&self.path))?;
        let mut swaps = Vec::new();
        for (name, bytes) in files {
            let name = name.as_ref();
            self.check_name(name)?;
            let swap =
                Swap { new: new.path().join(name), place: self.path.join(name), earlier: earlier.path().join(name) };
            write_new(&swap.new, bytes.as_ref()).map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => Error::BadName(name.into()),
                _ => Error::unwritable(&swap.place)(error),
            })?;
            swaps.push(swap);
        }
        for (index, swap) in swaps.iter().enumerate() {
            if let Err(cause) = swap.apply() {
                let stuck = swaps[..=index].iter().filter(|swap| swap.undo().is_err()).count();
                return Err(match stuck {
                    0 => cause,
                    _ => Error::NotRestored { cause: Box::new(cause), kept_in: earlier.keep() },
                });
            }
        }
        Ok(swaps.into_iter().map(|swap| swap.place).collect())
    }

    /// The nearest folder that exists, and those below it that do not, deepest first.
    fn existing_and_missing(&self) -> Result<(&Path, Vec<&Path>), Error> {
        let mut missing = Vec::new();
        for ancestor in self.path.ancestors().filter(|ancestor| !ancestor.as_os_str().is_empty()) {
            if ancestor.is_dir() {
                return Ok((ancestor, missing));
            }
            match ancestor.symlink_metadata() {
                Ok(_) => return Err(Error::NotAFolder(ancestor.into())),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) => return Err(Error::unwritable(&self.path)(error)),
            }
            missing.push(ancestor);
        }
        Ok((Path::new("."), missing))
    }

    fn check_name(&self, name: &str) -> Result<(), Error> {
        if Path::new(name).file_name().is_none_or(|last| last != name) {
            return Err(Error::BadName(name.into()));
        }
        refuse_folder(&self.path.join(name))
    }
}

fn refuse_folder(place: &Path) -> Result<(), Error> {
    if place.is_dir() { Err(Error::FolderInTheWay(place.into())) } else { Ok(()) }
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// One file on its way into `place`, and where the one that it replaces waits until all are in.
struct Swap {
    new: PathBuf,
    place: PathBuf,
    earlier: PathBuf,
}

impl Swap {
    fn apply(&self) -> Result<(), Error> {
        // What is moved aside is deleted in the end, so it must never be someone's folder.
        refuse_folder(&self.place)?;
        match fs::rename(&self.place, &self.earlier) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => fs::rename(&self.new, &self.place),
        }
        .map_err(Error::unwritable(&self.place))
    }

    /// Takes back as much of `apply` as was done.
    fn undo(&self) -> io::Result<()> {
        if self.earlier.symlink_metadata().is_ok() {
            fs::rename(&self.earlier, &self.place)
        } else if self.new.exists() {
            Ok(())
        } else {
            fs::remove_file(&self.place)
        }
    }
}
