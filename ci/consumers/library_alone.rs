//! Draws a mesh from memory, with none of the library's features. `ci/install` builds and runs it.

use dapple::glam::{Affine3A, Vec3};
use dapple::{Camera, Material, MeshData, Options, Renderer, Tonemap, View};

const SIDE: u32 = 32;
const RED: [u8; 4] = [255, 0, 0, 255];

fn main() -> dapple::Result<()> {
    let mut renderer = Renderer::new(&Options::default())?;
    let ball = renderer.add_model(MeshData::sphere(0.5, 16).into_model(Material::unlit(Vec3::X))?)?;
    renderer.add_instance(ball, Affine3A::IDENTITY)?;
    let mut view = View::new(SIDE, SIDE, Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, 0.8));
    view.tonemap = Tonemap::None;
    let view = renderer.add_view(view);
    renderer.render(view)?;

    let pixels = renderer.read_picture(view)?.pixels;
    assert_eq!(pixels[(SIDE / 2 * SIDE + SIDE / 2) as usize], RED, "the ball should be in the middle");
    assert_ne!(pixels[0], RED, "the ball should not reach the corner");
    Ok(())
}
