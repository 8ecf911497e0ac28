//! Meshes and images from memory, against a ray cast and against the same data through glTF.

use dapple::{AlphaMode, Light, Material, MeshData, ModelBuilder};
use dapple_fixtures::{self as fixtures, Geometry, Map};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, ONCE},
    reference::ray_cast,
    rule::Rule,
    scenes::{
        head_on, model_with_images, noise,
        solids::{Shape, TOWER, World, court},
        unshadowed,
    },
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("meshes", ONCE, "Generated and transformed meshes are lit and cast shadows as rays say.", meshes),
    Case("images", ONCE, "Masks and normal maps from memory look as they do from a file.", images),
];

fn meshes(context: &mut Context) -> Result<Outcome> {
    let mut draw = |world: &World| -> Result<Bitmap> {
        let model = world.solids.iter().fold(ModelBuilder::new(), |model, solid| {
            let mesh = match solid.shape {
                Shape::Card => upright(MeshData::plane([1.0, 1.0], [3, 2])),
                Shape::Block => MeshData::cuboid(Vec3::ONE),
            };
            let material = Material::matte(solid.paint.color).with_roughness(solid.paint.roughness);
            model.mesh(mesh.transformed(solid.place), material)
        });
        let mut shot = Shot::new(world.view.clone()).lit_by(world.lights.clone());
        shot.models.push((model.build()?, Affine3A::IDENTITY));
        Ok(context.draw(&shot)?.color)
    };
    let (cast, moved) = (ray_cast::cast(&court()), court().changed(|it| it.solids[TOWER].place.translation.x += 0.2));
    Ok(Outcome::of(cast.off_rims(), &draw(&court())?, &cast.color, &draw(&moved)?))
}

/// From facing +Y to facing +Z.
fn upright(mesh: MeshData) -> MeshData {
    mesh.transformed(Affine3A::from_cols(Vec3::X.into(), Vec3::Z.into(), Vec3::NEG_Y.into(), Vec3::ZERO.into()))
}

fn images(context: &mut Context) -> Result<Outcome> {
    let colors = Bitmap::from_fn(8, 4, |x, y| noise(1, x, y));
    let bumps = Bitmap::from_fn(4, 4, |x, y| [64 + noise(2, x, y)[0] / 2, 64 + noise(2, x, y)[1] / 2, 230, 255]);
    let empty = Shot::new(head_on()).lit_by([unshadowed(Light::sun(Vec3::new(0.5, -0.7, -0.5), 3.0))]);

    let file = model_with_images(&Geometry::quad(4.0, 2.0), |glb| {
        let [colors, bumps] = [&colors, &bumps].map(|bitmap| Map::new(glb.image(&bitmap.image())));
        fixtures::Material::default().metallic(0.0).mask(0.3).base_color_map(colors).normal_map(bumps, 1.0)
    });
    let reference = context.draw(&empty.clone().with(file)?)?.color;

    let mut draw = |is_bumpy: bool| -> Result<Bitmap> {
        let (mut model, mut shot) = (ModelBuilder::new(), empty.clone());
        let [colors, bumps] = [&colors, &bumps].map(|it| model.add_image(it.width, it.height, it.pixels.concat()));
        let mask = AlphaMode::Mask { cutoff: 0.3 };
        let material = Material::matte(Vec3::ONE).with_base_color_map(colors).with_alpha_mode(mask);
        let material = if is_bumpy { material.with_normal_map(bumps) } else { material };
        let model = model.mesh(upright(MeshData::plane([4.0, 2.0], [1, 1])), material).build()?;
        shot.models.push((model, Affine3A::IDENTITY));
        Ok(context.draw(&shot)?.color)
    };
    Ok(Outcome::of(Rule::Edges, &draw(true)?, &reference, &draw(false)?))
}
