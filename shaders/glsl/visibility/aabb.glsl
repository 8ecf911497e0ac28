// Projects an AABB into a view, and chooses the rasteriser for a cluster there.

#include "common/geometry.glsl"
#include "visibility/depth_pyramid.glsl"

// In pixels: more than snapping can move a vertex.
const float SNAP_MARGIN = 1.0 / 32.0;
// Lines are often the edges of a surface, and must not sink into it. Their depths are multiplied by this.
const float LINE_DEPTH_BIAS = 1.0005;

// An AABB in an object's own space, with that object's transform.
struct Aabb {
    mat4x3 world_from_local;
    vec3 center;
    vec3 half_extent;
};

// An AABB around some of an object's vertices, padded for any that the view moves.
Aabb object_aabb(View view, Object object, vec3 center, vec3 half_extent) {
    return Aabb(object.world_from_local, center, half_extent + reach_in_view(view, object));
}

// A cluster's AABB, after posing and displacement.
Aabb cluster_aabb(Material_Ref materials, View view, PlacedCluster placed) {
    Object object = placed.object;
    vec3 center = placed.cluster.center, half_extent = placed.cluster.half_extent;
    uint moved_by = object.flags & (OBJECT_POSED | OBJECT_DISPLACED);
    if (moved_by == OBJECT_POSED) {
        vec3_Ref corners = vec3_Ref(posed_aabb_address(object.vertices, placed.index));
        center = 0.5 * (corners.at[1] + corners.at[0]);
        half_extent = 0.5 * (corners.at[1] - corners.at[0]);
    } else if (moved_by == OBJECT_DISPLACED) {
        half_extent += materials.at[object.material].displacement;
    } else if (moved_by != 0) {
        center = object.center;
        half_extent = object.half_extent;
    }
    return object_aabb(view, object, center, half_extent);
}

// An AABB's screen bounds and nearest depth in a view.
struct ProjectedAabb {
    // It is outside the frustum, or beyond the view's range.
    bool outside;
    // Every corner can be snapped. If not, `pixels` is the whole view.
    bool bounded;
    // The pixels whose centres it may cover, which may be none even if it is not outside.
    Rectangle pixels;
    float nearest_depth;
    float furthest_depth;
    float nearest_w;
};

// `margin` is in pixels.
ProjectedAabb project_aabb(View view, Aabb aabb, float margin) {
    mat4x3 m = aabb.world_from_local;
    vec3 middle = relative_from_local(view, m, aabb.center);
    vec3 half_extent = aabb.half_extent * (1.0 + ROUNDING_MARGIN) + abs(aabb.center) * 2.5e-7;
    mat3 axes = mat3(m[0] * half_extent.x, m[1] * half_extent.y, m[2] * half_extent.z);
    vec4 center = clip_from_relative(view, middle);
    mat3x4 clip_axes = mat3x4(view.clip_from_relative) * axes;

    ProjectedAabb projection;
    projection.bounded = true;
    projection.nearest_depth = 0.0;
    projection.furthest_depth = ANY_DEPTH;
    projection.nearest_w = center.w;
    vec2 low = vec2(GUARD_BAND), high = -low;
    // For each plane of the frustum, how far inside it the innermost corner is: the four sides, then near and far.
    vec4 inside_sides = vec4(-1.0);
    vec2 inside_ends = vec2(-1.0);
    for (uint i = 0; i < 8; i++) {
        vec4 corner = center + clip_axes * (vec3(uvec3(i, i >> 1, i >> 2) & 1) * 2.0 - 1.0);
        vec2 reach = view_center(view) * corner.w;
        inside_sides = max(inside_sides, vec4(reach + corner.xy, reach - corner.xy));
        inside_ends = max(inside_ends, vec2(corner.w - view.near_w, corner.z));
        projection.bounded = projection.bounded && can_snap(view, corner * vec4(1.001, 1.001, 1.0, 0.999));
        vec3 projected = corner.xyz / max(corner.w, view.near_w);
        low = min(low, projected.xy);
        high = max(high, projected.xy);
        projection.nearest_depth = max(projection.nearest_depth, projected.z);
        projection.furthest_depth = min(projection.furthest_depth, projected.z);
        projection.nearest_w = min(projection.nearest_w, corner.w);
    }
    vec2 offset = view_center(view) - 0.5;
    projection.pixels = Rectangle(ivec2(0), ivec2(view.size) - 1);
    if (projection.bounded) {
        projection.pixels.low = max(ivec2(ceil(low + offset - margin)), 0);
        projection.pixels.high = min(ivec2(floor(high + offset + margin)), projection.pixels.high);
    } else {
        projection.nearest_depth = ANY_DEPTH;
    }

    vec3 gap = max(abs(middle) - abs(axes[0]) - abs(axes[1]) - abs(axes[2]), 0.0);
    projection.outside = any(lessThan(inside_sides, vec4(0.0))) || any(lessThan(inside_ends, vec2(0.0)))
        || length(gap) > view.range;
    return projection;
}

// Whether a cluster goes to the hardware. That clips what cannot be snapped or leaves the range of depths, which moves
// its edges a little. So where the rasterisers share the work, compute takes all of that, and they meet exactly. In a
// shadow map it always does, and depths are none of the hardware's business.
bool suits_hardware(View view, PlacedCluster placed, uint id, ProjectedAabb projection, float least_edge) {
    if (least_edge < 0.0 || (placed.object.flags & OBJECT_LINES) != 0 || id >= HARDWARE_CLUSTERS) {
        return false;
    }
    mat4x3 m = placed.object.world_from_local;
    float edge = placed.cluster.longest_edge * max(length(m[0]), max(length(m[1]), length(m[2])));
    bool is_large = projection.bounded && edge * view.focal_length >= least_edge * projection.nearest_w;
    bool is_in_range = projection.furthest_depth > 0.0 && projection.nearest_depth < view.nearest_depth;
    return view.casters != 0 ? is_large : least_edge == 0.0 || (is_large && is_in_range);
}
