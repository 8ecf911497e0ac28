// A page is named by two words: its light, face and level; and its place in that level. A level may have millions of
// pages and a picture reads few, so they are found through hash tables with linear probing.

#include "shadows/interface.glsl"

// A table is under half full, so no run of taken places comes near this.
const uint MOST_PROBES = 256;
// In the second word of a window's key: which casters its view draws.
const uint KEY_CASTERS_SHIFT = 24;

uvec2 page_key(uint map, uvec2 page) {
    return uvec2(map, KEY_IS_TAKEN | page.x | page.y << 12);
}

uvec2 page_of(uvec2 key) {
    return uvec2(key.y, key.y >> 12) & 0xfff;
}

uvec2 window_key(uint map, uvec2 window, uint casters) {
    return page_key(map, window) | uvec2(0, casters << KEY_CASTERS_SHIFT);
}

// The side of the views of a level that has this side.
uint window_side(uint level_side) {
    return min(level_side, WINDOW_SIDE);
}

uint first_probe(uvec2 key) {
    uint mixed = key.x * 0x9e3779b1u ^ key.y * 0x85ebca6bu;
    return (mixed ^ mixed >> 15) * 0x2c1b3c6du >> 12;
}

// A key's place in a table of `mask + 1`, or NONE.
uint find_key(uvec2_Mut table, uint mask, uvec2 key) {
    uint place = first_probe(key) & mask;
    uvec2 held = table.at[place];
    for (uint probe = 0; probe < MOST_PROBES && held != key && held.x != 0; probe++) {
        place = place + 1 & mask;
        held = table.at[place];
    }
    return held == key ? place : NONE;
}

// A key's place, or NONE if the table is too full. Of all the threads that add one key, one is told that it is new.
//
// MoltenVK has no 64-bit atomics, so the words are claimed in turn. Whoever loses either goes on to the next place.
uint add_key(uvec2_Mut table, uint mask, uvec2 key, out bool is_new) {
    uint_Mut words = uint_Mut(uint64_t(table));
    uint place = first_probe(key) & mask, found = NONE;
    is_new = false;
    for (uint probe = 0; probe < MOST_PROBES && found == NONE; probe++) {
        // Most threads find their key there already. A stale load only costs the atomics.
        uvec2 held = table.at[place];
        if (held.x == 0) {
            held.x = atomicCompSwap(words.at[2 * place], 0, key.x);
            held.x = held.x == 0 ? key.x : held.x;
        }
        if (held.x == key.x && held.y == 0) {
            held.y = atomicCompSwap(words.at[2 * place + 1], 0, key.y);
            is_new = held.y == 0;
        }
        found = is_new || held == key ? place : NONE;
        place = place + 1 & mask;
    }
    return found;
}
