#version 460
// Shades the transparent fragments that can be seen, with a thread for each, by the code that shades opaque pixels.

#include "common/work_list.glsl"
#include "lighting/custom_surface.glsl"
#include "lighting/pixel_bin.glsl"
#include "transparency/custom_shade.glsl"
#include "transparency/layers.glsl"
#include "transparency/shade_bindings.glsl"
#include "transparency/transmission.glsl"

layout(local_size_x = FRAGMENT_THREADS) in;
layout(constant_id = 2) const bool HAS_FIRST_PERSON = false;
layout(constant_id = 3) const bool HAS_LINES = false;

// As `ShadedFragment::glazing` holds it.
vec4 this_glazing = vec4(0.0);

// The share of its light that this point gives. That is its alpha, unless a premultiplied colour is brighter.
float presence(uint flags) {
    float brightest = (flags & MATERIAL_PREMULTIPLIED) != 0 ? largest(this_point.albedo + this_point.emissive) : 0.0;
    return max(this_point.alpha, min(brightest, 1.0));
}

// The surface's exposed, premultiplied colour.
vec4 shade(View camera, ivec2 pixel, Object object, api_Fragment fragment, uint flags) {
    // The stylised modes have no refraction, and draw glass with this alpha.
    const float GHOST = 0.3;
    float left_open = 0.0;
    // The share of the colour's alpha that also covers what is behind it.
    float covering = (flags & MATERIAL_ADDITIVE) != 0 ? 0.0 : 1.0;
#if SHADES
    vec4 color = hook_shade(fragment, describe_surface(this_point));
    if ((flags & MATERIAL_PREMULTIPLIED) != 0) {
        covering = clamp(color.a, 0.0, 1.0);
        color.a = 1.0;
    }
#else
    // The colour is lit as the straight one that it stands for, so that highlights thin out with the rest.
    if ((flags & MATERIAL_PREMULTIPLIED) != 0) {
        float share = presence(flags);
        covering = max(this_point.alpha, 0.0) / share;
        this_point.albedo /= share;
        this_point.emissive /= share;
        this_point.alpha = share;
    }
    vec4 color = vec4(shade_point(camera, pixel, this_point, this_to_eye), this_point.alpha);
    if (HAS_TRANSMISSION && pass.frame.mode == SHADING_PBR) {
        vec3 tint;
        vec4 through = transmitted(camera, pixel, object, this_point, this_to_eye, tint);
        color.rgb += through.rgb;
        float refracted = dot(through.rgb, vec3(1.0)) / max(dot(color.rgb, vec3(1.0)), 1e-30);
        this_glazing = vec4((tint - through.a) * clamp(color.a, 0.0, 1.0), refracted);
        left_open = through.a;
    } else {
        color.a *= mix(1.0, GHOST, clear_share(this_point));
    }
#endif
    Atmosphere air = pass.frame.atmosphere;
    // The fog in front of it is in the picture already, wherever it does not cover that.
    air.fog_color *= covering;
    color.rgb = through_fog(air, color.rgb, this_distance());
    float covered = covering * (1.0 - left_open * exp(-air.fog_density * this_distance()));
    return vec4(clamp(color.rgb * pass.frame.exposure, 0.0, LARGEST_HALF), covered) * clamp(color.a, 0.0, 1.0);
}

vec4 shade(SortedFragment stored) {
    SceneTables scene = pass.frame.scene;
    View camera = camera_with_lens(pass.frame, HAS_FIRST_PERSON && is_first_person(uintBitsToFloat(stored.depth)));
    this_pixel = pixel_of(stored);
    Shape shape = HAS_LINES ? load_any_shape(pass.frame, camera, stored.id, this_pixel, camera.gradient_scale)
                            : load_shape(pass.frame, camera, stored.id, this_pixel, camera.gradient_scale);
    widen_gradients(shape);
    Object object = shape.placed.object;
    api_Fragment fragment = describe_fragment(scene, camera, shape, this_pixel, false);
    this_point = load_custom_surface_point(scene, camera, shape, this_pixel);
    place_receiver(this_point, shape, this_pixel, uintBitsToFloat(stored.depth), false);
    this_to_eye = fragment.to_eye;
    Material_Ptr material = material_of(scene, object);
    uint flags = material.flags;
    bool blends = (flags & MATERIAL_BLENDS) != 0, is_line = HAS_LINES && (object.flags & OBJECT_LINES) != 0;
    // A triangle's alpha was tested as it was rasterised.
    bool is_cut = is_line && max(this_point.alpha, 0.0) < material.mask.cutoff;
    if (blends ? SHADES == 0 && presence(flags) < FAINTEST : is_cut) {
        return vec4(0.0);
    }
    if (SHADES == 0 && (!blends || (stored.flags & FRAGMENT_SOLID) != 0)) {
        this_point.alpha = 1.0;
    }
    if (is_line && shape.placed.primitive.normals_offset == 0 && !this_point.unlit) {
        this_point.albedo += this_point.emissive;
        this_point.unlit = true;
    }
    vec4 color = shade(camera, this_pixel, object, fragment, flags);
    float fade = has_look(object) ? look_of(scene, object).fade : 1.0;
    this_glazing.rgb *= fade;
    return color * fade;
}

void main() {
    uint slot = WORKGROUP_INDEX * FRAGMENT_THREADS + gl_LocalInvocationIndex;
    if (slot >= pass.sorted.at[0].count) {
        return;
    }
    SortedFragment stored = load_sorted(pass.layers.pool, slot);
    if (stored.id != 0 && is_on_side(pass.layers, stored)
        && (pass.bin == NONE || pixel_bin(pass.frame.scene, uvec2(stored.id, stored.depth)) == pass.bin)) {
        pass.layers.shaded.at[slot].color = pack_halves(shade(stored));
        if ((stored.flags & FRAGMENT_GLASS) != 0) {
            pass.layers.shaded.at[slot].glazing = packUnorm4x8(this_glazing);
        }
    }
}
