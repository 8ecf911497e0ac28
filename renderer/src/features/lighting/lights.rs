//! The lights as shading reads them, and for each tile of the picture a bit for each point or spot light that reaches
//! it.

use std::ops::Range;

use dapple_rhi::Category;
use dapple_shaders::{
    Program,
    limits::LIGHT_TILE,
    shared::{self, LightTilesPass},
};
use slotmap::SecondaryMap;

use crate::{
    Light, LightId, LightKind, Result,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands},
};

pub(super) struct LightTiles {
    masks: Buffer,
}

/// Returns `None` if there are only suns, which reach every tile.
pub(super) fn prepare(
    cx: &mut Prepare,
    shadow_views: &SecondaryMap<LightId, Range<u32>>,
) -> Result<Option<LightTiles>> {
    let (suns, others): (Vec<_>, Vec<_>) = cx.scene.shining_lights().partition(|(_, light)| light.is_sun());
    let fades = cx.scene.fading_lights();
    let record = |&(id, light): &(LightId, &Light)| {
        light_record(light, fades.get(id).copied().unwrap_or(1.0), shadow_views.get(id).cloned().unwrap_or(0..0))
    };
    let records: Vec<_> = suns.iter().chain(&others).map(record).collect();
    let lights = cx.upload("lights", &records)?;
    let mask_bytes = 4 * cx.tile_count(LIGHT_TILE) * others.len().div_ceil(32) as u64;
    let masks = cx.scratch("light masks", Category::WorkLists, mask_bytes)?;
    cx.constants.lights = cx.links.address(&lights);
    cx.constants.light_masks = cx.links.address(&masks);
    cx.constants.sun_count = suns.len() as u32;
    cx.constants.local_light_count = others.len() as u32;
    Ok((!others.is_empty()).then_some(LightTiles { masks }))
}

impl LightTiles {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let mut pass = commands.pass("light tiles");
        let push = LightTilesPass { frame: pass.read_linked(&frame.constants), masks: pass.write(&self.masks) };
        pass.dispatch(Program::LIGHT_TILES, &[], &push, frame.tiles(LIGHT_TILE))
    }
}

fn light_record(light: &Light, fade: f32, shadow_views: Range<u32>) -> shared::Light {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-6);
            (scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    shared::Light {
        position: light.position.into(),
        inverse_range: light.range.map_or(0.0, f32::recip),
        intensity: (light.color * light.intensity * fade).into(),
        cone_scale,
        direction: light.unit_direction().into(),
        cone_offset,
        first_shadow_view: shadow_views.start,
        shadow_view_count: shadow_views.len() as u32,
        depth_bias: light.shadows.map_or(0.0, |shadows| shadows.depth_bias),
        normal_bias: light.shadows.map_or(0.0, |shadows| shadows.normal_bias),
    }
}
