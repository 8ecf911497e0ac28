#version 460
// The vertices of the transparent phase. A draw has an instance for each cluster, and pulls three vertices for each
// triangle, or six for each line or point.

#include "common/geometry.glsl"
#include "transparency/interface.glsl"

layout(push_constant, scalar) uniform Push { OitPass pass; };
layout(location = 0) flat out uint id;
layout(location = 1) out float along;

// Sorting and shading must find the same depths.
invariant gl_Position;

// Three vertices here make a triangle with no area, which is not drawn.
const vec4 UNSEEN = vec4(0.0, 0.0, 0.5, 1.0);
// Lines are often the edges of a surface, and must not sink into it.
const float LINE_DEPTH_BIAS = 1.0005;

// One of the six vertices of a quad, a pixel wide, from `a` to `b`. It is cut at the near plane.
vec4 line_corner(View camera, vec4 a, vec4 b, uint corner) {
    bvec2 is_cut = lessThan(vec2(a.w, b.w), vec2(camera.near_w));
    if (all(is_cut)) {
        return UNSEEN;
    }
    vec2 ends = any(is_cut) ? mix(vec2(0.0, 1.0), vec2((camera.near_w - a.w) / (b.w - a.w)), is_cut) : vec2(0.0, 1.0);
    vec4 from = mix(a, b, ends.x), to = mix(a, b, ends.y);
    vec2 span = to.xy / to.w - from.xy / from.w, way = dot(span, span) > 1e-6 ? normalize(span) : vec2(1.0, 0.0);
    bool is_at_end = corner >= 2 && corner <= 4, is_left = corner >= 1 && corner <= 3;
    along = is_at_end ? ends.y : ends.x;
    vec4 clip = is_at_end ? to : from;
    vec2 outward = (is_at_end ? way : -way) + (is_left ? vec2(-way.y, way.x) : vec2(way.y, -way.x));
    return vec4(clip.xy + 0.5 * outward * clip.w, clip.z * LINE_DEPTH_BIAS, clip.w);
}

vec4 load_clip(View camera, PlacedCluster placed, uint slot) {
    return clip_from_local(camera, placed.object, load_position(camera, placed, load_vertex(placed, slot)));
}

void main() {
    View camera = with_depth_offset(camera_with_lens(pass.frame, pass.is_first_person != 0), pass.depth_offset);
    Object object = pass.frame.scene.objects.at[pass.object];
    uint corners = pass.is_line_or_point != 0 ? 6 : 3, corner = uint(gl_VertexIndex) % corners;
    uint cluster = object.first_cluster + uint(gl_InstanceIndex), index = uint(gl_VertexIndex) / corners;
    PlacedCluster placed = load_cluster(object, cluster);
    id = triangle_id(cluster, index);
    along = 0.0;
    vec4 clip = UNSEEN;
    if (index < placed.cluster.triangle_count) {
        uvec3 slots = load_slots(placed, index);
        if (pass.is_line_or_point != 0) {
            clip = line_corner(camera, load_clip(camera, placed, slots.x), load_clip(camera, placed, slots.y), corner);
        } else {
            clip = load_clip(camera, placed, slots[corner]);
        }
    }
    // The hardware clips depths above 1, so `oit.frag` scales the first-person layer's up again.
    clip.z /= pass.is_first_person != 0 ? FIRST_PERSON_DEPTH : 1.0;
    gl_Position = vec4(clip.xy / view_center(camera), clip.zw);
}
