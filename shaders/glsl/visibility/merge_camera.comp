#version 460
// Merges the hardware's attachments into the visibility buffer, by the rule of the software rasteriser's atomics.

#include "common/view.glsl"
#include "visibility/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { MergePass pass; };
layout(set = 0, binding = 0) uniform texture2D depths;
layout(set = 0, binding = 1) uniform sampler depth_sampler;
layout(set = 1, binding = 0) uniform texture2D ids;
layout(set = 1, binding = 1) uniform sampler id_sampler;

void main() {
    View camera = pass.views.at[CAMERA_VIEW];
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size)) || pass.has_drawn.at[0] == 0) {
        return;
    }
    float depth = texelFetch(sampler2D(depths, depth_sampler), pixel, 0).x * camera.nearest_depth;
    if (depth == 0.0) {
        return;
    }
    uint id = pass.has_ids != 0 ? floatBitsToUint(texelFetch(sampler2D(ids, id_sampler), pixel, 0).x) : 0;
    uvec2 drawn = uvec2(max(id, LEAST_NORMAL_FLOAT) - LEAST_NORMAL_FLOAT, floatBitsToUint(depth));
    if (pack64(drawn) > pack64(load_visibility(camera, pixel))) {
        uvec2_Mut(camera.target).at[pixel_index(camera, pixel)] = drawn;
    }
}
