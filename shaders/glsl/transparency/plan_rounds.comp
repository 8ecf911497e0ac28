#version 460
// If the fragments did not all fit in the pool, gives each tile to the first round that has room for its own. Which one
// that is changes nothing in the picture. There is a workgroup for each tile.

#include "common/fragments.glsl"
#include "transparency/interface.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { PlanRoundsPass pass; };

shared uint tile_count;

// Takes room for a tile, and has that round's passes run.
uint take_room(uint count) {
    uint capacity = pass.store.capacity, taken = NONE;
    for (uint round = 0; round < pass.round_count && taken == NONE && count <= capacity; round++) {
        // The plain load keeps a full round's count from wrapping. A stale one only costs an atomic.
        if (pass.rounds.at[min(round, pass.round_count - 1)].asked <= capacity) {
            taken = atomicAdd(pass.rounds.at[round].asked, count) <= capacity - count ? round : NONE;
        }
    }
    for (uint side = 0; side < pass.sides && taken != NONE; side++) {
        pass.rounds.at[side * pass.round_count + taken].tile_workgroups.z = 1;
    }
    return taken;
}

void main() {
    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (gl_LocalInvocationIndex == 0) {
        tile_count = pass.store.tiles.at[tile].share;
    }
    barrier();
    uint index = tile * TILE_PIXELS + gl_LocalInvocationIndex, stored = 0;
    for (uint link = pass.store.heads.at[index]; link != 0; link = load_gathered(pass.store.pool, link).next) {
        stored++;
    }
    pass.store.heads.at[index] = 0;
    atomicAdd(tile_count, stored);
    barrier();
    if (gl_LocalInvocationIndex != 0) {
        return;
    }

    // Where all the rounds are too small, the fullest tiles keep only some of their triangles.
    uint count = tile_count, kept = count, share = NONE;
    float room = float(pass.round_count) * float(pass.store.capacity) * (float(POOL_FILL_PERCENT) / 100.0);
    float fair_share = room / float(gl_NumWorkGroups.x * gl_NumWorkGroups.y);
    if (float(pack64(pass.totals.at[0].count)) > room && float(count) > fair_share) {
        kept = max(uint(fair_share), 1);
        share = uint(float(kept) / float(count) * 4.0e9);
    }
    uint round = count > 0 ? take_room(kept) : NONE;
    atomicMax(pass.totals.at[0].fullest_tile, count);
    if (count > 0 && (round == NONE || share != NONE)) {
        pass.totals.at[0].is_thinned = 1;
    }
    pass.store.tiles.at[tile].round = round;
    pass.store.tiles.at[tile].share = share;
}
