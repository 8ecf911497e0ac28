#version 460
// A workgroup for each tile of each large triangle.

#include "scan.glsl"

layout(local_size_x = 32) in;

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.tiles, 0)) {
        return;
    }
    uvec2 item = item_pairs(pass.tiles, 0).at[WORKGROUP_INDEX];
    View view = pass.views.at[unpack_view(item)];
    PlacedCluster placed = load_cluster(pass.scene, item.x / CLUSTER_TRIANGLES);
    uvec3 corners = load_corners(placed, item.x % CLUSTER_TRIANGLES);
    Triangle triangle = project_triangle(view, clip_from_local(view, placed.instance, load_positions(placed, corners)));

    Rectangle tile = outline(view, triangle);
    tile.low += ivec2(unpack_rest(item) & 0xff, unpack_rest(item) >> 8) * int(RASTER_TILE);
    tile.high = min(tile.high, tile.low + int(RASTER_TILE) - 1);
    Edges edges = triangle_edges(view, triangle, tile.low);
    if (!misses(edges, tile.high - tile.low)) {
        Surface surface = load_surface(view, placed, corners, triangle, item.x);
        scan_together(load_target(view, placed), surface, edges, tile, gl_LocalInvocationIndex, gl_WorkGroupSize.x);
    }
}
