#version 460
// Tiled light culling. A workgroup for each screen tile marks the lamps whose range reaches the tile's
// surfaces. Unlike a list, a bit for each light cannot overflow, and keeps the order in which lights are summed.

#include "common/fragments.glsl"
#include "common/light_masks.glsl"
#include "common/subgroup.glsl"
#include "common/tile_aabb.glsl"
#include "lighting/interface.glsl"

const uint THREADS = 64;

layout(local_size_x = THREADS) in;
layout(push_constant, scalar) uniform Push { LightTilesPass pass; };

shared uint nearest_bits, furthest_bits, first_slice, last_slice, shows_first_person, shadowed_count;
shared uint reached[LIGHTS / 32];

// Marks the lights that reach what a lens shows in this tile, between two distances.
void mark_lights(vec2 focal_lengths, vec2 distances) {
    TileAabb tile = tile_aabb(pass.frame, gl_WorkGroupID.xy, LIGHT_TILE, focal_lengths, distances);
    vec4 sides = tile_sides(pass.frame, gl_WorkGroupID.xy, LIGHT_TILE, focal_lengths);
    vec4 scales = 0.999 * inversesqrt(1.0 + sides * sides);
    for (uint i = gl_LocalInvocationIndex; i < pass.frame.lamp_count.at[0]; i += THREADS) {
        Light light = pass.frame.lights.at[pass.frame.sun_count + i];
        vec3 position = pass.frame.view_from_world * (light.position - pass.frame.camera.origin);
        float gap = distance(position, clamp(position, tile.low, tile.high));
        if (pass.frame.orthographic == 0) {
            // The box around a deep tile is far wider than the tile, whose four sides are planes through the eye.
            vec4 outside = vec4(sides.xy * position.z - position.xy, position.xy - sides.zw * position.z) * scales;
            gap = max(gap, max(max(outside.x, outside.y), max(outside.z, outside.w)));
        }
        if (gap * light.inverse_range < 1.0) {
            atomicOr(reached[i / 32], 1u << (i % 32));
            atomicAdd(shadowed_count, uint(light.page_key != 0));
        }
    }
}

void main() {
    View camera = pass.frame.camera;
    uint thread = gl_LocalInvocationIndex;
    uint word_count = light_word_count(pass.frame);
    if (thread == 0) {
        nearest_bits = 0;
        furthest_bits = NONE;
        first_slice = NONE;
        last_slice = 0;
        shows_first_person = 0;
        shadowed_count = 0;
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
        if (is_first_person(uintBitsToFloat(bits))) {
            atomicOr(shows_first_person, 1);
            continue;
        }
        nearest = max(nearest, bits);
        furthest = min(furthest, bits == 0 ? NONE : bits);
    }
    nearest = subgroupMax(nearest);
    furthest = subgroupMin(furthest);
    if (subgroupElect()) {
        atomicMax(nearest_bits, nearest);
        atomicMin(furthest_bits, furthest);
    }
    uint slices = thread < SLICE_WORDS ? slices_of_light_tile(pass.frame, gl_WorkGroupID.xy, thread % SLICE_WORDS) : 0;
    if (slices != 0 && thread < WORLD_SLICES / 32) {
        atomicMin(first_slice, 32 * thread + uint(findLSB(slices)));
        atomicMax(last_slice, 32 * thread + uint(findMSB(slices)));
    } else if (slices != 0) {
        atomicOr(shows_first_person, 1);
    }
    barrier();

    vec2 distances =
        furthest_bits != NONE ? tile_distances(pass.frame, nearest_bits, furthest_bits) : vec2(1e30, -1e30);
    if (first_slice != NONE) {
        distances.x = min(distances.x, slice_distances(pass.frame, first_slice).x);
        distances.y = max(distances.y, slice_distances(pass.frame, last_slice).y);
    }
    if (distances.x <= distances.y) {
        mark_lights(pass.frame.focal_lengths, distances);
    }
    if (shows_first_person != 0) {
        mark_lights(pass.frame.first_person.focal_lengths, vec2(0.0, pass.frame.first_person.far));
    }
    barrier();

    uint first_word = first_light_word(pass.frame, ivec2(corner));
    for (uint word = thread; word < word_count; word += THREADS) {
        pass.masks.at[first_word + word] = reached[word];
    }
    // SPIRV-Cross can translate an atomic only through a pointer that has a name.
    uint_Mut counts = pass.counts;
    if (thread == 0 && shadowed_count > 0) {
        atomicAdd(counts.at[1], shadowed_count);
    }
}
