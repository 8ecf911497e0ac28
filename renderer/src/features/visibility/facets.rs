//! Sets the camera's large triangles up once, for all the passes that visit their pixels.

use dapple_rhi::Category;
use dapple_shaders::{
    Program,
    limits::{CLUSTER_TRIANGLES, FACET_ROWS, FACET_VECTORS},
    shared::StoreFacetsPass,
};

use super::{VisibilityPlan, counters::CounterBuffer};
use crate::{
    Result,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands, PassBuilder},
};

/// There is room for one facet for this many pixels. Without room, a triangle is set up in each of its pixels.
const PIXELS_EACH: u64 = 64;
/// 16 MiB.
const MOST_FACETS: u64 = 1 << 17;

pub(super) struct Facets {
    buffer: Buffer,
    capacity: u32,
    /// The work list that the first phase of culling fills. `None` in a view that does not cull, and in one that moves
    /// vertices, whose normals are not `precise`.
    pub clusters: Option<usize>,
}

impl Facets {
    pub fn new(cx: &mut Prepare, counters: &CounterBuffer) -> Result<Self> {
        let capacity = (cx.view.pixels() / PIXELS_EACH).clamp(CLUSTER_TRIANGLES.into(), MOST_FACETS);
        let buffer = cx.scratch("facets", Category::WorkLists, capacity * u64::from(16 * FACET_VECTORS))?;
        cx.constants.facets = cx.links.address(&buffer);
        cx.constants.facet_rows = counters.link_facet_rows(&mut cx.links);
        let clusters = (cx.view.cull && cx.camera.record.deformation == 0).then(|| {
            cx.pipelines.push(Program::STORE_FACETS.into());
            let place = cx.lists.keep(4 * u64::from(FACET_ROWS));
            cx.lists.add(FACET_ROWS, place, 1)
        });
        Ok(Self { buffer, capacity: capacity as u32, clusters })
    }
}

/// For a frame with no second phase.
pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan) -> Result<()> {
    let mut pass = commands.pass("store facets");
    let Some((list, push)) = join(&mut pass, frame, plan) else { return Ok(()) };
    pass.indirect(&frame.lists.headers);
    pass.compute().dispatch_list(Program::STORE_FACETS, &[], &push, &frame.lists, list)
}

/// The list to dispatch from, and the constants. Beside the second phase's culling, it needs no barrier.
pub(super) fn join(pass: &mut PassBuilder, frame: &Frame, plan: &VisibilityPlan) -> Option<(usize, StoreFacetsPass)> {
    let clusters = plan.facets.clusters?;
    let (rows, taken) = plan.counters.write_facet_rows(pass);
    let push = StoreFacetsPass {
        scene: pass.read_linked(&plan.ids.scene),
        views: pass.read_linked(&plan.camera_table),
        clusters: pass.write_linked(&frame.lists.first).at(clusters),
        rows,
        taken,
        facets: pass.write(&plan.facets.buffer),
        capacity: plan.facets.capacity,
        padding: 0,
    };
    Some((clusters, push))
}
