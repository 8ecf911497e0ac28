//! Uploads the scene's changes and the frame's constants, and empties its lists.

use bytemuck::{bytes_of, cast_slice};
use dapple_rhi::{
    Access::{Read, Write},
    Buffer,
};
use dapple_shaders::{Program, shared::NOTHING_MATTERS};

use super::{Commands, Frame};
use crate::{Result, gpu::dispatch_rows};

const QUADS_PER_WORKGROUP: u32 = 256;

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    upload(commands, frame);
    for (scatter_buffer, constants) in frame.scene.scatter_buffers() {
        let mut pass = commands.encoder.compute("scatter", &[Read(scatter_buffer), Write(frame.scene.instances())]);
        pass.bind(commands.pipelines.compute(Program::SCATTER, &[])?, &[]);
        pass.push(&constants);
        pass.dispatch(dispatch_rows((constants.count * constants.patch_quads).div_ceil(QUADS_PER_WORKGROUP), 1));
    }
    Ok(())
}

fn upload(commands: &mut Commands, frame: &Frame) {
    let Frame { plan, scene, memory, targets, .. } = frame;
    let counters: [&Buffer; 5] =
        [&memory.lists, &memory.draws, &memory.triangle_counts, &memory.drawn_clusters, &memory.receivers];
    let tables = scene.buffers().into_iter().chain(scene.scatter_buffers().map(|(scatter_buffer, _)| scatter_buffer));
    let written: Vec<_> = tables.chain(memory.constants()).chain(counters).map(Write).collect();
    let mut pass = commands.encoder.transfer("update", &written);

    scene.upload(&mut pass);
    let views = [&plan.drawn_views[..], targets.pyramid_camera.as_slice()].concat();
    pass.upload(&memory.drawn_views, 0, cast_slice(&views));
    pass.upload(&memory.shadow_views, 0, cast_slice(&plan.shadow_views));
    pass.upload(&memory.lights, 0, cast_slice(&plan.lights));
    pass.upload(&memory.shading, 0, bytes_of(&plan.shading));
    pass.upload(&memory.responses, 0, cast_slice(plan.responses));
    pass.upload(&memory.lists, 0, cast_slice(&plan.lists.headers));
    pass.upload(&memory.draws, 0, cast_slice(&plan.lists.draws));
    pass.fill(&memory.triangle_counts, 0, memory.triangle_counts.size(), 0);
    pass.fill(&memory.drawn_clusters, 0, scene.cluster_mask_bytes(), 0);
    pass.fill(&memory.receivers, 0, plan.receiver_bytes, NOTHING_MATTERS);
}
