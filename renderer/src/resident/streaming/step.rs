//! One step of streaming: a turn of the policy, the reads that follow from it, and one submit of what has arrived.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use dapple_rhi::Error::OverBudget;

use super::{
    Room, Streaming,
    image::Growth,
    loader::{Delivery, Job},
    transfers::{Band, Bytes, Transfers},
    units::{Asker, State},
};
use crate::{Error, ModelId, Result, gpu::Gpu, resident::textures::TextureTables};

/// No more is admitted while this much is on its way, so that what is read next follows the latest requests.
const MOST_LOADING_BYTES: u64 = 32 << 20;
/// What reads may hold of the host's memory.
const MOST_READ_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub room: Room,
    /// Nothing with a lower rank is admitted.
    pub least_rank: u32,
    /// One page may pass it.
    pub upload_bytes: u64,
    /// Whether to wait for each read in turn. Where pages then lie does not depend on the threads' pace.
    pub waits: bool,
}

pub(super) struct Read {
    pub model: ModelId,
    target: Target,
    bytes: u64,
    /// The first until it is handed to the loader, and the second from then on.
    job: Option<Job>,
    delivery: Option<Delivery>,
}

enum Target {
    Page(u32),
    Band { image: usize, level: u32, rows: Range<u32> },
}

/// A step that is being taken.
struct Step<'a> {
    own: &'a mut Streaming,
    pace: Pace,
    transfers: Transfers,
    /// Set when something that the policy had room for finds none on the device.
    refused_bytes: u64,
}

impl Streaming {
    /// Returns whether there is more to do. After a failure the device holds nothing but what came with the models.
    pub(super) fn step(&mut self, gpu: &mut Gpu, tables: &mut TextureTables, pace: Pace) -> Result<bool> {
        let mut step = Step { own: self, pace, transfers: Transfers::default(), refused_bytes: 0 };
        let result = step.take().and_then(|has_more| {
            let Step { own, transfers, .. } = step;
            own.submit(gpu, transfers).map(|()| has_more)
        });
        self.hand_over_images(tables);
        result.inspect_err(|_| self.evict_all(tables))
    }

    /// Calls off every read.
    pub(super) fn cancel_reads(&mut self) {
        self.reads.clear();
        self.growing.clear();
        for model in self.models.values_mut().filter(|model| model.units.bytes.loading > 0) {
            let loading: Vec<_> = model.units.in_state(State::Loading).collect();
            loading.into_iter().for_each(|unit| model.units.set_state(unit, State::Absent));
            model.images.iter_mut().for_each(|image| image.growth = None);
        }
    }
}

impl Step<'_> {
    fn take(&mut self) -> Result<bool> {
        let Pace { room, least_rank, .. } = self.pace;
        let own = &mut *self.own;
        let was_loading = own.bytes().loading > 0;
        own.fit_pins(room.bytes);
        let mut turn = own.policy.turn(&mut own.models, own.horizon);
        turn.shrink_to(room.bytes);
        let mut evicted = turn.evicted;
        if own.bytes().used() > room.bytes {
            own.cancel_reads();
        }
        let mut turn = own.policy.turn(&mut own.models, own.horizon);
        turn.shrink_to(room.bytes);
        turn.admit(room.bytes, MOST_LOADING_BYTES, least_rank);
        evicted.extend(turn.evicted);
        let admitted = turn.admitted;

        self.evict(&evicted)?;
        self.compact();
        for &(model, unit) in &admitted {
            self.order(model, unit);
        }
        self.begin_growths()?;
        self.issue_reads();
        self.install()?;
        self.issue_reads();
        if self.refused_bytes > 0 {
            self.own.cancel_reads();
            self.own.unusable_bytes += self.refused_bytes.max(room.bytes / 32);
        }
        Ok(was_loading || !admitted.is_empty())
    }

    fn evict(&mut self, units: &[(ModelId, u32)]) -> Result<()> {
        let mut shrunk = BTreeSet::new();
        for &(id, unit) in units {
            let model = self.own.model_mut(id);
            match model.image_of(unit) {
                Some(image) => drop(shrunk.insert((id, image))),
                None => model.geometry.evict(unit),
            }
        }
        for (id, index) in shrunk {
            let model = self.own.model_mut(id);
            let (first, image) = (model.finest(index, &[State::Resident]), &model.images[index]);
            let mut held = None;
            if first < image.tail && has_room(&model.device, image.bytes_from(first), self.pace.room) {
                held = unless_refused(image.remade(&model.device, first, &mut self.transfers))?;
            }
            if held.is_none() {
                (first..image.tail).for_each(|level| model.units.set_state(image.first_unit + level, State::Absent));
            }
            model.images[index].held = held;
            self.own.swapped.insert((id, index));
        }
        Ok(())
    }

    /// Gaps may take a quarter of the reserve, or whatever the pages leave unused of their room.
    fn compact(&mut self) {
        let Room { bytes, reserved } = self.pace.room;
        let allowed = reserved / 4 + bytes.saturating_sub(self.own.bytes().used());
        let gaps_of = |heap: &super::heap::PageHeap| heap.held - heap.used;
        let mut gaps: u64 = self.own.models.values().map(|model| gaps_of(&model.geometry.heap)).sum();
        for model in self.own.models.values_mut() {
            gaps -= gaps_of(&model.geometry.heap);
            while gaps + gaps_of(&model.geometry.heap) > allowed && model.geometry.compact(&mut self.transfers) {}
            gaps += gaps_of(&model.geometry.heap);
        }
    }

    fn order(&mut self, id: ModelId, unit: u32) {
        let model = &self.own.models[&id];
        if let Some(image) = model.image_of(unit) {
            if !self.own.growing.contains(&(id, image)) {
                self.own.growing.push((id, image));
            }
            return;
        }
        let job = Job { artifact: model.artifact.clone(), page: model.geometry.page_id(unit), convert: None };
        let bytes = model.units.size(unit);
        self.own.reads.push_back(Read { model: id, target: Target::Page(unit), bytes, job: Some(job), delivery: None });
    }

    /// Gives each texture that has levels to come an image for them, unless it is filling one already.
    fn begin_growths(&mut self) -> Result<()> {
        let mut begun_bytes = 0;
        // Those that are under way come first, so that the others can tell whether to wait for them.
        let mut growing = std::mem::take(&mut self.own.growing);
        growing.sort_by_key(|&(id, index)| self.own.models[&id].images[index].growth.is_none());
        for (id, index) in growing {
            let model = self.own.model_mut(id);
            let first = model.finest(index, &[State::Loading]);
            let image = &mut model.images[index];
            if first == image.tail {
                continue;
            }
            // Taking memory is slow, so a frame takes no more images than it could fill in a few.
            if image.growth.is_some() || (!self.pace.waits && begun_bytes > 2 * self.pace.upload_bytes) {
                self.own.growing.push((id, index));
                continue;
            }
            let bytes = image.bytes_from(first);
            let is_in_the_way = image.held.is_some() && !has_room(&model.device, bytes, self.pace.room);
            let mut made = None;
            if is_in_the_way {
                // Its memory comes back once materials have let go of it.
                let held = image.first()..image.tail;
                held.for_each(|level| model.units.set_state(image.first_unit + level, State::Loading));
                image.held = None;
                self.own.swapped.insert((id, index));
                self.own.growing.push((id, index));
                continue;
            } else if has_room(&model.device, bytes, self.pace.room) {
                made = unless_refused(image.remade(&model.device, first, &mut self.transfers))?;
            }
            let Some(made) = made else {
                self.own.growing.push((id, index));
                if self.has_room_coming() {
                    continue;
                }
                self.refused_bytes = bytes;
                break;
            };
            let bands = image.bands(&model.artifact, first..image.first());
            image.growth = Some(Growth { image: made, missing_bands: bands.len() });
            self.own.growing.push((id, index));
            self.own.reads.extend(bands.into_iter().map(|band| Read {
                model: id,
                target: Target::Band { image: index, level: band.level, rows: band.rows },
                bytes: band.bytes,
                job: Some(band.job),
                delivery: None,
            }));
            begun_bytes += bytes.max(self.pace.upload_bytes / 8);
        }
        Ok(())
    }

    /// An image that has been replaced is free only after the step, and one that is being replaced once that is done.
    fn has_room_coming(&self) -> bool {
        let is_doubled = |&(id, index): &(ModelId, usize)| {
            let image = &self.own.models[&id].images[index];
            image.growth.is_some() && image.held.is_some()
        };
        !self.own.swapped.is_empty() || self.own.growing.iter().any(is_doubled)
    }

    fn issue_reads(&mut self) {
        let mut bytes = 0;
        for read in &mut self.own.reads {
            if let Some(job) = read.job.take() {
                read.delivery = Some(self.own.loader.read(job));
            }
            bytes += read.bytes;
            if bytes >= MOST_READ_BYTES {
                break;
            }
        }
    }

    /// Takes in what has arrived, oldest first.
    fn install(&mut self) -> Result<()> {
        let (mut left, mut has_failures) = (self.pace.upload_bytes, false);
        let mut unfinished = Vec::new();
        while left > 0
            && self.refused_bytes == 0
            && let Some(read) = self.own.reads.pop_front()
        {
            let Some(delivery) = read.delivery.clone() else {
                unfinished.push(read);
                break;
            };
            let result = if self.pace.waits { Some(delivery.wait()) } else { delivery.get() };
            let is_done = match (result, &read.target) {
                (None, _) => false,
                (Some(Err(error)), _) => {
                    self.fail(&read, &mut unfinished, error.clone());
                    has_failures = true;
                    true
                }
                (Some(Ok(_)), &Target::Page(page)) => self.install_page(read.model, page, &delivery)?,
                (Some(Ok(_)), Target::Band { image, level, rows }) => {
                    self.install_band(read.model, *image, *level, rows.clone(), &delivery);
                    true
                }
            };
            if is_done {
                left = left.saturating_sub(read.bytes);
            } else {
                unfinished.push(read);
            }
        }
        unfinished.into_iter().rev().for_each(|read| self.own.reads.push_front(read));
        self.own.models.values_mut().filter(|_| has_failures).for_each(|model| model.units.spread_failures());
        Ok(())
    }

    /// Returns false if it must wait for room, or for a page that it refines.
    fn install_page(&mut self, id: ModelId, page: u32, delivery: &Delivery) -> Result<bool> {
        let model = self.own.model_mut(id);
        if !model.units.rests_on(page, &[State::Resident]) {
            let is_cut_off = !model.units.rests_on(page, &[State::Resident, State::Loading]);
            if is_cut_off {
                model.units.set_state(page, State::Failed);
                model.units.spread_failures();
            }
            return Ok(is_cut_off);
        }
        let (bytes, device) = (model.units.size(page), &model.device);
        let has_room = |bytes| has_room(device, bytes, self.pace.room);
        let placed = model.geometry.install(device, (page, bytes), delivery, has_room, &mut self.transfers);
        match unless_refused(placed)? {
            Some(true) => self.arrive(id, page..page + 1),
            _ if self.has_room_coming() => return Ok(false),
            _ => self.refused_bytes = bytes,
        }
        Ok(true)
    }

    fn install_band(&mut self, id: ModelId, index: usize, level: u32, rows: Range<u32>, delivery: &Delivery) {
        let image = &mut self.own.model_mut(id).images[index];
        let Some(Growth { image: growing, missing_bands }) = image.growth.take() else { return };
        let first = image.first_of(&growing);
        let bytes = Bytes::Delivered(Arc::clone(delivery));
        self.transfers.upload_band(Band { image: growing.clone(), level: level - first, rows, bytes });
        if missing_bands > 1 {
            image.growth = Some(Growth { image: growing, missing_bands: missing_bands - 1 });
            return;
        }
        let units = image.first_unit + first..image.first_unit + image.first();
        image.held = Some(growing);
        self.own.swapped.insert((id, index));
        self.arrive(id, units);
    }

    fn arrive(&mut self, id: ModelId, units: Range<u32>) {
        // Frames of the round that is open may have been submitted already.
        let (round, horizon) = (self.own.round + 1, self.own.horizon);
        for unit in units {
            let own = &mut self.own.model_mut(id).units;
            own.note_arrival(unit, round);
            self.own.has_stale_shadows |= own.is_asked_by(unit, Asker::Casters, horizon);
        }
    }

    /// A texture goes on to the levels before the one that failed.
    fn fail(&mut self, read: &Read, unfinished: &mut Vec<Read>, error: dapple_compiler::Error) {
        self.own.failures.push((read.model, error));
        let model = self.own.model_mut(read.model);
        let (index, level) = match read.target {
            Target::Page(page) => return model.units.set_state(page, State::Failed),
            Target::Band { image, level, .. } => (image, level),
        };
        let image = &mut model.images[index];
        image.growth = None;
        (0..=level).for_each(|level| model.units.set_state(image.first_unit + level, State::Failed));
        let is_of_another =
            |it: &Read| it.model != read.model || !matches!(it.target, Target::Band { image, .. } if image == index);
        self.own.reads.retain(is_of_another);
        unfinished.retain(is_of_another);
    }
}

/// Half of the reserve stays for staging.
fn has_room(device: &dapple_rhi::Device, bytes: u64, room: Room) -> bool {
    device.room() >= (bytes + room.reserved / 2) as i64
}

fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Device(OverBudget { .. })) => Ok(None),
        result => result.map(Some),
    }
}
