//! Which pipelines rasterise a bin.

use dapple_shaders::{
    Program,
    shared::{WRITE_DEPTH, WRITE_FRAGMENTS, WRITE_GLASS_TINT, WRITE_ID, WRITE_SHADOW, WRITE_TINT, WRITE_VISIBILITY},
};

use super::{
    batches::Target,
    lists::{ListKey, RasterList},
    raster_choice::RasterSplit,
};
use crate::{
    DeviceInfo, MaterialShader, View,
    features::PipelineNeeds,
    gpu::PipelineKey,
    resident::materials::{Casting, Coverage, RasterBin},
};

/// What a raster pass writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    ShadowDepth,
    Tint,
    /// With one 64-bit atomic.
    DepthAndId,
    /// In hardware, or without those atomics, depth is drawn first, and then the largest id at that depth.
    Depth,
    Id,
    Fragments,
}

/// A bin, and the shader with which it discards.
#[derive(Clone, Copy)]
pub(super) struct Drawn<'a> {
    pub view: &'a View,
    pub bin: RasterBin,
    pub shader: Option<&'a MaterialShader>,
}

impl Output {
    /// In order.
    pub fn of(target: Target, has_one_atomic: bool) -> &'static [Self] {
        match target {
            Target::Shadows => &[Self::ShadowDepth],
            Target::Tints => &[Self::Tint],
            Target::Fragments => &[Self::Fragments],
            Target::Visibility if has_one_atomic => &[Self::DepthAndId],
            Target::Visibility => &[Self::Depth, Self::Id],
        }
    }
}

impl Drawn<'_> {
    pub fn pipeline(self, program: Program, output: Output) -> PipelineKey {
        let write = match output {
            Output::ShadowDepth => WRITE_SHADOW,
            Output::Tint if self.bin.casting == Casting::Glass => WRITE_GLASS_TINT,
            Output::Tint => WRITE_TINT,
            Output::DepthAndId => WRITE_VISIBILITY,
            Output::Depth => WRITE_DEPTH,
            Output::Id => WRITE_ID,
            Output::Fragments => WRITE_FRAGMENTS,
        };
        let is_clipped = !matches!(output, Output::ShadowDepth | Output::Tint) && self.view.clip_plane.is_some();
        let fades = output == Output::ShadowDepth && self.bin.fades;
        let constants = [write, self.bin.masked.into(), is_clipped.into(), fades.into()];
        PipelineKey::new(program, constants).with_material(self.shader)
    }

    pub fn in_hardware(self, output: Output) -> PipelineKey {
        let program = match output {
            Output::ShadowDepth | Output::Tint => Program::HARDWARE_SHADOWS,
            Output::Depth | Output::DepthAndId => Program::HARDWARE_DEPTH,
            Output::Id => Program::HARDWARE_IDS,
            Output::Fragments => Program::HARDWARE_GATHER,
        };
        self.pipeline(program, output)
    }

    fn add_software(self, target: Target, device: &DeviceInfo, keys: &mut Vec<PipelineKey>) {
        let programs: &[Program] = match self.bin.coverage {
            Coverage::Lines => &[Program::RASTER_LINES],
            _ => &[Program::RASTER_CLUSTERS, Program::RASTER_TILES, Program::RASTER_SPILLED],
        };
        for &output in Output::of(target, device.features.int64_atomics) {
            keys.extend(programs.iter().map(|&program| self.pipeline(program, output)));
        }
    }

    fn add_hardware(self, target: Target, keys: &mut Vec<PipelineKey>) {
        keys.extend(Output::of(target, false).iter().map(|&output| self.in_hardware(output)));
        keys.push(cull_triangles(ListKey { target, bin: self.bin }));
        keys.extend((!ListKey { target, bin: self.bin }.is_for_shadows()).then(|| Program::MERGE_CAMERA.into()));
    }

    fn add_unlisted(self, target: Target, keys: &mut Vec<PipelineKey>) {
        if matches!(target, Target::Shadows | Target::Tints) {
            keys.push(self.pipeline(Program::RASTER_UNLISTED, Output::of(target, false)[0]));
        }
    }

    /// Those of one of a frame's lists.
    pub fn add_pipelines(self, list: &RasterList, device: &DeviceInfo, keys: &mut Vec<PipelineKey>) {
        list.software.iter().for_each(|_| self.add_software(list.key.target, device, keys));
        list.hardware.iter().for_each(|_| self.add_hardware(list.key.target, keys));
        self.add_unlisted(list.key.target, keys);
    }
}

pub(super) fn cull_triangles(key: ListKey) -> PipelineKey {
    PipelineKey::new(Program::CULL_TRIANGLES, [key.is_for_shadows().into()])
}

/// All that frames may ask for.
pub(super) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let PipelineNeeds { view, device, .. } = *needs;
    let split = RasterSplit::choose(view.raster, device);
    let of_shadows =
        [Target::Shadows, Target::Tints].map(|target| (target, RasterSplit::for_shadows(view.raster, device)));
    let of_shadows = of_shadows.into_iter().filter(|_| view.shadows);
    let targets: Vec<_> =
        [(Target::Visibility, split), (Target::Fragments, split)].into_iter().chain(of_shadows).collect();
    let mut keys = Vec::new();
    for kind in needs.materials {
        let plain = RasterBin {
            coverage: kind.coverage,
            casting: kind.casting,
            masked: kind.is_masked,
            ..RasterBin::default()
        };
        let fading = needs.has_fades.then_some(RasterBin { coverage: Coverage::Transparent, fades: true, ..plain });
        let lines = needs.has_lines_or_points.then_some(RasterBin {
            coverage: Coverage::Lines,
            casting: Casting::Nothing,
            ..plain
        });
        for bin in [plain].into_iter().chain(fading).chain(lines) {
            let drawn = Drawn { view, bin, shader: kind.raster_shader() };
            let is_lines = bin.coverage == Coverage::Lines;
            for &(target, split) in targets.iter().filter(|(target, _)| target.takes(bin)) {
                drawn.add_unlisted(target, &mut keys);
                if split.uses_compute() || is_lines {
                    drawn.add_software(target, device, &mut keys);
                }
                if split.uses_fixed_function() && !is_lines {
                    drawn.add_hardware(target, &mut keys);
                }
            }
        }
    }
    keys
}
