#version 460
// Makes one level from the one before. A texel averages exactly the area that it covers, so odd sizes lose nothing.

#include "resident/interface.glsl"
#include "resident/mip.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// The weights of the three finer texels from 2 * index, along one axis: how much of each lies under this texel.
vec3 shares(uint index, uint size, uint finer_size) {
    if (finer_size == 1) {
        return vec3(1.0, 0.0, 0.0);
    }
    return finer_size % 2 == 0 ? vec3(0.5, 0.5, 0.0) : vec3(size - index, size, index + 1) / float(finer_size);
}

void main() {
    uvec2 texel = pass.start + gl_GlobalInvocationID.xy;
    uvec2 size = level_size(pass.level), finer_size = level_size(pass.level - 1);
    if (any(greaterThanEqual(texel, pass.end))) {
        return;
    }
    vec3 across = shares(texel.x, size.x, finer_size.x), down = shares(texel.y, size.y, finer_size.y);
    vec3 plain = vec3(0.0), weighted = vec3(0.0);
    float alpha = 0.0, weight = 0.0;
    for (uint i = 0; i < 9; i++) {
        float share = across[i % 3] * down[i / 3];
        if (share > 0.0) {
            MipTexel finer = load_texel(pass.level - 1, 2 * texel + uvec2(i % 3, i / 3));
            plain += share * finer.color;
            weighted += share * finer.weight * finer.color;
            alpha += share * finer.alpha;
            weight += share * finer.weight;
        }
    }
    vec3 color = weight > 0.0 ? weighted / weight : plain;
    pass.averages.at[texel_index(1, pass.level, texel)] = MipTexel(color, alpha, weight);
}
