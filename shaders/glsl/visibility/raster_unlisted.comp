#version 460
// The fallback for a shadow view whose casters did not all fit in the lists. It walks the scene itself, and draws one
// raster bin with a subgroup for each region of the view and each slice of the clusters. That is slower, but it needs
// no memory, so the lists need no room for a worst case that only the device could work out.

#define UNLISTED
#include "common/detail.glsl"
#include "shadows/casters.glsl"
#include "visibility/page_requests.glsl"
#include "visibility/spans.glsl"

const uint REGIONS_ACROSS = WINDOW_SIDE / SPILL_REGION;

layout(local_size_x = 32) in;

uint view_index, lanes;
Rectangle region;

Rectangle within_region(Rectangle r) {
    return Rectangle(max(r.low, region.low), min(r.high, region.high));
}

bool may_cast(View view, Aabb aabb) {
    ProjectedAabb projection = project_aabb(view, aabb, SNAP_MARGIN);
    Rectangle r = within_region(projection.pixels);
    return !projection.outside && !is_empty(r) && !shadows_nothing(view, r, projection.nearest_depth, 2);
}

// Goes through the lanes for which `is_wanted` holds, each as `lane`.
#define FOR_EACH_LANE(is_wanted) \
    for (uvec4 waiting = subgroupBallot(is_wanted), lane = uvec4(0); \
         any_lane(waiting) && (lane.x = subgroupBallotFindLSB(waiting)) != NONE; waiting = lanes_except(waiting, lane.x))

void draw_cluster(View view, Object object, uint cluster) {
    // This adds nothing. With no lane active, lavapipe still loads what is uniform, here from a page that it has not found.
    cluster += HAS_PAGED_GEOMETRY ? gl_SubgroupInvocationID / lanes : 0;
    PlacedCluster placed = load_cluster(object, cluster);
    unlisted_name = cluster_name(object.slot, cluster);
    uint count = placed.cluster.triangle_count, flags = known_flags(pass.flags) | caster_flags(view, object);
    for (uint first = 0; first < count; first += lanes) {
        uint index = min(first + gl_SubgroupInvocationID, count - 1);
        uvec3 corners = load_corners(placed, index);
        Triangle triangle = load_triangle(view, placed, corners);
        Rectangle bounds = within_region(pixels_to_draw(view, triangle, flags, true));
        if (first + gl_SubgroupInvocationID >= count || is_empty(bounds)) {
            bounds = NO_PIXELS;
        }
        if (any_lane(subgroupBallot(!is_empty(bounds)))) {
            Planes planes = triangle_planes(triangle, view.size);
            TriangleSetup setup = load_setup(view, placed, corners, planes, triangle_id(0, index));
            EdgeFunctions edges = triangle_edges(view, triangle, bounds.low);
            to_samples(edges, bounds);
            scan_spans(load_target(view_index, view, placed.object), setup, edges, bounds);
        }
    }
}

void request_page_of(View view, Object object, uint cluster) {
    WantedPage page = wanted_page(view, object, cluster);
    if (page.request != NONE && may_cast(view, page.aabb)) {
        request_page(view, page);
    }
}

void draw_object(View view, Object object) {
    Tolerance tolerance = tolerance_of(view, object);
    Primitive primitive = object.primitive.at[0];
    uvec2 range = cut_range(tolerance, primitive);
    uint own = (gl_WorkGroupID.z + object.slot) % UNLISTED_SLICES;
    for (uint first = range.x + own; first < range.y; first += lanes * UNLISTED_SLICES) {
        uint index = first + gl_SubgroupInvocationID * UNLISTED_SLICES, cluster = min(index, range.y - 1);
        if (is_streamed(view, object)) {
            request_page_of(view, object, cluster);
        }
        bool casts = is_in_cut(tolerance, primitive, cluster)
            && may_cast(view, cluster_aabb(pass.scene.materials, view, load_cluster(object, cluster)));
        FOR_EACH_LANE(casts && index < range.y) {
            draw_cluster(view, object, subgroupShuffle(cluster, lane.x));
        }
    }
}

void draw_group(View view, uint group) {
    uint count = pass.casters.groups.at[group].count;
    for (uint first = 0; first < count; first += lanes) {
        uint slot =
            pass.casters.group_members.at[group * GROUP_OBJECTS + min(first + gl_SubgroupInvocationID, count - 1)];
        Object object = pass.scene.objects.at[slot];
        uint kind = caster_kind(pass.casters, pass.scene.materials, view, slot, object);
        bool is_sought = IS_TINT ? kind != 0 && draws_tints(view) : (kind & view.casters) != 0;
        bool casts = is_sought && may_cast(view, object_aabb(view, object, object.center, object.half_extent));
        FOR_EACH_LANE(casts && first + gl_SubgroupInvocationID < count) {
            draw_object(view, pass.scene.objects.at[subgroupShuffle(slot, lane.x)]);
        }
    }
}

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.unlisted_views, 0) || gl_SubgroupID != 0) {
        return;
    }
    lanes = max(lane_count(), 1);
    view_index = uint_Ref(pass.unlisted_views.at[0].items).at[WORKGROUP_INDEX];
    View view = pass.views.at[view_index];
    uint which = gl_WorkGroupID.z / UNLISTED_SLICES;
    ivec2 corner = ivec2(which % REGIONS_ACROSS, which / REGIONS_ACROSS) * int(SPILL_REGION);
    region = Rectangle(corner, min(corner + int(SPILL_REGION), ivec2(view.size)) - 1);
    uint count = is_empty(region) ? 0 : pass.casters.group_count;
    for (uint first = 0; first < count; first += lanes) {
        uint index = first + gl_SubgroupInvocationID;
        Group group = pass.casters.groups.at[min(index, count - 1)];
        bool is_of_bin = index < count && group.bin == pass.bin && group.count > 0;
        FOR_EACH_LANE(is_of_bin
            && may_cast(view, Aabb(mat4x3(1.0), group.center, group.half_extent + view.bounds_margin))) {
            draw_group(view, first + lane.x);
        }
    }
}
