#version 460
// Counts the ids that each object needs, with a workgroup for each group.

#include "visibility/cull.glsl"

layout(local_size_x = GROUP_OBJECTS) in;

bool is_outside(View view, Aabb aabb) {
    return (pass.flags & CULL_BY_VIEW) != 0 && project_aabb(view, aabb).outside;
}

void main() {
    Group group = pass.groups.at[min(WORKGROUP_INDEX, pass.group_count - 1)];
    if (WORKGROUP_INDEX >= pass.group_count || gl_LocalInvocationIndex >= group.count) {
        return;
    }
    uint slot = pass.group_members.at[WORKGROUP_INDEX * GROUP_OBJECTS + gl_LocalInvocationIndex];
    Object object = pass.objects.at[slot];
    View view = load_view(CAMERA_VIEW);
    Aabb aabb = object_aabb(view, object, object.center, object.half_extent);
    if (sought_in(CAMERA_VIEW, slot, object) != 0 && !is_outside(view, aabb)) {
        uvec2 range = cut_candidates(tolerance_of(view, object), object.primitive.at[0]);
        uint_Mut firsts = pass.ids.firsts;
        firsts.at[slot] = range.y - range.x;
    }
}
