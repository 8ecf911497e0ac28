#version 460
// The fixed-function path: an instance for each cluster, and three pulled vertices for each triangle. The hardware
// only finds the pixels; their depth and coverage come from the same planes as in compute.

#define VARYING out
#include "common/work_list.glsl"
#include "visibility/interface.glsl"
#include "visibility/raster_fixed_varyings.glsl"
#include "visibility/screen_bounds.glsl"

layout(push_constant, scalar) uniform Push { RasterPass pass; };
layout(constant_id = 0) const uint WRITE = WRITE_SHADOW;
layout(constant_id = 1) const bool MASKED = false;

// The depth pass and the id pass must cover the same pixels.
invariant gl_Position;

// The viewport is the guard band, centred on pixel size / 2. Only the near plane is left for the hardware to clip at.
vec4 hardware_position(View view, Triangle t, uint corner) {
    ivec2 middle = ivec2(view.size / 2);
    vec4 clip = corner == 0 ? t.clip[0] : corner == 1 ? t.clip[1] : t.clip[2];
    vec2 place = can_snap(view, clip)
        ? vec2(snap(view, clip) - middle * SUBPIXELS) / float(SUBPIXELS * GUARD_BAND)
        : vec2(0.0);
    if (is_snapped(t.snapped)) {
        return vec4(place, 0.5, 1.0);
    }
    precise vec2 unsnapped = (clip.xy + (view_center(view) - vec2(middle)) * clip.w) / float(GUARD_BAND);
    return vec4(can_snap(view, clip) ? place * clip.w : unsnapped, view.near_w, clip.w);
}

void main() {
    uvec2 item = item_pairs(pass.clusters, 0).at[pass.clusters.at[0].capacity - 1 - gl_InstanceIndex];
    PlacedCluster placed = load_cluster(pass.scene, item.x);
    uint index = uint(gl_VertexIndex) / 3;
    gl_Position = vec4(0.0, 0.0, 0.5, 1.0);
    if (index >= placed.cluster.triangle_count) {
        return;
    }
    View view = with_depth_offset(pass.views.at[unpack_view(item)], pass.depth_offset);
    uvec3 corners = load_corners(placed, index);
    Triangle triangle = load_triangle(view, placed, corners);
    if (is_empty(pixels_to_draw(view, triangle, pass.double_sided != 0, WRITE == WRITE_SHADOW))) {
        return;
    }
    gl_Position = hardware_position(view, triangle, uint(gl_VertexIndex) % 3);

    Planes planes = triangle_planes(view, triangle);
    uint view_and_width = pack_view(unpack_view(item), view.size.x);
    target_view_and_id = uvec4(unpack32(view.target), view_and_width, triangle_id(item.x, index));
    depth_and_nearest = vec4(planes.depth.depth, view.nearest_depth);
    origin_and_bounds = vec4(planes.depth.origin, planes.depth.bounds);
    if (MASKED) {
        Mask mask = pass.scene.materials.at[placed.object.material].mask;
        MaskPlanes m = mask_planes(pass.scene, placed, corners, planes);
        mask_settings = vec4(mask.size * view.mip_scale, mask.cutoff, mask.last_level);
        mask_slots = mask.slots;
        mask_inverse_w = m.inverse_w;
        mask_u = vec4(m.u, m.first.x);
        mask_v = vec4(m.v, m.first.y);
        mask_alpha = vec4(m.alpha, m.first.z);
    }
}
