// Hands large triangles to raster_tiles.comp, or, if its list is full, their cluster to raster_spilled.comp.

#include "common/subgroup.glsl"
#include "visibility/edge_functions.glsl"
#include "visibility/interface.glsl"

// A subgroup with more tiles than this for each lane spills without listing any, to stay within Mesa 22's loop limit.
const uint MOST_TILES_FOR_A_LANE = 8000;

void spill(uint cluster_slot) {
    uint_Mut items = uint_Mut(pass.clusters.at[0].items);
    if ((atomicOr(items.at[2 * cluster_slot + 1], ALREADY_SPILLED) & ALREADY_SPILLED) == 0) {
        uint slot = reserve(pass.spilled, 0, 1, 1);
        uint_Mut(pass.spilled.at[0].items).at[slot] = cluster_slot;
    }
}

void list_tiles(bool large, uint id, uint view, Rectangle bounds, uint cluster_slot) {
    if (!any_lane(subgroupBallot(large))) {
        return;
    }
    uvec2 grid = large ? uvec2(bounds.high - first_tile_corner(bounds)) / RASTER_TILE + 1 : uvec2(0);
    uint count = grid.x * grid.y, total = subgroupAdd(count), slot = 0;
    uint capacity = pass.tiles.at[0].capacity, lanes = lane_count();
    if (subgroupElect()) {
        slot = total / lanes > MOST_TILES_FOR_A_LANE ? capacity : reserve(pass.tiles, 0, total, 1);
        if (slot + total > capacity) {
            spill(cluster_slot);
        }
    }
    slot = subgroupBroadcastFirst(slot) + subgroupExclusiveAdd(count);
    uvec2_Mut items = item_pairs(pass.tiles, 0);
    id = ADDS_UP ? triangle_id(cluster_slot, id % CLUSTER_TRIANGLES) : id;
    if (count == 1 && slot < capacity) {
        items.at[slot] = uvec2(id, view);
    }
    for (uvec4 waiting = subgroupBallot(count > 1); any_lane(waiting);) {
        uint lane = subgroupBallotFindLSB(waiting);
        waiting = lanes_except(waiting, lane);
        uvec4 theirs = subgroupShuffle(uvec4(slot, count, grid.x, id), lane);
        for (uint i = gl_SubgroupInvocationID; i < theirs.y && theirs.x + i < capacity; i += lanes) {
            items.at[theirs.x + i] = uvec2(theirs.w, pack_view(view, i % theirs.z | (i / theirs.z) << 8));
        }
    }
}
