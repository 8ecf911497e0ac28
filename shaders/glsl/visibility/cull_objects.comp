#version 460
// Culls objects, with a workgroup for each surviving group and view, and a thread for each object. A survivor's
// clusters are listed in runs of RUN_CLUSTERS.

#include "common/subgroup.glsl"
#include "visibility/cull.glsl"
#include "visibility/interface.glsl"

layout(local_size_x = GROUP_OBJECTS) in;

void main() {
    bool takes_all = (pass.flags & CULL_SKIPS_GROUPS) != 0;
    if (WORKGROUP_INDEX >= (takes_all ? pass.group_count : item_count(pass.survivors, GROUP_LIST))) {
        return;
    }
    uvec2 item = takes_all
        ? uvec2(WORKGROUP_INDEX, pack_view(pass.first_view + gl_WorkGroupID.z, pass.groups.at[WORKGROUP_INDEX].bin))
        : item_pairs(pass.survivors, GROUP_LIST).at[WORKGROUP_INDEX];
    uint view = unpack_view(item);

    uint first_cluster = 0, runs = 0;
    if (gl_LocalInvocationIndex < pass.groups.at[item.x].count) {
        uint member = pass.group_members.at[item.x * GROUP_OBJECTS + gl_LocalInvocationIndex];
        Object object = pass.objects.at[member];
        Aabb aabb = object_aabb(pass.views.at[view], object, object.center, object.half_extent);
        if (sought_in(view, member, object) != 0 && survives(view, aabb)) {
            first_cluster = object.first_cluster;
            runs = divide_up(object.cluster_count, RUN_CLUSTERS);
        }
    }

    uint total = subgroupAdd(runs), slot = 0;
    if (total > 0 && subgroupElect()) {
        slot = reserve(pass.survivors, RUN_LIST, total, RUNS_PER_WORKGROUP);
    }
    slot = subgroupBroadcastFirst(slot) + subgroupExclusiveAdd(runs);
    uvec2_Mut items = item_pairs(pass.survivors, RUN_LIST);
    for (uint run = 0; run < runs && has_room(pass.survivors, RUN_LIST, slot + run, view); run++) {
        items.at[slot + run] = uvec2(first_cluster + run * RUN_CLUSTERS, item.y);
    }
}
