//! The record of an atlas.

use std::fmt;

use dapple_bench::Device;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Crop,
    checks::{Checks, Verdict},
};

/// Rises when a field is removed or changes its meaning.
pub(crate) const VERSION: u32 = 1;

pub(crate) const SOFTWARE_NOTICE: &str = "This is a software device: these pictures say nothing of any GPU.";

pub(crate) const HASHED: Hashed = Hashed {
    frame: "The bytes of the mode's PNG file, so that sha256sum S00.png gives it",
    model: "The compiled artifact, with every buffer and image: the identity that dapple inspect shows",
    fingerprint: "The receipt's inputs, as the receipt spells them, less the white space",
};

pub(crate) const DOES_NOT_PROVE: [&str; 6] = [
    "That a mode is correct. Frames are compared with each other, and with no independent reference.",
    "That a mode looks better, or far different. A pixel counts as changed when any channel differs by 1 of 255, and \
     the share depends on how much of the frame the model fills.",
    "That another device, driver or version of Dapple gives the same bytes.",
    "How a mode looks on another model, under another light or in motion, where patterns fixed to the screen crawl.",
    "What a mode costs. Nothing was timed.",
    "That a mode matches its source. Each is a short reading of the technique, with constants chosen for Dapple.",
];

/// What was drawn, from what, and what was measured. It serialises as `receipt.json`, and displays as a summary.
#[derive(Clone, Debug, Serialize)]
pub struct Receipt {
    pub(crate) command: &'static str,
    pub(crate) version: u32,
    pub(crate) dapple_version: &'static str,
    pub(crate) model: Model,
    pub(crate) device: Device,
    pub(crate) software: bool,
    pub(crate) fingerprint: String,
    pub(crate) inputs: Value,
    pub(crate) crop: Crop,
    pub(crate) focus: Focus,
    pub(crate) checks: Checks,
    pub(crate) modes: Vec<Mode>,
    pub(crate) hashed: Hashed,
    pub(crate) does_not_prove: [&'static str; 6],
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Model {
    pub name: String,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Focus {
    pub node: Option<String>,
    /// Whether its projected bounds lie wholly in the crop.
    pub inside_crop: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mode {
    pub id: &'static str,
    pub name: &'static str,
    pub mechanism: &'static str,
    pub stage: &'static str,
    pub source: &'static str,
    pub file: String,
    pub sha256: String,
    pub changed_pixels: u64,
    pub changed_share: f64,
    pub crop_changed_share: f64,
}

/// What each kind of SHA-256 is of.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Hashed {
    pub frame: &'static str,
    pub model: &'static str,
    pub fingerprint: &'static str,
}

impl Receipt {
    /// The checks that failed, in words. Modes that give equal frames are no failure.
    pub fn failures(&self) -> Vec<String> {
        let findings = self.checks.findings().into_iter();
        findings.filter(|(verdict, _)| *verdict == Verdict::Failed).map(|(_, words)| words).collect()
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Model        {}", self.model.name)?;
        writeln!(f, "Device       {}, {}", self.device.name, self.device.driver)?;
        if self.software {
            writeln!(f, "             {SOFTWARE_NOTICE}")?;
        }
        let overflow = if self.focus.inside_crop { "" } else { "; the focus is not wholly inside it" };
        writeln!(f, "Crop         {}{overflow}\nFingerprint  {}\n", self.crop, self.fingerprint)?;
        writeln!(f, "Mode               Changed  SHA-256")?;
        for Mode { id, name, changed_share, sha256, .. } in &self.modes {
            writeln!(f, "{id}  {name:13}{:>8}  {sha256:.16}", percent(*changed_share))?;
        }
        writeln!(f)?;
        self.checks.findings().iter().try_for_each(|(verdict, words)| writeln!(f, "{:9}{words}", verdict.word()))
    }
}

/// Rounding never hides that something changed.
pub(crate) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", share * 100.0) }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
