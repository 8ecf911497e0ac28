// What glass shows through itself: the picture so far, in levels that halve.

#include "common/halves.glsl"
#include "common/view.glsl"

struct BackdropLevel {
    uint first;
    ivec2 size;
};

BackdropLevel backdrop_level(View camera, uint level) {
    BackdropLevel found = BackdropLevel(0, ivec2(camera.size));
    for (uint i = 0; i < level; i++) {
        found = BackdropLevel(found.first + uint(found.size.x * found.size.y), (found.size + 1) / 2);
    }
    return found;
}

uint last_backdrop_level(View camera) {
    return uint(findMSB(max(camera.size.x, camera.size.y)));
}

uint backdrop_index(BackdropLevel level, ivec2 texel) {
    texel = clamp(texel, ivec2(0), level.size - 1);
    return level.first + uint(texel.y * level.size.x + texel.x);
}
