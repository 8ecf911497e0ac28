// The layout of the light masks that lighting/light_tiles.comp writes: for each screen tile, a bit for each lamp in
// view, in 32-bit words.

#include "common/view.glsl"

uint light_word_count(FrameConstants_Ptr frame) {
    return divide_up(frame.lamp_count.at[0], 32);
}

uint first_light_word(FrameConstants_Ptr frame, ivec2 pixel) {
    uvec2 tile = uvec2(pixel) / LIGHT_TILE;
    return (tile.y * divide_up(frame.camera.size.x, LIGHT_TILE) + tile.x) * light_word_count(frame);
}
