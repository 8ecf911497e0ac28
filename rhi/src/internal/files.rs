//! Files that are written whole or not at all. It is here because the pipeline cache is the lowest code that writes
//! one.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::RwLock,
};

/// Held for reading while a temporary file exists. A program that is told to stop takes it for writing first, and so
/// leaves none behind.
pub static WRITING_FILES: RwLock<()> = RwLock::new(());

/// Writes a user's file, so that a failure leaves no partial file and any earlier one whole. The earlier one's
/// permissions are kept, a symbolic link is followed, and a pipe or a device is written to directly.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    replace(&path, |file| {
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    })
}

/// Has `write` fill a temporary file beside `path`, and renames that over it.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let _writing = WRITING_FILES.read();
    // Unlike `tempfile_in`, this gives the permissions of any new file, and errors that lack the temporary name.
    let mut file = tempfile::Builder::new().prefix(".dapple").make_in(folder, |name| File::create_new(name))?;
    write(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
