//! Decals, through a decal buffer (DBuffer) that shading reads.
//!
//! The CPU sends those that the camera may see, lowest first. A workgroup for each tile of the picture keeps the ones
//! that reach the tile's surfaces, and blends them at each pixel. Shading so needs none of their textures, and the same
//! pipelines with them as without. The buffer has a plane for each property that some decal in view changes, and only
//! the tiles that have a decal are written or read.

use dapple_rhi::Category;
use dapple_shaders::{
    Program,
    limits::{DECAL_PLANES, DECAL_TILE},
    shared::{DECAL_COLOR, DecalPass, DecalRecord, NONE},
};
use glam::{Affine3A, Mat3A, Vec3A};

use super::textures::{OverlayTable, OverlayTextures, TablePacker};
use crate::{
    Result,
    features::{Frame, Prepare, Subject},
    gpu::{Buffer, Commands},
    scene::overlays::PlacedDecal,
    types::ViewVolume,
};

pub(super) const PROGRAMS: [Program; 1] = [Program::DECALS];

/// Four half floats.
const TEXEL_BYTES: u64 = 8;

/// `None` if no decal is in view.
pub(crate) struct DecalsPlan<'a>(Option<Work<'a>>);

struct Work<'a> {
    /// For each decal, the table of its maps. Those of one table are next to each other.
    table_of: Vec<usize>,
    tables: &'a [OverlayTable],
    /// A bit for each `DECAL_` plane that the buffer has.
    planes: u32,
    records: Buffer,
    spheres: Buffer,
    tiles: Buffer,
    texels: Buffer,
}

impl<'a> DecalsPlan<'a> {
    pub(super) fn new(cx: &mut Prepare, textures: &'a mut OverlayTextures) -> Result<Self> {
        let Subject { scene, view, camera, .. } = **cx;
        let view_from_world = Mat3A::from(camera.axes.view_from_world());
        let volume = ViewVolume::of(&camera.record);
        let mut packer = TablePacker::new(cx);
        let (mut table_of, mut records, mut spheres) = (Vec::new(), Vec::new(), Vec::new());
        for placed in scene.overlays.decals.iter() {
            let (table, maps) = packer.place(placed.decal.maps());
            if !view.cull || volume.may_see(&placed.bounds()) {
                let center = view_from_world * Vec3A::from(placed.center() - view.camera.position);
                let matrix3 = placed.decal_from_offset * view_from_world.transpose();
                records.push(decal_record(placed, Affine3A { matrix3, translation: matrix3 * -center }, maps));
                spheres.push(center.extend(placed.half_extent.length()).to_array());
                table_of.push(table);
            }
        }
        let tables = textures.prepare(cx.gpu, packer)?;
        if records.is_empty() {
            return Ok(Self(None));
        }

        // Shading always reads the colour's plane, whose alpha hides the surface's emission too.
        let is_used = |plane: u32| plane == DECAL_COLOR || records.iter().any(|it| it.factors[plane as usize][3] > 0.0);
        let planes: u32 = (0..DECAL_PLANES).map(|plane| u32::from(is_used(plane)) << plane).sum();
        let texel_bytes = TEXEL_BYTES * u64::from(planes.count_ones()) * view.pixels();
        let texels = cx.scratch("decal buffer", Category::Targets, texel_bytes)?;
        let tiles = cx.scratch("decal tiles", Category::WorkLists, 4 * cx.tile_count(DECAL_TILE))?;
        cx.constants.decal_texels = cx.links.address(&texels);
        cx.constants.decal_tiles = cx.links.address(&tiles);
        cx.pipelines.extend(PROGRAMS.map(Into::into));
        let records = cx.upload("decals", &records)?;
        let spheres = cx.upload("decal spheres", &spheres)?;
        Ok(Self(Some(Work { table_of, tables, planes, records, spheres, tiles, texels })))
    }

    /// A pass for each table, each blending over what the last has left.
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(work) = &self.0 else { return Ok(()) };
        let mut first = 0;
        let has_depth_bias = frame.resident.objects.groups.bins.iter().any(|bin| bin.key.depth_bias() != 0.0);
        for run in work.table_of.chunk_by(|a, b| a == b) {
            let table = &work.tables[run[0]];
            let mut pass = commands.pass("decals");
            let push = DecalPass {
                frame: pass.read_linked(&frame.constants),
                decals: pass.read(&work.records).at(first),
                spheres: pass.read(&work.spheres).at(first),
                tiles: pass.write(&work.tiles),
                texels: pass.write(&work.texels),
                count: run.len() as u32,
                planes: work.planes,
                is_first: (first == 0).into(),
                has_depth_bias: has_depth_bias.into(),
            };
            table.declare(&mut pass);
            pass.dispatch(Program::DECALS, &[&table.set], &push, frame.tiles(DECAL_TILE))?;
            first += run.len();
        }
        Ok(())
    }
}

fn decal_record(placed: &PlacedDecal, decal_from_view: Affine3A, maps: [u32; 4]) -> DecalRecord {
    let decal = &placed.decal;
    let [_, normal_map, ..] = maps;
    let finish = decal.metallic_roughness.unwrap_or_default();
    let opacity_if = |changes: bool| if changes { decal.color.w } else { 0.0 };
    let [whole, gone] = placed.fade_cosines;
    let [first, last] = decal.region;
    DecalRecord {
        decal_from_view: decal_from_view.to_cols_array_2d(),
        factors: [
            decal.color.with_w(opacity_if(decal.paints)).into(),
            [decal.normal_scale, decal.normal_scale, 1.0, opacity_if(normal_map != NONE)],
            [0.0, finish.y, finish.x, opacity_if(decal.metallic_roughness.is_some())],
            decal.emissive.extend(opacity_if(decal.emissive.max_element() > 0.0)).into(),
        ],
        maps,
        region: [first.x, first.y, last.x, last.y],
        whole_cosine: whole,
        angle_fade_rate: (whole - gone).max(1e-6).recip(),
        end_fade_rate: decal.end_fade.max(1e-6).recip(),
        layer_mask: decal.layers.into(),
    }
}
