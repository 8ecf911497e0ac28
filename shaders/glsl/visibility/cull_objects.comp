#version 460
// Culls objects, with a workgroup for each surviving group and view, and a thread for each object. A survivor's
// clusters, as far as its cut may have them, are listed in runs, or in branches if they are very many. A distant
// object has only one or two, and those are culled here, where they take no further threads.

#include "visibility/interface.glsl"
#include "visibility/list_cluster.glsl"

layout(local_size_x = GROUP_OBJECTS) in;

// The longest range of clusters that one thread looks through.
const uint SHORT_RANGE = 8;

// A bit for each cluster of a short run that is in the cut, or NONE for a longer one.
uint find_cut(Run run, Object object) {
    uint count = run.clusters.y - run.clusters.x, found = 0;
    Tolerance tolerance = tolerance_of(pass.views.at[view_of(run)], object);
    for (uint i = 0; i < count && count <= SHORT_RANGE; i++) {
        found |= uint(is_in_cut(tolerance, object.primitive.at[0], run.clusters.x + i)) << i;
        if (HAS_PAGED_GEOMETRY) {
            request_page_of(pass.views.at[view_of(run)], object, run.clusters.x + i, false);
        }
    }
    return count <= SHORT_RANGE ? found : NONE;
}

void main() {
    bool takes_all = (pass.flags & CULL_SKIPS_GROUPS) != 0;
    if (WORKGROUP_INDEX >= (takes_all ? pass.group_count : item_count(pass.survivors, GROUP_LIST))) {
        return;
    }
    uvec2 item = takes_all
        ? uvec2(WORKGROUP_INDEX, pack_view(pass.first_view + gl_WorkGroupID.z, pass.groups.at[WORKGROUP_INDEX].bin))
        : item_pairs(pass.survivors, GROUP_LIST).at[WORKGROUP_INDEX];
    uint view = unpack_view(item);

    Run run = NO_RUN;
    uint cut = 0;
    if (gl_LocalInvocationIndex < pass.groups.at[item.x].count) {
        uint member = pass.group_members.at[item.x * GROUP_OBJECTS + gl_LocalInvocationIndex];
        Object object = pass.objects.at[member];
        Aabb aabb = object_aabb(pass.views.at[view], object, object.center, object.half_extent);
        if (sought_in(view, member, object) != 0 && survives(view, aabb)) {
            run = whole_run(member, object, item.y);
            cut = find_cut(run, object);
        }
    }
    bool is_distant = bitCount(cut) <= FEW_CLUSTERS;
    cut = is_distant ? cut : 0;
    for (uint i = 0; i < FEW_CLUSTERS && any_lane(subgroupBallot(cut != 0)); i++) {
        list_cluster(run, cut != 0 ? run.clusters.x + uint(findLSB(cut)) : run.clusters.y);
        cut &= cut - 1;
    }
    run = is_distant ? NO_RUN : run;
    if ((pass.flags & CULL_LISTS_BRANCHES) != 0) {
        bool has_branches = part_count(run, RUN_CLUSTERS) > BRANCH_RUNS;
        list_parts(BRANCH_LIST, has_branches ? run : NO_RUN, BRANCH_RUNS * RUN_CLUSTERS, 1);
        run = has_branches ? NO_RUN : run;
    }
    list_parts(RUN_LIST, run, RUN_CLUSTERS, RUNS_PER_WORKGROUP);
}
