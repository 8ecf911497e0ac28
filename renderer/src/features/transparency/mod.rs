//! The transparent phase: blended surfaces, glass, lines, points, fading instances, and materials that shade for
//! themselves.
//!
//! It is an A-buffer (Carpenter, 1984) of triangle ids. The rasterisers gather every fragment in front of the
//! visibility buffer, with its alpha. Each pixel's list is then sorted, as far as anything can show through it.
//! Those that matter are shaded with a thread each, and are composed from the nearest.
//! With glass that is done twice. What is behind a pixel's nearest glass comes first, so that the glass can refract it.
//!
//! Fragments that do not fit in the pool at once are finished in further rounds, each of which rasterises again and
//! keeps those of some tiles. The picture is the same.

mod backdrop;
mod passes;
mod pool;
mod rounds;
mod sizing;

use dapple_rhi::Category;
use dapple_shaders::{Program, Ref, shared::LOBE_TRANSMISSION};

use crate::{
    MaterialShader, Result, View,
    features::{PipelineNeeds, Prepare, Purpose, Subject, visibility::FragmentDemand},
    gpu::{Buffer, PipelineKey},
    resident::{materials::ShadeBin, objects::Aabb},
};
use backdrop::{Backdrop, BackdropNeeds};
use pool::{FRAGMENT_BYTES, Index, Pool};
use rounds::Rounds;
use sizing::{Limits, Outlook, Sizing};

pub(crate) use passes::{Between, RoundLayers};

const PROGRAMS: [Program; 4] =
    [Program::CLOSE_LISTS, Program::PLAN_ROUNDS, Program::SORT_FRAGMENTS, Program::COMPOSE_FRAGMENTS];

/// What one view keeps. It holds nothing while the scene has nothing transparent.
#[derive(Default)]
pub(crate) struct ViewTransparency {
    index: Option<Index>,
    pool: Option<Pool>,
    backdrop: Option<Backdrop>,
    sizing: Sizing,
    /// Whether the latest frame only counted the fragments of the next.
    has_counted: bool,
}

pub(crate) struct TransparencyPlan<'a> {
    index: &'a Index,
    pool: &'a Pool,
    backdrop: &'a Backdrop,
    rounds: Rounds,
    /// Those that have objects, each with its index.
    bins: Vec<(u32, ShadeBin)>,
    has_lines: bool,
    /// For each pixel, the id and depth of the transparent surface that its motion follows, if the view has motion.
    pub followed: Option<Buffer>,
}

impl ViewTransparency {
    pub fn release(&mut self) {
        *self = Self::default();
    }

    /// The next frame owes nothing to earlier ones.
    pub fn forget_frames(&mut self) {
        self.sizing.forget_frames();
    }

    /// `demand` is that of the latest frame to report. Returns `None` if there is nothing to draw.
    pub fn prepare(
        &mut self,
        cx: &mut Prepare,
        demand: Option<FragmentDemand>,
    ) -> Result<Option<TransparencyPlan<'_>>> {
        let Subject { view, resident, .. } = **cx;
        if resident.objects.groups.transparent_clusters() == 0 {
            self.release();
            return Ok(None);
        }
        let materials = &resident.materials;
        let bins: Vec<_> = resident.objects.shade_bins.of_fragments().map(|it| (it, materials.shade_bin(it))).collect();
        let shader = |bin: &ShadeBin| materials.custom.shader(bin.custom);
        let hooks = |bin| shader(bin).map(MaterialShader::hooks).unwrap_or_default();
        let needs = BackdropNeeds {
            opaque_color: bins.iter().any(|(_, bin)| hooks(bin).reads_opaque_color),
            refraction: bins.iter().any(|(_, bin)| bin.lobes & LOBE_TRANSMISSION != 0 && !hooks(bin).shades),
        };
        let has_lines = resident.objects.groups.has_lines();
        let lighting = cx.lighting();
        cx.pipelines.extend(PROGRAMS.map(PipelineKey::from));
        cx.pipelines.extend(bins.iter().map(|(_, bin)| shading(view, lighting, bin.lobes, has_lines, shader(bin))));

        let index = self.index.take().map_or_else(|| Index::new(cx), Ok)?;
        let index = &*self.index.insert(index);
        let backdrop = self.backdrop.take().filter(|held| held.needs == needs);
        let backdrop = backdrop.map_or_else(|| Backdrop::new(cx.gpu, &cx.targets.color, needs), Ok)?;
        let backdrop = &*self.backdrop.insert(backdrop);
        cx.uploads.fill(&index.lists, index.lists.size(), 0);
        cx.constants.fragment_tiles = cx.links.address::<Ref<_>>(&index.lists).after(Index::TILES_OFFSET);
        let followed = (view.follows_motion() && cx.is_last_sample()).then(|| {
            let buffer = cx.scratch("followed surfaces", Category::Targets, 8 * view.pixels())?;
            cx.uploads.fill(&buffer, 8 * view.pixels(), 0);
            Ok::<_, crate::Error>(buffer)
        });
        let followed = followed.transpose()?;

        let demand = demand.unwrap_or_default();
        let is_counted = std::mem::replace(&mut self.has_counted, cx.purpose == Purpose::Counting);
        if cx.sample == 0 {
            self.sizing.advance(outlook(cx), is_counted);
        }
        let limits = limits(cx, self.pool.as_ref(), demand);
        let capacity = self.sizing.capacity(demand, limits).min(u32::MAX.into()) as u32;
        let pool = self.pool.take().filter(|held| held.capacity == capacity);
        let pool = &*self.pool.insert(pool.map_or_else(|| Pool::new(cx.gpu, capacity), Ok)?);
        let rounds = self.sizing.rounds(demand, capacity.into(), view.pixels());
        let rounds = Rounds::new(cx, rounds, needs.refraction, capacity)?;
        Ok(Some(TransparencyPlan { index, pool, backdrop, rounds, bins, has_lines, followed }))
    }
}

impl TransparencyPlan<'_> {
    /// The `LOBE_` flags of all its bins.
    pub fn lobes(&self) -> u32 {
        self.bins.iter().fold(0, |lobes, (_, bin)| lobes | bin.lobes)
    }
}

fn outlook(subject: &Subject) -> Outlook {
    // More would add no rounds to any pool that is of a usual size.
    const MOST_CLOSE_OBJECTS: usize = 64;
    let groups = &subject.resident.objects.groups;
    let could_fill_the_view = |aabb: &Aabb| subject.camera.most_cover(aabb) >= 1.0;
    let close = groups.find(|bin| bin.coverage.has_fragments(), could_fill_the_view);
    Outlook {
        transparent_clusters: groups.transparent_clusters(),
        close_clusters: close.take(MOST_CLOSE_OBJECTS).map(|(_, it)| u64::from(it.clusters)).sum(),
        position: subject.view.camera.position,
        forward: subject.camera.axes.forward,
        scene_radius: groups.bounds().map_or(0.0, |bounds| bounds.radius()),
    }
}

fn limits(cx: &Prepare, held: Option<&Pool>, demand: FragmentDemand) -> Limits {
    let held = held.map_or(0, |pool| pool.capacity.into());
    // Asking the driver what is free takes a system call, so only a pool that must grow does.
    let available = if sizing::with_margin(demand) > held { cx.gpu.device.available_bytes() } else { 0 };
    // Half of that is left for whatever else grows. A pool that replaces another needs room beside it.
    let free = available / 2 / FRAGMENT_BYTES;
    let pixels = cx.view.pixels();
    let affordable = if cx.has_memory_to_spare { free.max(held) } else { 0 }.max(pixels / 2);
    Limits { pixels, held, affordable: affordable.min(cx.gpu.capacities.tuning.most_fragments.into()) }
}

fn shading(view: &View, lighting: u32, lobes: u32, has_lines: bool, shader: Option<&MaterialShader>) -> PipelineKey {
    let constants = [lobes, lighting, view.first_person.is_some().into(), has_lines.into()];
    PipelineKey::new(Program::SHADE_FRAGMENTS, constants).with_material(shader)
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let kinds = needs.materials.iter().filter(|kind| needs.may_have_fragments(kind));
    let with_lines = [false].into_iter().chain(needs.has_lines_or_points.then_some(true));
    let of_kinds = kinds.flat_map(|kind| {
        let of_lighting =
            move |lighting, has_lines| shading(needs.view, lighting, kind.lobes, has_lines, kind.surface_shader());
        with_lines.clone().flat_map(move |has_lines| needs.lightings().map(move |it| of_lighting(it, has_lines)))
    });
    let mut keys: Vec<_> = of_kinds.collect();
    if !keys.is_empty() {
        keys.extend(PROGRAMS.into_iter().chain([Program::REFRACTION_MIPS, Program::CAPTURE]).map(PipelineKey::from));
    }
    keys
}
