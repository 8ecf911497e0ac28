//! What a run measures of itself.

use serde::Serialize;

use crate::receipt::Mode;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Checks {
    pub repeat: Repeat,
    pub sky: SkyCheck,
    pub distinct: Distinct,
    /// Those of S00 that show the model.
    pub surface_pixels: u64,
    /// The most octaves by which a frame was coarsened, to fit its pages into the budget.
    pub page_coarsening: u32,
}

/// S00, drawn again after all twenty.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Repeat {
    pub identical: bool,
    pub sha256: String,
}

/// Of the pixels that show no surface both in S00 and in another mode.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct SkyCheck {
    /// `None` while there has been nothing to compare.
    equal: Option<bool>,
    /// The most in any mode.
    compared_pixels: u64,
    differing_modes: Vec<&'static str>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Distinct {
    all_differ: bool,
    /// Each set of modes that gave the same frame.
    equal_modes: Vec<Vec<&'static str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
    NotRun,
    /// Worth knowing, and no fault.
    Noted,
}

impl SkyCheck {
    pub fn compare(&mut self, id: &'static str, frames: [&[[u8; 4]]; 2], is_sky: impl Iterator<Item = bool>) {
        let pairs = || frames[0].iter().zip(frames[1]);
        let (compared, differs) = (pairs().zip(is_sky).filter(|&(_, sky)| sky))
            .fold((0, false), |(count, differs), ((ours, theirs), _)| (count + 1, differs || ours != theirs));
        self.compared_pixels = self.compared_pixels.max(compared);
        self.differing_modes.extend(differs.then_some(id));
        self.equal = (self.compared_pixels > 0).then_some(self.differing_modes.is_empty());
    }
}

impl Distinct {
    pub fn of(modes: &[Mode]) -> Self {
        let like = |mode: &Mode| modes.iter().filter(|it| it.sha256 == mode.sha256).map(|it| it.id).collect::<Vec<_>>();
        let sets = modes.iter().map(|mode| (mode.id, like(mode)));
        let equal_modes: Vec<_> = sets.filter(|(id, set)| set.len() > 1 && set[0] == *id).map(|(_, set)| set).collect();
        Self { all_differ: equal_modes.is_empty(), equal_modes }
    }
}

impl Checks {
    /// Each check, in words.
    pub fn findings(&self) -> Vec<(Verdict, String)> {
        let repeat = match self.repeat.identical {
            true => (Verdict::Passed, "S00, drawn again after all twenty, is byte-identical".into()),
            false => (Verdict::Failed, "S00, drawn again after all twenty, differs from its first capture".into()),
        };
        let SkyCheck { equal, compared_pixels, differing_modes } = &self.sky;
        let sky = match equal {
            Some(true) => (Verdict::Passed, format!("The sky is equal in every mode, over {compared_pixels} pixels")),
            Some(false) => (Verdict::Failed, format!("The sky differs from S00's in {}", differing_modes.join(", "))),
            None => (Verdict::NotRun, "No sky shows, so there was none to compare".into()),
        };
        let sets: Vec<_> = self.distinct.equal_modes.iter().map(|set| set.join(" = ")).collect();
        let distinct = match self.distinct.all_differ {
            _ if self.surface_pixels == 0 => (Verdict::Noted, "The model is out of view, so no mode shows".into()),
            true => (Verdict::Passed, "The twenty hashes all differ".into()),
            false => (Verdict::Noted, format!("This view cannot tell some modes apart: {}", sets.join("; "))),
        };
        let coarse = (self.page_coarsening > 0).then(|| {
            (Verdict::Noted, "Frames are coarser than the model, since its pages do not fit the budget".into())
        });
        [repeat, sky, distinct].into_iter().chain(coarse).collect()
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotRun => "not run",
            Self::Noted => "note",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sky_check_passes_fails_or_does_not_run() {
        let (reference, frame) = ([[1; 4], [2; 4]], [[1; 4], [2, 2, 3, 2]]);
        let mut checks = Checks::default();
        let mut compare = |id, is_sky: [bool; 2]| {
            checks.sky.compare(id, [&frame, &reference], is_sky.into_iter());
            checks.findings()[1].clone()
        };
        assert_eq!(compare("S01", [false, false]).0, Verdict::NotRun);
        assert_eq!(compare("S02", [true, false]).0, Verdict::Passed);
        assert_eq!(compare("S03", [true, true]).0, Verdict::Failed);
        assert_eq!(compare("S04", [true, false]), (Verdict::Failed, "The sky differs from S00's in S03".into()));
    }
}
