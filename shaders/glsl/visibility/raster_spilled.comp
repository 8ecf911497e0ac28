#version 460
// The fallback for a full tile list. It draws the large triangles of the clusters whose tiles did not all fit, with a
// workgroup for each cluster and each region of the view. That is slower, but it needs no list.

#include "visibility/interface.glsl"
#include "visibility/spans.glsl"

layout(local_size_x = CLUSTER_TRIANGLES) in;

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.spilled, 0)) {
        return;
    }
    uvec2 item = listed_cluster(pass.clusters, uint_Ref(pass.spilled.at[0].items).at[WORKGROUP_INDEX], IS_CASTER);
    View view = with_depth_offset(pass.views.at[unpack_view(item)], pass.depth_offset);
    PlacedCluster placed = load_cluster(pass.scene, item.x);
    uint index = min(gl_LocalInvocationIndex, placed.cluster.triangle_count - 1);
    uvec3 corners = load_corners(placed, index);
    Triangle triangle = load_triangle(view, placed, corners);

    uint flags = flags_for(item, known_flags(pass.flags), IS_CASTER);
    Rectangle bounds = pixels_to_draw(view, triangle, flags, IS_CASTER);
    bool large = index == gl_LocalInvocationIndex && is_large(triangle.snapped, bounds);
    uint columns = divide_up(view.size.x, SPILL_REGION);
    ivec2 corner = ivec2(gl_WorkGroupID.z % columns, gl_WorkGroupID.z / columns) * int(SPILL_REGION);
    bounds = Rectangle(max(bounds.low, corner), min(bounds.high, corner + int(SPILL_REGION) - 1));
    if (!large || is_empty(bounds)) {
        bounds = NO_PIXELS;
    }
    if (any_lane(subgroupBallot(!is_empty(bounds)))) {
        Planes planes = triangle_planes(triangle, view.size);
        TriangleSetup setup = load_setup(view, placed, corners, planes, triangle_id(item.x, index));
        RasterTarget target = load_target(unpack_view(item), view, placed.object);
        EdgeFunctions edges = triangle_edges(view, triangle, bounds.low);
        to_samples(edges, bounds);
        scan_spans(target, setup, edges, bounds);
    }
}
