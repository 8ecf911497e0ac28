#version 460
// Gathers the transparent fragments that the hardware finds. No attachment holds any number of layers, so these alone
// are written with atomics, after the depth test.

#include "visibility/hardware_sample.glsl"
#include "visibility/gather.glsl"

layout(early_fragment_tests) in;

// Not every device has subgroups in fragment shaders.
uint take_slot(uint_Mut count) {
    return atomicAdd(count.at[0], 1);
}

uint own_shard() {
    uvec2 block = uvec2(gl_FragCoord.xy) / PIXEL_TILE;
    return (block.x + 5 * block.y + names.x) % POOL_SHARDS;
}

void main() {
    MaskPoint point = this_mask_point();
    View camera = pass.views.at[CAMERA_VIEW];
    ivec2 pixel = this_pixel();
    float depth = this_depth();
    uint id = names.x, bits = floatBitsToUint(depth);
    if (!gl_HelperInvocation && depth > 0.0 && !is_left_open(id, pixel, depth)
        && is_wanted(camera.target, camera.size.x, id, pixel, bits)) {
        Object object = pass.scene.objects.at[owner_of(pass.scene, id / CLUSTER_TRIANGLES)];
        gather(camera.size.x, load_veil(object), this_mask(), point, id, pixel, bits);
    }
}
