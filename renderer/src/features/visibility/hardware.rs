//! The hardware rasteriser's passes.
//!
//! Compute culls triangles and writes an index buffer, so each list is one indexed draw, with early depth tests and no
//! atomics. Depths are drawn alone. The camera's ids follow in a second pass, where they are blended by their maximum:
//! the order of a list depends on timing, and so must not settle a tie. Compute then merges the attachments into the
//! buffers that the software rasteriser has drawn. Shadow pages have no attachment, and are written with atomics.

use std::mem::offset_of;

use dapple_rhi::Attachments;
use dapple_shaders::{
    Program,
    limits::{GUARD_BAND, IMAGE_TILE},
    shared::{CullTrianglesPass, FragmentStore, HardwareDraws, HardwarePass, MergePass, RASTER_UNINDEXED},
};

use super::{
    Stage,
    attachments::CameraAttachments,
    lists::{HardwareLists, IndexBuffer, RasterList, TRIANGLE_INDEX_BYTES},
    raster_pipelines::{self, Output},
};
use crate::{
    Result,
    gpu::{Commands, Linked},
};

/// Draws some lists to one output.
pub(super) struct HardwareJob<'a, Lists> {
    pub stage: Stage<'a>,
    pub lists: Lists,
    pub output: Output,
    pub store: Option<&'a Linked<FragmentStore>>,
}

/// What one list is drawn from.
#[derive(Clone, Copy)]
struct Source<'a> {
    list: &'a RasterList,
    clusters: usize,
    indices: IndexBuffer,
}

impl<'a, Lists: Iterator<Item = &'a RasterList> + Clone> HardwareJob<'a, Lists> {
    pub fn is_empty(&self) -> bool {
        self.sources().next().is_none()
    }

    /// Fills the index buffers.
    pub fn cull_triangles(&self, commands: &mut Commands) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let Stage { frame, plan, table, .. } = self.stage;
        let mut pass = commands.pass("cull triangles");
        let scenes: Vec<_> = self.sources().map(|source| self.stage.scene(&mut pass, source.clusters)).collect();
        let views = pass.read_linked(table);
        let headers = pass.write_linked(&frame.lists.first);
        let draws = pass.write(&plan.draws);
        let has_drawn = plan.counters.hardware_has_drawn(&mut pass);
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        for (Source { list, clusters, indices }, scene) in self.sources().zip(scenes) {
            let push = CullTrianglesPass {
                scene,
                views,
                clusters: headers.at(clusters),
                triangles: headers.at(indices.triangles),
                unindexed: headers.at(indices.unindexed),
                draws: draws.at(indices.draws),
                has_drawn,
                flags: self.stage.flags(list, self.output),
                depth_offset: self.stage.depth_offset(list),
            };
            pass.dispatch_list(raster_pipelines::cull_triangles(list.key), &[], &push, &frame.lists, clusters)?;
        }
        Ok(())
    }

    /// `size` is that of the views, which the attachments may exceed. Without any, it writes what its views lead to.
    pub fn draw(
        &self,
        commands: &mut Commands,
        name: &'static str,
        to: Option<Attachments>,
        size: [u32; 2],
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let Stage { frame, plan, table, .. } = self.stage;
        let mut pass = commands.pass(name);
        let common = HardwarePass {
            views: if to.is_some() { pass.read_linked(table) } else { pass.write_linked(table) },
            store: self.store.map(|store| pass.write_linked(store)).unwrap_or_default(),
            ..Default::default()
        };
        pass.indirect(&plan.draws);
        let pushes = self.sources().map(|Source { list, clusters, indices }| {
            let common = HardwarePass { scene: self.stage.scene(&mut pass, clusters), ..common };
            let [(triangles, first), (clusters, first_cluster)] =
                [indices.triangles, indices.unindexed].map(|list| frame.lists.items(list));
            pass.indices(triangles);
            let items = pass.read(triangles).after(first + TRIANGLE_INDEX_BYTES * u64::from(indices.capacity));
            let indexed =
                HardwarePass { items, flags: list.key.flags(), depth_offset: self.stage.depth_offset(list), ..common };
            let items = pass.read(clusters).after(first_cluster);
            [indexed, HardwarePass { items, flags: indexed.flags | RASTER_UNINDEXED, ..indexed }]
        });
        let pushes: Vec<_> = pushes.collect();

        let mut pass = match to {
            Some(attachments) => pass.raster_into(attachments),
            None => pass.raster(size),
        };
        pass.raw.scissor_at([0, 0], size);
        // The viewport is the whole guard band, so the hardware clips exactly the triangles that cannot be snapped.
        pass.raw.viewport(size.map(|side| (side / 2) as f32 - GUARD_BAND as f32), [2.0 * GUARD_BAND as f32; 2]);
        for (Source { list, indices, .. }, [indexed, unindexed]) in self.sources().zip(pushes) {
            let draws = (indices.draws * size_of::<HardwareDraws>()) as u64;
            pass.bind(self.stage.drawn(list).in_hardware(self.output), &self.stage.sets(list)?, &indexed)?;
            pass.raw.draw_indexed_indirect(frame.lists.items(indices.triangles).0, &plan.draws, draws);
            pass.raw.push(&unindexed);
            pass.raw.draw_indirect(&plan.draws, draws + offset_of!(HardwareDraws, cluster_vertices) as u64);
        }
        Ok(())
    }

    fn sources(&self) -> impl Iterator<Item = Source<'a>> {
        self.lists.clone().filter_map(|list| {
            let HardwareLists { clusters, first, second } = list.hardware?;
            Some(Source { list, clusters, indices: second.filter(|_| self.output == Output::Id).unwrap_or(first) })
        })
    }
}

/// Without ids, it leaves pixels that have a depth and show no triangle. That is enough for culling.
pub(super) fn merge_camera(
    commands: &mut Commands,
    stage: Stage,
    from: &CameraAttachments,
    has_ids: bool,
) -> Result<()> {
    let mut pass = commands.pass("camera merge");
    let push = MergePass {
        views: pass.write_linked(stage.table),
        has_drawn: stage.plan.counters.hardware_has_drawn(&mut pass),
        has_ids: has_ids.into(),
        padding: 0,
    };
    pass.read_image(&from.depth.image);
    pass.read_image(&from.ids.image);
    pass.dispatch(Program::MERGE_CAMERA, &[&from.depth.set, &from.ids.set], &push, stage.frame.tiles(IMAGE_TILE))
}
