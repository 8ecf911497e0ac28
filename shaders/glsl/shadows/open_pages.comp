#version 460
// Makes a page ready to be drawn, with a workgroup for each. It is entered in its window's table, and emptied; or if
// its base is good, filled from that.

#include "shadows/page_pass.glsl"
#include "shadows/window.glsl"

const uint THREADS = CASTER_BOXES;
const uint PAGE_CELLS = PAGE_SIDE / RECEIVER_CELL;

layout(local_size_x = THREADS) in;

shared uint is_tinted;

void enter(uint window, uvec2 in_window, uint page) {
    uint_Mut table = uint_Mut(pass.tables.views.at[pass.tables.window_views.at[window].x].target);
    uint index = in_window.y * WINDOW_PAGES + in_window.x;
    table.at[WINDOW_FIRST_PAGE_WORD + index] = page * pass.tables.page_words;
    atomicOr(table.at[WINDOW_MASK_WORD + index / 32], 1u << index % 32);
}

// A tint is the sum of all that lies before the first solid caster, even behind the receivers. So none may be culled.
void keep_every_depth(View view, uvec2 cell) {
    uint cells = view.size.x / RECEIVER_CELL;
    if (floatBitsToUint(view.pyramid.at[cell_index(cells, 0, cell)]) != NOTHING_MATTERS) {
        for (uint level = 0; cells >> level > 0; level++) {
            view.pyramid.at[cell_index(cells, level, cell >> level)] = 0.0;
        }
    }
}

void main() {
    uint count = item_count(pass.lists, DRAWN_LIST), thread = gl_LocalInvocationIndex;
    if (WORKGROUP_INDEX >= count) {
        return;
    }
    DrawnPage drawn = DrawnPage_Ref(pass.lists.at[DRAWN_LIST].items).at[WORKGROUP_INDEX];
    PageRecord record = pass.tables.records.at[drawn.live];
    uvec2 in_window = page_of(record.key) % WINDOW_PAGES;
    bool draws_base = drawn.windows.y != NONE;
    if (thread == 0) {
        is_tinted = 0;
        pass.tables.counts.at[0].drawn = count;
        enter(drawn.windows.x, in_window, drawn.live);
        if (draws_base) {
            enter(drawn.windows.y & pass.frame.shadows.place_mask, in_window, drawn.base);
        }
    }
    barrier();
    uint box = pass.tables.box_ends.z + thread;
    if (box < pass.tables.box_ends.w && may_see(record, pass.tables.boxes.at[box])) {
        atomicOr(is_tinted, 1);
    }
    barrier();

    View view = pass.tables.views.at[pass.tables.window_views.at[drawn.windows.x].x];
    bool has_pyramid = uint64_t(view.pyramid) != 0;
    uvec4_Mut pool = pass.tables.pool;
    for (uint quad = thread; quad < PAGE_WORDS / 4; quad += THREADS) {
        uvec2 cell = in_window * PAGE_CELLS + uvec2(4 * quad % PAGE_SIDE, 4 * quad / PAGE_SIDE) / RECEIVER_CELL;
        uint index = cell_index(view.size.x / RECEIVER_CELL, 0, cell);
        if (drawn.base != 0) {
            uvec4 still = draws_base ? uvec4(0) : pool.at[first_quad(drawn.base) + quad];
            pool.at[first_quad(drawn.live) + quad] = still;
            if (draws_base) {
                pool.at[first_quad(drawn.base) + quad] = still;
            }
        } else if (!has_pyramid || floatBitsToUint(view.pyramid.at[index]) != NOTHING_MATTERS) {
            pool.at[first_quad(drawn.live) + quad] = uvec4(0);
        }
    }
    if (is_tinted == 0) {
        return;
    }
    for (uint quad = thread; quad < TINT_WORDS / 4; quad += THREADS) {
        pool.at[first_quad(drawn.live) + PAGE_WORDS / 4 + quad] = uvec4(0);
    }
    if (has_pyramid && thread < PAGE_CELLS * PAGE_CELLS) {
        keep_every_depth(view, in_window * PAGE_CELLS + uvec2(thread % PAGE_CELLS, thread / PAGE_CELLS));
    }
    if (thread == 0) {
        pass.tables.records.at[drawn.live].flags = record.flags | PAGE_IS_TINTED;
    }
}
