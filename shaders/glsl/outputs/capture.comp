#version 460
// Copies a view's colour for materials to read. It adds the background and undoes the exposure, so that a material
// which passes the copy on shows what was there.

#include "common/halves.glsl"
#include "outputs/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { CapturePass pass; };
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D color_image;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D copy;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(color_image)))) {
        vec4 color = imageLoad(color_image, pixel);
        color += pass.background * (1.0 - color.a);
        imageStore(copy, pixel, vec4(min(color.rgb * pass.inverse_exposure, LARGEST_HALF), color.a));
    }
}
