//! Sparks from the spade, chalk marks and footprints, and lines that show what the game is thinking.

use std::{collections::VecDeque, f32::consts::TAU};

use dapple::{
    Decal, DecalId, Line, LineStyle, LinesId, Renderer, Sprite, SpriteBlend, SpriteStyle, SpritesId, Texture,
    TextureId,
    glam::{Affine3A, Vec2, Vec3},
};
use dapple_examples::Result;

use crate::{
    game::{DEBUG, GROUND, MAP, PATH_RADIUS, noise, on_circle},
    hero::{Hero, SWORD_TIP},
};

const SPARKS: u32 = 400;
const SPARK_SECONDS: f32 = 0.8;
const CHALK_MARKS: u32 = 36;
const FOOTPRINTS: usize = 40;
/// Half the walk's cycle.
const STRIDE_SECONDS: f32 = 0.6;
const SPOT_SIDE: u32 = 32;

pub struct Effects {
    /// White, and fading to its rim. Sparks and decals share it.
    spot: TextureId,
    sparks: SpritesId,
    bones: LinesId,
    markers: LinesId,
    footprints: VecDeque<DecalId>,
    strides: usize,
}

impl Effects {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let texel = |index: u32| {
            let at = (Vec2::new((index % SPOT_SIDE) as f32, (index / SPOT_SIDE) as f32) + 0.5) / SPOT_SIDE as f32;
            [255, 255, 255, (600.0 * (1.0 - 2.0 * at.distance(Vec2::splat(0.5)))) as u8]
        };
        let texels: Vec<_> = (0..SPOT_SIDE * SPOT_SIDE).flat_map(texel).collect();
        let spot = renderer.add_texture(Texture::color_with_opacity(SPOT_SIDE, SPOT_SIDE, texels)?)?;
        for mark in 0..CHALK_MARKS {
            let angle = mark as f32 / CHALK_MARKS as f32 * TAU;
            let dash =
                Decal::at(on_circle(PATH_RADIUS - 0.7, angle), Vec3::Y, Vec3::new(0.2, 0.5, 1.0)).rotated(-angle);
            renderer.add_decal(dash.with_color([0.8, 0.8, 0.75, 0.9]).with_color_map(spot).with_layers(GROUND))?;
        }
        Ok(Self {
            spot,
            sparks: renderer.add_sprites(SpriteStyle::new(SpriteBlend::Additive).with_texture(spot), &[])?,
            bones: renderer.add_lines(LineStyle::ON_TOP.with_layers(DEBUG), &[])?,
            markers: renderer.add_lines(LineStyle::ON_TOP.with_layers(MAP), &[])?,
            footprints: VecDeque::new(),
            strides: 0,
        })
    }

    pub fn update(&mut self, renderer: &mut Renderer, hero: &Hero, spade: Vec3, seconds: f32) -> Result {
        let sparks: Vec<_> = (0..SPARKS).map(|index| spark(index, spade, seconds)).collect();
        renderer.replace_sprites(self.sparks, &sparks)?;
        if (seconds / STRIDE_SECONDS) as usize > self.strides {
            self.strides += 1;
            self.leave_footprint(renderer, hero)?;
        }

        let mut bones = Vec::new();
        for (leg, foothold) in hero.legs.into_iter().zip(hero.footholds) {
            bones.extend(Line::strip(leg.points(renderer, hero.instance)?, [0, 255, 255, 255], 2.5));
            bones.extend(Line::circle(foothold, Vec3::Y, 0.16, [255, 0, 255, 255], 2.0));
        }
        let tip = renderer.instance(hero.sword)?.world_from_model * Affine3A::from_translation(SWORD_TIP);
        bones.extend(Line::axes(tip, 0.15, 1.5));
        renderer.replace_lines(self.bones, &bones)?;

        let mut markers: Vec<_> = Line::circle(Vec3::ZERO, Vec3::Y, PATH_RADIUS, [255, 255, 255, 140], 1.0).collect();
        markers.extend(Line::arrow(hero.position, hero.position + 4.0 * hero.forward, [255, 220, 0, 255], 2.5));
        markers.push(Line::new(hero.position, hero.position, [255, 220, 0, 255], 8.0));
        Ok(renderer.replace_lines(self.markers, &markers)?)
    }

    fn leave_footprint(&mut self, renderer: &mut Renderer, hero: &Hero) -> Result {
        let print = Decal::at(hero.footholds[self.strides % 2], Vec3::Y, Vec3::new(0.2, 0.38, 0.5));
        let print = print.rotated(hero.forward.x.atan2(hero.forward.z)).with_color([0.015, 0.01, 0.006, 0.9]);
        self.footprints.push_back(renderer.add_decal(print.with_color_map(self.spot).with_layers(GROUND))?);
        if self.footprints.len() > FOOTPRINTS {
            self.footprints.pop_front().map(|oldest| renderer.remove_decal(oldest)).transpose()?;
        }
        Ok(())
    }
}

/// Each is thrown again as soon as it has burnt out, so it needs no state.
fn spark(index: u32, spade: Vec3, seconds: f32) -> Sprite {
    let lives = seconds / SPARK_SECONDS + index as f32 / SPARKS as f32;
    let (throw, age) = (noise(index + SPARKS * lives as u32), lives.fract() * SPARK_SECONDS);
    let (across, speed) = (Vec2::from_angle(throw.x * TAU) * 1.2 * throw.z, 2.0 + 2.6 * throw.y);
    let position = spade + Vec3::new(across.x, speed - 4.9 * age, across.y) * age;
    Sprite::new(position, 0.03).with_color([7.0, 2.6 - 2.0 * lives.fract(), 0.3, 1.0 - lives.fract()])
}
