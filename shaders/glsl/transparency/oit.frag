#version 460
// Order-independent transparency (OIT), with a k-buffer. Everything is drawn twice, or with glass three times. The
// first draw keeps the depths of each pixel's nearest OIT_LAYERS surfaces, in order (Liu et al., "FreePipe", 2010). The
// next shades each surface into the attachment for its layer, and oit_composite.comp blends those. Surfaces beyond the
// last layer blend straight onto the view's colour, in the order of their draws.

#include "lighting/custom_surface.glsl"
#include "transparency/custom_shade.glsl"
#include "transparency/oit_bindings.glsl"
#include "transparency/transmission.glsl"

layout(constant_id = 2) const bool SORTS = false;
layout(location = 0) flat in uint id;
layout(location = 1) in float along;
// The layers, nearest first, and then the view's colour.
layout(location = 0) out vec4 layers[OIT_LAYERS + 1];

// After its layers' depths, a pixel has the depths of its nearest surface that hides all behind it, and of its nearest
// glass.
const uint OCCLUDER_SLOT = OIT_LAYERS, GLASS_SLOT = OIT_LAYERS + 1;
// An alpha this near to 0 or 1 counts as that: it is half a step of an 8-bit channel.
const float FAINTEST = 0.5 / 255.0;

// Inserts a depth into a pixel's k-buffer. Each atomic keeps the nearer depth, and passes the other on to the next
// layer.
void insert_depth(uint_Mut depths, uint depth, uint flags) {
    if ((flags & MATERIAL_TRANSMITS) != 0) {
        atomicMax(depths.at[GLASS_SLOT], depth);
    } else if (SHADES != 0 ? (flags & MATERIAL_HIDES) != 0 : this_point.alpha >= 1.0 - FAINTEST) {
        atomicMax(depths.at[OCCLUDER_SLOT], depth);
    }
    for (uint layer = 0; layer < OIT_LAYERS && depth != 0; layer++) {
        uint held = atomicMax(depths.at[layer], depth);
        // Surfaces at the same depth share a layer.
        depth = held == depth ? 0 : min(held, depth);
    }
}

// Whether a surface is unhidden, and on the side of the pixel's nearest glass that this draw shades.
bool is_drawn_now(uint_Mut depths, uint depth) {
    uint glass = depths.at[GLASS_SLOT];
    return depth >= depths.at[OCCLUDER_SLOT] && (glass != 0 && depth >= glass) == (pass.is_in_front != 0);
}

// The surface's exposed, premultiplied colour.
vec4 shade(View camera, ivec2 pixel, Object object, api_Fragment fragment) {
    // The stylised modes have no refraction, and draw glass with this alpha.
    const float GHOST = 0.3;
    float left_open = 0.0;
#if SHADES
    vec4 color = hook_shade(fragment, describe_surface(this_point));
#else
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
    color.rgb = through_fog(air, color.rgb, this_distance());
    float covered = 1.0 - left_open * exp(-air.fog_density * this_distance());
    return vec4(clamp(color.rgb * pass.frame.exposure, 0.0, LARGEST_HALF), covered) * clamp(color.a, 0.0, 1.0);
}

void main() {
    View camera = camera_with_lens(pass.frame, pass.is_first_person != 0);
    SceneTables scene = pass.frame.scene;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    uint_Mut depths = uint_Mut(uint64_t(pass.depths) + uint64_t(pixel_index(camera, pixel)) * (4 * OIT_WORDS));
    float z = gl_FragCoord.z * (pass.is_first_person != 0 ? FIRST_PERSON_DEPTH : 1.0);
    uint depth = floatBitsToUint(max(z, 1e-30));
    if (gl_HelperInvocation || depth < load_visibility(camera, pixel).y || is_clipped(camera, pixel, z)
        || (!SORTS && !is_drawn_now(depths, depth))) {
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
    if (blends ? SHADES == 0 && this_point.alpha < FAINTEST : max(this_point.alpha, 0.0) < material.mask.cutoff) {
        discard;
    }
    this_point.alpha = blends || SHADES != 0 ? this_point.alpha : 1.0;
    if (SORTS) {
        insert_depth(depths, depth, flags);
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
    uint layer = 0;
    for (uint i = 0; i < OIT_LAYERS; i++) {
        layer += uint(depths.at[i] > depth);
    }
    layers[0] = layer == 0 ? color : vec4(0.0);
    layers[1] = layer == 1 ? color : vec4(0.0);
    layers[2] = layer == 2 ? color : vec4(0.0);
    layers[3] = layer == 3 ? color : vec4(0.0);
    layers[4] = layer == 4 ? color : vec4(0.0);
}
