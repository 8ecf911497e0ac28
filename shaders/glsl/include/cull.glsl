// The test that groups, instances and clusters all go through: a box against a view.

#include "work_list.glsl"

layout(push_constant, scalar) uniform Push { CullPass pass; };

const uint CAMERA_VIEW = 0;
const uint GROUP_LIST = 0;
const uint RUN_LIST = 1;

// In pixels: more than snapping can move a vertex.
const float SNAP_MARGIN = 1.0 / 32.0;
// Relative: more than rounding can move a corner or a depth.
const float ROUNDING_MARGIN = 1e-5;

struct Box {
    mat4x3 world_from_local;
    vec3 center;
    vec3 half_extent;
};

// Where a box lands in a view.
struct Footprint {
    bool outside;
    // Whether every corner can be snapped. If not, the fields below mean nothing.
    bool bounded;
    // The pixels whose centres it may cover, inclusive.
    ivec2 low;
    ivec2 high;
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
    footprint.low = max(ivec2(ceil(max(low, -float(GUARD_BAND)) + offset - SNAP_MARGIN)), 0);
    footprint.high = min(ivec2(floor(min(high, float(GUARD_BAND)) + offset + SNAP_MARGIN)), ivec2(view.size) - 1);

    vec3 gap = max(abs(middle) - abs(axes[0]) - abs(axes[1]) - abs(axes[2]), 0.0);
    footprint.outside = any(lessThan(inside_sides, vec4(0.0))) || any(lessThan(inside_ends, vec2(0.0)))
        || length(gap) > view.range || (footprint.bounded && any(greaterThan(footprint.low, footprint.high)));
    return footprint;
}

// Whether the depth pyramid is nearer than the box everywhere under it.
bool is_occluded(View view, Footprint footprint) {
    if (!footprint.bounded || footprint.outside) {
        return false;
    }
    // The finest level at which the box spans at most four texels each way.
    uvec2 low = uvec2(footprint.low) / PYRAMID_TEXEL, high = uvec2(footprint.high) / PYRAMID_TEXEL;
    uint level = uint(max(findMSB(max(high.x - low.x, high.y - low.y)) - 1, 0));
    level += uint(any(greaterThan((high >> level) - (low >> level), uvec2(3))));
    if (level >= PYRAMID_LEVELS) {
        return false;
    }
    low >>= level;
    high >>= level;
    uint start = pass.pyramid.at[0].level_starts[level];
    uint width = divide_up(view.size.x, PYRAMID_TEXEL << level);
    float_Mut depths = pass.pyramid.at[0].depths;
    float furthest = view.nearest_depth;
    for (uint i = 0; i < 16; i++) {
        uvec2 texel = min(low + uvec2(i % 4, i / 4), high);
        furthest = min(furthest, depths.at[start + texel.y * width + texel.x]);
    }
    return footprint.nearest_depth * (1.0 + ROUNDING_MARGIN) < furthest;
}

bool survives(uint view_index, Box box, Footprint footprint) {
    if ((pass.flags & CULL_BY_VIEW) != 0 && footprint.outside) {
        return false;
    }
    if ((pass.flags & CULL_BY_OCCLUSION) == 0 || view_index != CAMERA_VIEW) {
        return true;
    }
    // In the first phase this is the last frame's camera. That is only a guess, and the second phase corrects it.
    View seen_from = pass.views.at[pass.pyramid_view];
    return !is_occluded(seen_from, project_box(seen_from, box));
}

bool survives(uint view_index, Box box) {
    return survives(view_index, box, project_box(pass.views.at[view_index], box));
}
