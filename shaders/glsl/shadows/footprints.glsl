// What a pixel covers of the world at a depth, and how its shadows are read.

#include "common/shape.glsl"
#include "shadows/levels.glsl"

// Where the point is that a pixel's centre shows at a depth, relative to the camera.
vec3 unprojected(FrameConstants_Ptr frame, ivec2 pixel, float depth) {
    vec2 focal_lengths = is_first_person(depth) ? frame.first_person.focal_lengths : frame.focal_lengths;
    float distance = distance_from_depth(frame, depth);
    vec2 across = (vec2(pixel) + 0.5 - frame.axis_pixel) / focal_lengths * (frame.orthographic != 0 ? 1.0 : distance);
    return vec3(across, distance) * frame.view_from_world;
}

// The width of a pixel at a depth.
float footprint_at(FrameConstants_Ptr frame, float depth) {
    vec2 focal_lengths = is_first_person(depth) ? frame.first_person.focal_lengths : frame.focal_lengths;
    return (frame.orthographic != 0 ? 1.0 : distance_from_depth(frame, depth)) / max(focal_lengths.x, focal_lengths.y);
}

// The longest that a triangle is along any axis, to within a factor of two.
float size_of(Shape shape) {
    return largest_part(max(abs(shape.edges[0]), abs(shape.edges[1])));
}

// One of `ShadowPages::hints`: the way out of a corner, in texels, and how many levels finer the suns are read.
uint pack_hint(vec3 out_of_corner, uint finer_levels) {
    return packSnorm4x8(vec4(out_of_corner / max(length(out_of_corner), CORNER_REACH), 0.0)) | finer_levels << 24;
}

vec3 way_out_of_corner(uint hint) {
    return unpackSnorm4x8(hint).xyz * CORNER_REACH;
}

// A pixel's `Receiver::footprints`. When the pool is short, a grazing sun gives way as a lamp's finest levels do.
vec4 footprints_of(float footprint, vec3 scales, uint hint) {
    float share = min(exp2(float(hint >> 24) / -float(LEVELS_PER_OCTAVE)) * scales.y, 1.0);
    return footprint * vec4(scales, scales.z * share);
}
