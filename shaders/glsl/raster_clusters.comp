#version 460
// A workgroup for each cluster, and a thread for each triangle. A small triangle is drawn by its thread, a middling
// one by its subgroup, and a large one is cut into tiles for raster_tiles.comp.
//
// If the tile list fills, the cluster is listed as spilled. The SPILLED variant then draws its large triangles, with a
// workgroup for every region of the view: slower, but it needs no list.

#include "subgroup.glsl"
#include "scan.glsl"

layout(local_size_x = CLUSTER_TRIANGLES) in;
layout(constant_id = 2) const bool SPILLED = false;

// The most pixels in the bounds of a triangle that a thread draws, and of one that a subgroup draws. On an H100, half
// or twice these is within a few per cent.
const int THREAD_PIXELS = 64;
const int SUBGROUP_PIXELS = 512;
// More than this are spilled unlisted, to stay within Mesa 22's loop limit.
const uint MOST_TILES_FOR_A_LANE = 20000;

const uint ALREADY_SPILLED = 1u << 16;

// Finds the covered pixels before drawing any, so that lanes take the costly step together.
void scan_alone(Target target, Surface surface, Edges edges, Rectangle r) {
    ivec2 size = r.high - r.low + 1;
    int pixels = size.x * size.y;
    ivec3 next_row = edges.b - edges.a * (size.x - 1), e = edges.c;
    float inverse_width = 1.0 / float(size.x);
    for (int first = 0, x = 0; first < pixels; first += 32) {
        uint covered = 0;
        for (int i = 0; i < min(pixels - first, 32); i++) {
            covered |= uint((e.x | e.y | e.z) >= 0) << i;
            x = x + 1 < size.x ? x + 1 : 0;
            e += x == 0 ? next_row : edges.a;
        }
        for (; covered != 0; covered &= covered - 1) {
            int i = first + findLSB(covered), y = int((float(i) + 0.5) * inverse_width);
            draw_sample(target, surface, r.low + ivec2(i - y * size.x, y));
        }
    }
}

void scan_in_turn(bool wanted, Target target, Surface mine, Edges my_edges, Rectangle my_bounds) {
    uint lanes = lane_count();
    for (uvec4 waiting = subgroupBallot(wanted); any_lane(waiting);) {
        uint lane = subgroupBallotFindLSB(waiting);
        waiting = lanes_except(waiting, lane);
#define THEIRS(value) subgroupShuffle(value, lane)
        Surface surface = mine;
        surface.id = THEIRS(mine.id);
        surface.depth = DepthPlane(THEIRS(mine.depth.origin), THEIRS(mine.depth.depth), THEIRS(mine.depth.bounds));
        if (MASKED) {
            MaskPlanes m = mine.mask;
            surface.mask = MaskPlanes(THEIRS(m.inverse_w), THEIRS(m.u), THEIRS(m.v), THEIRS(m.alpha), THEIRS(m.first));
        }
        Edges edges = Edges(THEIRS(my_edges.a), THEIRS(my_edges.b), THEIRS(my_edges.c));
        Rectangle bounds = Rectangle(THEIRS(my_bounds.low), THEIRS(my_bounds.high));
        scan_together(target, surface, edges, bounds, gl_SubgroupInvocationID, lanes);
    }
}

void spill(uint cluster_slot) {
    uint_Mut words = uint_Mut(pass.clusters.at[0].items);
    if ((atomicOr(words.at[2 * cluster_slot + 1], ALREADY_SPILLED) & ALREADY_SPILLED) == 0) {
        uint slot = reserve(pass.spilled, 0, 1, 1);
        uint_Mut(pass.spilled.at[0].items).at[slot] = cluster_slot;
    }
}

// Tiles count from the triangle's own corner, so one that fits a tile is never split.
void list_tiles(bool large, uint id, uint view, Rectangle bounds, uint cluster_slot) {
    uvec2 grid = large ? uvec2(bounds.high - bounds.low) / RASTER_TILE + 1 : uvec2(0);
    uint count = grid.x * grid.y, total = subgroupAdd(count), slot = 0;
    if (total == 0) {
        return;
    }
    uint capacity = pass.tiles.at[0].capacity, lanes = lane_count();
    if (subgroupElect()) {
        slot = total / lanes > MOST_TILES_FOR_A_LANE ? capacity : reserve(pass.tiles, 0, total, 1);
        if (slot + total > capacity) {
            spill(cluster_slot);
        }
    }
    slot = subgroupBroadcastFirst(slot) + subgroupExclusiveAdd(count);
    uvec2_Mut items = item_pairs(pass.tiles, 0);
    if (count == 1 && slot < capacity) {
        items.at[slot] = uvec2(id, view);
    }
    for (uvec4 waiting = subgroupBallot(count > 1); any_lane(waiting);) {
        uint lane = subgroupBallotFindLSB(waiting);
        waiting = lanes_except(waiting, lane);
        uint first = THEIRS(slot), tiles = THEIRS(count), columns = THEIRS(grid.x), their_id = THEIRS(id);
        for (uint i = gl_SubgroupInvocationID; i < tiles && first + i < capacity; i += lanes) {
            items.at[first + i] = uvec2(their_id, pack_view(view, i % columns | (i / columns) << 8));
        }
    }
}

Rectangle within_region(View view, Rectangle r, uint region) {
    uint columns = divide_up(view.size.x, SPILL_REGION);
    ivec2 corner = ivec2(region % columns, region / columns) * int(SPILL_REGION);
    return Rectangle(max(r.low, corner), min(r.high, corner + int(SPILL_REGION) - 1));
}

void main() {
    uint slot = WORKGROUP_INDEX;
    if (slot >= item_count(SPILLED ? pass.spilled : pass.clusters, 0)) {
        return;
    }
    if (SPILLED) {
        slot = uint_Ref(pass.spilled.at[0].items).at[slot];
    }
    uvec2 item = item_pairs(pass.clusters, 0).at[slot];
    View view = pass.views.at[unpack_view(item)];
    PlacedCluster placed = load_cluster(pass.scene, item.x);
    uint index = min(gl_LocalInvocationIndex, placed.cluster.triangle_count - 1);
    uint id = triangle_id(item.x, index);

    uvec3 corners = load_corners(placed, index);
    Triangle triangle = project_triangle(view, clip_from_local(view, placed.instance, load_positions(placed, corners)));
    Rectangle bounds = index == gl_LocalInvocationIndex ? outline(view, triangle) : NOWHERE;
    ivec2 size = bounds.high - bounds.low + 1;
    int pixels = size.x * size.y;
    bool large = !is_empty(bounds)
        && (!all(triangle.snappable) || pixels > SUBGROUP_PIXELS || max(size.x, size.y) > int(SPILL_REGION));

    if (SPILLED) {
        bounds = within_region(view, bounds, gl_WorkGroupID.z);
    } else if (WRITE != WRITE_ID) {
        // The id pass finds the tiles that the depth pass listed.
        list_tiles(large, id, unpack_view(item), bounds, slot);
    }
    bool drawn_here = large == SPILLED && !is_empty(bounds);
    if (!any_lane(subgroupBallot(drawn_here))) {
        return;
    }

    // Only large triangles can be unsnappable. Saying so drops their set-up from the usual variant.
    if (!SPILLED) {
        triangle.snappable = bvec3(true);
    }
    Target target = load_target(view, placed);
    Edges edges = triangle_edges(view, triangle, bounds.low);
    Surface surface = load_surface(view, placed, corners, triangle, id);
    bool alone = !SPILLED && pixels <= THREAD_PIXELS;
    if (drawn_here && alone) {
        scan_alone(target, surface, edges, bounds);
    }
    scan_in_turn(drawn_here && !alone && !misses(edges, bounds.high - bounds.low), target, surface, edges, bounds);
}
