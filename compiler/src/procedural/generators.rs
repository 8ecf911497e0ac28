//! The usual shapes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec2, Vec3};

use super::MeshData;

const MOST_DIVISIONS: u32 = 4096;

/// Generators. Each shape is centred on the origin, around the Y axis, and has normals and UVs. Solids are closed, with
/// no crack at a seam. A count of cells or segments is held to at most 4,096, and to at least what makes the shape.
impl MeshData {
    /// A grid that faces +Y. `size` and `cells` are along X and Z, as U and V are.
    pub fn plane(size: impl Into<Vec2>, cells: [u32; 2]) -> Self {
        let size = size.into();
        let [columns, rows] = cells.map(|count| count.clamp(1, MOST_DIVISIONS));
        Self::grid(columns, rows, |column, row| {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let place = (uv - 0.5) * size;
            (Vec3::new(place.x, 0.0, place.y), Vec3::Y, uv)
        })
    }

    /// A box with these whole sides. Each face shows the whole of an image.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        let face = |(normal, down): (Vec3, Vec3)| {
            Self::grid(1, 1, |column, row| {
                let uv = Vec2::new(column as f32, row as f32);
                (normal * 0.5 + normal.cross(down) * (uv.x - 0.5) + down * (uv.y - 0.5), normal, uv)
            })
        };
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::NEG_Y));
        let faces = sides.into_iter().chain([(Vec3::Y, Vec3::Z), (Vec3::NEG_Y, Vec3::NEG_Z)]).map(face);
        faces.fold(Self::default(), Self::merged).transformed(Affine3A::from_scale(size.into()))
    }

    /// A globe with `segments` around its equator, and half as many from pole to pole.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        let rings = (around(segments) / 2).max(2);
        let ring = |index| {
            let share = index as f32 / rings as f32;
            let normal = meridian(share * PI, index % rings == 0);
            Ring { place: normal * radius, normal, v: share }
        };
        Self::lathe(&(0..=rings).map(ring).collect::<Vec<_>>(), segments)
    }

    /// A cylinder with both caps.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        let ring = |v: f32| Ring { place: Vec2::new(radius, (0.5 - v) * height), normal: Vec2::X, v };
        let [top, bottom] = [1.0, -1.0].map(|side| Self::cap(radius, height, side, segments));
        Self::lathe(&[ring(0.0), ring(1.0)], segments).merged(top).merged(bottom)
    }

    /// A cone that points up, with its base.
    pub fn cone(radius: f32, height: f32, segments: u32) -> Self {
        let normal = Vec2::new(height, radius).normalize_or_zero();
        let ring = |v: f32| Ring { place: Vec2::new(radius * v, (0.5 - v) * height), normal, v };
        Self::lathe(&[ring(0.0), ring(1.0)], segments).merged(Self::cap(radius, height, -1.0, segments))
    }

    /// A cylinder of `length` between two half spheres.
    pub fn capsule(radius: f32, length: f32, segments: u32) -> Self {
        let rings = (around(segments) / 4).max(1);
        let ring = |half: u32, index: u32| {
            let step = half * rings + index;
            let angle = step as f32 / rings as f32 * FRAC_PI_2;
            let normal = meridian(angle, step.is_multiple_of(2 * rings));
            let below = half as f32 * length;
            let v = (angle * radius + below) / (PI * radius + length).max(f32::MIN_POSITIVE);
            Ring { place: normal * radius + Vec2::Y * (length / 2.0 - below), normal, v }
        };
        let profile: Vec<_> = (0..2).flat_map(|half| (0..=rings).map(move |index| ring(half, index))).collect();
        Self::lathe(&profile, segments)
    }

    /// A ring that lies flat. `radius` is to the middle of its tube; `segments` are around the ring, then the tube.
    pub fn torus(radius: f32, tube_radius: f32, segments: [u32; 2]) -> Self {
        let rings = around(segments[1]);
        let ring = |index| {
            let normal = meridian((index % rings) as f32 / rings as f32 * TAU, false);
            Ring { place: Vec2::X * radius + normal * tube_radius, normal, v: index as f32 / rings as f32 }
        };
        Self::lathe(&(0..=rings).map(ring).collect::<Vec<_>>(), segments[0])
    }

    /// A disc at the top (`side` 1) or the bottom (-1), with an image laid flat on it.
    fn cap(radius: f32, height: f32, side: f32, segments: u32) -> Self {
        let ring = |x: f32| Ring { place: Vec2::new(x * radius, side * height / 2.0), normal: Vec2::Y * side, v: 0.0 };
        let mut cap = Self::lathe(&[ring(0.5 - side / 2.0), ring(0.5 + side / 2.0)], segments);
        for (uv, position) in cap.uvs.iter_mut().zip(&cap.positions) {
            *uv = Vec2::new(position.x, position.z * side).normalize_or_zero() * 0.5 + 0.5;
        }
        cap
    }

    /// Turns a profile, listed from the top, about Y. The seam is at the back.
    fn lathe(profile: &[Ring], segments: u32) -> Self {
        let segments = around(segments);
        Self::grid(segments, profile.len() as u32 - 1, |column, row| {
            let Ring { place, normal, v } = profile[row as usize];
            let (sin, cos) = ((column % segments) as f32 / segments as f32 * TAU).sin_cos();
            let turned = |flat: Vec2| Vec3::new(-flat.x * sin, flat.y, -flat.x * cos);
            (turned(place), turned(normal), Vec2::new(column as f32 / segments as f32, v))
        })
    }

    /// From the front, columns go right and rows go down. A triangle that is pinched at a pole is left out.
    fn grid(columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> (Vec3, Vec3, Vec2)) -> Self {
        let vertices = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
        let (positions, normals, uvs): (Vec<_>, _, _) = vertices.map(|(column, row)| vertex(column, row)).collect();
        let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
        let triangles = corners.flat_map(|top| {
            let bottom = top + columns + 1;
            [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
        });
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            a != b && b != c && c != a
        };
        let indices = triangles.filter(has_area).flatten().collect();
        Self { positions, indices, normals, uvs, colors: Vec::new() }
    }
}

/// A point of a profile. X is away from the axis.
#[derive(Clone, Copy)]
struct Ring {
    place: Vec2,
    normal: Vec2,
    v: f32,
}

fn around(segments: u32) -> u32 {
    segments.clamp(3, MOST_DIVISIONS)
}

/// The direction at `angle` from straight up. A pole is exactly on the axis, which the sine of π is not.
fn meridian(angle: f32, is_pole: bool) -> Vec2 {
    Vec2::new(if is_pole { 0.0 } else { angle.sin() }, angle.cos())
}
