#version 460
// A scatter upload: overwrites the start of each listed object's record with its patch. Thousands of small copy
// commands would cost far more, on the CPU and on the GPU.

#include "common/work_list.glsl"
#include "resident/interface.glsl"

layout(local_size_x = 256) in;
layout(push_constant, scalar) uniform Push { ScatterPass pass; };

void main() {
    uint quad = WORKGROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationIndex, which = quad / pass.patch_quads;
    if (which < pass.count) {
        pass.objects.at[pass.slots.at[which] * pass.object_quads + quad % pass.patch_quads] = pass.patches.at[quad];
    }
}
