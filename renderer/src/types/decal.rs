//! Decals: images that are projected onto the surfaces within a box.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{Result, TextureId, error::ensure};

slotmap::new_key_type! {
    /// Names a [`Decal`] of a renderer.
    pub struct DecalId;
}

/// Changes the opaque surfaces within a box before they are lit, so it takes their light and their shadows.
///
/// Each property that it has replaces the surface's own, as far as the decal covers it. That is the alpha of its
/// colour, times that of its colour map, times its fades.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// Places the cube from -0.5 to 0.5. The image is projected along its -Z, with +X to the right and +Y up.
    pub world_from_decal: Affine3A,
    /// A linear base colour and an opacity, each from 0 to 1. White at first.
    pub color: Vec4,
    /// Multiplies both.
    pub color_map: Option<TextureId>,
    /// False leaves the surface its own colour and emission, as a footprint or a wet patch does.
    pub paints: bool,
    /// In the decal's own tangent space, with green up, as in glTF. `None` leaves the surface's normal.
    pub normal_map: Option<TextureId>,
    /// Multiplies that map's X and Y. 1 at first.
    pub normal_scale: f32,
    /// Each from 0 to 1. `None` leaves the surface's own.
    pub metallic_roughness: Option<Vec2>,
    /// Multiplies them by its blue and its green, as in glTF.
    pub metallic_roughness_map: Option<TextureId>,
    /// The light that it gives off. None at first.
    pub emissive: Vec3,
    /// Multiplies that.
    pub emissive_map: Option<TextureId>,
    /// The part of its maps that it shows: the UV of the top left corner, and of the bottom right one.
    pub region: [Vec2; 2],
    /// It fades out as the angle between a surface's normal and its own +Z goes from the first of these to the second.
    /// In radians, and at first 60° and 80°.
    pub fade_angles: [f32; 2],
    /// It fades out over this share, from 0 to 1, of the way from each end of its box to the middle. 0.25 at first.
    pub end_fade: f32,
    /// A higher one lies on top. Among equals, the one that was added last does.
    pub order: i32,
    /// It marks the instances whose [layers](crate::Renderer::set_layers) share a bit with these. All at first.
    pub layers: u16,
}

impl Decal {
    /// Plain white, in a box.
    pub fn new(world_from_decal: Affine3A) -> Self {
        Self {
            world_from_decal,
            color: Vec4::ONE,
            color_map: None,
            paints: true,
            normal_map: None,
            normal_scale: 1.0,
            metallic_roughness: None,
            metallic_roughness_map: None,
            emissive: Vec3::ZERO,
            emissive_map: None,
            region: [Vec2::ZERO, Vec2::ONE],
            fade_angles: [60f32.to_radians(), 80f32.to_radians()],
            end_fade: 0.25,
            order: 0,
            layers: u16::MAX,
        }
    }

    /// The same, around a point of a surface that has this normal. `size` is its width, height and depth. It is upright
    /// on a wall, and on a floor its top is towards -Z.
    pub fn at(point: Vec3, normal: Vec3, size: Vec3) -> Self {
        let out = normal.normalize_or_zero();
        let right = Vec3::Y.cross(out).normalize_or(Vec3::X);
        let [x, y, z] = [right * size.x, out.cross(right) * size.y, out * size.z];
        Self::new(Affine3A::from_cols(x.into(), y.into(), z.into(), point.into()))
    }

    /// The same, turned anticlockwise about the axis that it is projected along.
    pub fn rotated(self, radians: f32) -> Self {
        let Affine3A { matrix3, translation } = self.world_from_decal;
        let turn = glam::Mat3A::from_axis_angle(Vec3::from(matrix3.z_axis).normalize_or(Vec3::Z), radians);
        Self { world_from_decal: Affine3A { matrix3: turn * matrix3, translation }, ..self }
    }

    /// The same, in a [`color`](Self::color).
    pub fn with_color(self, color: impl Into<Vec4>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// The same, with a [`color_map`](Self::color_map).
    pub fn with_color_map(self, map: TextureId) -> Self {
        Self { color_map: Some(map), ..self }
    }

    /// The same, but its colour and colour map say only where it is.
    pub fn without_paint(self) -> Self {
        Self { paints: false, ..self }
    }

    /// The same, with a [`normal_map`](Self::normal_map).
    pub fn with_normal_map(self, map: TextureId) -> Self {
        Self { normal_map: Some(map), ..self }
    }

    /// The same, with a finish of its own.
    pub fn with_metallic_roughness(self, metallic: f32, roughness: f32) -> Self {
        Self { metallic_roughness: Some(Vec2::new(metallic, roughness)), ..self }
    }

    /// The same, with a map of that. Its factors are 1 unless it has others.
    pub fn with_metallic_roughness_map(self, map: TextureId) -> Self {
        let metallic_roughness = self.metallic_roughness.or(Some(Vec2::ONE));
        Self { metallic_roughness, metallic_roughness_map: Some(map), ..self }
    }

    /// The same, giving off light.
    pub fn with_emissive(self, emissive: impl Into<Vec3>) -> Self {
        Self { emissive: emissive.into(), ..self }
    }

    /// The same, with an [`emissive_map`](Self::emissive_map).
    pub fn with_emissive_map(self, map: TextureId) -> Self {
        Self { emissive_map: Some(map), ..self }
    }

    /// The same, showing a [`region`](Self::region) of an atlas.
    pub fn with_region(self, top_left: impl Into<Vec2>, bottom_right: impl Into<Vec2>) -> Self {
        Self { region: [top_left.into(), bottom_right.into()], ..self }
    }

    /// The same, with other [`fade_angles`](Self::fade_angles).
    pub fn with_fade_angles(self, whole: f32, gone: f32) -> Self {
        Self { fade_angles: [whole, gone], ..self }
    }

    /// The same, with another [`end_fade`](Self::end_fade).
    pub fn with_end_fade(self, end_fade: f32) -> Self {
        Self { end_fade, ..self }
    }

    /// The same, at another place in the [`order`](Self::order).
    pub fn with_order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// The same, limited to some [`layers`](Self::layers).
    pub fn with_layers(self, layers: u16) -> Self {
        Self { layers, ..self }
    }

    /// In the order of the `DECAL_` planes.
    pub(crate) fn maps(&self) -> [Option<TextureId>; 4] {
        [self.color_map, self.normal_map, self.metallic_roughness_map, self.emissive_map]
    }

    pub(crate) fn maps_mut(&mut self) -> [&mut Option<TextureId>; 4] {
        [&mut self.color_map, &mut self.normal_map, &mut self.metallic_roughness_map, &mut self.emissive_map]
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { world_from_decal: place, color, normal_scale, emissive, end_fade, .. } = *self;
        let are_shares = |values: &[f32]| values.iter().all(|value| (0.0..=1.0).contains(value));
        ensure!(
            place.is_finite() && place.matrix3.determinant().is_normal() && place.matrix3.inverse().is_finite(),
            "the decal's world_from_decal is {place}; it must be finite, and its box must have some volume"
        );
        ensure!(are_shares(&color.to_array()), "the decal's color is {color}; each channel must be from 0 to 1");
        ensure!(normal_scale.is_finite(), "the decal's normal_scale is {normal_scale}; it must be finite");
        let finish = self.metallic_roughness.unwrap_or_default();
        ensure!(are_shares(&finish.to_array()), "the decal's metallic_roughness is {finish}; each must be from 0 to 1");
        ensure!(
            emissive.is_finite() && emissive.min_element() >= 0.0,
            "the decal's emissive is {emissive}; it must be 0 or more"
        );
        let [first, last] = self.region;
        ensure!(
            are_shares(&[first.x, first.y, last.x, last.y]),
            "the decal's region is from {first} to {last}; UVs must be from 0 to 1"
        );
        let [whole, gone] = self.fade_angles;
        ensure!(
            0.0 <= whole && whole <= gone && gone <= PI,
            "the decal's fade_angles are {whole} and {gone}; they must be in order, and from 0 to π"
        );
        ensure!(are_shares(&[end_fade]), "the decal's end_fade is {end_fade}; it must be from 0 to 1");
        Ok(())
    }
}
