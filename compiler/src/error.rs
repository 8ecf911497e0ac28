//! Why a model was refused.

use std::fmt::{self, Display};

/// A refusal. It displays as one message with the file, the place, the offending value and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

/// The broad reason for an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing or cannot be read.
    Unreadable,
    /// The file is not glTF or an artifact, is cut short or damaged, or breaks a rule that has no sensible repair.
    Malformed,
    /// The file needs a version, extension or image format that Dapple lacks.
    Unsupported,
    /// A URI points where the importer may not go.
    ForbiddenUri,
    /// A size or count is past one of the [`limits`](crate::limits).
    TooLarge,
    /// Contents, a primitive or a material break a rule of artifacts.
    Invalid,
    /// The file breaks a rule of the bounded [`Profile`](crate::Profile) that was asked for.
    OutsideProfile,
    /// The model cannot fit in the device memory that the import was told of.
    OverBudget,
    /// An artifact's file cannot be written.
    Unwritable,
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    file: String,
    place: String,
    problem: String,
    remedy: String,
}

impl Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in [&self.file, &self.place].into_iter().filter(|prefix| !prefix.is_empty()) {
            write!(f, "{prefix}: ")?;
        }
        write!(f, "{}; {}", self.problem, self.remedy)
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, place: impl Display, problem: impl Display, remedy: impl Display) -> Self {
        let place = place.to_string();
        let problem = problem.to_string();
        let remedy = remedy.to_string();
        Self(Box::new(Details { kind, file: String::new(), place, problem, remedy }))
    }

    pub(crate) fn in_file(mut self, file: impl Display) -> Self {
        self.0.file = file.to_string();
        self
    }

    /// The broad reason.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The model's path or name; empty for contents made in memory.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The JSON path, or the artifact's field; empty if the file as a whole is at fault.
    pub fn place(&self) -> &str {
        &self.0.place
    }

    /// What is wrong, with the offending value.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.0.remedy
    }
}
