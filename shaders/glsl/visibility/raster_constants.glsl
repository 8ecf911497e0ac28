// What a raster pipeline is specialised for, in compute and in hardware alike.

#include "visibility/interface.glsl"

layout(constant_id = 0) const uint WRITE = WRITE_SHADOW;
layout(constant_id = 1) const bool MASKED = false;
layout(constant_id = 2) const bool CLIPPED = false;
layout(constant_id = 3) const bool FADES = false;

const bool IS_TINT = WRITE >= WRITE_TINT;
const bool IS_CASTER = WRITE == WRITE_SHADOW || IS_TINT;
// Tints have a sample at every other texel of every other row.
const int SAMPLE_STEP = IS_TINT ? 2 : 1;
// A depth may be drawn twice with no harm. These may not.
const bool ADDS_UP = WRITE == WRITE_FRAGMENTS || IS_TINT;

// A list's `RASTER_` flags, with those that its pipeline settles made constant.
uint known_flags(uint flags) {
    return WRITE == WRITE_FRAGMENTS ? flags : flags & ~RASTER_CULLS_HIDDEN;
}

// The same for an item's view. Only casters have more than one, and a constant one is loaded once for all lanes.
uint known_view(uint view) {
    return IS_CASTER ? view : CAMERA_VIEW;
}
