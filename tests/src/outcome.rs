//! What a check found: pictures, and figures against bounds.

use std::{collections::BTreeMap, fmt};

use crate::{Bitmap, rule::Rule};

/// Everything that a check measured.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Pictures beside their references.
    pub comparisons: Vec<Comparison>,
    /// Figures that belong to no one picture.
    pub figures: Vec<Figure>,
    /// Why the check cannot be made on this device, if so. It has then neither passed nor failed.
    pub not_run: Option<String>,
    /// SHA-256 hashes, by what was hashed.
    pub(crate) hashes: BTreeMap<String, String>,
}

/// A picture, what it should be, and what it should not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Lower-case words joined by hyphens, distinct within a check.
    pub name: String,
    /// What the renderer drew.
    pub picture: Bitmap,
    /// What it should have drawn.
    pub reference: Bitmap,
    /// Black where they are equal, grey within the bound, yellow where more is allowed, red where it is not, and blue
    /// where the reference does not say.
    pub difference: Bitmap,
    /// The feature off or wrong. A check's further comparisons may rely on the control of its first.
    pub control: Option<Bitmap>,
    /// How far apart they are.
    pub figures: Vec<Figure>,
}

/// One measurement.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// What was measured.
    pub name: String,
    /// How much of it there was.
    pub value: f64,
    /// How much there may be.
    pub bound: Bound,
}

/// The values that pass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bound {
    /// Any: the figure is only reported.
    None,
    /// This one.
    Exactly(f64),
    /// This one and smaller ones.
    AtMost(f64),
    /// Larger ones.
    MoreThan(f64),
    /// These two and those between.
    Between(f64, f64),
}

impl Figure {
    pub(crate) fn new(name: impl Into<String>, value: f64, bound: Bound) -> Self {
        Self { name: name.into(), value, bound }
    }

    /// Whether the value is within its bound.
    pub fn passed(&self) -> bool {
        match self.bound {
            Bound::None => true,
            Bound::Exactly(wanted) => self.value == wanted,
            Bound::AtMost(most) => self.value <= most,
            Bound::MoreThan(floor) => self.value > floor,
            Bound::Between(least, most) => (least..=most).contains(&self.value),
        }
    }
}

impl Outcome {
    /// Whether something was measured, and every figure is within its bound.
    pub fn passed(&self) -> bool {
        let mut figures = self.comparisons.iter().flat_map(|it| &it.figures).chain(&self.figures).peekable();
        figures.peek().is_some() && figures.all(Figure::passed)
    }

    pub(crate) fn not_run(reason: String) -> Self {
        Self { not_run: Some(reason), ..Self::default() }
    }

    /// The outcome of a check that is one comparison.
    pub(crate) fn of(rule: Rule, picture: &Bitmap, reference: &Bitmap, control: &Bitmap) -> Self {
        let mut outcome = Self::default();
        outcome.compare("color", rule, picture, reference, Some(control));
        outcome
    }

    pub(crate) fn compare(
        &mut self,
        name: &str,
        rule: Rule,
        picture: &Bitmap,
        reference: &Bitmap,
        control: Option<&Bitmap>,
    ) {
        let (difference, mut figures) = rule.judge(picture, reference);
        figures.extend(control.map(|control| rule.judge_control(control, reference)));
        let (picture, reference, control) = (picture.clone(), reference.clone(), control.cloned());
        self.comparisons.push(Comparison { name: name.into(), picture, reference, difference, control, figures });
    }

    /// Takes in another's comparisons and figures, under a name.
    pub(crate) fn include(&mut self, name: &str, other: Self) {
        let comparisons = other.comparisons.into_iter();
        self.comparisons.extend(comparisons.map(|it| Comparison { name: format!("{name}-{}", it.name), ..it }));
        self.figures.extend(other.figures.into_iter().map(|it| Figure { name: format!("{name}: {}", it.name), ..it }));
    }

    pub(crate) fn measure(&mut self, name: impl Into<String>, value: impl Into<f64>, bound: Bound) {
        self.figures.push(Figure::new(name, value.into(), bound));
    }

    /// A fact, as a figure that is 1 when it is true.
    pub(crate) fn require(&mut self, fact: impl Into<String>, holds: bool) {
        self.measure(fact, u8::from(holds), Bound::Exactly(1.0));
    }
}

/// To four places, for people.
pub(crate) fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { (value * 1e4).round() / 1e4 }
}

/// As in `at most 144`; nothing for no bound.
impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::None => Ok(()),
            Self::Exactly(wanted) => write!(f, "exactly {}", rounded(wanted)),
            Self::AtMost(most) => write!(f, "at most {}", rounded(most)),
            Self::MoreThan(floor) => write!(f, "more than {}", rounded(floor)),
            Self::Between(least, most) => write!(f, "from {} to {}", rounded(least), rounded(most)),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", if self.passed() { "    " } else { "FAIL" }, self.name, rounded(self.value))?;
        if self.bound == Bound::None { Ok(()) } else { write!(f, " ({})", self.bound) }
    }
}

/// A line for each figure.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.not_run.iter().try_for_each(|reason| writeln!(f, "not run: {reason}"))?;
        self.figures.iter().try_for_each(|figure| writeln!(f, "{figure}"))?;
        self.hashes.iter().try_for_each(|(name, hash)| writeln!(f, "     SHA-256 of {name}: {hash}"))?;
        for comparison in &self.comparisons {
            writeln!(f, "{}:", comparison.name)?;
            comparison.figures.iter().try_for_each(|figure| writeln!(f, "{figure}"))?;
        }
        Ok(())
    }
}
