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
    coarsening = min(coarsening_of(pass.attempt) + gl_WorkGroupID.z, COARSENINGS - 1);
    has_overflowed = pass.tables.lengths.at[coarsening] > pass.tables.capacity;
}

void note_new_page(uint light, uint place) {
    // SPIRV-Cross can translate an atomic only through a pointer that has a name.
    uint_Mut lengths = pass.tables.lengths;
    uint index = atomicAdd(lengths.at[coarsening], 1), capacity = pass.tables.capacity;
    has_overflowed = index >= capacity;
    if (!has_overflowed) {
        pass.tables.requests.at[coarsening * capacity + index] = place | light << REQUEST_PLACE_BITS;
    } else if (index == capacity && pass.attempt < SINGLE_ATTEMPTS) {
        uint tries = pass.attempt + 1 < SINGLE_ATTEMPTS ? 1 : COARSENINGS - 1 - coarsening_of(SINGLE_ATTEMPTS);
        pass.lists.at[FIRST_RETRY_LIST + 2 * pass.attempt].workgroups.z = tries;
        pass.lists.at[FIRST_RETRY_LIST + 2 * pass.attempt + 1].workgroups.z = tries;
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
    bool marks_cells = is_drawn_in_part(light) && pass.attempt < SINGLE_ATTEMPTS;
    uint shift = findMSB(marks_cells ? RECEIVER_CELL : PAGE_SIDE), place = 0;
    uvec2 low = uvec2(texels.low) >> shift, high = uvec2(texels.high) >> shift, at = low, page = uvec2(NONE);
    uint_Mut receivers = receivers_of(pass.attempt);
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
