// The last step of culling, for one cluster. A survivor goes to its raster bin's list, for the software rasteriser or
// for the hardware. A blended cluster goes to two: for its solid texels, and for the rest.

#include "common/geometry.glsl"
#include "visibility/runs.glsl"

// Whether this phase of occlusion culling draws a visible cluster. The second leaves out what the first drew.
bool claim(uint id) {
    uint_Mut drawn = pass.ids.drawn;
    uint bit = 1u << (id % 32);
    if ((pass.flags & CULL_NOTES_DRAWN) != 0) {
        atomicOr(drawn.at[id / 32], bit);
    }
    return (pass.flags & CULL_SKIPS_DRAWN) == 0 || (drawn.at[id / 32] & bit) == 0;
}

// Adds to a 64-bit count with 32-bit atomics.
void count_triangles(bool fixed_function, uint triangles) {
    uint_Mut halves = uint_Mut(uint64_t(pass.triangle_counts));
    uint low = 4 * uint(IS_FOR_SHADOWS) + 2 * uint(fixed_function);
    if (atomicAdd(halves.at[low], triangles) + triangles < triangles) {
        atomicAdd(halves.at[low + 1], 1);
    }
}

// Appends each lane's cluster to one of a pair of lists, unless it has no triangles. There is one atomic for all the
// lanes that share a destination, by the first of them.
void append(uint pair, bool fixed_function, uvec2 item, uint triangles) {
    uint list = triangles > 0 ? 2 * pair + uint(fixed_function) : NONE;
    uint leader = gl_SubgroupInvocationID, all_triangles = 0;
    uvec4 sharers = uvec4(0);
    // No lane branches in the loop, and each turn strikes off a lane whatever the ballot says, so it ends even if the
    // subgroup has come apart.
    for (uvec4 waiting = subgroupBallot(triangles > 0); any_lane(waiting);) {
        uint first = subgroupBallotFindLSB(waiting);
        bool joins = list == subgroupShuffle(list, first);
        uvec4 joined = subgroupBallot(joins);
        uint sum = subgroupAdd(triangles * uint(joins));
        all_triangles = mix(all_triangles, sum, joins);
        leader = mix(leader, first, joins);
        sharers = mix(sharers, joined, bvec4(joins));
        waiting = lanes_except(waiting & ~joined, first);
    }
    // Lavapipe loads from a uniform address even in a branch that is not taken.
    list = triangles > 0 ? list : 0;
    uint count = subgroupBallotBitCount(sharers), slot = 0;
    if (triangles > 0 && gl_SubgroupInvocationID == leader) {
        slot = reserve(pass.cluster_lists, list, count, 1);
        count_triangles(fixed_function, all_triangles);
    }
    slot = subgroupShuffle(slot, leader) + subgroupBallotExclusiveBitCount(sharers);
    if (triangles > 0 && has_room(pass.cluster_lists, list, slot, unpack_view(item))) {
        slot = fixed_function ? pass.cluster_lists.at[list].capacity - 1 - slot : slot;
        item_pairs(pass.cluster_lists, list).at[slot] = item;
    }
}

bool takes_clusters(uint pair) {
    return pass.cluster_lists.at[2 * pair].capacity > 0;
}

// Lists a cluster whose triangles have so many pixels that their facets are worth storing.
void list_if_large(PlacedCluster cluster, uint id, Rectangle pixels) {
    const int LEAST_PIXELS = 256;
    ivec2 size = pixels.high - pixels.low + 1;
    bool is_large = size.x * size.y >= LEAST_PIXELS * int(cluster.cluster.triangle_count);
    if ((pass.flags & CULL_LISTS_LARGE) != 0 && is_large && (cluster.object.flags & OBJECT_LINES) == 0) {
        uint slot = reserve(pass.large_clusters, 0, 1, 1);
        if (slot < FACET_ROWS) {
            uint_Mut(pass.large_clusters.at[0].items).at[slot] = id;
        }
    }
}

// Every lane of the subgroup must call it. One with an index past its run has nothing to list.
void list_cluster(Run run, uint index) {
    uint view_index = view_of(run);
    uint id = IS_FOR_SHADOWS ? 0 : run.id_offset + index, pair = 0, triangles = 0, sought = 0, own_flags = 0;
    uvec2 name = cluster_name(run.object, index);
    bool fixed_function = false, is_drawn = false;

    if (index < run.clusters.y) {
        Object object = pass.objects.at[run.object];
        View view = load_view(view_index);
        sought = sought_in(view_index, run.object, object);
        if (HAS_PAGED_GEOMETRY && sought != 0) {
            request_page_of(view, object, index, true);
        }
        if (sought != 0 && is_in_cut(tolerance_of(view, object), object.primitive.at[0], index)) {
            pair = unpack_rest(uvec2(0, run.view_and_bin));
            bool has_list = takes_clusters(pair) && (sought & 1) != 0;
            PlacedCluster cluster = load_cluster(object, index);
            Aabb aabb = cluster_aabb(pass.materials, view, cluster);
            ProjectedAabb projection = project_aabb(view, aabb);
            if (survives(view, aabb, projection)) {
                triangles = cluster.cluster.triangle_count;
                own_flags = IS_FOR_SHADOWS ? caster_flags(view, object) : 0;
                is_drawn = has_list && (IS_FOR_SHADOWS || claim(id));
                fixed_function = suits_hardware(view, cluster, id, projection, pass.fixed_function_edge);
                list_if_large(cluster, id, projection.pixels);
                if (!IS_FOR_SHADOWS) {
                    uvec2_Mut names = pass.ids.names;
                    names.at[id] = name;
                }
            }
        }
    }
    uvec2 item = (IS_FOR_SHADOWS ? name : uvec2(id, 0)) | uvec2(0, pack_view(view_index, own_flags));
    append(pair, fixed_function, item, is_drawn ? triangles : 0);
    bool has_fragments = pass.first_fragment_list != NONE;
    pair += has_fragments ? pass.first_fragment_list : 0;
    if (has_fragments) {
        bool is_listed = takes_clusters(pair) && (sought & 2) != 0;
        append(pair, fixed_function, item, is_listed ? triangles : 0);
    }
}
