// Reads textures that have only their coarser levels on the device, and asks for the levels that each read needs.
//
// Such a texture's image starts at a later level. A sampler chooses by the image's own size, so a read by gradients
// needs no correction, and gets the same texels as from the whole for as long as those are there.

#include "common/paging.glsl"

// Samplers only approximate the level that the specification gives.
const float LEVEL_MARGIN = 0.25;
const float MOST_ANISOTROPY = 16.0;

// The first record is of no texture, and changes nothing.
uint stream_index(StreamTables tables, uint stream) {
    return (stream & ~(STREAM_HAS_NO_MIPS | STREAM_IS_ANISOTROPIC)) * tables.is_on;
}

// `level` is the finest that a read may touch, with its texture's coarsening.
void request_level(StreamTables tables, uint stream, StreamedTexture state, float level) {
    level = (stream & STREAM_HAS_NO_MIPS) != 0 ? state.coarsening : level;
    uint bit = 1u << min(uint(max(level, 0.0)), FIRST_CASTER_REQUEST - 1);
    request(tables, tables.texture_requests, stream_index(tables, stream), bit, 2 * bit - 1);
}

// An anisotropic filter goes by the minor axis of the pixel's ellipse. The gradients are in texels.
float finest_level(vec2 dx, vec2 dy, bool is_anisotropic) {
    vec2 reach = max(abs(dx), abs(dy));
    float longest = max(reach.x, reach.y);
    float area = abs(dx.x * dy.y - dx.y * dy.x), half_sum = 0.5 * (dot(dx, dx) + dot(dy, dy));
    float major_squared = half_sum + sqrt(max(half_sum * half_sum - area * area, 0.0));
    float minor = max(area * inversesqrt(max(major_squared, 1e-20)), longest / MOST_ANISOTROPY);
    return log2(max(is_anisotropic ? min(minor, longest) : longest, 1.0)) - LEVEL_MARGIN;
}

// Comes before a read by gradients, which it widens if the texture is coarsened. Returns the level that its image
// starts with.
float stream_by_gradients(StreamTables tables, uint stream, inout vec2 dx, inout vec2 dy) {
    uint index = stream_index(tables, stream);
    if (index == 0) {
        return 0.0;
    }
    StreamedTexture state = tables.textures.at[index];
    float scale = float(1u << uint(state.coarsening));
    dx *= scale;
    dy *= scale;
    float level = finest_level(dx * state.size, dy * state.size, (stream & STREAM_IS_ANISOTROPIC) != 0);
    request_level(tables, stream, state, level);
    return state.first_level;
}

// Comes before a read at a level that is no coarser than `last`. Returns the level to read of its image.
float stream_by_level(StreamTables tables, uint stream, float level, float last) {
    // An image that is minified must still be so once its first level is taken off, or it would get another filter.
    const float MINIFIED = 1.0 / 64.0;
    uint index = stream_index(tables, stream);
    if (index == 0) {
        return level;
    }
    StreamedTexture state = tables.textures.at[index];
    level = min(level + state.coarsening, last);
    request_level(tables, stream, state, level - MINIFIED);
    return level - state.first_level;
}
