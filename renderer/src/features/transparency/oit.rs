//! The passes of the transparent phase.

use dapple_rhi::{Access::Write, Attachments};
use dapple_shaders::{
    Program,
    limits::{CLUSTER_TRIANGLES, IMAGE_TILE, OIT_LAYERS, PIXEL_TILE},
    shared::{
        OIT_BEHIND, OIT_FIND_FRONTS, OIT_IN_FRONT, OIT_LIST_FADING, OIT_SORT, OitCompositePass, OitPass, RefractionPass,
    },
};

use super::{
    draws::TransparentDraw,
    oit_targets::{OitNeeds, OitTargets, refraction_levels},
};
use crate::{
    MaterialShader, Result, View,
    features::{Frame, outputs::capture},
    gpu::{Buffer, Commands, PipelineKey},
};

/// Bits of `OitPass::layer_mask`.
const KEPT_LAYERS: u32 = BEYOND_THE_LAYERS - 1;
const BEYOND_THE_LAYERS: u32 = 1 << OIT_LAYERS;

/// The `OIT_` constants say what each does.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
enum Step {
    ListFading = OIT_LIST_FADING,
    FindFronts = OIT_FIND_FRONTS,
    Sort = OIT_SORT,
    Behind = OIT_BEHIND,
    InFront = OIT_IN_FRONT,
}

impl Step {
    fn shades(self) -> bool {
        matches!(self, Self::Behind | Self::InFront)
    }

    /// Its draws in order, each with the layers that it may shade.
    fn draws(self, draws: &[TransparentDraw]) -> impl Iterator<Item = (&TransparentDraw, u32)> {
        // An additive surface must come after the one whose layer it is added to. But beyond the layers, only the order
        // of draws says what is in front. So it is drawn twice, unless nothing takes a layer.
        let has_layers = draws.iter().any(|draw| !draw.is_additive);
        let in_order = draws.iter().filter_map(move |draw| match self {
            _ if draw.is_additive => (self.shades() && has_layers).then_some((draw, BEYOND_THE_LAYERS)),
            Self::ListFading | Self::FindFronts if draw.fade_key == 0 => None,
            _ => Some((draw, KEPT_LAYERS | BEYOND_THE_LAYERS)),
        });
        let added = draws.iter().filter(move |draw| draw.is_additive && self.shades());
        in_order.chain(added.map(|draw| (draw, KEPT_LAYERS)))
    }

    fn name(self) -> &'static str {
        match self {
            Self::ListFading | Self::FindFronts => "oit fronts",
            Self::Sort => "oit sort",
            Self::Behind | Self::InFront => "oit shade",
        }
    }
}

/// What it takes to draw something between the transparent surfaces, in one round.
#[derive(Clone, Copy)]
pub(crate) struct OitLayers<'a> {
    /// The layers, nearest first, and then the view's colour.
    pub attachments: Attachments<'a>,
    /// The k-buffer.
    pub depths: &'a Buffer,
    /// Whether the round is that of each pixel's nearest glass and what is in front of it.
    pub is_in_front: bool,
}

pub(super) fn record(
    commands: &mut Commands,
    frame: &Frame,
    own: &OitTargets,
    draws: &[TransparentDraw],
    between: impl Fn(&mut Commands, OitLayers) -> Result<()>,
) -> Result<()> {
    let needs = OitNeeds::of(draws);
    if needs.opaque_color {
        capture::record(commands, frame.view, [&frame.targets.color, &own.opaque], &own.copying)?;
    }
    commands.encoder.transfer("clear", &[Write(&own.depths)]).fill(&own.depths, 0, own.depths.size(), 0);
    if needs.fronts {
        commands.encoder.transfer("clear", &[Write(&own.fronts)]).fill(&own.fronts, 0, own.fronts.size(), 0);
        draw(commands, frame, own, draws, Step::ListFading)?;
        draw(commands, frame, own, draws, Step::FindFronts)?;
    }
    draw(commands, frame, own, draws, Step::Sort)?;
    for step in [Step::Behind].into_iter().chain(needs.refraction.then_some(Step::InFront)) {
        if needs.refraction {
            make_refraction_mips(commands, frame, own)?;
        }
        draw(commands, frame, own, draws, step)?;
        let attachments = attachments(frame, own, None);
        between(commands, OitLayers { attachments, depths: &own.depths, is_in_front: step == Step::InFront })?;
        composite(commands, frame, own, draws.iter().any(|draw| draw.adds_light))?;
    }
    Ok(())
}

/// The one that sorts, and the one that shades.
pub(super) fn pipelines(view: &View, lobes: u32, shader: Option<&MaterialShader>) -> [PipelineKey; 2] {
    [Step::Sort, Step::Behind].map(|step| pipeline(view, lobes, shader, step))
}

fn pipeline(view: &View, lobes: u32, shader: Option<&MaterialShader>, step: Step) -> PipelineKey {
    let sorts = !step.shades();
    // Sorting lights nothing, so all materials of one shader share its pipeline.
    let lobes = if sorts { 0 } else { lobes };
    let has_environment = !sorts && view.environment.is_some();
    PipelineKey::new(Program::OIT, [lobes, has_environment.into(), sorts.into()]).with_material(shader)
}

/// `clear` is for the layers alone.
fn attachments<'a>(frame: &Frame<'a>, own: &'a OitTargets, clear: Option<[f32; 4]>) -> Attachments<'a> {
    let first = Attachments::color(&own.layers[0], clear);
    own.layers[1..].iter().fold(first, |all, layer| all.and_color(layer, clear)).and_color(&frame.targets.color, None)
}

fn draw(commands: &mut Commands, frame: &Frame, own: &OitTargets, draws: &[TransparentDraw], step: Step) -> Result<()> {
    let mut pass = commands.pass(step.name());
    let common = OitPass {
        background: frame.view.premultiplied_background().into(),
        frame: pass.read_linked(&frame.constants),
        depths: pass.write(&own.depths),
        fronts: pass.write(&own.fronts),
        refraction: pass.read(&own.refraction),
        step: step as u32,
        ..Default::default()
    };
    pass.read_image(&own.opaque);
    let mut pass = pass.raster_into(attachments(frame, own, step.shades().then_some([0.0; 4])));

    let materials = &frame.resident.materials;
    for (draw, layer_mask) in step.draws(draws) {
        pass.bind(
            pipeline(frame.view, draw.lobes, materials.custom.shader(draw.custom), step),
            &materials.sets(draw.table, &[&own.sampling], draw.custom)?,
            &OitPass {
                object: draw.slot,
                is_line_or_point: draw.is_line_or_point.into(),
                is_first_person: draw.is_first_person.into(),
                fade_key: draw.fade_key,
                layer_mask,
                depth_offset: frame.camera.frustum_of(draw.is_first_person).depth_offset(draw.depth_bias),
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

fn composite(commands: &mut Commands, frame: &Frame, own: &OitTargets, adds_light: bool) -> Result<()> {
    let mut pass = commands.pass("oit composite");
    let push = OitCompositePass {
        background: frame.view.premultiplied_background().into(),
        depths: if adds_light { pass.read(&own.depths) } else { Default::default() },
    };
    own.layers.iter().for_each(|layer| pass.read_image(layer));
    pass.write_image(&frame.targets.color);
    let sets = [&frame.targets.set, &own.layer_sets[0], &own.layer_sets[1]];
    pass.dispatch(Program::OIT_COMPOSITE, &sets, &push, frame.tiles(IMAGE_TILE))
}
