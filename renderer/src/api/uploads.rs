//! Contents on their way to replace a model's. Each is a transaction: admit, upload, swap, retire the old.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{reclaim::Claim, world::World};
use crate::{Artifact, Error, Event, ModelId, Renderer, Result, frame::DeviceState, resident::models::Upload};

/// Oldest first, and at most one for each model.
#[derive(Default)]
pub(crate) struct PendingUploads {
    in_order: BTreeMap<u64, PendingUpload>,
    places: HashMap<ModelId, u64>,
}

pub(super) struct PendingUpload {
    /// Among the others.
    place: u64,
    model: ModelId,
    artifact: Artifact,
}

impl PendingUploads {
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn artifacts(&self) -> impl Iterator<Item = &Artifact> {
        self.in_order.values().map(|upload| &upload.artifact)
    }

    fn oldest(&self) -> Option<ModelId> {
        self.in_order.first_key_value().map(|(_, upload)| upload.model)
    }

    fn get(&self, model: ModelId) -> Option<&Artifact> {
        Some(&self.in_order[self.places.get(&model)?].artifact)
    }

    fn next_place(&self) -> u64 {
        self.in_order.last_key_value().map_or(0, |(last, _)| last + 1)
    }

    fn insert(&mut self, upload: PendingUpload) {
        self.places.insert(upload.model, upload.place);
        self.in_order.insert(upload.place, upload);
    }

    fn remove(&mut self, model: ModelId) -> Option<PendingUpload> {
        self.in_order.remove(&self.places.remove(&model)?)
    }
}

impl Renderer {
    /// Makes `artifact` a model's next contents, and uploads `bytes` of it. On failure, an earlier upload starts again.
    pub(super) fn offer(&mut self, model: ModelId, artifact: Artifact, mut bytes: u64) -> Result<()> {
        self.world.check_replacement(model, &artifact)?;
        // Contents that are swapped in within the call, for larger ones, may borrow what frames hold.
        let shrinks = artifact.logical_size().bytes <= self.model(model)?.logical_size().bytes;
        let is_blocking = bytes == u64::MAX;
        let claim = if shrinks && is_blocking { Claim::Passing } else { Claim::Lasting };
        let place = self.world.uploads.next_place();
        let earlier = self.abandon_upload(model);
        self.world.uploads.insert(PendingUpload { place, model, artifact });
        let offered = self.with_memory(claim, |state, world| world.advance_upload(state, model, &mut bytes));
        if offered.is_err() {
            self.world.uploads.remove(model);
            earlier.into_iter().for_each(|earlier| self.world.uploads.insert(earlier));
        }
        if offered? && is_blocking && self.model(model)?.is_paged() {
            // The model is in place either way, and frames ask for whatever they lack.
            drop(self.run(|state, _| {
                state.resident.streaming.load_all_if_small(&mut state.gpu, &mut state.resident.materials.tables)
            }));
        }
        Ok(())
    }

    pub(super) fn abandon_upload(&mut self, model: ModelId) -> Option<PendingUpload> {
        if let Some(state) = self.device.state_mut() {
            state.uploads.remove(model);
        }
        self.world.uploads.remove(model)
    }

    /// Spends `bytes` on the uploads that have begun, oldest first. One that fails is an event, not an error.
    pub(super) fn advance_uploads(&mut self, mut bytes: u64) -> Result<()> {
        while let Some(model) = self.world.uploads.oldest().filter(|_| bytes > 0) {
            let mut advanced = self.run(|state, world| world.advance_upload(state, model, &mut bytes));
            if advanced.as_ref().is_err_and(Error::is_out_of_memory) && self.residency().resident > 0 {
                // All at once, or pages would take the room back before it is done.
                let mut all = u64::MAX;
                advanced =
                    self.with_memory(Claim::Lasting, |state, world| world.advance_upload(state, model, &mut all));
            }
            match advanced {
                Ok(false) => break,
                Ok(true) => self.device.events.push(Event::ModelReady(model)),
                Err(error) if self.device.state().is_none() => return Err(error),
                Err(error) => {
                    self.world.uploads.remove(model);
                    self.device.events.push(Event::ModelRejected { model, error });
                }
            }
        }
        Ok(())
    }
}

impl World {
    /// Admits a model's next contents if that is still to do, and uploads up to `bytes` of them. Once they are whole,
    /// swaps them into the scene and returns true. An upload that fails is destroyed.
    fn advance_upload(&mut self, state: &mut DeviceState, id: ModelId, bytes: &mut u64) -> Result<bool> {
        let artifact = self.uploads.get(id).ok_or(Error::Removed("upload"))?.clone();
        let begun = state.uploads.remove(id);
        // The caller may have added materials since the last step.
        self.check_replacement(id, &artifact)?;
        let keys = state.resident.texture_keys(&self.scene, id, &artifact);
        let pool = &mut state.resident.pool;
        let mut upload = match begun {
            Some(upload) => upload,
            None => Upload::begin(
                &state.gpu.device,
                pool,
                &state.resident.streaming,
                &self.scene.models[id].name,
                &artifact,
                &keys,
            )?,
        };
        upload.want(pool, &keys)?;
        if *bytes == 0 || !upload.advance(&mut state.gpu, bytes)? {
            state.uploads.insert(id, upload);
            return Ok(false);
        }
        let uploaded = upload.accept(&mut state.gpu, pool, &keys)?;
        self.scene.replace_model(id, artifact)?;
        self.uploads.remove(id);
        let changes = self.scene.take_asset_changes();
        state.resident.replace_model(&mut state.gpu, &self.scene, &changes, id, uploaded);
        self.settlement = None;
        Ok(true)
    }

    fn check_replacement(&self, id: ModelId, artifact: &Artifact) -> Result<()> {
        self.scene.check_replacement(id, artifact)?;
        let Some(limit) = artifact.profile.logical_byte_limit() else { return Ok(()) };
        let others = self.uploads.in_order.values().filter(|other| other.model != id).map(|other| &other.artifact);
        let counted = self.scene.models.values().map(|model| &model.artifact).chain(others).chain([artifact]);
        let bounded = counted.filter(|it| it.profile.logical_byte_limit().is_some());
        let wanted = bounded.map(|it| it.logical_size().bytes).sum();
        if wanted > limit {
            let what = "logical bytes of bounded profiles, accepted plus candidate";
            return Err(Error::Limit { what, wanted, limit });
        }
        Ok(())
    }
}
