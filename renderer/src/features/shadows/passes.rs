//! The passes that find a frame's pages and make them ready to be drawn.

use dapple_shaders::{
    Program,
    limits::{FORECAST_COARSENINGS, FORECAST_SPACING, LIGHT_TILE, PAGE_THREADS, PIXEL_TILE},
    shared::{
        ATTEMPT_FIRST, ATTEMPT_FORECAST, ATTEMPT_RETRY, DRAWN_LIST, LIGHTING_AREA_LIGHTS, MERGED_LIST, PagePass,
        RETRY_LIST, SLICE_RETRY_LIST,
    },
};

use super::{ShadowPlan, tables::Tables};
use crate::{
    Result, View,
    features::{Frame, visibility::VisibilityPlan},
    gpu::{Commands, PipelineKey},
};

const PROGRAMS: [Program; 5] =
    [Program::KEEP_PAGES, Program::ALLOCATE_PAGES, Program::OPEN_PAGES, Program::LINK_PAGES, Program::MERGE_PAGES];

/// What sizes a dispatch.
enum Work {
    Workgroups([u32; 3]),
    Threads(u32),
    List(u32),
}

struct Recorder<'a> {
    frame: &'a Frame<'a>,
    tables: &'a Tables,
    view_list: usize,
}

impl ShadowPlan<'_> {
    /// Fills every page that the picture reads. It follows the light tiles, which say what reaches each pixel.
    pub fn record(&self, commands: &mut Commands, frame: &Frame, visibility: &VisibilityPlan) -> Result<()> {
        let Some(tables) = &self.tables else { return Ok(()) };
        let recorder = Recorder { frame, tables, view_list: visibility.shadow_view_list() };
        recorder.request(commands)?;
        recorder.pass(
            commands,
            "allocate pages",
            0,
            [(Program::KEEP_PAGES.into(), Work::Threads(tables.pool_pages))],
        )?;
        recorder.pass(
            commands,
            "allocate pages",
            0,
            [(Program::ALLOCATE_PAGES.into(), Work::Threads(tables.capacity))],
        )?;
        let link = (Program::LINK_PAGES.into(), Work::Threads(tables.places));
        recorder.pass(commands, "open pages", 0, [link, (Program::OPEN_PAGES.into(), Work::List(DRAWN_LIST))])?;
        visibility.draw_shadow_depths(commands, frame, &tables.views)?;
        if tables.has_movers {
            recorder.pass(commands, "merge pages", 0, [(Program::MERGE_PAGES.into(), Work::List(MERGED_LIST))])?;
        }
        visibility.draw_shadow_tints(commands, frame, &tables.views)
    }
}

impl Recorder<'_> {
    fn request(&self, commands: &mut Commands) -> Result<()> {
        let frame = self.frame;
        let of_pixels = requesting(frame.view, frame.lighting());
        if self.tables.forecasts {
            let [across, down, _] = frame.tiles(PIXEL_TILE * FORECAST_SPACING);
            let work = Work::Workgroups([across, down, FORECAST_COARSENINGS]);
            self.pass(commands, "forecast pages", ATTEMPT_FORECAST, [(of_pixels.clone(), work)])?;
        }
        let has_fragments = frame.resident.objects.groups.transparent_clusters() > 0;
        let mut attempt = |name, attempt, pixels, slices| {
            let of_slices = has_fragments.then(|| (Program::REQUEST_FOR_SLICES.into(), slices));
            self.pass(commands, name, attempt, of_slices.into_iter().chain([(of_pixels.clone(), pixels)]))
        };
        let [pixels, slices] = [PIXEL_TILE, LIGHT_TILE].map(|side| Work::Workgroups(frame.tiles(side)));
        attempt("request pages", ATTEMPT_FIRST, pixels, slices)?;
        attempt("request coarser pages", ATTEMPT_RETRY, Work::List(RETRY_LIST), Work::List(SLICE_RETRY_LIST))
    }

    fn pass(
        &self,
        commands: &mut Commands,
        name: &'static str,
        attempt: u32,
        dispatches: impl IntoIterator<Item = (PipelineKey, Work)>,
    ) -> Result<()> {
        let Self { frame, tables, view_list } = *self;
        let mut pass = commands.pass(name);
        let lists = pass.write_linked(&frame.lists.first);
        let push = PagePass {
            frame: pass.read_linked(&frame.constants),
            tables: pass.write_linked(&tables.address),
            lists: lists.at(tables.first_list),
            view_list: lists.at(view_list),
            attempt,
            padding: 0,
        };
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        dispatches.into_iter().try_for_each(|(key, work)| match work {
            Work::Workgroups(workgroups) => pass.dispatch(key, &[], &push, workgroups),
            Work::Threads(count) => pass.dispatch(key, &[], &push, [count.div_ceil(PAGE_THREADS), 1, 1]),
            Work::List(list) => pass.dispatch_list(key, &[], &push, &frame.lists, tables.first_list + list as usize),
        })
    }
}

fn requesting(view: &View, lighting: u32) -> PipelineKey {
    PipelineKey::new(Program::REQUEST_PAGES, [view.first_person.is_some().into(), lighting & LIGHTING_AREA_LIGHTS])
}

/// With those that only later frames may need, so that none of them stalls.
pub(super) fn pipelines(view: &View, lighting: u32, has_fragments: bool) -> impl Iterator<Item = PipelineKey> + use<> {
    let programs = PROGRAMS.into_iter().chain(has_fragments.then_some(Program::REQUEST_FOR_SLICES));
    programs.map(PipelineKey::from).chain([requesting(view, lighting)])
}
