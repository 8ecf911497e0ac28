#version 460
// Asks for every page that transparent fragments may read, with a workgroup for each tile of the picture.
//
// The fragments may not all be in memory at once. But as they were gathered, each noted the slice of depth that it is
// in. So this asks for all that any point in those slices could read, which is the same whatever fitted.

#include "common/fragments.glsl"
#include "shadows/requests.glsl"

const uint THREADS = 64;
// In pixels' widths: the depth of the boxes that a slice is cut into, unless they would be more than so many.
const float BOX_DEPTH = 64.0;
const float MOST_BOXES = 64.0;

layout(local_size_x = THREADS) in;

shared uint slices[32 * SLICE_WORDS];
shared uint slice_count;
// Those of some lights that reach the tile.
shared uint chunk[THREADS];
shared uint chunk_count;

// A part of a slice of the tile.
struct Box {
    vec3 center;
    mat3 half_axes;
    // How far outside that a fragment may still be shaded.
    float slack;
    // The least and the greatest width of a pixel in it.
    vec2 footprints;
};

vec2 footprints_between(vec2 distances, vec2 focal_lengths) {
    return (pass.frame.orthographic != 0 ? vec2(1.0) : distances) / max(focal_lengths.x, focal_lengths.y);
}

// Relative to the camera.
Box box_between(vec2 distances, vec2 focal_lengths) {
    bool is_orthographic = pass.frame.orthographic != 0;
    float middle = 0.5 * (distances.x + distances.y);
    vec2 slope = ((vec2(gl_WorkGroupID.xy) + 0.5) * float(LIGHT_TILE) - pass.frame.axis_pixel) / focal_lengths;
    vec2 across = 0.5 * float(LIGHT_TILE - 1) / focal_lengths * (is_orthographic ? 1.0 : distances.y);
    mat3 axes = transpose(pass.frame.view_from_world);
    vec3 along = axes * vec3(is_orthographic ? vec2(0.0) : slope, 1.0) * (distances.y - middle);
    vec3 center = axes * vec3(slope * (is_orthographic ? 1.0 : middle), middle);
    vec2 footprints = footprints_between(distances, focal_lengths);
    float slack = footprints.y * pass.frame.shadows.tolerance + 1e-6 * length(center);
    return Box(center, mat3(axes[0] * across.x, axes[1] * across.y, along), slack, footprints * SLACK);
}

vec3 half_extent(mat3 half_axes) {
    return abs(half_axes[0]) + abs(half_axes[1]) + abs(half_axes[2]);
}

// In texels: how far the biases may move a point aside, and how much further from the light.
vec2 bias_reach(Light light) {
    return (abs(light.normal_bias) + vec2(0.0, max(-light.depth_bias, 0.0))) * LARGEST_BIAS_UNIT;
}

// What a box may read of one level.
struct Read {
    uint map;
    // In texels.
    float side;
    vec2 center;
    vec2 reach;
    float widest_penumbra;
    float furthest_depth;
};

Read sun_read(Light sun, Box box, uint level) {
    SunLevel grid = pass.frame.shadows.sun_levels.at[sun.first_level + level];
    mat3 axes = sun_axes(sun);
    vec3 center = box.center * axes * grid.texels_per_unit + grid.eye_fraction + grid.eye;
    vec3 reach =
        (half_extent(transpose(axes) * box.half_axes) + box.slack) * grid.texels_per_unit + bias_reach(sun).xxy;
    float clear = distance_out(pass.frame, box.center, -sun.direction, length(half_extent(box.half_axes)) + box.slack);
    float penumbra = sun.radius * clear * grid.texels_per_unit, furthest = max(center.z - reach.z - 0.25, 0.0);
    return Read(sun.page_key | grid.key, float(2 * SUN_ANCHOR_TEXELS), center.xy, reach.xy, penumbra, furthest);
}

// The box is relative to the lamp, and the largest part of any of its points is between `ws`.
Read lamp_read(Light lamp, Box box, uint face, uint level, vec2 ws) {
    float focal_length = lamp_focal_length(lamp, level), side = float(lamp_side(level));
    vec2 moved = bias_reach(lamp) * (ws.y / focal_length);
    vec3 center = in_face(box.center, face);
    float least_w = center.z - in_face(half_extent(box.half_axes), face & ~1u).z - box.slack - moved.x;
    vec2 slope = vec2(0.0), reach = vec2(side);
    if (least_w > 0.01 * ws.y) {
        slope = center.xy / center.z;
        reach = (box.slack + moved.x) * sqrt(1.0 + slope * slope);
        for (uint i = 0; i < 3; i++) {
            vec3 axis = in_face(box.half_axes[i], face);
            reach += abs(axis.xy - slope * axis.z);
        }
        reach *= focal_length / least_w;
    }
    float penumbra = widest_lamp_penumbra(lamp, 1.0) * WIDEST_SECANT * focal_length / max(ws.x, 1e-30);
    float furthest = lamp.near / (ws.y + moved.y) * SLACK.x;
    return Read(lamp_map(lamp, face, level), side, slope * focal_length + 0.5 * side, reach, penumbra, furthest);
}

// Shading keeps its taps inside the level in the same way.
Rectangle texels_of(Read read) {
    float inset = FILTER_REACH + min(read.widest_penumbra, SOFT_REACH), last = read.side - 1.0;
    vec2 low = min(read.center - read.reach, read.side - inset) - inset;
    vec2 high = max(read.center + read.reach, inset) + inset;
    return Rectangle(ivec2(clamp(low, 0.0, last)), ivec2(clamp(high, 0.0, last)));
}

bool is_reached(Light lamp, vec3 center, vec3 extent) {
    float distance = length(center), radius = length(extent);
    float cosine =
        distance > 2.0 * radius ? dot(lamp.direction, center) / distance + radius / (distance - radius) : 1.0;
    return length(max(abs(center) - extent, 0.0)) * lamp.inverse_range < SLACK.y
        && (cosine + 1e-4) * lamp.cone_scale + lamp.cone_offset > 0.0;
}

// A bit for each face that some point of a box may be in.
uint faces_of(vec3 center, vec3 extent) {
    vec3 gap = abs(center) - extent, least = vec3(max(max(gap.x, gap.y), max(gap.z, 0.0)) * SLACK.x);
    uvec3 bits = uvec3(greaterThanEqual(extent + center, least)) * uvec3(1, 4, 16)
        | uvec3(greaterThanEqual(extent - center, least)) * uvec3(2, 8, 32);
    return bits.x | bits.y | bits.z;
}

void request_for_box(uint index, Light light, Box box) {
    vec3 extent = half_extent(box.half_axes) + box.slack;
    vec3 scales = footprint_scales(coarsening);
    vec2 ws = vec2(0.0);
    uvec2 levels;
    if (is_sun(light)) {
        vec2 distances = distance_from_focus(pass.frame, box.center) * SLACK + vec2(-1.0, 1.0) * length(extent);
        levels.x = sun_level(light, sun_footprint(light, box.footprints.y * scales.zz, distances.y));
        levels.y = sun_level(light, sun_footprint(light, box.footprints.x * scales.zz, distances.x));
        float nearest = dot(box.center, transpose(pass.frame.view_from_world)[2]) - length(extent);
        levels = nearest * SLACK.x < pass.frame.shadows.distance ? levels : uvec2(1, 0);
    } else {
        box.center = seen_from(light.position, box.center, pass.frame.camera.origin);
        ws = vec2(largest_part(max(abs(box.center) - extent, 0.0)), largest_part(abs(box.center) + extent));
        levels.x = lamp_level(light, ws.x, box.footprints.y * scales.xy);
        levels.y = lamp_level(light, ws.y, box.footprints.x * scales.xy);
        levels = is_reached(light, box.center, extent) ? levels : uvec2(1, 0);
    }
    for (uint finest = levels.x; finest <= levels.y; finest++) {
        uint faces = is_sun(light)
            ? 1 : faces_of(box.center, extent + bias_reach(light).x * ws.y / lamp_focal_length(light, finest));
        for (; faces != 0; faces &= faces - 1) {
            bool needs_more = true;
            for (uint tier = 0; tier < TIERS && needs_more; tier++) {
                uint level = tier_level(is_sun(light), finest, tier);
                Read read = is_sun(light)
                    ? sun_read(light, box, level) : lamp_read(light, box, uint(findLSB(faces)), level, ws);
                request(index, light, read.map, texels_of(read), read.furthest_depth);
                needs_more = read.widest_penumbra * SLACK.y > SOFT_REACH && has_coarser_tier(is_sun(light), finest, tier);
            }
        }
    }
}

void request_for_slice(uint index, uint slice) {
    Light light = pass.frame.lights.at[index];
    vec2 focal_lengths = slice >= WORLD_SLICES ? pass.frame.first_person.focal_lengths : pass.frame.focal_lengths;
    vec2 distances = slice_distances(pass.frame, slice);
    float depth = (distances.y - distances.x) / footprints_between(distances, focal_lengths).x;
    float boxes = light.page_key != 0 ? clamp(ceil(depth / BOX_DEPTH), 1.0, MOST_BOXES) : 0.0;
    for (float box = 0.0; box < boxes; box++) {
        vec2 between = mix(distances.xx, distances.yy, vec2(box, box + 1.0) / boxes);
        request_for_box(index, light, box_between(between, focal_lengths));
    }
}

bool reaches_tile(uint light) {
    uint lamp = max(light, pass.frame.sun_count) - pass.frame.sun_count;
    uint word = first_light_word(pass.frame, ivec2(gl_WorkGroupID.xy * LIGHT_TILE)) + lamp / 32;
    return light < pass.frame.sun_count || (pass.frame.light_masks.at[word] >> lamp % 32 & 1) != 0;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0) {
        slice_count = 0;
    }
    barrier();
    uint found = thread < SLICE_WORDS ? slices_of_light_tile(pass.frame, gl_WorkGroupID.xy, thread % SLICE_WORDS) : 0;
    for (; found != 0; found &= found - 1) {
        slices[atomicAdd(slice_count, 1)] = 32 * thread + uint(findLSB(found));
    }
    barrier();
    uint count = slice_count;
    if (count == 0) {
        return;
    }

    begin_attempt();
    uint light_count = min(pass.frame.sun_count + pass.frame.lamp_count.at[0], shadowed_lights(coarsening));
    for (uint first = 0; first < light_count; first += THREADS) {
        if (thread == 0) {
            chunk_count = 0;
        }
        barrier();
        if (first + thread < light_count && reaches_tile(first + thread)) {
            chunk[atomicAdd(chunk_count, 1)] = first + thread;
        }
        barrier();
        for (uint pair = thread; pair < count * chunk_count; pair += THREADS) {
            request_for_slice(chunk[pair / count], slices[pair % count]);
        }
        barrier();
    }
}
