//! Fading instances, and their shadows.

use dapple::{AlphaMode, Artifact, Light, Material, MeshData, ModelBuilder};
use dapple_fixtures::{Glb, Node};
use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{mixed, parallel_view};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{sheet, sized, unshadowed, worm},
    stage::{Shot, import},
};

pub const CASES: &[Case] = &[
    Case("fade", ONCE, "A fade is the mix of the pictures with and without the instance, and shows no insides.", fade),
    Case("fading-shadow", BOTH, "A fading instance's shadow and lights fade in step with it.", shadow),
];

/// A box with a ball inside, an arm that enters it, a plate in the plane of its face, and a mask that hides some of it.
/// With an `alpha`, it is blended surface by surface.
fn robot(alpha: Option<f32>) -> Result<Artifact> {
    let paint = |color: [f32; 3]| {
        let mut material = Material::matte(color).with_double_sided(true);
        if let Some(alpha) = alpha {
            (material.alpha_mode, material.base_color[3]) = (AlphaMode::Blend, alpha);
        }
        material
    };
    let ramp = [0.0, 1.0, 1.0, 0.0].map(|alpha| Vec4::ONE.with_w(alpha));
    let mask = Material::matte([0.9, 0.9, 0.1]).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
    let model = ModelBuilder::new()
        .mesh(MeshData::cuboid([1.2; 3]), paint([0.9, 0.2, 0.1]))
        .mesh(MeshData::cuboid([1.2; 3]), paint([0.9, 0.2, 0.1]))
        .mesh(MeshData::sphere(0.4, 8), paint([0.1, 0.9, 0.1]))
        .mesh(MeshData::cuboid([2.0, 0.3, 0.3]), paint([0.1, 0.2, 0.9]))
        .mesh(sheet(1.2, 0.6).with_colors(ramp).translated([0.0, 0.5, 0.7]), mask);
    Ok(model.build()?)
}

/// Two robots overlap in the picture, beside a posed worm.
fn fade(context: &mut Context) -> Result<Outcome> {
    const NEAR: f32 = 0.4;
    const FAR: f32 = 0.7;
    let place = |at: [f32; 3], turn: f32| {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(turn) * Quat::from_rotation_x(0.3), at.into())
    };
    let shot = |near: Option<f32>, far: Option<f32>| {
        let mut shot = Shot::new(parallel_view()).lit_by([unshadowed(Light::sun(Vec3::new(0.4, -0.5, -1.0), 2.0))]);
        shot.view.ambient = Vec3::splat(0.1);
        shot.models.push((robot(near)?, place([-1.2, 0.2, 1.5], 0.4)));
        shot.models.push((robot(far)?, place([-0.5, -0.3, -1.5], -0.5)));
        let shot = shot.with_at(worm::glb(), Affine3A::from_translation(Vec3::new(1.2, -0.3, 0.0)))?;
        shot.with_mesh(sheet(5.0, 1.6).translated([0.0, 0.8, -3.0]), Material::matte([0.5; 3]))
    };
    let with_insides = context.draw(&shot(Some(NEAR), Some(FAR))?)?.color;

    let mut stage = context.stage(Setup::Default, &shot(None, None)?)?;
    let [near, far, worm] = [0, 1, 2].map(|index| stage.instances[index]);
    stage.renderer.set_pose(worm, Some(worm::pose(&[(worm::CUBIC, 1.2, 1.0)])))?;
    let mut showing = |shown: [bool; 2]| {
        for (instance, visible) in [(near, shown[0]), (far, shown[1]), (worm, shown[1])] {
            stage.renderer.set_visible(instance, visible)?;
        }
        Ok::<_, crate::Error>(stage.draw()?.color)
    };
    let (neither, near_alone) = (showing([false, false])?, showing([true, false])?);
    let (far_alone, both) = (showing([false, true])?, showing([true, true])?);
    let expected = mixed(&[
        (&both, NEAR * FAR),
        (&near_alone, NEAR * (1.0 - FAR)),
        (&far_alone, (1.0 - NEAR) * FAR),
        (&neither, (1.0 - NEAR) * (1.0 - FAR)),
    ]);

    let mut faded = |of_near: f32, of_far: f32| {
        stage.renderer.set_fades(&[(near, of_near), (far, of_far), (worm, of_far)])?;
        Ok::<_, crate::Error>(stage.draw()?.color)
    };
    let mut outcome = Outcome::of(Rule::Edges, &faded(NEAR, FAR)?, &expected, &with_insides);
    outcome.compare("gone", Rule::IDENTICAL, &faded(1.0, 0.0)?, &near_alone, Some(&both));
    outcome.compare("back", Rule::IDENTICAL, &faded(1.0, 1.0)?, &both, None);
    Ok(outcome)
}

/// A robot, on a layer that is not shown, shades a wall.
fn shadow(context: &mut Context) -> Result<Outcome> {
    let mut shot = Shot::new(parallel_view()).lit_by([sized(Light::sun(Vec3::new(0.1, -0.1, -1.0), 2.5), 512)]);
    shot.models.push((robot(None)?, Affine3A::from_scale(Vec3::splat(1.5))));
    let shot = shot.with_mesh(sheet(5.0, 3.2).translated([0.0, 0.0, -1.5]), Material::matte([0.9; 3]))?;
    let mut stage = context.stage(Setup::Default, &shot)?;
    let robot = stage.instances[0];
    stage.renderer.set_layers(robot, 2)?;
    let whole = stage.draw()?.color;

    let mut faded = |fade: f32| {
        stage.renderer.set_fade(robot, fade)?;
        Ok::<_, crate::Error>(stage.draw()?.color)
    };
    let light_behind_it = |picture: &Bitmap| {
        let pixels = (55..105).flat_map(|y| (100..150).map(move |x| (x, y)));
        pixels.map(|(x, y)| color::linear(picture.at(x, y)).x).sum::<f32>()
    };
    let none = faded(0.0)?;
    let (dark, lit) = (light_behind_it(&whole), light_behind_it(&none));
    let mut outcome = Outcome::default();
    for fade in [0.1, 0.3, 0.5, 0.85] {
        let picture = faded(fade)?;
        let darkness = (lit - light_behind_it(&picture)) / (lit - dark);
        let near = Bound::Between(f64::from(fade) - 0.02, f64::from(fade) + 0.02);
        outcome.measure(format!("the shadow's darkness at a fade of {fade}"), darkness, near);
        let expected = mixed(&[(&whole, fade), (&none, 1.0 - fade)]);
        outcome.compare(&format!("at-{:.0}", 100.0 * fade), Rule::Shown, &picture, &expected, None);
    }
    outcome.compare("back", Rule::IDENTICAL, &faded(1.0)?, &whole, Some(&none));

    let mut lantern = Glb::new();
    lantern.node(Node::light(dapple_fixtures::Light::sun(2.0)));
    stage.renderer.set_fade(robot, 0.0)?;
    stage.light(0)?.intensity = 0.5;
    let unlit = stage.draw()?.color;
    let lantern = stage.add(import(lantern)?, Affine3A::IDENTITY)?;
    stage.settings()?.shadows = false;
    let shining = stage.draw()?.color;
    stage.renderer.set_fade(lantern, 0.3)?;
    let expected = mixed(&[(&shining, 0.3), (&unlit, 0.7)]);
    outcome.compare("lantern", Rule::STRICT, &stage.draw()?.color, &expected, Some(&shining));
    stage.renderer.set_fade(lantern, 0.0)?;
    outcome.compare("lantern-out", Rule::STRICT, &stage.draw()?.color, &unlit, None);
    Ok(outcome)
}
