// Finds every rectangle of texels that shading may read for a tile of the picture. It repeats shading's choices of
// light, face and level for whole patches, and errs towards more. The including shader defines the first two functions.

#include "common/light_masks.glsl"
#include "shadows/levels.glsl"
#include "shadows/patches.glsl"

// What one patch may read of one level of a map.
struct Read {
    // The first word of its pages' keys.
    uint map;
    uint level_side;
    Rectangle texels;
    float furthest_depth;
    // In texels, the widest penumbra that it may have.
    float penumbra;
};

bool is_visited(Light light);
void visit(uint light, Read read);

// The two shaders may round differently.
const vec2 SLACK = vec2(0.998, 1.002);
// The lights that are looked at together.
const uint LIGHT_CHUNK = 4 * PATCH_THREADS;

shared uint chunk_lights[LIGHT_CHUNK];
shared uint chunk_count;

vec3 half_extent(mat3 half_axes) {
    return abs(half_axes[0]) + abs(half_axes[1]) + abs(half_axes[2]);
}

// In texels: how far the biases may move a point aside, and how much further from the light.
vec2 bias_reach(Light light) {
    float aside = abs(light.normal_bias) * LARGEST_BIAS_UNIT + CORNER_REACH;
    return vec2(aside, aside + max(-light.depth_bias, 0.0) * LARGEST_BIAS_UNIT);
}

Rectangle texels_around(vec2 center, vec2 reach, float penumbra, uint side) {
    reach += FILTER_REACH + min(penumbra, SOFT_REACH);
    // Shading keeps its taps inside the level in the same way.
    vec2 last = vec2(side - 1), inset = vec2(2.0 * (FILTER_REACH + min(penumbra, SOFT_REACH)));
    return Rectangle(
        ivec2(max(min(center - reach, last - inset), 0.0)), ivec2(min(max(center + reach, inset), last)));
}

Read sun_read(Light sun, Patch it, uint level) {
    SunLevel grid = pass.frame.shadows.sun_levels.at[sun.first_level + level];
    mat3 axes = sun_axes(sun);
    vec3 center = it.center * axes * grid.texels_per_unit + grid.eye;
    vec3 reach = (half_extent(transpose(axes) * it.half_axes) + it.slack) * grid.texels_per_unit + bias_reach(sun).xxy;
    float penumbra = 0.0;
    if (sun.radius > 0.0) {
        float clear = distance_out(pass.frame, it.center, -sun.direction, length(half_extent(it.half_axes)) + it.slack);
        penumbra = sun.radius * clear * grid.texels_per_unit * SLACK.y;
    }
    const uint SIDE = 2 * SUN_ANCHOR_TEXELS;
    Rectangle texels = texels_around(center.xy, reach.xy, penumbra, SIDE);
    return Read(sun.page_key | grid.key, SIDE, texels, max(center.z - reach.z - 0.25, 0.0), penumbra);
}

// The patch is relative to the lamp. Its points that are in this face have a W between `ws`.
Read lamp_read(Light lamp, Patch it, uint face, uint level, vec2 ws) {
    float focal_length = lamp_focal_length(lamp, level), side = float(lamp_side(level));
    vec2 moved = bias_reach(lamp) * (ws.y / focal_length);
    vec3 center = in_face(it.center, face);
    vec2 slope = vec2(0.0), reach = vec2(side);
    if (min(center.z, ws.x - moved.x) > 0.01 * ws.y) {
        slope = center.xy / center.z;
        reach = (it.slack + moved.x) * sqrt(1.0 + slope * slope);
        for (uint i = 0; i < 3; i++) {
            vec3 axis = in_face(it.half_axes[i], face);
            reach += abs(axis.xy - slope * axis.z);
        }
        reach *= focal_length / (ws.x - moved.x);
    }
    float penumbra = lamp.radius > 0.0 ? widest_lamp_penumbra(lamp, 1.0) * focal_length / max(ws.x, 1e-30) : 0.0;
    Rectangle texels = texels_around(slope * focal_length + 0.5 * side, reach, penumbra * SLACK.y, uint(side));
    float furthest = lamp.near / (ws.y + moved.y) * SLACK.x;
    return Read(lamp_map(lamp, face, level), uint(side), texels, furthest, penumbra * SLACK.y);
}

// A bit for each face that a patch, relative to the lamp, may be lit in.
uint lit_faces(Light lamp, Patch it, vec3 extent, float least_w) {
    float distance = length(it.center), radius = length(extent);
    float cosine = distance > 2.0 * radius ? dot(lamp.direction, it.center) / distance + radius / (distance - radius) : 1.0;
    bool is_reached = length(max(abs(it.center) - extent, 0.0)) * lamp.inverse_range < SLACK.y
        && (cosine + 1e-4) * lamp.cone_scale + lamp.cone_offset > 0.0;
    uvec3 bits = uvec3(greaterThanEqual(extent + it.center, vec3(least_w))) * uvec3(1, 4, 16)
        | uvec3(greaterThanEqual(extent - it.center, vec3(least_w))) * uvec3(2, 8, 32);
    return is_reached ? bits.x | bits.y | bits.z : 0;
}

void visit_patch(uint index, Light light, Patch it, float scale) {
    vec3 extent = half_extent(it.half_axes) + it.slack;
    vec2 footprints = it.footprints * SLACK * scale;
    uint faces;
    uvec2 levels;
    float least_w = 0.0;
    if (is_sun(light)) {
        vec2 distances = length(it.center) * SLACK + vec2(-1.0, 1.0) * length(extent);
        levels.x = sun_level(light, sun_footprint(light, footprints.y, distances.y));
        levels.y = sun_level(light, sun_footprint(light, footprints.x, distances.x));
        float nearest = dot(it.center, transpose(pass.frame.view_from_world)[2]) - length(extent);
        faces = uint(nearest * SLACK.x < pass.frame.shadows.distance);
    } else {
        it.center = seen_from(light.position, it.center, pass.frame.camera.origin);
        vec3 gap = (abs(it.center) - extent) * SLACK.x;
        least_w = max(max(gap.x, gap.y), max(gap.z, 0.0));
        faces = lit_faces(light, it, extent, least_w);
    }
    for (; faces != 0; faces &= faces - 1) {
        uint face = uint(findLSB(faces));
        vec2 ws = vec2(least_w, in_face(it.center, face).z + abs(in_face(extent, face).z));
        if (!is_sun(light)) {
            levels = uvec2(lamp_level(light, ws.x, footprints.y), lamp_level(light, ws.y, footprints.x));
        }
        for (uint finest = levels.x; finest <= levels.y; finest++) {
            bool needs_more = true;
            for (uint tier = 0; tier < TIERS && needs_more; tier++) {
                uint level = tier_level(finest, tier);
                Read read = is_sun(light) ? sun_read(light, it, level) : lamp_read(light, it, face, level, ws);
                visit(index, read);
                needs_more = read.penumbra > SOFT_REACH && level > 0;
            }
        }
    }
}

// Lists those of a chunk of the lights that reach this tile and have shadows.
void list_lights(uint first, uint end) {
    uint sun_count = pass.frame.sun_count;
    uint first_word = first_light_word(pass.frame, ivec2(gl_WorkGroupID.xy * LIGHT_TILE));
    for (uint index = first + gl_LocalInvocationIndex; index < min(first + LIGHT_CHUNK, end); index += PATCH_THREADS) {
        bool is_reached = index < sun_count;
        if (!is_reached) {
            uint lamp = max(index, sun_count) - sun_count;
            is_reached = (pass.frame.light_masks.at[first_word + lamp / 32] >> lamp % 32 & 1) != 0;
        }
        if (is_reached) {
            Light light = pass.frame.lights.at[index];
            if (light.page_key != 0 && is_visited(light)) {
                chunk_lights[atomicAdd(chunk_count, 1)] = index;
            }
        }
    }
}

// Every thread of the workgroup must call it. Pairs of a patch and a light are dealt out among them.
void visit_tile(uint coarsening) {
    find_patches();
    uint sun_count = pass.frame.sun_count;
    uint light_count = min(sun_count + pass.frame.lamp_count.at[0], shadowed_lights(coarsening));
    for (uint first = 0; first < light_count; first += LIGHT_CHUNK) {
        if (gl_LocalInvocationIndex == 0) {
            chunk_count = 0;
        }
        barrier();
        list_lights(first, light_count);
        barrier();
        uint count = patch_count;
        for (uint pair = gl_LocalInvocationIndex; pair < count * chunk_count; pair += PATCH_THREADS) {
            uint index = chunk_lights[pair / count];
            // The stylised modes use no lamps, but a custom material may light itself physically in any mode.
            if (index < sun_count || pass.frame.mode == SHADING_PBR || is_transparent_patch(pair % count)) {
                Light light = pass.frame.lights.at[index];
                Slab slab = load_slab(pair % count);
                for (uint step = 0, steps = steps_of(slab); step < steps; step++) {
                    visit_patch(index, light, patch_of(slab, step, steps), footprint_scale(coarsening));
                }
            }
        }
        barrier();
    }
}
