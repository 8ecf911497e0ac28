//! The copies and uploads of one step of streaming, which go in one submit. That follows the frames which still read
//! what it overwrites, so memory can be used again at once.

use std::{borrow::Cow, collections::BTreeMap, ops::Range, sync::Arc};

use dapple_rhi::{Access, Image};

use super::loader::Delivery;
use crate::{
    Result,
    gpu::{Gpu, StaticBuffer},
};

#[derive(Default)]
pub(super) struct Transfers {
    /// The last levels of one image, to the last of another.
    level_copies: Vec<(Image, Image)>,
    bands: Vec<Band>,
    moves: Vec<Move>,
    /// By the buffer's address, and then by offset. A later write to the same place replaces an earlier one.
    writes: BTreeMap<u64, (Arc<StaticBuffer>, BTreeMap<u64, Bytes>)>,
}

pub(super) struct Band {
    pub image: Image,
    pub level: u32,
    pub rows: Range<u32>,
    pub bytes: Bytes,
}

/// A buffer, and an offset in it.
pub(super) type Spot = (Arc<StaticBuffer>, u64);

pub(super) struct Move {
    pub from: Spot,
    pub to: Spot,
    pub bytes: u64,
}

pub(super) enum Bytes {
    Delivered(Delivery),
    Word(u64),
    Resident(Arc<[u8]>),
}

impl Bytes {
    fn get(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Delivered(delivery) => delivery.get().and_then(|it| it.as_deref().ok()).unwrap_or_default().into(),
            Self::Word(word) => word.to_ne_bytes().to_vec().into(),
            Self::Resident(bytes) => bytes[..].into(),
        }
    }
}

impl Transfers {
    /// Copies the levels that both images have.
    pub fn copy_levels(&mut self, from: &Image, to: &Image) {
        self.level_copies.push((from.clone(), to.clone()));
    }

    pub fn upload_band(&mut self, band: Band) {
        self.bands.push(band);
    }

    /// Moves come before writes.
    pub fn move_page(&mut self, page: Move) {
        self.moves.push(page);
    }

    pub fn write(&mut self, (buffer, offset): Spot, bytes: Bytes) {
        self.writes.entry(buffer.address()).or_insert_with(|| (buffer, BTreeMap::new())).1.insert(offset, bytes);
    }

    pub fn submit(self, gpu: &mut Gpu) -> Result<()> {
        let Self { level_copies, bands, moves, writes } = &self;
        let images = level_copies.iter().map(|(_, to)| to).chain(bands.iter().map(|band| &band.image));
        let buffers = moves.iter().map(|it| &it.to.0).chain(writes.values().map(|(buffer, _)| buffer));
        let accesses: Vec<_> = (images.map(Access::WriteImage))
            .chain(level_copies.iter().map(|(from, _)| Access::ReadImage(from)))
            .chain(buffers.map(|buffer| Access::Write(buffer.to_fill())))
            .chain(moves.iter().map(|it| Access::Read(it.from.0.to_fill())))
            .collect();
        if accesses.is_empty() {
            return Ok(());
        }
        let mut commands = gpu.begin()?;
        let mut pass = commands.encoder.transfer("stream pages", &accesses);
        level_copies.iter().for_each(|(from, to)| pass.copy_last_levels(from, to));
        bands.iter().for_each(|it| pass.upload_rows(&it.image, it.level, it.rows.clone(), &it.bytes.get()));
        for Move { from, to, bytes } in moves {
            pass.copy_range(from.0.to_fill(), from.1, to.0.to_fill(), to.1, *bytes);
        }
        for (buffer, own) in writes.values() {
            let own: Vec<_> = own.iter().map(|(&offset, bytes)| (offset, bytes.get())).collect();
            let ranges: Vec<_> = own.iter().map(|it| (it.0, &it.1[..])).collect();
            // A page at a time, so that staging is of a few sizes and is used again: the driver is slow to give more.
            let runs = ranges.chunk_by(|a, b| a.1.len().max(b.1.len()) <= size_of::<u64>());
            runs.for_each(|run| pass.upload_ranges(buffer.to_fill(), run));
        }
        drop(pass);
        commands.submit()
    }
}
