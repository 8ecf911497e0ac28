// What happens to a pixel that the software rasteriser covers: the depth range, the tests and the atomic write.

#if INT64_ATOMICS
#extension GL_EXT_shader_atomic_int64 : require
#endif

#include "visibility/gather_in_compute.glsl"
#include "visibility/tints.glsl"

// Where and how a cluster is drawn: its view's visibility buffer or table of pages, and what its material covers.
struct RasterTarget {
    uint64_t address;
    uint64_t pool;
    uint view;
    uint width;
    float nearest_depth;
    Mask mask;
    Veil veil;
};

// A triangle's id and the planes that are interpolated across it.
struct TriangleSetup {
    uint id;
    DepthPlane depth;
    MaskPlanes mask;
};

MaskPoint mask_point(MaskPlanes planes, vec2 offset) {
    precise float w = 1.0 / evaluate(planes.inverse_w, offset);
    vec3 over_w = vec3(evaluate(planes.u, offset), evaluate(planes.v, offset), evaluate(planes.alpha, offset));
    precise vec3 change = over_w * w;
    precise vec3 value = planes.first + change;
    precise vec2 du = fma(-change.xx, planes.inverse_w.xy, planes.u.xy);
    precise vec2 dv = fma(-change.yy, planes.inverse_w.xy, planes.v.xy);
    return MaskPoint(value.xy, du, dv, w, value.z);
}

void draw_caster(RasterTarget target, TriangleSetup setup, ivec2 texel, vec2 offset, uint depth) {
    uint_Mut pool = uint_Mut(target.pool);
    // A solid caster looks at its page last, so that this load and the mask's wait for memory together.
    uint page = window_page(target.address, texel);
    MaskPoint point = mask_point(setup.mask, offset);
    if (IS_TINT) {
        draw_tint(pool, page, target.view, target.veil, target.mask, point, setup.id, texel, depth);
    } else if ((!MASKED || passes_alpha_test(target.mask, point)) && page != 0
        && !is_discarded(target.view, setup.id, texel)) {
        atomicMax(pool.at[page + depth_word(texel)], depth);
    }
}

// `pixel` counts samples, which are SAMPLE_STEP pixels apart.
void draw_sample(RasterTarget target, TriangleSetup setup, ivec2 pixel) {
    pixel *= SAMPLE_STEP;
    vec2 offset = vec2(pixel - setup.depth.origin);
    float depth = clamp(evaluate(setup.depth.depth, offset), setup.depth.bounds.x, setup.depth.bounds.y);
    if (!(depth > 0.0 && depth <= target.nearest_depth) || is_left_open(setup.id, pixel, depth)) {
        return;
    }
    // Positive floats order as their bits do.
    uint bits = floatBitsToUint(depth);
    if (IS_CASTER) {
        draw_caster(target, setup, pixel, offset, bits);
        return;
    }
    if (WRITE == WRITE_FRAGMENTS) {
        if (is_wanted(target.address, target.width, setup.id, pixel, bits)) {
            gather(target.width, target.veil, target.mask, mask_point(setup.mask, offset), setup.id, pixel, bits);
        }
        return;
    }
    uint index = uint(pixel.y) * target.width + uint(pixel.x);
    uint depth_index = 2 * index + 1;
    uint_Mut texels = uint_Mut(target.address);

    if (WRITE == WRITE_ID && texels.at[depth_index] != bits) {
        return;
    }
    if (MASKED && !passes_alpha_test(target.mask, mask_point(setup.mask, offset))) {
        return;
    }
    if (is_discarded(target.view, setup.id, pixel)) {
        return;
    }

    if (WRITE == WRITE_DEPTH) {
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
