//! Stale handles and bad values give the right errors, and leave the scene as it was.

use dapple::{Error as Refusal, Light, Material, Pose, Projection, Shadows, View, testing::Map};
use glam::{Affine3A, Vec3};

use crate::{
    Context, Outcome, Result,
    checks::{Case, ONCE, materials::alpha_masks::letter},
    context::Setup,
    rule::Rule,
    scenes::solids::{LAMP, TOWER, coarse_court},
    stage::{Stage, import},
};

pub const CASES: &[Case] = &[
    Case("stale-handles", ONCE, "A removed thing's handle is refused, even once its place is taken.", |context| {
        harmless(context, stale_handles)
    }),
    Case("in-use", ONCE, "What an instance uses cannot be removed.", |context| harmless(context, in_use)),
    Case("bad-views", ONCE, "A view with a value out of range is refused.", |context| harmless(context, bad_views)),
    Case("bad-values", ONCE, "So is such a light, matrix, pose or material.", |context| harmless(context, bad_values)),
];

/// The control is an edit that is not refused.
fn harmless(context: &mut Context, misuse: fn(&mut Stage, &mut Outcome) -> Result<()>) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &coarse_court().shot()?)?;
    let (before, mut outcome) = (stage.draw()?.color, Outcome::default());
    misuse(&mut stage, &mut outcome)?;
    let after = stage.draw()?.color;
    stage.renderer.remove_instance(stage.instances[TOWER])?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&stage.draw()?.color));
    Ok(outcome)
}

fn stale_handles(stage: &mut Stage, outcome: &mut Outcome) -> Result<()> {
    let (artifact, settings) = (import(letter().model())?, stage.settings()?.clone());
    let (standing, it) = (stage.instances[TOWER], &mut *stage.renderer);
    let add = |it: &mut dapple::Renderer| -> Result<_> {
        let model = it.add_model(artifact.clone())?;
        let (instance, material) =
            (it.add_instance(model, Affine3A::IDENTITY)?, it.add_material(Material::default(), None)?);
        Ok((model, instance, material, it.add_light(Light::point(Vec3::Y, 1.0))?, it.add_view(settings.clone())))
    };
    let remove = |it: &mut dapple::Renderer, (model, instance, material, light, view)| -> Result<()> {
        it.remove_view(view)?;
        it.remove_light(light)?;
        it.remove_material(material)?;
        it.remove_instance(instance)?;
        Ok(it.remove_model(model)?)
    };
    let stale @ (model, instance, material, light, view) = add(it)?;
    let own_material = it.model_materials(model)?[0];
    remove(it, stale)?;
    let successors = add(it)?;
    let calls = [
        ("model", "model", it.model(model).err()),
        ("add_instance", "model", it.add_instance(model, Affine3A::IDENTITY).err()),
        ("add_material", "model", it.add_material(Material::default(), Some(model)).err()),
        ("remove_model", "model", it.remove_model(model).err()),
        ("set_transform", "instance", it.set_transform(instance, Affine3A::IDENTITY).err()),
        ("set_pose", "instance", it.set_pose(instance, None).err()),
        ("set_visible", "instance", it.set_visible(instance, true).err()),
        ("instance_lights", "instance", it.instance_lights(instance).err()),
        ("remove_instance", "instance", it.remove_instance(instance).err()),
        ("set_material", "material", it.set_material(standing, Some(material)).err()),
        ("read_levels", "material", dapple::testing::read_levels(it, own_material, Map::BaseColor).err()),
        ("remove_material", "material", it.remove_material(material).err()),
        ("light_mut", "light", it.light_mut(light).err()),
        ("remove_light", "light", it.remove_light(light).err()),
        ("render", "view", it.render(view).err()),
        ("read_picture", "view", it.read_picture(view).err()),
        ("remove_view", "view", it.remove_view(view).err()),
    ];
    for (call, kind, error) in calls {
        let refused = matches!(error, Some(Refusal::Removed(named)) if named == kind);
        outcome.require(format!("{call} refuses a removed {kind}"), refused);
    }
    outcome.require(
        "a view is not read before it is drawn",
        matches!(it.read_picture(successors.4), Err(Refusal::NotRendered)),
    );
    remove(it, successors)
}

fn in_use(stage: &mut Stage, outcome: &mut Outcome) -> Result<()> {
    let (tower, model, it) = (stage.instances[TOWER], stage.models[TOWER], &mut *stage.renderer);
    outcome.require("a model with an instance stays", matches!(it.remove_model(model), Err(Refusal::InUse("model"))));
    let own = it.model_materials(model)?[0];
    outcome.require("a model's own material stays", matches!(it.remove_material(own), Err(Refusal::Invalid(_))));

    let library = it.add_model(import(letter().model())?)?;
    let material = it.add_material(it.model(library)?.materials[0].clone(), Some(library))?;
    it.set_material(tower, Some(material))?;
    outcome.require("an override stays", matches!(it.remove_material(material), Err(Refusal::InUse("material"))));
    outcome
        .require("the model with its images stays", matches!(it.remove_model(library), Err(Refusal::InUse("model"))));
    it.set_material(tower, None)?;
    Ok(it.remove_model(library)?)
}

/// Whether a call was refused as invalid, in a message that has this word.
fn names<T>(result: dapple::Result<T>, word: &str) -> bool {
    matches!(result, Err(Refusal::Invalid(message)) if message.contains(word))
}

type Spoil<T> = (&'static str, fn(&mut T));

fn bad_views(stage: &mut Stage, outcome: &mut Outcome) -> Result<()> {
    let spoilers: [Spoil<View>; 12] = [
        ("0x300", |view| view.width = 0),
        ("480x16385", |view| view.height = 16_385),
        ("samples", |view| view.samples = 0),
        ("exposure", |view| view.exposure = f32::NAN),
        ("ambient", |view| view.ambient.y = -1.0),
        ("background", |view| view.background.w = 2.0),
        ("shadow distance", |view| view.shadow_distance = Some(0.0)),
        ("shadow pages", |view| view.shadow_pages = Some(23)),
        ("position", |view| view.camera.position.x = f32::INFINITY),
        ("field of view", |view| view.camera.projection = Projection::Perspective { vertical_fov: 4.0 }),
        ("half height", |view| view.camera.projection = Projection::Orthographic { half_height: 0.0 }),
        ("far plane", |view| (view.camera.near, view.camera.far) = (Some(2.0), Some(1.0))),
    ];
    let good = stage.settings()?.clone();
    for (word, spoil) in spoilers {
        spoil(stage.settings()?);
        outcome.require(format!("the refusal says {word:?}"), names(stage.renderer.render(stage.views[0]), word));
        *stage.settings()? = good.clone();
    }
    Ok(())
}

fn bad_values(stage: &mut Stage, outcome: &mut Outcome) -> Result<()> {
    let spoilers: [Spoil<Light>; 9] = [
        ("finite place", |light| light.position.y = f32::NAN),
        ("intensity", |light| light.intensity = -1.0),
        ("range", |light| light.range = Some(0.0)),
        ("cone", |light| light.kind = dapple::LightKind::Spot { inner_angle: 0.5, outer_angle: 0.4 }),
        ("radians across", |light| light.angle = -0.1),
        ("radius", |light| light.radius = f32::NAN),
        ("sides", |light| light.rectangle = Some(glam::Vec2::X)),
        ("size", |light| light.shadows = Some(Shadows::new(8))),
        ("bias", |light| light.shadows = Some(Shadows::new(64).with_bias(f32::NAN, 0.0))),
    ];
    let good = stage.light(LAMP)?.clone();
    for (word, spoil) in spoilers {
        spoil(stage.light(LAMP)?);
        outcome.require(format!("render says {word:?}"), names(stage.renderer.render(stage.views[0]), word));
        let bad = std::mem::replace(stage.light(LAMP)?, good.clone());
        outcome.require(format!("add_light says {word:?}"), names(stage.renderer.add_light(bad), word));
    }

    let (tower, model, it) = (stage.instances[TOWER], stage.models[TOWER], &mut *stage.renderer);
    let nowhere = Affine3A::from_translation(Vec3::NAN);
    outcome.require("set_transform refuses NaN", names(it.set_transform(tower, nowhere), "finite"));
    outcome.require("add_instance refuses NaN", names(it.add_instance(model, nowhere), "finite"));
    outcome.require("set_pose refuses a missing clip", names(it.set_pose(tower, Some(Pose::new(3, 0.0))), "3"));
    let mut material = Material::default();
    material.roughness = f32::NAN;
    outcome.require("add_material refuses NaN", matches!(it.add_material(material, None), Err(Refusal::Model(_))));
    let mut material = Material::default();
    material.normal_map = Some(dapple::compiler::TextureMap::new(0));
    outcome.require(
        "add_material refuses a missing image",
        matches!(it.add_material(material, None), Err(Refusal::Model(_))),
    );
    Ok(())
}
