#version 460
// For the lights that are in motion, notes the furthest point that will be read under each cell of their windows, with
// a workgroup for each tile of the picture.

#include "shadows/reads.glsl"
#include "shadows/window.glsl"

bool is_visited(Light light) {
    return is_drawn_in_part(light);
}

// A thread that finds a further receiver there stops, since whoever left that carries it to the top.
void mark_cell(uint_Mut pyramid, uint cells, uvec2 cell, uint depth) {
    bool is_further = pyramid.at[cell_index(cells, 0, cell)] > depth;
    for (uint level = 0; cells >> level > 0 && is_further; level++) {
        is_further = atomicMin(pyramid.at[cell_index(cells, level, cell >> level)], depth) > depth;
    }
}

void visit(uint light, Read read) {
    const uint WINDOW_CELLS = WINDOW_SIDE / RECEIVER_CELL;
    uvec2 low = uvec2(read.texels.low) / RECEIVER_CELL, size = uvec2(read.texels.high) / RECEIVER_CELL - low + 1;
    uint cells = window_side(read.level_side) / RECEIVER_CELL, first_word = NONE;
    uvec2_Mut keys = pass.tables.window_keys;
    uvec2 cell = low, window = uvec2(NONE);
    for (uint i = 0; i < size.x * size.y; i++) {
        if (cell / WINDOW_CELLS != window) {
            window = cell / WINDOW_CELLS;
            uvec2 key = window_key(read.map, window, CASTERS_STILL | CASTERS_MOVING);
            uint mask = pass.frame.shadows.place_mask, place = find_key(keys, mask, key);
            first_word = place == NONE ? NONE : pass.tables.window_views.at[place & mask].y;
        }
        if (first_word != NONE) {
            uint_Mut pyramid = uint_Mut(uint64_t(pass.tables.pyramids) + 4ul * first_word);
            mark_cell(pyramid, cells, cell % WINDOW_CELLS, floatBitsToUint(read.furthest_depth) & 0x7fffffff);
        }
        cell = cell.x + 1 < low.x + size.x ? cell + uvec2(1, 0) : uvec2(low.x, cell.y + 1);
    }
}

void main() {
    visit_tile(chosen_coarsening());
}
