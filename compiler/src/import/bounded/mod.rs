//! The rules of the bounded profiles, as they apply to a glTF file.

mod document;
mod geometry;

use std::fmt::Display;

pub use document::{container, document};
pub use geometry::geometry;

use crate::{AlphaMode, Contents, Error, ErrorKind, LogicalSize, Profile};

/// A rule, by the name that refusals and the manual give it.
#[derive(Clone, Copy)]
pub struct Rule {
    name: &'static str,
    remedy: &'static str,
}

const SELF_CONTAINED: Rule = Rule { name: "self-contained", remedy: "export one GLB with everything embedded" };
const STATIC: Rule = Rule { name: "static-triangles", remedy: "export only triangles, without clips, skins or morphs" };
const EXTENSIONS: Rule = Rule { name: "no-required-extension", remedy: "export the model without it" };
const ALPHA_MODES: Rule = Rule { name: "alpha-modes", remedy: "change the materials, or choose another profile" };
const CUTOFF: Rule = Rule { name: "cutoff", remedy: "give a cutoff from 0 to 1000000, beside an alphaMode" };
const TANGENTS: Rule = Rule { name: "authored-tangents", remedy: "export sound tangents, or none" };
const NORMAL_SCALE: Rule = Rule { name: "normal-scale", remedy: "give a scale from -100 to 100" };
const OCCLUSION: Rule = Rule { name: "occlusion-strength", remedy: "give a strength from 0 to 1" };
pub const NO_REPAIRS: Rule = Rule { name: "no-repairs", remedy: "correct it, or use the profile gltf.1" };
pub const GENERATION: Rule = Rule { name: "tangent-generation", remedy: "export the model with its tangents" };
pub const LOGICAL_BYTES: Rule = Rule { name: "logical-bytes", remedy: "shrink its images or meshes" };

impl Rule {
    #[cold]
    pub fn broken(self, profile: Profile, place: impl Display, problem: impl Display) -> Error {
        let problem = format!("{problem}, which breaks the rule {} of {profile}", self.name);
        Error::new(ErrorKind::OutsideProfile, place, problem, self.remedy)
    }
}

/// The rules that only a finished import can be judged by.
pub fn outcome(contents: &Contents) -> Result<(), Error> {
    let profile = contents.profile;
    if !profile.is_bounded() {
        return Ok(());
    }
    // An optional extension is the file's own offer to be drawn without it.
    if let Some(warning) = contents.warnings.iter().find(|warning| !warning.place.starts_with("extensionsUsed")) {
        let problem = format!("gltf.1 would warn that \"{}\"", warning.message);
        return Err(NO_REPAIRS.broken(profile, &warning.place, problem));
    }
    let masked = contents.materials.iter().any(|material| matches!(material.alpha_mode, AlphaMode::Mask { .. }));
    if profile == Profile::GlbMasked1 && !masked {
        return Err(ALPHA_MODES.broken(profile, "materials", "no material that the scene draws is MASK"));
    }
    logical_bytes(LogicalSize::of(contents).bytes, profile)
}

/// Checks the logical bytes of a model, or of as much as has been read of it.
pub fn logical_bytes(bytes: u64, profile: Profile) -> Result<(), Error> {
    let Some(limit) = profile.logical_byte_limit().filter(|&limit| bytes > limit) else { return Ok(()) };
    let problem = format!("they come to at least {bytes} logical bytes, past {limit}");
    Err(LOGICAL_BYTES.broken(profile, "meshes and images", problem))
}
