// From an object's vertices to a view's pixels. It is all `precise`, so that every shader gets the same bits.

#include "common/first_person.glsl"
#include "common/interface.glsl"

const int SUBPIXELS = 1 << SUBPIXEL_BITS;

// A rectangle of pixels. Both corners are inside it.
struct Rectangle {
    ivec2 low;
    ivec2 high;
};

const Rectangle NO_PIXELS = Rectangle(ivec2(0), ivec2(-1));

bool is_empty(Rectangle r) {
    return any(greaterThan(r.low, r.high));
}

vec3 transform_vector(mat4x3 m, vec3 v) {
    precise vec3 result = fma(m[0], v.xxx, fma(m[1], v.yyy, m[2] * v.z));
    return result;
}

// To the world less the view's origin. The origin is subtracted from the translation first, while both are large and
// their difference is exact.
vec3 relative_from_local(View view, mat4x3 world_from_local, vec3 position) {
    precise vec3 result = transform_vector(world_from_local, position) + (world_from_local[3] - view.origin);
    return result;
}

vec4 clip_from_relative(View view, vec3 position) {
    mat4 m = view.clip_from_relative;
    precise vec4 result = fma(m[0], position.xxxx, fma(m[1], position.yyyy, fma(m[2], position.zzzz, m[3])));
    return result;
}

// A material's depth bias. The offset is added to clip Z, so it moves no pixel, and planes stay planes.
View with_depth_offset(View view, float offset) {
    precise float moved = view.clip_from_relative[3].z + offset;
    view.clip_from_relative[3].z = moved;
    return view;
}

vec2 view_center(View view) {
    return vec2(view.size) * 0.5;
}

// Whether a vertex is past the near plane and inside the guard band, where it has a place on the subpixel grid.
bool can_snap(View view, vec4 clip) {
    precise float reach = clip.w * float(GUARD_BAND - 1);
    return clip.w >= view.near_w && max(abs(clip.x), abs(clip.y)) <= reach;
}

// A vertex's position on the subpixel grid, from the view's top left corner.
ivec2 snap(View view, vec4 clip) {
    precise vec2 subpixels = clip.xy * (1.0 / clip.w) * float(SUBPIXELS);
    return ivec2(roundEven(subpixels)) + ivec2(view.size) * (SUBPIXELS / 2);
}

// Whether a camera's clip plane removes this depth at this pixel.
bool is_clipped(View camera, ivec2 pixel, float depth) {
    vec4 plane = camera.clip_plane;
    vec2 place = vec2(pixel) + 0.5 - view_center(camera);
    precise float side = fma(plane.x, place.x, fma(plane.y, place.y, fma(plane.z, depth, plane.w)));
    return side < 0.0;
}

uint pixel_index(View view, ivec2 pixel) {
    return uint(pixel.y) * view.size.x + uint(pixel.x);
}

// One pixel of the visibility buffer: the triangle id, then the bits of its depth.
uvec2 load_visibility(View camera, ivec2 pixel) {
    return uvec2_Ref(camera.target).at[pixel_index(camera, pixel)];
}

// No triangle has id 0. Should an id pass ever miss a pixel that the depth pass wrote, it is left empty.
bool shows_triangle(uvec2 visibility) {
    return visibility.x != 0;
}

uint divide_up(uint n, uint d) {
    return (n + d - 1) / d;
}

uvec2 divide_up(uvec2 n, uint d) {
    return (n + d - 1) / d;
}

// Linear depth: the distance along the camera's axis, by one lens's terms.
float distance_from_depth(vec4 terms, float depth) {
    return (terms.x + terms.y * depth) / (terms.z + terms.w * depth);
}

// The same, by the lens that the depth is of.
float distance_from_depth(FrameConstants_Ptr frame, float depth) {
    vec4 terms = is_first_person(depth) ? frame.first_person.distance_from_depth : frame.distance_from_depth;
    return distance_from_depth(terms, depth);
}
