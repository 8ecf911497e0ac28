// Finds the walls that a pixel's surface meets, from the pixels around it.
//
// A filter's taps and the biases together reach a few texels, so at the foot of a thin wall they reach through it, to
// the light on its other side. No map can tell on which side a point is, but the camera sees it. So the point's shadows
// are read a little way out of the corner.

#include "shadows/footprints.glsl"

// In pixels: far enough to cross a slanting corner that is within CORNER_REACH.
const int CORNER_PROBE = 7;

// Adds only what `push` lacks of `more`, since one wall is often found twice.
vec3 with_push(vec3 push, vec3 more) {
    return push + more * max(1.0 - dot(push, more) / max(dot(more, more), 1e-9), 0.0);
}

// From 0 to 1, as a height in pixels' widths passes what rounding could be. The rasterisers round depths differently, and
// a sharp threshold would make their pictures differ far from any edge.
float risen(float height) {
    return clamp(4.0 * height - 1.0, 0.0, 1.0);
}

float depth_near(View camera, ivec2 pixel) {
    return uintBitsToFloat(load_visibility(camera, clamp(pixel, ivec2(0), ivec2(camera.size) - 1)).y);
}

// Depth is linear across a plane. So where the probes on either side are together nearer than the pixel, its surface
// bends towards the eye. Most pixels end here, with zero.
float hollowness(View camera, ivec2 pixel, float depth) {
    if (any(lessThan(min(pixel, ivec2(camera.size) - 1 - pixel), ivec2(CORNER_PROBE)))) {
        return 1.0;
    }
    vec4 around = vec4(
        depth_near(camera, pixel - ivec2(CORNER_PROBE, 0)), depth_near(camera, pixel - ivec2(0, CORNER_PROBE)),
        depth_near(camera, pixel + ivec2(CORNER_PROBE, 0)), depth_near(camera, pixel + ivec2(0, CORNER_PROBE)));
    vec2 bends = around.xy + around.zw - 2.0 * depth;
    // How much nearer the pixel's width would bring it.
    vec4 to_depth = transpose(camera.clip_from_relative)[2];
    float step = (camera.clip_from_relative[3].w != 0.0 ? length(to_depth.xyz) : depth) / camera.focal_length;
    return risen(max(bends.x, bends.y) / step);
}

// The normal of a triangle that a probe shows, if it is a wall, times how much nearer than CORNER_REACH it is.
vec3 away_from_wall(FrameConstants_Ptr frame, View camera, uint id, vec3 position, vec3 own_normal, float footprint) {
    Facet wall = find_facet(frame, camera, id);
    vec3 normal = normalize_or(exact_cross(wall.edges[0], wall.edges[1]), own_normal) * (wall.shows_back ? -1.0 : 1.0);
    vec3 from_wall = (position - wall.first) / footprint;
    float gap = dot(from_wall, normal), size = largest_part(max(abs(wall.edges[0]), abs(wall.edges[1]))) / footprint;
    bool is_wall = gap > -0.5 && dot(normal, own_normal) < 0.8 && size > 2.0 * CORNER_REACH;
    return is_wall ? normal * max(CORNER_REACH - max(gap, 0.0), 0.0) : vec3(0.0);
}

// No wall can be seen past the picture's border, so any edge of the triangle that lies just there is taken for one.
vec3 away_from_unseen(View camera, Shape shape, ivec2 pixel, float footprint) {
    Barycentrics it = shape.barycentrics;
    vec2 outwards =
        vec2(greaterThanEqual(uvec2(pixel + CORNER_PROBE), camera.size)) - vec2(lessThan(pixel, ivec2(CORNER_PROBE)));
    vec3 there = it.at + (min(it.dx * outwards.x, 0.0) + min(it.dy * outwards.y, 0.0)) * float(2 * CORNER_PROBE);
    mat2x3 sides = shape.edges / footprint;
    mat3 edges = mat3(sides[1] - sides[0], -sides[1], sides[0]);
    float twice_area = length(cross(sides[0], sides[1]));
    vec3 push = vec3(0.0);
    for (uint i = 0; i < 3; i++) {
        float height = twice_area / (length(edges[i]) + 1e-30);
        if (there[i] < 0.0 && height > 4.0 * CORNER_REACH) {
            vec3 inwards = normalize_or(cross(shape.face_normal, edges[i]), vec3(0.0));
            push = with_push(push, inwards * max(CORNER_REACH - it.at[i] * height, 0.0));
        }
    }
    return push;
}

// Leaves are no walls, and a wood's floor would set up eight of them for each pixel.
bool is_leaf(SceneTables scene, uint id) {
    return (scene.objects.at[owner_of(scene, id / CLUSTER_TRIANGLES)].flags & OBJECT_IS_FOLIAGE) != 0;
}

// How a pixel's shadows are read away from the walls beside it, in texels. `camera` has the lens that drew it.
vec3 out_of_corner(FrameConstants_Ptr frame, View camera, Shape shape, ivec2 pixel, uvec2 visibility) {
    // In pixels' widths: what rises more above a surface is something in front of it.
    const float HIGHEST_WALL = 24.0 * float(CORNER_PROBE);
    float depth = uintBitsToFloat(visibility.y), footprint = footprint_at(frame, depth);
    // A triangle this small is no part of a room, nor is one that bulges.
    bool is_flat = size_of(shape) >= 2.0 * CORNER_REACH * footprint && shape.chord <= footprint;
    float share = is_flat ? hollowness(camera, pixel, depth) : 0.0;
    if (share == 0.0) {
        return vec3(0.0);
    }
    vec3 push = away_from_unseen(camera, shape, pixel, footprint), normal = shape.face_normal * shape.side;
    // The probes know nothing of the jitter, and so must be measured from a point that does not either.
    vec3 position = shape.position, unjittered = unprojected(frame, pixel, depth);
    uint last_wall = visibility.x;
    ivec2 way = ivec2(1, 0);
    for (uint i = 0; i < 8; i++) {
        ivec2 probe = clamp(pixel + way * CORNER_PROBE, ivec2(0), ivec2(camera.size) - 1);
        uvec2 seen = load_visibility(camera, probe);
        float height = dot(unprojected(frame, probe, uintBitsToFloat(seen.y)) - unjittered, normal) / footprint;
        bool is_of_lens = shows_triangle(seen) && is_first_person(seen) == is_first_person(visibility);
        bool is_another = is_of_lens && seen.x != last_wall && seen.x != visibility.x;
        if (is_another && risen(height) > 0.0 && height < HIGHEST_WALL && !is_leaf(frame.scene, seen.x)) {
            push = with_push(push, risen(height) * away_from_wall(frame, camera, seen.x, position, normal, footprint));
            last_wall = risen(height) == 1.0 ? seen.x : last_wall;
        }
        way = clamp(way + ivec2(-way.y, way.x), -1, 1);
    }
    return push * share;
}
