// Sums up what a tile of the picture shows as a few patches: small boxes that hold all of its surfaces. Pages are asked
// for by patch and not by pixel, which is a tenth of the work, and needs nothing but depths.
//
// An opaque patch is the pixels of one quarter of the tile that are about equally far. A transparent one is a slice of
// the whole tile in which some fragment was gathered.

#include "common/fragments.glsl"
#include "shadows/page_pass.glsl"

const uint PATCH_THREADS = 64;
const uint TILE_PATCHES = LIGHT_TILE * LIGHT_TILE;
// In pixels' widths: the depth of an opaque patch at most, and of the steps that a deeper slice is cut into.
const float PATCH_DEPTH = 12.0;
const float STEP_DEPTH = 48.0;
const uint MOST_STEPS = 64;

layout(local_size_x = PATCH_THREADS) in;

// A hash table of the opaque patches. `covered` has a bit for each column, and above those for each row.
shared uint patch_keys[TILE_PATCHES], patch_nearest[TILE_PATCHES], patch_furthest[TILE_PATCHES];
shared uint patch_covered[TILE_PATCHES];
// Places in that table; or from TILE_PATCHES on, slices.
shared uint patches[TILE_PATCHES + 32 * SLICE_WORDS];
shared uint patch_count;

// Some pixels, between two distances along the view.
struct Slab {
    // Its centre, from where the camera's axis meets the picture, and its half size.
    vec2 middle;
    vec2 half_size;
    vec2 distances;
    vec2 focal_lengths;
};

// A slab's box, relative to the camera.
struct Patch {
    vec3 center;
    mat3 half_axes;
    // How far outside that a point may still be shaded.
    float slack;
    // The least and the greatest width of a pixel in it.
    vec2 footprints;
};

vec2 focal_lengths_of(bool first_person) {
    return first_person ? pass.frame.first_person.focal_lengths : pass.frame.focal_lengths;
}

uint patch_key(uvec2 in_tile, float depth) {
    vec2 focal_lengths = focal_lengths_of(is_first_person(depth));
    float distance = distance_from_depth(pass.frame, depth);
    float along = pass.frame.orthographic != 0 ? distance : log(max(distance, 1e-30));
    int layer = int(clamp(floor(along * max(focal_lengths.x, focal_lengths.y) / PATCH_DEPTH), -1e8, 1e8));
    uvec2 quarter = in_tile / (LIGHT_TILE / 2);
    return uint(layer) << 4 | uint(is_first_person(depth)) << 3 | quarter.y << 2 | quarter.x << 1 | 1;
}

// `sum` is the nearest depth's bits, the furthest's, and what is covered.
void add_to_patch(uint key, uvec3 sum) {
    uint place = key * 0x9e3779b1u >> 24, held = atomicCompSwap(patch_keys[place], 0, key);
    for (uint probe = 0; probe < TILE_PATCHES && held != 0 && held != key; probe++) {
        place = (place + 1) % TILE_PATCHES;
        held = atomicCompSwap(patch_keys[place], 0, key);
    }
    if (held == 0) {
        patches[atomicAdd(patch_count, 1)] = place;
    }
    atomicMax(patch_nearest[place], sum.x);
    atomicMin(patch_furthest[place], sum.y);
    atomicOr(patch_covered[place], sum.z);
}

// Each thread takes 2×2 pixels, and joins those that it can before any atomic.
void add_opaque_patches() {
    View camera = pass.frame.camera;
    uint thread = gl_LocalInvocationIndex;
    uvec2 first = uvec2(thread % (LIGHT_TILE / 2), thread / (LIGHT_TILE / 2)) * 2;
    uvec4 keys = uvec4(0), depths, covered;
    for (uint i = 0; i < 4; i++) {
        uvec2 in_tile = first + uvec2(i % 2, i / 2), pixel = gl_WorkGroupID.xy * LIGHT_TILE + in_tile;
        uvec2 visibility = load_visibility(camera, ivec2(min(pixel, camera.size - 1)));
        bool is_shown = shows_triangle(visibility) && all(lessThan(pixel, camera.size));
        keys[i] = is_shown ? patch_key(in_tile, uintBitsToFloat(visibility.y)) : 0;
        depths[i] = visibility.y;
        covered[i] = 1u << in_tile.x | 1u << LIGHT_TILE + in_tile.y;
    }
    for (uint turn = 0; turn < 4 && keys != uvec4(0); turn++) {
        uint key = max(max(keys.x, keys.y), max(keys.z, keys.w));
        bvec4 joins = equal(keys, uvec4(key));
        uvec4 near = mix(uvec4(0), depths, joins), far = mix(uvec4(NONE), depths, joins);
        uvec4 bits = mix(uvec4(0), covered, joins);
        add_to_patch(key, uvec3(
            max(max(near.x, near.y), max(near.z, near.w)), min(min(far.x, far.y), min(far.z, far.w)),
            bits.x | bits.y | bits.z | bits.w));
        keys = mix(keys, uvec4(0), joins);
    }
}

// Every thread of the workgroup must call it.
void find_patches() {
    uint thread = gl_LocalInvocationIndex;
    for (uint place = thread; place < TILE_PATCHES; place += PATCH_THREADS) {
        patch_keys[place] = 0;
        patch_nearest[place] = 0;
        patch_furthest[place] = NONE;
        patch_covered[place] = 0;
    }
    if (thread == 0) {
        patch_count = 0;
    }
    barrier();
    add_opaque_patches();
    if (thread < SLICE_WORDS) {
        for (uint bits = slices_of_light_tile(pass.frame, gl_WorkGroupID.xy, thread); bits != 0; bits &= bits - 1) {
            patches[atomicAdd(patch_count, 1)] = TILE_PATCHES + 32 * thread + uint(findLSB(bits));
        }
    }
    barrier();
}

bool is_transparent_patch(uint index) {
    return patches[index] >= TILE_PATCHES;
}

Slab load_slab(uint index) {
    uint place = patches[index], covered = NONE;
    vec2 distances;
    bool first_person;
    if (is_transparent_patch(index)) {
        first_person = place - TILE_PATCHES >= WORLD_SLICES;
        distances = slice_distances(pass.frame, place - TILE_PATCHES);
    } else {
        vec2 depths = uintBitsToFloat(uvec2(patch_nearest[place], patch_furthest[place]));
        first_person = is_first_person(depths.x);
        distances = vec2(distance_from_depth(pass.frame, depths.x), distance_from_depth(pass.frame, depths.y));
        covered = patch_covered[place];
    }
    uvec2 lines = uvec2(covered & 0xffff, covered >> LIGHT_TILE);
    vec2 low = vec2(findLSB(lines)), high = vec2(findMSB(lines));
    vec2 middle = vec2(gl_WorkGroupID.xy * LIGHT_TILE) + 0.5 * (low + high + 1.0) - pass.frame.axis_pixel;
    return Slab(middle, 0.5 * (high - low), distances, focal_lengths_of(first_person));
}

vec2 footprints_of(Slab slab) {
    return (pass.frame.orthographic != 0 ? vec2(1.0) : slab.distances) / max(slab.focal_lengths.x, slab.focal_lengths.y);
}

uint steps_of(Slab slab) {
    float depth = (slab.distances.y - slab.distances.x) / footprints_of(slab).x;
    return uint(clamp(ceil(depth / STEP_DEPTH), 1.0, float(MOST_STEPS)));
}

Patch patch_of(Slab slab, uint step, uint steps) {
    slab.distances = mix(slab.distances.xx, slab.distances.yy, vec2(step, step + 1) / float(steps));
    bool is_orthographic = pass.frame.orthographic != 0;
    float middle = 0.5 * (slab.distances.x + slab.distances.y), half_depth = slab.distances.y - middle;
    vec2 slope = slab.middle / slab.focal_lengths;
    vec2 across = slab.half_size / slab.focal_lengths * (is_orthographic ? 1.0 : slab.distances.y);
    mat3 axes = transpose(pass.frame.view_from_world);
    vec3 ray = axes * vec3(is_orthographic ? vec2(0.0) : slope, 1.0);
    vec3 center = axes * vec3(slope * (is_orthographic ? 1.0 : middle), middle);
    vec2 footprints = footprints_of(slab);
    float slack = footprints.y * pass.frame.shadows.tolerance + 1e-6 * length(center);
    return Patch(center, mat3(axes[0] * across.x, axes[1] * across.y, ray * half_depth), slack, footprints);
}
