//! Paints surfaces by how they were drawn.

use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{DEBUG_CASCADES, DEBUG_CLUSTERS, DEBUG_LEVELS, DEBUG_RASTERISERS, DebugPass},
};

use crate::{
    DebugView, Result,
    features::{Frame, visibility::RasterSplit},
    gpu::Commands,
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame, split: RasterSplit) -> Result<()> {
    let shown = match frame.view.debug {
        None => return Ok(()),
        Some(DebugView::Clusters) => DEBUG_CLUSTERS,
        Some(DebugView::Cascades) => DEBUG_CASCADES,
        Some(DebugView::Rasterisers) => DEBUG_RASTERISERS,
        Some(DebugView::Levels) => DEBUG_LEVELS,
    };
    let mut pass = commands.pass("debug view");
    let fixed_function_edge = split.fixed_function_edge();
    let push = DebugPass { frame: pass.read_linked(&frame.constants), shown, fixed_function_edge };
    pass.write_image(&frame.targets.color);
    pass.dispatch(Program::DEBUG_VIEW, &[&frame.targets.set], &push, frame.tiles(PIXEL_TILE))
}
