//! Temporal anti-aliasing: jitters each frame, and blends it with those before.

use dapple_rhi::Access::{Read, Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::{PIXEL_TILE, TAA_SAMPLES},
    shared::{self, TaaPass},
};
use glam::{DMat4, Mat4, Vec2, Vec3};

use crate::{
    Result, View,
    features::Targets,
    frame::{Commands, Frame},
    resident::ResidentScene,
    types::sample_offset,
};

/// Frames take the samples this far apart, so that any few in a row are spread over the pixel.
const STRIDE: u32 = 5;

fn place_in_cycle(frames: u64) -> u32 {
    (frames % u64::from(TAA_SAMPLES)) as u32
}

/// Where a sample of the view's next frame is, from a pixel's centre.
pub(crate) fn jitter(view: &View, targets: &Targets, sample: u32) -> Vec2 {
    let offset = sample_offset(sample, view.samples);
    let Some(history) = targets.history.as_ref() else { return offset };
    let shifted = offset + sample_offset(place_in_cycle(history.frames) * STRIDE % TAA_SAMPLES, TAA_SAMPLES);
    shifted - shifted.round()
}

pub(crate) fn without_jitter(camera: shared::View, jitter: Vec2) -> shared::View {
    let matrix = Mat4::from_translation(jitter.extend(0.0)) * Mat4::from_cols_array_2d(&camera.clip_from_relative);
    shared::View { clip_from_relative: matrix.to_cols_array_2d(), ..camera }
}

/// In double precision, since the two are nearly inverses.
fn reprojection(earlier: &shared::View, now: &shared::View) -> Mat4 {
    let matrix = |camera: &shared::View| Mat4::from_cols_array_2d(&camera.clip_from_relative).as_dmat4();
    let moved = Vec3::from(now.origin).as_dvec3() - Vec3::from(earlier.origin).as_dvec3();
    (matrix(earlier) * DMat4::from_translation(moved) * matrix(now).inverse()).as_mat4()
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, plan, scene, memory, targets, .. } = frame;
    let Some(history) = targets.history.as_ref() else { return Ok(()) };
    let camera = without_jitter(plan.shading.camera, jitter(view, targets, plan.sample));
    let previous_from_current = history.camera.map(|earlier| reprojection(&earlier, &camera)).filter(Mat4::is_finite);
    let push = TaaPass {
        // Zero puts everything behind the earlier camera.
        previous_from_current: previous_from_current.unwrap_or(Mat4::ZERO).to_cols_array_2d(),
        frame: memory.shading.address().into(),
        means: history.means.address().into(),
        tiles: history.tiles.address().into(),
        frames: history.frames.min(TAA_SAMPLES.into()) as u32,
        place_in_cycle: place_in_cycle(history.frames),
    };
    let images = [&targets.color, &history.images[0], &history.images[1]].map(WriteImage);
    let copies = history.copies.each_ref().map(|copy| Read(copy));
    let accesses = frame
        .accesses([images, copies, [Read(&targets.visibility), Write(&history.means), Write(&history.tiles)]].concat());
    for copies_back in [0, 1] {
        let mut pass = commands.encoder.compute("taa", &accesses);
        let sets = [&targets.set, &history.sets[(history.frames % 2) as usize]];
        pass.bind(commands.pipelines.compute(Program::TAA, &[copies_back])?, &sets);
        pass.push(&push);
        pass.dispatch(frame.tiles(PIXEL_TILE));
    }
    if !history.has_copied(scene) {
        let pairs = || scene.moving_buffers().into_iter().zip(&history.copies);
        let accesses: Vec<_> = pairs().flat_map(|(original, copy)| [Read(original), Write(copy)]).collect();
        let mut pass = commands.encoder.transfer("taa", &accesses);
        pairs().for_each(|(original, copy)| pass.copy(original, copy, original.size()));
    }
    Ok(())
}

/// Notes that a picture's last sample has been submitted.
pub(crate) fn advance(view: &View, targets: &mut Targets, scene: &ResidentScene) {
    let jitter = jitter(view, targets, view.samples - 1);
    if let Some(history) = &mut targets.history {
        history.mark_copied(scene);
        (history.frames, history.camera) =
            (history.frames + 1, targets.drawn.map(|drawn| without_jitter(drawn.camera, jitter)));
    }
}
