//! A failure as `--json` gives it: a kind that scripts can rely on, the message, and where the fault lies.

use std::path::Path;

use clap::error::{ContextKind, ContextValue};
use dapple::{compiler::ErrorKind, rhi};
use dapple_acceptance::RunError;
use serde::{Deserialize, Serialize};

use crate::{child::Ending, failure::Failure};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FailureReport {
    pub kind: Kind,
    pub message: String,
    /// The file or folder at fault, as it was given.
    pub file: Option<String>,
    /// The JSON path within that file, or the flag.
    pub place: Option<String>,
}

/// These names are promised in `docs/cli.md`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Usage,
    Unreadable,
    Malformed,
    Unsupported,
    ForbiddenUri,
    TooLarge,
    Invalid,
    OutsideProfile,
    NotInModel,
    AlreadyCompiled,
    Environment,
    Shaders,
    EarlierReport,
    Unwritable,
    OverBudget,
    OutOfMemory,
    TimedOut,
    ChildFailed,
    NoDevice,
    SoftwareDevice,
    NoDisplay,
    DeviceLost,
    Validation,
    Device,
    Slower,
    NotComparable,
    ChecksFailed,
    Interrupted,
    Internal,
}

/// A report that has no message yet.
impl From<Kind> for FailureReport {
    fn from(kind: Kind) -> Self {
        Self { kind, message: String::new(), file: None, place: None }
    }
}

impl Kind {
    pub fn saying(self, message: impl Into<String>) -> FailureReport {
        FailureReport { message: message.into(), ..self.into() }
    }

    fn in_file(self, file: impl AsRef<Path>) -> FailureReport {
        FailureReport { file: Some(file.as_ref().display().to_string()).filter(|it| !it.is_empty()), ..self.into() }
    }
}

impl FailureReport {
    fn at(self, place: &str) -> Self {
        Self { place: Some(place.to_owned()).filter(|it| !it.is_empty()), ..self }
    }
}

impl From<&Failure> for FailureReport {
    fn from(failure: &Failure) -> Self {
        let located = match failure {
            Failure::Usage(message) => FailureReport::from(Kind::Usage).at(first_flag(message)),
            Failure::Renderer(error) => of_renderer(error),
            Failure::Placing { model, source } => Self { file: Some(model.clone()), ..of_renderer(source) },
            Failure::NotInModel { models, wanted, .. } => Kind::NotInModel.in_file(models).at(wanted),
            Failure::NoEnvironment => FailureReport::from(Kind::Environment).at("--background"),
            Failure::Unreadable { model, .. } => Kind::Unreadable.in_file(model),
            Failure::AlreadyCompiled { model, flag, .. } => Kind::AlreadyCompiled.in_file(model).at(first_flag(flag)),
            Failure::Child { model, .. } => Kind::ChildFailed.in_file(model),
            Failure::Unfinished { model, ending } => match ending {
                Ending::OutOfMemory(_) => Kind::OutOfMemory.in_file(model).at("--max-memory"),
                Ending::OutOfTime(_) => Kind::TimedOut.in_file(model).at("--timeout"),
                _ => Kind::ChildFailed.in_file(model),
            },
            Failure::Relayed(report) => (**report).clone(),
            Failure::Unwritable { path, .. } => Kind::Unwritable.in_file(path),
            Failure::Print(_) => Kind::Unwritable.into(),
            Failure::Folder(error) => Kind::Unwritable.in_file(error.path()),
            Failure::SoftwareDevice(_) | Failure::SoftwareAtlas(_) => Kind::SoftwareDevice.into(),
            Failure::NoDisplay(_) => Kind::NoDisplay.into(),
            Failure::EarlierBench { path, .. } => Kind::EarlierReport.in_file(path),
            Failure::Regression { earlier, .. } => Kind::Slower.in_file(earlier),
            Failure::NotComparable { earlier, .. } => Kind::NotComparable.in_file(earlier),
            Failure::Soak(_) => Kind::ChecksFailed.into(),
            Failure::Rejected(page) | Failure::AtlasChecks { page, .. } => Kind::ChecksFailed.in_file(page),
            Failure::Bundle { folder, .. } | Failure::ShaderSources { folder, .. } => Kind::Shaders.in_file(folder),
            Failure::Acceptance(error) => of_acceptance(error),
            Failure::Atlas(dapple_atlas::Error::NoSuchFocus { model, wanted, .. }) => {
                Kind::NotInModel.in_file(model).at(&format!("node {wanted:?}"))
            }
            Failure::Atlas(_) => Kind::Internal.into(),
        };
        Self { message: format!("{failure}{}", failure.hint()), ..located }
    }
}

impl From<&clap::Error> for FailureReport {
    fn from(error: &clap::Error) -> Self {
        let argument = match error.get(ContextKind::InvalidArg) {
            Some(ContextValue::String(argument)) => Some(argument),
            Some(ContextValue::Strings(arguments)) => arguments.first(),
            _ => None,
        };
        // The usage and tips that follow the first paragraph are for a person.
        let text = error.to_string();
        let paragraph = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let message = paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        Kind::Usage.saying(message).at(argument.and_then(|it| it.split(' ').next()).unwrap_or_default())
    }
}

fn of_renderer(error: &dapple::Error) -> FailureReport {
    use dapple::Error;
    match error {
        Error::Model(error) => of_model(error.kind()).in_file(error.file()).at(error.place()),
        Error::Device(error) => of_device(error).into(),
        Error::Lost { .. } | Error::RequestLost => Kind::DeviceLost.into(),
        Error::Shaders(_) | Error::Material(_) => Kind::Shaders.into(),
        Error::Invalid(_) => Kind::Invalid.into(),
        Error::Limit { .. } => Kind::TooLarge.into(),
        Error::EnvironmentOverBudget { path, .. } => Kind::OverBudget.in_file(path),
        Error::Environment { path, .. } => Kind::Environment.in_file(path),
        Error::Write { path, .. } => Kind::Unwritable.in_file(path),
        _ => Kind::Internal.into(),
    }
}

fn of_model(kind: ErrorKind) -> Kind {
    match kind {
        ErrorKind::Unreadable => Kind::Unreadable,
        ErrorKind::Malformed => Kind::Malformed,
        ErrorKind::Unsupported => Kind::Unsupported,
        ErrorKind::ForbiddenUri => Kind::ForbiddenUri,
        ErrorKind::Unwritable => Kind::Unwritable,
        ErrorKind::TooLarge => Kind::TooLarge,
        ErrorKind::OverBudget => Kind::OverBudget,
        ErrorKind::OutsideProfile => Kind::OutsideProfile,
        _ => Kind::Invalid,
    }
}

fn of_device(error: &rhi::Error) -> Kind {
    match error {
        _ if error.is_no_device() => Kind::NoDevice,
        rhi::Error::OverBudget { .. } => Kind::OverBudget,
        rhi::Error::OutOfMemory { .. } => Kind::OutOfMemory,
        rhi::Error::DeviceLost { .. } => Kind::DeviceLost,
        rhi::Error::Validation { .. } | rhi::Error::ValidationUnavailable => Kind::Validation,
        _ => Kind::Device,
    }
}

fn of_acceptance(error: &RunError) -> FailureReport {
    match error {
        RunError::Renderer(error) => of_renderer(error),
        RunError::SoftwareDevice(_) => Kind::SoftwareDevice.into(),
        RunError::NoMatch(_) => FailureReport::from(Kind::Usage).at("--filter"),
        RunError::EmptyShard { .. } => FailureReport::from(Kind::Usage).at("--shard"),
        RunError::BadReport { path, .. } => Kind::EarlierReport.in_file(path),
        _ => Kind::Internal.into(),
    }
}

/// A message about wrong usage names the flag at fault before any other.
fn first_flag(message: &str) -> &str {
    let flag = message.split(' ').find(|word| word.starts_with('-')).unwrap_or_default();
    flag.trim_end_matches(|it: char| !it.is_alphanumeric())
}
