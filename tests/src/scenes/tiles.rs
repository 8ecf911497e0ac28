//! A square of flat, opaque, untextured tiles: what a textured or masked panel is compared with.

use dapple_fixtures::{Geometry, Glb, Material, Node};
use glam::{Vec2, Vec3};

/// The side of the square, and of a panel. It is about the origin, and faces +Z.
pub const SIDE: f32 = 2.0;
/// Tiles along a side.
pub const COUNT: u32 = 8;

pub struct Tile {
    pub material: Material,
    pub normal: Vec3,
}

/// A place on the square from its place in an upright image.
pub fn position(uv: Vec2) -> Vec3 {
    Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0) * SIDE
}

pub fn uv(position: Vec3) -> Vec2 {
    Vec2::new(position.x, -position.y) / SIDE + 0.5
}

/// `tile` is asked about each tile's centre, and may leave a hole.
pub fn model(mut tile: impl FnMut(Vec3) -> Option<Tile>) -> Glb {
    let mut groups: Vec<(Material, Geometry)> = Vec::new();
    for index in 0..COUNT * COUNT {
        let centre = position((Vec2::new((index % COUNT) as f32, (index / COUNT) as f32) + 0.5) / COUNT as f32);
        let Some(Tile { material, normal }) = tile(centre) else { continue };
        let quad = Geometry::quad(SIDE / COUNT as f32, SIDE / COUNT as f32).translated(centre).with_normal(normal);
        match groups.iter_mut().find(|(known, _)| *known == material) {
            Some((_, geometry)) => geometry.append(&quad),
            None => groups.push((material, quad)),
        }
    }
    let mut glb = Glb::new();
    let primitives: Vec<_> = groups.iter().map(|(material, geometry)| (geometry, glb.material(material))).collect();
    let node = if primitives.is_empty() { Node::group() } else { Node::mesh(glb.mesh(&primitives)) };
    glb.node(node);
    glb
}
