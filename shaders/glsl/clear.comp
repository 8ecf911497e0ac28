#version 460
// Empties the words of consecutive views of one size, one for each Z. A view's words are padded to 16 bytes.

#include "work_list.glsl"

layout(local_size_x = 256) in;
layout(push_constant, scalar) uniform Push { ClearPass pass; };

void main() {
    View view = pass.views.at[pass.first_view + gl_WorkGroupID.z];
    uint quads = divide_up(view.size.x * view.size.y * pass.words_per_pixel, 4);
    for (uint i = gl_GlobalInvocationID.x; i < quads; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        uvec4_Mut(view.words).at[i] = uvec4(0);
    }
}
