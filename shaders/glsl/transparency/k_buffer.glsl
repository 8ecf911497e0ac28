// What a pixel keeps while transparent surfaces are sorted.

#include "transparency/interface.glsl"

// After its layers' depths, a pixel has the depths of its nearest surface that hides all behind it, and of its nearest
// glass.
const uint OCCLUDER_SLOT = OIT_LAYERS, GLASS_SLOT = OIT_LAYERS + 1;
// The occluder's sign bit is set, once sorting is over, where light may have been added to the bare background.
const uint LIGHTS_BACKGROUND = 1u << 31;

// A pixel's share of a buffer that has so many words for each.
uint_Mut words_of_pixel(uint_Mut all_pixels, uint index, uint words) {
    return uint_Mut(uint64_t(all_pixels) + uint64_t(index) * (4 * words));
}

// Inserts a value among the OIT_LAYERS largest, which are kept in order. Each atomic keeps the larger value and passes
// the other on, so the result does not depend on timing (Liu et al., "FreePipe", 2010).
void insert_sorted(uint_Mut largest, uint value) {
    for (uint layer = 0; layer < OIT_LAYERS && value != 0; layer++) {
        uint held = atomicMax(largest.at[layer], value);
        // Equal values share a place.
        value = held == value ? 0 : min(held, value);
    }
}

// Whether a surface is unhidden, and on the side of the pixel's nearest glass that is being shaded.
bool is_drawn_now(uint_Mut depths, uint depth, bool is_in_front) {
    uint glass = depths.at[GLASS_SLOT], occluder = depths.at[OCCLUDER_SLOT] & ~LIGHTS_BACKGROUND;
    return depth >= occluder && (glass != 0 && depth >= glass) == is_in_front;
}

// How many of a pixel's kept surfaces are in front of a depth.
uint layer_of(uint_Mut depths, uint depth) {
    uint layer = 0;
    for (uint i = 0; i < OIT_LAYERS; i++) {
        layer += uint(depths.at[i] > depth);
    }
    return layer;
}

// A fading instance shows only its front: in each pixel, its nearest surface that would hide the rest. A pixel keeps
// the keys of its nearest OIT_LAYERS such instances, then the depths of their fronts, and then those triangles' ids.
const uint FRONT_DEPTH = OIT_LAYERS, FRONT_ID = 2 * OIT_LAYERS;

// An instance's place among a pixel's fronts, or NONE.
uint find_front(uint_Mut fronts, uint key) {
    uint found = NONE;
    for (uint place = 0; place < OIT_LAYERS; place++) {
        found = fronts.at[place] == key ? place : found;
    }
    return found;
}
