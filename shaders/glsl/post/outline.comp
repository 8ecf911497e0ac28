#version 460
// The outline effect, in two dispatches. The first marks the sides of pixels that lie on an edge, and the second draws
// along the marks with a round pen.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(buffer_reference, buffer_reference_align = 8) buffer Words { uint at[]; };
layout(push_constant) uniform Push {
    // Premultiplied.
    vec4 color;
    vec4 distance_from_depth;
    // For each pixel, the bits RIGHT and BELOW: which of those sides lie on an edge.
    Words marks;
    // The sorted starts and ends of the ranges of object ids that are outlined.
    Words bounds;
    uint bound_count;
    uint flags;
    float width;
    float depth_step;
    float crease_cosine;
} pass;
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;
layout(set = 0, binding = 1, rgba16f) uniform readonly image2D normals;
layout(set = 0, binding = 2, r32ui) uniform readonly uimage2D objects;
layout(set = 0, binding = 3) uniform texture2D depths;

const uint DRAWS = 1, CHOOSES_ALL = 2, PARTS_OBJECTS = 4, FINDS_STEPS = 8;
const uint RIGHT = 1, BELOW = 2;

bool is_chosen(uint object) {
    if ((pass.flags & CHOOSES_ALL) != 0) {
        return object != 0;
    }
    uint low = 0, high = pass.bound_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (pass.bounds.at[middle] <= object) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low % 2 == 1;
}

float depth_at(ivec2 pixel) {
    return texelFetch(depths, clamp(pixel, ivec2(0), imageSize(objects) - 1), 0).x;
}

float distance_at(float depth) {
    vec4 terms = pass.distance_from_depth;
    depth = max(depth, 1e-20);
    return (terms.x + terms.y * depth) / (terms.z + terms.w * depth);
}

// Finds a discontinuity in depth. Depth is linear across a plane, so that is a change which the slopes on either side
// do not account for.
bool is_step(ivec2 pixel, ivec2 along) {
    float here = depth_at(pixel), there = depth_at(pixel + along);
    float before = here - depth_at(pixel - along), after = depth_at(pixel + 2 * along) - there;
    float expected = distance_at(here + clamp(there - here, min(before, after), max(before, after)));
    return abs(expected - distance_at(there)) > pass.depth_step * distance_at(max(here, there));
}

bool is_edge(ivec2 pixel, ivec2 along) {
    if (any(greaterThanEqual(pixel + along, imageSize(objects)))) {
        return false;
    }
    uint here = imageLoad(objects, pixel).x, there = imageLoad(objects, pixel + along).x;
    bvec2 chosen = bvec2(is_chosen(here), is_chosen(there));
    if (!all(chosen)) {
        return any(chosen);
    }
    return ((pass.flags & PARTS_OBJECTS) != 0 && here != there)
        || dot(imageLoad(normals, pixel).xyz, imageLoad(normals, pixel + along).xyz) < pass.crease_cosine
        || ((pass.flags & FINDS_STEPS) != 0 && is_step(pixel, along));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(objects);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    if ((pass.flags & DRAWS) == 0) {
        uint marks = (is_edge(pixel, ivec2(1, 0)) ? RIGHT : 0) | (is_edge(pixel, ivec2(0, 1)) ? BELOW : 0);
        pass.marks.at[pixel.y * size.x + pixel.x] = marks;
        return;
    }
    float reach = 0.5 * pass.width + 0.5, nearest = reach;
    ivec2 low = max(pixel - int(reach + 0.5), 0), high = min(pixel + int(reach), size - 1);
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            uint marks = pass.marks.at[y * size.x + x];
            vec2 offset = vec2(ivec2(x, y) - pixel);
            nearest = (marks & RIGHT) != 0 ? min(nearest, length(offset + vec2(0.5, 0.0))) : nearest;
            nearest = (marks & BELOW) != 0 ? min(nearest, length(offset + vec2(0.0, 0.5))) : nearest;
        }
    }
    if (nearest < reach) {
        vec4 ink = pass.color * min(reach - nearest, 1.0);
        imageStore(color_image, pixel, ink + imageLoad(color_image, pixel) * (1.0 - ink.a));
    }
}
