#version 460
// Empties the visibility buffer, which is padded to 16 bytes.

#include "common/view.glsl"
#include "visibility/interface.glsl"

layout(local_size_x = 256) in;
layout(push_constant, scalar) uniform Push { ClearPass pass; };

void main() {
    View camera = pass.views.at[CAMERA_VIEW];
    uvec4_Mut quads = uvec4_Mut(camera.target);
    uint count = divide_up(camera.size.x * camera.size.y, 2);
    for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        quads.at[i] = uvec4(0);
    }
}
