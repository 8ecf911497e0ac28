#version 460
// Gives a page of the pool to each request that has no good one, with a thread for each, and lists it to be drawn.
//
// Where a mover may be, the still casters go into a second page, its base. For as long as that lasts, only the movers
// are drawn, over a copy of it. Without a page to spare, all are drawn together, which gives the same bytes.

#include "shadows/window_views.glsl"

layout(local_size_x = PAGE_THREADS) in;

uint take_page() {
    PageCounts_Mut counts = pass.tables.counts;
    uint index = atomicAdd(counts.at[0].allocated, 1), list = 0;
    while (list < FREE_LISTS - 1 && index >= pass.tables.lengths.at[COARSENINGS + list]) {
        index -= pass.tables.lengths.at[COARSENINGS + list];
        list++;
    }
    return pass.tables.free.at[list * pass.tables.pool_pages + index];
}

// Zero if the pool has none to spare.
uint take_base(uint requests) {
    PageCounts_Mut counts = pass.tables.counts;
    if (atomicAdd(counts.at[0].bases, 1) >= spare_pages(requests)) {
        return 0;
    }
    return take_page();
}

// Whether this is the first page of its map to be read, or to be drawn.
bool is_first_of_map(uint light, uint number, bool is_drawn) {
    uint_Mut used = pass.tables.maps_used;
    uint bit = 1u << number + 8 * uint(is_drawn);
    if ((used.at[light] & bit) != 0) {
        return false;
    }
    return (atomicOr(used.at[light], bit) & bit) == 0;
}

bool is_good(uint page, Light light, MapLevel level) {
    bool may_keep = pass.tables.refreshes == 0 && (light.flags & LIGHT_IS_PASSING) == 0;
    return page != 0 && may_keep && pass.tables.records.at[page].stamp == level.stamp;
}

void main() {
    uint coarsening = chosen().coarsening, requests = pass.tables.lengths.at[coarsening];
    PageCounts_Mut counts = pass.tables.counts;
    if (gl_GlobalInvocationID.x == 0) {
        counts.at[0].footprint_scales = footprint_scales(coarsening);
        counts.at[0].coarsening = coarsening;
        counts.at[0].attempt = chosen().attempt;
        counts.at[0].read = requests;
    }
    if (gl_GlobalInvocationID.x >= requests) {
        return;
    }
    uint request = pass.tables.requests.at[coarsening * pass.tables.capacity + gl_GlobalInvocationID.x];
    uint place = request % (1 << REQUEST_PLACE_BITS), light_index = request >> REQUEST_PLACE_BITS;
    Light light = pass.frame.lights.at[light_index];
    uvec2 key = keys_of(coarsening).at[place], held = pass.tables.held.at[place];
    MapLevel level = map_level(light, key.x);
    if (is_first_of_map(light_index, level.number, false)) {
        atomicAdd(counts.at[0].maps_read, 1);
    }
    if (is_good(held.x, light, level)) {
        return;
    }
    if (is_first_of_map(light_index, level.number, true)) {
        atomicAdd(counts.at[0].maps_drawn, 1);
        atomicAdd(counts.at[0].maps_in_part, uint(has_receivers(light)));
    }

    mat4 rows = centered_on(level.rows, page_of(key) * PAGE_SIDE + PAGE_SIDE / 2);
    uint frame = pass.tables.frame << PAGE_FRAME_SHIFT;
    PageRecord record = PageRecord(
        key, level.stamp, 0, level.origin, range_of(light), cone_of(light, level), rows[0], rows[1], rows[3]);
    bool lasts = (light.flags & LIGHT_IS_PASSING) == 0, has_good_base = is_good(held.y, light, level);
    bool has_movers = lasts && (has_good_base || may_see_any(record, pass.tables.box_ends.y, pass.tables.box_ends.z));
    DrawnPage drawn = DrawnPage(held.x, held.y, uvec2(NONE), place, 0);
    if (drawn.live == 0) {
        drawn.live = take_page();
    }
    if (has_movers && drawn.base == 0) {
        drawn.base = take_base(requests);
    }
    if (drawn.base != 0) {
        record.flags = has_movers ? PAGE_IS_BASE | frame : 0;
        pass.tables.records.at[drawn.base] = record;
        drawn.base = has_movers ? drawn.base : 0;
    }
    record.flags = lasts ? PAGE_IS_LIVE | (has_movers ? PAGE_HAS_MOVERS : 0) | frame : 0;
    pass.tables.records.at[drawn.live] = record;
    pass.tables.held.at[place].x = drawn.live;

    bool draws_base = drawn.base != 0 && !has_good_base;
    for (uint layer = 0; layer <= uint(draws_base); layer++) {
        uint casters = layer == 1 ? CASTERS_STILL : drawn.base != 0 ? CASTERS_MOVING : CASTERS_STILL | CASTERS_MOVING;
        uint window = window_for(light, level, key, casters);
        drawn.windows = layer == 0 ? uvec2(window, NONE) : uvec2(drawn.windows.x, window);
    }
    DrawnPage_Mut(pass.lists.at[DRAWN_LIST].items).at[reserve(pass.lists, DRAWN_LIST, 1, 1)] = drawn;
    if (draws_base) {
        item_pairs(pass.lists, MERGED_LIST).at[reserve(pass.lists, MERGED_LIST, 1, 1)] = uvec2(drawn.live, drawn.base);
    }
}
