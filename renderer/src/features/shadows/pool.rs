//! The pool of pages, and the record of what each holds. These alone last from frame to frame.

use dapple_rhi::Category;
use dapple_shaders::{
    limits::MOST_PAGES,
    shared::{FREE_LISTS, PageRecord},
};

use super::sizing::{LEAST_PAGES, page_words};
use crate::{Result, features::Prepare, gpu::Buffer};

/// A record, and a place in each list of free pages.
const RECORD_BYTES: u64 = size_of::<PageRecord>() as u64 + 4 * FREE_LISTS as u64;

pub(super) struct Pool {
    pub texels: Buffer,
    pub records: Buffer,
    /// With page 0, which stays empty for whatever has no page.
    pub pages: u32,
    pub page_words: u32,
    /// What was asked for, which is more than it has if memory was short.
    wanted: u32,
    /// True until a frame has emptied it.
    pub is_new: bool,
    /// Counts the frames that have used it.
    pub frame: u32,
}

impl Pool {
    /// Makes `held` a pool with `wanted` pages to hand out. If `may_be_short`, it makes do with as many as there is
    /// room for.
    pub fn fit<'a>(held: &'a mut Option<Self>, cx: &Prepare, wanted: u64, may_be_short: bool) -> Result<&'a Self> {
        let device = &cx.gpu.device;
        let page_words = page_words(cx.has_tints());
        let page_bytes = 4 * u64::from(page_words);
        // A refusal of more than the whole budget would be final, though other views' claims may be out of date.
        let most_bytes = device.info().largest_buffer.min(device.budget().unwrap_or(u64::MAX));
        let wanted = (wanted.min(2 * u64::from(MOST_PAGES)) + 1).min(most_bytes / page_bytes).max(1) as u32;
        let room = || device.available_bytes() / (page_bytes + RECORD_BYTES);
        let suits = |pool: &Self| {
            let could_be_whole =
                || pool.pages < pool.wanted && room() + u64::from(pool.pages) > u64::from(wanted) * 9 / 8;
            pool.page_words == page_words && pool.wanted == wanted && !could_be_whole()
        };
        // What goes is given back first, so that the new one can take its place.
        if let Some(pool) = held.take().filter(suits) {
            return Ok(held.insert(pool));
        }
        let make = |pages: u32| -> Result<Self> {
            let buffer = |name, bytes| Buffer::new(device, name, Category::Shadows, u64::from(pages) * bytes);
            let (texels, records) = (buffer("shadow pages", page_bytes)?, buffer("shadow page records", RECORD_BYTES)?);
            Ok(Self { texels, records, pages, page_words, wanted, is_new: true, frame: 0 })
        };
        // Half of what is left stays for the rest of the frame, and for its readers.
        let pages =
            if may_be_short { (room() / 2).max((LEAST_PAGES + 1).into()).min(wanted.into()) as u32 } else { wanted };
        Ok(held.insert(make(pages)?))
    }

    /// Where in `records` those lists start.
    pub fn free_lists_offset(&self) -> u64 {
        u64::from(self.pages) * size_of::<PageRecord>() as u64
    }

    /// Has the frame start with no page in use.
    pub fn empty(&self, cx: &mut Prepare) {
        cx.uploads.fill(&self.records, self.records.size(), 0);
        cx.uploads.fill(&self.texels, 4 * u64::from(self.page_words), 0);
    }

    pub fn commit(&mut self) {
        self.is_new = false;
        self.frame = self.frame.wrapping_add(1);
    }
}
