// What happens to a pixel that the software rasteriser covers: the depth range, the tests and the atomic write.

#if INT64_ATOMICS
#extension GL_EXT_shader_atomic_int64 : require
#endif

#include "visibility/draw_caster.glsl"
#include "visibility/gather_in_compute.glsl"

// `pixel` counts samples, which are SAMPLE_STEP pixels apart.
void draw_sample(RasterTarget target, TriangleSetup setup, ivec2 pixel) {
    pixel *= SAMPLE_STEP;
    vec2 offset = offset_of(setup, pixel);
    float depth = sample_depth(setup, pixel);
    if (!is_drawn_at(target, setup, pixel, depth)) {
        return;
    }
    // Positive floats order as their bits do.
    uint bits = floatBitsToUint(depth);
    if (IS_CASTER) {
        draw_caster(target, setup, pixel, bits);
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
