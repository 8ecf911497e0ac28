// Where light_tiles.comp leaves its bits: one for each point or spot light, for each tile of the picture.

#include "common/view.glsl"

uint light_word_count(FrameConstants_Ref frame) {
    return divide_up(frame.at[0].local_light_count, 32);
}

uint first_light_word(FrameConstants_Ref frame, ivec2 pixel) {
    uvec2 tile = uvec2(pixel) / LIGHT_TILE;
    return (tile.y * divide_up(frame.at[0].camera.size.x, LIGHT_TILE) + tile.x) * light_word_count(frame);
}
