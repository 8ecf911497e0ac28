//! New values for a run of a mesh's vertices.

use std::borrow::Cow;

use bytemuck::cast_slice;
use dapple_compiler::limits::COORDINATE;
use glam::{Vec2, Vec3, Vec4};

use crate::{Error, Result, error::ensure};

/// How far a normal's squared length may be from 1 for it to be taken as it is.
const UNIT_TOLERANCE: f32 = 1e-5;

/// New values for consecutive vertices, for [`update_vertices`](crate::Renderer::update_vertices). An attribute that is
/// left empty keeps its values, and the others must be of one length.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Vertices<'a> {
    /// In the mesh's own space.
    pub positions: &'a [Vec3],
    /// They need not be of unit length, but it is quicker if they are.
    pub normals: &'a [Vec3],
    /// Unit tangents, with a handedness of 1 or -1 in W.
    pub tangents: &'a [Vec4],
    /// The first set.
    pub uvs: &'a [Vec2],
    /// Linear, with straight alpha.
    pub colors: &'a [Vec4],
}

/// One of the lists in [`Vertices`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attribute {
    Positions,
    Normals,
    Tangents,
    Uvs,
    Colors,
}

impl Attribute {
    pub const ALL: [Self; 5] = [Self::Positions, Self::Normals, Self::Tangents, Self::Uvs, Self::Colors];

    pub fn name(self) -> &'static str {
        ["positions", "normals", "tangents", "uvs", "colors"][self as usize]
    }

    /// Its floats for each vertex.
    pub fn width(self) -> usize {
        [3, 3, 4, 2, 4][self as usize]
    }
}

impl<'a> Vertices<'a> {
    /// New positions. For other attributes alone, start from `Vertices::default()`.
    pub fn new(positions: &'a [Vec3]) -> Self {
        Self { positions, ..Self::default() }
    }

    /// With new normals.
    pub fn with_normals(self, normals: &'a [Vec3]) -> Self {
        Self { normals, ..self }
    }

    /// With new tangents.
    pub fn with_tangents(self, tangents: &'a [Vec4]) -> Self {
        Self { tangents, ..self }
    }

    /// With new texture coordinates.
    pub fn with_uvs(self, uvs: &'a [Vec2]) -> Self {
        Self { uvs, ..self }
    }

    /// With new colours.
    pub fn with_colors(self, colors: &'a [Vec4]) -> Self {
        Self { colors, ..self }
    }

    pub(crate) fn floats(&self, attribute: Attribute) -> &'a [f32] {
        match attribute {
            Attribute::Positions => cast_slice(self.positions),
            Attribute::Normals => cast_slice(self.normals),
            Attribute::Tangents => cast_slice(self.tangents),
            Attribute::Uvs => cast_slice(self.uvs),
            Attribute::Colors => cast_slice(self.colors),
        }
    }

    /// Returns how many vertices there are.
    pub(crate) fn validate(&self) -> Result<usize> {
        let length = |attribute| self.floats(attribute).len() / attribute.width();
        let count = Attribute::ALL.map(length).into_iter().max().unwrap_or(0);
        for attribute in Attribute::ALL {
            let (name, length) = (attribute.name(), length(attribute));
            ensure!(length == 0 || length == count, "vertices.{name} has {length} values, and another list {count}");
            let (allowed, rule) = match attribute {
                Attribute::Positions => (-COORDINATE..=COORDINATE, "within ±1e18"),
                Attribute::Colors => (0.0..=f32::MAX, "finite and not negative"),
                _ => (f32::MIN..=f32::MAX, "finite"),
            };
            let floats = self.floats(attribute);
            let (least, most) = allowed.clone().into_inner();
            // With no early exit, the loop is vectorised.
            if !floats.iter().fold(true, |so_far, &value| so_far & (value >= least) & (value <= most)) {
                let index = floats.iter().position(|value| !allowed.contains(value)).unwrap_or(0) / attribute.width();
                let value = &floats[index * attribute.width()..][..attribute.width()];
                return Err(Error::Invalid(format!("vertices.{name}[{index}] is {value:?}; it must be {rule}")));
            }
        }
        Ok(count)
    }

    /// A zero stays zero, which is shaded flat.
    pub(crate) fn unit_normals(&self) -> Cow<'a, [Vec3]> {
        let is_unit = |normal: &Vec3| (normal.length_squared() - 1.0).abs() <= UNIT_TOLERANCE;
        match self.normals.iter().fold(true, |so_far, normal| so_far & is_unit(normal)) {
            true => self.normals.into(),
            false => self.normals.iter().map(|normal| normal.normalize_or_zero()).collect(),
        }
    }
}
