//! Paints surfaces by how they were drawn.

use dapple_rhi::Access::{Read, WriteImage};
use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{DEBUG_CASCADES, DEBUG_CLUSTERS, DEBUG_RASTERISERS, DebugPass},
};

use crate::{
    DebugView, Result,
    frame::{Commands, Frame},
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, plan, memory, targets, .. } = frame;
    let shown = match view.debug {
        None => return Ok(()),
        Some(DebugView::Clusters) => DEBUG_CLUSTERS,
        Some(DebugView::Cascades) => DEBUG_CASCADES,
        Some(DebugView::Rasterisers) => DEBUG_RASTERISERS,
    };
    let accesses = frame.accesses([Read(&targets.visibility), WriteImage(&targets.color)]);
    let mut pass = commands.encoder.compute("debug view", &accesses);
    pass.bind(commands.pipelines.compute(Program::DEBUG_VIEW, &[])?, &[&targets.set]);
    let fixed_function_edge = plan.fixed_function_edge;
    pass.push(&DebugPass { frame: memory.shading.address().into(), shown, fixed_function_edge });
    pass.dispatch(frame.tiles(PIXEL_TILE));
    Ok(())
}
