#version 460
// Lays the still casters under the movers, with a workgroup for each page whose base was drawn in this frame too.

#include "shadows/page_pass.glsl"

layout(local_size_x = 256) in;

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.lists, MERGED_LIST)) {
        return;
    }
    uvec2 pages = item_pairs(pass.lists, MERGED_LIST).at[WORKGROUP_INDEX];
    uvec4_Mut pool = pass.tables.pool;
    for (uint quad = gl_LocalInvocationIndex; quad < PAGE_WORDS / 4; quad += gl_WorkGroupSize.x) {
        uint live = first_quad(pages.x) + quad;
        pool.at[live] = max(pool.at[live], pool.at[first_quad(pages.y) + quad]);
    }
}
