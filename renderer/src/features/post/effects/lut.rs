//! Colour look-up tables.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::cube;
use crate::glam::{UVec3, Vec3};

/// More than the text of the largest cube, so that a wrong file is refused before it is read whole.
const MOST_FILE_BYTES: u64 = 1 << 30;
/// Far beyond any colour, and small enough that differences of entries are finite.
pub(super) const LARGEST_NUMBER: f32 = 1e30;

/// A colour look-up table: a cube, a curve for each channel, or curves and then a cube. Clones share it.
#[derive(Clone, PartialEq)]
pub struct Lut(Arc<[Option<Table>; 2]>);

#[derive(Clone, PartialEq)]
pub(super) struct Table {
    /// Entries along each axis: at least 2.
    pub size: u32,
    /// The inputs of the first entry and of the last.
    pub domain: [Vec3; 2],
    pub entries: Vec<Vec3>,
}

/// A table was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LutError {
    /// Its file could not be read.
    #[error("cannot read {}: {source}", .path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// Its text is not a `.cube` file's.
    #[error("{name}:{line}: {problem}")]
    #[non_exhaustive]
    Syntax {
        /// The file, or the name that the text was given.
        name: String,
        /// From 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// Its size or entries are wrong, and the text says how.
    #[error("{0}")]
    Invalid(String),
}

impl Lut {
    /// The most entries along a cube's side.
    pub const MAX_SIZE: u32 = 256;

    /// A cube over inputs from 0 to 1, from `size`³ entries. Red changes fastest, then green.
    pub fn new(size: u32, entries: Vec<Vec3>) -> Result<Self, LutError> {
        let wanted = Self::entry_count(size)?;
        let given = entries.len();
        if given != wanted as usize {
            return Err(LutError::Invalid(format!("a cube of size {size} has {wanted} entries, not {given}")));
        }
        if let Some(index) = entries.iter().position(|entry| !entry.abs().cmple(Vec3::splat(LARGEST_NUMBER)).all()) {
            return Err(LutError::Invalid(format!("entry {index} is {}, which is not a colour", entries[index])));
        }
        Ok(Self::of(None, Some(Table { size, domain: [Vec3::ZERO, Vec3::ONE], entries })))
    }

    /// The same, from what each input should become.
    pub fn from_fn(size: u32, grade: impl FnMut(Vec3) -> Vec3) -> Result<Self, LutError> {
        let input = |index| (UVec3::new(index, index / size, index / size / size) % size).as_vec3() / (size - 1) as f32;
        Self::new(size, (0..Self::entry_count(size)?).map(input).map(grade).collect())
    }

    /// Reads a `.cube` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LutError> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| match file.metadata()?.len() {
            0..=MOST_FILE_BYTES => file.take(MOST_FILE_BYTES).read_to_end(&mut bytes),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        });
        read.map_err(|source| LutError::Read { path: path.into(), source })?;
        Self::from_cube(&path.display().to_string(), &bytes)
    }

    /// Parses the bytes of a `.cube` file. `name` is for errors.
    pub fn from_cube(name: &str, bytes: &[u8]) -> Result<Self, LutError> {
        cube::parse(bytes).map_err(|(line, problem)| LutError::Syntax { name: name.into(), line, problem })
    }

    fn entry_count(size: u32) -> Result<u32, LutError> {
        match size {
            2..=Self::MAX_SIZE => Ok(size.pow(3)),
            _ => Err(LutError::Invalid(format!("a cube's size is from 2 to {}, not {size}", Self::MAX_SIZE))),
        }
    }

    pub(super) fn of(curves: Option<Table>, cube: Option<Table>) -> Self {
        Self(Arc::new([curves, cube]))
    }

    /// The curves, then the cube.
    pub(super) fn tables(&self) -> [Option<&Table>; 2] {
        self.0.each_ref().map(Option::as_ref)
    }

    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Lut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [curves, cube] = self.tables().map(|table| table.map(|table| table.size));
        f.debug_struct("Lut").field("curves", &curves).field("cube", &cube).finish()
    }
}
