#version 460
// Where a sprite is behind a transparent surface, blends it onto the OIT layer that comes next. That layer's own
// surface is behind the sprite, and is there already.

#define VARYING in
#include "overlays/sprite_fragment.glsl"
#include "transparency/k_buffer.glsl"

// The layers, nearest first, and then the view's colour.
layout(location = 0) out vec4 layers[OIT_LAYERS + 1];

void main() {
    mat2 slopes = mat2(dFdx(place), dFdy(place));
    View camera = pass.frame.camera;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    uint_Mut depths = words_of_pixel(uint_Mut(uint64_t(pass.oit_depths)), pixel_index(camera, pixel), OIT_WORDS);
    if (gl_HelperInvocation || depths.at[0] <= sprite_depth() || !is_unhidden(camera, pixel)
        || !is_drawn_now(depths, sprite_depth(), pass.is_in_front != 0)) {
        discard;
    }
    vec4 color = shade_sprite(camera, pixel, slopes);
    uint layer = layer_of(depths, sprite_depth());
    layers[0] = vec4(0.0);
    layers[1] = layer == 1 ? color : vec4(0.0);
    layers[2] = layer == 2 ? color : vec4(0.0);
    layers[3] = layer == 3 ? color : vec4(0.0);
    layers[4] = layer == 4 ? color : vec4(0.0);
}
