//! The shading modes that are one formula of the normal, against that formula on an exact sphere.

use dapple::Shading;
use glam::Vec3;

use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, ONCE},
    reference::color,
    rule::Rule,
    scenes::balls::{self, Spot, TO_LIGHT},
    stage::{HEIGHT, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("lambert", ONCE, "Lambert is max(N·L, 0) on base colour, over an ambient floor.", |context| {
        follows(context, Shading::Lambert, lambert)
    }),
    Case("unlit", ONCE, "Unlit is base colour.", |context| follows(context, Shading::Unlit, |spot| spot.base)),
    Case("wrapped", ONCE, "Wrapped light reaches past the terminator, and is no brighter at its peak.", |context| {
        follows(context, Shading::Wrapped, |spot| lit(spot, (2.0 * spot.cosine() + 1.0) / 3.0))
    }),
    Case("half-lambert", ONCE, "Half-Lambert maps N·L to 0..1 and squares it.", |context| {
        follows(context, Shading::HalfLambert, |spot| lit(spot, spot.cosine().midpoint(1.0).powi(2)))
    }),
    Case("blinn-phong", ONCE, "Blinn-Phong adds one white lobe about the half vector.", |context| {
        let lobe = |spot: Spot| spot.normal.dot((TO_LIGHT + Vec3::Z).normalize()).max(0.0).powi(48);
        follows(context, Shading::BlinnPhong, |spot| lambert(spot) + 0.6 * lobe(spot))
    }),
    Case("gooch", ONCE, "Gooch runs from cool to warm by signed N·L.", |context| {
        follows(context, Shading::Gooch, |spot| {
            let (cool, warm) = (Vec3::new(0.0, 0.02, 0.3), Vec3::new(0.4, 0.26, 0.0));
            (cool + 0.15 * spot.base).lerp(warm + 0.6 * spot.base, spot.cosine().midpoint(1.0))
        })
    }),
    Case("rim", ONCE, "Rim adds a cool power of 1 − N·V to Lambert.", |context| {
        follows(context, Shading::Rim, |spot| lambert(spot) + Vec3::new(0.25, 0.5, 0.9) * (1.0 - spot.normal.z).powi(3))
    }),
    Case("normals", ONCE, "The picture's bytes are the view normal.", |context| {
        follows(context, Shading::Normals, |spot| color::linear_from_srgb(spot.normal * 0.5 + 0.5))
    }),
];

pub const AMBIENT_FLOOR: f32 = 0.15;

fn lit(spot: Spot, term: f32) -> Vec3 {
    spot.base * (AMBIENT_FLOOR + (1.0 - AMBIENT_FLOOR) * term.max(0.0))
}

pub fn lambert(spot: Spot) -> Vec3 {
    lit(spot, spot.cosine())
}

fn follows(context: &mut Context, mode: Shading, formula: impl Fn(Spot) -> Vec3) -> Result<Outcome> {
    follows_where(context, mode, |spot| Some(formula(spot)))
}

/// The formula may keep silent where it steps. The control is Lambert, or for Lambert no light at all.
pub fn follows_where(context: &mut Context, mode: Shading, formula: impl Fn(Spot) -> Option<Vec3>) -> Result<Outcome> {
    let shot = balls::shot(mode)?;
    let mut reference = Bitmap::from_fn(WIDTH, HEIGHT, |_, _| color::pixel(shot.view.background.truncate()));
    let mut judged: Vec<_> = (0..reference.pixels.len()).map(balls::shows_background).collect();
    for (spot, light) in balls::spots().filter_map(|spot| Some((spot, formula(spot)?))) {
        (reference.pixels[spot.index], judged[spot.index]) = (color::pixel(light.min(Vec3::ONE)), true);
    }
    let mut control = shot.clone();
    control.view.shading = if mode == Shading::Lambert { Shading::Unlit } else { Shading::Lambert };
    Ok(Outcome::of(Rule::Where(&judged), &context.draw(&shot)?.color, &reference, &context.draw(&control)?.color))
}
