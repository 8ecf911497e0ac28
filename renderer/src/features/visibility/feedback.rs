//! What frames report back: statistics, and how long their tile lists should have been. No frame waits for it.

use std::collections::{HashMap, VecDeque};

use bytemuck::pod_collect_to_vec;
use dapple_rhi::{Access::Read, Readback};
use dapple_shaders::shared::{TriangleCounts, WorkList};

use super::batches::ListKey;
use crate::{
    Result, Statistics,
    features::is_receiver_culled,
    frame::{Commands, Frame},
    gpu::list_offset,
};

#[derive(Default)]
pub(crate) struct Feedback {
    pending: VecDeque<Pending>,
    tiles_wanted: HashMap<ListKey, u32>,
    statistics: Statistics,
    has_reported: bool,
}

/// One frame's report, on its way back.
pub(crate) struct Pending {
    headers: Readback,
    triangle_counts: Readback,
    /// Each raster list's key, and where its tile list and its spilled list are among the headers.
    lists: Vec<(ListKey, usize, usize)>,
    starts_picture: bool,
    /// What the CPU knew of this frame.
    planned: Statistics,
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<Pending> {
    let Frame { plan, scene, memory, .. } = frame;
    let mut pass = commands.encoder.transfer("feedback", &[Read(&memory.lists), Read(&memory.triangle_counts)]);
    let raster_lists = plan.batches().flat_map(|batch| &batch.raster_lists);
    let drawn = plan.drawn_views.len() as u32 - 1;
    Ok(Pending {
        headers: pass.read_buffer(&memory.lists, 0, list_offset(plan.first_shade_list))?,
        triangle_counts: pass.read_buffer(&memory.triangle_counts, 0, memory.triangle_counts.size())?,
        lists: raster_lists.map(|list| (list.key, list.tiles, list.spilled)).collect(),
        starts_picture: plan.sample == 0,
        planned: Statistics {
            shadow_views_drawn: drawn,
            shadow_views_in_part: plan.shadow_views.iter().filter(|view| is_receiver_culled(view)).count() as u32,
            shadow_views_kept: plan.shadow_views.len() as u32 - drawn,
            shadow_pages: if plan.shadow_views.is_empty() { 0 } else { frame.shadow_pages().count() as u32 },
            further_batches: plan.shadow_batches.len().saturating_sub(1) as u32,
            texture_tables: scene.texture_table_count(),
            ..Default::default()
        },
    })
}

impl Feedback {
    pub(crate) fn expect(&mut self, report: Pending) {
        self.pending.push_back(report);
    }

    /// The most tiles that any frame has wanted in this list.
    pub(crate) fn tiles_wanted(&self, key: ListKey) -> u32 {
        self.tiles_wanted.get(&key).copied().unwrap_or(0)
    }

    /// Whether any frame is known to have finished.
    pub fn has_reported(&self) -> bool {
        self.has_reported
    }

    /// Whether any tile list may have grown.
    pub(crate) fn wants_tiles(&self) -> bool {
        !self.tiles_wanted.is_empty()
    }

    /// Takes the reports that have arrived.
    pub fn collect(&mut self) -> Result<()> {
        let arrived = self.pending.iter().take_while(|report| report.headers.is_ready()).count();
        self.take(arrived)
    }

    /// The statistics of the last picture.
    pub fn wait(&mut self) -> Result<Statistics> {
        self.take(self.pending.len())?;
        Ok(self.statistics)
    }

    fn take(&mut self, count: usize) -> Result<()> {
        for report in self.pending.drain(..count) {
            let sum = &mut self.statistics;
            if report.starts_picture {
                *sum = report.planned;
            } else {
                sum.further_batches += report.planned.further_batches;
            }
            let headers: Vec<WorkList> = pod_collect_to_vec(&report.headers.wait()?);
            self.has_reported = true;
            for (key, tiles, spilled) in report.lists {
                let wanted = self.tiles_wanted.entry(key).or_default();
                *wanted = headers[tiles].count.max(*wanted);
                sum.spilled_clusters += u64::from(headers[spilled].count);
            }
            let counts: Vec<TriangleCounts> = pod_collect_to_vec(&report.triangle_counts.wait()?);
            let wide = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
            for (triangles, counts) in [&mut sum.camera_triangles, &mut sum.shadow_triangles].into_iter().zip(counts) {
                triangles.compute += wide(counts.compute);
                triangles.fixed += wide(counts.fixed_function);
            }
        }
        Ok(())
    }
}
