#version 460
// Writes patches over the starts of objects. Thousands of small copy commands would cost far more, on both sides.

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
