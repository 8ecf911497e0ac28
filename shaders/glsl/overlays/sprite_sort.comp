#version 460
// Gives each sprite a key that puts the furthest first, and sorts each block of keys by a bitonic network (Batcher,
// "Sorting Networks and Their Applications", 1968). Sprites are parallel to the picture, so their order along the view
// holds at every pixel.

#include "overlays/sprite_run.glsl"

layout(local_size_x = SORT_THREADS) in;
layout(push_constant, scalar) uniform Push { SpriteSortPass pass; };

shared uvec2 keys[SORT_BLOCK];

uvec2 key_of(uint index) {
    SpriteBatch batch = batch_of(pass.run, index);
    vec3 position = batch.sprites.at[index - batch.first].position;
    float along_view = (pass.frame.view_from_world * (position - pass.frame.camera.origin)).z;
    return uvec2(~floatBitsToUint(along_view > 0.0 ? along_view : 0.0), index);
}

void main() {
    uint thread = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * SORT_BLOCK;
    uint count = min(pass.run.count - first, SORT_BLOCK);
    // The network needs a power of two. The keys that fill it up sort last.
    uint size = 2u << findMSB(max(count - 1, 1));
    for (uint i = thread; i < size; i += SORT_THREADS) {
        keys[i] = uvec2(NONE);
        if (i < count) {
            keys[i] = key_of(first + i);
        }
    }
    barrier();

    for (uint width = 2; width <= size; width *= 2) {
        for (uint gap = width / 2; gap > 0; gap /= 2) {
            for (uint pair = thread; pair < size / 2; pair += SORT_THREADS) {
                uint low = 2 * pair - (pair & (gap - 1)), high = low + gap;
                uvec2 a = keys[low], b = keys[high];
                if (comes_before(b, a) == ((low & width) == 0)) {
                    keys[low] = b;
                    keys[high] = a;
                }
            }
            barrier();
        }
    }

    for (uint i = thread; i < count; i += SORT_THREADS) {
        pass.keys.at[first + i] = keys[i];
    }
}
