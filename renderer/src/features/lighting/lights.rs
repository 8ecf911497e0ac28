//! The frame's list of lights: its suns, and the lamps that can reach its view. Each tile of the picture then gets a
//! bit for each of those lamps that reaches it.

use bytemuck::cast_slice;
use dapple_rhi::Category;
use dapple_shaders::{
    Program, Ref,
    limits::LIGHT_TILE,
    shared::{self, CullLightsPass, LightTilesPass},
};

use crate::{
    Result,
    features::{Frame, LightSample, Prepare, shadows::ShadowedLights},
    gpu::{Buffer, Commands},
};

/// The list starts with `FrameConstants::lamp_count`.
const HEADER_BYTES: u64 = 16;

pub(super) struct Lamps {
    list: Buffer,
    masks: Buffer,
    /// With no addresses.
    culling: CullLightsPass,
    sun_count: usize,
}

/// Returns `None` if there are only suns, which reach every tile.
pub(super) fn prepare(cx: &mut Prepare, shadowed: &ShadowedLights) -> Result<Option<Lamps>> {
    let (lights, suns) = (&cx.resident.lights, &shadowed.suns);
    let lamp_count = lights.counts().lamps;
    let bytes = HEADER_BYTES + (size_of::<shared::Light>() * (suns.len() + lamp_count as usize)) as u64;
    let list = cx.scratch("lights", Category::WorkLists, bytes)?;
    cx.uploads.write(&list, &[&[0; HEADER_BYTES as usize], cast_slice::<_, u8>(suns)].concat());
    let mask_bytes = 4 * cx.tile_count(LIGHT_TILE) * u64::from(lamp_count.div_ceil(32));
    let masks = cx.scratch("light masks", Category::WorkLists, mask_bytes)?;
    cx.constants.lamp_count = cx.links.address(&list);
    cx.constants.lights = cx.links.address::<Ref<_>>(&list).after(HEADER_BYTES);
    cx.constants.light_masks = cx.links.address(&masks);
    cx.constants.sun_count = suns.len() as u32;
    if lamp_count == 0 {
        return Ok(None);
    }
    cx.pipelines.extend([Program::CULL_LIGHTS.into(), Program::LIGHT_TILES.into()]);
    let sample = LightSample::new(cx.sample, cx.view.samples);
    let culling = CullLightsPass {
        in_ball: sample.in_ball.into(),
        shrink: sample.shrink,
        on_square: sample.on_square.into(),
        slot_count: lights.lamps().len() as u32,
        moving_frame: shadowed.moving_frame,
        flags: shadowed.flags,
        key_bits: shadowed.key_bits,
        near: shadowed.near,
        ..Default::default()
    };
    Ok(Some(Lamps { list, masks, culling, sun_count: suns.len() }))
}

impl Lamps {
    pub fn cull(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let mut pass = commands.pass("cull lights");
        let push = CullLightsPass {
            frame: frame.read_values(&mut pass),
            lamps: pass.read(&frame.scene_buffers.lamps),
            in_view: pass.write::<shared::Light>(&self.list).after(HEADER_BYTES).at(self.sun_count),
            count: pass.write(&self.list),
            ..self.culling
        };
        pass.dispatch(Program::CULL_LIGHTS, &[], &push, [1; 3])
    }

    pub fn bin(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let mut pass = commands.pass("light tiles");
        let push = LightTilesPass {
            frame: pass.read_linked(&frame.constants),
            masks: pass.write(&self.masks),
            counts: pass.write(&self.list),
        };
        pass.dispatch(Program::LIGHT_TILES, &[], &push, frame.tiles(LIGHT_TILE))
    }
}
