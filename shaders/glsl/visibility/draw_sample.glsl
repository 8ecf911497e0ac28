// What happens to a pixel inside a triangle: the depth range, the alpha test and the write. Every rasteriser, for the
// camera and for every shadow, ends here.

#if INT64_ATOMICS
#extension GL_EXT_shader_atomic_int64 : require
#endif

#define MATERIAL_SET 1
#include "common/custom_fragment.glsl"
#include "common/textures.glsl"
#include "visibility/interface.glsl"

layout(push_constant, scalar) uniform Push { RasterPass pass; };
layout(constant_id = 0) const uint WRITE = WRITE_SHADOW;
layout(constant_id = 1) const bool MASKED = false;
layout(constant_id = 2) const bool CLIPPED = false;

// What is the same for a whole cluster.
struct Target {
    uint64_t words;
    uint view;
    uint width;
    float nearest_depth;
    Mask mask;
};

// What is the same for a whole triangle.
struct Surface {
    uint id;
    DepthPlane depth;
    MaskPlanes mask;
};

// The level is explicit and the sampler isotropic, or the rasterisers would disagree.
bool is_covered(Mask mask, MaskPlanes planes, vec2 offset) {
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
        // Samplers round n/255 either way, and equality must pass.
        alpha *= min(texel * 1.00002, 1.0);
    }
    return max(alpha, 0.0) >= mask.cutoff;
}

void draw_sample(Target target, Surface surface, ivec2 pixel) {
    vec2 offset = vec2(pixel - surface.depth.origin);
    float depth = clamp(evaluate(surface.depth.depth, offset), surface.depth.bounds.x, surface.depth.bounds.y);
    if (!(depth > 0.0 && depth <= target.nearest_depth)) {
        return;
    }
    if (CLIPPED && is_clipped(pass.views.at[CAMERA_VIEW], pixel, depth)) {
        return;
    }
    // Positive floats order as their bits do.
    uint bits = floatBitsToUint(depth);
    uint index = uint(pixel.y) * target.width + uint(pixel.x);
    uint depth_word = WRITE == WRITE_SHADOW ? index : 2 * index + 1;
    uint_Mut words = uint_Mut(target.words);

    if (WRITE == WRITE_ID && words.at[depth_word] != bits) {
        return;
    }
    if (MASKED && !is_covered(target.mask, surface.mask, offset)) {
        return;
    }
#if DISCARDS
    View view = pass.views.at[target.view];
    Shape shape = load_shape(pass.scene, view, surface.id, pixel, 1.0);
    if (hook_discards(describe_fragment(pass.scene, view, shape, pixel, WRITE == WRITE_SHADOW))) {
        return;
    }
#endif

    if (WRITE == WRITE_SHADOW) {
        atomicMax(words.at[depth_word], bits);
    } else if (WRITE == WRITE_DEPTH) {
        // The id of a surface from the first phase must not outbid the one that now hides it.
        uint behind = atomicMax(words.at[depth_word], bits);
        if (behind != 0 && behind < bits) {
            atomicAnd(words.at[2 * index], 0);
        }
    } else if (WRITE == WRITE_ID) {
        atomicMax(words.at[2 * index], surface.id);
    } else {
#if INT64_ATOMICS
        atomicMax(uint64_t_Mut(target.words).at[index], pack64(uvec2(surface.id, bits)));
#endif
    }
}
