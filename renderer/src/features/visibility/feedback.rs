//! What frames report back: statistics, and how much room their lists and their fragments wanted.

use std::collections::VecDeque;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use dapple_rhi::{Access::Read, Readback};
use dapple_shaders::shared::{PageCounts, TriangleCounts, WorkList};
use foldhash::HashMap;

use super::{
    VisibilityPlan,
    batches::{Batch, Phase},
    counters::Counters,
    lists::{HardwareLists, ListKey, SoftwareLists},
};
use crate::{
    Result, Statistics, Triangles,
    features::Frame,
    gpu::{Buffer, Commands, list_offset},
};

#[derive(Default)]
pub(crate) struct Feedback {
    pending: VecDeque<PendingReport>,
    tiles_wanted: HashMap<ListKey, u32>,
    triangles_wanted: HashMap<(Phase, ListKey), u32>,
    casters_wanted: CastersWanted,
    /// Of the latest frame to report, unless its scene had nothing transparent.
    fragments: Option<FragmentDemand>,
    statistics: Statistics,
    has_reported: bool,
}

/// The most items that any frame's shadow views have wanted to list.
#[derive(Default)]
pub(super) struct CastersWanted {
    pub groups: u32,
    pub branches: u32,
    pub runs: u32,
    pub clusters: HashMap<ListKey, u32>,
}

/// How many transparent fragments one sample had.
#[derive(Clone, Copy, Default)]
pub(crate) struct FragmentDemand {
    pub count: u64,
    pub fullest_tile: u32,
}

/// One frame's report, on its way back.
pub(super) struct PendingReport {
    headers: Readback,
    counters: Readback,
    lists: Vec<ReportedList>,
    /// The counts of shadow pages, and the first of their views' four lists of survivors.
    shadows: Option<(Readback, usize)>,
    has_fragments: bool,
    starts_picture: bool,
    /// What the CPU knew of this frame.
    planned: Statistics,
}

struct ReportedList {
    phase: Phase,
    key: ListKey,
    software: Option<SoftwareLists>,
    hardware: Option<HardwareLists>,
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan) -> Result<PendingReport> {
    let reported = |&Batch { phase, ref lists, .. }: &Batch| -> Vec<_> {
        let all = lists.raster.iter();
        all.map(|list| ReportedList { phase, key: list.key, software: list.software, hardware: list.hardware })
            .collect()
    };
    let (headers, counters) = (&frame.lists.headers, &plan.counters.buffer);
    let shadows = plan.page_counts.as_ref().zip(plan.shadows.as_ref());
    let read: Vec<_> = [headers, counters].into_iter().chain(shadows.map(|it| it.0)).map(|it| Read(it)).collect();
    let mut pass = commands.encoder.transfer("feedback", &read);
    let read_shadows = |(counts, batch): (&Buffer, &Batch)| {
        pass.read_buffer(counts, 0, size_of::<PageCounts>() as u64).map(|counts| (counts, batch.lists.surviving_groups))
    };
    Ok(PendingReport {
        shadows: shadows.map(read_shadows).transpose()?,
        headers: pass.read_buffer(headers, 0, list_offset(plan.list_count))?,
        counters: pass.read_buffer(counters, 0, size_of::<Counters>() as u64)?,
        lists: plan.batches().flat_map(reported).collect(),
        has_fragments: frame.resident.objects.groups.transparent_clusters() > 0,
        starts_picture: frame.sample == 0,
        planned: frame.statistics,
    })
}

impl Feedback {
    pub(super) fn expect(&mut self, report: Option<PendingReport>) {
        self.pending.extend(report);
    }

    /// The most tiles that any frame has wanted in this list.
    pub(super) fn tiles_wanted(&self, key: ListKey) -> Option<u32> {
        self.tiles_wanted.get(&key).copied()
    }

    pub(super) fn triangles_wanted(&self, phase: Phase, key: ListKey) -> Option<u32> {
        self.triangles_wanted.get(&(phase, key)).copied()
    }

    pub(super) fn casters_wanted(&self) -> &CastersWanted {
        &self.casters_wanted
    }

    pub fn fragments(&self) -> Option<FragmentDemand> {
        self.fragments
    }

    pub(super) fn forget_sizes(&mut self) {
        *self = Self {
            pending: std::mem::take(&mut self.pending),
            statistics: self.statistics,
            has_reported: self.has_reported,
            ..Self::default()
        };
    }

    /// Whether any frame is known to have finished.
    pub fn has_reported(&self) -> bool {
        self.has_reported
    }

    /// Takes the reports that have arrived. No frame waits for them.
    pub fn collect(&mut self) -> Result<()> {
        let arrived = self.pending.iter().take_while(|report| report.headers.is_ready()).count();
        self.take(arrived)
    }

    /// The statistics of the last picture.
    pub fn wait(&mut self) -> Result<Statistics> {
        self.take(self.pending.len())?;
        Ok(self.statistics)
    }

    /// Whether the last picture lacks some of its fragments. It waits only for one that had any.
    pub fn was_thinned(&mut self) -> Result<bool> {
        match self.pending.back() {
            Some(last) if !last.has_fragments => Ok(false),
            _ => Ok(self.wait()?.is_thinned),
        }
    }

    fn take(&mut self, count: usize) -> Result<()> {
        for report in self.pending.drain(..count) {
            let sum = &mut self.statistics;
            if report.starts_picture {
                *sum = report.planned;
            }
            let headers: Vec<WorkList> = pod_collect_to_vec(&report.headers.wait()?);
            self.has_reported = true;
            let raise = |wanted: &mut u32, list: usize| *wanted = headers[list].count.max(*wanted);
            if let Some((counts, survivors)) = report.shadows {
                add_pages(sum, pod_read_unaligned(&counts.wait()?), report.starts_picture);
                raise(&mut self.casters_wanted.groups, survivors);
                raise(&mut self.casters_wanted.runs, survivors + 2);
                raise(&mut self.casters_wanted.branches, survivors + 1);
                sum.further_batches += headers[survivors + 3].count;
            }
            for ReportedList { phase, key, software, hardware } in report.lists {
                let clusters = software.map(|it| it.clusters).into_iter().chain(hardware.map(|it| it.clusters));
                for list in clusters.filter(|_| phase == Phase::Shadows) {
                    raise(self.casters_wanted.clusters.entry(key).or_default(), list);
                }
                if let Some(own) = software {
                    raise(self.tiles_wanted.entry(key).or_default(), own.tiles);
                    sum.spilled_clusters += u64::from(headers[own.spilled].count);
                }
                for own in hardware.into_iter().flat_map(|lists| [lists.first].into_iter().chain(lists.second)) {
                    raise(self.triangles_wanted.entry((phase, key)).or_default(), own.triangles);
                    sum.unindexed_clusters += u64::from(headers[own.unindexed].count);
                }
            }
            let Counters { camera, shadows, fragments, .. } = pod_read_unaligned(&report.counters.wait()?);
            add(&mut sum.camera_triangles, camera);
            add(&mut sum.shadow_triangles, shadows);
            sum.transparent_fragments += wide(fragments.count);
            sum.is_thinned |= fragments.is_thinned != 0;
            let demand = FragmentDemand { count: wide(fragments.count), fullest_tile: fragments.fullest_tile };
            self.fragments = report.has_fragments.then_some(demand);
        }
        Ok(())
    }
}

fn add_pages(sum: &mut Statistics, counts: PageCounts, is_first_sample: bool) {
    sum.shadow_coarsening = sum.shadow_coarsening.max(counts.coarsening);
    if is_first_sample {
        (sum.shadow_pages, sum.shadow_pages_drawn) = (counts.read, counts.drawn);
        (sum.shadow_views_drawn, sum.shadow_views_in_part) = (counts.maps_drawn, counts.maps_in_part);
        sum.shadow_views_kept = counts.maps_read - counts.maps_drawn;
    }
}

fn wide([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn add(sum: &mut Triangles, counts: TriangleCounts) {
    sum.compute += wide(counts.compute);
    sum.fixed += wide(counts.fixed_function);
}
