//! Keeps on the device as much of the paged models as their pictures need, and as the budget has room for.
//!
//! Culling and shading set bits in a table of requests, which is read back. `units` keeps what was asked for, `policy`
//! chooses what comes and what goes, the `loader` reads it on other threads, and each `step` puts what has arrived on the
//! device, in a submit between frames. Pages take only the memory that nothing else wants: whatever the budget refuses
//! is first answered by giving some of them back.

mod geometry;
mod heap;
mod image;
mod loader;
mod model;
mod needs;
mod policy;
mod slots;
mod step;
mod transfers;
mod units;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use dapple_rhi::Category;
use dapple_shaders::shared::{self, PAGING_GEOMETRY, PAGING_TEXTURES, StreamTables};

use crate::{
    ModelId, Result, ViewId,
    gpu::{Buffer, Gpu, GrowableBuffer, Links, MirroredBuffer, Uploads},
    resident::textures::TextureTables,
    types::Retention,
};
use loader::Loader;
use needs::Aim;
use policy::Policy;
use slots::Slots;
use step::{Pace, Read};
use transfers::Transfers;
use units::{Asker, Horizon, NEEDED, State, UnitBytes};

pub(crate) use geometry::PageTable;
pub(crate) use model::{ModelStreams, Requests, paging_of};
pub(crate) use needs::{Needs, Room};

/// A view's requests count until its next, or for so many rounds, since not every view is drawn in every frame.
const LINGERING_ROUNDS: u64 = 8;
const PREFETCHED_ROUNDS: u64 = 600;
/// What is missing is uploaded in about this many frames, as far as `Capacities::upload_bytes` allows. Each takes at least
/// the bytes below.
const CATCH_UP_FRAMES: u64 = 16;
const LEAST_UPLOAD_BYTES: u64 = 1 << 20;
const WAITING_UPLOAD_BYTES: u64 = 16 << 20;

pub(crate) struct Streaming {
    models: BTreeMap<ModelId, ModelStreams>,
    texture_slots: Slots,
    page_slots: Slots,
    pub textures: MirroredBuffer<shared::StreamedTexture>,
    requests: GrowableBuffer,
    policy: Policy<ModelId>,
    loader: Loader,
    /// In the order in which they were admitted.
    reads: VecDeque<Read>,
    /// The textures that have levels loading, in the same order.
    growing: Vec<(ModelId, usize)>,
    /// Those whose image or coarsening has changed since materials were last told.
    swapped: BTreeSet<(ModelId, usize)>,
    /// Frames are grouped in rounds, whose requests count together.
    round: u64,
    horizon: Horizon,
    /// The round of each view's latest requests, for as long as they count.
    reports: BTreeMap<ViewId, u64>,
    /// The step by which pictures are coarsened to fit.
    coarsening: u32,
    /// What the room has turned out to be too large by, for the device's padding.
    unusable_bytes: u64,
    upload_rate: u64,
    /// The cameras' fingerprint when shadows were last drawn afresh for want of room.
    last_doubted: u64,
    /// Kept shadow pages were drawn with less than there is now, or with another coarsening.
    pub has_stale_shadows: bool,
    /// The pages that could not be read, until the host is told.
    pub failures: Vec<(ModelId, dapple_compiler::Error)>,
}

/// Where a frame writes its requests: those of textures, and then those of pages.
#[derive(Clone)]
pub(crate) struct RequestTable {
    pub buffer: Buffer,
    pub texture_words: u64,
    pub words: u64,
}

impl Default for Streaming {
    fn default() -> Self {
        Self {
            models: BTreeMap::new(),
            texture_slots: Slots::default(),
            page_slots: Slots::default(),
            textures: MirroredBuffer::new("streamed textures"),
            requests: GrowableBuffer::default(),
            policy: Policy::default(),
            loader: Loader::default(),
            reads: VecDeque::new(),
            growing: Vec::new(),
            swapped: BTreeSet::new(),
            round: 1,
            horizon: Horizon([1; 3]),
            reports: BTreeMap::new(),
            coarsening: 0,
            unusable_bytes: 0,
            upload_rate: 0,
            last_doubted: 0,
            has_stale_shadows: false,
            failures: Vec::new(),
        }
    }
}

/// Models.
impl Streaming {
    /// Gives a model other streams, or none.
    pub fn set_model(&mut self, id: ModelId, streams: Option<(ModelStreams, Retention)>, tables: &mut TextureTables) {
        if let Some(old) = self.models.remove(&id) {
            tables.substitute(old.images.iter().map(|image| (image.stored.serial, None)));
            self.policy = Policy::default();
            self.reads.retain(|read| read.model != id);
            self.growing.retain(|&(model, _)| model != id);
            self.swapped.retain(|&(model, _)| model != id);
        }
        self.forget_padding();
        if let Some((mut streams, retention)) = streams {
            self.begin_round();
            streams.first_round = self.round;
            self.swapped.extend((0..streams.images.len()).map(|image| (id, image)));
            self.models.insert(id, streams);
            self.set_retention(id, retention);
        }
        if self.models.is_empty() {
            self.textures.truncate(0);
            self.textures.release();
            self.requests.release();
            self.coarsening = 0;
        }
    }

    pub fn set_retention(&mut self, id: ModelId, retention: Retention) {
        let Some(model) = self.models.get_mut(&id) else { return };
        model.units.priority = retention.priority.into();
        model.wants_pinning = retention.is_pinned;
        model.units.is_pinned = retention.is_pinned;
        self.set_coarsening(self.coarsening);
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// Whether frames have nothing to ask for.
    pub fn is_complete(&self) -> bool {
        let bytes = self.bytes();
        bytes.resident == bytes.all && self.coarsening == 0
    }

    /// Of all that can come and go, and of what is there.
    pub fn all_and_resident_bytes(&self) -> [u64; 2] {
        [self.bytes().all, self.bytes().resident]
    }

    /// What all the pinned models would take, with one more.
    pub fn pinned_bytes_with(&self, id: ModelId) -> u64 {
        let pinned = self.models.iter().filter(|(other, it)| it.wants_pinning || **other == id);
        pinned.map(|(_, model)| model.units.bytes.all).sum()
    }

    /// The `PAGING_` flags of the pipelines that can draw it all.
    pub fn paging(&self) -> u32 {
        let is_complete = self.is_complete();
        let streams_textures = |model: &ModelStreams| !is_complete && !model.images.is_empty();
        let of_model = |model: &ModelStreams| model.paging | if streams_textures(model) { PAGING_TEXTURES } else { 0 };
        self.models.values().map(of_model).fold(0, |all, own| all | own)
    }

    pub fn has_geometry(&self) -> bool {
        self.models.values().any(|model| model.paging & PAGING_GEOMETRY != 0)
    }

    pub fn coarsening(&self) -> u32 {
        self.coarsening
    }

    /// A model is spared as many steps as its priority is above the least, and a pinned one all.
    pub fn set_coarsening(&mut self, step: u32) {
        self.coarsening = step;
        let least = self.models.values().map(|model| model.units.priority).min().unwrap_or(0);
        for (&id, model) in &mut self.models {
            let own = if model.units.is_pinned { 0 } else { step.saturating_sub(model.units.priority - least) };
            if std::mem::replace(&mut model.coarsening, own) != own {
                self.swapped.extend((0..model.images.len()).map(|image| (id, image)));
                self.has_stale_shadows = true;
            }
        }
    }

    /// Lets the pages that could not be read be asked for again.
    pub fn forget_failures(&mut self) {
        for units in self.models.values_mut().map(|model| &mut model.units) {
            let failed: Vec<_> = units.in_state(State::Failed).collect();
            failed.into_iter().for_each(|unit| units.set_state(unit, State::Absent));
        }
    }

    /// A pin gives way once the budget has no room for it.
    pub fn fit_pins(&mut self, mut room: u64) {
        let mut has_changed = false;
        for model in self.models.values_mut().filter(|model| model.wants_pinning) {
            let left = room.checked_sub(model.units.bytes.all);
            has_changed |= std::mem::replace(&mut model.units.is_pinned, left.is_some()) != left.is_some();
            room = left.unwrap_or(room);
        }
        if has_changed {
            self.set_coarsening(self.coarsening);
        }
    }

    fn bytes(&self) -> UnitBytes {
        self.models.values().map(|model| model.units.bytes).sum()
    }

    fn model_mut(&mut self, id: ModelId) -> &mut ModelStreams {
        self.models.get_mut(&id).expect("whatever names a model leaves with it")
    }
}

/// Requests.
impl Streaming {
    pub fn round(&self) -> u64 {
        self.round
    }

    pub fn begin_round(&mut self) {
        self.round += 1;
    }

    /// Only what is asked for from now on counts, but for what kept shadows have asked for.
    pub fn begin_lone_round(&mut self) {
        self.begin_round();
        self.horizon.0[Asker::Camera as usize] = self.round;
    }

    /// In the order of their frames.
    pub fn take_requests(&mut self, mut requests: Requests) {
        let [camera, casters, prefetch] = &mut self.horizon.0;
        self.reports.extend((!requests.is_prefetch).then_some((requests.view, requests.round)));
        self.reports.retain(|_, round| *round + LINGERING_ROUNDS >= requests.round);
        *camera = self.reports.values().min().map_or(requests.round, |&oldest| oldest).max(*camera);
        *prefetch = requests.round.saturating_sub(PREFETCHED_ROUNDS).max(*prefetch);
        if requests.redraws_shadows {
            *casters = requests.round;
        }
        let round = requests.round;
        for model in self.models.values_mut().filter(|model| model.first_round <= round) {
            self.has_stale_shadows |= model.take_requests(&mut requests, self.horizon);
            model.units.forget_old_requests(self.horizon);
        }
    }
}

/// Loading and evicting.
impl Streaming {
    /// Takes one step, and waits for nothing. If everything would fit with as much to spare, it loads that too, since frames
    /// are quickest when they have nothing to ask for.
    pub fn advance(&mut self, gpu: &mut Gpu, tables: &mut TextureTables) -> Result<()> {
        let room = self.room(&gpu.device);
        let bytes = self.bytes();
        if bytes.resident == bytes.all && bytes.all <= room.bytes {
            return Ok(());
        }
        let needs @ Needs { bytes: needed, fingerprint, .. } = self.needs();
        let Aim { least_rank, missing_bytes: missing } = needs.within(room.bytes);
        // Some of what shadows once asked for may be out of sight by now, and only drawing them afresh tells.
        if needed > room.bytes && self.round > self.horizon.0[Asker::Casters as usize] + LINGERING_ROUNDS {
            self.has_stale_shadows |= std::mem::replace(&mut self.last_doubted, fingerprint) != fingerprint;
        }
        self.upload_rate = if missing == 0 { 0 } else { self.upload_rate.max(missing / CATCH_UP_FRAMES) };
        let upload_bytes =
            self.upload_rate.max(LEAST_UPLOAD_BYTES).min(gpu.capacities.upload_bytes).min(room.reserved / 8).max(1);
        if least_rank.is_some() && self.round.is_multiple_of(LINGERING_ROUNDS) {
            // Those that have gone out of sight since it was listed should leave first.
            self.policy = Policy::default();
        }
        self.policy.spare_rank = least_rank.map_or(0, |least| least - 1);
        let only_when_asked = bytes.all > room.bytes / 2 || gpu.capacities.tuning.eager_page_bytes == 0;
        let least_rank = least_rank.unwrap_or(only_when_asked.into());
        self.step(gpu, tables, Pace { room, least_rank, upload_bytes, waits: false }).map(drop)
    }

    /// Waits until the device has all that is needed, as far as that fits.
    pub fn load_needed(&mut self, gpu: &mut Gpu, tables: &mut TextureTables) -> Result<()> {
        self.load(gpu, tables, NEEDED)
    }

    /// The same for everything, if that would fit with as much to spare.
    pub fn load_all_if_roomy(&mut self, gpu: &mut Gpu, tables: &mut TextureTables) -> Result<()> {
        if self.is_complete() || self.bytes().all > self.room(&gpu.device).bytes / 2 {
            Ok(())
        } else {
            self.load(gpu, tables, 0)
        }
    }

    /// The same, if it is also quickly read.
    pub fn load_all_if_small(&mut self, gpu: &mut Gpu, tables: &mut TextureTables) -> Result<()> {
        let bytes = self.bytes();
        let is_small = bytes.all - bytes.resident <= gpu.capacities.tuning.eager_page_bytes;
        if is_small { self.load_all_if_roomy(gpu, tables) } else { Ok(()) }
    }

    /// Evicts the least needed, until the budget has `wanted` bytes and the reserve free. Returns whether there was any.
    pub fn give_back(&mut self, gpu: &mut Gpu, tables: &mut TextureTables, wanted: u64) -> bool {
        let held = |own: &Self| own.models.values().map(ModelStreams::held_bytes).sum::<u64>();
        let (before, mut room) = (held(self), self.room(&gpu.device));
        room.bytes = room.bytes.saturating_sub(wanted);
        let pace = Pace { room, least_rank: u32::MAX, upload_bytes: 0, waits: false };
        if before > 0 && (self.step(gpu, tables, pace).is_err() || held(self) >= before) {
            self.evict_all(tables);
        }
        before > 0
    }

    /// It takes no memory, and cannot fail.
    pub fn evict_all(&mut self, tables: &mut TextureTables) {
        self.cancel_reads();
        for (&id, model) in &mut self.models {
            let resident: Vec<_> = model.units.in_state(State::Resident).collect();
            resident.into_iter().for_each(|unit| model.units.set_state(unit, State::Absent));
            model.geometry.evict_all();
            for (index, image) in model.images.iter_mut().enumerate() {
                self.swapped.extend(image.held.take().map(|_| (id, index)));
            }
        }
        self.hand_over_images(tables);
    }

    /// The budget or the models have changed, or all that frames hold is about to be taken again.
    pub fn forget_padding(&mut self) {
        self.unusable_bytes = 0;
    }

    fn load(&mut self, gpu: &mut Gpu, tables: &mut TextureTables, least_rank: u32) -> Result<()> {
        self.policy.spare_rank = 0;
        loop {
            let room = self.room(&gpu.device);
            let upload_bytes = WAITING_UPLOAD_BYTES.min(room.reserved / 4);
            if !self.step(gpu, tables, Pace { room, least_rank, upload_bytes, waits: true })? {
                return Ok(());
            }
        }
    }

    /// Adds what the tables of pages lack.
    fn submit(&mut self, gpu: &mut Gpu, mut transfers: Transfers) -> Result<()> {
        for model in self.models.values() {
            model.geometry.publish(model.page_slots.first(), model.coarsening, &mut transfers);
        }
        transfers.submit(gpu)?;
        self.models.values_mut().for_each(|model| model.geometry.commit(model.page_slots.first(), model.coarsening));
        Ok(())
    }
}

/// Frames.
impl Streaming {
    /// Gives materials the images that textures have now. The earlier ones are free once that is done.
    fn hand_over_images(&mut self, tables: &mut TextureTables) {
        let swapped = std::mem::take(&mut self.swapped);
        for &(id, index) in &swapped {
            let (slot, record) = self.models[&id].texture_record(index);
            self.textures.set(slot, record);
        }
        let images = swapped.iter().map(|&(id, index)| &self.models[&id].images[index]);
        tables.substitute(images.map(|image| (image.stored.serial, image.held.clone())));
    }

    /// Brings the tables of pages up to date, and takes the memory of the others. There are requests only if something is
    /// not on the device.
    pub fn prepare(
        &mut self,
        gpu: &mut Gpu,
        tables: &mut TextureTables,
        links: &mut Links,
    ) -> Result<(StreamTables, Option<RequestTable>)> {
        if self.is_empty() && gpu.pipelines.paging() == 0 {
            return Ok(Default::default());
        }
        self.hand_over_images(tables);
        self.submit(gpu, Transfers::default())?;
        if self.textures.items().is_empty() {
            self.textures.set(0, shared::StreamedTexture::default());
        }
        let (texture_words, page_words) = (self.texture_slots.end().next_multiple_of(4), self.page_slots.end());
        let words = texture_words + page_words;
        self.requests.fit(&gpu.device, "requests for pages", Category::WorkLists, 4 * words)?;
        let buffer = self.requests.or_empty(gpu);
        let first: u64 = links.address(&buffer);
        let addresses = StreamTables {
            textures: links.address(&self.textures.prepare(gpu)?),
            texture_requests: first.into(),
            page_requests: (first + 4 * texture_words).into(),
            is_on: (!self.is_complete()).into(),
            first_bit: 0,
        };
        Ok((addresses, (!self.is_complete()).then_some(RequestTable { buffer, texture_words, words })))
    }

    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.textures.upload(uploads);
    }
}
