// Asks for the pages under a rectangle of texels. For a light that is drawn in part, it also notes the furthest depth
// that is read in each of their cells.

#include "common/light_masks.glsl"
#include "shadows/levels.glsl"
#include "shadows/page_pass.glsl"

// The least and the most that shading may make of a number, since the two shaders round differently.
const vec2 SLACK = vec2(0.999, 1.001);

uint coarsening;
// True once it is known that this coarsening does not fit.
bool has_overflowed;

void begin_attempt() {
    uint first = pass.attempt == ATTEMPT_FORECAST ? 0 : first_coarsening();
    coarsening = min(first + uint(pass.attempt == ATTEMPT_RETRY) + gl_WorkGroupID.z, COARSENINGS - 1);
    has_overflowed = pass.tables.lengths.at[coarsening] > pass.tables.capacity;
}

void note_new_page(uint light, uint place) {
    // SPIRV-Cross can translate an atomic only through a pointer that has a name.
    uint_Mut lengths = pass.tables.lengths;
    uint index = atomicAdd(lengths.at[coarsening], 1), capacity = pass.tables.capacity;
    if (pass.attempt == ATTEMPT_FORECAST) {
        atomicAdd(lengths.at[FORECAST_LENGTHS + coarsening], 1);
    }
    has_overflowed = index >= capacity;
    if (!has_overflowed) {
        pass.tables.requests.at[coarsening * capacity + index] = place | light << REQUEST_PLACE_BITS;
    } else if (pass.attempt == ATTEMPT_FIRST) {
        pass.lists.at[RETRY_LIST].workgroups.z = COARSENINGS - 2 - coarsening;
        pass.lists.at[SLICE_RETRY_LIST].workgroups.z = COARSENINGS - 2 - coarsening;
    }
}

uint request_page(uint light, uvec2 key) {
    bool is_new;
    uint place = add_key(keys_of(coarsening), pass.frame.shadows.place_mask, key, is_new);
    has_overflowed = place == NONE;
    if (is_new) {
        note_new_page(light, place);
    }
    return place & pass.frame.shadows.place_mask;
}

void request(uint light_index, Light light, uint map, Rectangle texels, float furthest_depth) {
    bool marks_cells = is_drawn_in_part(light) && pass.attempt == ATTEMPT_FIRST;
    uint shift = findMSB(marks_cells ? RECEIVER_CELL : PAGE_SIDE), place = 0;
    uvec2 low = uvec2(texels.low) >> shift, high = uvec2(texels.high) >> shift, at = low, page = uvec2(NONE);
    uint_Mut receivers = pass.tables.receivers;
    uint mark = ~(floatBitsToUint(furthest_depth) & 0x7fffffff);
    while (at.y <= high.y && !has_overflowed) {
        if ((at << shift) / PAGE_SIDE != page) {
            page = (at << shift) / PAGE_SIDE;
            place = request_page(light_index, page_key(map, page));
        }
        uint cell = (place * PAGE_CELLS + at.y % PAGE_CELLS) * PAGE_CELLS + at.x % PAGE_CELLS;
        // Most receivers find a further one there already. A stale load only costs an atomic.
        if (marks_cells && receivers.at[cell] < mark) {
            atomicMax(receivers.at[cell], mark);
        }
        at = at.x < high.x ? at + uvec2(1, 0) : uvec2(low.x, at.y + 1);
    }
}
