//! The shading modes.

use std::{fmt, str::FromStr};

use dapple_shaders::shared;

use crate::Error;

macro_rules! modes {
    ($($mode:ident = $constant:ident, $id:literal, $name:literal, $mechanism:literal;)*) => {
        /// How surfaces are shaded. One uniform selects it, so changing it allocates and compiles nothing.
        ///
        /// Every mode but [`Pbr`](Self::Pbr) reads base colour and normals alone, and is lit at unit strength from the
        /// first sun's direction, with that sun's shadows; or, without a sun, by a key light over the camera's left
        /// shoulder. Fog, exposure and tone mapping follow as usual, and the sky is left alone.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Shading {
            /// glTF's metallic-roughness model, under every light.
            #[default]
            Pbr,
            $(#[doc = concat!($id, ". ", $mechanism, ".")] $mode,)*
        }

        impl Shading {
            /// S00 to S19.
            pub const MODES: &[Self] = &[$(Self::$mode),*];

            /// `S00` to `S19`. Physical shading has none.
            pub fn id(self) -> Option<&'static str> {
                match self { Self::Pbr => None, $(Self::$mode => Some($id),)* }
            }

            /// As in `half-lambert`.
            pub fn name(self) -> &'static str {
                match self { Self::Pbr => "pbr", $(Self::$mode => $name,)* }
            }

            /// What it does, in a line.
            pub fn mechanism(self) -> &'static str {
                match self { Self::Pbr => "glTF's metallic-roughness model", $(Self::$mode => $mechanism,)* }
            }

            pub(crate) fn constant(self) -> u32 {
                match self { Self::Pbr => shared::SHADING_PBR, $(Self::$mode => shared::$constant,)* }
            }
        }
    };
}

modes! {
    Lambert = SHADING_LAMBERT, "S00", "lambert", "max(N·L, 0) on base colour, over an ambient floor";
    Unlit = SHADING_UNLIT, "S01", "unlit", "Base colour alone";
    Wrapped = SHADING_WRAPPED, "S02", "wrapped", "N·L offset by a wrap amount and normalised";
    HalfLambert = SHADING_HALF_LAMBERT, "S03", "half-lambert", "N·L mapped to 0..1, then squared";
    BlinnPhong = SHADING_BLINN_PHONG, "S04", "blinn-phong", "Lambert plus one half-vector lobe";
    Gooch = SHADING_GOOCH, "S05", "gooch", "Cool to warm by signed N·L";
    Toon2 = SHADING_TOON2, "S06", "toon2", "The lighting term cut into two values, before base colour";
    Toon4 = SHADING_TOON4, "S07", "toon4",
        "The lighting term as four plateaus with narrow smooth steps, before base colour";
    Wobble = SHADING_WOBBLE, "S08", "wobble", "Vertices moved along their normals by a frozen wave";
    Flat = SHADING_FLAT, "S09", "flat", "Lambert on the face normal";
    Matcap = SHADING_MATCAP, "S10", "matcap", "An analytic lit sphere indexed by the view normal, with no texture";
    Rim = SHADING_RIM, "S11", "rim", "Lambert plus a cool power of 1 − N·V";
    Normals = SHADING_NORMALS, "S12", "normals", "The view normal as RGB";
    Iridescent = SHADING_IRIDESCENT, "S13", "iridescent", "Fresnel and world position index a cosine palette";
    Posterize = SHADING_POSTERIZE, "S14", "posterize", "Each channel quantised after lighting";
    Palette = SHADING_PALETTE, "S15", "palette", "The nearest of eight linear swatches";
    BrokenColor = SHADING_BROKEN_COLOR, "S16", "broken-color",
        "World-space hashed tints, rescaled to the first luminance";
    Halftone = SHADING_HALFTONE, "S17", "halftone", "Screen-space dots sized by luminance";
    Crosshatch = SHADING_CROSSHATCH, "S18", "crosshatch", "Two screen-space line fields at two shadow thresholds";
    Dither = SHADING_DITHER, "S19", "dither", "A 4×4 Bayer offset on five levels a channel";
}

impl fmt::Display for Shading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// From a name or an id, in either case.
impl FromStr for Shading {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_called = |name: &str| name.eq_ignore_ascii_case(text.trim());
        let mut all = std::iter::once(Self::Pbr).chain(Self::MODES.iter().copied());
        all.find(|mode| is_called(mode.name()) || mode.id().is_some_and(is_called)).ok_or_else(|| {
            let names = Self::MODES.iter().map(|mode| mode.name()).collect::<Vec<_>>().join(", ");
            Error::Invalid(format!("there is no shading mode {text:?}; choose pbr, S00 to S19, or one of {names}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Shading;

    #[test]
    fn names_and_ids_lead_back_to_their_modes() {
        for (index, mode) in Shading::MODES.iter().copied().enumerate() {
            assert_eq!(mode.id(), Some(&*format!("S{index:02}")));
            assert_eq!(mode.name().to_uppercase().parse().ok(), Some(mode));
            assert_eq!(format!("s{index:02}").parse().ok(), Some(mode));
        }
        assert_eq!("pbr".parse().ok(), Some(Shading::Pbr));
        assert!("S20".parse::<Shading>().is_err_and(|error| error.to_string().contains("half-lambert")));
    }
}
