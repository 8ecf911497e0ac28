//! The records of a clip's pointer channels.

use super::wire::{codes, record};
use crate::{LensProperty, LightProperty, MaterialProperty, PointerChannel, Target, TransformPart};

record!(PointerChannel { target, rest, interpolation, times, values });
codes!(Target {
    0 => Target::Visibility { node },
    1 => Target::Material { material, property },
    2 => Target::Light { light, property },
    3 => Target::Lens { camera, property },
});
codes!(MaterialProperty {
    0 => MaterialProperty::BaseColor,
    1 => MaterialProperty::Metallic,
    2 => MaterialProperty::Roughness,
    3 => MaterialProperty::EmissiveFactor,
    4 => MaterialProperty::EmissiveStrength,
    5 => MaterialProperty::NormalScale,
    6 => MaterialProperty::OcclusionStrength,
    7 => MaterialProperty::AlphaCutoff,
    8 => MaterialProperty::Ior,
    9 => MaterialProperty::Specular,
    10 => MaterialProperty::SpecularColor,
    11 => MaterialProperty::Glossiness,
    12 => MaterialProperty::Clearcoat,
    13 => MaterialProperty::ClearcoatRoughness,
    14 => MaterialProperty::ClearcoatNormalScale,
    15 => MaterialProperty::SheenColor,
    16 => MaterialProperty::SheenRoughness,
    17 => MaterialProperty::Transmission,
    18 => MaterialProperty::Thickness,
    19 => MaterialProperty::AttenuationColor,
    20 => MaterialProperty::AttenuationDistance,
    21 => MaterialProperty::Dispersion,
    22 => MaterialProperty::Iridescence,
    23 => MaterialProperty::IridescenceIor,
    24 => MaterialProperty::IridescenceThicknessMinimum,
    25 => MaterialProperty::IridescenceThicknessMaximum,
    26 => MaterialProperty::Anisotropy,
    27 => MaterialProperty::AnisotropyRotation,
    28 => MaterialProperty::DiffuseTransmission,
    29 => MaterialProperty::DiffuseTransmissionColor,
    30 => MaterialProperty::MapTransform { map, part },
});
codes!(TransformPart {
    0 => TransformPart::Offset,
    1 => TransformPart::Rotation,
    2 => TransformPart::Scale,
});
codes!(LightProperty {
    0 => LightProperty::Color,
    1 => LightProperty::Intensity,
    2 => LightProperty::Range,
    3 => LightProperty::InnerAngle,
    4 => LightProperty::OuterAngle,
});
codes!(LensProperty {
    0 => LensProperty::VerticalFov,
    1 => LensProperty::Aspect,
    2 => LensProperty::HalfWidth,
    3 => LensProperty::HalfHeight,
    4 => LensProperty::Near,
    5 => LensProperty::Far,
});
