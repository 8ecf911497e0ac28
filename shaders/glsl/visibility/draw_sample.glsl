// What happens to a covered pixel: the depth range, the alpha test and the atomic write. Every rasteriser ends here,
// for the camera and for every shadow map.

#if INT64_ATOMICS
#extension GL_EXT_shader_atomic_int64 : require
#endif

#include "common/bayer.glsl"
#include "common/custom_fragment.glsl"
#include "common/textures.glsl"
#include "visibility/interface.glsl"

layout(push_constant, scalar) uniform Push { RasterPass pass; };
layout(constant_id = 0) const uint WRITE = WRITE_SHADOW;
layout(constant_id = 1) const bool MASKED = false;
layout(constant_id = 2) const bool CLIPPED = false;
layout(constant_id = 3) const bool FADES = false;

// Where and how a cluster is drawn: its view's visibility buffer or shadow map, and its material's alpha test.
struct RasterTarget {
    uint64_t address;
    uint view;
    uint width;
    float nearest_depth;
    Mask mask;
};

// A triangle's id and the planes that are interpolated across it.
struct TriangleSetup {
    uint id;
    DepthPlane depth;
    MaskPlanes mask;
};

// The mip level is explicit and the sampler isotropic, or the rasterisers would disagree.
bool passes_alpha_test(Mask mask, MaskPlanes planes, vec2 offset) {
    precise float w = 1.0 / evaluate(planes.inverse_w, offset);
    vec3 over_w = vec3(evaluate(planes.u, offset), evaluate(planes.v, offset), evaluate(planes.alpha, offset));
    precise vec3 change = over_w * w;
    precise vec3 value = planes.first + change;
    precise float alpha = value.z;
    if (mask.slots != NONE) {
        precise vec2 du = fma(-change.xx, planes.inverse_w.xy, planes.u.xy) * (w * mask.size.x);
        precise vec2 dv = fma(-change.yy, planes.inverse_w.xy, planes.v.xy) * (w * mask.size.y);
        precise vec2 squares = fma(du, du, dv * dv);
        float level = min(0.5 * log2(max(max(squares.x, squares.y), 0.25)), mask.last_level);
        float texel = textureLod(TEXTURE(MAP_BASE_COLOR, MASK_SAMPLER, mask.slots), value.xy, level).a;
        // Samplers may round n/255 down, and an alpha that equals the cutoff must pass.
        alpha *= min(texel * 1.00002, 1.0);
    }
    return max(alpha, 0.0) >= mask.cutoff;
}

void draw_sample(RasterTarget target, TriangleSetup setup, ivec2 pixel) {
    vec2 offset = vec2(pixel - setup.depth.origin);
    float depth = clamp(evaluate(setup.depth.depth, offset), setup.depth.bounds.x, setup.depth.bounds.y);
    if (!(depth > 0.0 && depth <= target.nearest_depth)) {
        return;
    }
    if (CLIPPED && is_clipped(pass.views.at[CAMERA_VIEW], pixel, depth)) {
        return;
    }
    // A fading caster covers its share of the texels, and PCF averages them. All of its surfaces leave the same ones
    // open, so its shadow is no darker where they overlap.
    if (FADES && float(bayer_rank(pixel)) + 0.5 > 64.0 * fade_of(pass.scene, setup.id / CLUSTER_TRIANGLES)) {
        return;
    }
    // Positive floats order as their bits do.
    uint bits = floatBitsToUint(depth);
    uint index = uint(pixel.y) * target.width + uint(pixel.x);
    uint depth_index = WRITE == WRITE_SHADOW ? index : 2 * index + 1;
    uint_Mut texels = uint_Mut(target.address);

    if (WRITE == WRITE_ID && texels.at[depth_index] != bits) {
        return;
    }
    if (MASKED && !passes_alpha_test(target.mask, setup.mask, offset)) {
        return;
    }
#if DISCARDS
    View view = pass.views.at[target.view];
    Shape shape = load_shape(pass.scene, view, setup.id, pixel, view.mip_scale);
    if (hook_discards(describe_fragment(pass.scene, view, shape, pixel, WRITE == WRITE_SHADOW))) {
        return;
    }
#endif

    if (WRITE == WRITE_SHADOW) {
        atomicMax(texels.at[depth_index], bits);
    } else if (WRITE == WRITE_DEPTH) {
        // The id pass keeps the largest id, so that of a first-phase surface which is now hidden must be cleared.
        uint behind = atomicMax(texels.at[depth_index], bits);
        if (behind != 0 && behind < bits) {
            atomicAnd(texels.at[2 * index], 0);
        }
    } else if (WRITE == WRITE_ID) {
        atomicMax(texels.at[2 * index], setup.id);
    } else {
#if INT64_ATOMICS
        atomicMax(uint64_t_Mut(target.address).at[index], pack64(uvec2(setup.id, bits)));
#endif
    }
}
