#version 460
// Takes each pixel's depth out of the visibility buffer, to be copied to an image.

#include "common/view.glsl"
#include "outputs/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { OutputPass pass; };

void main() {
    View camera = pass.frame.camera;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(uvec2(pixel), camera.size))) {
        pass.depths.at[pixel_index(camera, pixel)] = load_visibility(camera, pixel).y;
    }
}
