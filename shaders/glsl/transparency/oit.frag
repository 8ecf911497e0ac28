#version 460
// The transparent phase draws everything twice, or with glass three times. First each pixel keeps the depths of its
// nearest few surfaces, in order (Liu et al., "FreePipe", 2010). Then each surface is shaded into the attachment for
// its rank, and oit_composite.comp lays those over each other. Further surfaces blend straight onto the picture, in the
// order of their draws.

#define MATERIAL_SET 2
#include "lighting/custom_surface.glsl"
#include "transparency/interface.glsl"

layout(push_constant, scalar) uniform Push { OitPass pass; };
layout(constant_id = 2) const bool SORTS = false;
layout(set = 1, binding = 0) uniform texture2D opaque_image;
layout(set = 1, binding = 1) uniform sampler opaque_sampler;
layout(location = 0) flat in uint id;
layout(location = 1) in float along;
// The nearest first, and the picture last.
layout(location = 0) out vec4 ranked[OIT_LAYERS + 1];

#include "transparency/transmission.glsl"

const uint HIDING_WORD = OIT_LAYERS, GLASS_WORD = OIT_LAYERS + 1;
// Within half a step of a byte.
const float FAINTEST = 0.5 / 255.0;

#include "transparency/custom_shade.glsl"

// `words` are the pixel's own.
void sort(uint_Mut words, uint depth, uint flags) {
    if ((flags & MATERIAL_TRANSMITS) != 0) {
        atomicMax(words.at[GLASS_WORD], depth);
    } else if (SHADES != 0 ? (flags & MATERIAL_HIDES) != 0 : this_point.alpha >= 1.0 - FAINTEST) {
        atomicMax(words.at[HIDING_WORD], depth);
    }
    for (uint rank = 0; rank < OIT_LAYERS && depth != 0; rank++) {
        uint held = atomicMax(words.at[rank], depth);
        // Surfaces at one depth share a rank.
        depth = held == depth ? 0 : min(held, depth);
    }
}

bool is_drawn_now(uint_Mut words, uint depth) {
    uint glass = words.at[GLASS_WORD];
    return depth >= words.at[HIDING_WORD] && (glass != 0 && depth >= glass) == (pass.is_in_front != 0);
}

// Premultiplied.
vec4 shade(View camera, ivec2 pixel, Object object, api_Fragment fragment) {
    // A mode has no glass, and shows a ghost in its place.
    const float GHOST = 0.3;
    float left_open = 0.0;
#if SHADES
    vec4 color = hook_shade(fragment, describe_surface(this_point));
#else
    vec4 color = vec4(shade_point(camera, pixel, this_point, this_to_eye), this_point.alpha);
    if (HAS_TRANSMISSION && pass.frame.at[0].mode == SHADING_PBR) {
        vec4 through = transmitted(camera, pixel, object, this_point, this_to_eye);
        color.rgb += through.rgb;
        left_open = through.a;
    } else {
        color.a *= mix(1.0, GHOST, clear_share(this_point));
    }
#endif
    Atmosphere air = pass.frame.at[0].atmosphere;
    color.rgb = through_fog(air, color.rgb, this_distance());
    float covered = 1.0 - left_open * exp(-air.fog_density * this_distance());
    return vec4(clamp(color.rgb * pass.frame.at[0].exposure, 0.0, LARGEST_HALF), covered) * clamp(color.a, 0.0, 1.0);
}

void main() {
    View camera = pass.frame.at[0].camera;
    SceneTables scene = pass.frame.at[0].scene;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    uint_Mut words = uint_Mut(uint64_t(pass.depths) + uint64_t(pixel_index(camera, pixel)) * (4 * OIT_WORDS));
    uint depth = floatBitsToUint(max(gl_FragCoord.z, 1e-30));
    if (gl_HelperInvocation || depth < load_visibility(camera, pixel).y || is_clipped(camera, pixel, gl_FragCoord.z)
        || (!SORTS && !is_drawn_now(words, depth))) {
        discard;
    }
    Shape shape = pass.is_line_or_point != 0 ? load_stroke_shape(scene, camera, id, along)
                                      : load_shape(scene, camera, id, pixel, pass.frame.at[0].gradient_scale);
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
    Material_Ref material = material_of(scene, shape.placed.object);
    uint flags = material.at[0].flags;
    bool blends = (flags & MATERIAL_BLENDS) != 0;
    if (blends ? SHADES == 0 && this_point.alpha < FAINTEST : max(this_point.alpha, 0.0) < material.at[0].mask.cutoff) {
        discard;
    }
    this_point.alpha = blends || SHADES != 0 ? this_point.alpha : 1.0;
    if (SORTS) {
        sort(words, depth, flags);
        // Always true. Metal may skip a shader that it can prove to discard, atomics and all.
        if (uint64_t(pass.depths) != 0) {
            discard;
        }
        return;
    }
    if (pass.is_line_or_point != 0 && shape.placed.primitive.normals_offset == 0 && !this_point.unlit) {
        this_point.albedo += this_point.emissive;
        this_point.unlit = true;
    }

    vec4 color = shade(camera, pixel, shape.placed.object, fragment);
    uint rank = 0;
    for (uint i = 0; i < OIT_LAYERS; i++) {
        rank += uint(words.at[i] > depth);
    }
    ranked[0] = rank == 0 ? color : vec4(0.0);
    ranked[1] = rank == 1 ? color : vec4(0.0);
    ranked[2] = rank == 2 ? color : vec4(0.0);
    ranked[3] = rank == 3 ? color : vec4(0.0);
    ranked[4] = rank == 4 ? color : vec4(0.0);
}
