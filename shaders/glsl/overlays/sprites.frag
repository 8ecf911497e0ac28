#version 460
// Blends a sprite onto the view's colour, wherever no surface is in front of it, opaque or transparent.

#define VARYING in
#include "overlays/sprite_fragment.glsl"
#include "transparency/k_buffer.glsl"

layout(location = 0) out vec4 color;

void main() {
    mat2 slopes = mat2(dFdx(place), dFdy(place));
    View camera = pass.frame.camera;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    if (gl_HelperInvocation || !is_unhidden(camera, pixel)) {
        discard;
    }
    if (uint64_t(pass.oit_depths) != 0) {
        uint_Mut depths = words_of_pixel(uint_Mut(uint64_t(pass.oit_depths)), pixel_index(camera, pixel), OIT_WORDS);
        if (depths.at[0] > sprite_depth()) {
            discard;
        }
    }
    color = shade_sprite(camera, pixel, slopes);
}
