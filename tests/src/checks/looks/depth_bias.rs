//! A material's depth bias. The ground has the background's colour, so a marking that wins everywhere gives the picture
//! of the marking alone.

use dapple::{AlphaMode, Camera, Material, MeshData, Projection, Raster};
use glam::{Affine3A, Quat, Vec3};

use super::parallel_view;
use crate::{
    Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::sheet,
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("depth-bias", EXTREMES, "A biased surface wins over one in its plane, at every distance and scale.", coplanar),
    Case("depth-bias-reach", ONCE, "A bias moves a surface by that many pixels' widths, culled or not.", reach),
];

const GROUND: Vec3 = Vec3::new(0.2, 0.3, 0.2);
const PAINT: Vec3 = Vec3::new(0.9, 0.9, 0.2);

/// A road's marking runs from under the camera far into the distance, and a sign stands clear above it.
fn road(scale: f32, is_parallel: bool, biases: [f32; 2], mode: AlphaMode) -> Result<Shot> {
    let place = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_z(0.2), Vec3::ZERO);
    let mut shot = Shot::new(parallel_view());
    shot.view.background = GROUND.extend(1.0);
    let eye = Vec3::new(1.0, if is_parallel { 30.0 } else { 2.0 }, 40.0);
    shot.view.camera = Camera::look_at(place.transform_point3(eye), Vec3::ZERO, 0.7);
    if is_parallel {
        shot.view.camera.projection = Projection::Orthographic { half_height: 12.0 * scale };
    }
    let marking = MeshData::plane([14.0, 200.0], [3, 17]).transformed(Affine3A::from_rotation_y(0.1));
    let parts = [
        (MeshData::plane([400.0; 2], [2, 3]), Material::unlit(GROUND).with_depth_bias(biases[0])),
        (marking, Material::unlit(PAINT).with_alpha_mode(mode).with_depth_bias(biases[1])),
        (sheet(1.5, 0.8).translated([1.0, 1.0, 30.0]), Material::unlit(Vec3::X)),
    ];
    for (mesh, material) in parts {
        shot.models.push((mesh.into_model(material)?, place));
    }
    Ok(shot)
}

fn coplanar(context: &mut Context) -> Result<Outcome> {
    let cases = [
        ("opaque", 1.0, false, [0.0, 1.0], AlphaMode::Opaque),
        ("masked-and-tiny", 1e-4, false, [0.0, 1.0], AlphaMode::Mask { cutoff: 0.5 }),
        ("blended-and-huge", 1e4, false, [0.0, 1.0], AlphaMode::Blend),
        ("parallel", 1.0, true, [0.0, 1.0], AlphaMode::Opaque),
        ("ground-pushed-back", 1.0, false, [-1.0, 0.0], AlphaMode::Opaque),
        ("stacked", 1.0, false, [1.0, 2.0], AlphaMode::Opaque),
    ];
    let mut outcome = Outcome::default();
    for (name, scale, is_parallel, biases, mode) in cases {
        let biased = context.draw(&road(scale, is_parallel, biases, mode)?)?.color;
        let mut stage = context.stage(Setup::Default, &road(scale, is_parallel, [0.0; 2], mode)?)?;
        let fighting = stage.draw()?.color;
        stage.renderer.set_layers(stage.instances[0], 2)?;
        outcome.compare(name, Rule::STRICT, &biased, &stage.draw()?.color, Some(&fighting));
    }
    Ok(outcome)
}

/// A card lies three pixels' widths behind a wall that faces the camera, where the depth pyramid hides it.
fn reach(context: &mut Context) -> Result<Outcome> {
    const PIXEL: f32 = 1.0 / 50.0;
    let mut outcome = Outcome::default();
    for (lens, projection) in
        [("parallel", parallel_view().camera.projection), ("perspective", crate::scenes::head_on().camera.projection)]
    {
        let card = sheet(0.6, 0.6).translated([0.3, 0.1, -3.0 * PIXEL]);
        let mut shot = Shot::new(parallel_view()).with_mesh(sheet(5.0, 3.2), Material::unlit(GROUND))?;
        shot = shot.with_mesh(card, Material::unlit(PAINT))?;
        (shot.view.background, shot.view.camera.projection) = (GROUND.extend(1.0), projection);
        let mut stage = context.stage(Setup::Default, &shot)?;
        let (wall, paint) = (stage.instances[0], stage.renderer.model_material(stage.models[1], 0)?);
        stage.renderer.set_layers(wall, 2)?;
        let alone = stage.draw()?.color;
        stage.renderer.set_layers(wall, 1)?;
        stage.draw()?;
        let hidden = stage.draw()?.color;

        stage.renderer.edit_material(paint, |it| it.depth_bias = 2.8)?;
        outcome.compare(&format!("{lens}-short"), Rule::IDENTICAL, &stage.draw()?.color, &hidden, Some(&alone));
        stage.renderer.edit_material(paint, |it| it.depth_bias = 3.2)?;
        outcome.compare(&format!("{lens}-through"), Rule::STRICT, &stage.draw()?.color, &alone, Some(&hidden));

        let compute = stage.draw_changed(|view| view.raster = Raster::Compute)?;
        let fixed = stage.draw_changed(|view| view.raster = Raster::Fixed)?;
        outcome
            .require(format!("both rasterisers give the same {lens} depths"), compute.distances() == fixed.distances());
    }
    Ok(outcome)
}
