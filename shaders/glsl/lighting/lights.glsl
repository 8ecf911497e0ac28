// The light that a point sends to the eye: emission, ambient light, IBL, suns, and its tile's point and spot lights.

#include "common/light_masks.glsl"
#include "lighting/ibl.glsl"
#include "lighting/this_frame.glsl"
#include "shadows/shadow_lookup.glsl"

bool is_shadowed(SurfacePoint point, Light light) {
    return point.receives_shadows && light.shadow_view_count > 0;
}

Receiver receiver_of(SurfacePoint point, vec3 to_light) {
    // A slanting ray crosses more of a translucent wall. Below this cosine, little light enters anyway.
    const float LEAST_COSINE = 0.2;
    Receiver receiver = Receiver(point.position, point.face_normal, point.bulge, to_light, 0.0);
    float cosine = dot(point.face_normal, to_light);
    if (HAS_DIFFUSE_TRANSMISSION && cosine < 0.0 && this_frame().mode == SHADING_PBR) {
        receiver = other_side(receiver);
        receiver.clearance = point.lobes.wall_thickness / max(-cosine, LEAST_COSINE);
    }
    return receiver;
}

// The share of a sun's light that no caster blocks.
float sun_visibility(SurfacePoint point, Light sun) {
    Receiver receiver = receiver_of(point, -sun.direction);
    return is_shadowed(point, sun) ? sun_shadow(this_frame(), sun, receiver, dot(point.position, camera_forward()))
                                   : 1.0;
}

vec3 sun_light(SurfacePoint point, ViewTerms terms, Light sun) {
    if (!may_reflect(point, -sun.direction)) {
        return vec3(0.0);
    }
    return sun_visibility(point, sun) * sun.intensity * evaluate_bsdf(point, terms, -sun.direction);
}

// The range window and the cone are those that KHR_lights_punctual recommends.
vec3 local_light(SurfacePoint point, ViewTerms terms, Light light, vec3 eye) {
    vec3 from_light = seen_from(light.position, point.position, eye);
    float distance_squared = max(dot(from_light, from_light), 1e-20);
    vec3 to_light = -from_light * inversesqrt(distance_squared);
    float reach = distance_squared * light.inverse_range * light.inverse_range;
    float cone = clamp(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset, 0.0, 1.0);
    if (reach >= 1.0 || cone == 0.0 || !may_reflect(point, to_light)) {
        return vec3(0.0);
    }
    float falloff = (1.0 - reach * reach) * cone * cone / distance_squared;
    if (is_shadowed(point, light)) {
        falloff *= local_shadow(this_frame(), light, receiver_of(point, to_light), from_light);
    }
    return falloff * light.intensity * evaluate_bsdf(point, terms, to_light);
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
            Light light = lights.at[sun_count + 32 * word + uint(findLSB(bits))];
            color += local_light(point, terms, light, camera.origin);
        }
    }
    return color;
}
