#version 460
// Writes the hardware's index buffer, with a workgroup for each cluster. It leaves out the triangles that the software
// rasteriser would: those that cover no pixel, face away, or shadow nothing that is seen. Once the camera has its
// depths, it also leaves out those that are hidden.

#include "common/subgroup.glsl"
#include "visibility/hardware_triangle.glsl"
#include "visibility/projected_cluster.glsl"

layout(local_size_x = CLUSTER_TRIANGLES) in;
layout(push_constant, scalar) uniform Push { CullTrianglesPass pass; };
layout(constant_id = 0) const bool IS_CASTER = false;

shared uint kept_count;
// Where the cluster's triangles start in the list, or NONE if they do not fit.
shared uint first_kept;

// Among leaves the pyramid nearly always sees through a gap, so a small triangle is held against each of its pixels.
// One that is in front of them all has failed every alpha test, as most blended leaves do, and has no id to write.
bool is_unseen(View camera, SnappedTriangle t, Rectangle r) {
    const int MOST_PIXELS = 256;
    float furthest = min(t.corners[0].depth, min(t.corners[1].depth, t.corners[2].depth));
    float nearest = nearest_in_hardware(nearest_depth(t), furthest) * (1.0 + ROUNDING_MARGIN);
    furthest = (pass.flags & RASTER_CULLS_UNSEEN) != 0 ? furthest - (nearest - nearest_depth(t)) : 0.0;
    ivec2 size = r.high - r.low + 1;
    if (size.x * size.y > MOST_PIXELS) {
        return is_occluded(camera, r, nearest, 4);
    }
    bool is_missed = true;
    for (int y = r.low.y; y <= r.high.y && is_missed; y++) {
        for (int x = r.low.x; x <= r.high.x; x++) {
            float drawn = uintBitsToFloat(load_visibility(camera, min(ivec2(x, y), r.high)).y);
            is_missed = (nearest < drawn || drawn < furthest) && is_missed;
        }
    }
    return is_missed;
}

// A triangle's tag, or NONE if it is culled.
uint classify(View view, PlacedCluster placed, uvec2 item, uvec3 slots) {
    Triangle triangle = Triangle(mat3x4(0.0), projected(slots));
    if (!is_snapped(triangle.snapped)) {
        triangle = load_triangle(view, placed, load_corners(placed, slots));
    }
    uint sides = flags_for(item, pass.flags & RASTER_DOUBLE_SIDED, IS_CASTER);
    Rectangle bounds = pixels_to_draw(view, triangle, sides, IS_CASTER);
    bool may_be_hidden = !IS_CASTER && (pass.flags & RASTER_CULLS_HIDDEN) != 0 && is_snapped(triangle.snapped);
    bool is_culled = is_empty(bounds) || (may_be_hidden && is_unseen(view, triangle.snapped, bounds));
    return is_culled ? NONE : triangle_tag(triangle);
}

// A cluster is listed whole or not at all, since no transparent triangle may be drawn twice.
uint take_room(uvec2 item, uint count) {
    uint first = atomicAdd(pass.triangles.at[0].count, count);
    if (!IS_CASTER) {
        pass.has_drawn.at[0] = 1;
    }
    if (first + count > pass.triangles.at[0].capacity) {
        item_pairs(pass.unindexed, 0).at[atomicAdd(pass.unindexed.at[0].count, 1)] = item;
        atomicAdd(pass.draws.at[0].unindexed_clusters, 1);
        return NONE;
    }
    atomicMax(pass.draws.at[0].index_count, 3 * (first + count));
    return first;
}

// The lane that starts this one's run of kept triangles with equal tags.
uint first_alike(uint tag, uvec4 keepers) {
    uvec4 before = keepers & gl_SubgroupLtMask;
    uint previous = subgroupShuffle(tag, any_lane(before) ? subgroupBallotFindMSB(before) : 0);
    uvec4 starts = subgroupBallot(tag != NONE && (!any_lane(before) || previous != tag)) & gl_SubgroupLeMask;
    return any_lane(starts) ? subgroupBallotFindMSB(starts) : 0;
}

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.clusters, 0)) {
        return;
    }
    uint thread = gl_LocalInvocationIndex;
    uvec2 item = listed_cluster(pass.clusters, pass.clusters.at[0].capacity - 1 - WORKGROUP_INDEX, IS_CASTER);
    View view = with_depth_offset(pass.views.at[unpack_view(item)], pass.depth_offset);
    if (IS_CASTER && (view.casters & CASTERS_UNLISTED) != 0) {
        return;
    }
    PlacedCluster placed = load_cluster(pass.scene, item.x);
    if (thread == 0) {
        kept_count = 0;
    }
    project_vertices(view, placed);
    barrier();

    uvec3 slots = load_slots(placed, min(thread, placed.cluster.triangle_count - 1));
    uint tag = thread < placed.cluster.triangle_count ? classify(view, placed, item, slots) : NONE;
    uvec4 keepers = subgroupBallot(tag != NONE);
    uint own = 0;
    if (subgroupElect()) {
        own = atomicAdd(kept_count, subgroupBallotBitCount(keepers));
    }
    own = subgroupBroadcastFirst(own) + subgroupBallotExclusiveBitCount(keepers);
    uint alike = subgroupShuffle(own, first_alike(tag, keepers));
    barrier();
    if (thread == 0) {
        first_kept = kept_count > 0 ? take_room(item, kept_count) : NONE;
    }
    barrier();
    if (tag == NONE || first_kept == NONE) {
        return;
    }

    own += first_kept;
    alike += first_kept;
    uint_Mut indices = uint_Mut(pass.triangles.at[0].items);
    uvec2_Mut triangles = uvec2_Mut(uint64_t(indices) + 12ul * pass.triangles.at[0].capacity);
    triangles.at[own] = uvec2(triangle_id(item.x, thread), pack_view(unpack_view(item), tag));
    // A fragment takes its id from its triangle's first vertex, since MoltenVK has no gl_PrimitiveID.
    indices.at[3 * own] = hardware_index((pass.flags & RASTER_NAMES_TRIANGLES) != 0 ? own : alike, slots.x);
    indices.at[3 * own + 1] = hardware_index(alike, slots.y);
    indices.at[3 * own + 2] = hardware_index(alike, slots.z);
}
