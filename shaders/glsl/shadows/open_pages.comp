#version 460
// Makes a page ready to be drawn, with a workgroup for each. It is entered in its window's table and its pyramid, and
// emptied; or if its base is good, filled from that.

#include "shadows/page_pass.glsl"
#include "shadows/window.glsl"

const uint THREADS = CASTER_BOXES;

layout(local_size_x = THREADS) in;

shared uint sees_tints;
// A bit for each cell of the page that is read.
shared uint read_cells;

// Every thread of the workgroup must call it.
bool may_be_tinted(PageRecord record) {
    uint box = pass.tables.box_ends.z + gl_LocalInvocationIndex, end = pass.tables.box_ends.w;
    if (pass.tables.box_ends.z == end) {
        return false;
    }
    if (gl_LocalInvocationIndex == 0) {
        sees_tints = 0;
    }
    barrier();
    if (box < end && may_see(record, pass.tables.boxes.at[box])) {
        atomicOr(sees_tints, 1);
    }
    barrier();
    return sees_tints != 0;
}

void enter(uint window, uvec2 in_window, uint page) {
    uint_Mut table = uint_Mut(pass.tables.views.at[pass.tables.window_views.at[window]].target);
    uint index = in_window.y * WINDOW_PAGES + in_window.x;
    table.at[WINDOW_FIRST_PAGE_WORD + index] = page * pass.tables.page_words;
    atomicOr(table.at[WINDOW_MASK_WORD + index / 32], 1u << index % 32);
}

// Zero if nothing reads the cell.
uint receiver_mark(uint_Mut receivers, uint place, uvec2 cell) {
    return receivers.at[(place * PAGE_CELLS + cell.y) * PAGE_CELLS + cell.x];
}

void enter_receiver(View view, uvec2 cell, uint depth) {
    uint_Mut pyramid = uint_Mut(uint64_t(view.pyramid));
    uint cells = view.size.x / RECEIVER_CELL;
    for (uint level = 0; cells >> level > 1; level++) {
        atomicMin(pyramid.at[cell_index(cells, level, cell >> level)], depth);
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
    bool is_tinted = may_be_tinted(record);
    if (thread == THREADS - 1) {
        pass.tables.counts.at[0].drawn = count;
        if (is_tinted) {
            pass.tables.records.at[drawn.live].flags = record.flags | PAGE_IS_TINTED;
        }
        enter(drawn.windows.x, in_window, drawn.live);
        if (draws_base) {
            enter(drawn.windows.y & pass.frame.shadows.place_mask, in_window, drawn.base);
        }
    }
    View view = pass.tables.views.at[pass.tables.window_views.at[drawn.windows.x]];
    uint_Mut receivers = receivers_of(pass.tables.counts.at[0].attempt);
    bool has_pyramid = uint64_t(view.pyramid) != 0;
    if (thread == 0) {
        read_cells = has_pyramid ? 0 : NONE;
    }
    barrier();
    if (has_pyramid && thread < PAGE_CELLS * PAGE_CELLS) {
        uvec2 cell = uvec2(thread % PAGE_CELLS, thread / PAGE_CELLS);
        uint mark = receiver_mark(receivers, drawn.place, cell);
        // A tint is the sum of all that lies before the first solid caster, even behind the receivers. So where there
        // may be one, no depth is too far to matter.
        if (mark != 0) {
            enter_receiver(view, in_window * PAGE_CELLS + cell, is_tinted ? 0 : ~mark);
            atomicOr(read_cells, 1u << thread);
        }
    }
    barrier();

    // Read once: after a store, the compiler must take them to have changed.
    uvec4_Mut pool = pass.tables.pool;
    uint live = first_quad(drawn.live), base = first_quad(drawn.base), cells = read_cells;
    if (drawn.base != 0) {
        for (uint quad = thread; quad < PAGE_WORDS / 4; quad += THREADS) {
            uvec4 still = draws_base ? uvec4(0) : pool.at[base + quad];
            pool.at[live + quad] = still;
            if (draws_base) {
                pool.at[base + quad] = still;
            }
        }
    } else {
        for (uint quad = thread; quad < PAGE_WORDS / 4; quad += THREADS) {
            uvec2 cell = uvec2(4 * quad % PAGE_SIDE, 4 * quad / PAGE_SIDE) / RECEIVER_CELL;
            if ((cells >> cell.y * PAGE_CELLS + cell.x & 1) != 0) {
                pool.at[live + quad] = uvec4(0);
            }
        }
    }
    for (uint quad = thread; quad < TINT_WORDS / 4 && is_tinted; quad += THREADS) {
        pool.at[live + PAGE_WORDS / 4 + quad] = uvec4(0);
    }
}
