//! Lights every pixel: in one dispatch, or in one for each texture table, set of lobes and custom shader.

use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{BIN_COUNT, BIN_FILL, BIN_PLACE, ShadePass},
};

use crate::{
    MaterialShader, Result, View,
    features::{Frame, PipelineNeeds, Prepare, Subject},
    gpu::{Commands, PipelineKey},
    resident::materials::ShadeBin,
    scene::overlays::SceneOverlays,
};

const BINNING_STEPS: [u32; 3] = [BIN_COUNT, BIN_PLACE, BIN_FILL];

pub(super) struct ShadePlan {
    /// Those that have objects, each with its index.
    bins: Vec<(u32, ShadeBin)>,
    /// One more than the last of those indices. At 1, pixels need no binning.
    bin_count: u32,
    /// Where the bins' lists of tiles start among the frame's work lists.
    first_list: usize,
}

impl ShadePlan {
    pub fn new(cx: &mut Prepare) -> Self {
        let Subject { view, scene, resident, .. } = **cx;
        let materials = &resident.materials;
        let bins: Vec<_> =
            resident.objects.shade_bins.of_pixels().map(|index| (index, materials.shade_bin(index))).collect();
        let bin_count = bins.last().map_or(1, |(index, _)| index + 1);
        let first_list = cx.lists.next();
        if bin_count > 1 {
            // A list for each bin, and the pool that they take their room from. A tile is in at most one for each
            // pixel.
            let pool_bytes =
                4 * cx.tile_count(PIXEL_TILE) * u64::from((bins.len() as u32).min(PIXEL_TILE * PIXEL_TILE));
            let pool = cx.lists.share(0..pool_bytes);
            for _ in 0..=bin_count {
                cx.lists.add(0, pool, 1);
            }
        }
        let lighting = cx.lighting();
        cx.pipelines.extend(
            bins.iter().map(|(_, bin)| {
                pipeline(view, lighting, &scene.overlays, bin.lobes, materials.custom.shader(bin.custom))
            }),
        );
        Self { bins, bin_count, first_list }
    }

    /// The `LOBE_` flags of all its bins.
    pub fn lobes(&self) -> u32 {
        self.bins.iter().fold(0, |lobes, (_, bin)| lobes | bin.lobes)
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let is_binned = self.bin_count > 1;
        if is_binned {
            self.bin_pixels(commands, frame)?;
        }
        let materials = &frame.resident.materials;
        let mut pass = commands.pass("shade");
        let constants = pass.read_linked(&frame.constants);
        let tile_lists = pass.read_linked(&frame.lists.first).at(self.first_list);
        pass.indirect(&frame.lists.headers);
        pass.write_image(&frame.targets.color);
        let mut pass = pass.compute();
        for &(index, bin) in &self.bins {
            let key = pipeline(
                frame.view,
                frame.lighting(),
                &frame.scene.overlays,
                bin.lobes,
                materials.custom.shader(bin.custom),
            );
            let sets = materials.sets(bin.table, &[&frame.targets.set], bin.custom)?;
            let push = ShadePass { frame: constants, tile_lists, bin_count: self.bin_count, bin: index };
            if is_binned {
                pass.dispatch_list(key, &sets, &push, &frame.lists, self.first_list + index as usize)?;
            } else {
                pass.dispatch(key, &sets, &push, frame.tiles(PIXEL_TILE))?;
            }
        }
        Ok(())
    }

    /// Lists the tiles that each bin must shade.
    fn bin_pixels(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let each_bin = [self.bin_count.div_ceil(PIXEL_TILE * PIXEL_TILE), 1, 1];
        for step in BINNING_STEPS {
            let mut pass = commands.pass("bin pixels");
            let push = ShadePass {
                frame: pass.read_linked(&frame.constants),
                tile_lists: pass.write_linked(&frame.lists.first).at(self.first_list),
                bin_count: self.bin_count,
                bin: 0,
            };
            let workgroups = if step == BIN_PLACE { each_bin } else { frame.tiles(PIXEL_TILE) };
            pass.dispatch(binning_pipeline(step), &[], &push, workgroups)?;
        }
        Ok(())
    }
}

pub(super) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let opaque = needs.materials.iter().filter(|kind| kind.coverage.has_opaque_pixels());
    let kinds = opaque.map(|kind| (kind.lobes, kind.surface_shader())).chain([(0, None)]);
    kinds
        .flat_map(|(lobes, shader)| {
            needs.lightings().map(move |it| pipeline(needs.view, it, needs.overlays, lobes, shader))
        })
        .chain(BINNING_STEPS.map(binning_pipeline))
        .collect()
}

fn pipeline(
    view: &View,
    lighting: u32,
    overlays: &SceneOverlays,
    lobes: u32,
    shader: Option<&MaterialShader>,
) -> PipelineKey {
    let [has_first_person, has_decals] = [view.first_person.is_some(), overlays.decals.count() > 0].map(u32::from);
    PipelineKey::new(Program::SHADE, [lobes, lighting, has_first_person, has_decals]).with_material(shader)
}

fn binning_pipeline(step: u32) -> PipelineKey {
    PipelineKey::new(Program::BIN_PIXELS, [step])
}
