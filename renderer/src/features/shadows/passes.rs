//! The passes that find a frame's pages and make them ready to be drawn.

use dapple_shaders::{
    Program,
    limits::{LIGHT_TILE, PAGE_THREADS},
    shared::{DRAWN_LIST, MERGED_LIST, PagePass, RETRY_LIST},
};

use super::{ShadowPlan, tables::Tables};
use crate::{
    Result,
    features::{Frame, visibility::VisibilityPlan},
    gpu::Commands,
};

/// What sizes a pass's dispatch.
enum Work {
    Tiles,
    Threads(u32),
    List(u32),
}

impl ShadowPlan<'_> {
    /// Fills every page that the picture reads. It follows the light tiles, which say what reaches each pixel.
    pub fn record(&self, commands: &mut Commands, frame: &Frame, visibility: &VisibilityPlan) -> Result<()> {
        let Some((tables, views)) = self.tables.as_ref().zip(self.views()) else { return Ok(()) };
        let run =
            |commands: &mut Commands, name, dispatches: &[_]| tables.run(commands, frame, visibility, name, dispatches);
        run(commands, "request pages", &[(Program::REQUEST_PAGES, Work::Tiles)])?;
        run(commands, "request coarser pages", &[(Program::REQUEST_PAGES, Work::List(RETRY_LIST))])?;
        run(commands, "allocate pages", &[(Program::KEEP_PAGES, Work::Threads(tables.pool_pages))])?;
        run(commands, "allocate pages", &[(Program::ALLOCATE_PAGES, Work::Threads(tables.capacity))])?;
        if self.marks_receivers {
            run(commands, "mark receivers", &[(Program::MARK_RECEIVERS, Work::Tiles)])?;
        }
        run(commands, "open pages", &[(Program::OPEN_PAGES, Work::List(DRAWN_LIST))])?;
        visibility.draw_shadow_depths(commands, frame, views)?;
        let (link, merge) =
            ((Program::LINK_PAGES, Work::Threads(tables.places)), (Program::MERGE_PAGES, Work::List(MERGED_LIST)));
        run(commands, "close pages", &[link, merge][..1 + usize::from(tables.has_movers)])?;
        visibility.draw_shadow_tints(commands, frame, views)
    }
}

impl Tables {
    fn run(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        visibility: &VisibilityPlan,
        name: &'static str,
        dispatches: &[(Program, Work)],
    ) -> Result<()> {
        let mut pass = commands.pass(name);
        let lists = pass.write_linked(&frame.lists.first);
        let push = PagePass {
            frame: pass.read_linked(&frame.constants),
            tables: pass.write_linked(&self.address),
            lists: lists.at(self.first_list),
            view_list: lists.at(visibility.shadow_view_list()),
            ..Default::default()
        };
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        dispatches.iter().try_for_each(|&(program, ref work)| match *work {
            Work::Tiles => pass.dispatch(program, &[], &push, frame.tiles(LIGHT_TILE)),
            Work::Threads(count) => pass.dispatch(program, &[], &push, [count.div_ceil(PAGE_THREADS), 1, 1]),
            Work::List(list) => {
                let push = PagePass { first_coarsening: (list == RETRY_LIST).into(), ..push };
                pass.dispatch_list(program, &[], &push, &frame.lists, self.first_list + list as usize)
            }
        })
    }
}
