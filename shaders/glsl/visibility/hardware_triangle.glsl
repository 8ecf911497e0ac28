// A triangle as the hardware draws it: its id, and then its view and a tag, 16 bits each.
//
// An index names one of those and a vertex of its cluster. The tag holds all that a vertex needs to know of its
// triangle, so neighbours with equal tags share their vertices.

#include "common/work_list.glsl"
#include "visibility/screen_bounds.glsl"

// The triangle cannot be snapped, so the hardware must clip it.
const uint TAG_UNSNAPPED = 1;

uint triangle_tag(Triangle t) {
    return is_snapped(t.snapped) ? 0 : TAG_UNSNAPPED;
}

uint hardware_index(uint triangle, uint vertex_slot) {
    return triangle * CLUSTER_VERTICES + vertex_slot;
}
