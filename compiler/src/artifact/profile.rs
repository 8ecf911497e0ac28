//! The sets of rules that a model can be held to.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::limits::BOUNDED_LOGICAL_BYTES;
use crate::{Error, ErrorKind};

/// The rules that a model was compiled under, and that the validator holds its artifact to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// `gltf.1`: opens what people really export, repairing what has one sensible reading.
    #[default]
    Gltf1,
    /// `glb-surface.1`: one self-contained GLB of static, opaque triangles, with nothing to repair.
    GlbSurface1,
    /// `glb-masked.1`: as `glb-surface.1`, but with at least one masked material.
    GlbMasked1,
}

impl Profile {
    /// Every profile, the default first.
    pub const ALL: &'static [Self] = &[Self::Gltf1, Self::GlbSurface1, Self::GlbMasked1];

    /// The name that `--profile` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf1 => "gltf.1",
            Self::GlbSurface1 => "glb-surface.1",
            Self::GlbMasked1 => "glb-masked.1",
        }
    }

    /// The most [logical bytes](crate::LogicalSize) of one model, and of accepted and candidate models together.
    pub fn logical_byte_limit(self) -> Option<u64> {
        self.is_bounded().then_some(BOUNDED_LOGICAL_BYTES)
    }

    /// Whether mips are always plain averages, whatever the renderer's setting.
    #[doc(hidden)]
    pub fn averages_mips(self) -> bool {
        self.is_bounded()
    }

    /// A bounded profile defines its texels and vertices exactly.
    #[cfg(feature = "import")]
    pub(crate) fn check_compact(self, is_compact: bool) -> Result<(), Error> {
        if is_compact && self.is_bounded() {
            let problem = format!("a model under {self} is never compact");
            return Err(Error::new(ErrorKind::OutsideProfile, "", problem, "drop --compact, or choose gltf.1"));
        }
        Ok(())
    }

    pub(crate) fn is_bounded(self) -> bool {
        self != Self::Gltf1
    }
}

impl Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|profile| profile.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|profile| profile.name()).collect();
            let remedy = format!("choose one of {}", names.join(", "));
            Error::new(ErrorKind::Unsupported, "", format_args!("there is no profile {name:?}"), remedy)
        })
    }
}
