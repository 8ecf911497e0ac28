#version 460
// Sorts each pixel's fragments and keeps those that can be seen, with a workgroup for each tile and a thread for each
// pixel. One walk of its list puts the nearest in order, and nearly always they hide the rest. Where they do not,
// all are copied out and sorted there.

#include "common/subgroup.glsl"
#include "common/work_list.glsl"
#include "transparency/heapsort.glsl"
#include "transparency/nearest.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

shared uint keeps_any;

// What the nearest fragments say of a list.
struct Guess {
    // Whether they are all that can be seen.
    bool is_enough;
    // How many of them are to be offered, and the room that they need.
    uint offered;
    uint kept;
    // The transmittance of all the others.
    float rest;
};

Guess guess(Survey all) {
    // Those that fade are left out by what has been kept before them, which is not known yet.
    if ((all.flags & ALWAYS_KEPT) != 0) {
        return Guess(all.held == all.count, all.held, all.held, 1.0);
    }
    Selection selection = NONE_OFFERED;
    uint offered = 0, kept = 0, density = all.density;
    for (; offered < all.held && !is_saturated(selection); offered++) {
        uint flags = nearest_fragment(offered).flags;
        kept += uint(offer(selection, flags) != NONE);
        density -= density_of(least_cover(flags));
    }
    return Guess(offered == all.count || is_saturated(selection), offered, kept, transmittance_of(density));
}

SortedFragment as_sorted(GatheredFragment fragment) {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    return SortedFragment(fragment.id, fragment.depth, pixel.x | pixel.y << 16, fragment.flags);
}

void copy_and_sort(uint head, uint first, uint count) {
    uint slot = first;
    for (uint link = head; link != 0; slot++) {
        GatheredFragment fragment = load_gathered(pass.store.pool, link);
        store_sorted(pass.layers.pool, slot, as_sorted(fragment));
        link = fragment.next;
    }
    heapsort(first, count);
}

// Leaves those that are worth shading at the start of `room`.
PixelFragments keep(FragmentSlots room, Guess guessed, uint offered) {
    Selection selection = NONE_OFFERED;
    FragmentSlots kept = FragmentSlots(room.first, room.first);
    uint in_front = room.first;
    uint most = min(room.end, room.first + MOST_LAYERS);
    for (uint rank = 0; rank < offered && selection.transmittance > HIDES_ALL && kept.end < most; rank++) {
        SortedFragment fragment = guessed.is_enough ? as_sorted(nearest_fragment(rank))
                                                    : load_sorted(pass.layers.pool, within(room, room.first + rank));
        if ((fragment.flags & FRAGMENT_FADES) != 0 && is_behind_own_front(fragment, kept)) {
            continue;
        }
        fragment.flags = offer(selection, fragment.flags);
        if (fragment.flags != NONE) {
            store_sorted(pass.layers.pool, kept.end++, fragment);
            in_front = in_front == room.first && (fragment.flags & FRAGMENT_GLASS) != 0 ? kept.end : in_front;
        }
    }
    for (uint slot = kept.end; slot < room.end; slot++) {
        pass.layers.pool.at[slot].id = 0;
    }
    for (uint slot = room.first; slot < in_front; slot++) {
        pass.layers.pool.at[within(room, slot)].flags |= FRAGMENT_IN_FRONT;
    }
    atomicOr(keeps_any, kept.end - kept.first);
    float rest = selection.dimming * (guessed.is_enough ? guessed.rest : 1.0);
    return PixelFragments(kept.first, with_dimming(kept.end - kept.first, rest));
}

void main() {
    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, thread = gl_LocalInvocationIndex;
    bool overflows = pass.totals.at[0].overflows != 0;
    // In front of glass, the pool is as it was behind it unless it has been filled again.
    if (pass.layers.side != 0 && !overflows) {
        if (tile == 0 && thread == 0) {
            pass.sorted.at[0].workgroups = pass.sorted_behind.at[0].workgroups;
            pass.sorted.at[0].count = pass.sorted_behind.at[0].count;
        }
        return;
    }
    if (overflows && pass.store.tiles.at[tile].round != pass.layers.round) {
        return;
    }
    uint index = tile * TILE_PIXELS + thread, head = pass.store.heads.at[index];
    if (thread == 0) {
        keeps_any = 0;
    }
    barrier();

    Survey all = survey(head);
    Guess guessed = guess(all);
    uint room = guessed.is_enough ? guessed.kept : all.count, total = subgroupAdd(room), first = 0;
    if (total > 0 && subgroupElect()) {
        first = reserve(pass.sorted, 0, total, FRAGMENT_THREADS);
    }
    first = subgroupBroadcastFirst(first) + subgroupExclusiveAdd(room);
    PixelFragments own = PixelFragments(0, 0);
    if (room > 0) {
        if (!guessed.is_enough) {
            copy_and_sort(head, first, room);
        }
        own = keep(FragmentSlots(first, first + room), guessed, guessed.is_enough ? guessed.offered : room);
    }
    barrier();
    if (overflows) {
        pass.store.heads.at[index] = 0;
    } else if (thread == 0) {
        pass.store.tiles.at[tile].round = keeps_any != 0 ? 0 : NONE;
        pass.store.tiles.at[tile].share = NONE;
    }
    if (overflows || keeps_any != 0) {
        pass.layers.pixels.at[index] = own;
    }
}
