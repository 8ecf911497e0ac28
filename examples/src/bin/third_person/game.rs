//! The game's loop: each step edits the scene, and each frame draws it.

use std::fmt;

use dapple::{Light, Renderer, WindowId, glam::Vec3};
use dapple_examples::{Demo, Result};

use crate::{crowd::Crowd, effects::Effects, ground::Ground, hero::Hero, level::Level, screen::Screen};

/// Layers. Everything in the world is on the first.
pub const WORLD: u16 = 1;
/// Takes decals, so that a footprint marks no foot.
pub const GROUND: u16 = 2;
/// What the second player holds.
pub const HELD: u16 = 4;
/// Shown on the minimap alone.
pub const MAP: u16 = 8;
/// Shown to the first player alone.
pub const DEBUG: u16 = 16;

/// The hero walks round a circle.
pub const PATH_RADIUS: f32 = 5.0;
const METRES_PER_SECOND: f32 = 0.95;

pub struct Game {
    pub renderer: Renderer,
    pub screen: Screen,
    ground: Ground,
    level: Level,
    hero: Hero,
    crowd: Crowd,
    effects: Effects,
    steps: u32,
}

impl Game {
    pub fn new(mut renderer: Renderer) -> Result<Self> {
        let glb = dapple_fixtures::find("knight").ok_or("there is no knight")?.glb();
        let knight =
            renderer.add_named_model("knight", dapple::import_bytes("knight.glb", &glb, &Default::default())?)?;
        let cloth = renderer.model(knight)?.material_named("cloth").ok_or("the knight has no cloth")?;
        renderer.set_tinted_materials(knight, Some(&[cloth]))?;
        let sun = Light::sun(Vec3::new(0.7, -0.75, -0.35), 3.2).with_color(Vec3::new(1.0, 0.93, 0.82));
        renderer.add_light(sun)?;

        let ground = Ground::new(&mut renderer)?;
        let hero = Hero::new(&mut renderer, knight)?;
        let mut game = Self {
            screen: Screen::new(&mut renderer, hero.sword_model)?,
            level: Level::default(),
            crowd: Crowd::new(&mut renderer, knight, &ground)?,
            effects: Effects::new(&mut renderer)?,
            ground,
            hero,
            renderer,
            steps: 0,
        };
        game.step()?;
        Ok(game)
    }

    pub fn draw(&mut self, size: [u32; 2]) -> Result {
        self.screen.draw(&mut self.renderer, size, &self.hero, &self.ground)?;
        if let Some(instance) = self.screen.aimed_at(&mut self.renderer)? {
            self.crowd.highlight(&mut self.renderer, instance)?;
        }
        self.renderer.take_events().iter().for_each(|event| println!("step {}: {event}", self.steps));
        Ok(())
    }
}

impl Demo for Game {
    const TITLE: &str = "Third person";
    const SIZE: [u32; 2] = [1280, 600];
    const STEP_SECONDS: f32 = 1.0 / 60.0;

    fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn step(&mut self) -> Result {
        let Self { renderer, ground, hero, .. } = self;
        let seconds = self.steps as f32 * Self::STEP_SECONDS;
        let angle = seconds * METRES_PER_SECOND / PATH_RADIUS;
        // The trench runs ahead of the hero, under one of his feet.
        let spade = on_circle(PATH_RADIUS + 0.47, angle + 0.36);
        ground.dig(renderer, spade, Self::STEP_SECONDS)?;
        hero.walk(renderer, ground, angle, seconds)?;
        self.crowd.fidget(renderer, seconds)?;
        self.level.stream(renderer, ground, angle, Self::STEP_SECONDS)?;
        self.effects.update(renderer, hero, ground.below(spade), seconds)?;
        renderer.set_time(seconds)?;
        self.steps += 1;
        Ok(())
    }

    fn show(&mut self, window: WindowId, size: [u32; 2]) -> Result {
        self.draw(size)?;
        self.renderer.present_composition(&self.screen.composition, window)?;
        Ok(())
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\n{} MiB at most", self.hero, self.level, self.renderer.ledger().peak_live >> 20)
    }
}

/// At a height of zero.
pub fn on_circle(radius: f32, angle: f32) -> Vec3 {
    Vec3::new(angle.cos(), 0.0, angle.sin()) * radius
}

/// A point in the unit cube that looks random, and is the same in every run.
pub fn noise(index: u32) -> Vec3 {
    let mixed = [1, 2, 3].into_iter().fold(index, |it, round| (it ^ (it >> 15) ^ round).wrapping_mul(0x9e37_79b9));
    Vec3::from([0, 10, 20].map(|shift| ((mixed ^ (mixed >> 16)) >> shift & 1023) as f32 / 1023.0))
}
