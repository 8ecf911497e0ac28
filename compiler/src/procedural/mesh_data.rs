//! Triangles in memory, and the edits that modelling in code needs.

use foldhash::HashMap;
use glam::{Affine3A, DMat3, DVec3, Vec2, Vec3, Vec4};

use crate::cluster::morton;
use crate::surface::frames::{area_vector, repair_normals, unit_or_up};
use crate::{Artifact, Error, Material, ModelBuilder, Primitive, validate};

/// An indexed list of triangles. Each attribute is empty or has one value for each position.
///
/// Nothing is checked until it becomes a model. No edit panics on a broken mesh, and it is still refused afterwards.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// Positions in the mesh's own space.
    pub positions: Vec<Vec3>,
    /// Three for each triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    /// Normals, which need not be of unit length. Without them, the surface is shaded flat; a zero takes the mean of
    /// its faces' normals.
    pub normals: Vec<Vec3>,
    /// Texture coordinates. (0, 0) is an image's top left corner.
    pub uvs: Vec<Vec2>,
    /// Linear colours, with straight alpha. They multiply the base colour.
    pub colors: Vec<Vec4>,
}

impl MeshData {
    /// Triangles with no other attribute.
    pub fn new(positions: impl IntoIterator<Item: Into<Vec3>>, indices: impl IntoIterator<Item = u32>) -> Self {
        Self { positions: collect(positions), indices: indices.into_iter().collect(), ..Self::default() }
    }

    /// Sets a normal for each position.
    pub fn with_normals(self, normals: impl IntoIterator<Item: Into<Vec3>>) -> Self {
        Self { normals: collect(normals), ..self }
    }

    /// Sets texture coordinates for each position.
    pub fn with_uvs(self, uvs: impl IntoIterator<Item: Into<Vec2>>) -> Self {
        Self { uvs: collect(uvs), ..self }
    }

    /// Sets a colour for each position.
    pub fn with_colors(self, colors: impl IntoIterator<Item: Into<Vec4>>) -> Self {
        Self { colors: collect(colors), ..self }
    }

    /// Gives it one opaque colour throughout, so that parts of several colours can be merged.
    pub fn painted(self, color: impl Into<Vec3>) -> Self {
        Self { colors: vec![color.into().extend(1.0); self.positions.len()], ..self }
    }

    /// Moved, turned or scaled. Normals follow, and front faces stay in front under a mirror.
    pub fn transformed(mut self, matrix: Affine3A) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.as_daffine3().matrix3;
        let is_mirror = x.cross(y).dot(z) < 0.0;
        // Cofactors, since a matrix that flattens has no inverse.
        let of_normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_mirror { -1.0 } else { 1.0 };
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        for normal in self.normals.iter_mut().filter(|normal| normal.is_finite()) {
            *normal = (of_normals * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
        if is_mirror {
            self.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }

    /// Moved by `offset`.
    pub fn translated(self, offset: impl Into<Vec3>) -> Self {
        self.transformed(Affine3A::from_translation(offset.into()))
    }

    /// Both meshes as one. Where only one has an attribute, the other gets flat normals, zero UVs or white.
    pub fn merged(mut self, mut other: Self) -> Self {
        if !self.is_well_formed() || !other.is_well_formed() {
            return if self.is_well_formed() { other } else { self };
        }
        match (self.normals.is_empty(), other.normals.is_empty()) {
            (true, false) => self = self.with_flat_normals(),
            (false, true) => other = other.with_flat_normals(),
            _ => {}
        }
        let counts = [self.positions.len(), other.positions.len()];
        append(&mut self.uvs, other.uvs, counts, Vec2::ZERO);
        append(&mut self.colors, other.colors, counts, Vec4::ONE);
        self.indices.extend(other.indices.iter().map(|index| index.saturating_add(counts[0] as u32)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self
    }

    /// Faceted: each triangle gets vertices of its own, with its face's normal.
    pub fn with_flat_normals(self) -> Self {
        fn pick<T: Copy>(list: &[T], indices: &[u32]) -> Vec<T> {
            indices.iter().filter_map(|&index| list.get(index as usize).copied()).collect()
        }
        if !self.is_well_formed() {
            return self;
        }
        Self {
            positions: pick(&self.positions, &self.indices),
            indices: (0..self.indices.len() as u32).collect(),
            normals: self.faces().flat_map(|(_, area)| [Vec3::from(unit_or_up(area)); 3]).collect(),
            uvs: pick(&self.uvs, &self.indices),
            colors: pick(&self.colors, &self.indices),
        }
    }

    /// Rounded: each normal is the mean of the faces that meet at its position, by their angles there. Vertices at one
    /// position agree, so a seam in the UVs does not show.
    pub fn with_smooth_normals(self) -> Self {
        if !self.is_well_formed() {
            return self;
        }
        // Adding zero turns a negative zero into the positive one that it equals.
        let key = |position: Vec3| (position + Vec3::ZERO).to_array().map(f32::to_bits);
        let mut sums = HashMap::<_, DVec3>::default();
        for ([a, b, c], area) in self.faces() {
            for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                let [out, back] = [next, last].map(|end| end.as_dvec3() - corner.as_dvec3());
                *sums.entry(key(corner)).or_default() += area.normalize_or_zero() * area.length().atan2(out.dot(back));
            }
        }
        let normal = |&position: &Vec3| Vec3::from(unit_or_up(sums.get(&key(position)).copied().unwrap_or_default()));
        Self { normals: self.positions.iter().map(normal).collect(), ..self }
    }

    /// A model of this mesh alone. For several meshes, or for images, there is [`ModelBuilder`].
    ///
    /// # Errors
    /// As [`ModelBuilder::build`].
    pub fn into_model(self, material: Material) -> Result<Artifact, Error> {
        ModelBuilder::new().mesh(self, material).build()
    }

    /// For a renderer that is about to fit the clusters' bounds itself: they are left at zero, and it has no tangents.
    #[doc(hidden)]
    pub fn into_unbounded_primitive(self) -> Result<Primitive, Error> {
        validate::mesh_data(&self, None, &"mesh")?;
        let mut primitive = self.into_bare_primitive();
        validate::triangle_counts(&primitive, &"mesh")?;
        repair_normals(&mut primitive, &mut |_, _| ());
        morton::cluster_without_bounds(&mut primitive);
        validate::cluster_count(&primitive, &"mesh")?;
        Ok(primitive)
    }

    /// Without clusters or tangents.
    pub(super) fn into_bare_primitive(self) -> Primitive {
        Primitive {
            positions: collect(self.positions),
            indices: self.indices,
            normals: collect(self.normals),
            uv_sets: if self.uvs.is_empty() { Vec::new() } else { vec![collect(self.uvs)] },
            colors: collect(self.colors),
            ..Primitive::default()
        }
    }

    /// Whether every list can be indexed.
    fn is_well_formed(&self) -> bool {
        let count = self.positions.len();
        [self.normals.len(), self.uvs.len(), self.colors.len()].iter().all(|&length| length == 0 || length == count)
            && self.indices.len().is_multiple_of(3)
            && self.indices.iter().all(|&index| (index as usize) < count)
    }

    /// Each triangle's corners, and its normal times twice its area.
    fn faces(&self) -> impl Iterator<Item = ([Vec3; 3], DVec3)> {
        let triangles = self.indices.as_chunks::<3>().0.iter();
        let corners = triangles.map(|triangle| triangle.map(|index| self.positions[index as usize]));
        corners.map(|corners| (corners, area_vector(corners.map(Into::into))))
    }
}

pub(super) fn collect<T>(values: impl IntoIterator<Item: Into<T>>) -> Vec<T> {
    values.into_iter().map(Into::into).collect()
}

fn append<T: Copy>(list: &mut Vec<T>, more: Vec<T>, [own, others]: [usize; 2], missing: T) {
    if !list.is_empty() || !more.is_empty() {
        list.resize(own, missing);
        list.extend(more);
        list.resize(own + others, missing);
    }
}
