//! Seeded edits of every kind, in any order, against scenes that were built as the edits left them.

use dapple::{AlphaMode, Artifact, Camera, InstanceId, Light, Material, MeshData, Pose};
use dapple_bench::{Dial, Dials, Troupe};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{noise, sized, worm},
    stage::{Shot, Stage, import, view},
};

pub const CASES: &[Case] =
    &[Case("at-random", ONCE, "After any run of edits, a scene is drawn as if it had been built that way.", at_random)];

const SEED: u32 = 4;
const FRAMES: u32 = 60;
const COMPARED_EVERY: u32 = 5;
const EDITS_PER_FRAME: u32 = 4;
/// Few, so that slots and cluster numbers are soon used again, the first ones too.
const PLACES: usize = 6;
const MODELS: usize = 3;

/// What the edits have made of the scene.
#[derive(Clone, Copy, Default)]
struct State {
    /// Of each model, an index into the shapes.
    shapes: [usize; MODELS],
    places: [Option<Occupant>; PLACES],
    dials: Dials,
}

#[derive(Clone, Copy, Default)]
struct Occupant {
    model: usize,
    lift: f32,
    is_hidden: bool,
    is_blended: bool,
}

struct Table<'a> {
    stage: Stage<'a>,
    shapes: &'a [Artifact],
    state: State,
    instances: [Option<InstanceId>; PLACES],
    troupe: Option<Troupe>,
}

impl<'a> Table<'a> {
    fn new(context: &'a mut Context, shapes: &'a [Artifact], state: State) -> Result<Self> {
        let mut view = view(Camera::look_at(Vec3::new(0.0, 3.0, 8.0), Vec3::Y, 0.6));
        (view.width, view.height) = (192, 120);
        let shot = Shot::new(view).lit_by([sized(Light::sun(Vec3::new(2.0, -1.0, -1.0), 3.0), 128)]);
        let mut stage = context.stage(Setup::Default, &shot)?;
        let mut glaze = Material::matte([0.2, 0.4, 0.9]).with_alpha_mode(AlphaMode::Blend);
        glaze.base_color[3] = 0.5;
        stage.materials.push(stage.renderer.add_material(glaze, None)?);
        for shape in state.shapes {
            stage.models.push(stage.renderer.add_model(shapes[shape].clone())?);
        }
        let in_front = Affine3A::from_translation(Vec3::new(0.0, 0.6, 3.0));
        let troupe = Some(Troupe::new(stage.renderer, &import(worm::glb())?, in_front)?);
        let mut table = Self { stage, shapes, state, instances: [None; PLACES], troupe };
        Dial::ALL.into_iter().zip(state.dials).try_for_each(|(dial, to)| table.turn(dial, to))?;
        (0..PLACES).try_for_each(|place| table.refill(place, state.places[place]))?;
        Ok(table)
    }

    fn edit(&mut self, [kind, place, choice, _]: [u8; 4]) -> Result<()> {
        let (place, choice) = (usize::from(place) % PLACES, usize::from(choice));
        match kind % 10 {
            0..3 => self.refill(place, Some(Occupant { model: choice % MODELS, ..Default::default() })),
            3..5 => self.refill(place, None),
            5 => self.change(place, |it| it.lift = choice as f32 / 255.0),
            6 => self.change(place, |it| it.is_hidden ^= true),
            7 => self.change(place, |it| it.is_blended ^= true),
            8 => {
                let (model, shape) = (place % MODELS, choice % self.shapes.len());
                self.state.shapes[model] = shape;
                self.stage.renderer.replace_model(self.stage.models[model], self.shapes[shape].clone())?;
                (0..PLACES).try_for_each(|place| self.change(place, |_| {}))
            }
            _ => {
                let unused = self.stage.renderer.add_material(Material::matte(Vec3::ONE), None)?;
                Ok(self.stage.renderer.remove_material(unused)?)
            }
        }
    }

    fn turn(&mut self, dial: Dial, to: u8) -> Result<()> {
        let troupe = self.troupe.as_mut().ok_or(Error::Missing("troupe"))?;
        troupe.turn(self.stage.renderer, dial, to)?;
        self.state.dials = troupe.dials();
        Ok(())
    }

    fn refill(&mut self, place: usize, occupant: Option<Occupant>) -> Result<()> {
        self.instances[place].take().into_iter().try_for_each(|it| self.stage.renderer.remove_instance(it))?;
        self.state.places[place] = occupant;
        if let Some(Occupant { model, .. }) = occupant {
            self.instances[place] = Some(self.stage.add_instance(self.stage.models[model], Affine3A::IDENTITY)?);
        }
        self.change(place, |_| {})
    }

    /// Gives an instance all of its occupant's settings. An empty place stays so.
    fn change(&mut self, place: usize, change: impl FnOnce(&mut Occupant)) -> Result<()> {
        let Some((occupant, instance)) = self.state.places[place].as_mut().zip(self.instances[place]) else {
            return Ok(());
        };
        change(occupant);
        let Occupant { model, lift, is_hidden, is_blended } = *occupant;
        let has_clips = !self.shapes[self.state.shapes[model]].animations.is_empty();
        let renderer = &mut *self.stage.renderer;
        renderer.set_transform(instance, Affine3A::from_translation(Vec3::new(place as f32 - 2.5, lift, 0.0)))?;
        renderer.set_visible(instance, !is_hidden)?;
        renderer.set_material(instance, is_blended.then_some(self.stage.materials[0]))?;
        Ok(renderer.set_pose(instance, has_clips.then(|| Pose::new(0, lift)))?)
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        self.troupe.take().into_iter().for_each(|troupe| drop(troupe.remove(self.stage.renderer)));
    }
}

/// They differ in their counts of clusters and of parts, and the last is skinned.
fn shapes() -> Result<Vec<Artifact>> {
    let ball =
        |(segments, color): (u32, [f32; 3])| Ok(MeshData::sphere(0.45, segments).into_model(Material::matte(color))?);
    let walker = dapple_fixtures::find("walker").ok_or(Error::Missing("walker"))?.glb();
    let walker = dapple::import_bytes("walker.glb", &walker, &Default::default()).map_err(Error::from);
    let balls = [(8, [0.9, 0.2, 0.2]), (16, [0.2, 0.9, 0.2]), (28, [0.9, 0.9, 0.2])];
    balls.into_iter().map(ball).chain([walker]).collect()
}

fn at_random(context: &mut Context) -> Result<Outcome> {
    let shapes = shapes()?;
    let mut table = Table::new(context, &shapes, State { shapes: [0, 1, 2], ..Default::default() })?;
    let mut seen: Vec<(State, Bitmap)> = Vec::new();
    for frame in 1..=FRAMES {
        (0..EDITS_PER_FRAME).try_for_each(|edit| table.edit(noise(SEED, frame, edit)))?;
        for [dial, to, ..] in (0..EDITS_PER_FRAME).map(|edit| noise(SEED + 1, frame, edit)) {
            table.turn(Dial::ALL[usize::from(dial) % Dial::ALL.len()], to)?;
        }
        if frame.is_multiple_of(COMPARED_EVERY) {
            seen.push((table.state, table.stage.draw()?.color));
        } else {
            // Unread, so that the next edits meet frames in flight.
            table.stage.renderer.render(table.stage.views[0])?;
        }
    }
    drop(table);

    let built = |&(state, _): &(State, Bitmap)| Ok(Table::new(context, &shapes, state)?.stage.draw()?.color);
    let references = seen.iter().map(built).collect::<Result<Vec<_>>>()?;
    let wrong: Vec<_> = (0..seen.len()).filter(|&index| seen[index].1 != references[index]).collect();
    let shown = wrong.first().copied().unwrap_or(seen.len() - 1);
    let control = &references[(shown + 1) % references.len()];
    let mut outcome = Outcome::of(Rule::IDENTICAL, &seen[shown].1, &references[shown], control);
    outcome.measure("frames unlike their references", wrong.len() as f64, Bound::Exactly(0.0));
    Ok(outcome)
}
