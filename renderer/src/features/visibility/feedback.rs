//! What frames report back: statistics, and how long their tile lists should have been. No frame waits for it.

use std::collections::{HashMap, VecDeque};

use bytemuck::pod_collect_to_vec;
use dapple_rhi::{Access::Read, Readback};
use dapple_shaders::shared::{TriangleCounts, WorkList};

use super::{
    VisibilityPlan,
    batches::{ListKey, RasterList},
};
use crate::{
    Result, Statistics,
    features::Frame,
    gpu::{Commands, list_offset},
};

#[derive(Default)]
pub(crate) struct Feedback {
    pending: VecDeque<PendingReport>,
    tiles_wanted: HashMap<ListKey, u32>,
    statistics: Statistics,
    has_reported: bool,
}

/// One frame's report, on its way back.
pub(super) struct PendingReport {
    headers: Readback,
    triangle_counts: Readback,
    lists: Vec<ReportedList>,
    starts_picture: bool,
    /// What the CPU knew of this frame.
    planned: Statistics,
}

/// Where one raster list's tile list and spilled list are among the headers.
struct ReportedList {
    key: ListKey,
    tiles: usize,
    spilled: usize,
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan) -> Result<PendingReport> {
    let reported = |list: &RasterList| ReportedList { key: list.key, tiles: list.tiles, spilled: list.spilled };
    let lists: Vec<_> = plan.batches().flat_map(|batch| &batch.raster_lists).map(reported).collect();
    let header_count = lists.last().map_or(0, |last| last.spilled + 1);
    let headers = &frame.lists.headers;
    let mut pass = commands.encoder.transfer("feedback", &[Read(headers), Read(&plan.triangle_counts)]);
    Ok(PendingReport {
        headers: pass.read_buffer(headers, 0, list_offset(header_count))?,
        triangle_counts: pass.read_buffer(&plan.triangle_counts, 0, plan.triangle_counts.size())?,
        lists,
        starts_picture: frame.sample == 0,
        planned: frame.statistics,
    })
}

impl Feedback {
    pub(super) fn expect(&mut self, report: Option<PendingReport>) {
        self.pending.extend(report);
    }

    /// The most tiles that any frame has wanted in this list.
    pub(super) fn tiles_wanted(&self, key: ListKey) -> u32 {
        self.tiles_wanted.get(&key).copied().unwrap_or(0)
    }

    /// Whether any frame is known to have finished.
    pub fn has_reported(&self) -> bool {
        self.has_reported
    }

    /// Whether any tile list may have grown.
    pub fn wants_tiles(&self) -> bool {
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
            for ReportedList { key, tiles, spilled } in report.lists {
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
