#version 460
// Finds the walls that a pixel's surface meets, from the depths around it, with a thread for each pixel.
//
// A filter's taps and the biases together reach a few texels, so at the foot of a wall of no thickness they reach
// through it, to the light on its other side. No map can tell on which side a point is, but the camera sees it.

#include "shadows/footprints.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE / 2) in;
layout(push_constant, scalar) uniform Push { CornersPass pass; };
layout(constant_id = 0) const bool HAS_FIRST_PERSON = false;

// In pixels: far enough to cross a slanting corner that is within CORNER_REACH.
const int CORNER_PROBE = 7;

// A surface, and a point on it.
struct Footing {
    vec3 position;
    vec3 normal;
    float footprint;
};

// What a pixel shows, from the footing and in its pixels' widths. The background is far below it.
vec3 seen_at(FrameConstants_Ptr frame, Footing footing, ivec2 pixel) {
    float depth = uintBitsToFloat(load_visibility(frame.camera, clamp(pixel, ivec2(0), ivec2(frame.camera.size) - 1)).y);
    return depth > 0.0 ? (unprojected(frame, pixel, depth) - footing.position) / footing.footprint : -1e6 * footing.normal;
}

// The normal of a wall at `probe`, times how much nearer than CORNER_REACH the footing is to it.
vec3 away_from_wall(FrameConstants_Ptr frame, Footing footing, ivec2 probe, ivec2 outwards, vec3 at_probe) {
    // The corner lies behind the probe and may lie to one side of it, so the higher side is on the wall too.
    ivec2 last = ivec2(frame.camera.size) - 1;
    ivec2 next = probe + outwards == clamp(probe + outwards, ivec2(0), last) ? probe + outwards : probe - outwards;
    ivec2 left = clamp(probe + outwards.yx, ivec2(0), last), right = clamp(probe - outwards.yx, ivec2(0), last);
    vec3 at_left = seen_at(frame, footing, left), at_right = seen_at(frame, footing, right);
    bool takes_left = right == probe || (left != probe && dot(at_left - at_right, footing.normal) > 0.0);
    vec3 along = (takes_left ? at_left : at_right) - at_probe;
    vec3 normal = normalize_or(cross(seen_at(frame, footing, next) - at_probe, along), footing.normal);
    vec3 to_eye = frame.orthographic != 0 ? -transpose(frame.view_from_world)[2] : -footing.position;
    normal = dot(normal, to_eye) < 0.0 ? -normal : normal;
    float gap = -dot(at_probe, normal);
    bool is_wall = gap > -0.5 && dot(normal, footing.normal) < 0.8;
    return is_wall ? normal * max(CORNER_REACH - max(gap, 0.0), 0.0) : vec3(0.0);
}

// Past the picture's border nothing can be seen, so any edge of the triangle that lies there is taken for a wall.
vec3 away_from_edge(Shape shape, Footing footing, ivec2 offset) {
    Barycentrics it = shape.barycentrics;
    vec3 there = it.at + it.dx * float(offset.x) + it.dy * float(offset.y), away = vec3(0.0);
    mat3 edges = mat3(shape.edges[1] - shape.edges[0], -shape.edges[1], shape.edges[0]);
    float twice_area = length(cross(shape.edges[0], shape.edges[1]));
    for (uint i = 0; i < 3; i++) {
        float height = twice_area / (length(edges[i]) * footing.footprint + 1e-30);
        if (there[i] < 0.0 && height > 4.0 * CORNER_REACH) {
            vec3 inwards = normalize_or(cross(shape.face_normal, edges[i]), vec3(0.0));
            away += inwards * max(CORNER_REACH - it.at[i] * height, 0.0);
        }
    }
    return away;
}

// Adds only what `push` lacks of `more`, since two probes often find one wall.
vec3 joined(vec3 push, vec3 more) {
    float wanted = dot(more, more);
    return push + more * max(1.0 - dot(push, more) / max(wanted, 1e-9), 0.0);
}

// How a pixel's shadows are read away from the walls beside it, in texels.
vec3 out_of_corner(FrameConstants_Ptr frame, Shape shape, Footing footing, ivec2 pixel) {
    // A pixel's own rounding and jitter stay below the first. Above the second it is something else, in front.
    const vec2 WALL_HEIGHTS = vec2(0.75, 24.0 * float(CORNER_PROBE));
    ivec2 last = ivec2(frame.camera.size) - 1;
    uint walls = 0;
    for (uint i = 0; i < 4; i++) {
        ivec2 probe = pixel + (i < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 2 == 0 ? CORNER_PROBE : -CORNER_PROBE);
        ivec2 seen = clamp(probe, ivec2(0), last);
        float height = dot(seen_at(frame, footing, seen), footing.normal);
        walls |= uint(height > WALL_HEIGHTS.x && height < WALL_HEIGHTS.y) << i | uint(seen != probe) << 4 + i;
    }
    vec3 push = vec3(0.0);
    for (; walls != 0; walls &= walls - 1) {
        uint i = uint(findLSB(walls));
        ivec2 outwards = (i % 4 < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 2 == 0 ? 1 : -1);
        ivec2 probe = clamp(pixel + outwards * CORNER_PROBE, ivec2(0), last);
        push = joined(push, i < 4 ? away_from_wall(frame, footing, probe, outwards, seen_at(frame, footing, probe))
                                  : away_from_edge(shape, footing, outwards * CORNER_PROBE));
    }
    return push * min(CORNER_REACH * inversesqrt(max(dot(push, push), 1e-9)), 1.0);
}

// Depth is linear across a plane, so it tells where a surface bends towards the eye. A corner's pixel also has its own
// flat surface on some side, which one among leaves seldom has.
bool may_be_in_corner(View camera, ivec2 pixel, float depth) {
    ivec2 last = ivec2(camera.size) - 1;
    if (any(lessThan(pixel, ivec2(CORNER_PROBE))) || any(greaterThan(pixel, last - CORNER_PROBE))) {
        return true;
    }
    // How much nearer half a pixel's width would bring it.
    vec4 terms = is_first_person(depth) ? pass.frame.first_person.distance_from_depth : pass.frame.distance_from_depth;
    float below = terms.z + terms.w * depth;
    float half_pixel = 0.5 * footprint_at(pass.frame, depth) * abs(below * below / (terms.y * terms.z - terms.x * terms.w));
    vec4 far, near;
#define RISE(offset) (uintBitsToFloat(load_visibility(camera, pixel + (offset)).y) - depth)
    far = vec4(RISE(ivec2(CORNER_PROBE, 0)), RISE(ivec2(-CORNER_PROBE, 0)), RISE(ivec2(0, CORNER_PROBE)), RISE(ivec2(0, -CORNER_PROBE)));
    if (max(far.x + far.y, far.z + far.w) < half_pixel && min(far.x + far.y, far.z + far.w) > -half_pixel) {
        return false;
    }
    near = vec4(RISE(ivec2(1, 0)), RISE(ivec2(-1, 0)), RISE(ivec2(0, 1)), RISE(ivec2(0, -1)));
    return any(lessThan(abs(far - near * float(CORNER_PROBE)), vec4(half_pixel)));
}

void main() {
    View camera = pass.frame.camera;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return;
    }
    uvec2 visibility = load_visibility(camera, pixel);
    float depth = uintBitsToFloat(visibility.y);
    vec3 push = vec3(0.0);
    if (shows_triangle(visibility) && may_be_in_corner(camera, pixel, depth)) {
        SceneTables scene = pass.frame.scene;
        uint material = scene.objects.at[scene.cluster_owners.at[visibility.x / CLUSTER_TRIANGLES]].material;
        if (material_at(scene, material).mask.slots == NONE) {
            View lens = camera_with_lens(pass.frame, HAS_FIRST_PERSON && is_first_person(depth));
            Shape shape = load_shape(pass.frame, lens, visibility.x, pixel, 1.0);
            // The probes know nothing of the jitter, and so must be measured from a point that does not either.
            Footing footing = Footing(unprojected(pass.frame, pixel, depth), shape.face_normal * shape.side, footprint_at(pass.frame, depth));
            push = out_of_corner(pass.frame, shape, footing, pixel);
        }
    }
    pass.corners.at[pixel_index(camera, pixel)] = pack_corner(push);
}
