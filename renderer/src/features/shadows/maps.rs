//! Where each shadow view's words are.

use dapple_rhi::{Buffer, Category, Device};
use dapple_shaders::shared;

use super::cache::ShadowCache;
use crate::{Capacities, Error, Light, Result};

/// A cascade, a cube face or a spot's map.
pub(crate) struct ShadowView<'a> {
    pub light: &'a Light,
    pub record: shared::View,
}

#[derive(Default)]
pub(crate) struct ShadowMaps {
    pages: Vec<Buffer>,
    pub cache: ShadowCache,
}

impl ShadowMaps {
    pub fn pages(&self) -> &[Buffer] {
        &self.pages
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(Buffer::size).sum()
    }

    /// Gives each view its address. Views keep theirs while the sizes before them stay the same.
    pub fn place(&mut self, device: &Device, capacities: &Capacities, views: &mut [ShadowView]) -> Result<()> {
        let (places, page_sizes) = pack(views.iter().map(ShadowView::bytes), capacities.shadow_page_bytes);
        let kept = self.pages.iter().zip(&page_sizes).take_while(|(page, size)| page.size() == **size).count();
        // The old pages go first, so that fewer maps never need more memory.
        self.pages.truncate(kept);
        self.cache.forget_from(places.partition_point(|&(page, _)| page < kept));
        for &bytes in &page_sizes[kept..] {
            self.pages.push(device.buffer("shadow page", Category::Shadows, bytes)?);
        }
        for (view, (page, offset)) in views.iter_mut().zip(places) {
            view.record.target = self.pages[page].address() + offset;
        }
        Ok(())
    }
}

impl ShadowView<'_> {
    pub fn bytes(&self) -> u64 {
        map_bytes(self.record.size[0])
    }
}

/// Refuses the first light whose maps do not fit. `held` is the bytes of the pages that they would replace.
pub(crate) fn admit_shadows(
    device: &Device,
    capacities: &Capacities,
    held: u64,
    sets: [&[ShadowView]; 2],
) -> Result<()> {
    let mut allowed = capacities.shadow_bytes.unwrap_or(u64::MAX);
    let more = sets.into_iter().flatten().map(ShadowView::bytes).sum::<u64>().saturating_sub(held);
    // Asking for admission waits for bytes that are retiring.
    match (more > 0).then(|| device.admit("shadow maps", more)).transpose() {
        Err(dapple_rhi::Error::OverBudget { .. }) => allowed = allowed.min(held + device.available_bytes()),
        Err(error) => return Err(error.into()),
        Ok(_) => {}
    }
    let mut wanted = 0;
    for views in sets.into_iter().flat_map(|set| set.chunk_by(|a, b| std::ptr::eq(a.light, b.light))) {
        wanted += views.iter().map(ShadowView::bytes).sum::<u64>();
        if wanted > allowed {
            return Err(Error::ShadowMemory { light: views[0].light.describe(), wanted, allowed });
        }
    }
    Ok(())
}

fn map_bytes(side: u32) -> u64 {
    (4 * u64::from(side).pow(2)).next_multiple_of(16)
}

/// Packs maps in order. Returns each one's page and offset, and each page's size.
fn pack(maps: impl Iterator<Item = u64>, page_bytes: u64) -> (Vec<(usize, u64)>, Vec<u64>) {
    let mut pages = Vec::<u64>::new();
    let place = |bytes| {
        if pages.last().is_none_or(|used| used + bytes > page_bytes) {
            pages.push(0);
        }
        let page = pages.len() - 1;
        pages[page] += bytes;
        (page, pages[page] - bytes)
    };
    (maps.map(place).collect(), pages)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn maps_never_overlap_or_leave_their_page(
            sides in prop::collection::vec(16..700u32, 0..50),
            page_bytes in 0..4_000_000u64,
        ) {
            let (places, pages) = pack(sides.iter().map(|&side| map_bytes(side)), page_bytes);
            let mut ends = vec![0; pages.len()];
            for (&side, &(page, offset)) in sides.iter().zip(&places) {
                prop_assert!(offset % 16 == 0 && offset >= ends[page]);
                ends[page] = offset + 4 * u64::from(side * side);
                prop_assert!(ends[page] <= pages[page] && (offset == 0 || ends[page] <= page_bytes));
            }
            prop_assert_eq!(pages.iter().sum::<u64>(), sides.iter().map(|&side| map_bytes(side)).sum::<u64>());
        }
    }
}
