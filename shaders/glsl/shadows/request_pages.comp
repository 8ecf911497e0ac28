#version 460
// Asks for every page that the visibility buffer's pixels will read, with a thread for each. It repeats shading's
// choices of light, face and level, and where rounding could tip one it takes both.

#include "shadows/corners.glsl"
#include "shadows/grazing.glsl"
#include "shadows/map_points.glsl"
#include "shadows/requests.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(constant_id = 0) const bool HAS_FIRST_PERSON = false;

void request_tiers(uint index, Light light, bool is_of_sun, Receiver receiver, MapChoice choice) {
    bool needs_more = true;
    for (uint tier = 0; tier < (HAS_AREA_LIGHTS ? TIERS : 1) && needs_more; tier++) {
        MapPoint point = map_point(pass.frame, light, is_of_sun, receiver, choice, tier);
        float reach = FILTER_REACH + min(point.widest_penumbra, SOFT_REACH);
        Rectangle texels = Rectangle(ivec2(max(point.place.xy - reach, 0.0)), ivec2(point.place.xy + reach - 0.01));
        request(index, light, point.map, texels, is_of_sun ? point.place.z - 0.25 : point.place.z * (1.0 - 1e-5));
        needs_more = point.widest_penumbra * SLACK.y > SOFT_REACH && has_coarser_tier(is_of_sun, choice.level, tier);
    }
}

void request_of_sun(uint index, Light sun, Receiver receiver) {
    float footprint = sun_footprint(sun, receiver.footprints.zw, distance_from_focus(pass.frame, receiver.position));
    uint finest = sun_level(sun, footprint * SLACK.x), coarsest = sun_level(sun, footprint * SLACK.y);
    for (uint level = coarsest; level <= finest; level++) {
        request_tiers(index, sun, true, receiver, sun_choice(pass.frame, sun, receiver, level));
    }
}

void request_of_lamp(uint index, Light lamp, Receiver receiver, vec3 from_light) {
    vec2 ws = largest_part(from_light) * SLACK;
    uint finest = lamp_level(lamp, ws.y, receiver.footprints.xy);
    for (uint level = lamp_level(lamp, ws.x, receiver.footprints.xy); level <= finest; level++) {
        MapChoice choice = lamp_choice(pass.frame, lamp, receiver, from_light, level);
        vec3 biased = biased_for_lamp(lamp, receiver, choice, level);
        uvec3 may_be_largest = uvec3(greaterThanEqual(abs(biased), vec3(largest_part(biased) * 0.9999)));
        uvec3 bits = may_be_largest * uvec3(1, 4, 16) << uvec3(lessThan(biased, vec3(0.0)));
        for (uint faces = bits.x | bits.y | bits.z; faces != 0; faces &= faces - 1) {
            choice.face = uint(findLSB(faces));
            request_tiers(index, lamp, false, receiver, choice);
        }
    }
}

// Whether shading may use a light. `normal` is zero where the shading normal is not known here, and then any may count.
bool may_face(vec3 normal, vec3 to_light, float radius) {
    return dot(normal, to_light) > -1e-3 - (HAS_AREA_LIGHTS ? radius : 0.0);
}

void request_lights(ivec2 pixel, Receiver receiver, vec3 normal, bool uses_lamps) {
    Light_Ref lights = pass.frame.lights;
    uint sun_count = pass.frame.sun_count, most = shadowed_lights(coarsening);
    float distance = dot(receiver.position, transpose(pass.frame.view_from_world)[2]);
    for (uint index = 0; index < min(sun_count, most); index++) {
        Light sun = lights.at[index];
        receiver.to_light = -sun.direction;
        bool is_near = distance * SLACK.x < pass.frame.shadows.distance;
        if (sun.page_key != 0 && is_near && may_face(normal, receiver.to_light, sun.radius)) {
            request_of_sun(index, sun, receiver);
        }
    }
    uint word_count = uses_lamps ? light_word_count(pass.frame) : 0, first_word = first_light_word(pass.frame, pixel);
    for (uint word = 0; word < word_count; word++) {
        for (uint bits = pass.frame.light_masks.at[first_word + word]; bits != 0; bits &= bits - 1) {
            uint index = sun_count + 32 * word + uint(findLSB(bits));
            Light lamp = lights.at[index];
            vec3 from_light = seen_from(lamp.position, receiver.position, pass.frame.camera.origin);
            float inverse_distance = inversesqrt(max(dot(from_light, from_light), 1e-20));
            receiver.to_light = -from_light * inverse_distance;
            float cone = (dot(lamp.direction, -receiver.to_light) + 1e-3) * lamp.cone_scale + lamp.cone_offset;
            bool is_reached = lamp.inverse_range * SLACK.x < inverse_distance && cone > 0.0;
            // A rectangle's light may come from anywhere within it.
            float radius = 2.0 * (lamp.radius + lamp.half_size.x + lamp.half_size.y) * inverse_distance;
            if (lamp.page_key != 0 && index < most && is_reached && may_face(normal, receiver.to_light, radius)) {
                request_of_lamp(index, lamp, receiver, from_light);
            }
        }
    }
}

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    View camera = pass.frame.camera;
    ivec2 pixel = ivec2(min(at, camera.size - 1));
    uvec2 visibility = load_visibility(camera, pixel);
    begin_attempt();
    if (!shows_triangle(visibility) || (has_overflowed && pass.attempt > 0) || any(greaterThanEqual(at, camera.size))) {
        return;
    }
    float depth = uintBitsToFloat(visibility.y);
    camera = camera_with_lens(pass.frame, HAS_FIRST_PERSON && is_first_person(depth));
    uint hint = pass.attempt == 0 ? 0 : pass.tables.hints.at[pixel_index(camera, pixel)];
    Shape shape = load_shape(pass.frame, camera, visibility.x, pixel, 1.0);
    uint flags = material_at(pass.frame.scene, shape.placed.object.material).flags;
    bool is_physical = pass.frame.mode == SHADING_PBR;
    if ((shape.placed.object.flags & OBJECT_RECEIVES_SHADOWS) == 0 || (is_physical && (flags & MATERIAL_UNLIT) != 0)) {
        return;
    }

    // Among leaves, every probe would find something.
    if (pass.attempt == 0) {
        if (material_at(pass.frame.scene, shape.placed.object.material).mask.slots == NONE) {
            uint finer = finer_levels(pass.frame, camera, shape, pixel, depth);
            hint = pack_hint(out_of_corner(pass.frame, camera, shape, pixel, visibility), finer);
        }
        pass.tables.hints.at[pixel_index(camera, pixel)] = hint;
    }

    // These take light that their interpolated normal faces away from.
    const uint BENDS_NORMAL = 1u << MAP_NORMAL | 1u << MAP_CLEARCOAT_NORMAL | MATERIAL_CUSTOM;
    bool bends_normal = (flags & BENDS_NORMAL) != 0 || uint64_t(pass.frame.decal_tiles) != 0;
    vec3 normal = is_physical && !bends_normal ? shape.normal * shape.side : vec3(0.0);
    float footprint = footprint_at(pass.frame, depth);
    vec4 footprints = footprints_of(footprint, footprint_scales(coarsening), hint);
    // Each side of a translucent surface takes the lights that it faces, and a point in a corner is read in two places.
    // `Receiver.clearance` only moves a point towards the light, so it needs nothing of its own.
    bool is_translucent = is_physical && (flags & MATERIAL_TRANSLUCENT) != 0;
    uint sides = is_translucent ? 2 : 1, places = way_out_of_corner(hint) != vec3(0.0) ? 2 : 1;
    for (uint i = 0; i < sides * places && !has_overflowed; i++) {
        vec3 face_normal = shape.face_normal * (i < places ? shape.side : -shape.side);
        vec3 push = i % 2 == 0 ? way_out_of_corner(hint) : vec3(0.0);
        Receiver receiver = Receiver(shape.position, face_normal, push, vec3(0.0), footprint, footprints, 0.0);
        request_lights(pixel, receiver, is_translucent ? face_normal : normal, is_physical);
    }
}
