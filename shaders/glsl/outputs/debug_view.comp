#version 460
// Paints each surface by its cluster, its level of detail, its level of the sun's shadows or its rasteriser, lit from
// the eye so that forms can be read.

#include "common/detail.glsl"
#include "common/shape.glsl"
#include "outputs/interface.glsl"
#include "shadows/footprints.glsl"
#include "visibility/aabb.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { DebugPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform writeonly image2D color_image;

const vec3 RED = vec3(0.8, 0.08, 0.08), GREEN = vec3(0.08, 0.7, 0.08), BLUE = vec3(0.08, 0.25, 0.8);
const vec3 YELLOW = vec3(0.8, 0.7, 0.08), ORANGE = vec3(0.8, 0.3, 0.05), GREY = vec3(0.3);

// Hues step by the golden ratio, so that clusters with near numbers differ most.
vec3 cluster_color(PlacedCluster cluster) {
    uint number = cluster.object.slot * 67 + cluster.index;
    float hue = float((number * 0x9e3779b9u) >> 8) / float(1 << 24);
    vec3 pure = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return mix(vec3(0.06), vec3(0.8 - 0.2 * float(number % 3)), pure * pure);
}

// The finest level is grey. The others repeat after five.
vec3 level_color(PlacedCluster placed) {
    uint has_levels = placed.object.flags / OBJECT_HAS_DETAIL & 1;
    uint level = load_cut(placed.primitive, has_levels * placed.index, false).level * has_levels, turn = level % 5;
    return level == 0 ? GREY
        : turn == 1 ? BLUE : turn == 2 ? GREEN : turn == 3 ? YELLOW : turn == 4 ? ORANGE : RED;
}

// The colour of the level that suits a pixel's width, of the first sun that casts shadows. They repeat after four.
vec3 cascade_color(vec3 position, float depth, float view_distance) {
    uint first = NONE;
    for (uint i = pass.frame.sun_count; i > 0; i--) {
        first = pass.frame.lights.at[i - 1].page_key != 0 ? i - 1 : first;
    }
    if (first == NONE || view_distance >= pass.frame.shadows.distance) {
        return GREY;
    }
    Light sun = pass.frame.lights.at[first % LIGHTS];
    float footprint = footprint_at(pass.frame, depth) * pass.frame.shadows.footprint_scales.at[0].z;
    uint level = sun_level(sun, sun_footprint(sun, vec2(footprint), distance_from_focus(pass.frame, position)));
    uint turn = (~pass.frame.shadows.sun_levels.at[sun.first_level + level].key >> KEY_LEVEL_SHIFT) % 4;
    return turn == 0 ? RED : turn == 1 ? GREEN : turn == 2 ? BLUE : YELLOW;
}

vec3 rasteriser_color(View camera, PlacedCluster placed, uint id) {
    SceneTables scene = pass.frame.scene;
    Aabb aabb = cluster_aabb(scene.materials, camera, placed);
    ProjectedAabb projection = project_aabb(camera, aabb, SNAP_MARGIN);
    return suits_hardware(camera, placed, id, projection, pass.fixed_function_edge) ? ORANGE : BLUE;
}

void main() {
    View camera = pass.frame.camera;
    SceneTables scene = pass.frame.scene;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return;
    }
    uvec2 visibility = load_visibility(camera, pixel);
    if (!shows_triangle(visibility)) {
        return;
    }
    camera = camera_of(pass.frame, visibility);
    Shape shape = load_shape(pass.frame, camera, visibility.x, pixel, 1.0);
    vec3 forward = transpose(pass.frame.view_from_world)[2];
    vec3 color = pass.shown == DEBUG_CLUSTERS ? cluster_color(shape.placed)
        : pass.shown == DEBUG_LEVELS ? level_color(shape.placed)
        : pass.shown == DEBUG_CASCADES
            ? cascade_color(shape.position, uintBitsToFloat(visibility.y), dot(shape.position, forward))
        : rasteriser_color(camera, shape.placed, visibility.x / CLUSTER_TRIANGLES);
    imageStore(color_image, pixel, vec4(color * mix(0.3, 1.0, abs(dot(shape.normal, forward))), 1.0));
}
