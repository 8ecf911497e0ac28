//! Uploads the scene's changes and the frame's constants, and empties its lists.

use bytemuck::{bytes_of, cast_slice};
use dapple_rhi::{Access, Buffer};

use super::{Commands, Frame};

pub(super) fn record(commands: &mut Commands, frame: &Frame) {
    let Frame { plan, scene, memory, targets, .. } = frame;
    let counters: [&Buffer; 5] =
        [&memory.lists, &memory.draws, &memory.triangle_counts, &memory.drawn_clusters, &targets.pyramid];
    let written: Vec<_> =
        scene.buffers().into_iter().chain(memory.constants()).chain(counters).map(Access::Write).collect();
    let mut pass = commands.encoder.transfer("update", &written);

    scene.upload(&mut pass);
    targets.upload(&mut pass);
    let views = [&plan.drawn_views[..], targets.pyramid_camera.as_slice()].concat();
    pass.upload(&memory.drawn_views, 0, cast_slice(&views));
    pass.upload(&memory.shadow_views, 0, cast_slice(&plan.shadow_views));
    pass.upload(&memory.lights, 0, cast_slice(&plan.lights));
    pass.upload(&memory.shading, 0, bytes_of(&plan.shading));
    pass.upload(&memory.lists, 0, cast_slice(&plan.lists.headers));
    pass.upload(&memory.draws, 0, cast_slice(&plan.lists.draws));
    pass.fill(&memory.triangle_counts, 0, memory.triangle_counts.size(), 0);
    pass.fill(&memory.drawn_clusters, 0, scene.cluster_mask_bytes(), 0);
}
