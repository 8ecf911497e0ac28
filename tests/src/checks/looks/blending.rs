//! Additive and premultiplied blending.

use dapple::{
    AlphaMode::{self, Additive, Blend, Opaque, Premultiplied},
    Fog, Light, Material, MeshData, ModelBuilder,
};
use glam::{Affine3A, Vec3, Vec3A, Vec4, vec3a, vec4};

use super::{SIZE, parallel_view};
use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{CAMERA_DISTANCE, custom::pane, sheet, sized},
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("blend-modes", ONCE, "Additive and premultiplied surfaces blend in order and in fog, however many.", modes),
    Case("blend-lighting", ONCE, "They are lit as blended ones are, and an additive one casts no shadow.", lighting),
];

const FOG_COLOR: Vec3 = Vec3::new(0.3, 0.35, 0.4);
const FOG_DENSITY: f32 = 0.12;

/// An unlit sheet that fills the picture, or its upper half if it is opaque.
#[derive(Clone, Copy)]
struct Layer {
    mode: AlphaMode,
    color: Vec4,
    /// At the middle, and its change along X.
    depth: f32,
    slope: f32,
}

fn layer(mode: AlphaMode, color: Vec4, depth: f32, slope: f32) -> Layer {
    Layer { mode, color, depth, slope }
}

fn material(mut base: Material, mode: AlphaMode, alpha: f32) -> Material {
    base.base_color[3] = alpha;
    base.with_alpha_mode(mode)
}

fn shot(layers: &[Layer]) -> Result<Shot> {
    let mut shot = Shot::new(parallel_view());
    shot.view.fog = Some(Fog::new(FOG_DENSITY).with_color(FOG_COLOR));
    shot.view.background = vec4(0.1, 0.2, 0.05, 1.0);
    layers.iter().try_fold(shot, |shot, it| {
        let middle = vec3a(0.0, if it.mode == Opaque { 1.6 } else { 0.0 }, it.depth);
        let place = Affine3A::from_cols(vec3a(1.0, 0.0, it.slope), Vec3A::Y, Vec3A::Z, middle);
        shot.with_mesh(
            sheet(5.0, 3.2).transformed(place),
            material(Material::unlit(it.color.truncate()), it.mode, it.color.w),
        )
    })
}

/// Each pixel's layers, laid over each other from the furthest.
fn arithmetic(layers: &[Layer], background: Vec3) -> Bitmap {
    Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let depth = |it: &Layer| it.depth + it.slope * (x as f32 + 0.5 - SIZE[0] as f32 / 2.0) / 50.0;
        let mut here: Vec<_> = layers.iter().filter(|it| it.mode != Opaque || y < SIZE[1] / 2).collect();
        here.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        color::pixel(here.into_iter().fold(background, |behind, it| {
            let (light, covered) = match it.mode {
                Additive => (it.color.truncate() * it.color.w, 0.0),
                Premultiplied => (it.color.truncate(), it.color.w),
                _ => (it.color.truncate() * it.color.w, it.color.w),
            };
            let clear = (-FOG_DENSITY * (CAMERA_DISTANCE - depth(it))).exp();
            light * clear + FOG_COLOR * (1.0 - clear) * covered + behind * (1.0 - covered)
        }))
    })
}

fn modes(context: &mut Context) -> Result<Outcome> {
    let wall = layer(Opaque, vec4(0.2, 0.1, 0.1, 1.0), -3.5, 0.0);
    // None meets another at a pixel's centre.
    let crossing = vec![
        wall,
        layer(Additive, vec4(0.8, 0.3, 0.0, 0.5), 0.0, 0.5),
        layer(Premultiplied, vec4(0.0, 0.3, 0.1, 0.4), 0.1, -0.5),
        layer(Blend, vec4(0.1, 0.1, 0.9, 0.5), 0.4, 0.0),
        layer(Premultiplied, vec4(0.1, 0.1, 0.2, 0.0), -0.6, 0.0),
        layer(Additive, vec4(0.0, 0.2, 0.2, 1.0), 0.8, 0.0),
    ];
    // Far more than a pixel keeps: flames among smoke, and then flames in front of two sheets that cross.
    let flame = |index: u8| layer(Additive, vec4(0.09, 0.04, 0.01, 0.6), 0.9 + 0.125 * f32::from(index), 0.0);
    let smoke = |index: u8| layer(Blend, vec4(0.1, 0.2, 0.3, 0.25), 0.95 + 0.25 * f32::from(index), 0.0);
    let smoky: Vec<_> = (0..16).map(flame).chain((0..8).map(smoke)).chain([wall]).collect();
    let sheets =
        [layer(Blend, vec4(0.0, 0.5, 0.0, 0.7), -0.5, 0.5), layer(Blend, vec4(0.0, 0.0, 0.6, 0.7), -0.5, -0.5)];
    let screened: Vec<_> = (0..12).map(flame).chain(sheets).chain([wall]).collect();
    let alone: Vec<_> = (0..12).map(flame).chain([wall]).collect();

    let mut outcome = Outcome::default();
    for (name, layers) in [("crossing", &crossing), ("smoky", &smoky), ("screened", &screened), ("alone", &alone)] {
        let shot = shot(layers)?;
        let background = shot.view.background.truncate();
        let as_blended = |it: &Layer| Layer { mode: if it.mode == Opaque { Opaque } else { Blend }, ..*it };
        let control = arithmetic(&layers.iter().map(as_blended).collect::<Vec<_>>(), background);
        outcome.compare(
            name,
            Rule::STRICT,
            &context.draw(&shot)?.color,
            &arithmetic(layers, background),
            Some(&control),
        );
    }

    let shot = shot(&crossing)?;
    let mut stage = context.stage(Setup::Default, &shot)?;
    for (index, it) in crossing.iter().enumerate().skip(1) {
        stage.dress(index, pane(Material::default().with_alpha_mode(it.mode))?, &[("color", it.color.into())])?;
    }
    let expected = arithmetic(&crossing, shot.view.background.truncate());
    outcome.compare("custom", Rule::STRICT, &stage.draw()?.color, &expected, None);
    Ok(outcome)
}

fn lighting(context: &mut Context) -> Result<Outcome> {
    let (paint, alpha) = (Vec3::new(0.9, 0.5, 0.2), 0.6);
    let mut shot = Shot::new(parallel_view()).lit_by([sized(Light::sun(Vec3::new(0.9, -0.2, -1.0), 1.0), 256)]);
    shot = shot.with_mesh(sheet(5.0, 3.2).translated([0.0, 0.0, -2.0]), Material::matte([0.5; 3]))?;
    shot = shot.with_mesh(MeshData::sphere(0.8, 16).translated([-1.0, 0.2, 0.0]), Material::default())?;
    let mut stage = context.stage(Setup::Default, &shot)?;
    let ball = stage.instances[1];
    let mut draw = |paint: Vec3, mode: AlphaMode, casts: bool| {
        let material = stage.add_material(material(Material::matte(paint).with_roughness(0.5), mode, alpha))?;
        stage.renderer.set_material(ball, Some(material))?;
        stage.renderer.set_casts_shadows(ball, casts)?;
        Ok::<_, crate::Error>(stage.draw()?.color)
    };
    let (blended, unshadowed) = (draw(paint, Blend, true)?, draw(paint, Blend, false)?);
    let mut outcome = Outcome::of(Rule::STRICT, &draw(paint * alpha, Premultiplied, true)?, &blended, &unshadowed);
    let (additive, never_casting) = (draw(paint, Additive, true)?, draw(paint, Additive, false)?);
    outcome.compare("additive-shadow", Rule::IDENTICAL, &additive, &never_casting, Some(&unshadowed));
    drop(stage);

    // From afar, texels that only add light and texels that only cover give their plain mean.
    let mut model = ModelBuilder::new();
    let image = model.add_image(2, 1, [255, 0, 0, 0, 0, 0, 0, 255]);
    let mut far_away = sheet(5.0, 3.2);
    far_away.uvs.iter_mut().for_each(|uv| *uv *= 4000.0);
    let mapped = Material::unlit([1.0; 3]).with_base_color_map(image).with_alpha_mode(Premultiplied);
    let mut shot = Shot::new(parallel_view());
    shot.view.background = vec4(0.0, 0.6, 0.0, 1.0);
    shot.models.push((model.mesh(far_away, mapped).build()?, Affine3A::IDENTITY));
    let [mean, weighted] = [0.5, 0.0].map(|red| blended.map(|_| color::pixel(Vec3::new(red, 0.3, 0.0))));
    outcome.compare("mips", Rule::STRICT, &context.draw(&shot)?.color, &mean, Some(&weighted));
    Ok(outcome)
}
