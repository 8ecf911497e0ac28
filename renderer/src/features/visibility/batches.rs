//! The views that are culled by the same dispatches: one of the camera's lenses, or all of a frame's shadow views.

use dapple_shaders::limits::{GROUP_OBJECTS, RUN_CLUSTERS, RUNS_PER_WORKGROUP, WINDOW_SIDE};

use super::{
    ShadowViews,
    lists::{BatchLists, ListLayout, RasterList},
    raster_choice::RasterSplit,
};
use crate::{
    gpu::dispatch_rows,
    resident::{materials::RasterBin, objects::Groups},
};

const GROUPS_PER_WORKGROUP: u32 = 64;

/// Batches run in turn, so most of their lists share memory.
pub(super) struct Batch {
    pub phase: Phase,
    pub split: RasterSplit,
    pub lists: BatchLists,
    pub first_step: FirstStep,
    /// Whether some object is so large that its runs are culled before its clusters.
    pub has_branches: bool,
    /// For shadows, the work list whose dispatch is that step, with a Z for each view that the device has made.
    pub view_list: Option<usize>,
}

/// Where culling starts. Each step is a pass that the next must wait for, which costs more than it saves on few things.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FirstStep {
    Groups,
    Objects,
    /// No object has more than this many runs.
    Clusters {
        runs_each: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// The camera's first-person lens. It comes before the rest, so that the depth pyramid has what it hides.
    FirstPerson,
    /// The camera, for what the last frame's depth does not hide.
    First,
    /// The camera again, for what that depth wrongly hid.
    Second,
    Shadows,
}

/// What a list's clusters are drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Visibility,
    Fragments,
    /// The depths of shadow pages.
    Shadows,
    /// What lets light by in those.
    Tints,
}

pub(super) struct Batcher<'a> {
    pub groups: &'a Groups,
    /// Of any one object.
    pub most_clusters: u32,
    pub layout: ListLayout<'a>,
}

impl Target {
    pub fn takes(self, bin: RasterBin) -> bool {
        match self {
            Self::Visibility => bin.coverage.has_opaque_pixels(),
            Self::Fragments => bin.coverage.has_fragments(),
            Self::Shadows => bin.casting.has_depths(),
            Self::Tints => bin.casting.has_tints(),
        }
    }
}

impl FirstStep {
    /// For each view.
    pub fn workgroups(self, groups: &Groups) -> [u32; 3] {
        let count = match self {
            Self::Groups => groups.count().div_ceil(GROUPS_PER_WORKGROUP),
            Self::Objects => groups.count(),
            Self::Clusters { runs_each } => groups.count() * GROUP_OBJECTS * runs_each / RUNS_PER_WORKGROUP,
        };
        dispatch_rows(count, 1)
    }
}

impl Batcher<'_> {
    /// Transparent clusters are listed once for each lens, by its last phase, which knows most of what hides them.
    pub fn camera(&mut self, size: [u32; 2], phase: Phase, is_last: bool, split: RasterSplit) -> Batch {
        let lists_fragments = is_last && self.groups.transparent_clusters() > 0;
        let targets = &[Target::Visibility, Target::Fragments][..1 + usize::from(lists_fragments)];
        let lists = self.layout.lay_out(self.groups, targets, size, phase, split, None);
        Batch {
            phase,
            split,
            lists,
            first_step: self.first_step(1),
            has_branches: self.has_branches(),
            view_list: None,
        }
    }

    pub fn shadows(&mut self, views: &ShadowViews, has_tints: bool, split: RasterSplit) -> Batch {
        let targets = &[Target::Shadows, Target::Tints][..1 + usize::from(has_tints)];
        let lists = self.layout.lay_out(self.groups, targets, [WINDOW_SIDE; 2], Phase::Shadows, split, Some(views));
        let first_step = self.first_step(views.likely);
        let view_list = Some(self.layout.lists.add_dispatch(first_step.workgroups(self.groups)));
        Batch { phase: Phase::Shadows, split, lists, first_step, has_branches: self.has_branches(), view_list }
    }

    fn has_branches(&self) -> bool {
        self.most_clusters > self.layout.tuning.unbranched_clusters
    }

    fn first_step(&self, views: u32) -> FirstStep {
        let objects = (self.groups.count() * GROUP_OBJECTS) as usize * views as usize;
        let few = self.layout.tuning.ungrouped_objects as usize;
        let runs_each = self.most_clusters.div_ceil(RUN_CLUSTERS);
        if objects * (runs_each * RUN_CLUSTERS) as usize <= few && !self.has_branches() {
            FirstStep::Clusters { runs_each }
        } else if objects <= few {
            FirstStep::Objects
        } else {
            FirstStep::Groups
        }
    }
}

impl Batch {
    pub fn lists_of(&self, target: Target) -> impl Iterator<Item = &RasterList> + Clone {
        self.lists.raster.iter().filter(move |list| list.key.target == target)
    }

    /// All but those of fragments and of tints, which wait until the depths are whole.
    pub fn opaque_lists(&self) -> impl Iterator<Item = &RasterList> + Clone {
        self.lists_of(if self.phase == Phase::Shadows { Target::Shadows } else { Target::Visibility })
    }
}
