//! What `KHR_animation_pointer` animates beyond a node's transform and weights: visibility, materials, lights and
//! lenses.
//!
//! Keys hold the file's own numbers, and are interpolated as those. Only then is a value brought into its legal range,
//! since a spline overshoots, and combined with others, as an emissive factor is with its strength.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec4};

use super::{AlphaMode, Interpolation, Lens, LightKind, Material, PunctualLight, TextureMap};

/// A distance from this one up stands for none at all. It is far below the largest float, so that it survives a blend.
const ENDLESS: f32 = 1e30;
/// The narrowest cone or field of view, in radians, and the least size of a lens.
const LEAST: f32 = 1e-6;

/// The keys of one [`Target`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointerChannel {
    /// What changes.
    pub target: Target,
    /// Its value in a clip that leaves it alone, for blending. A distance without end is `f32::MAX`.
    pub rest: [f32; 4],
    /// How it changes between keys.
    pub interpolation: Interpolation,
    /// The keys' times in seconds: at least one, never decreasing.
    pub times: Vec<f32>,
    /// One for each time, or for a cubic channel three: in-tangent, value, out-tangent. Unused numbers are zero.
    pub values: Vec<[f32; 4]>,
}

/// What a [`PointerChannel`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is an index into the list of its name, or a property of that item")]
pub enum Target {
    /// Whether a node is shown: 1, or 0 for [hidden](super::Node::hidden).
    Visibility { node: u32 },
    /// A factor of a material, or part of a map's transform.
    Material { material: u32, property: MaterialProperty },
    /// A light, in every node that has it.
    Light { light: u32, property: LightProperty },
    /// A lens, in every node that has it.
    Lens { camera: u32, property: LensProperty },
}

/// What a clip can change of a material. Each is the field of [`Material`] or [`Layers`](super::Layers) of its name,
/// unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields that they name are documented")]
pub enum MaterialProperty {
    BaseColor,
    Metallic,
    Roughness,
    /// `emissive` is this colour times the strength. A clip has both or neither.
    EmissiveFactor,
    EmissiveStrength,
    NormalScale,
    OcclusionStrength,
    /// The cutoff of a mask.
    AlphaCutoff,
    Ior,
    Specular,
    SpecularColor,
    Glossiness,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColor,
    SheenRoughness,
    Transmission,
    Thickness,
    AttenuationColor,
    AttenuationDistance,
    Dispersion,
    Iridescence,
    IridescenceIor,
    IridescenceThicknessMinimum,
    IridescenceThicknessMaximum,
    Anisotropy,
    AnisotropyRotation,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    /// One part of a map's transform. A clip has all three or none. Maps are counted in the order of the material's
    /// fields, and then of its layers'.
    MapTransform {
        map: u32,
        part: TransformPart,
    },
}

/// One of the three parts of `KHR_texture_transform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TransformPart {
    /// Along U and V.
    Offset,
    /// In radians, anticlockwise.
    Rotation,
    /// Along U and V.
    Scale,
}

/// What a clip can change of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LightProperty {
    /// Its colour.
    Color,
    /// Its intensity.
    Intensity,
    /// How far it reaches.
    Range,
    /// Where a spot starts to fall off. A clip has both angles or neither.
    InnerAngle,
    /// Where a spot ends.
    OuterAngle,
}

/// What a clip can change of a lens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LensProperty {
    /// A perspective lens's vertical field of view.
    VerticalFov,
    /// A perspective lens's width over its height, or zero for none.
    Aspect,
    /// Half of an orthographic lens's width. A clip has both this and the height, or neither.
    HalfWidth,
    /// Half of an orthographic lens's height.
    HalfHeight,
    /// The distance to the near plane.
    Near,
    /// The distance to the far plane.
    Far,
}

/// `KHR_texture_transform`, before it becomes a matrix.
#[derive(Clone, Copy)]
pub(crate) struct UvTransform {
    pub offset: Vec2,
    pub rotation: f32,
    pub scale: Vec2,
}

impl UvTransform {
    const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// As [`TextureMap::transform`] has it.
    pub fn rows(self) -> [[f32; 3]; 2] {
        let Self { offset, rotation, scale } = self;
        let (sin, cos) = rotation.sin_cos();
        // V points down, so this turns UVs anticlockwise. Subtracting from zero avoids a negative zero.
        [[cos * scale.x, sin * scale.y, offset.x], [0.0 - sin * scale.x, cos * scale.y, offset.y]]
    }
}

impl Material {
    /// Sets properties to finite values from a clip, which come in its order. A valid material stays valid.
    pub fn animate(&mut self, values: impl IntoIterator<Item = (MaterialProperty, Vec4)>) {
        let mut emissive_factor = Vec4::ONE;
        let mut transform = (0, UvTransform::IDENTITY);
        for (property, value) in values {
            match property {
                MaterialProperty::EmissiveFactor => {
                    emissive_factor = value.clamp(Vec4::ZERO, Vec4::ONE);
                    self.emissive = emissive_factor.truncate().into();
                }
                MaterialProperty::EmissiveStrength => {
                    self.emissive = (emissive_factor * value.x.max(0.0)).truncate().into();
                }
                MaterialProperty::MapTransform { map, part } => {
                    if transform.0 != map {
                        transform = (map, UvTransform::IDENTITY);
                    }
                    match part {
                        TransformPart::Offset => transform.1.offset = Vec2::new(value.x, value.y),
                        TransformPart::Rotation => transform.1.rotation = value.x,
                        TransformPart::Scale => transform.1.scale = Vec2::new(value.x, value.y),
                    }
                    if let Some(map) = self.map_mut(map) {
                        map.transform = transform.1.rows();
                    }
                }
                MaterialProperty::AttenuationDistance => self.layers.attenuation_distance = distance(value.x),
                MaterialProperty::Ior if value.x == 0.0 => self.layers.ior = 0.0,
                _ => {
                    let (numbers, [least, most]) = self.numbers_mut(property);
                    numbers.iter_mut().zip(value.to_array()).for_each(|(it, value)| *it = value.clamp(least, most));
                    if let (MaterialProperty::Glossiness, Some(glossiness)) = (property, self.layers.glossiness) {
                        self.roughness = 1.0 - glossiness;
                    }
                }
            }
        }
    }

    /// The numbers that hold a property as it is, with their range. There are none if the material lacks it, or stores
    /// it combined with others.
    pub(crate) fn numbers_mut(&mut self, property: MaterialProperty) -> (&mut [f32], [f32; 2]) {
        use std::slice::from_mut as one;

        use MaterialProperty::*;
        const FRACTION: [f32; 2] = [0.0, 1.0];
        const AMOUNT: [f32; 2] = [0.0, f32::MAX];
        const INDEX: [f32; 2] = [1.0, f32::MAX];
        const ANY: [f32; 2] = [f32::MIN, f32::MAX];
        let layers = &mut self.layers;
        match property {
            BaseColor => (&mut self.base_color, FRACTION),
            Metallic => (one(&mut self.metallic), FRACTION),
            Roughness => (one(&mut self.roughness), FRACTION),
            NormalScale => (one(&mut self.normal_scale), ANY),
            OcclusionStrength => (one(&mut self.occlusion_strength), FRACTION),
            AlphaCutoff => match &mut self.alpha_mode {
                AlphaMode::Mask { cutoff } => (one(cutoff), AMOUNT),
                _ => (&mut [], AMOUNT),
            },
            Ior => (one(&mut layers.ior), INDEX),
            Specular => (one(&mut layers.specular), FRACTION),
            SpecularColor => (&mut layers.specular_color, if layers.glossiness.is_some() { FRACTION } else { AMOUNT }),
            Glossiness => (layers.glossiness.as_mut_slice(), FRACTION),
            Clearcoat => (one(&mut layers.clearcoat), FRACTION),
            ClearcoatRoughness => (one(&mut layers.clearcoat_roughness), FRACTION),
            ClearcoatNormalScale => (one(&mut layers.clearcoat_normal_scale), ANY),
            SheenColor => (&mut layers.sheen_color, FRACTION),
            SheenRoughness => (one(&mut layers.sheen_roughness), FRACTION),
            Transmission => (one(&mut layers.transmission), FRACTION),
            Thickness => (one(&mut layers.thickness), AMOUNT),
            AttenuationColor => (&mut layers.attenuation_color, FRACTION),
            Dispersion => (one(&mut layers.dispersion), AMOUNT),
            Iridescence => (one(&mut layers.iridescence), FRACTION),
            IridescenceIor => (one(&mut layers.iridescence_ior), INDEX),
            IridescenceThicknessMinimum => (&mut layers.iridescence_thickness[..1], AMOUNT),
            IridescenceThicknessMaximum => (&mut layers.iridescence_thickness[1..], AMOUNT),
            Anisotropy => (one(&mut layers.anisotropy), FRACTION),
            AnisotropyRotation => (one(&mut layers.anisotropy_rotation), ANY),
            DiffuseTransmission => (one(&mut layers.diffuse_transmission), FRACTION),
            DiffuseTransmissionColor => (&mut layers.diffuse_transmission_color, FRACTION),
            EmissiveFactor | EmissiveStrength | AttenuationDistance | MapTransform { .. } => (&mut [], ANY),
        }
    }

    fn map_mut(&mut self, map: u32) -> Option<&mut TextureMap> {
        self.maps().nth(map as usize)??;
        let before = self.maps().take(map as usize).flatten().count();
        self.maps_mut().nth(before)
    }
}

impl PunctualLight {
    /// A copy that takes no memory, to animate.
    #[doc(hidden)]
    pub fn unnamed(&self) -> Self {
        Self { name: String::new(), ..*self }
    }

    /// Sets properties to finite values from a clip, which come in its order. A valid light stays valid.
    pub fn animate(&mut self, values: impl IntoIterator<Item = (LightProperty, Vec4)>) {
        for (property, value) in values {
            match (property, &mut self.kind) {
                (LightProperty::Color, _) => self.color = value.clamp(Vec4::ZERO, Vec4::ONE).truncate().into(),
                (LightProperty::Intensity, _) => self.intensity = value.x.max(0.0),
                (LightProperty::Range, _) => self.range = distance(value.x),
                (LightProperty::InnerAngle, LightKind::Spot { inner_angle, .. }) => *inner_angle = value.x.max(0.0),
                (LightProperty::OuterAngle, LightKind::Spot { outer_angle, .. }) => {
                    *outer_angle = value.x.clamp(LEAST, FRAC_PI_2);
                }
                _ => {}
            }
        }
        if let LightKind::Spot { inner_angle, outer_angle } = &mut self.kind {
            *inner_angle = inner_angle.min(*outer_angle);
        }
        // A colour above 1, which no clip gives, could still overflow.
        let brightest = self.color.into_iter().fold(1.0, f32::max);
        self.intensity = self.intensity.min((f32::MAX / brightest).next_down());
    }
}

impl Lens {
    /// Sets properties to finite values from a clip, which come in its order. A valid lens stays valid.
    pub fn animate(&mut self, values: impl IntoIterator<Item = (LensProperty, Vec4)>) {
        let ratio = |it: f32| Some(it).filter(|&it| it > 0.0 && it.is_finite());
        let mut half_width = None;
        for (property, value) in values {
            let value = value.x;
            match (property, &mut *self) {
                (LensProperty::VerticalFov, Self::Perspective { vertical_fov, .. }) => {
                    *vertical_fov = value.clamp(LEAST, PI - LEAST);
                }
                (LensProperty::Aspect, Self::Perspective { aspect, .. }) => *aspect = ratio(value),
                (LensProperty::Near, Self::Perspective { near, .. }) => *near = value.max(LEAST),
                (LensProperty::Far, Self::Perspective { far, .. }) => *far = distance(value),
                (LensProperty::HalfWidth, _) => half_width = Some(value.abs()),
                (LensProperty::HalfHeight, Self::Orthographic { half_height, .. }) => {
                    *half_height = value.abs().max(LEAST);
                }
                (LensProperty::Near, Self::Orthographic { near, .. }) => *near = value.clamp(0.0, ENDLESS),
                (LensProperty::Far, Self::Orthographic { far, .. }) => *far = value,
                _ => {}
            }
        }
        match self {
            Self::Perspective { near, far, .. } => *far = far.filter(|far| far > near),
            Self::Orthographic { half_height, near, far, aspect } => {
                *far = far.max(near.next_up().max(LEAST));
                *aspect = half_width.map_or(*aspect, |half_width| ratio(half_width / *half_height));
            }
        }
    }
}

/// As the importer reads a file's own, one that is not positive has no end.
fn distance(value: f32) -> Option<f32> {
    Some(value).filter(|&it| it > 0.0 && it < ENDLESS)
}
