#version 460
// A workgroup for each tile of the picture marks the point and spot lights that reach what it shows. A bit for each
// light cannot overflow, and keeps the order in which light is summed.

#include "subgroup.glsl"
#include "view.glsl"

const uint THREADS = 64;

layout(local_size_x = THREADS) in;
layout(push_constant, scalar) uniform Push { ShadePass pass; };

shared uint nearest_bits, furthest_bits;
shared uint reached[LIGHTS / 32];

float distance_along_view(uint depth_bits) {
    vec4 k = pass.frame.at[0].distance_from_depth;
    float depth = uintBitsToFloat(depth_bits);
    return (k.x + k.y * depth) / (k.z + k.w * depth);
}

void main() {
    View camera = pass.frame.at[0].camera;
    uint thread = gl_LocalInvocationIndex;
    uint light_count = pass.frame.at[0].local_light_count, word_count = divide_up(light_count, 32);
    if (thread == 0) {
        nearest_bits = 0;
        furthest_bits = NONE;
    }
    for (uint word = thread; word < word_count; word += THREADS) {
        reached[word] = 0;
    }
    barrier();

    uvec2 corner = gl_WorkGroupID.xy * LIGHT_TILE;
    uint nearest = 0, furthest = NONE;
    for (uint i = thread; i < LIGHT_TILE * LIGHT_TILE; i += THREADS) {
        uvec2 pixel = min(corner + uvec2(i % LIGHT_TILE, i / LIGHT_TILE), camera.size - 1);
        uint bits = load_visibility(camera, ivec2(pixel)).y;
        nearest = max(nearest, bits);
        furthest = min(furthest, bits == 0 ? NONE : bits);
    }
    nearest = subgroupMax(nearest);
    furthest = subgroupMin(furthest);
    if (subgroupElect()) {
        atomicMax(nearest_bits, nearest);
        atomicMin(furthest_bits, furthest);
    }
    barrier();

    if (nearest_bits != 0) {
        // A box around the tile's surfaces, in view space, with a pixel to spare for jitter.
        vec2 distances = vec2(distance_along_view(nearest_bits) * 0.999, distance_along_view(furthest_bits) * 1.001);
        vec2 spread = (pass.frame.at[0].orthographic != 0 ? vec2(1.0) : distances) / camera.focal_length;
        vec2 first = vec2(corner) - view_center(camera) - 1.0, last = first + float(LIGHT_TILE + 2);
        vec3 low = vec3(min(first * spread.x, first * spread.y), distances.x);
        vec3 high = vec3(max(last * spread.x, last * spread.y), distances.y);
        for (uint i = thread; i < light_count; i += THREADS) {
            Light light = pass.frame.at[0].lights.at[pass.frame.at[0].sun_count + i];
            vec3 position = pass.frame.at[0].view_from_world * (light.position - camera.origin);
            if (distance(position, clamp(position, low, high)) * light.inverse_range < 1.0) {
                atomicOr(reached[i / 32], 1u << (i % 32));
            }
        }
    }
    barrier();

    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    for (uint word = thread; word < word_count; word += THREADS) {
        pass.frame.at[0].light_masks.at[tile * word_count + word] = reached[word];
    }
}
