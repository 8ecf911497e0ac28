//! The levels that the device holds against those computed on the CPU, for each role of an image.

use dapple::testing::Map as Role;
use dapple_fixtures::{Filter, Geometry, Glb, Map, Material, Node, Sampler};
use glam::Vec3;

use crate::{
    Bitmap, Context, Error, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    reference::mips::{Averaging, levels},
    rule::Rule,
    scenes::{head_on, model, model_with_images, noise},
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("mask", ONCE, "A mask's colour is averaged in linear light, weighted by alpha.", |context| {
        in_role(context, Setup::AverageMips, MASK, Averaging::Light)
    }),
    Case("base-color", ONCE, "Opaque colour is averaged in linear light, whatever its alpha.", |context| {
        in_role(context, Setup::Default, BASE_COLOR, Averaging::WeightedLight)
    }),
    Case("emissive", ONCE, "Emission is averaged in linear light.", |context| {
        in_role(context, Setup::Default, EMISSIVE, Averaging::Numbers)
    }),
    Case("normal", ONCE, "Normals are averaged, then renormalised.", |context| {
        in_role(context, Setup::Default, NORMAL, Averaging::Numbers)
    }),
    Case("occlusion", ONCE, "Occlusion is averaged as it is.", |context| {
        in_role(context, Setup::Default, OCCLUSION, Averaging::Light)
    }),
    Case("metallic-roughness", ONCE, "Metal and roughness are averaged as they are.", |context| {
        in_role(context, Setup::Default, FINISH, Averaging::Light)
    }),
    Case("every-role", ONCE, "One image in several roles is right for each.", every_role),
    Case("minified", BOTH, "A pattern finer than the pixels is drawn as its mean in linear light.", minified),
];

const SIZES: [[u32; 2]; 8] = [[64, 64], [37, 23], [100, 7], [1, 19], [21, 1], [3, 5], [2, 2], [1, 1]];

/// One way for a material to use an image.
#[derive(Clone, Copy)]
pub struct Use {
    pub role: Role,
    pub cutoff: Option<f32>,
    averaging: Averaging,
}

pub const MASK: Use = Use { role: Role::BaseColor, cutoff: Some(0.5), averaging: Averaging::WeightedLight };
const BASE_COLOR: Use = Use { role: Role::BaseColor, cutoff: None, averaging: Averaging::Light };
const EMISSIVE: Use = Use { role: Role::Emissive, ..BASE_COLOR };
const NORMAL: Use = Use { role: Role::Normal, cutoff: None, averaging: Averaging::Directions };
const OCCLUSION: Use = Use { role: Role::Occlusion, cutoff: None, averaging: Averaging::Numbers };
const FINISH: Use = Use { role: Role::MetallicRoughness, ..OCCLUSION };

impl Use {
    pub fn with_cutoff(self, cutoff: f32) -> Self {
        Self { cutoff: Some(cutoff), ..self }
    }

    fn material(self, map: Map) -> Material {
        let material = self.cutoff.map_or(Material::default(), |cutoff| Material::default().mask(cutoff));
        match self.role {
            Role::MetallicRoughness => material.metallic_roughness_map(map),
            Role::Normal => material.normal_map(map, 1.0),
            Role::Occlusion => material.occlusion_map(map, 1.0),
            Role::Emissive => material.emissive([1.0; 3]).emissive_map(map),
            _ => material.base_color_map(map),
        }
    }

    /// Only a mask's alpha is promised.
    fn promised(self, levels: Vec<Bitmap>) -> Vec<Bitmap> {
        let opaque = |level: &Bitmap| level.map(|[red, green, blue, _]| [red, green, blue, 255]);
        if self.cutoff.is_some() { levels } else { levels.iter().map(opaque).collect() }
    }
}

/// The device's levels for each use of an image, all in one model.
pub fn read_levels(context: &mut Context, setup: Setup, uses: &[(&Bitmap, Use)]) -> Result<Vec<Vec<Bitmap>>> {
    let mut glb = Glb::new();
    for (index, (image, how)) in uses.iter().enumerate() {
        let map = Map::new(glb.image(&image.image()));
        let material = glb.material(&how.material(map).named(&index.to_string()));
        let mesh = glb.mesh(&[(&Geometry::quad(1.0, 1.0), material)]);
        glb.node(Node::mesh(mesh));
    }
    let stage = context.stage(setup, &Shot::new(head_on()).with(glb)?)?;
    let mut all = Vec::new();
    for (index, (_, how)) in uses.iter().enumerate() {
        let materials = &stage.renderer.model(stage.models[0])?.materials;
        let position =
            materials.iter().position(|it| it.name == index.to_string()).ok_or(Error::Missing("material"))?;
        let material = stage.renderer.model_materials(stage.models[0])?[position];
        all.push(how.promised(
            dapple::testing::read_levels(stage.renderer, material, how.role)?.into_iter().map(Bitmap::from).collect(),
        ));
    }
    Ok(all)
}

/// Noise, with blocks of zero alpha. Blue stays above the middle, so that as normals its texels never cancel.
fn speckled([width, height]: [u32; 2]) -> Bitmap {
    Bitmap::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha] = noise(width, x, y);
        [red, green, 160 + blue / 3, if (x / 5 + y / 5) % 3 == 1 { 0 } else { alpha }]
    })
}

/// The control is the CPU's levels averaged in the `wrong` way.
fn compare(context: &mut Context, setup: Setup, uses: &[(&Bitmap, Use)], wrong: Averaging) -> Result<Outcome> {
    let sheet = |wrong: Option<Averaging>| {
        let rows = uses.iter().map(|(image, how)| how.promised(levels(image, wrong.unwrap_or(how.averaging))));
        Bitmap::sheet(&rows.collect::<Vec<_>>())
    };
    Ok(Outcome::of(
        Rule::STRICT,
        &Bitmap::sheet(&read_levels(context, setup, uses)?),
        &sheet(None),
        &sheet(Some(wrong)),
    ))
}

fn in_role(context: &mut Context, setup: Setup, how: Use, wrong: Averaging) -> Result<Outcome> {
    let images = SIZES.map(speckled);
    compare(context, setup, &images.each_ref().map(|image| (image, how)), wrong)
}

fn every_role(context: &mut Context) -> Result<Outcome> {
    let image = speckled([37, 23]);
    let uses = [MASK, BASE_COLOR, EMISSIVE, NORMAL, OCCLUSION, FINISH].map(|how| (&image, how));
    compare(context, Setup::AverageMips, &uses, Averaging::Light)
}

/// One white texel in every 2×2, at a little over five texels to a pixel.
fn minified(context: &mut Context) -> Result<Outcome> {
    let quad = Geometry::quad(2.0, 2.0).map_uvs(|uv| uv * 16.3);
    let dots = Bitmap::from_fn(64, 64, |x, y| if x % 2 + y % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let textured = |sampler| {
        model_with_images(&quad, |glb| {
            Material::default().unlit().base_color_map(Map::new(glb.image(&dots.image())).sampler(sampler))
        })
    };
    let mut draw = |glb| context.draw(&Shot::new(head_on()).with(glb)?).map(|frame| frame.color);
    let picture = draw(textured(Sampler::TRILINEAR))?;
    let reference = draw(model(&quad, &Material::color(Vec3::splat(0.25)).unlit()))?;
    let control = draw(textured(Sampler::new(Filter::Nearest, Filter::Nearest, None)))?;
    Ok(Outcome::of(Rule::STRICT, &picture, &reference, &control))
}
