//! Small models whose pictures can be worked out by hand.

use dapple::glam::Vec3;
use dapple_fixtures::{Camera, Geometry, Glb, Interpolation, Keys, Light, Material, Node, NodeId};

pub const ALBEDO: f32 = 0.5;

fn square(glb: &mut Glb, material: &Material, side: f32, at: [f32; 3]) -> NodeId {
    let material = glb.material(material);
    let mesh = glb.mesh(&[(&Geometry::quad(side, side), material)]);
    glb.node(Node::mesh(mesh).at(at))
}

fn matte() -> Material {
    Material::color([ALBEDO; 3]).metallic(0.0).roughness(1.0)
}

fn slide(glb: &mut Glb, name: &str, node: NodeId, from: [f32; 3], to: [f32; 3]) {
    glb.animate(name, node, Interpolation::Linear, &[0.0, 2.0], Keys::Translation(vec![from.into(), to.into()]));
}

/// A matte square of side 2 that faces +Z, with no camera. With `lux`, a sun shines straight at it.
pub fn wall(lux: Option<f32>) -> Vec<u8> {
    let mut glb = Glb::new();
    square(&mut glb, &matte(), 2.0, [0.0; 3]);
    if let Some(lux) = lux {
        glb.node(Node::light(Light::sun(lux)));
    }
    glb.finish()
}

/// That wall with no light, which rests far to one side of where its clip holds it.
pub fn displaced_wall() -> Vec<u8> {
    let mut glb = Glb::new();
    let wall = square(&mut glb, &matte(), 2.0, [-6.0, 0.0, 0.0]);
    slide(&mut glb, "stay", wall, [0.0; 3], [0.0; 3]);
    glb.finish()
}

/// An unlit square of side 2 that faces +Z.
pub fn card(color: [f32; 3], at: [f32; 3]) -> Vec<u8> {
    let mut glb = Glb::new();
    square(&mut glb, &Material::color(color).unlit(), 2.0, at);
    glb.finish()
}

/// A small square before a wall, with no camera or light. In two seconds it crosses in "across" and rises in "up".
pub fn slider() -> Vec<u8> {
    let mut glb = Glb::new();
    square(&mut glb, &matte(), 2.0, [0.0; 3]);
    let tile = square(&mut glb, &Material::color([0.8, 0.1, 0.1]).metallic(0.0), 0.7, [0.0, 0.0, 0.4]);
    slide(&mut glb, "across", tile, [-2.0, 0.0, 0.4], [2.0, 0.0, 0.4]);
    slide(&mut glb, "up", tile, [0.0, -0.5, 0.4], [0.0, 0.5, 0.4]);
    glb.finish()
}

/// A white card at the origin. Camera 0 is 4 away, and backs off to 8 in two seconds; camera 1 is 16 away. Both see 90°.
pub fn studio() -> Vec<u8> {
    let mut glb = Glb::new();
    square(&mut glb, &Material::color([1.0; 3]).unlit(), 2.0, [0.0; 3]);
    let camera = |distance| Node::camera(Camera::perspective(90f32.to_radians(), 0.1)).at(Vec3::Z * distance);
    let dolly = glb.node(camera(4.0));
    glb.node(camera(16.0));
    slide(&mut glb, "dolly", dolly, [0.0, 0.0, 4.0], [0.0, 0.0, 8.0]);
    glb.finish()
}
