// Where a box lands in a view, and which rasteriser a cluster there goes to.

#include "common/geometry.glsl"
#include "visibility/depth_pyramid.glsl"

// In pixels: more than snapping can move a vertex.
const float SNAP_MARGIN = 1.0 / 32.0;

struct Box {
    mat4x3 world_from_local;
    vec3 center;
    vec3 half_extent;
};

// A box around some of an object's vertices, wherever a view moves them.
Box box_in(View view, Object object, vec3 center, vec3 half_extent) {
    return Box(object.world_from_local, center, half_extent + (view.wobbles != 0 ? object.wobble.x : 0.0));
}

// `index` is the cluster's among all that are placed.
Box cluster_box(SceneTables scene, View view, PlacedCluster placed, uint index) {
    Object owner = placed.object;
    vec3 center = placed.cluster.center, half_extent = placed.cluster.half_extent;
    uint moved_by = owner.flags & (OBJECT_POSED | OBJECT_DISPLACED);
    if (moved_by == OBJECT_POSED) {
        vec3_Ref corners = vec3_Ref(posed_box_address(owner.vertices, index - owner.first_cluster));
        center = 0.5 * (corners.at[1] + corners.at[0]);
        half_extent = 0.5 * (corners.at[1] - corners.at[0]);
    } else if (moved_by == OBJECT_DISPLACED) {
        half_extent += scene.materials.at[owner.material].displacement;
    } else if (moved_by != 0) {
        center = owner.center;
        half_extent = owner.half_extent;
    }
    return box_in(view, owner, center, half_extent);
}

// Where a box lands in a view.
struct Footprint {
    bool outside;
    // Whether every corner can be snapped.
    bool bounded;
    // The pixels whose centres it may cover, which may be none even if it is not outside.
    Rectangle pixels;
    float nearest_depth;
    float nearest_w;
};

Footprint project_box(View view, Box box) {
    mat4x3 m = box.world_from_local;
    vec3 middle = relative_from_local(view, m, box.center);
    vec3 half_extent = box.half_extent * (1.0 + ROUNDING_MARGIN) + abs(box.center) * 2.5e-7;
    mat3 axes = mat3(m[0] * half_extent.x, m[1] * half_extent.y, m[2] * half_extent.z);
    vec4 center = clip_from_relative(view, middle);
    mat3x4 clip_axes = mat3x4(view.clip_from_relative) * axes;

    Footprint footprint;
    footprint.bounded = true;
    footprint.nearest_depth = 0.0;
    footprint.nearest_w = center.w;
    vec2 low = vec2(GUARD_BAND), high = -low;
    // The most that any corner is inside each side, and inside the near and far planes.
    vec4 inside_sides = vec4(-1.0);
    vec2 inside_ends = vec2(-1.0);
    for (uint i = 0; i < 8; i++) {
        vec4 corner = center + clip_axes * (vec3(uvec3(i, i >> 1, i >> 2) & 1) * 2.0 - 1.0);
        vec2 reach = view_center(view) * corner.w;
        inside_sides = max(inside_sides, vec4(reach + corner.xy, reach - corner.xy));
        inside_ends = max(inside_ends, vec2(corner.w - view.near_w, corner.z));
        footprint.bounded = footprint.bounded && can_snap(view, corner * vec4(1.001, 1.001, 1.0, 0.999));
        vec3 projected = corner.xyz / max(corner.w, view.near_w);
        low = min(low, projected.xy);
        high = max(high, projected.xy);
        footprint.nearest_depth = max(footprint.nearest_depth, projected.z);
        footprint.nearest_w = min(footprint.nearest_w, corner.w);
    }
    vec2 offset = view_center(view) - 0.5;
    footprint.pixels = Rectangle(ivec2(0), ivec2(view.size) - 1);
    if (footprint.bounded) {
        footprint.pixels.low = max(ivec2(ceil(low + offset - SNAP_MARGIN)), 0);
        footprint.pixels.high = min(ivec2(floor(high + offset + SNAP_MARGIN)), footprint.pixels.high);
    } else {
        footprint.nearest_depth = ANY_DEPTH;
    }

    vec3 gap = max(abs(middle) - abs(axes[0]) - abs(axes[1]) - abs(axes[2]), 0.0);
    footprint.outside = any(lessThan(inside_sides, vec4(0.0))) || any(lessThan(inside_ends, vec2(0.0)))
        || length(gap) > view.range;
    return footprint;
}

// The hardware would clip what cannot be snapped, which moves its edges a little. Where the rasterisers share the work,
// compute takes all of that, so that they meet exactly.
bool suits_fixed_function(View view, Object object, Cluster cluster, Footprint footprint, float least_edge) {
    if (least_edge <= 0.0) {
        return least_edge == 0.0;
    }
    mat4x3 m = object.world_from_local;
    float edge = cluster.longest_edge * max(length(m[0]), max(length(m[1]), length(m[2])));
    return footprint.bounded && edge * view.focal_length >= least_edge * footprint.nearest_w;
}
