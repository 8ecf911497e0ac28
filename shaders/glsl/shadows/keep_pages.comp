#version 460
// Looks over the pool, with a thread for each page. One in which a caster has changed is emptied. One that this frame
// asks for is handed to that request, and the others are listed as free, but keep what they hold until they are taken.

#include "shadows/page_pass.glsl"

// A page that no frame has read for this long is taken before those that another view may be using.
const uint STALE_AFTER = 16;

layout(local_size_x = PAGE_THREADS) in;

// A page's flags after this frame's changes.
uint after_changes(PageRecord page) {
    uvec4 ends = pass.tables.box_ends;
    if (may_see_any(page, 0, ends.x)) {
        return 0;
    }
    bool has_moved = may_see_any(page, ends.x, ends.y), is_live = (page.flags & PAGE_IS_LIVE) != 0;
    if (has_moved && is_live) {
        // One that a mover has only now reached holds just the still casters, which is what a base is.
        return (page.flags & PAGE_HAS_MOVERS) != 0 ? 0 : page.flags ^ (PAGE_IS_LIVE | PAGE_IS_BASE);
    }
    bool had_movers = (page.flags & (PAGE_HAS_MOVERS | PAGE_IS_BASE)) != 0;
    if (had_movers && !has_moved && !may_see_any(page, ends.y, ends.z)) {
        return is_live ? page.flags & ~PAGE_HAS_MOVERS : 0;
    }
    return page.flags;
}

// A base only saves time, so it is kept only while the pool has more than every request needs.
bool claim(uint page, uint flags, uint place, uint coarsening) {
    uint_Mut held = uint_Mut(uint64_t(pass.tables.held));
    PageCounts_Mut counts = pass.tables.counts;
    bool is_base = (flags & PAGE_IS_BASE) != 0;
    uint spare = spare_pages(pass.tables.lengths.at[coarsening]);
    if (is_base && atomicAdd(counts.at[0].bases, 1) >= spare) {
        return false;
    }
    return atomicCompSwap(held.at[2 * place + uint(is_base)], 0, page) == 0;
}

void main() {
    uint index = gl_GlobalInvocationID.x + 1;
    if (index >= pass.tables.pool_pages) {
        return;
    }
    PageRecord page = pass.tables.records.at[index];
    page.origin -= pass.tables.origin_moved;
    uint flags = (page.flags & (PAGE_IS_LIVE | PAGE_IS_BASE)) != 0 ? after_changes(page) : 0;
    uint frame = pass.tables.frame << PAGE_FRAME_SHIFT;
    uint coarsening = chosen().coarsening;
    uint place = flags != 0 ? find_key(keys_of(coarsening), pass.frame.shadows.place_mask, page.key) : NONE;
    bool is_claimed = false;
    if (place != NONE) {
        is_claimed = claim(index, flags, place, coarsening);
        flags = is_claimed ? flags % (1 << PAGE_FRAME_SHIFT) | frame : 0;
    }
    pass.tables.records.at[index].flags = flags;
    pass.tables.records.at[index].origin = page.origin;
    if (!is_claimed) {
        uint age = pass.tables.frame - (flags >> PAGE_FRAME_SHIFT) & NONE >> PAGE_FRAME_SHIFT;
        uint list = flags == 0 ? 0 : age > STALE_AFTER ? 1 : 2;
        uint_Mut lengths = pass.tables.lengths;
        pass.tables.free.at[list * pass.tables.pool_pages + atomicAdd(lengths.at[COARSENINGS + list], 1)] = index;
    }
}
