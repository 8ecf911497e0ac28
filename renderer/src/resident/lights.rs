//! Lights on the device. A lamp has a record in its slot, which is written only when it changes. Suns are few, and
//! their records depend on the camera, so each frame makes its own from those that are kept here.

use std::collections::BTreeMap;

use dapple_shaders::{
    limits::FINEST_LAMP_SIDE,
    shared::{self, KEY_IS_TAKEN, LIGHT_IS_LAMP, LIGHT_IS_SPOT, LIGHT_IS_SUN},
};
use glam::{Vec2, Vec3};

use super::materials::flag;
use crate::{
    Light, LightId, LightKind, Result,
    gpu::{Buffer, Gpu, MirroredBuffer, Uploads},
    scene::{Scene, slot_of},
    types::{Axes, fitted_near, rounding_at},
};

/// A light that has changed in this many frames in a row is expected to change in the next.
const MOVING_AFTER: u32 = 3;
/// A wider spot's size is that of a cube's face.
const WIDEST_SPOT: f32 = 1.05;
/// In texels. A greater bias would make each pixel ask for many pages.
const MOST_BIAS: f32 = 64.0;

pub(crate) struct ResidentLights {
    lamps: MirroredBuffer<shared::Light>,
    /// By slot.
    suns: BTreeMap<u32, shared::Light>,
    slots: Vec<Option<Held>>,
    counts: LightCounts,
    /// Those that came with instances which were fading in the last frame.
    fading: Vec<LightId>,
    /// From 1.
    frame: u32,
    last_stamp: u32,
    /// The last frame in which any light was in motion.
    last_motion: u32,
    /// How far the origin has moved since the records were written.
    origin_moved: Vec3,
}

/// Of the lights that shine.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LightCounts {
    pub lamps: u32,
    pub shadowed_lamps: u32,
    /// Those of them that have no range.
    pub endless_lamps: u32,
    pub shadowed_suns: u32,
    pub with_a_size: u32,
    pub soft_shadows: u32,
    /// The squares of the shadowed lamps' ranges, in millionths. Integers add up the same whatever has come and gone.
    squared_ranges: i128,
}

/// A light that shines.
#[derive(Clone, Copy)]
struct Held {
    record: shared::Light,
    changed_in: u32,
    changes_in_a_row: u32,
}

impl Default for ResidentLights {
    fn default() -> Self {
        Self {
            lamps: MirroredBuffer::new("lamps"),
            suns: BTreeMap::new(),
            slots: Vec::new(),
            counts: LightCounts::default(),
            fading: Vec::new(),
            frame: 1,
            last_stamp: 0,
            last_motion: 0,
            origin_moved: Vec3::ZERO,
        }
    }
}

impl ResidentLights {
    /// Forgets every light, and gives back the memory.
    pub fn clear(&mut self) {
        *self = Self { frame: self.frame, last_stamp: self.last_stamp, ..Self::default() };
    }

    pub fn begin_frame(&mut self) {
        self.frame = self.frame.checked_add(1).unwrap_or(1);
    }

    /// Every light follows with the scene's changes, and none counts as having moved.
    pub fn move_origin(&mut self, to: Vec3) {
        self.origin_moved += to;
    }

    pub fn update(&mut self, scene: &Scene, changed: &[LightId]) {
        let fades = scene.fading_lights();
        let were_fading = std::mem::replace(&mut self.fading, fades.keys().collect());
        let faded = were_fading.into_iter().filter(|&id| scene.lights.contains_key(id)).chain(fades.keys());
        for id in changed.iter().copied().chain(faded) {
            let fade = fades.get(id).copied().unwrap_or(1.0);
            self.set(slot_of(id), scene.lights.shining(id).map(|light| record(light, slot_of(id), fade)));
        }
        self.origin_moved = Vec3::ZERO;
        while self.lamps.items().last().is_some_and(|last| last.flags == 0) {
            self.lamps.truncate(self.lamps.items().len() - 1);
        }
    }

    pub fn counts(&self) -> LightCounts {
        self.counts
    }

    /// The counts once the scene's changes are taken in. Only lights that have been touched are looked at.
    pub fn counts_with(&self, scene: &Scene) -> LightCounts {
        let mut counts = self.counts;
        let touched: BTreeMap<_, _> = scene.lights.touched().iter().map(|&id| (slot_of(id), id)).collect();
        for (slot, id) in touched {
            self.slots.get(slot as usize).into_iter().flatten().for_each(|held| counts.add(&held.record, -1));
            scene.lights.shining(id).into_iter().for_each(|light| counts.add(&record(light, slot, 1.0), 1));
        }
        counts
    }

    pub fn suns(&self) -> impl Iterator<Item = &shared::Light> {
        self.suns.values()
    }

    /// By slot, as far as the last. Slots without a lamp have zeros.
    pub fn lamps(&self) -> &[shared::Light] {
        self.lamps.items()
    }

    /// A light whose `moved_in` is this is in motion.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    pub fn is_any_moving(&self) -> bool {
        self.last_motion == self.frame
    }

    pub fn prepare(&mut self, gpu: &Gpu) -> Result<Buffer> {
        self.lamps.prepare(gpu)
    }

    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.lamps.upload(uploads);
    }

    pub fn commit(&mut self) {
        self.lamps.commit();
    }

    fn set(&mut self, slot: u32, record: Option<shared::Light>) {
        if self.slots.len() <= slot as usize {
            self.slots.resize(slot as usize + 1, None);
        }
        let before = self.slots[slot as usize];
        let held = record.map(|record| self.following(before, record));
        self.slots[slot as usize] = held;
        let [before, now] = [before, held].map(|it| it.map(|it| it.record).unwrap_or_default());
        if before == now {
            return;
        }
        self.counts.add(&before, -1);
        self.counts.add(&now, 1);
        match now.flags & LIGHT_IS_SUN != 0 {
            true => self.suns.insert(slot, now),
            false => self.suns.remove(&slot),
        };
        if (before.flags | now.flags) & LIGHT_IS_LAMP != 0 {
            self.lamps.set(slot, if now.flags & LIGHT_IS_LAMP != 0 { now } else { Default::default() });
        }
    }

    /// Gives a record a new stamp, unless the pages of the one before it are still good.
    fn following(&mut self, before: Option<Held>, record: shared::Light) -> Held {
        if let Some(held) = before.filter(|held| casts_alike(&held.record, &record, self.origin_moved)) {
            let shared::Light { stamp, moved_in, .. } = held.record;
            return Held { record: shared::Light { stamp, moved_in, ..record }, ..held };
        }
        let changes_in_a_row = match before {
            Some(held) if held.changed_in == self.frame => held.changes_in_a_row,
            Some(held) if held.changed_in.wrapping_add(1) == self.frame => held.changes_in_a_row.saturating_add(1),
            _ => 1,
        };
        let moved_in = if changes_in_a_row >= MOVING_AFTER && record.page_key != 0 { self.frame } else { 0 };
        self.last_motion = if moved_in != 0 { moved_in } else { self.last_motion };
        self.last_stamp = self.last_stamp.wrapping_add(1);
        let record = shared::Light { stamp: self.last_stamp, moved_in, ..record };
        Held { record, changed_in: self.frame, changes_in_a_row }
    }
}

impl LightCounts {
    fn add(&mut self, light: &shared::Light, sign: i32) {
        let (is_lamp, is_shadowed) = (light.flags & LIGHT_IS_LAMP != 0, light.page_key != 0);
        for (count, is_counted) in [
            (&mut self.lamps, is_lamp),
            (&mut self.shadowed_lamps, is_shadowed && is_lamp),
            (&mut self.endless_lamps, is_shadowed && is_lamp && light.inverse_range == 0.0),
            (&mut self.shadowed_suns, is_shadowed && !is_lamp),
            (&mut self.with_a_size, light.radius > 0.0),
            (&mut self.soft_shadows, is_shadowed && light.radius > 0.0),
        ] {
            *count = count.wrapping_add_signed(sign * i32::from(is_counted));
        }
        let range = f64::from(light.inverse_range).recip().min(1e12);
        self.squared_ranges += i128::from(sign * i32::from(is_shadowed && is_lamp)) * (1e6 * range * range) as i128;
    }

    /// The area of ground that the shadowed lamps could reach, were none to overlap.
    pub fn reach(&self) -> f64 {
        std::f64::consts::PI * 1e-6 * self.squared_ranges as f64
    }

    pub fn shadowed(&self) -> u32 {
        self.shadowed_lamps + self.shadowed_suns
    }
}

/// Whether two records have the same pages. After the origin has moved, positions were rounded at other sizes, and may
/// differ by that much.
fn casts_alike(then: &shared::Light, now: &shared::Light, origin_moved: Vec3) -> bool {
    if (then.flags, then.page_key) != (now.flags, now.page_key) {
        return false;
    }
    if now.flags & LIGHT_IS_SUN != 0 {
        return then.direction == now.direction;
    }
    let [before, after] = [then.position, now.position].map(Vec3::from);
    let slack = if origin_moved == Vec3::ZERO { 0.0 } else { rounding_at(before.abs().max(after.abs())) };
    // A spot's pages heed only the casters that are near its cone.
    let cone = |it: &shared::Light| (it.direction, it.cone_scale, it.cone_offset, it.normal_bias);
    let is_spot = now.flags & LIGHT_IS_SPOT != 0;
    let shape = |it: &shared::Light| (it.inverse_range, it.finest, it.radius, is_spot.then(|| cone(it)));
    shape(then) == shape(now) && (before - origin_moved).abs_diff_eq(after, slack)
}

/// With no stamp. A sun's `finest` is its `Shadows::size`, until a view makes it a width.
fn record(light: &Light, slot: u32, fade: f32) -> shared::Light {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-6);
            (scale, -outer_angle.cos() * scale)
        }
        _ if light.rectangle.is_some() => (1e6, 0.0),
        _ => (0.0, 1.0),
    };
    let direction = light.unit_direction();
    let across = light.rectangle.and_then(|_| direction.cross(light.up.normalize_or_zero()).try_normalize());
    let shadows = light.shadows.unwrap_or_default();
    let half_side = shadows.size as f32 / 2.0;
    let finest = match light.kind {
        LightKind::Sun => shadows.size as f32,
        LightKind::Spot { outer_angle, .. } if outer_angle <= WIDEST_SPOT => (half_side - 4.0) / outer_angle.tan(),
        _ => half_side - 3.01,
    };
    shared::Light {
        position: light.position.into(),
        inverse_range: light.range.filter(|_| !light.is_sun()).map_or(0.0, f32::recip),
        intensity: (light.color * light.intensity * fade).into(),
        cone_scale,
        direction: direction.into(),
        cone_offset,
        page_key: light.shadows.map_or(0, |_| KEY_IS_TAKEN | slot),
        finest: if light.is_sun() { finest } else { finest.min(FINEST_LAMP_SIDE as f32 / 2.0 - 32.0) },
        depth_bias: shadows.depth_bias.clamp(-MOST_BIAS, MOST_BIAS),
        normal_bias: shadows.normal_bias.clamp(-MOST_BIAS, MOST_BIAS),
        right: across.unwrap_or_else(|| Axes::along(direction).right).into(),
        radius: light.apparent_radius(),
        true_radius: light.apparent_radius(),
        half_size: (light.rectangle.unwrap_or(Vec2::ZERO) / 2.0).into(),
        near: fitted_near(light.range.unwrap_or(f32::MAX)),
        flags: if light.is_sun() { LIGHT_IS_SUN } else { LIGHT_IS_LAMP }
            | flag(matches!(light.kind, LightKind::Spot { .. }), LIGHT_IS_SPOT),
        ..Default::default()
    }
}
