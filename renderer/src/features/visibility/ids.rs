//! Numbers the camera's clusters for one frame. `visibility/ids.glsl` says in which order, and why.

use dapple_rhi::Category;
use dapple_shaders::{
    Program, Ref,
    limits::ID_BLOCK,
    shared::{self, SceneTables, SumIdsPass},
};

use super::{VisibilityPlan, counters::CounterBuffer, cull};
use crate::{
    Result,
    features::{Frame, Prepare},
    gpu::{Commands, Linked, Links, PipelineKey},
};

/// How many ids a frame has, and how objects get theirs.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    pub capacity: u32,
    /// Either every object has this many, or so many blocks of objects are counted. The other is zero.
    stride: u32,
    block_count: u32,
}

pub(super) struct ClusterIds {
    numbering: Numbering,
    pub record: Linked<Ref<shared::ClusterIds>>,
    /// With the names of this frame's ids.
    pub scene: Linked<SceneTables>,
}

impl Numbering {
    pub fn new(cx: &Prepare) -> Self {
        let (slots, stride) = (cx.scene.objects.slot_count(), cx.resident.objects.most_clusters);
        let tuning = &cx.gpu.capacities.tuning;
        match slots.checked_mul(stride).filter(|&ids| ids < tuning.uncounted_ids.min(tuning.most_ids)) {
            Some(ids) => Self { capacity: ids + 1, stride, block_count: 0 },
            None => Self { capacity: cx.cut_bound.clusters + 1, stride: 0, block_count: slots.div_ceil(ID_BLOCK) },
        }
    }

    /// The sizes of what must start at zero: the objects' counts, their blocks' sums, and a bit for each id.
    fn tables(self) -> [u64; 3] {
        [self.block_count * ID_BLOCK, self.block_count, self.capacity.div_ceil(32)].map(|words| 4 * u64::from(words))
    }

    pub fn zeroed_bytes(self) -> u64 {
        self.tables().iter().sum()
    }
}

impl ClusterIds {
    pub fn new(cx: &mut Prepare, numbering: Numbering, counters: &CounterBuffer) -> Result<Self> {
        let Numbering { capacity, stride, block_count } = numbering;
        let names = cx.scratch("cluster names", Category::WorkLists, 8 * u64::from(capacity))?;
        let mut links = Links::default();
        let firsts = counters.link_ids(&mut links);
        let [of_firsts, of_blocks, _] = numbering.tables();
        let (blocks, drawn) = (firsts.after(of_firsts), firsts.after(of_firsts + of_blocks));
        let record = shared::ClusterIds {
            names: links.address(&names),
            drawn,
            firsts,
            blocks,
            block_count,
            stride,
            capacity,
            padding: 0,
        };
        let record = links.stored_in(&cx.upload("cluster ids", &[record])?);

        cx.constants.scene.cluster_names = cx.links.address(&names);
        let mut links = Links::default();
        let scene = SceneTables { cluster_names: links.address(&names), ..*links.include(&cx.scene_buffers.tables) };
        cx.pipelines.extend(pipelines().into_iter().filter(|_| block_count > 0));
        Ok(Self { numbering, record, scene: links.with(scene) })
    }
}

pub(super) fn pipelines() -> [PipelineKey; 2] {
    [cull::counting_pipeline(), Program::SUM_IDS.into()]
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan) -> Result<()> {
    let ClusterIds { numbering: Numbering { block_count, .. }, record, .. } = &plan.ids;
    if *block_count == 0 || frame.resident.objects.groups.count() == 0 {
        return Ok(());
    }
    for batch in [&plan.first_phase].into_iter().chain(plan.first_person.iter().map(|(batch, _)| batch)) {
        cull::count_ids(commands, plan.stage(frame, batch), batch)?;
    }
    let mut pass = commands.pass("number clusters");
    let push = SumIdsPass { ids: pass.write_linked(record) };
    pass.dispatch(Program::SUM_IDS, &[], &push, [*block_count, 1, 1])
}
