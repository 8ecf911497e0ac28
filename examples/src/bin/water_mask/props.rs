//! The sea bed, the rocks and the cargo.

use dapple::{
    MeshData,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles},
};

use crate::hull::Hull;

/// The side of the sea and of its bed.
pub const SEA_SIDE: f32 = 44.0;
/// Each rock's centre and half sides.
pub const ROCKS: [(Vec3, Vec3); 3] = [
    (Vec3::new(-3.5, -0.4, 1.0), Vec3::new(1.15, 1.55, 1.0)),
    (Vec3::new(0.4, -0.9, -4.2), Vec3::new(1.35, 2.4, 1.2)),
    (Vec3::new(0.1, -0.45, 3.5), Vec3::new(0.7, 0.95, 0.75)),
];

/// A shelf that falls away towards +X and -Z, with low dunes.
pub fn bed_height(place: Vec2) -> f32 {
    let out_to_sea = ((place.x * 0.55 - place.y * 0.85 + 3.5) / 11.0).clamp(0.0, 1.0);
    let dunes = (place.x * 0.9 + 1.7 * (place.y * 0.5).sin()).sin() * (place.y * 0.7).cos();
    -0.85 - 3.4 * out_to_sea * out_to_sea * (3.0 - 2.0 * out_to_sea) + 0.1 * dunes
}

pub fn bed() -> MeshData {
    let mut mesh = MeshData::plane([SEA_SIDE; 2], [88; 2]);
    for position in &mut mesh.positions {
        position.y = bed_height(position.xz());
    }
    mesh.with_smooth_normals().painted([0.85, 0.7, 0.42])
}

pub fn rocks() -> MeshData {
    let rock = |(centre, half_sides): (Vec3, Vec3)| {
        let mut mesh = MeshData::sphere(1.0, 12);
        for position in &mut mesh.positions {
            let waves = (*position * 3.1 + position.yzx() * 4.7 + centre).map(f32::sin);
            *position = centre + (*position + 0.11 * waves) * half_sides;
        }
        mesh.with_flat_normals().painted([0.3, 0.28, 0.29])
    };
    ROCKS.map(rock).into_iter().reduce(MeshData::merged).unwrap_or_default()
}

/// A box in a frame of battens, standing on `foot`.
pub fn cargo(side: f32, foot: Vec3, turn: f32) -> MeshData {
    let (batten, corner) = (side * 0.14, side * 0.45);
    let mut mesh = MeshData::cuboid([side * 0.94; 3]).painted([0.8, 0.52, 0.2]);
    for [along, first, second] in [Vec3::AXES, [Vec3::Y, Vec3::Z, Vec3::X], [Vec3::Z, Vec3::X, Vec3::Y]] {
        for offset in [first + second, first - second, second - first, -first - second] {
            let size = along * side + (first + second) * batten;
            mesh = mesh.merged(MeshData::cuboid(size).translated(offset * corner).painted([0.42, 0.22, 0.08]));
        }
    }
    mesh.transformed(Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), foot + Vec3::Y * side / 2.0))
}

/// With a seat and a crate.
pub fn boat(hull: &Hull, paint: Vec3) -> MeshData {
    let seat = MeshData::cuboid([1.08, 0.05, 0.26]).translated([0.0, 0.2, 0.72]).painted([0.75, 0.45, 0.18]);
    hull.mesh(paint).merged(seat).merged(cargo(0.56, Vec3::new(0.0, hull.deck, -0.75), 0.25))
}

/// With bollards and a stack of crates.
pub fn dock(hull: &Hull) -> MeshData {
    let bollard = |corner| MeshData::cylinder(0.1, 0.5, 12).translated(corner).painted([0.2, 0.12, 0.06]);
    let bollards = hull.ring(hull.gunwale + 0.1, 0.0).into_iter().skip(1).step_by(3).map(bollard);
    let crates = [(0.7, [-0.4, 0.0, -1.4], 0.1), (0.7, [0.45, 0.0, -1.3], -0.2), (0.55, [0.0, 0.7, -1.35], 0.5)];
    let crates = crates.map(|(side, foot, turn)| cargo(side, Vec3::from(foot) + Vec3::Y * hull.deck, turn));
    bollards.chain(crates).fold(hull.mesh(Vec3::new(0.16, 0.2, 0.24)), MeshData::merged)
}
