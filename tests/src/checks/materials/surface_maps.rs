//! Normal maps against tilted normals, and the other maps against plain factors.

use std::f32::consts::FRAC_PI_2;

use dapple::Light;
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{
    Context, Outcome, Result,
    checks::{BOTH, Case, WITH_BASELINE, draw_panels},
    rule::Rule,
    scenes::{
        head_on, model_with_images, noise,
        panel::{Panel, Texture, mirrored, shades, tilts, turned_away},
        unshadowed,
    },
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("sun-from-left", BOTH, "A normal map's red leans along the tangent.", |c| under(c, sun([1.0, 0.0, -0.7]))),
    Case("sun-from-right", BOTH, "So it does for a sun on the other side.", |c| under(c, sun([-1.0, 0.0, -0.7]))),
    Case("sun-from-above", BOTH, "A normal map's green leans up the image.", |c| under(c, sun([0.0, -1.0, -0.7]))),
    Case("sun-from-below", BOTH, "So it does for a sun underneath.", |context| under(context, sun([0.0, 1.0, -0.7]))),
    Case("sun-ahead", BOTH, "A mapped normal is normalised.", |context| under(context, sun([0.0, 0.0, -1.0]))),
    Case("sun-grazing", BOTH, "Texels that lean from the sun are dark.", |c| under(c, sun([1.0, -0.6, -0.1]))),
    Case("point-light", BOTH, "A point light sees mapped normals.", |context| under(context, lamp())),
    Case("spot-light", BOTH, "A spot sees mapped normals.", |context| {
        under(context, Light::spot(Vec3::new(-1.0, 1.0, 2.0), Vec3::new(0.5, -0.5, -1.0), 14.0, 0.3, 0.7))
    }),
    Case("scale", BOTH, "The scale multiplies X and Y.", |context| compare(context, &scaled(1.7), &bumpy())),
    Case("negative-scale", BOTH, "A negative scale leans the other way.", |c| compare(c, &scaled(-0.6), &scaled(0.6))),
    Case("zero-scale", BOTH, "A scale of zero leaves the geometric normal, however little blue there is.", |context| {
        let faint = Texture::square(4, |i| [40 + 12 * i as u8, 200, [128, 129, 180, 255][i % 4], 255]);
        compare(context, &Panel { normal_map: Some(faint), ..scaled(0.0) }, &bumpy())
    }),
    Case("ignored-alpha", BOTH, "A normal map's alpha plays no part.", |context| {
        compare(context, &Panel { normal_map: Some(tilts(|i| [0, 90, 255][i % 3])), ..bumpy() }, &Panel::default())
    }),
    Case("handedness", BOTH, "A tangent's W flips the bitangent.", |context| {
        compare(context, &Panel { tangent: Some(Vec4::new(1.0, 0.0, 0.0, -1.0)), ..bumpy() }, &bumpy())
    }),
    Case("turned", BOTH, "The tangent frame turns with its instance.", |context| {
        compare(context, &Panel { place: Affine3A::from_rotation_z(FRAC_PI_2), ..bumpy() }, &bumpy())
    }),
    Case("stretched", BOTH, "Normals go through the inverse transpose, and tangents through the matrix.", stretched),
    Case("mirrored", BOTH, "A mirrored instance flips winding and handedness.", |context| {
        let panel = Panel { place: mirrored(), ..bumpy() };
        compare(context, &panel, &Panel { tangent: Some(Vec4::new(1.0, 0.0, 0.0, -1.0)), ..panel.clone() })
    }),
    Case("back-face", BOTH, "A back face flips the final, mapped normal.", |c| back_face(c, turned_away())),
    Case("mirrored-back-face", BOTH, "So does a mirrored one.", |c| back_face(c, turned_away() * mirrored())),
    Case("generated-tangents", BOTH, "Generated tangents shade a curved surface as authored ones do.", cylinder),
    Case("mirrored-uvs", BOTH, "Generated tangents stay split along a mirror line of the UVs.", |context| {
        let authored = Panel { mirrored_uvs: true, ..bumpy() };
        compare(context, &Panel { tangent: None, ..authored.clone() }, &authored)
    }),
    Case(
        "flat-normals",
        BOTH,
        "Without normals, a surface is flat and its authored tangents are ignored.",
        |context| {
            let askew = Panel { tangent: Some(Vec4::new(0.0, 1.0, 0.0, -1.0)), ..bumpy() };
            compare(context, &Panel { normal: None, ..askew.clone() }, &askew)
        },
    ),
    Case("occlusion-red", BOTH, "Occlusion is the map's red alone, from none at 0 to all at 255.", |context| {
        let greens = Texture { image: shades().image.map(|[_, green, ..]| [green; 4]), ..shades() };
        compare(context, &occluded(1.0), &Panel { occlusion_map: Some(greens), ..occluded(1.0) })
    }),
    Case("occlusion-strength", BOTH, "Strength mixes from 1 to the map.", |c| {
        compare(c, &occluded(0.4), &occluded(1.0))
    }),
    Case("occlusion-zero", BOTH, "A strength of zero occludes nothing.", |c| {
        compare(c, &occluded(0.0), &occluded(1.0))
    }),
    Case("occlusion-spares-lights", BOTH, "Occlusion leaves direct light alone.", |context| {
        let darkened = Panel { base_color_map: Some(shades()), ..occluded(1.0) };
        compare_in(context, &Shot::new(head_on()).lit_by(lights()), &occluded(1.0), &darkened)
    }),
    Case("occlusion-spares-emission", BOTH, "Occlusion leaves emission alone.", |context| {
        let glowing = Panel { emissive: Vec3::new(0.6, 0.3, 0.1), ..occluded(1.0) };
        compare_in(context, &Shot::new(head_on()), &glowing, &Panel { emissive_map: Some(shades()), ..glowing.clone() })
    }),
    Case("five-maps", WITH_BASELINE, "Each map has its own channels, colour space, UV set and transform.", five_maps),
];

fn sun(direction: [f32; 3]) -> Light {
    Light::sun(direction.into(), 2.5)
}

fn lamp() -> Light {
    Light::point(Vec3::new(1.2, -0.8, 1.5), 4.0)
}

/// From two sides and in two colours, so that no wrong normal looks like the right one.
fn lights() -> [Light; 2] {
    [sun([0.7, -0.4, -1.0]).with_color(Vec3::new(0.8, 0.5, 0.1)), lamp().with_color(Vec3::new(0.1, 0.4, 1.0))]
        .map(unshadowed)
}

fn setting() -> Shot {
    let mut view = head_on();
    view.ambient = Vec3::new(0.3, 0.25, 0.35);
    Shot::new(view).lit_by(lights())
}

fn bumpy() -> Panel {
    Panel { normal_map: Some(tilts(|_| 255)), tangent: Some(Vec4::new(1.0, 0.0, 0.0, 1.0)), ..Panel::default() }
}

fn scaled(normal_scale: f32) -> Panel {
    Panel { normal_scale, ..bumpy() }
}

fn occluded(occlusion_strength: f32) -> Panel {
    Panel { occlusion_map: Some(shades()), occlusion_strength, ..Panel::default() }
}

fn compare_in(context: &mut Context, setting: &Shot, panel: &Panel, control: &Panel) -> Result<Outcome> {
    let [picture, reference, control] = draw_panels(context, setting, panel, control)?;
    Ok(Outcome::of(Rule::STRICT, &picture.color, &reference.color, &control.color))
}

fn compare(context: &mut Context, panel: &Panel, control: &Panel) -> Result<Outcome> {
    compare_in(context, &setting(), panel, control)
}

fn under(context: &mut Context, light: Light) -> Result<Outcome> {
    compare_in(context, &Shot::new(head_on()).lit_by([unshadowed(light)]), &bumpy(), &Panel::default())
}

/// The authored frame leans, since a matrix and its inverse transpose agree on the axes.
fn stretched(context: &mut Context) -> Result<Outcome> {
    let normal = Vec3::new(0.4, 0.3, 1.0).normalize();
    let tangent = Vec3::new(1.0, 0.6, 0.0).reject_from(normal).normalize().extend(1.0);
    let leaning = Panel { normal: Some(normal), tangent: Some(tangent), ..bumpy() };
    let stretch = Vec2::new(2.0, 0.5);
    compare(context, &Panel { place: Affine3A::from_scale(stretch.extend(0.8)), stretch, ..leaning.clone() }, &leaning)
}

/// The control is what flipping the normal before mapping it would give.
fn back_face(context: &mut Context, place: Affine3A) -> Result<Outcome> {
    let panel = Panel { place, double_sided: true, ..bumpy() };
    compare(context, &panel, &Panel { normal_scale: -1.0, ..panel.clone() })
}

fn cylinder(context: &mut Context) -> Result<Outcome> {
    let mut draw = |handedness: Option<f32>| {
        let mut geometry = Geometry::lathe(&[[1.0, -1.0], [1.0, 1.0]], 24);
        if let Some(w) = handedness {
            geometry.tangents = geometry.normals.iter().map(|&normal| Vec3::Y.cross(normal).extend(w).into()).collect();
        }
        let glb = model_with_images(&geometry, |glb| {
            Material::default().roughness(0.6).normal_map(tilts(|_| 255).map(glb), 1.0)
        });
        context.draw(&setting().with(glb)?).map(|frame| frame.color)
    };
    Ok(Outcome::of(Rule::STRICT, &draw(None)?, &draw(Some(1.0))?, &draw(Some(-1.0))?))
}

fn five_maps(context: &mut Context) -> Result<Outcome> {
    let speckles = |seed, floor: u8| Texture::square(4, |i| noise(seed, i as u32, 0).map(|byte| byte.max(floor)));
    let plain = Panel {
        base_color_map: Some(speckles(2, 60)),
        metallic_roughness_map: Some(speckles(3, 130)),
        occlusion_map: Some(shades()),
        emissive_map: Some(speckles(4, 0)),
        metallic: 0.9,
        roughness: 0.9,
        emissive: Vec3::new(0.2, 0.3, 0.1),
        ..bumpy()
    };
    let panel = Panel {
        metallic_roughness_map: Some(Texture { transform: Some(([0.5, 0.25], 0.0, [1.0, 2.0])), ..speckles(3, 130) }),
        occlusion_map: Some(Texture { uv_set: 1, ..shades() }),
        emissive_map: Some(Texture { uv_set: 1, transform: Some(([0.0; 2], FRAC_PI_2, [1.0; 2])), ..speckles(4, 0) }),
        ..plain.clone()
    };
    compare(context, &panel, &plain)
}
