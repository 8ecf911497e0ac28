//! The passes of the transparent phase.

use dapple_rhi::{Access::Write, Attachments};
use dapple_shaders::{
    Program,
    limits::{CLUSTER_TRIANGLES, IMAGE_TILE, PIXEL_TILE},
    shared::{OitPass, RefractionPass},
};

use super::{
    draws::TransparentDraw,
    oit_targets::{OitNeeds, OitTargets, refraction_levels},
};
use crate::{
    MaterialShader, Result, View,
    features::{Frame, outputs::capture},
    gpu::{Commands, PipelineKey},
};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Finds the depths of each pixel's nearest surfaces.
    Sort,
    /// Shades what is behind each pixel's nearest glass, which is everything where there is none.
    Behind,
    /// Shades that glass, and what is in front of it.
    InFront,
}

pub(super) fn record(
    commands: &mut Commands,
    frame: &Frame,
    own: &OitTargets,
    draws: &[TransparentDraw],
) -> Result<()> {
    let needs = OitNeeds::of(draws);
    if needs.opaque_color {
        capture::record(commands, frame.view, [&frame.targets.color, &own.opaque], &own.copying)?;
    }
    commands.encoder.transfer("clear", &[Write(&own.depths)]).fill(&own.depths, 0, own.depths.size(), 0);
    draw(commands, frame, own, draws, Step::Sort)?;
    for step in [Step::Behind].into_iter().chain(needs.refraction.then_some(Step::InFront)) {
        if needs.refraction {
            make_refraction_mips(commands, frame, own)?;
        }
        draw(commands, frame, own, draws, step)?;
        composite(commands, frame, own)?;
    }
    Ok(())
}

/// The one that sorts, and the one that shades.
pub(super) fn pipelines(view: &View, lobes: u32, shader: Option<&MaterialShader>) -> [PipelineKey; 2] {
    [Step::Sort, Step::Behind].map(|step| pipeline(view, lobes, shader, step))
}

fn pipeline(view: &View, lobes: u32, shader: Option<&MaterialShader>, step: Step) -> PipelineKey {
    let sorts = step == Step::Sort;
    // Sorting lights nothing, so all materials of one shader share its pipeline.
    let lobes = if sorts { 0 } else { lobes };
    let has_environment = !sorts && view.environment.is_some();
    PipelineKey::new(Program::OIT, [lobes, has_environment.into(), sorts.into()]).with_material(shader)
}

fn draw(commands: &mut Commands, frame: &Frame, own: &OitTargets, draws: &[TransparentDraw], step: Step) -> Result<()> {
    let clear = (step != Step::Sort).then_some([0.0; 4]);
    let first = Attachments::color(&own.layers[0], clear);
    let layers = own.layers[1..].iter().fold(first, |all, layer| all.and_color(layer, clear));

    let mut pass = commands.pass(if step == Step::Sort { "oit sort" } else { "oit shade" });
    let common = OitPass {
        background: frame.view.premultiplied_background().into(),
        frame: pass.read_linked(&frame.constants),
        depths: pass.write(&own.depths),
        refraction: pass.read(&own.refraction),
        is_in_front: (step == Step::InFront).into(),
        ..Default::default()
    };
    pass.read_image(&own.opaque);
    let mut pass = pass.raster_into(layers.and_color(&frame.targets.color, None));

    let materials = &frame.resident.materials;
    for draw in draws {
        pass.bind(
            pipeline(frame.view, draw.lobes, materials.custom.shader(draw.custom), step),
            &materials.sets(draw.table, &[&own.sampling], draw.custom)?,
            &OitPass {
                object: draw.slot,
                is_line_or_point: draw.is_line_or_point.into(),
                is_first_person: draw.is_first_person.into(),
                ..common
            },
        )?;
        pass.raw.cull_back_faces(draw.culls_back_faces);
        // A line or a point is drawn as a quad.
        let vertices = if draw.is_line_or_point { 6 } else { 3 };
        pass.raw.draw(vertices * CLUSTER_TRIANGLES, draw.clusters);
    }
    Ok(())
}

/// The picture so far, in levels that halve, for rough glass to blur.
fn make_refraction_mips(commands: &mut Commands, frame: &Frame, own: &OitTargets) -> Result<()> {
    for (level, [width, height]) in (0..).zip(refraction_levels(frame.view.size())) {
        let mut pass = commands.pass("refraction mips");
        let texels = pass.write(&own.refraction);
        let push = RefractionPass { frame: pass.read_linked(&frame.constants), texels, level, padding: 0 };
        pass.read_image(&frame.targets.color);
        let workgroups = [width.div_ceil(PIXEL_TILE), height.div_ceil(PIXEL_TILE), 1];
        pass.dispatch(Program::REFRACTION_MIPS, &[&frame.targets.set], &push, workgroups)?;
    }
    Ok(())
}

fn composite(commands: &mut Commands, frame: &Frame, own: &OitTargets) -> Result<()> {
    let mut pass = commands.pass("oit composite");
    own.layers.iter().for_each(|layer| pass.read_image(layer));
    pass.write_image(&frame.targets.color);
    let sets = [&frame.targets.set, &own.layer_sets[0], &own.layer_sets[1]];
    pass.dispatch(Program::OIT_COMPOSITE, &sets, &(), frame.tiles(IMAGE_TILE))
}
