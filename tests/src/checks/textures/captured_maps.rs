//! A view's capture as a standard material's map, against an image of what that view shows.

use dapple::{
    AlphaMode, Artifact, Camera, Map, Material, ModelId, Projection, TextureId, TextureMap, Tonemap, View, ViewId,
    compiler::{Filter, Wrap},
};
use glam::{Affine3A, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        noise, sheet,
        signs::{self, settle},
        textured::{image_of, textured},
    },
    stage::{Frame, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("as-a-map", ONCE, "A capture is read as an image of its picture is, with mips, and cuts shadows.", as_a_map),
    Case("of-itself", ONCE, "A view whose map is its own capture shows its last picture.", of_itself),
];

/// So much larger than the signs that they read its second and third levels.
const SIDE: u32 = 256;
/// The layer of the studio, which the main view leaves out.
const STUDIO: u16 = 2;

/// Squares of fine stripes, which only mips turn into even colours. Some squares are holes.
fn poster(seed: u32) -> Bitmap {
    Bitmap::from_fn(SIDE, SIDE, |x, y| {
        let [red, green, blue, hole] = noise(seed, x / 64, y / 64);
        let color = if x % 4 == 0 { [255; 3] } else { [red, green, blue] };
        if hole < 80 { [0; 4] } else { [color[0], color[1], color[2], 255] }
    })
}

fn cut_out(material: Material) -> Material {
    material.with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 })
}

/// A view that shows a poster texel for pixel, far from the signs.
pub struct Studio {
    view: ViewId,
    capture: TextureId,
    poster: ModelId,
}

impl Studio {
    const PLACE: Vec3 = Vec3::new(0.0, 0.0, 16.0);

    fn poster_model(seed: u32) -> Result<Artifact> {
        let mut material = cut_out(Material::unlit(Vec3::ONE)).with_base_color_map(0);
        material.base_color_map.iter_mut().for_each(|map| map.sampler.magnify = Filter::Nearest);
        textured(sheet(2.0, 2.0), material, image_of(&poster(seed)))
    }

    /// Adds it, with signs that show its capture: as a mask on the left, and as emission on the right.
    pub fn add(stage: &mut Stage, seed: u32) -> Result<Self> {
        let poster = stage.add_model(Self::poster_model(seed)?)?;
        let instance = stage.add_instance(poster, Affine3A::from_translation(Self::PLACE))?;
        stage.renderer.set_layers(instance, STUDIO)?;
        let view = stage.add_view(|view| {
            *view = facing(Self::PLACE, SIDE);
            (view.layers, view.background, view.exposure, view.shadows) = (STUDIO, Vec4::ZERO, 0.5, false);
        })?;
        let capture = stage.renderer.capture(view)?;
        let model = stage.add_model(signs::model(materials(), &[])?)?;
        stage.add_instance(model, Affine3A::IDENTITY)?;
        for (index, map) in [Map::BaseColor, Map::Emissive].into_iter().enumerate() {
            stage.renderer.set_map(stage.renderer.model_material(model, index)?, map, Some(capture))?;
        }
        Ok(Self { view, capture, poster })
    }

    pub fn draw(&self, stage: &mut Stage) -> Result<Frame> {
        stage.renderer.render(self.view)?;
        stage.draw()
    }
}

/// A square of side 2 just fills it.
fn facing(place: Vec3, side: u32) -> View {
    let mut camera = Camera::look_at(place + Vec3::Z, place, 1.0);
    camera.projection = Projection::Orthographic { half_height: 1.0 };
    let mut view = View::new(side, side, camera);
    view.tonemap = Tonemap::None;
    view
}

fn materials() -> [Material; 2] {
    [cut_out(Material::matte(Vec3::ONE)), Material::matte(Vec3::ZERO).with_emissive(Vec3::splat(0.5))]
}

/// The signs with an image of a poster. `has_mips` is for their sampler.
fn built(context: &mut Context, seed: u32, has_mips: bool) -> Result<Bitmap> {
    let mut materials = materials();
    for (material, map) in materials.iter_mut().zip([Map::BaseColor, Map::Emissive]) {
        let sampler = &mut map.of(material).insert(TextureMap::new(0)).sampler;
        sampler.wrap = [Wrap::Clamp; 2];
        sampler.mip.take_if(|_| !has_mips);
    }
    let shot = signs::showing(signs::model(materials, &[poster(seed)])?)?;
    Ok(context.stage(Setup::AverageMips, &shot)?.draw()?.color)
}

fn as_a_map(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::AverageMips, &signs::setting()?)?;
    let studio = Studio::add(&mut stage, 1)?;
    let unrendered = stage.draw()?.color;
    let first = studio.draw(&mut stage)?.color;
    stage.renderer.replace_model(studio.poster, Studio::poster_model(2)?)?;
    settle(stage.renderer, stage.views[0])?;
    let second = studio.draw(&mut stage)?;
    stage.renderer.remove_texture(studio.capture)?;
    let ended = stage.draw()?.color;
    drop(stage);

    let mut outcome = Outcome::default();
    outcome.measure("shadow maps drawn for a new picture", second.statistics.shadow_views_drawn, Bound::Exactly(1.0));
    let [reference, without_mips] = [built(context, 1, true)?, built(context, 1, false)?];
    outcome.compare("first", Rule::Edges, &first, &reference, Some(&without_mips));
    outcome.compare("second", Rule::Edges, &second.color, &built(context, 2, true)?, Some(&reference));
    let plain = context.stage(Setup::AverageMips, &signs::showing(signs::model(materials(), &[])?)?)?.draw()?.color;
    outcome.compare("unrendered", Rule::IDENTICAL, &unrendered, &plain, Some(&reference));
    outcome.compare("ended", Rule::IDENTICAL, &ended, &plain, None);
    Ok(outcome)
}

/// A screen that fills the view halves its own red in each frame.
fn of_itself(context: &mut Context) -> Result<Outcome> {
    let screen = |red| Shot::new(facing(Vec3::ZERO, 16)).with_mesh(sheet(2.0, 2.0), Material::unlit([red, 1.0, 1.0]));
    let mut stage = context.stage(Setup::Default, &screen(0.5)?)?;
    let capture = stage.renderer.capture(stage.views[0])?;
    stage.renderer.set_map(stage.renderer.model_material(stage.models[0], 0)?, Map::BaseColor, Some(capture))?;
    settle(stage.renderer, stage.views[0])?;
    let third = stage.draw()?.color;
    drop(stage);
    Ok(Outcome::of(Rule::STRICT, &third, &context.draw(&screen(0.125)?)?.color, &context.draw(&screen(0.25)?)?.color))
}
