// Reads the textures of sprites and decals. Each has the image and the sampler of its own slot in the bound table.

#include "common/textures.glsl"
#include "overlays/interface.glsl"

// A place in a rectangle of a texture, such as one frame of an atlas.
struct RegionSample {
    vec2 uv;
    vec2 dx;
    vec2 dy;
    vec2 low;
    vec2 high;
};

// `place` goes from 0 to 1 over `region`, which holds the UVs of two opposite corners. The filter is never wider than
// the region, since coarser levels mix it with its neighbours.
RegionSample in_region(vec4 region, vec2 place, vec2 dx, vec2 dy) {
    vec2 span = region.zw - region.xy, extent = max(abs(dx), abs(dy));
    vec2 scale = span / max(extent, 1.0);
    return RegionSample(
        region.xy + place * span, dx * scale, dy * scale, min(region.xy, region.zw), max(region.xy, region.zw));
}

// Keeps the filter inside the region, as a sampler that clamps would if the region were a whole image.
vec2 inset_uv(RegionSample at, ivec2 size) {
    // The coarser of the two levels that are blended reaches furthest. One with next to no weight does not count.
    vec2 levels = log2(max(max(abs(at.dx), abs(at.dy)) * vec2(size), 1.0));
    vec2 inset = 0.5 * min(exp2(ceil(levels - 0.01)) / vec2(size), at.high - at.low);
    return min(max(at.uv, at.low + inset), at.high - inset);
}

#define READ_SLOT(slot) \
    textureGrad( \
        TEXTURE(slot, slot, slot * 0x10001), inset_uv(at, textureSize(TEXTURE(slot, slot, slot * 0x10001), 0)), at.dx, \
        at.dy)

// The slot `NONE` is white.
vec4 read_texture(uint slot, RegionSample at) {
    vec4 texel = vec4(1.0);
#if DESCRIPTOR_INDEXING
    if (slot != NONE) {
        texel = READ_SLOT(slot);
    }
#else
    switch (slot) {
        case 0u: texel = READ_SLOT(0); break;
        case 1u: texel = READ_SLOT(1); break;
        case 2u: texel = READ_SLOT(2); break;
        case 3u: texel = READ_SLOT(3); break;
        case 4u: texel = READ_SLOT(4); break;
        case 5u: texel = READ_SLOT(5); break;
        case 6u: texel = READ_SLOT(6); break;
        case 7u: texel = READ_SLOT(7); break;
    }
#endif
    return texel;
}
