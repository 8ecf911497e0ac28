// What a blended surface or glass does to the light in a texel of a shadow map. Optical depths are added up as
// integers, so their order does not matter.

#include "lighting/material_maps.glsl"
#include "shadows/window.glsl"
#include "visibility/veil.glsl"

// The share of each colour that glass lets through: what its two faces do not reflect, nor its colour or its volume
// take.
vec3 glass_transmittance(uint view_index, uint id, ivec2 texel) {
    Shape shape = set_up_any_shape(pass.scene, pass.views.at[view_index], id, texel, 2.0);
    Material_Ptr material = material_of(pass.scene, shape.placed.object);
    vec4 color = vec4(1.0), metallic_roughness = color, share = color, thickness = color;
    READ_MAP(MAP_BASE_COLOR, color)
    READ_MAP(MAP_METALLIC_ROUGHNESS, metallic_roughness)
    READ_MAP(MAP_TRANSMISSION, share)
    READ_MAP(MAP_THICKNESS, thickness)
    color *= material.base_color * (load_colors(shape.placed, shape.corners) * shape.barycentrics.at);
    mat3 m = mat3(shape.placed.object.world_from_local);
    float inside = thickness.g * material.lobes.thickness * (length(m[0]) + length(m[1]) + length(m[2])) / 3.0;
    float amplitude = (material.lobes.ior - 1.0) / (material.lobes.ior + 1.0);
    float entering = 1.0 - amplitude * amplitude * material.lobes.specular;
    float clear = share.r * material.lobes.transmission * (1.0 - metallic_roughness.b * material.metallic);
    return color.rgb * exp(-material.lobes.absorption * inside) * (clear * entering);
}

// Saturating sums are still the same in any order. The loop ends, since some thread succeeds in each turn.
void add_optical_depth(uint_Mut pool, uint word, uvec3 steps) {
    const uint MOST_TRIES = 4096;
    uint expected = pool.at[word];
    for (uint tries = 0; tries < MOST_TRIES; tries++) {
        uvec3 sum = min(unpack_optical_depth(expected) + steps, 0x3ff);
        uint found = atomicCompSwap(pool.at[word], expected, sum.r | sum.g << 10 | sum.b << 20);
        tries = found == expected ? MOST_TRIES : tries;
        expected = found;
    }
}

// The solid casters are all in `page` by now, and what lies behind them tints nothing.
void draw_tint(
    uint_Mut pool, uint page, uint view, Veil veil, Mask mask, MaskPoint point, uint id, ivec2 texel, uint depth
) {
    bool is_hidden = pool.at[page + depth_word(texel)] >= depth || page == 0;
    float alpha = MASKED ? min(alpha_at(mask, point), 1.0) : 1.0;
    if ((veil.material_flags & MATERIAL_BLENDS) == 0) {
        alpha = float(alpha >= mask.cutoff);
    }
    // A blended surface's texels of full alpha are solid casters.
    bool is_solid = WRITE == WRITE_TINT && alpha >= 1.0 - FAINTEST;
    if (alpha < FAINTEST || is_solid || is_hidden || is_discarded(view, id, texel)) {
        return;
    }
    vec3 through = WRITE == WRITE_GLASS_TINT ? glass_transmittance(view, id, texel) : vec3(0.0);
    vec3 kept = mix(vec3(1.0), through, alpha * veil.fade);
    atomicMax(pool.at[page + tint_word(texel)], depth);
    add_optical_depth(pool, page + tint_word(texel) + 1, uvec3(0.5 - OPTICAL_STEPS * log(clamp(kept, 1e-4, 1.0))));
}
