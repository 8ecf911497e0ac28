#version 460
// Culls the runs of large meshes, with a workgroup for each branch and a thread for each run. Most of such a mesh is
// out of a view, or at another level, and would cost sixteen times as much to pass over cluster by cluster.

#include "visibility/interface.glsl"
#include "visibility/runs.glsl"

layout(local_size_x = BRANCH_RUNS) in;

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.survivors, BRANCH_LIST)) {
        return;
    }
    Run branch = load_run(BRANCH_LIST, WORKGROUP_INDEX), run = part_of(branch, RUN_CLUSTERS, gl_LocalInvocationIndex);
    Object object = pass.objects.at[run.object];
    bool has_bounds = (object.flags & OBJECT_HAS_DETAIL) != 0 && is_rigid(object) && run.clusters.x < run.clusters.y;
    RunBounds bounds = object.primitive.at[0].runs.at[has_bounds ? run.clusters.x / RUN_CLUSTERS : 0];
    if (has_bounds) {
        View view = pass.views.at[view_of(run)];
        Aabb aabb = object_aabb(view, object, bounds.center, bounds.half_extent);
        bool may_be_needed = may_be_in_cut(tolerance_of(view, object), bounds, is_streamed(view, object));
        run = may_be_needed && survives(view_of(run), aabb) ? run : NO_RUN;
    }
    list_parts(RUN_LIST, run, RUN_CLUSTERS, RUNS_PER_WORKGROUP);
}
