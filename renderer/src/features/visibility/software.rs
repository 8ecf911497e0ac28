//! The software rasteriser's passes: clusters, and then the tiles of their large triangles.

use dapple_shaders::{
    Program,
    shared::{FragmentStore, RASTER_LISTS_TILES, RasterPass, UnlistedPass},
};

use super::{
    Stage,
    lists::{RasterList, SoftwareLists},
    raster_pipelines::Output,
};
use crate::{
    Result,
    gpu::{Commands, Linked},
    resident::materials::{Coverage, flag},
};

/// Which of a list's dispatches a pass has.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Clusters,
    Tiles,
    /// For a list that has been drawn before, and so has its tiles already.
    Both,
}

/// Draws some of a batch's lists to one output.
pub(super) struct SoftwareJob<'a, Lists> {
    pub stage: Stage<'a>,
    pub lists: Lists,
    pub output: Output,
    pub store: Option<&'a Linked<FragmentStore>>,
}

impl<'a, Lists: Iterator<Item = &'a RasterList> + Clone> SoftwareJob<'a, Lists> {
    pub fn record(&self, commands: &mut Commands, [clusters, tiles]: [&'static str; 2]) -> Result<()> {
        self.pass(commands, clusters, Step::Clusters)?;
        self.pass(commands, tiles, Step::Tiles)
    }

    pub fn record_again(&self, commands: &mut Commands, name: &'static str) -> Result<()> {
        self.pass(commands, name, Step::Both)
    }

    fn pass(&self, commands: &mut Commands, name: &'static str, step: Step) -> Result<()> {
        let Stage { frame, plan, table, casters, .. } = self.stage;
        let lists = self.lists.clone().filter_map(|list| Some((list, list.software?)));
        // Shadow views whose lists overflowed are drawn beside the tiles, whichever rasteriser had their clusters.
        let unlisted_views = plan.shadows.as_ref().and_then(|batch| batch.lists.unlisted_views);
        let unlisted =
            casters.zip(unlisted_views).filter(|_| step == Step::Tiles && self.lists.clone().next().is_some());
        if lists.clone().next().is_none() && unlisted.is_none() {
            return Ok(());
        }
        let mut pass = commands.pass(name);
        let unlisted = unlisted.map(|(casters, views)| (pass.read_linked(casters), views));
        let scene = pass.read_linked(&plan.ids.scene);
        let scenes: Vec<_> = lists.clone().map(|(_, own)| self.stage.scene(&mut pass, own.clusters)).collect();
        let views = pass.write_linked(table);
        let headers = pass.write_linked(&frame.lists.first);
        let store = self.store.map(|store| pass.write_linked(store)).unwrap_or_default();
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        for ((list, own), scene) in lists.zip(scenes) {
            let push = RasterPass {
                scene,
                views,
                clusters: headers.at(own.clusters),
                tiles: headers.at(own.tiles),
                spilled: headers.at(own.spilled),
                store,
                flags: self.stage.flags(list, self.output) | flag(step == Step::Clusters, RASTER_LISTS_TILES),
                depth_offset: self.stage.depth_offset(list),
            };
            let sets = self.stage.sets(list)?;
            for (program, work) in dispatches(list, own, step) {
                pass.dispatch_list(
                    self.stage.drawn(list).pipeline(program, self.output),
                    &sets,
                    &push,
                    &frame.lists,
                    work,
                )?;
            }
        }
        let Some((casters, unlisted)) = unlisted else { return Ok(()) };
        self.lists.clone().try_for_each(|list| {
            let flags = self.stage.flags(list, self.output);
            let push = UnlistedPass {
                scene,
                views,
                casters,
                unlisted_views: headers.at(unlisted),
                store,
                flags,
                bin: list.bin,
            };
            let key = self.stage.drawn(list).pipeline(Program::RASTER_UNLISTED, self.output);
            pass.dispatch_list(key, &self.stage.sets(list)?, &push, &frame.lists, unlisted)
        })
    }
}

/// Each program, and the work list that sizes its dispatch.
fn dispatches(list: &RasterList, own: SoftwareLists, step: Step) -> impl Iterator<Item = (Program, usize)> {
    let is_lines = list.key.bin.coverage == Coverage::Lines;
    let of_clusters = (if is_lines { Program::RASTER_LINES } else { Program::RASTER_CLUSTERS }, own.clusters);
    let of_tiles = [(Program::RASTER_TILES, own.tiles), (Program::RASTER_SPILLED, own.spilled)];
    let of_tiles = of_tiles.into_iter().filter(move |_| step != Step::Clusters && !is_lines);
    (step != Step::Tiles).then_some(of_clusters).into_iter().chain(of_tiles)
}
