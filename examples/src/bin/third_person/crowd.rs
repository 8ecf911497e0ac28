//! Two teams of one model. Only the cloth takes their colours.

use dapple::{
    InstanceId, ModelId, Pose, Renderer,
    glam::{Affine3A, Quat, Vec3},
};
use dapple_examples::Result;

use crate::{
    game::{noise, on_circle},
    ground::Ground,
};

const TEAMS: [Vec3; 2] = [Vec3::new(0.75, 0.03, 0.03), Vec3::new(0.03, 0.15, 0.85)];
const RANKS: u32 = 2;
const FILES: u32 = 36;
/// The teams take turns, in companies this wide.
const COMPANY: u32 = 3;

pub struct Crowd {
    /// Each one's tag is its place here, from 1.
    knights: Vec<InstanceId>,
    stand: usize,
    highlighted: Option<InstanceId>,
}

impl Crowd {
    pub fn new(renderer: &mut Renderer, knight: ModelId, ground: &Ground) -> Result<Self> {
        let mut knights = Vec::new();
        for index in 0..RANKS * FILES {
            let (rank, file, stray) = (index / FILES, index % FILES, noise(index) - 0.5);
            let angle = (file as f32 + 0.5 * rank as f32) / FILES as f32 * std::f32::consts::TAU;
            let spot = ground.below(on_circle(8.0 + 1.2 * rank as f32, angle) + 0.4 * stray);
            let facing = Quat::from_rotation_y(spot.x.atan2(spot.z) + std::f32::consts::PI + stray.y);
            let instance = renderer.add_instance(knight, Affine3A::from_rotation_translation(facing, spot))?;
            renderer.set_tint(instance, TEAMS[(file / COMPANY % 2) as usize])?;
            knights.push(instance);
            renderer.set_tag(instance, knights.len() as u64)?;
        }
        let stand = renderer.model(knight)?.animation_named("stand").ok_or("the knight cannot stand")?;
        Ok(Self { knights, stand, highlighted: None })
    }

    pub fn fidget(&self, renderer: &mut Renderer, seconds: f32) -> Result {
        for (index, &knight) in (0..).zip(&self.knights) {
            renderer.set_pose(knight, Some(Pose::new(self.stand, seconds + 6.0 * noise(index).x).looping()))?;
        }
        Ok(())
    }

    /// What was picked a few frames ago may be no knight, or may have gone.
    pub fn highlight(&mut self, renderer: &mut Renderer, picked: InstanceId) -> Result {
        let knight = renderer.instance(picked).ok().filter(|it| it.tag > 0).map(|it| self.knights[it.tag as usize - 1]);
        let before = std::mem::replace(&mut self.highlighted, knight);
        let glows = before.map(|it| (it, Vec3::ZERO)).into_iter().chain(knight.map(|it| (it, Vec3::splat(0.15))));
        Ok(renderer.set_glows(&glows.collect::<Vec<_>>())?)
    }
}
