//! The order of the passes that fill the visibility buffer, gather transparent fragments, and draw shadow maps.

use dapple_rhi::{Attachments, Set};
use dapple_shaders::{
    Program, Ref,
    limits::WINDOW_SIDE,
    shared::{self, CloseListsPass, FragmentStore, RASTER_CULLS_HIDDEN, RASTER_CULLS_UNSEEN, RASTER_NAMES_TRIANGLES},
};

use super::{
    ShadowViews, VisibilityPlan,
    batches::{Batch, Phase, Target},
    clear, cull, depth_pyramid, facets,
    hardware::{self, HardwareJob},
    ids,
    lists::RasterList,
    raster_pipelines::{Drawn, Output},
    software::SoftwareJob,
};
use crate::{
    Result,
    features::Frame,
    gpu::{Buffer, Commands, Linked, PassBuilder},
    resident::materials::flag,
};

/// What the passes of one lens, or those of the shadow maps, have in common.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub frame: &'a Frame<'a>,
    pub plan: &'a VisibilityPlan<'a>,
    pub table: &'a Linked<Ref<shared::View>>,
    /// Only for shadows.
    pub casters: Option<&'a Linked<Ref<shared::Casters>>>,
    is_first_person: bool,
}

impl<'a> Stage<'a> {
    pub fn drawn(self, list: &RasterList) -> Drawn<'a> {
        let bin = list.key.bin;
        Drawn { view: self.frame.view, bin, shader: self.frame.resident.materials.custom.shader(bin.custom) }
    }

    pub fn sets(self, list: &RasterList) -> Result<Vec<&'a Set>> {
        self.frame.resident.materials.sets(list.key.bin.table, &[], list.key.bin.custom)
    }

    /// The `RASTER_` flags of a pass that draws a list.
    pub fn flags(self, list: &RasterList, output: Output) -> u32 {
        // The first-person layer's ids are drawn before the pyramid is made.
        let follows_pyramid = output == Output::Fragments || (output == Output::Id && !self.is_first_person);
        let has_every_depth = output == Output::Id && follows_pyramid && self.plan.second_phase.is_some();
        let needs_ids = output != Output::Depth || list.key.bin.custom.is_some();
        list.key.flags()
            | flag(needs_ids, RASTER_NAMES_TRIANGLES)
            | flag(self.frame.view.cull && follows_pyramid, RASTER_CULLS_HIDDEN)
            | flag(has_every_depth, RASTER_CULLS_UNSEEN)
    }

    /// The scene, for a pass that draws the clusters of one work list. Casters have their names there.
    pub fn scene(self, pass: &mut PassBuilder, list: usize) -> shared::SceneTables {
        let scene = pass.read_linked(&self.plan.ids.scene);
        let (items, start) = self.frame.lists.items(list);
        match self.casters {
            Some(_) => shared::SceneTables { cluster_names: pass.read(items).after(start), ..scene },
            None => scene,
        }
    }

    pub fn depth_offset(self, list: &RasterList) -> f32 {
        self.frame.camera.frustum_of(self.is_first_person).depth_offset(list.key.depth_bias())
    }
}

impl VisibilityPlan<'_> {
    /// Fills the visibility buffer.
    pub fn draw_camera(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        clear::record(commands, self)?;
        ids::record(commands, frame, self)?;
        if let Some((batch, _)) = &self.first_person {
            self.draw_depths(commands, frame, batch)?;
            self.draw_ids(commands, self.stage(frame, batch), batch.opaque_lists())?;
        }
        let stage = self.stage(frame, &self.first_phase);
        self.draw_depths(commands, frame, &self.first_phase)?;
        if let Some(newly_visible) = &self.second_phase {
            self.merge_depths(commands, stage)?;
            depth_pyramid::record(commands, self)?;
            self.draw_depths(commands, frame, newly_visible)?;
            self.merge_depths(commands, stage)?;
        } else {
            facets::record(commands, frame, self)?;
        }
        self.draw_ids(commands, stage, self.world_batches().flat_map(Batch::opaque_lists))
    }

    /// Counts the transparent fragments in front of the visibility buffer, and stores as many as fit. The word at
    /// `on_overflow` is set to whether that was not all.
    pub fn gather_fragments(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        store: &Linked<FragmentStore>,
        on_overflow: (&Buffer, u64),
    ) -> Result<()> {
        for batch in self.camera_batches() {
            let job = self.fragments_in_software(frame, batch, store);
            job.record(commands, ["transparent clusters", "transparent tiles"])?;
            self.fragments_in_hardware(frame, batch, store).cull_triangles(commands)?;
            self.draw_fragments_in_hardware(commands, frame, batch, store, "transparent fixed function")?;
        }
        let mut pass = commands.pass("transparent lists");
        let [list_count, draw_count] = [self.camera_lists.len(), self.camera_draws].map(|count| count as u32);
        let push = CloseListsPass {
            store: pass.read_linked(store),
            totals: self.counters.write_fragments(&mut pass),
            on_overflow: pass.write(on_overflow.0).after(on_overflow.1),
            lists: pass.write_linked(&frame.lists.first).at(self.camera_lists.start),
            draws: pass.write(&self.draws),
            list_count,
            draw_count,
        };
        pass.dispatch(Program::CLOSE_LISTS, &[], &push, [list_count.max(draw_count).div_ceil(64), 1, 1])
    }

    /// Rasterises the fragments of one round again. The device skips all of it unless they overflowed.
    pub fn refill_fragments(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        store: &Linked<FragmentStore>,
    ) -> Result<()> {
        self.camera_batches().try_for_each(|batch| {
            self.fragments_in_software(frame, batch, store).record_again(commands, "transparent overflow")?;
            self.draw_fragments_in_hardware(commands, frame, batch, store, "transparent overflow")
        })
    }

    /// The work list whose Z counts the shadow views.
    pub fn shadow_view_list(&self) -> usize {
        self.shadows.as_ref().and_then(|batch| batch.view_list).unwrap_or(0)
    }

    /// Culls the casters for every shadow view, and draws those that are solid.
    pub fn draw_shadow_depths(&self, commands: &mut Commands, frame: &Frame, views: &ShadowViews) -> Result<()> {
        self.draw_casters(
            commands,
            frame,
            views,
            Target::Shadows,
            ["shadow clusters", "shadow tiles", "shadow fixed function"],
        )
    }

    /// Draws the rest, once each page has all of its depths.
    pub fn draw_shadow_tints(&self, commands: &mut Commands, frame: &Frame, views: &ShadowViews) -> Result<()> {
        self.draw_casters(commands, frame, views, Target::Tints, ["tint clusters", "tint tiles", "tint fixed function"])
    }

    fn draw_casters(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        views: &ShadowViews,
        target: Target,
        [clusters, tiles, fixed_function]: [&'static str; 3],
    ) -> Result<()> {
        let Some(batch) = self.shadows.as_ref().filter(|batch| !batch.lists.raster.is_empty()) else { return Ok(()) };
        let table = views.table();
        let stage = Stage { table: &table, casters: Some(&views.casters), ..self.stage(frame, batch) };
        if target == Target::Shadows {
            cull::record(commands, stage, batch)?;
        }
        let (lists, output) = (batch.lists_of(target), Output::of(target, false)[0]);
        SoftwareJob { stage, lists: lists.clone(), output, store: None }.record(commands, [clusters, tiles])?;
        let job = HardwareJob { stage, lists, output, store: None };
        job.cull_triangles(commands)?;
        job.draw(commands, fixed_function, None, [WINDOW_SIDE; 2])
    }

    /// Culls one of the camera's batches, and draws it: whole in software, and only its depths in hardware.
    fn draw_depths(&self, commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
        if batch.lists.raster.is_empty() {
            return Ok(());
        }
        let stage = self.stage(frame, batch);
        cull::record(commands, stage, batch)?;
        for &output in Output::of(Target::Visibility, self.has_int64_atomics) {
            let job = SoftwareJob { stage, lists: batch.opaque_lists(), output, store: None };
            match output {
                Output::Id => job.record_again(commands, "camera clusters")?,
                _ => job.record(commands, ["camera clusters", "camera tiles"])?,
            }
        }
        let Some(attachments) = &self.own.attachments else { return Ok(()) };
        let depth = Attachments::depth(&attachments.depth.image, (batch.phase != Phase::Second).then_some(0.0));
        let job = HardwareJob { stage, lists: batch.opaque_lists(), output: Output::Depth, store: None };
        job.cull_triangles(commands)?;
        job.draw(commands, "camera fixed function", Some(depth), frame.view.size())
    }

    fn merge_depths(&self, commands: &mut Commands, stage: Stage) -> Result<()> {
        let attachments = self.own.attachments.as_ref().filter(|_| self.has_hardware_depths());
        attachments.map_or(Ok(()), |attachments| hardware::merge_camera(commands, stage, attachments, false))
    }

    fn draw_ids<'a>(
        &self,
        commands: &mut Commands,
        stage: Stage<'a>,
        lists: impl Iterator<Item = &'a RasterList> + Clone,
    ) -> Result<()> {
        let job = HardwareJob { stage, lists, output: Output::Id, store: None };
        let Some(attachments) = self.own.attachments.as_ref().filter(|_| !job.is_empty()) else { return Ok(()) };
        let ids = Attachments::color(&attachments.ids.image, Some([0.0; 4])).with_depth(&attachments.depth.image, None);
        job.cull_triangles(commands)?;
        job.draw(commands, "camera fixed function ids", Some(ids), stage.frame.view.size())?;
        hardware::merge_camera(commands, stage, attachments, true)
    }

    fn fragments_in_software<'a>(
        &'a self,
        frame: &'a Frame,
        batch: &'a Batch,
        store: &'a Linked<FragmentStore>,
    ) -> SoftwareJob<'a, impl Iterator<Item = &'a RasterList> + Clone> {
        let lists = batch.lists_of(Target::Fragments);
        SoftwareJob { stage: self.stage(frame, batch), lists, output: Output::Fragments, store: Some(store) }
    }

    fn fragments_in_hardware<'a>(
        &'a self,
        frame: &'a Frame,
        batch: &'a Batch,
        store: &'a Linked<FragmentStore>,
    ) -> HardwareJob<'a, impl Iterator<Item = &'a RasterList> + Clone> {
        let SoftwareJob { stage, lists, output, store } = self.fragments_in_software(frame, batch, store);
        HardwareJob { stage, lists, output, store }
    }

    fn draw_fragments_in_hardware(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        batch: &Batch,
        store: &Linked<FragmentStore>,
        name: &'static str,
    ) -> Result<()> {
        let Some(attachments) = &self.own.attachments else { return Ok(()) };
        // The depth test only spares work, since the visibility buffer decides. But the depths must be of this lens.
        let has_own_depths = batch.phase != Phase::FirstPerson && self.has_hardware_depths();
        let depth = Attachments::depth(&attachments.depth.image, (!has_own_depths).then_some(0.0));
        self.fragments_in_hardware(frame, batch, store).draw(commands, name, Some(depth), frame.view.size())
    }

    fn has_hardware_depths(&self) -> bool {
        self.first_phase.opaque_lists().any(|list| list.hardware.is_some())
    }

    pub(super) fn stage<'a>(&'a self, frame: &'a Frame, batch: &Batch) -> Stage<'a> {
        Stage {
            frame,
            plan: self,
            table: self.table_of(batch),
            casters: None,
            is_first_person: batch.phase == Phase::FirstPerson,
        }
    }
}
