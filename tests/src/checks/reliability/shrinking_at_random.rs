//! Seeded edits under a budget that a new renderer just fills.

use std::collections::VecDeque;

use dapple::{
    AlphaMode, Artifact, AutoExposure, Camera, Environment, InstanceId, Light, LightId, Material, MaterialId, ModelId,
    Options, Pose, Renderer, View, ViewId,
};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    rule::Rule,
    scenes::{booth, noise, sized},
    stage::{self, import},
};

pub const CASES: &[Case] = &[Case(
    "any-history",
    ONCE,
    "What a new renderer draws within a budget is drawn within it after any edits and refusals.",
    any_history,
)];

const STAGING_BLOCK: u64 = 256 << 10;
const SEED: u32 = 12;
/// Each costs a new device. The whole sweep takes ten times as many.
const STATES: u32 = 10;

/// All that is asked of a renderer.
#[derive(Clone, Copy, Debug)]
struct State {
    lamps: usize,
    map_side: u32,
    has_sun: bool,
    cards: usize,
    walkers: usize,
    spare_materials: usize,
    is_glazed: bool,
    views: [ViewState; 2],
}

#[derive(Clone, Copy, Debug)]
struct ViewState {
    size: [u32; 2],
    taa: bool,
    outputs: bool,
    shadows: bool,
    samples: u32,
    has_environment: bool,
    adapts: bool,
}

impl State {
    fn at_random(number: u32) -> Self {
        let byte = |field: u32| noise(SEED, number, field)[0];
        let pick = |field: u32, choices: &[usize]| choices[usize::from(byte(field)) % choices.len()];
        let view = |first: u32| ViewState {
            size: [first, first + 1].map(|field| 32 + u32::from(byte(field)) / 2),
            taa: byte(first + 2) < 100,
            outputs: byte(first + 3) < 100,
            shadows: byte(first + 4) < 200,
            samples: 1 + u32::from(byte(first + 5) < 60),
            has_environment: byte(first + 6) < 80,
            adapts: byte(first + 7) < 60,
        };
        Self {
            lamps: pick(0, &[0, 1, 2, 3, 4]),
            map_side: pick(1, &[32, 64, 96]) as u32,
            has_sun: byte(2) < 128,
            cards: pick(3, &[1, 3, 40, 300]),
            walkers: pick(4, &[0, 1, 6]),
            spare_materials: pick(5, &[0, 2, 200]),
            is_glazed: byte(6) < 100,
            views: [view(10), view(20)],
        }
    }
}

/// A renderer, with the handles of what it holds, oldest first.
struct World {
    renderer: Renderer,
    card: ModelId,
    walker: ModelId,
    glaze: MaterialId,
    sky: Environment,
    views: [ViewId; 2],
    lights: VecDeque<LightId>,
    cards: VecDeque<InstanceId>,
    walkers: VecDeque<InstanceId>,
    spare_materials: VecDeque<MaterialId>,
}

/// Adds, or takes away from the oldest, which leaves gaps before those that stay.
fn resize<T>(
    renderer: &mut Renderer,
    held: &mut VecDeque<T>,
    count: usize,
    add: impl Fn(&mut Renderer) -> dapple::Result<T>,
    remove: impl Fn(&mut Renderer, T) -> dapple::Result<()>,
) -> dapple::Result<()> {
    held.drain(..held.len().saturating_sub(count)).try_for_each(|handle| remove(renderer, handle))?;
    (held.len()..count).try_for_each(|_| add(renderer).map(|handle| held.push_back(handle)))
}

impl World {
    fn open(options: &Options, [card, walker]: &[Artifact; 2]) -> Result<Self> {
        let mut renderer = Renderer::new(options)?;
        let mut glaze = Material::matte([0.2, 0.4, 0.9]).with_alpha_mode(AlphaMode::Blend);
        glaze.base_color[3] = 0.5;
        let views = [(); 2].map(|()| renderer.add_view(booth::view()));
        renderer.capture(views[1])?;
        let (lights, cards, walkers, spare_materials) = Default::default();
        Ok(Self {
            card: renderer.add_model(card.clone())?,
            walker: renderer.add_model(walker.clone())?,
            glaze: renderer.add_material(glaze, None)?,
            sky: Environment::from_fn(32, |way| Vec3::splat(0.3 + 0.2 * way.y)),
            renderer,
            views,
            lights,
            cards,
            walkers,
            spare_materials,
        })
    }

    fn edit_to(&mut self, state: &State) -> Result<()> {
        let Self { renderer, card, walker, .. } = self;
        let (home, lamp) = (Affine3A::IDENTITY, Light::point(Vec3::ZERO, 1.0));
        let (lights, remove_light) =
            (state.lamps + usize::from(state.has_sun), |it: &mut Renderer, id| it.remove_light(id).map(drop));
        resize(renderer, &mut self.lights, lights, |it| it.add_light(lamp.clone()), remove_light)?;
        resize(renderer, &mut self.cards, state.cards, |it| it.add_instance(*card, home), Renderer::remove_instance)?;
        resize(
            renderer,
            &mut self.walkers,
            state.walkers,
            |it| it.add_instance(*walker, home),
            Renderer::remove_instance,
        )?;
        let paint = |it: &mut Renderer| it.add_material(Material::default(), None);
        resize(renderer, &mut self.spare_materials, state.spare_materials, paint, Renderer::remove_material)?;

        for (index, &handle) in self.lights.iter().enumerate() {
            let light = match index < state.lamps {
                true => Light::point(Vec3::new(index as f32 - 1.5, 1.0, 2.0), 2.0),
                false => Light::sun(Vec3::new(1.0, -1.0, -2.0), 1.0),
            };
            *renderer.light_mut(handle)? = sized(light, state.map_side);
        }
        for (index, &card) in self.cards.iter().enumerate() {
            let place = Vec3::new(3.0 * (index % 20) as f32, 2.0 * (index / 20) as f32, 0.0);
            renderer.set_transform(card, Affine3A::from_translation(place))?;
            renderer.set_material(card, (state.is_glazed && index == 0).then_some(self.glaze))?;
        }
        for (index, &walker) in self.walkers.iter().enumerate() {
            renderer.set_transform(walker, Affine3A::from_translation(Vec3::new(index as f32 - 1.0, -1.0, 1.0)))?;
            renderer.set_pose(walker, Some(Pose::new(0, 0.3)))?;
        }
        for (handle, asked) in self.views.into_iter().zip(state.views) {
            *renderer.view_mut(handle)? = view(asked, &self.sky);
            // What is compared must owe nothing to earlier frames.
            renderer.reset_history(handle)?;
        }
        Ok(())
    }

    fn render(&mut self) -> Result<()> {
        Ok(self.renderer.render_frame(&self.views, &[])?)
    }

    fn held(&self) -> u64 {
        let ledger = self.renderer.ledger();
        ledger.live + ledger.retiring + ledger.staging
    }

    fn pictures(&mut self) -> Result<Vec<Bitmap>> {
        self.views.into_iter().map(|view| Ok(self.renderer.read_picture(view)?.into())).collect()
    }
}

fn view(asked: ViewState, sky: &Environment) -> View {
    let mut view = stage::view(Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO, 0.7));
    [view.width, view.height] = asked.size;
    (view.taa, view.outputs, view.shadows, view.samples) = (asked.taa, asked.outputs, asked.shadows, asked.samples);
    view.environment = asked.has_environment.then(|| sky.clone());
    view.auto_exposure = asked.adapts.then(|| AutoExposure::adapting(1.0));
    view.ambient = Vec3::splat(0.1);
    view
}

/// What a new renderer needs for a state, and its pictures.
fn drawn_afresh(options: &Options, models: &[Artifact; 2], state: &State) -> Result<(u64, Vec<Bitmap>)> {
    let mut fresh = World::open(options, models)?;
    fresh.edit_to(state)?;
    fresh.render()?;
    // Each view's report is on its way back in a block of staging.
    Ok((fresh.renderer.ledger().live + 2 * STAGING_BLOCK, fresh.pictures()?))
}

fn any_history(context: &mut Context) -> Result<Outcome> {
    let walker = dapple_fixtures::find("walker").ok_or(Error::Missing("walker"))?.glb();
    let models = [import(booth::glb(0, 8))?, dapple::import_bytes("walker.glb", &walker, &Default::default())?];
    let mut options = context.own_options();
    dapple::testing::tuning(&mut options).first_tiles = 1024;
    let (mut edited, mut outcome) = (World::open(&options, &models)?, Outcome::default());
    let mut refusals = 0;

    for number in 0..if context.effort.whole_sweep { 10 * STATES } else { STATES } {
        // On the way lies another state, which the last budget may refuse. Shadows would only get coarser, so every
        // other one has a large view. Now and then that is the second view, and is let through, to leave its claims.
        let mut on_the_way = State::at_random(2 * number);
        let is_let_through = number % 4 == 3;
        let large = &mut on_the_way.views[usize::from(is_let_through)];
        large.size = large.size.map(|side| side << (2 * (number % 2)));
        if is_let_through {
            edited.renderer.set_budget(None);
        }
        edited.edit_to(&on_the_way)?;
        match edited.render() {
            Err(error) if error.is_out_of_memory() => refusals += 1,
            drawn => drawn?,
        }
        let state = State::at_random(2 * number + 1);
        let (budget, expected) = drawn_afresh(&options, &models, &state)?;
        edited.edit_to(&state)?;
        let before = edited.held();
        edited.renderer.set_budget(Some(budget));
        if let Err(error) = edited.render() {
            outcome.require(format!("{state:?} is drawn, and not refused because {error}"), false);
            continue;
        }
        outcome.measure(
            format!("state {number}: bytes held"),
            edited.held() as f64,
            Bound::AtMost(budget.max(before) as f64),
        );
        for (which, (picture, expected)) in edited.pictures()?.iter().zip(&expected).enumerate() {
            // Lights are summed in the order of their handles, which the edits have shuffled.
            outcome.compare(&format!("state-{number}-view-{which}"), Rule::STRICT, picture, expected, None);
        }
    }
    outcome.measure("states on the way that were refused", refusals, Bound::MoreThan(0.0));
    outcome.measure(
        "times that room was made",
        edited.renderer.reclaim_count() as f64,
        Bound::MoreThan(f64::from(refusals)),
    );
    Ok(outcome)
}
