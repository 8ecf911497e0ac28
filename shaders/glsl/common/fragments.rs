//! The fragments of transparent surfaces. The rasterisers gather them, and each pixel's are then sorted and shaded.

use crate::Mut;

crate::declare::shared_structs! {
    /// One transparent surface in one pixel, as it is gathered: a link in that pixel's list.
    struct GatheredFragment {
        id: u32,
        /// The bits of its depth.
        depth: u32,
        /// One more than the slot of the next, or zero at the end.
        next: u32,
        /// `FRAGMENT_` flags in the low half. The high half is the least share of what is behind it that it covers.
        flags: u32,
    }

    /// One that can be seen. A pixel's lie side by side, from the nearest.
    struct SortedFragment {
        /// Zero in a slot that is left over.
        id: u32,
        depth: u32,
        /// X and Y, 16 bits each.
        pixel: u32,
        /// `FRAGMENT_` flags in the low half. The high half is a half float: the transmittance of those just in front
        /// of it that were too faint to keep.
        flags: u32,
    }

    /// The fragments of one `PIXEL_TILE`.
    struct TileFragments {
        /// The round in which they are in the pool, or `NONE` if there are none.
        round: u32,
        /// While they are gathered, how many found no room. Then the share of their triangles that a round keeps, in
        /// 32 bits.
        share: u32,
        /// A bit for each slice of depth that has any, whether they found room or not.
        slices: [u32; 10],
    }

    /// What a view's fragments come to.
    struct FragmentTotals {
        /// In 64 bits, with the low half first.
        count: [u32; 2],
        /// 1 if they did not all fit at once, so that each round must rasterise its own again.
        overflows: u32,
        /// 1 if the rounds together had no room for them.
        is_thinned: u32,
        /// The most in one tile. It is counted only if they overflow.
        fullest_tile: u32,
        padding: u32,
    }

    /// Where the rasterisers put fragments.
    struct FragmentStore {
        /// For each pixel, one more than the slot of the first in its list. Pixels are stored a tile at a time.
        heads: Mut<u32>,
        tiles: Mut<TileFragments>,
        /// The slots that are taken: a count for each of the pool's `POOL_SHARDS`, or in a round only one.
        taken: Mut<u32>,
        pool: Mut<GatheredFragment>,
        capacity: u32,
        /// The round whose tiles are wanted, or `NONE` for all.
        round: u32,
    }
}
