// A triangle as the hardware draws it: its id, and then its view and a tag, 16 bits each.
//
// An index names one of those and a vertex of its cluster. The tag holds all that a vertex needs to know of its
// triangle, so neighbours with equal tags share their vertices.

#include "common/work_list.glsl"
#include "visibility/screen_bounds.glsl"

// The tag's top bit: the triangle cannot be snapped, so the hardware must clip it. The others are the top bits of its
// slope-scaled depth bias.
const uint TAG_UNSNAPPED = 1u << 15;

uint triangle_tag(View view, Triangle t, bool is_caster) {
    uint tag = is_snapped(t.snapped) ? 0 : TAG_UNSNAPPED;
    if (is_caster) {
        tag |= floatBitsToUint(slope_bias(view, triangle_planes(t, view.size).depth)) >> 16;
    }
    return tag;
}

float tagged_bias(uint tag) {
    return uintBitsToFloat((tag & ~TAG_UNSNAPPED) << 16);
}

uint hardware_index(uint triangle, uint vertex_slot) {
    return triangle * CLUSTER_VERTICES + vertex_slot;
}
