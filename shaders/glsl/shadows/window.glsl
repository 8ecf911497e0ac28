// A window as it is drawn: the table that leads from its texels to the pool, and which of them anything reads.
//
// For a light that is in motion, that is a pyramid of the furthest receiver under each cell. No caster behind it can
// matter (Bittner et al., "Shadow Caster Culling for Efficient Shadow Mapping", 2011). Otherwise it is whole pages.

#include "shadows/interface.glsl"
#include "visibility/depth_pyramid.glsl"

// The words of a window's table, after the pool's address.
const uint WINDOW_MASK_WORD = 2;
const uint WINDOW_FIRST_PAGE_WORD = 4;

uint64_t window_pool(uint64_t table) {
    return uint64_t_Ref(table).at[0];
}

// The first word in the pool of the page that has a texel, or zero if that page is not drawn.
uint window_page(uint64_t table, ivec2 texel) {
    uvec2 page = uvec2(texel) / PAGE_SIDE;
    return uint_Ref(table).at[WINDOW_FIRST_PAGE_WORD + page.y * WINDOW_PAGES + page.x];
}

uint depth_word(ivec2 texel) {
    return uint(texel.y) % PAGE_SIDE * PAGE_SIDE + uint(texel.x) % PAGE_SIDE;
}

// A tint is the nearest depth of all that tints there, and then their optical depths together, in 10 bits a channel.
uint tint_word(ivec2 texel) {
    return PAGE_WORDS + uint(texel.y) % PAGE_SIDE / 2 * PAGE_SIDE + (uint(texel.x) % PAGE_SIDE & ~1u);
}

// The steps of an optical depth of 1. The most that a channel holds lets by less than a step of 8 bits.
const float OPTICAL_STEPS = 128.0;

uvec3 unpack_optical_depth(uint bits) {
    return uvec3(bits, bits >> 10, bits >> 20) & 0x3ff;
}

// In a pyramid whose first level is `cells` across. Each level follows the last, down to one of 2×2.
uint cell_index(uint cells, uint level, uvec2 cell) {
    uint across = cells >> level;
    return (cells * cells - across * across) / 3 * 4 + cell.y * across + cell.x;
}

uint pyramid_words(uint cells) {
    return (cells * cells / 3 + 1) * 4 + 3 & ~3u;
}

bool is_behind_receivers(View view, Rectangle r, float nearest_depth, uint span) {
    uvec2 low = uvec2(r.low) / RECEIVER_CELL, high = uvec2(r.high) / RECEIVER_CELL;
    uint level = level_of_span(low, high, span), cells = view.size.x / RECEIVER_CELL;
    float furthest = uintBitsToFloat(NOTHING_MATTERS);
    for (uint i = 0; i < span * span; i++) {
        uvec2 cell = min((low >> level) + uvec2(i % span, i / span), high >> level);
        furthest = min(furthest, view.pyramid.at[cell_index(cells, level, cell)]);
    }
    return nearest_depth * (1.0 + ROUNDING_MARGIN) < furthest;
}

bool misses_pages(View view, Rectangle r) {
    uvec2 low = uvec2(r.low) / PAGE_SIDE, high = uvec2(r.high) / PAGE_SIDE;
    uint64_t columns = uint64_t((2u << high.x) - (1u << low.x)) * 0x0101010101010101ul;
    uint64_t rows = (~0ul >> 56 - 8 * high.y) & (~0ul << 8 * low.y);
    return (uint64_t_Ref(view.target).at[WINDOW_MASK_WORD / 2] & columns & rows) == 0;
}

// Whether a caster in a rectangle, and no nearer than this, would darken nothing that is read. The test of receivers
// reads `span` cells each way, two or four.
bool shadows_nothing(View view, Rectangle r, float nearest_depth, uint span) {
    return uint64_t(view.pyramid) != 0 ? is_behind_receivers(view, r, nearest_depth, span) : misses_pages(view, r);
}
