// The light that a point sends to the eye: emission, ambient light, IBL, suns, and its tile's lamps.

#include "common/light_masks.glsl"
#include "lighting/ibl.glsl"
#include "lighting/this_frame.glsl"
#include "shadows/footprints.glsl"
#include "shadows/shadow_lookup.glsl"

// `is_opaque` is a constant. A fragment's pages were asked for by its depth alone, so it is kept close to where that
// puts it, which only a sliver's or a vast triangle's rounding would not be.
void place_receiver(inout SurfacePoint point, Shape shape, ivec2 pixel, float depth, bool is_opaque) {
    FrameConstants_Ptr frame = this_frame();
    float footprint = footprint_at(frame, depth);
    // A leaf that stands for several must not look past more of its neighbours than they did.
    float chord = shape.chord / widening_of(shape.placed.cluster);
    point.standing = Standing(pixel, 0, footprint, chord, 5e-7 * size_of(shape));
    if (uint64_t(frame.shadows.pool) != 0 && is_opaque) {
        point.standing.hint = frame.shadows.hints.at[pixel_index(frame.camera, pixel)];
    } else if (uint64_t(frame.shadows.pool) != 0) {
        vec3 by_depth = unprojected(frame, pixel, depth), off = point.position - by_depth;
        float most = footprint * frame.shadows.tolerance;
        point.position = length(off) <= most ? point.position : by_depth + normalize_or(off, vec3(0.0)) * (0.99 * most);
    }
}

bool is_shadowed(SurfacePoint point, Light light) {
    return point.receives_shadows && light.page_key != 0;
}

Receiver receiver_of(SurfacePoint point, vec3 to_light) {
    // A slanting ray crosses more of a wall. Below this cosine, little light enters anyway.
    const float LEAST_COSINE = 0.2;
    Standing it = point.standing;
    float cosine = dot(point.face_normal, to_light), slant = 1.0 / max(abs(cosine), LEAST_COSINE);
    vec4 footprints = footprints_of(it.footprint, this_frame().shadows.footprint_scales.at[0], it.hint);
    vec3 push = way_out_of_corner(it.hint);
    Receiver receiver =
        Receiver(point.position, point.face_normal, push, to_light, it.footprint, footprints, it.rounding * slant);
    // A surface that lets light through is lit from behind wherever its back is out of shadow.
    if ((HAS_DIFFUSE_TRANSMISSION || HAS_TRANSMISSION) && cosine < 0.0 && this_frame().mode == SHADING_PBR) {
        receiver.normal = -receiver.normal;
        receiver.clearance += point.lobes.wall_thickness * slant;
    } else {
        receiver.clearance += 3.0 * it.chord * clamp(1.0 - 4.0 * cosine, 0.0, 1.0);
    }
    return receiver;
}

// The share of each colour of a sun's light that reaches a point.
vec3 sun_visibility(SurfacePoint point, Light sun) {
    if (!is_shadowed(point, sun)) {
        return vec3(1.0);
    }
    float view_distance = dot(point.position, camera_forward());
    return sun_shadow(this_frame(), sun, receiver_of(point, -sun.direction), view_distance, point.standing.pixel);
}

vec3 sun_light(SurfacePoint point, ViewTerms terms, Light sun) {
    Incidence incidence = incidence_of(sun, -sun.direction, 1.0);
    if (!may_reflect(point, incidence)) {
        return vec3(0.0);
    }
    return sun_visibility(point, sun) * sun.intensity * evaluate_bsdf(point, terms, incidence);
}

// The range window and the cone are those that KHR_lights_punctual recommends.
vec3 lamp_light(SurfacePoint point, ViewTerms terms, Light lamp, vec3 eye) {
    vec3 from_light = seen_from(lamp.position, point.position, eye);
    float distance_squared = max(dot(from_light, from_light), 1e-20), inverse_distance = inversesqrt(distance_squared);
    vec3 to_light = -from_light * inverse_distance;
    float reach = distance_squared * lamp.inverse_range * lamp.inverse_range;
    float cone = clamp(dot(lamp.direction, -to_light) * lamp.cone_scale + lamp.cone_offset, 0.0, 1.0);
    if (reach >= 1.0 || cone == 0.0) {
        return vec3(0.0);
    }
    Incidence incidence = incidence_of(lamp, to_light, inverse_distance);
    float falloff =
        cone * cone / (HAS_AREA_LIGHTS ? max(distance_squared, lamp.radius * lamp.radius) : distance_squared);
    if (HAS_AREA_LIGHTS && lamp.half_size.x > 0.0) {
        vec2 half_size = lamp.half_size * inverse_distance;
        incidence.half_sides = mat2x3(lamp.right * half_size.x, cross(lamp.direction, lamp.right) * half_size.y);
        vec3 irradiance = rectangle_irradiance(to_light, incidence.half_sides);
        incidence.direction = normalize_or(irradiance, to_light);
        incidence.radius = sqrt(min(length(irradiance) / PI, 1.0));
        falloff = length(irradiance) / (4.0 * lamp.half_size.x * lamp.half_size.y);
    }
    if (!may_reflect(point, incidence)) {
        return vec3(0.0);
    }
    vec3 light = lamp.intensity * ((1.0 - reach * reach) * falloff);
    if (is_shadowed(point, lamp)) {
        light *= lamp_shadow(this_frame(), lamp, receiver_of(point, to_light), from_light, point.standing.pixel);
    }
    return light * evaluate_bsdf(point, terms, incidence);
}

vec3 shade_physically(View camera, ivec2 pixel, SurfacePoint point, vec3 to_eye) {
    if (point.unlit) {
        return point.albedo;
    }
    ViewTerms terms = view_terms(point, to_eye);
    vec3 ambient = this_frame().ambient * (1.0 - clear_share(point));
    vec3 color = point.emissive * (1.0 - terms.clearcoat_fresnel) + point.albedo * ambient * point.occlusion;
    if (HAS_DIFFUSE_TRANSMISSION) {
        // Ambient light falls on both sides, so what is transmitted from the back replaces as much of what the front
        // reflects.
        vec3 change = (point.lobes.diffuse_transmission_color - point.albedo) * translucent_share(point);
        color += change * this_frame().ambient * point.occlusion;
    }
    if (HAS_ENVIRONMENT) {
        color += image_based_light(point, terms);
    }

    Light_Ref lights = this_frame().lights;
    uint sun_count = this_frame().sun_count;
    for (uint i = 0; i < sun_count; i++) {
        Light sun = lights.at[i];
        color += sun_light(point, terms, sun);
    }

    uint word_count = light_word_count(this_frame()), first_word = first_light_word(this_frame(), pixel);
    for (uint word = 0; word < word_count; word++) {
        for (uint bits = this_frame().light_masks.at[first_word + word]; bits != 0; bits &= bits - 1) {
            Light lamp = lights.at[sun_count + 32 * word + uint(findLSB(bits))];
            color += lamp_light(point, terms, lamp, camera.origin);
        }
    }
    return color;
}
