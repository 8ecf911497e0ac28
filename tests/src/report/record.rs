//! One check's result, as `report.json` holds it.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{Bitmap, Bound, Figure, Outcome, outcome::rounded};

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Every figure is within its bound.
    Passed,
    /// One is not.
    Failed,
    /// The device lacks what it needs. That is neither a pass nor a failure.
    NotRun,
    /// It could not run to its end, though it should have.
    Error,
    /// Its worker died.
    Crashed,
    /// Its worker took too long, and was stopped.
    TimedOut,
}

impl Status {
    /// Whether it keeps the device from being accepted.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::NotRun)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotRun => "not run",
            Self::Error => "could not run",
            Self::Crashed => "crashed",
            Self::TimedOut => "timed out",
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub name: String,
    pub claim: String,
    pub status: Status,
    /// Why it has no figures.
    pub reason: Option<String>,
    /// The end of what a lost worker printed.
    pub output: Option<String>,
    pub duration_ms: u64,
    pub figures: Vec<Measured>,
    pub hashes: BTreeMap<String, String>,
    pub comparisons: Vec<Compared>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Compared {
    pub name: String,
    pub picture: Picture,
    pub reference: Picture,
    pub difference: Picture,
    pub control: Option<Picture>,
    pub figures: Vec<Measured>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub width: u32,
    pub height: u32,
    pub sha256: String,
}

/// JSON has no infinity and no NaN, so a number that is not finite is `None` here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub name: String,
    pub value: Option<f64>,
    pub bound: Option<Limit>,
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    Exactly(Option<f64>),
    AtMost(Option<f64>),
    MoreThan(Option<f64>),
    Between(Option<f64>, Option<f64>),
}

pub(crate) fn group_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(group, _)| group)
}

impl Record {
    /// `keep` is given each picture, with its hash.
    pub fn new<'a>(name: &str, claim: &str, outcome: &'a Outcome, mut keep: impl FnMut(&str, &'a Bitmap)) -> Self {
        let mut picture = |bitmap: &'a Bitmap| {
            let sha256 = bitmap.sha256();
            keep(&sha256, bitmap);
            Picture { width: bitmap.width, height: bitmap.height, sha256 }
        };
        let comparisons = outcome.comparisons.iter().map(|it| Compared {
            name: it.name.clone(),
            picture: picture(&it.picture),
            reference: picture(&it.reference),
            difference: picture(&it.difference),
            control: it.control.as_ref().map(&mut picture),
            figures: it.figures.iter().map(Measured::from).collect(),
        });
        let status = match outcome.not_run {
            Some(_) => Status::NotRun,
            None if outcome.passed() => Status::Passed,
            None => Status::Failed,
        };
        Self {
            name: name.into(),
            claim: claim.into(),
            status,
            reason: outcome.not_run.clone(),
            output: None,
            duration_ms: 0,
            figures: outcome.figures.iter().map(Measured::from).collect(),
            hashes: outcome.hashes.clone(),
            comparisons: comparisons.collect(),
        }
    }

    pub fn unfinished(name: &str, claim: &str, status: Status, reason: String) -> Self {
        Self { status, reason: Some(reason), ..Self::new(name, claim, &Outcome::default(), |_, _| {}) }
    }

    /// Every figure, with its comparison's name before its own.
    pub fn all_figures(&self) -> impl Iterator<Item = (String, &Measured)> {
        let compared = self.comparisons.iter().flat_map(|it| it.figures.iter().map(move |figure| (&it.name, figure)));
        let compared = compared.map(|(comparison, figure)| (format!("{comparison}: {}", figure.name), figure));
        compared.chain(self.figures.iter().map(|figure| (figure.name.clone(), figure)))
    }

    /// The reason, and each figure that is out of bounds.
    pub fn problems(&self) -> Vec<String> {
        let broken = self.all_figures().filter(|(_, figure)| !figure.passed);
        self.reason.iter().cloned().chain(broken.map(|(name, figure)| format!("{name}: {figure}"))).collect()
    }
}

impl Compared {
    pub fn pictures(&self) -> impl Iterator<Item = (&'static str, &Picture)> {
        let always = [("picture", &self.picture), ("reference", &self.reference), ("difference", &self.difference)];
        always.into_iter().chain(self.control.iter().map(|control| ("control", control)))
    }
}

impl From<&Figure> for Measured {
    fn from(figure: &Figure) -> Self {
        let finite = |number: f64| number.is_finite().then_some(number);
        let bound = match figure.bound {
            Bound::None => None,
            Bound::Exactly(wanted) => Some(Limit::Exactly(finite(wanted))),
            Bound::AtMost(most) => Some(Limit::AtMost(finite(most))),
            Bound::MoreThan(floor) => Some(Limit::MoreThan(finite(floor))),
            Bound::Between(least, most) => Some(Limit::Between(finite(least), finite(most))),
        };
        Self { name: figure.name.clone(), value: finite(figure.value), bound, passed: figure.passed() }
    }
}

pub(crate) fn number_text(number: Option<f64>) -> String {
    number.map_or("not finite".into(), |number| rounded(number).to_string())
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |number: Option<f64>| number.unwrap_or(f64::NAN);
        let bound = match *self {
            Self::Exactly(wanted) => Bound::Exactly(number(wanted)),
            Self::AtMost(most) => Bound::AtMost(number(most)),
            Self::MoreThan(floor) => Bound::MoreThan(number(floor)),
            Self::Between(least, most) => Bound::Between(number(least), number(most)),
        };
        bound.fmt(f)
    }
}

/// The value and its bound.
impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&number_text(self.value))?;
        self.bound.iter().try_for_each(|bound| write!(f, " (must be {bound})"))
    }
}
