#version 460
// Chooses and culls clusters, with a thread for each cluster of each surviving run. In a small scene this is the only
// step of culling, and takes every run of every object.

#include "visibility/interface.glsl"
#include "visibility/list_cluster.glsl"

layout(local_size_x = RUN_CLUSTERS * RUNS_PER_WORKGROUP) in;

// It is empty if there is no such run.
Run find_run(uint index) {
    Run run = NO_RUN;
    if (pass.runs_each == 0) {
        if (index < item_count(pass.survivors, RUN_LIST)) {
            run = load_run(RUN_LIST, index);
        }
        return run;
    }
    uint place = index / pass.runs_each, group = min(place / GROUP_OBJECTS, pass.group_count - 1);
    if (place - group * GROUP_OBJECTS < pass.groups.at[group].count) {
        uint slot = pass.group_members.at[place];
        uint view_and_bin = pack_view(pass.first_view + gl_WorkGroupID.z, pass.groups.at[group].bin);
        run = part_of(whole_run(slot, pass.objects.at[slot], view_and_bin), RUN_CLUSTERS, index % pass.runs_each);
    }
    return run;
}

void main() {
    Run run = find_run(WORKGROUP_INDEX * RUNS_PER_WORKGROUP + gl_LocalInvocationIndex / RUN_CLUSTERS);
    list_cluster(run, run.clusters.x + gl_LocalInvocationIndex % RUN_CLUSTERS);
}
