// The layout of the decal buffer. Each tile of the picture has a word, which is zero if no decal reaches it, and
// otherwise has a bit for each plane that the buffer holds. The planes lie one after another.

#include "common/halves.glsl"
#include "common/view.glsl"
#include "overlays/interface.glsl"

uint decal_tile_index(View camera, ivec2 pixel) {
    uvec2 tile = uvec2(pixel) / DECAL_TILE;
    return tile.y * divide_up(camera.size.x, DECAL_TILE) + tile.x;
}

bool has_plane(uint planes, uint plane) {
    return (planes & (1u << plane)) != 0;
}

uint decal_texel_index(View camera, ivec2 pixel, uint planes, uint plane) {
    return uint(bitCount(planes & ((1u << plane) - 1))) * camera.size.x * camera.size.y + pixel_index(camera, pixel);
}

// A column for each plane. One that the buffer lacks is zero.
mat4 load_decal_planes(uvec2_Ref texels, View camera, ivec2 pixel, uint planes) {
    mat4 values = mat4(0.0);
    for (uint plane = 0; plane < DECAL_PLANES; plane++) {
        if (has_plane(planes, plane)) {
            values[plane] = unpack_halves(texels.at[decal_texel_index(camera, pixel, planes, plane)]);
        }
    }
    return values;
}
