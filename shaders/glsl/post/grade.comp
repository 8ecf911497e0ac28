#version 460
// Colour grading: takes each pixel of the linear colour, or of the tone-mapped picture, through a LUT.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require

#include "common/color.glsl"
#include "common/halves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Entries { vec3 at[]; };

// A LUT: three 1D curves, or a 3D cube. A size of 0 means that there is none.
struct Table {
    vec3 low;
    uint first;
    vec3 high;
    uint size;
};

layout(push_constant, scalar) uniform Push {
    Entries entries;
    Table curves;
    Table cube;
    float strength;
    uint flags;
} pass;
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;
layout(set = 0, binding = 1, rgba8) uniform image2D picture;

const uint ON_PICTURE = 1, TAKES_SRGB = 2;

// The LUT's cell that holds a colour. `color` becomes its position within that cell.
uvec3 find_cell(Table table, inout vec3 color) {
    vec3 place = clamp((color - table.low) / (table.high - table.low), 0.0, 1.0) * float(table.size - 1);
    uvec3 cell = min(uvec3(place), table.size - 2);
    color = place - vec3(cell);
    return cell;
}

vec3 through_curves(vec3 color) {
    uvec3 at = pass.curves.first + find_cell(pass.curves, color);
    for (uint i = 0; i < 3; i++) {
        vec3 below = pass.entries.at[at[i]], above = pass.entries.at[at[i] + 1];
        color[i] = mix(below[i], above[i], color[i]);
    }
    return color;
}

// Tetrahedral interpolation, which keeps greys grey. It walks from the cell's first corner to its last, along the axis
// with the largest fraction first.
vec3 through_cube(vec3 f) {
    uvec3 strides = uvec3(1, pass.cube.size, pass.cube.size * pass.cube.size), cell = find_cell(pass.cube, f) * strides;
    uint at = pass.cube.first + cell.x + cell.y + cell.z;
    uvec3 order = f.x >= f.y ? uvec3(0, 1, 2) : uvec3(1, 0, 2);
    order = f.z > f[order.x] ? order.zxy : f.z > f[order.y] ? order.xzy : order;
    vec3 corner = pass.entries.at[at], color = corner;
    for (uint i = 0; i < 3; i++) {
        at += strides[order[i]];
        vec3 next = pass.entries.at[at];
        color += f[order[i]] * (next - corner);
        corner = next;
    }
    return color;
}

vec3 graded(vec3 linear) {
    bool takes_srgb = (pass.flags & TAKES_SRGB) != 0;
    // An sRGB LUT stops at white, so a brighter colour is scaled down for it, and back up afterwards.
    float scale = takes_srgb ? max(max(linear.r, 1.0), max(linear.g, linear.b)) : 1.0;
    vec3 color = takes_srgb ? srgb_from_linear(linear / scale) : linear;
    color = pass.curves.size > 0 ? through_curves(color) : color;
    color = clamp(pass.cube.size > 0 ? through_cube(color) : color, 0.0, LARGEST_HALF);
    return min(mix(linear, takes_srgb ? linear_from_srgb(color) * scale : color, pass.strength), LARGEST_HALF);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(picture)))) {
        return;
    }
    bool on_picture = (pass.flags & ON_PICTURE) != 0;
    vec4 color = on_picture ? imageLoad(picture, pixel) : imageLoad(color_image, pixel);
    if (color.a <= 0.0) {
        return;
    }
    vec3 result = graded(on_picture ? linear_from_srgb(color.rgb) : color.rgb / color.a);
    if (on_picture) {
        imageStore(picture, pixel, vec4(srgb_from_linear(result), color.a));
    } else {
        imageStore(color_image, pixel, vec4(result * color.a, color.a));
    }
}
