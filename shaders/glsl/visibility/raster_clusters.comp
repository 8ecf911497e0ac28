#version 460
// The software rasteriser for small triangles, with a workgroup for each cluster. It projects each vertex once, drops
// the triangles that cover nothing, and lists the large ones for raster_tiles.comp. It then compacts the rest and draws
// them, so that no lane sets up a triangle for nothing.

#include "visibility/interface.glsl"
#include "visibility/spans.glsl"
#include "visibility/projected_cluster.glsl"
#include "visibility/tile_list.glsl"

const uint THREADS = CLUSTER_TRIANGLES;
// Where no triangle in a subgroup has screen bounds of more pixels than this, each lane draws its own.
const int LANE_PIXELS = 32;

layout(local_size_x = THREADS) in;

// The triangles to draw: three vertex slots and the triangle's index, a byte each.
shared uint kept[CLUSTER_TRIANGLES];
shared uint kept_count;

void classify_triangle(View view, PlacedCluster placed, uvec2 item, uint index, uvec3 slots) {
    SnappedTriangle triangle = projected(slots);
    Rectangle bounds = NO_PIXELS;
    uint flags = flags_for(item, known_flags(pass.flags), IS_CASTER);
    if (index < placed.cluster.triangle_count && is_snapped(triangle)) {
        bounds = pixels_to_draw(view, triangle, flags, IS_CASTER);
    } else if (index < placed.cluster.triangle_count) {
        Triangle whole = load_triangle(view, placed, load_corners(placed, slots));
        bounds = pixels_to_draw(view, whole, flags, IS_CASTER);
    }
    bool large = is_large(triangle, bounds), keeps = !large && !is_empty(bounds);
    if ((pass.flags & RASTER_LISTS_TILES) != 0) {
        list_tiles(large, triangle_id(item.x, index), unpack_view(item), bounds, WORKGROUP_INDEX);
    }

    uvec4 keepers = subgroupBallot(keeps);
    uint first = 0;
    if (subgroupElect()) {
        first = atomicAdd(kept_count, subgroupBallotBitCount(keepers));
    }
    first = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(keepers);
    if (keeps) {
        kept[first] = slots.x | slots.y << 8 | slots.z << 16 | index << 24;
    }
}

// One lane draws one triangle. It finds the covered pixels before drawing any, so that lanes take that costly step
// together.
void scan_alone(RasterTarget target, TriangleSetup setup, EdgeFunctions edges, Rectangle r, int pixels) {
    int width = r.high.x - r.low.x + 1;
    ivec3 next_row = edges.b - edges.a * (width - 1), e = edges.c;
    uint covered = 0;
    for (int i = 0, x = 0; i < pixels; i++) {
        covered |= uint((e.x | e.y | e.z) >= 0) << i;
        x = x + 1 < width ? x + 1 : 0;
        e += x == 0 ? next_row : edges.a;
    }
    float inverse_width = 1.0 / float(width);
    for (; covered != 0; covered &= covered - 1) {
        int i = findLSB(covered), y = int((float(i) + 0.5) * inverse_width);
        draw_sample(target, setup, r.low + ivec2(i - y * width, y));
    }
}

void draw_kept(View view, PlacedCluster placed, uvec2 item, uint which, uint count) {
    uint bytes = kept[min(which, count - 1)];
    uvec3 slots = uvec3(bytes, bytes >> 8, bytes >> 16) & 0xff;
    SnappedTriangle triangle = projected(slots);
    Rectangle bounds = screen_bounds(view, triangle);
    EdgeFunctions edges = triangle_edges(triangle, bounds.low);
    uint id = triangle_id(item.x, bytes >> 24);
    TriangleSetup setup = load_setup(view, placed, load_corners(placed, slots), snapped_planes(triangle), id);
    if (which >= count) {
        bounds = NO_PIXELS;
    }
    to_samples(edges, bounds);
    int pixels = (bounds.high.x - bounds.low.x + 1) * (bounds.high.y - bounds.low.y + 1);
    RasterTarget target = load_target(unpack_view(item), view, placed.object);
    if (any_lane(subgroupBallot(pixels > LANE_PIXELS))) {
        scan_spans(target, setup, edges, bounds);
    } else {
        scan_alone(target, setup, edges, bounds, pixels);
    }
}

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.clusters, 0)) {
        return;
    }
    uint thread = gl_LocalInvocationIndex;
    uvec2 item = listed_cluster(pass.clusters, WORKGROUP_INDEX, IS_CASTER);
    View view = with_depth_offset(pass.views.at[unpack_view(item)], pass.depth_offset);
    if (IS_CASTER && (view.casters & CASTERS_UNLISTED) != 0) {
        return;
    }
    PlacedCluster placed = load_cluster(pass.scene, item.x);

    if (thread == 0) {
        kept_count = 0;
    }
    // Asked for now, so that the wait is shared with the vertices'.
    uvec3 slots = load_slots(placed, min(thread, placed.cluster.triangle_count - 1));
    project_vertices(view, placed);
    barrier();
    if (any_lane(subgroupBallot(thread < placed.cluster.triangle_count))) {
        classify_triangle(view, placed, item, thread, slots);
    }
    barrier();
    uint count = kept_count;
    if (any_lane(subgroupBallot(thread < count))) {
        draw_kept(view, placed, item, thread, count);
    }
}
