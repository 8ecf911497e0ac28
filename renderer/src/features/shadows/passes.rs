//! The passes that find a frame's pages and make them ready to be drawn.

use dapple_shaders::{
    Program,
    limits::{LIGHT_TILE, PAGE_THREADS, PIXEL_TILE, SINGLE_ATTEMPTS},
    shared::{DRAWN_LIST, FIRST_RETRY_LIST, LIGHTING_AREA_LIGHTS, MERGED_LIST, PagePass},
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
        // Links say which pages have tints, which opening them finds out.
        let link = |is_now: bool| is_now.then(|| (Program::LINK_PAGES.into(), Work::Threads(tables.places)));
        let open = (Program::OPEN_PAGES.into(), Work::List(DRAWN_LIST));
        recorder.pass(commands, "open pages", 0, link(!frame.has_tints()).into_iter().chain([open]))?;
        visibility.draw_shadow_depths(commands, frame, &tables.views)?;
        let merge = tables.has_movers.then(|| (Program::MERGE_PAGES.into(), Work::List(MERGED_LIST)));
        if tables.has_movers || frame.has_tints() {
            recorder.pass(commands, "close pages", 0, link(frame.has_tints()).into_iter().chain(merge))?;
        }
        visibility.draw_shadow_tints(commands, frame, &tables.views)
    }
}

impl Recorder<'_> {
    fn request(&self, commands: &mut Commands) -> Result<()> {
        let frame = self.frame;
        let of_pixels = requesting(frame.view, frame.lighting());
        let has_fragments = frame.resident.objects.groups.transparent_clusters() > 0;
        (0..=SINGLE_ATTEMPTS).try_for_each(|attempt| {
            let [pixels, slices] = match attempt {
                0 => [PIXEL_TILE, LIGHT_TILE].map(|side| Work::Workgroups(frame.tiles(side))),
                _ => [0, 1].map(|which| Work::List(FIRST_RETRY_LIST + 2 * (attempt - 1) + which)),
            };
            let of_slices = has_fragments.then(|| (Program::REQUEST_FOR_SLICES.into(), slices));
            let name = if attempt == 0 { "request pages" } else { "request coarser pages" };
            self.pass(commands, name, attempt, of_slices.into_iter().chain([(of_pixels.clone(), pixels)]))
        })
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
