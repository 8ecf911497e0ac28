//! Where each mode acts, and where its technique comes from.

use dapple::Shading;

pub(crate) struct Technique {
    pub mode: Shading,
    pub stage: Stage,
    pub source: &'static str,
}

/// A step on the way from a vertex to a pixel's colour.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    pub name: &'static str,
    pub meaning: &'static str,
}

const VERTEX: Stage = Stage { name: "vertex", meaning: "Moves the geometry before it is rasterised." };
const NORMAL: Stage = Stage { name: "normal", meaning: "Changes the normal that is lit." };
const LIGHTING: Stage = Stage { name: "lighting", meaning: "Decides how light falls on the base colour." };
const SURFACE: Stage = Stage { name: "surface", meaning: "Takes its colour from the surface, and ignores the light." };
const COLOUR: Stage = Stage { name: "colour", meaning: "Changes the lit colour, before fog and tone mapping." };
const PATTERN: Stage = Stage { name: "screen pattern", meaning: "Also uses the pixel's place, but no other pixel." };
pub(crate) const STAGES: [Stage; 6] = [VERTEX, NORMAL, LIGHTING, SURFACE, COLOUR, PATTERN];

const fn technique(mode: Shading, stage: Stage, source: &'static str) -> Technique {
    Technique { mode, stage, source }
}

/// In the order of their ids.
pub(crate) const TECHNIQUES: [Technique; 20] = [
    technique(Shading::Lambert, LIGHTING, "Lambert, Photometria, 1760"),
    technique(Shading::Unlit, SURFACE, "Common practice"),
    technique(Shading::Wrapped, LIGHTING, "Common practice: a cheap stand-in for light scattered under a surface"),
    technique(Shading::HalfLambert, LIGHTING, "Valve, for Half-Life, 1998"),
    technique(
        Shading::BlinnPhong,
        LIGHTING,
        "Blinn, “Models of Light Reflection for Computer Synthesized Pictures”, 1977, after Phong, 1975",
    ),
    technique(
        Shading::Gooch,
        LIGHTING,
        "Gooch et al., “A Non-Photorealistic Lighting Model for Automatic Technical Illustration”, 1998",
    ),
    technique(Shading::Toon2, LIGHTING, "Common practice, after cel animation"),
    technique(Shading::Toon4, LIGHTING, "Common practice, after cel animation"),
    technique(Shading::Wobble, VERTEX, "Common practice: procedural displacement"),
    technique(Shading::Flat, NORMAL, "Common practice: one normal for each face"),
    technique(Shading::Matcap, SURFACE, "Sloan et al., “The Lit Sphere”, 2001; here a formula replaces its picture"),
    technique(Shading::Rim, LIGHTING, "Common practice, after the photographer's back light"),
    technique(Shading::Normals, SURFACE, "Common practice: a debugging view"),
    technique(Shading::Iridescent, COLOUR, "Common practice, with Quilez's cosine palette; it is no thin-film model"),
    technique(Shading::Posterize, COLOUR, "Common practice, after poster printing"),
    technique(Shading::Palette, COLOUR, "Common practice, after indexed-colour displays"),
    technique(Shading::BrokenColor, COLOUR, "Common practice, after the broken colour of Impressionist painting"),
    technique(Shading::Halftone, PATTERN, "Common practice, after the printer's halftone screen"),
    technique(Shading::Crosshatch, PATTERN, "Common practice, after engraving and pen drawing"),
    technique(
        Shading::Dither,
        PATTERN,
        "Bayer, “An Optimum Method for Two-Level Rendition of Continuous-Tone Pictures”, 1973",
    ),
];

impl Technique {
    pub fn id(&self) -> &'static str {
        self.mode.id().unwrap_or(self.mode.name())
    }

    pub fn file(&self) -> String {
        format!("{}.png", self.id())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mode_has_its_technique_in_order() {
        assert_eq!(TECHNIQUES.map(|technique| technique.mode), Shading::MODES);
    }
}
