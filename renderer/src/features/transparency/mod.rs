//! The transparent phase: blended surfaces, glass, lines, points, fading instances, and materials that shade for
//! themselves.
//!
//! It is order-independent (OIT), by a k-buffer: a first pass finds the depths of each pixel's nearest surfaces, a
//! second shades each into the attachment of its rank, and a third lays those over the picture. With glass there are
//! two rounds. What is behind a pixel's nearest glass comes first, so that the glass can refract it.
//!
//! A fading instance takes one place in a pixel, however many surfaces it has there. Two passes before the others list
//! each pixel's nearest fading instances and find the front of each, and whatever lies behind its own front is left
//! out.

mod draws;
mod oit;
mod oit_targets;

use dapple_shaders::Program;

use crate::{
    Result,
    features::{Frame, PipelineNeeds, Prepare, Subject},
    gpu::{Buffer, Commands, PipelineKey},
};
use draws::TransparentDraw;
use oit_targets::OitNeeds;

pub(crate) use draws::TransparentObjects;
pub(crate) use oit::OitLayers;
pub(crate) use oit_targets::OitTargets;

pub(crate) struct TransparencyPlan<'a> {
    /// `None` if there is nothing to draw.
    targets: Option<&'a OitTargets>,
    draws: Vec<TransparentDraw>,
}

/// `held` are the view's own targets.
pub(crate) fn prepare<'a>(
    cx: &mut Prepare,
    objects: &TransparentObjects,
    held: &'a mut Option<OitTargets>,
) -> Result<TransparencyPlan<'a>> {
    held.take_if(|_| objects.is_empty());
    let draws = objects.in_view(cx);
    if draws.is_empty() {
        return Ok(TransparencyPlan { targets: None, draws });
    }
    let targets = OitTargets::fit(held, cx.gpu, &cx.targets.color, OitNeeds::of(&draws))?;
    cx.constants.has_transparency = 1;
    let Subject { view, resident, .. } = **cx;
    let shader = |draw: &TransparentDraw| resident.materials.custom.shader(draw.custom);
    cx.pipelines.extend(draws.iter().flat_map(|draw| oit::pipelines(view, draw.lobes, shader(draw))));
    Ok(TransparencyPlan { targets: Some(targets), draws })
}

impl TransparencyPlan<'_> {
    pub fn has_draws(&self) -> bool {
        !self.draws.is_empty()
    }

    /// The `LOBE_` flags of all its draws.
    pub fn lobes(&self) -> u32 {
        self.draws.iter().fold(0, |lobes, draw| lobes | draw.lobes)
    }

    /// The k-buffer, if there is anything to draw.
    pub fn depths(&self) -> Option<&Buffer> {
        self.targets.map(|targets| &targets.depths)
    }

    /// `between` may draw into the layers in each round, after the surfaces have and before they are composited.
    pub fn record(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        between: impl Fn(&mut Commands, OitLayers) -> Result<()>,
    ) -> Result<()> {
        self.targets.iter().try_for_each(|targets| oit::record(commands, frame, targets, &self.draws, &between))
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let takes_any = needs.has_lines_or_points || needs.has_fades;
    let kinds = needs.materials.iter().filter(|kind| kind.is_transparent || takes_any);
    let mut keys: Vec<_> =
        kinds.flat_map(|kind| oit::pipelines(needs.view, kind.lobes, kind.shader.as_ref())).collect();
    if !keys.is_empty() {
        keys.extend([Program::OIT_COMPOSITE, Program::REFRACTION_MIPS, Program::CAPTURE].map(PipelineKey::from));
    }
    keys
}
