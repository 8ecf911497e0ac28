//! Materials, textures, models and custom shaders come and go for a long time, each in the slots that others have left.

use dapple::{AlphaMode, Camera, InstanceId, Light, Material, MaterialId, ModelId, Renderer, Texture, TextureId, View};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES},
    context::Setup,
    rule::Rule,
    scenes::{
        custom::{pane, probe},
        layered, noise, sheet, sized,
        textured::{speckled, speckles},
    },
    stage::{Shot, Stage},
};

pub const CASES: &[Case] = &[Case(
    "slots",
    EXTREMES,
    "While materials, textures and models come and go, each card shows its own, and memory stays level.",
    |context| context.keeping_custom_pipelines(churn),
)];

const SEED: u32 = 7;
const CARDS: usize = 8;
const LAPS: u32 = 4;
/// By the end of these, every table has had all that it will ever hold at once.
const GROWING_LAPS: u32 = 2;
const FRAMES_PER_LAP: u32 = 8;
const CHANGES_PER_FRAME: u32 = 6;
const KINDS: u8 = 6;

/// What a card looks like.
#[derive(Clone, Copy)]
struct Look {
    kind: u8,
    /// Of its image and its colour.
    seed: u32,
}

/// All that was added for one card.
struct Card {
    look: Look,
    instance: InstanceId,
    model: ModelId,
    material: Option<MaterialId>,
    texture: Option<TextureId>,
}

impl Card {
    fn add(stage: &mut Stage, place: usize, look: Look) -> Result<Self> {
        let white = Material::matte(Vec3::ONE);
        let masked = white.clone().with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
        let own = if look.kind == 0 { masked } else { white.clone() };
        let model = stage.add_model(speckled(sheet(0.9, 0.9), own, look.seed)?)?;
        let centre = Vec3::new((place % 4) as f32 - 1.5, (place / 4) as f32 - 0.5, 0.5);
        let instance = stage.add_instance(model, Affine3A::from_translation(centre))?;

        let color = glam::Vec4::from(noise(look.seed, 0, 1).map(f32::from)).truncate() / 255.0;
        let mut texture = None;
        let material = match look.kind {
            0 | 1 => None,
            2 => Some(stage.add_material(Material::matte(color))?),
            3 => {
                let coated = layered(Material::matte(color).with_base_color_map(0), |it| it.clearcoat = 1.0);
                Some(stage.renderer.add_material(coated, Some(model))?)
            }
            4 => {
                let screen = probe(white)?.with_displacement(0.1);
                let material = stage.dress(stage.instances.len() - 1, screen, &[("screen", 1.into())])?;
                texture = Some(stage.add_texture(Texture::color(4, 4, speckles(!look.seed))?)?);
                stage.renderer.set_texture(material, 0, texture)?;
                Some(material)
            }
            _ => Some(stage.dress(stage.instances.len() - 1, pane(white)?, &[("color", color.extend(0.7).into())])?),
        };
        stage.renderer.set_material(instance, material)?;
        Ok(Self { look, instance, model, material, texture })
    }

    fn remove(self, renderer: &mut Renderer) -> Result<()> {
        renderer.remove_instance(self.instance)?;
        self.texture.into_iter().try_for_each(|texture| renderer.remove_texture(texture))?;
        self.material.into_iter().try_for_each(|material| renderer.remove_material(material))?;
        Ok(renderer.remove_model(self.model)?)
    }
}

/// A wall that takes the cards' shadows.
fn setting() -> Result<Shot> {
    let mut view = View::new(192, 104, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.62));
    view.ambient = Vec3::splat(0.1);
    let spot = sized(Light::spot(Vec3::new(1.0, 1.0, 5.0), Vec3::new(-1.0, -1.0, -5.0), 50.0, 0.5, 0.6), 128);
    Shot::new(view).lit_by([spot]).with_mesh(sheet(5.0, 3.0), Material::matte([0.6; 3]))
}

fn add_cards(stage: &mut Stage, looks: &[Look]) -> Result<Vec<Card>> {
    looks.iter().enumerate().map(|(place, &look)| Card::add(stage, place, look)).collect()
}

/// What one lap ended with.
struct Lap {
    looks: Vec<Look>,
    picture: Bitmap,
    bytes: u64,
}

/// Every lap has the same kinds come and go, with other images and colours. The renderer is new, so that no table has
/// room in which a leak could hide.
fn run_laps(context: &Context) -> Result<Vec<Lap>> {
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &setting()?)?;
    stage.settings()?.raster = context.path.raster();
    // The pane's pipelines come and go with its cards. The probe's are too many to compile so often.
    stage.renderer.add_custom_material(probe(Material::default())?)?;
    let mut cards = add_cards(&mut stage, &[Look { kind: 1, seed: 0 }; CARDS])?;
    let mut laps = Vec::new();
    for lap in 0..LAPS {
        for step in 0..FRAMES_PER_LAP * CHANGES_PER_FRAME {
            let [place, kind, ..] = noise(SEED, step, 0);
            let place = usize::from(place) % CARDS;
            let look = Look { kind: kind % KINDS, seed: u32::from_le_bytes(noise(SEED, step, lap + 1)) };
            let card = Card::add(&mut stage, place, look)?;
            std::mem::replace(&mut cards[place], card).remove(stage.renderer)?;
            if step % CHANGES_PER_FRAME == 0 {
                // Unread, so that slots are used again while frames that read them are in flight.
                stage.renderer.render(stage.views[0])?;
            }
        }
        let picture = stage.draw()?.color;
        stage.renderer.wait()?;
        laps.push(Lap { looks: cards.iter().map(|card| card.look).collect(), picture, bytes: stage.lasting_bytes() });
    }
    Ok(laps)
}

fn churn(context: &mut Context) -> Result<Outcome> {
    let laps = run_laps(context)?;
    let mut outcome = Outcome::default();
    let mut before = None;
    for (number, lap) in laps.iter().enumerate() {
        let mut stage = context.stage(Setup::Default, &setting()?)?;
        add_cards(&mut stage, &lap.looks)?;
        let reference = stage.draw()?.color;
        outcome.compare(&format!("lap-{number}"), Rule::IDENTICAL, &lap.picture, &reference, before.as_ref());
        before = Some(reference);
    }
    let gained = laps[laps.len() - 1].bytes as f64 - laps[GROWING_LAPS as usize - 1].bytes as f64;
    outcome.measure("bytes gained in the later laps", gained, Bound::AtMost(0.0));
    Ok(outcome)
}
