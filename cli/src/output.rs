//! The files that commands write. They are checked first, so that no slow work is lost to a mistyped name.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use dapple::{LinearPicture, Picture, Renderer, ViewId, rhi::internal::write_atomically};

use crate::{
    failure::{Failure, Result},
    interrupt::uninterrupted,
};

const FRAME_MARK: &str = "{frame}";

/// Where a picture goes, or each picture of a sequence.
#[derive(Clone)]
pub struct PictureFile {
    pub path: PathBuf,
    linear: bool,
}

/// A picture that has been read back and is not yet written.
pub struct Capture {
    pub path: PathBuf,
    pixels: Pixels,
}

enum Pixels {
    Display(Picture),
    Linear(LinearPicture),
}

impl PictureFile {
    pub fn parse(path: PathBuf) -> Result<Self, &'static str> {
        let linear = has_extension(&path, "exr");
        if linear || has_extension(&path, "png") {
            Ok(Self { path, linear })
        } else {
            Err("it must end in .png or .exr")
        }
    }

    pub fn is_tone_mapped(&self) -> bool {
        !self.linear
    }

    pub fn is_sequence(&self) -> bool {
        self.path.to_str().is_some_and(|path| path.contains(FRAME_MARK))
    }

    /// The width is fixed, not fitted to the range, so that the parts of a split range agree on names.
    pub fn of_frame(&self, frame: u32) -> Self {
        let numbered = self.path.to_str().map(|path| path.replace(FRAME_MARK, &format!("{frame:04}")));
        Self { path: numbered.map_or_else(|| self.path.clone(), PathBuf::from), linear: self.linear }
    }

    /// Reads a view's last picture.
    pub fn capture(self, renderer: &mut Renderer, view: ViewId) -> Result<Capture> {
        let pixels = match self.linear {
            true => Pixels::Linear(renderer.read_linear(view)?),
            false => Pixels::Display(renderer.read_picture(view)?),
        };
        // Any validation message must fail the command before a file is replaced.
        renderer.wait()?;
        Ok(Capture { path: self.path, pixels })
    }
}

impl Capture {
    pub fn save(&self) -> Result<()> {
        Ok(match &self.pixels {
            Pixels::Display(picture) => picture.save(&self.path),
            Pixels::Linear(picture) => picture.save(&self.path),
        }?)
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Writes a file whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes).map_err(|error| Failure::Unwritable { path: path.into(), problem: error.to_string() })
}

/// Finds out whether a file could be written, and leaves no trace.
pub fn check_writable(path: &Path) -> Result<()> {
    let refuse = |problem: String| Err(Failure::Unwritable { path: path.into(), problem });
    match path.metadata() {
        Ok(found) if found.is_dir() => return refuse("it is a folder; name a file".into()),
        // A pipe or a device is written in place, and needs nothing of its folder.
        Ok(found) if !found.is_file() => return Ok(()),
        _ => {}
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match uninterrupted(|| tempfile::tempfile_in(folder)).map_err(|error| error.kind()) {
        Ok(_) => Ok(()),
        Err(ErrorKind::NotFound) => refuse(format!("there is no folder {}; create it first", folder.display())),
        Err(kind) => refuse(format!("no file can be made in {} ({kind}); choose another folder", folder.display())),
    }
}
