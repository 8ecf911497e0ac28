//! What can be set for one instance, against a ray cast of the world as it should then be.

use dapple::Material;
use glam::{Affine3A, Vec3};

use crate::{
    Context, Outcome, Result,
    checks::{BOTH, Case, materials::alpha_masks::letter},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::{
        head_on,
        panel::{Panel, tilts},
        solids::{AWNING, BENCH, FLOOR, Paint, SUN, TOWER, World, court},
        unshadowed,
    },
    stage::{Shot, Stage, import},
};

pub const CASES: &[Case] = &[
    Case("hidden", BOTH, "A hidden instance is not seen, and casts no shadow.", |context| {
        let expected = |world: &mut World| _ = world.solids.remove(TOWER);
        setting(context, expected, |it, on| Ok(it.renderer.set_visible(it.instances[TOWER], !on)?))
    }),
    Case("not-casting", BOTH, "An instance can be seen and cast no shadow.", |context| {
        let expected = |world: &mut World| world.solids[TOWER].casts = false;
        setting(context, expected, |it, on| Ok(it.renderer.set_casts_shadows(it.instances[TOWER], !on)?))
    }),
    Case("not-receiving", BOTH, "An instance can be spared shadows.", |context| {
        let expected = |world: &mut World| world.solids[FLOOR].receives = false;
        setting(context, expected, |it, on| Ok(it.renderer.set_receives_shadows(it.instances[FLOOR], !on)?))
    }),
    Case("mirrored", BOTH, "A mirrored instance is lit, and casts shadows, from the right side.", |context| {
        let mirrored = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * court().solids[AWNING].place;
        setting(
            context,
            |world| world.solids[AWNING].place = mirrored,
            |it, on| {
                let place = if on { mirrored } else { court().solids[AWNING].place };
                Ok(it.renderer.set_transform(it.instances[AWNING], place)?)
            },
        )
    }),
    Case("material", BOTH, "An override paints one instance.", material),
    Case(
        "mapped-material",
        BOTH,
        "An override brings its mask and maps, and spares the model's other instances.",
        maps,
    ),
];

/// Turns a setting on, for the picture, and off again, which must bring the control back.
fn setting(
    context: &mut Context,
    expected: impl FnOnce(&mut World),
    mut set: impl FnMut(&mut Stage, bool) -> Result<()>,
) -> Result<Outcome> {
    let world = court().changed(|world| (world.lights, world.view.exposure) = (vec![world.lights[SUN].clone()], 2.0));
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let before = stage.draw()?.color;
    set(&mut stage, true)?;
    let cast = ray_cast::cast(&world.changed(expected));
    let mut outcome = Outcome::of(cast.off_rims(), &stage.draw()?.color, &cast.color, &before);
    set(&mut stage, false)?;
    outcome.compare("undone", Rule::IDENTICAL, &stage.draw()?.color, &before, None);
    Ok(outcome)
}

fn material(context: &mut Context) -> Result<Outcome> {
    let paint = Paint { metallic: 0.5, roughness: 0.7, ..Paint::matte([0.9, 0.8, 0.1]) };
    let mut brass = Material::default();
    (brass.base_color, brass.metallic, brass.roughness) =
        (paint.color.extend(1.0).into(), paint.metallic, paint.roughness);
    let mut added = None;
    let set = |it: &mut Stage, on: bool| {
        let material = on.then(|| it.renderer.add_material(brass.clone(), None)).transpose()?;
        it.renderer.set_material(it.instances[BENCH], material)?;
        std::mem::replace(&mut added, material).map(|old| it.renderer.remove_material(old)).transpose()?;
        Ok(())
    };
    setting(context, |world| world.solids[BENCH].paint = paint, set)
}

/// The overridden panel has UVs, but no tangents.
fn maps(context: &mut Context) -> Result<Outcome> {
    let (plain, fancy) = (Panel { cutoff: None, ..letter() }, Panel { normal_map: Some(tilts(|_| 255)), ..letter() });
    let [left, right] = [-1.1, 1.1].map(|x| Affine3A::from_translation(Vec3::X * x));
    let lit = Shot::new(head_on()).lit_by([unshadowed(dapple::Light::sun(Vec3::new(0.6, -0.5, -1.0), 3.0))]);
    let tiles = lit.clone().with_at(fancy.tiles(Vec3::ZERO), left)?.with_at(plain.tiles(Vec3::ZERO), right)?;
    let reference = context.draw(&tiles)?.color;

    let mut stage = context.stage(Setup::Default, &lit.with_at(plain.model(), left)?)?;
    stage.add_instance(stage.models[0], right)?;
    let control = stage.draw()?.color;
    let artifact = import(fancy.model())?;
    let library = stage.renderer.add_model(artifact.clone())?;
    stage.models.push(library);
    let material = stage.renderer.add_material(artifact.materials[0].clone(), Some(library))?;
    stage.renderer.set_material(stage.instances[0], Some(material))?;
    Ok(Outcome::of(Rule::STRICT, &stage.draw()?.color, &reference, &control))
}
