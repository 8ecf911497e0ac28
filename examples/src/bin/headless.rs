//! Draws a scene that is made in code, through a host's own matrices, with no window: `headless [OUT.png]`.

use std::{error::Error, f32::consts::TAU, path::PathBuf};

use dapple::{
    Camera, ClipSpace, Draw, Light, Material, MeshData, ModelBuilder, Options, Renderer, Sky, View,
    glam::{Affine3A, Vec3, camera::rh},
};

const SIZE: [u32; 2] = [640, 360];

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args_os().nth(1).map_or("headless.png".into(), PathBuf::from);
    let mut renderer = Renderer::new(&Options::default())?;

    // The floor is retained: it stays until it is removed.
    let mut floor = ModelBuilder::new();
    let texel = |i: u32| if (i % 256 / 16 + i / 256 / 16).is_multiple_of(2) { [225; 4] } else { [150; 4] };
    let tiles = floor.add_image(256, 256, (0..256 * 256).flat_map(texel).collect::<Vec<u8>>());
    let floor =
        floor.mesh(MeshData::plane([12.0, 12.0], [1, 1]), Material::matte(Vec3::ONE).with_base_color_map(tiles));
    let floor = renderer.add_model(floor.build()?)?;
    renderer.add_instance(floor, Affine3A::IDENTITY)?;
    renderer.add_light(Light::sun(Vec3::new(0.6, -1.0, -0.4), 2.5))?;

    // The shapes are immediate: they are in the frame that names them, and no other.
    let shapes = [
        (MeshData::sphere(0.5, 48), [0.8, 0.05, 0.05]),
        (MeshData::cuboid([0.8, 1.0, 0.8]), [0.05, 0.6, 0.1]),
        (MeshData::cone(0.5, 1.0, 48), [0.9, 0.6, 0.05]),
        (MeshData::cylinder(0.4, 1.0, 48), [0.05, 0.15, 0.8]),
        (MeshData::capsule(0.3, 0.4, 48), [0.6, 0.1, 0.7]),
        (MeshData::torus(0.45, 0.2, [48, 24]).translated([0.0, -0.3, 0.0]), [0.05, 0.6, 0.6]),
    ];
    let mut draws = Vec::new();
    for (index, (mesh, color)) in shapes.into_iter().enumerate() {
        let model = renderer.add_model(mesh.into_model(Material::matte(color).with_roughness(0.4))?)?;
        let turn = Affine3A::from_rotation_y((index as f32 + 0.5) / 6.0 * TAU);
        draws.push(Draw::new(model, turn * Affine3A::from_translation(Vec3::new(0.0, 0.5, 1.6))));
    }

    let view_from_world = rh::view::look_at_mat4(Vec3::new(0.6, 2.8, 5.0), Vec3::Y * 0.3, Vec3::Y);
    let clip_from_view = rh::proj::vulkan::perspective(0.6, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 100.0);
    let camera = Camera::from_matrices(view_from_world, clip_from_view, ClipSpace::Vulkan)?;
    let mut view = View::new(SIZE[0], SIZE[1], camera);
    (view.sky, view.ambient, view.samples) = (Some(Sky::default()), Vec3::splat(0.2), 4);
    let view = renderer.add_view(view);

    renderer.render_frame(&[view], &draws)?;
    renderer.read_picture(view)?.save(&output)?;
    println!("wrote {}", output.display());
    Ok(())
}
