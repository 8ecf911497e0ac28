// What a pixel covers of the world at a depth.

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

// How a pixel's shadows are read out of a corner, as `ShadowPages::corners` holds it.
uint pack_corner(vec3 texels) {
    return packSnorm4x8(vec4(texels / max(length(texels), CORNER_REACH), 0.0));
}

vec3 unpack_corner(uint bits) {
    return unpackSnorm4x8(bits).xyz * CORNER_REACH;
}
