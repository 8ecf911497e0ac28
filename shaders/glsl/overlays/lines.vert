#version 460
// One corner of the quad around a line. The line is clipped here, and not by the hardware, since its quad can only be
// laid out in pixels once both ends are in front of the eye and near enough to the picture to be precise.

#include "common/color.glsl"
#include "common/view.glsl"
#include "overlays/interface.glsl"
#include "overlays/quad.glsl"

layout(push_constant, scalar) uniform Push { LinePass pass; };
// Both ends, in pixels from the picture's top left corner.
layout(location = 0) flat out vec4 ends;
layout(location = 1) flat out vec3 depths_and_radius;
// Linear and premultiplied.
layout(location = 2) flat out vec4 paint;

// In clip space, without jitter.
vec4 from, to;

// Keeps the part of the line where a linear function, given at its two ends, is not negative. False if there is none.
bool clip_to(float at_from, float at_to) {
    if (at_from < 0.0 && at_to >= 0.0) {
        from = mix(to, from, at_to / (at_to - at_from));
    } else if (at_to < 0.0 && at_from >= 0.0) {
        to = mix(from, to, at_from / (at_from - at_to));
    }
    return at_from >= 0.0 || at_to >= 0.0;
}

bool clip_to(vec4 plane) {
    return clip_to(dot(plane, from), dot(plane, to));
}

vec4 project(View camera, vec3 relative) {
    vec4 clip = clip_from_relative(camera, relative);
    return vec4(clip.xy + pass.jitter * clip.w, clip.zw);
}

void main() {
    View camera = pass.frame.camera;
    LineRecord line = pass.lines.at[uint(gl_VertexIndex) / 6];
    float radius = 0.5 * min(line.width, float(4 * IMAGE_SIDE));
    // A pixel is touched if its centre is within half a pixel of the capsule. The rest is for snapping.
    float reach = radius + 0.75;

    vec3 a = line.from - camera.origin, b = line.to - camera.origin;
    from = project(camera, a);
    to = project(camera, b);
    vec2 distances = vec2((pass.frame.view_from_world * a).z, (pass.frame.view_from_world * b).z);
    // An end that is cut at a side must be so far out that its round cap is not seen.
    vec2 sides = view_center(camera) + reach;
    bool is_seen = clip_to(pass.far - distances.x, pass.far - distances.y)
        && clip_to(vec4(0.0, 0.0, -1.0, camera.nearest_depth))
        && clip_to(vec4(1.0, 0.0, 0.0, sides.x)) && clip_to(vec4(-1.0, 0.0, 0.0, sides.x))
        && clip_to(vec4(0.0, 1.0, 0.0, sides.y)) && clip_to(vec4(0.0, -1.0, 0.0, sides.y));

    // Rounding may leave a cut end a little short of the near plane.
    vec3 start = from.xyz / max(from.w, camera.near_w), end = to.xyz / max(to.w, camera.near_w);
    ends = vec4(start.xy, end.xy) + view_center(camera).xyxy;
    depths_and_radius = vec3(start.z, end.z, radius);
    vec4 color = vec4((uvec4(line.color) >> uvec4(0, 8, 16, 24)) & 0xff) / 255.0;
    paint = vec4(linear_from_srgb(color.rgb), 1.0) * color.a;

    vec2 span = end.xy - start.xy, way = dot(span, span) > 1e-12 ? normalize(span) : vec2(1.0, 0.0);
    vec2 corner = quad_corner(uint(gl_VertexIndex));
    vec2 pixels = (corner.x == 0.0 ? start.xy : end.xy) + mat2(way, -way.y, way.x) * (2.0 * corner - 1.0) * reach;
    gl_Position = is_seen ? vec4(pixels / view_center(camera), 0.5, 1.0) : NO_QUAD;
}
