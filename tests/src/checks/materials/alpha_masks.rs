//! Masks against the same shapes cut from geometry: in colour, in depth and in each kind of shadow.

use std::f32::consts::FRAC_PI_2;

use dapple::Light;
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Vec3, Vec4};

use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, EVERY_PATH, ONCE, WITH_SPLIT, draw_panels},
    context::Setup,
    rule::Rule,
    scenes::{
        CAMERA_DISTANCE, head_on, model,
        panel::{Panel, Texture, mirrored, shades, tilts, turned_away},
        sized, unshadowed,
    },
    stage::{Shot, import},
};

pub const CASES: &[Case] = &[
    Case("texels", EVERY_PATH, "Of alphas 0, 127, 128 and 255, the default cutoff keeps the last two.", |context| {
        cut(context, &four_alphas(0.5), &four_alphas(0.49))
    }),
    Case("cutoff-zero", WITH_SPLIT, "A cutoff of zero keeps even zero alpha, in its own colour.", |context| {
        cut(context, &four_alphas(0.0), &four_alphas(0.001))
    }),
    Case("equality", WITH_SPLIT, "An alpha that equals the cutoff passes.", equality),
    Case("cutoff-one", WITH_SPLIT, "A cutoff of one keeps full alpha.", |context| {
        cut(context, &four_alphas(1.0), &four_alphas(1.001))
    }),
    Case("above-one", WITH_SPLIT, "A cutoff above one hides the material.", |context| {
        cut(context, &four_alphas(1.001), &four_alphas(1.0))
    }),
    Case("factor", WITH_SPLIT, "The factor's alpha multiplies the texture's.", |context| {
        cut(context, &halved(), &Panel { alpha: 1.0, ..halved() })
    }),
    Case(
        "factor-only-kept",
        WITH_SPLIT,
        "A mask with no image and no UVs is drawn when its factor equals the cutoff.",
        |c| cut(c, &factor_only(0.5), &factor_only(0.499)),
    ),
    Case(
        "factor-only-hidden",
        WITH_SPLIT,
        "A mask with no image and no UVs is hidden when its factor is less.",
        |context| cut(context, &factor_only(0.499), &factor_only(0.5)),
    ),
    Case("opaque", WITH_SPLIT, "An opaque material ignores alpha.", |context| {
        cut(context, &Panel { cutoff: None, alpha: 0.25, ..four_alphas(0.5) }, &four_alphas(0.5))
    }),
    Case("vertex-alpha", WITH_SPLIT, "Texture, factor and vertex alpha multiply.", |context| {
        cut(context, &fading(), &Panel { vertex_alpha: false, ..fading() })
    }),
    Case("uv-set", WITH_SPLIT, "A mask reads the UV set that it names.", |context| {
        cut(context, &second_set(), &letter())
    }),
    Case("texture-transform", WITH_SPLIT, "A mask is offset, turned and scaled by its transform.", |context| {
        cut(context, &transformed(FRAC_PI_2), &transformed(-FRAC_PI_2))
    }),
    Case("mirrored", WITH_SPLIT, "A mirrored, single-sided mask keeps its front.", |context| {
        cut(context, &Panel { place: mirrored(), ..letter() }, &letter())
    }),
    Case("back-face-drawn", WITH_SPLIT, "A double-sided mask is cut and lit from behind.", |context| {
        cut(context, &from_behind(true), &from_behind(false))
    }),
    Case("back-face-culled", WITH_SPLIT, "A single-sided mask is not seen from behind.", |context| {
        cut(context, &from_behind(false), &from_behind(true))
    }),
    Case("with-maps", EVERY_PATH, "A mask takes normal and occlusion maps.", with_maps),
    Case("output-alpha", WITH_SPLIT, "A covered pixel has alpha 1, and an uncovered one writes nothing.", output_alpha),
    Case("uncut-geometry", ONCE, "A mask leaves the artifact's positions and indices whole.", uncut_geometry),
    Case("sun-shadow", EVERY_PATH, "A sun's shadows follow every rule of masks.", |context| {
        shadows(context, sized(Light::sun(Vec3::new(0.23, -0.17, -1.0), 2.5), 512))
    }),
    Case(
        "point-shadow",
        WITH_SPLIT,
        "A point light's shadows follow every rule of masks, across cube faces.",
        |context| shadows(context, sized(Light::point(Vec3::new(0.13, 0.07, 1.4), 12.0), 384)),
    ),
    Case("spot-shadow", WITH_SPLIT, "A spot's shadows follow every rule of masks.", |context| {
        shadows(
            context,
            sized(Light::spot(Vec3::new(0.3, 0.2, 3.0), Vec3::new(-0.1, -0.05, -1.0), 36.0, 0.7, 0.85), 512),
        )
    }),
];

const WALL_DISTANCE: f32 = 0.5;

fn four_alphas(cutoff: f32) -> Panel {
    let texels = [[230, 60, 200, 0], [240, 200, 40, 127], [60, 200, 70, 128], [60, 120, 240, 255]];
    Panel { base_color_map: Some(Texture::square(2, |i| texels[i])), cutoff: Some(cutoff), ..Panel::default() }
}

fn halved() -> Panel {
    Panel { alpha: 0.5, ..four_alphas(0.25) }
}

fn factor_only(alpha: f32) -> Panel {
    Panel { alpha, cutoff: Some(0.5), ..Panel::default() }
}

/// The rows end at 4/8, 5/8 and 6/8 of the way across, and the last is hidden.
fn fading() -> Panel {
    let rows = Texture::square(4, |i| [60, 200, 70, [255, 204, 170, 0][i / 4]]);
    Panel { base_color_map: Some(rows), alpha: 0.5, cutoff: Some(0.25), vertex_alpha: true, ..Panel::default() }
}

/// An F, which no turn or flip takes to itself.
fn letter_texture() -> Texture {
    const LETTER: &[u8; 16] = b"#####...###.#...";
    Texture::square(4, |i| if LETTER[i] == b'#' { [60, 250 - 10 * i as u8, 70, 255] } else { [255, 0, 255, 0] })
}

fn cut_by(texture: Texture) -> Panel {
    Panel { base_color_map: Some(texture), cutoff: Some(0.5), ..Panel::default() }
}

pub fn letter() -> Panel {
    cut_by(letter_texture())
}

fn second_set() -> Panel {
    cut_by(Texture { uv_set: 1, ..letter_texture() })
}

fn transformed(rotation: f32) -> Panel {
    cut_by(Texture { transform: Some(([0.25, 0.5], rotation, [2.0, 1.0])), ..letter_texture() })
}

fn from_behind(double_sided: bool) -> Panel {
    Panel { place: turned_away(), double_sided, ..letter() }
}

fn lit() -> Shot {
    let mut view = head_on();
    view.ambient = Vec3::splat(0.2);
    Shot::new(view).lit_by([unshadowed(Light::sun(Vec3::new(0.5, -0.4, -1.0), 2.5))])
}

/// An unlit plane behind the panel, which is added after it.
fn backed() -> Result<Shot> {
    let backing = Geometry::quad(4.0, 2.8).translated(Vec3::NEG_Z * WALL_DISTANCE);
    lit().with(model(&backing, &Material::color([0.3, 0.2, 0.15]).unlit()))
}

fn cut(context: &mut Context, panel: &Panel, control: &Panel) -> Result<Outcome> {
    let frames = draw_panels(context, &backed()?, panel, control)?;
    let [picture, reference, control] = &frames;
    let mut outcome = Outcome::of(Rule::STRICT, &picture.color, &reference.color, &control.color);
    let [picture, reference, control] = frames.map(|frame| frame.depth(CAMERA_DISTANCE - 0.25..CAMERA_DISTANCE + 0.75));
    outcome.compare("depth", Rule::STRICT, &picture, &reference, Some(&control));
    Ok(outcome)
}

/// The shader allows for a sampler's rounding of 128/255, so only a full texel times a factor is equal to the bit.
fn equality(context: &mut Context) -> Result<Outcome> {
    let mut outcome = cut(context, &four_alphas(128.0 / 255.0), &four_alphas(128.1 / 255.0))?;
    let [equal, less] = [0.5, 0.499].map(|alpha| Panel { alpha, ..four_alphas(0.5) });
    let [picture, reference, control] = draw_panels(context, &backed()?, &equal, &less)?;
    outcome.compare("to-the-bit", Rule::STRICT, &picture.color, &reference.color, Some(&control.color));
    Ok(outcome)
}

fn with_maps(context: &mut Context) -> Result<Outcome> {
    let panel = Panel { normal_map: Some(tilts(|_| 255)), occlusion_map: Some(shades()), ..letter() };
    let [picture, reference, control] = draw_panels(context, &backed()?, &panel, &letter())?;
    Ok(Outcome::of(Rule::STRICT, &picture.color, &reference.color, &control.color))
}

fn output_alpha(context: &mut Context) -> Result<Outcome> {
    let mut setting = lit();
    setting.view.background = Vec4::ZERO;
    let [picture, reference, control] = draw_panels(context, &setting, &four_alphas(0.5), &four_alphas(0.0))?;
    let mut outcome = Outcome::of(Rule::STRICT, &picture.color, &reference.color, &control.color);
    let with_alpha = |alpha| picture.color.count(|pixel| pixel[3] == alpha) as f64;
    let two_texels = 2.0 * 100.0 * 100.0;
    outcome.measure("pixels of alpha 1", with_alpha(255), Bound::Exactly(two_texels));
    outcome.measure("pixels of alpha 0", with_alpha(0), Bound::Exactly(picture.color.pixels.len() as f64 - two_texels));
    Ok(outcome)
}

fn uncut_geometry(context: &mut Context) -> Result<Outcome> {
    let hidden = four_alphas(2.0);
    let whole = import(Panel { cutoff: None, ..hidden.clone() }.model())?;
    let stage = context.stage(Setup::Default, &lit().with(hidden.model())?)?;
    let corners = |artifact: &dapple::Artifact| -> Vec<[f32; 3]> {
        artifact.primitives.iter().flat_map(|it| it.indices.iter().map(|&index| it.positions[index as usize])).collect()
    };
    let kept = corners(stage.renderer.model(stage.models[0])?);
    let mut outcome = Outcome::default();
    outcome.measure("triangles of a wholly hidden panel", kept.len() as f64 / 3.0, Bound::Exactly(4.0));
    outcome.require("they are those of the opaque panel", kept == corners(&whole));
    Ok(outcome)
}

/// Twelve masks before a wall. The near plane lies between them, so that the camera sees only their shadows.
pub fn shadows(context: &mut Context, light: Light) -> Result<Outcome> {
    let panels = [
        four_alphas(128.0 / 255.0),
        four_alphas(0.0),
        four_alphas(1.001),
        halved(),
        fading(),
        second_set(),
        transformed(FRAC_PI_2),
        Panel { place: mirrored(), ..letter() },
        from_behind(true),
        from_behind(false),
        factor_only(0.5),
        factor_only(0.499),
    ];
    let mut view = head_on();
    view.camera.near = Some(CAMERA_DISTANCE + WALL_DISTANCE / 2.0);
    view.ambient = Vec3::splat(0.02);
    let wall = Geometry::quad(5.6, 3.6).translated(Vec3::NEG_Z * WALL_DISTANCE);
    let is_sun = light.kind == dapple::LightKind::Sun;
    let setting = Shot::new(view).lit_by([light]).with(model(&wall, &Material::default()))?;
    let (mut masked, mut cut, mut solid) = (setting.clone(), setting.clone(), setting);
    for (index, panel) in panels.iter().enumerate() {
        let centre = Vec3::new((index % 4) as f32 - 1.5, 1.0 - (index / 4) as f32, 0.0) * Vec3::new(0.95, 0.8, 0.0);
        // The turn keeps edges from running along a row of shadow texels, which would then all round alike.
        let slot = Affine3A::from_translation(centre)
            * Affine3A::from_rotation_z(0.1)
            * Affine3A::from_scale(Vec3::splat(0.32));
        masked = masked.with_at(panel.model(), slot * panel.place)?;
        // A sun is stopped by either side.
        cut =
            cut.with_at(Panel { double_sided: panel.double_sided || is_sun, ..panel.clone() }.tiles(Vec3::ZERO), slot)?;
        solid = solid.with_at(Panel { cutoff: None, ..panel.clone() }.model(), slot * panel.place)?;
    }
    Ok(Outcome::of(
        Rule::Edges,
        &context.draw(&masked)?.color,
        &context.draw(&cut)?.color,
        &context.draw(&solid)?.color,
    ))
}
