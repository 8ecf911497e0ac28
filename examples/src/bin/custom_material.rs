//! A flag in a custom material: it waves, has a swallowtail cut from it and from its shadow, and takes its stripes from
//! parameters. `custom_material [OUT.png]` writes it.

use std::{error::Error, path::PathBuf};

use dapple::{
    Camera, CustomMaterial, Light, Material, MaterialShader, MeshData, Options, Renderer, View,
    glam::{Affine3A, Vec3},
};

const FLAG: &str = "
struct Parameters {
    vec3 stripes[2];
    float sway;
};

void displace(inout Vertex vertex) {
    float phase = 9.0 * vertex.uv.x - 4.0 * scene_time();
    vertex.position.y += parameters.sway * vertex.uv.x * sin(phase);
    vertex.normal = vec3(-parameters.sway * (sin(phase) + 9.0 * vertex.uv.x * cos(phase)) / 2.0, 1.0, 0.0);
}

bool discards(Fragment fragment) {
    return fragment.uv.x > 0.6 + abs(fragment.uv.y - 0.5);
}

void surface(Fragment fragment, inout Surface surface) {
    surface.albedo = parameters.stripes[fragment.uv.y < 0.5 ? 0 : 1];
}";
const SWAY: f32 = 0.12;

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args_os().nth(1).map_or("custom_material.png".into(), PathBuf::from);
    let mut renderer = Renderer::new(&Options::default())?;

    let cloth = Material::matte(Vec3::ONE).with_double_sided(true);
    let flag = CustomMaterial::new(MaterialShader::compile("flag.glsl", FLAG)?).with_base(cloth, None);
    let material = renderer.add_custom_material(flag.with_displacement(SWAY))?;
    renderer.set_parameter(material, "stripes[0]", [0.8, 0.05, 0.05])?;
    renderer.set_parameter(material, "stripes[1]", [0.05, 0.15, 0.8])?;
    renderer.set_parameter(material, "sway", SWAY)?;
    renderer.set_time(0.4)?;

    let mut add = |mesh: MeshData, place| {
        let model = renderer.add_model(mesh.into_model(Material::matte([0.6; 3]))?)?;
        renderer.add_instance(model, place)
    };
    add(MeshData::plane([8.0; 2], [1; 2]), Affine3A::IDENTITY)?;
    let flag = add(MeshData::plane([2.0, 1.2], [48, 1]), Affine3A::from_translation(Vec3::Y))?;
    renderer.set_material(flag, Some(material))?;
    renderer.add_light(Light::sun(Vec3::NEG_Y, 2.5))?;

    let mut view = View::new(480, 360, Camera::look_at(Vec3::new(0.0, 2.8, 3.6), Vec3::Y * 0.5, 0.6));
    view.ambient = Vec3::splat(0.15);
    let view = renderer.add_view(view);
    renderer.render(view)?;
    renderer.read_picture(view)?.save(&output)?;
    println!("wrote {}", output.display());
    Ok(())
}
