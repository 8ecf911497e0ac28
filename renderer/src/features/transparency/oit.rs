//! The transparent phase: blended surfaces, glass, lines, points, and materials that shade for themselves.
//!
//! Surfaces are first sorted in each pixel. Those behind the pixel's nearest glass are then shaded, and laid over the
//! picture. That glass, and what is in front of it, follows, so that it can show them.

use dapple_rhi::{
    Access::{self, Read, ReadImage, Sample, Write, WriteImage},
    Attachments,
};
use dapple_shaders::{
    Program,
    limits::{CLUSTER_TRIANGLES, IMAGE_TILE, PIXEL_TILE},
    shared::{LOBE_TRANSMISSION, OitPass, RefractionPass},
};
use glam::Vec2;

use super::{
    draws::TransparentDraw,
    oit_targets::{OitNeeds, OitTargets, refraction_levels},
};
use crate::{
    Result, View,
    features::{outputs::capture, shadows::may_see},
    frame::{Commands, Frame},
    gpu::PipelineKey,
    resident::ResidentScene,
    types::{Axes, Frustum},
};

/// An instance's slot, and how it is drawn.
pub(crate) type ForwardDraw = (u32, TransparentDraw);

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Sort,
    Behind,
    InFront,
}

/// Those that a view may see, furthest first, and then by slot so that ties never change places.
pub(crate) fn draws(scene: &ResidentScene, view: &View) -> Vec<ForwardDraw> {
    if scene.transparent.is_empty() {
        return Vec::new();
    }
    let (axes, eye) = (Axes::of_camera(view), view.camera.position);
    let camera = Frustum::of_camera(view, scene.groups.bounds).record(eye, axes, view.size(), Vec2::ZERO);
    let mut draws: Vec<_> = (scene.transparent.iter())
        .filter_map(|(&slot, &draw)| Some((slot, draw, scene.groups.reach_of(slot)?.with_margin())))
        .filter(|(_, draw, bounds)| draw.layers & view.layers != 0 && (!view.cull || may_see(&camera, bounds)))
        .map(|(slot, draw, bounds)| ((bounds.center() - eye).dot(axes.forward), (slot, draw)))
        .collect();
    draws.sort_by(|a, b| b.0.total_cmp(&a.0));
    draws.into_iter().map(|(_, draw)| draw).collect()
}

pub(crate) fn needs(draws: &[ForwardDraw]) -> OitNeeds {
    OitNeeds {
        opaque_color: draws.iter().any(|(_, draw)| draw.reads_opaque_color),
        backdrop: draws.iter().any(|(_, draw)| draw.lobes & LOBE_TRANSMISSION != 0),
    }
}

pub(crate) fn pipelines<'a>(frame: &'a Frame) -> impl Iterator<Item = PipelineKey> + 'a {
    frame.forward_draws.iter().flat_map(|(_, draw)| [Step::Sort, Step::Behind].map(|step| pipeline(frame, draw, step)))
}

fn pipeline(frame: &Frame, draw: &TransparentDraw, step: Step) -> PipelineKey {
    let constants =
        if step == Step::Sort { [0, 0, 1] } else { [draw.lobes, frame.view.environment.is_some().into(), 0] };
    PipelineKey::new(Program::OIT, &constants).of(draw.custom.map(|bin| frame.scene.custom().bin(bin)))
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, targets, forward_draws: draws, .. } = *frame;
    let Some(own) = targets.transparency.as_ref().filter(|_| !draws.is_empty()) else { return Ok(()) };
    let needs = needs(draws);
    if needs.opaque_color {
        capture::record(commands, view, [&targets.color, &own.opaque], &own.copying)?;
    }
    commands.encoder.transfer("clear", &[Write(&own.depths)]).fill(&own.depths, 0, own.depths.size(), 0);
    draw(commands, frame, own, Step::Sort)?;
    for step in [Step::Behind].into_iter().chain(needs.backdrop.then_some(Step::InFront)) {
        if needs.backdrop {
            make_backdrop(commands, frame, own)?;
        }
        draw(commands, frame, own, step)?;
        composite(commands, frame, own)?;
    }
    Ok(())
}

fn draw(commands: &mut Commands, frame: &Frame, own: &OitTargets, step: Step) -> Result<()> {
    let Frame { view, scene, memory, targets, forward_draws: draws, .. } = *frame;
    let (name, clear) = if step == Step::Sort { ("sort transparent", None) } else { ("transparent", Some([0.0; 4])) };
    let ranked =
        own.ranked[1..].iter().fold(Attachments::color(&own.ranked[0], clear), |all, it| all.and_color(it, clear));
    let inputs = frame.shadow_pages().chain([&targets.visibility, &memory.light_masks, &own.backdrop]).map(Read);
    let accesses = frame.accesses(inputs.chain([Sample(&own.opaque), Write(&own.depths)]));
    let mut pass = commands.encoder.raster_into(name, ranked.and_color(&targets.color, None), &accesses);
    for (instance, draw) in draws {
        let sets = frame.sets(draw.table, [&own.sampling], draw.custom.map(|bin| scene.custom().bin(bin)))?;
        pass.bind(commands.pipelines.raster_for(pipeline(frame, draw, step))?, &sets);
        pass.push(&OitPass {
            background: view.premultiplied_background().into(),
            frame: memory.shading.address().into(),
            depths: own.depths.address().into(),
            refraction: own.backdrop.address().into(),
            object: *instance,
            is_line_or_point: draw.is_line_or_point.into(),
            is_in_front: (step == Step::InFront).into(),
            padding: 0,
        });
        pass.cull_back_faces(draw.culls_back_faces);
        pass.draw(if draw.is_line_or_point { 6 } else { 3 } * CLUSTER_TRIANGLES, draw.clusters);
    }
    Ok(())
}

fn make_backdrop(commands: &mut Commands, frame: &Frame, own: &OitTargets) -> Result<()> {
    let Frame { view, memory, targets, .. } = frame;
    let accesses = frame.accesses([ReadImage(&targets.color), Read(&targets.visibility), Write(&own.backdrop)]);
    for (level, [width, height]) in (0..).zip(refraction_levels(view.size())) {
        let mut pass = commands.encoder.compute("backdrop", &accesses);
        pass.bind(commands.pipelines.compute(Program::REFRACTION_MIPS, &[])?, &[&targets.set]);
        let (frame, texels) = (memory.shading.address().into(), own.backdrop.address().into());
        pass.push(&RefractionPass { frame, texels, level, padding: 0 });
        pass.dispatch([width.div_ceil(PIXEL_TILE), height.div_ceil(PIXEL_TILE), 1]);
    }
    Ok(())
}

fn composite(commands: &mut Commands, frame: &Frame, own: &OitTargets) -> Result<()> {
    let accesses: Vec<Access> = own.ranked.iter().map(ReadImage).chain([WriteImage(&frame.targets.color)]).collect();
    let mut pass = commands.encoder.compute("composite", &accesses);
    pass.bind(
        commands.pipelines.compute(Program::OIT_COMPOSITE, &[])?,
        &[&frame.targets.set, &own.ranked_sets[0], &own.ranked_sets[1]],
    );
    pass.dispatch(frame.tiles(IMAGE_TILE));
    Ok(())
}
