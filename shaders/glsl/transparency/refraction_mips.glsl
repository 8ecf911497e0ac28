// The layout of the mip chain that glass refracts: the colour and depth drawn so far, level after level in one buffer.

#include "common/halves.glsl"
#include "common/view.glsl"

struct RefractionLevel {
    uint first;
    ivec2 size;
};

RefractionLevel refraction_level(View camera, uint level) {
    RefractionLevel found = RefractionLevel(0, ivec2(camera.size));
    for (uint i = 0; i < level; i++) {
        found = RefractionLevel(found.first + uint(found.size.x * found.size.y), (found.size + 1) / 2);
    }
    return found;
}

uint last_refraction_level(View camera) {
    return uint(findMSB(max(camera.size.x, camera.size.y)));
}

uint refraction_index(RefractionLevel level, ivec2 texel) {
    texel = clamp(texel, ivec2(0), level.size - 1);
    return level.first + uint(texel.y * level.size.x + texel.x);
}
