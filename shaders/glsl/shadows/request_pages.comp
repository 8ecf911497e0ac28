#version 460
// Asks for every page that shading may read, with a workgroup for each tile of the picture. If they are more than the
// pool has, it is run again with a Z for each coarsening, so that the least which fits can be taken.

#include "shadows/reads.glsl"

uint coarsening;
bool has_overflowed;

bool is_visited(Light light) {
    return true;
}

void request(uint light, uvec2 key) {
    bool is_new;
    uint place = add_key(keys_of(coarsening), pass.frame.shadows.place_mask, key, is_new);
    has_overflowed = place == NONE;
    if (is_new) {
        // SPIRV-Cross can translate an atomic only through a pointer that has a name.
        uint_Mut lengths = pass.tables.lengths;
        uint index = atomicAdd(lengths.at[coarsening], 1), capacity = pass.tables.capacity;
        has_overflowed = index >= capacity;
        if (!has_overflowed) {
            pass.tables.requests.at[coarsening * capacity + index] = place | light << REQUEST_PLACE_BITS;
        } else if (coarsening == 0) {
            pass.lists.at[RETRY_LIST].workgroups.z = COARSENINGS - 2;
        }
    }
}

void visit(uint light, Read read) {
    uvec2 low = uvec2(read.texels.low) / PAGE_SIDE, size = uvec2(read.texels.high) / PAGE_SIDE - low + 1;
    uvec2 page = low;
    for (uint i = 0; i < size.x * size.y && !has_overflowed; i++) {
        request(light, page_key(read.map, page));
        page = page.x + 1 < low.x + size.x ? page + uvec2(1, 0) : uvec2(low.x, page.y + 1);
    }
}

void main() {
    coarsening = pass.first_coarsening + gl_WorkGroupID.z;
    has_overflowed = pass.tables.lengths.at[coarsening] > pass.tables.capacity;
    visit_tile(coarsening);
}
