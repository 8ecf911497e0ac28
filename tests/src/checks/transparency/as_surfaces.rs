//! What transparent surfaces share with opaque ones: they hide, receive shadows, move and are picked.

use dapple::{AlphaMode, Light, Material, MeshData, Sprite, SpriteBlend, SpriteStyle};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{blended, over, parallel_shot};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE, WITH_SPLIT},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{CAMERA_DISTANCE, PIXELS_PER_UNIT, on_the_plane, sheet, sized},
    stage::{HEIGHT, WIDTH, by_both_rasterisers, depth_picture},
};

pub const CASES: &[Case] = &[
    Case("solid", WITH_SPLIT, "Texels of full alpha have a depth, and nothing behind them is gathered.", solid),
    Case("receivers", EXTREMES, "Shadow maps are drawn only where they are read, by blended surfaces too.", receivers),
    Case("pick-and-motion", ONCE, "A pane is picked and has its own motion, unless it is too faint.", pick_and_motion),
    Case("sprite-behind", ONCE, "A sprite dims only the added light that is behind it.", sprite_behind),
];

/// One blended mesh is solid on the left and half clear on the right. A veil lies behind it all.
fn solid(context: &mut Context) -> Result<Outcome> {
    let (left, right, veil) =
        (Vec4::new(0.9, 0.2, 0.1, 1.0), Vec4::new(0.1, 0.8, 0.2, 0.5), Vec4::new(0.2, 0.2, 1.0, 0.5));
    let half = |x: f32, color: Vec4| sheet(2.5, 3.2).translated([x, 0.0, 1.0]).with_colors([color; 4]);
    let shot = parallel_shot()
        .with_mesh(half(-1.25, left).merged(half(1.25, right)), blended(Vec4::ONE))?
        .with_mesh(sheet(5.0, 3.2), blended(veil))?;
    let drawn = context.draw(&shot)?;
    let behind = over(shot.view.background.truncate(), veil);
    let picture = |left| {
        Bitmap::from_fn(WIDTH, HEIGHT, |x, _| color::pixel(over(behind, if x < WIDTH / 2 { left } else { right })))
    };
    let mut outcome = Outcome::of(Rule::STRICT, &drawn.color, &picture(left), &picture(left.with_w(0.5)));

    let depth = |of_left: f32| {
        let distance = |index| if index % WIDTH < WIDTH / 2 { of_left } else { f32::INFINITY };
        depth_picture(WIDTH, &(0..WIDTH * HEIGHT).map(distance).collect::<Vec<_>>(), 0.0..5.0)
    };
    outcome.compare(
        "depth",
        Rule::STRICT,
        &drawn.depth(0.0..5.0),
        &depth(CAMERA_DISTANCE - 1.0),
        Some(&depth(f32::INFINITY)),
    );
    let in_the_right_half = drawn.statistics.transparent_fragments as f64 / f64::from(WIDTH * HEIGHT / 2);
    outcome.measure("fragments, over the pixels of the right half", in_the_right_half, Bound::Exactly(2.0));
    Ok(outcome)
}

/// The shadows fall on a pane that casts none, and on nothing opaque. A ball lies behind it, out of the view.
fn receivers(context: &mut Context) -> Result<Outcome> {
    let mut veil = Material::matte([1.0; 3]).with_alpha_mode(AlphaMode::Blend);
    veil.base_color[3] = 0.45;
    let lights = [Light::sun(Vec3::new(0.0, -1.0, -1.0), 2.0), Light::point(Vec3::new(0.3, 4.0, 3.0), 40.0)];
    let mut shot = parallel_shot()
        .with_mesh(sheet(3.0, 2.0), veil)?
        .with_mesh(MeshData::cuboid([0.8, 0.3, 0.3]).translated([0.0, 2.0, 1.7]), Material::matte([0.8; 3]))?
        .with_mesh(MeshData::sphere(0.3, 8).translated([0.0, -4.0, -4.0]), Material::matte([0.8; 3]))?
        .lit_by(lights.map(|light| sized(light, 256)));
    shot.view.shadow_cache = false;
    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.renderer.set_casts_shadows(stage.instances[0], false)?;
    let culled = stage.draw()?;
    let (whole, none) =
        (stage.draw_changed(|view| view.cull = false)?, stage.draw_changed(|view| view.shadows = false)?);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &culled.color, &whole.color, &none.color);
    let drawn = f64::from(culled.statistics.shadow_views_drawn);
    outcome.measure(
        "maps drawn only for their receivers",
        culled.statistics.shadow_views_in_part,
        Bound::Exactly(drawn),
    );
    outcome.measure(
        "shadow triangles, over those of whole maps",
        by_both_rasterisers(culled.statistics.shadow_triangles)
            / by_both_rasterisers(whole.statistics.shadow_triangles),
        Bound::AtMost(0.5),
    );
    Ok(outcome)
}

/// Three panes slide across a still wall.
fn pick_and_motion(context: &mut Context) -> Result<Outcome> {
    const STEP: Vec3 = Vec3::new(0.05, 0.02, 0.0);
    // Each has its alpha, and whether it is picked and followed.
    let panes = [(0.7, true, true), (0.3, true, false), (0.05, false, false)];
    let mut shot = parallel_shot().with_mesh(sheet(5.0, 3.2), Material::unlit([0.3; 3]))?;
    (shot.view.outputs, shot.view.motion) = (true, true);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let place = |index: usize| Vec3::new(1.5 * (index as f32 - 1.0), 0.0, 1.0);
    for (index, (alpha, ..)) in panes.into_iter().enumerate() {
        let pane = sheet(1.0, 1.0).into_model(blended(Vec4::new(0.9, 0.6, 0.1, alpha)))?;
        stage.add(pane, Affine3A::from_translation(place(index) - STEP))?;
    }
    stage.draw()?;
    for index in 0..panes.len() {
        stage.renderer.set_transform(stage.instances[1 + index], Affine3A::from_translation(place(index)))?;
    }
    stage.draw()?;

    let (view, mut outcome) = (stage.views[0], Outcome::default());
    let motion = stage.renderer.read_motion(view)?;
    for (index, (alpha, is_picked, is_followed)) in panes.into_iter().enumerate() {
        let pixel = [WIDTH / 2 - 150 + 150 * index as u32, HEIGHT / 2];
        let hit = stage.renderer.pick(view, pixel)?.ok_or(crate::Error::Missing("hit"))?;
        let (instance, z) = if is_picked { (stage.instances[1 + index], 1.0) } else { (stage.instances[0], 0.0) };
        outcome.require(
            format!("alpha {alpha}: the right one is picked"),
            hit.object.is_some_and(|it| it.instance == instance),
        );
        let error = hit.position.distance(on_the_plane(pixel[0], pixel[1]).with_z(z));
        outcome.measure(format!("alpha {alpha}: the error of its place"), error, Bound::AtMost(1e-4));

        let expected = if is_followed { Vec2::new(-STEP.x, STEP.y) * PIXELS_PER_UNIT } else { Vec2::ZERO };
        let error = motion.pixels[(pixel[1] * WIDTH + pixel[0]) as usize].distance(expected);
        outcome.measure(format!("alpha {alpha}: the error of the motion, in pixels"), error, Bound::AtMost(0.02));
    }
    Ok(outcome)
}

/// A sprite that fills the picture lies between two additive sheets.
fn sprite_behind(context: &mut Context) -> Result<Outcome> {
    let (wall, far, near) = (Vec3::splat(0.1), Vec3::new(0.5, 0.0, 0.1), Vec3::new(0.0, 0.4, 0.1));
    let smoke = Vec4::new(0.1, 0.1, 0.3, 0.75);
    let glow = |color: Vec3| Material::unlit(color).with_alpha_mode(AlphaMode::Additive);
    let at = |z: f32| sheet(5.0, 3.2).translated([0.0, 0.0, z]);
    let shot = parallel_shot().with_mesh(at(-2.0), Material::unlit(wall))?;
    let mut stage =
        context.stage(Setup::Default, &shot.with_mesh(at(-1.0), glow(far))?.with_mesh(at(1.0), glow(near))?)?;
    stage.add_sprites(SpriteStyle::new(SpriteBlend::Alpha), &[Sprite::new(Vec3::ZERO, 6.0).with_color(smoke)])?;
    let flat = |light: Vec3| Bitmap::from_fn(WIDTH, HEIGHT, |_, _| color::pixel(light));
    let (expected, on_top) = (over(wall + far, smoke) + near, over(wall + far + near, smoke));
    Ok(Outcome::of(Rule::STRICT, &stage.draw()?.color, &flat(expected), &flat(on_top)))
}
