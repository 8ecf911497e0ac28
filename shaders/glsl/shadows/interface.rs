//! The shaders that find which pages of the shadow maps a picture reads, and give them memory. Those of `visibility`
//! then draw them.

use crate::{
    Mut, Ref, declare,
    shared::{FrameConstants, PageLinks, View, WorkList},
};

declare::programs! {
    REQUEST_PAGES = "shadows/request_pages.comp" {};
    REQUEST_FOR_SLICES = "shadows/request_for_slices.comp" {};
    KEEP_PAGES = "shadows/keep_pages.comp" {};
    ALLOCATE_PAGES = "shadows/allocate_pages.comp" {};
    OPEN_PAGES = "shadows/open_pages.comp" {};
    LINK_PAGES = "shadows/link_pages.comp" {};
    MERGE_PAGES = "shadows/merge_pages.comp" {};
}

declare::shared_limits! {
    /// The side of a page, in texels.
    PAGE_SIDE = 64;
    /// The words of a page's depths.
    PAGE_WORDS = PAGE_SIDE * PAGE_SIDE;
    /// The words of its tints, if the pool has any: two for every other texel of every other row.
    TINT_WORDS = PAGE_WORDS / 2;
    /// The side of a window, in pages. A window is the part of a level that is rasterised as one view.
    WINDOW_PAGES = 8;
    /// The side of a window, in texels.
    WINDOW_SIDE = WINDOW_PAGES * PAGE_SIDE;
    /// The words of a window's table: the pool's address, a bit for each page that is drawn, and where those are.
    WINDOW_WORDS = 4 + WINDOW_PAGES * WINDOW_PAGES;
    /// The pages that one picture may read. Each may need two views, and a work item has 16 bits for its view.
    MOST_PAGES = (1 << 15) - 1;
    /// The side, in texels, of a cell in the first level of a window's pyramid of receivers.
    RECEIVER_CELL = 16;
    /// The cells along a page's side.
    PAGE_CELLS = PAGE_SIDE / RECEIVER_CELL;

    /// The levels of a sun's map from one to another whose texels are half as wide.
    LEVELS_PER_OCTAVE = 2;
    /// A sun's levels. The coarsest has the whole scene in a page.
    SUN_LEVELS = 32 * LEVELS_PER_OCTAVE;
    /// A sun's level counts texels and depths from this far to one side of its anchor, so all are positive. A float of
    /// that size still holds a 64th of a texel.
    SUN_ANCHOR_TEXELS = 1 << 17;
    /// The side of a lamp's finest level. Beyond it, a float's rounding would come near the biases.
    FINEST_LAMP_SIDE = 1 << 16;

    /// The steps by which shadows get coarser when the pool is short.
    COARSENINGS = 12;
    /// The attempts at asking for pages that each try one coarsening. One more tries all that are left at once.
    SINGLE_ATTEMPTS = 3;
    /// The boxes in each list of casters. More are merged, since every page is tested against them all.
    CASTER_BOXES = 128;
    /// Threads in a workgroup of the passes that have one for each page.
    PAGE_THREADS = 64;
}

declare::shared_constants! {
    /// The fields of the first word of a page's key. A light's slot is its low bits.
    KEY_FACE_SHIFT = 13;
    KEY_LEVEL_SHIFT = 16;
    /// A bit for each axis, which tells apart the neighbouring anchors of a sun's level.
    KEY_ANCHOR_SHIFT = 25;
    /// The settings that it is drawn with.
    KEY_VARIANT_SHIFT = 28;
    /// Set in both words, since zero marks an empty place in a table.
    KEY_IS_TAKEN = 1 << 31;

    /// The flags of a `PageRecord`. This page can be read as it is.
    PAGE_IS_LIVE = 1;
    /// It has the still casters alone, and lies under a live page that has movers too.
    PAGE_IS_BASE = 2;
    PAGE_HAS_MOVERS = 4;
    PAGE_IS_TINTED = 8;
    /// The rest of the flags are the last frame that read it.
    PAGE_FRAME_SHIFT = 4;

    /// The free pages are in this many lists, of which the first is taken first: empty, long unread, and lately read.
    FREE_LISTS = 3;

    /// The lists of `PagePass`. This one holds `DrawnPage`s.
    DRAWN_LIST = 0;
    /// Pairs of a live page and its base, both of which are drawn in this frame.
    MERGED_LIST = 1;
    /// From here, each attempt after the first has a dispatch for pixels and one for slices.
    FIRST_RETRY_LIST = 2;
}

declare::shared_structs! {
    /// What a page of the pool holds. It lasts from frame to frame.
    struct PageRecord {
        key: [u32; 2],
        /// Its light's, when it was drawn.
        stamp: u32,
        /// `PAGE_` flags. Unless it is live or a base, it holds nothing that can be kept.
        flags: u32,
        /// The rest says what it sees: no further than `range` from `origin`.
        origin: [f32; 3],
        range: f32,
        /// A spot's axis, and the angle from it beyond which nothing is read. The angle is 4 for other lights.
        cone: [f32; 4],
        /// The rows of its projection. X and Y over W are texels from its centre.
        x: [f32; 4],
        y: [f32; 4],
        w: [f32; 4],
    }

    /// A page that is drawn in this frame.
    struct DrawnPage {
        live: u32,
        /// Zero if it has none.
        base: u32,
        /// The places of their views in `PageTables::window_keys`. The second is `NONE` if the base is not drawn.
        windows: [u32; 2],
        /// Its own place in its table of keys.
        place: u32,
        padding: u32,
    }

    /// An AABB in the world, around some casters.
    struct CasterBox {
        center: [f32; 4],
        half_extent: [f32; 4],
    }

    /// What a frame counts of its pages.
    struct PageCounts {
        /// `ShadowPages::footprint_scales`, for the step that is taken.
        footprint_scales: [f32; 3],
        coarsening: u32,
        read: u32,
        drawn: u32,
        /// A map is a sun's, a spot's, or one face of another lamp's.
        maps_read: u32,
        maps_drawn: u32,
        maps_in_part: u32,
        bases: u32,
        allocated: u32,
        pyramid_words: u32,
        /// The attempt that took that step.
        attempt: u32,
        padding: [u32; 3],
    }

    /// The memory of the passes that find pages. All of `counts` to `receivers` starts a frame as zeros.
    struct PageTables: Ptr {
        pool: Mut<[u32; 4]>,
        records: Mut<PageRecord>,
        counts: Mut<PageCounts>,
        /// How many pages each coarsening asks for, and then the length of each of the `FREE_LISTS`.
        lengths: Mut<u32>,
        /// For each coarsening, a hash table of the pages that it asks for.
        keys: Mut<[u32; 2]>,
        /// For each place in the chosen table, its live page and its base.
        held: Mut<[u32; 2]>,
        /// A hash table of the views that are drawn.
        window_keys: Mut<[u32; 2]>,
        /// For each light, a byte with a bit for each of its maps that is read, and a byte for those that are drawn.
        maps_used: Mut<u32>,
        /// For each place in a table of keys, and each cell of its page: the complement of the bits of the furthest
        /// depth that is read there. Each single attempt has its own. Zero unless some light is drawn in part.
        receivers: Mut<u32>,
        /// What shading reads as `ShadowPages::hints`.
        hints: Mut<u32>,
        /// For each coarsening, a list of the taken places in its table, each with the index of its light.
        requests: Mut<u32>,
        free: Mut<u32>,
        /// For each place in `window_keys`, its view.
        window_views: Mut<u32>,
        views: Mut<View>,
        /// `WINDOW_WORDS` for each view.
        windows: Mut<u32>,
        /// They start a frame as `NOTHING_MATTERS`.
        pyramids: Mut<u32>,
        /// What shading reads as `ShadowPages::directory`.
        directory: Mut<PageLinks>,
        boxes: Ref<CasterBox>,
        /// Where each list of boxes ends. They hold changes to still casters, changes to movers, every mover, and
        /// every caster that tints.
        box_ends: [u32; 4],
        /// How far the scene's origin has moved since the records were written.
        origin_moved: [f32; 3],
        /// Counts the frames that have used the pool.
        frame: u32,
        /// The pages that this picture may read. The pool has at least one more: page 0 is always empty.
        capacity: u32,
        pool_pages: u32,
        page_words: u32,
        pyramid_words: u32,
        /// 1 if the pages that are read must be drawn again, changed or not.
        refreshes: u32,
        padding: u32,
    }

    /// All of this folder's shaders.
    struct PagePass {
        frame: Ref<FrameConstants>,
        tables: Ref<PageTables>,
        lists: Mut<WorkList>,
        /// Its dispatch starts the culling of the views, with one for each Z.
        view_list: Mut<WorkList>,
        /// Which attempt at asking for pages it is, from 0.
        attempt: u32,
        padding: u32,
    }
}
