#version 460
// Order-independent transparency (OIT), with a k-buffer. Everything is drawn twice, or with glass three times. The
// first draw keeps the depths of each pixel's nearest OIT_LAYERS surfaces, in order. The next shades each surface into
// the attachment for its layer, and oit_composite.comp blends those. Surfaces beyond the last layer blend straight onto
// the view's colour, in the order of their draws. Fading instances are drawn twice before that, to find their fronts.
// An additive surface takes no layer: it is added to that of the next surface behind it.

#include "lighting/custom_surface.glsl"
#include "transparency/custom_shade.glsl"
#include "transparency/k_buffer.glsl"
#include "transparency/oit_bindings.glsl"
#include "transparency/transmission.glsl"

layout(constant_id = 2) const bool SORTS = false;
layout(location = 0) flat in uint id;
layout(location = 1) in float along;
// The layers, nearest first, and then the view's colour.
layout(location = 0) out vec4 layers[OIT_LAYERS + 1];

// An alpha this near to 0 or 1 counts as that: it is half a step of an 8-bit channel.
const float FAINTEST = 0.5 / 255.0;

// Whether this point hides what is behind it, or would if its instance did not fade.
bool is_solid(uint flags) {
    bool covers = SHADES != 0 ? (flags & MATERIAL_HIDES) != 0 : this_point.alpha >= 1.0 - FAINTEST;
    return covers && (flags & (MATERIAL_TRANSMITS | MATERIAL_ADDITIVE)) == 0;
}

void insert_depth(uint_Mut depths, uint depth, uint flags) {
    if ((flags & MATERIAL_TRANSMITS) != 0) {
        atomicMax(depths.at[GLASS_SLOT], depth);
    } else if (is_solid(flags) && pass.fade_key == 0) {
        atomicMax(depths.at[OCCLUDER_SLOT], depth);
    }
    insert_sorted(depths, depth);
}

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
        vec4 through = transmitted(camera, pixel, object, this_point, this_to_eye);
        color.rgb += through.rgb;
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

void main() {
    View camera = camera_with_lens(pass.frame, pass.is_first_person != 0);
    SceneTables scene = pass.frame.scene;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    uint_Mut depths = words_of_pixel(pass.depths, pixel_index(camera, pixel), OIT_WORDS);
    float z = gl_FragCoord.z * (pass.is_first_person != 0 ? FIRST_PERSON_DEPTH : 1.0);
    uint depth = floatBitsToUint(max(z, 1e-30));
    uint opaque_depth = load_visibility(camera, pixel).y;
    if (gl_HelperInvocation || depth < opaque_depth || is_clipped(camera, pixel, z)
        || (!SORTS && !is_drawn_now(depths, depth, pass.step == OIT_IN_FRONT))) {
        discard;
    }
    uint layer = SORTS ? 0 : layer_of(depths, depth);
    if (!SORTS && (pass.layer_mask >> layer & 1) == 0) {
        discard;
    }
    uint_Mut fronts = words_of_pixel(pass.fronts, pixel_index(camera, pixel), FRONT_WORDS);
    if (SORTS && pass.step == OIT_LIST_FADING) {
        insert_sorted(fronts, pass.fade_key);
        discard;
    }
    uint front = pass.fade_key != 0 ? find_front(fronts, pass.fade_key) : NONE;
    if (front != NONE && depth < fronts.at[FRONT_DEPTH + front]) {
        discard;
    }
    Shape shape = pass.is_line_or_point != 0 ? load_line_shape(scene, camera, id, along)
                                      : load_shape(scene, camera, id, pixel, pass.frame.gradient_scale);
    if (shape.side == 0.0) {
        discard;
    }
    api_Fragment fragment = describe_fragment(scene, camera, shape, pixel, false);
#if DISCARDS
    if (hook_discards(fragment)) {
        discard;
    }
#endif
    this_point = load_custom_surface_point(scene, camera, shape, pixel);
    this_to_eye = fragment.to_eye;
    Material_Ptr material = material_of(scene, shape.placed.object);
    uint flags = material.flags;
    bool blends = (flags & MATERIAL_BLENDS) != 0;
    if (blends ? SHADES == 0 && presence(flags) < FAINTEST : max(this_point.alpha, 0.0) < material.mask.cutoff) {
        discard;
    }
    this_point.alpha = blends || SHADES != 0 ? this_point.alpha : 1.0;
    if (SORTS) {
        if (pass.step == OIT_SORT) {
            insert_depth(depths, depth, flags);
        }
        if (front != NONE && is_solid(flags)) {
            // Of triangles at the front's depth, the largest id is shown, as in the visibility buffer.
            bool finds_depth = pass.step == OIT_FIND_FRONTS;
            atomicMax(fronts.at[(finds_depth ? FRONT_DEPTH : FRONT_ID) + front], finds_depth ? depth : id);
        }
        // Always true. Metal may skip a shader that it can prove to discard, atomics and all.
        if (uint64_t(pass.depths) != 0) {
            discard;
        }
        return;
    }
    if (front != NONE && is_solid(flags) && id != fronts.at[FRONT_ID + front]) {
        discard;
    }
    if (pass.is_line_or_point != 0 && shape.placed.primitive.normals_offset == 0 && !this_point.unlit) {
        this_point.albedo += this_point.emissive;
        this_point.unlit = true;
    }

    vec4 color = shade(camera, pixel, shape.placed.object, fragment, flags);
    if (has_look(shape.placed.object)) {
        color *= look_of(scene, shape.placed.object).fade;
    }
    if (opaque_depth == 0 && (flags & (MATERIAL_ADDITIVE | MATERIAL_PREMULTIPLIED)) != 0) {
        atomicOr(depths.at[OCCLUDER_SLOT], LIGHTS_BACKGROUND);
    }
    layers[0] = layer == 0 ? color : vec4(0.0);
    layers[1] = layer == 1 ? color : vec4(0.0);
    layers[2] = layer == 2 ? color : vec4(0.0);
    layers[3] = layer == 3 ? color : vec4(0.0);
    layers[4] = layer == 4 ? color : vec4(0.0);
}
