#version 460
// Culls groups of nearby objects, with a thread for each group and view.

#include "visibility/cull.glsl"
#include "visibility/interface.glsl"

layout(local_size_x = 64) in;

void main() {
    uint index = WORKGROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    uint view = pass.first_view + gl_WorkGroupID.z;
    if (index >= pass.group_count) {
        return;
    }
    Group group = pass.groups.at[index];
    Aabb aabb = Aabb(mat4x3(1.0), group.center, group.half_extent + pass.views.at[view].bounds_margin);
    if (group.count > 0 && survives(view, aabb)) {
        uint slot = reserve(pass.survivors, GROUP_LIST, 1, 1);
        if (has_room(pass.survivors, GROUP_LIST, slot, view)) {
            item_pairs(pass.survivors, GROUP_LIST).at[slot] = uvec2(index, pack_view(view, group.bin));
        }
    }
}
