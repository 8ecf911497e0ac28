#version 460
// Copies the positions that a frame is about to deform again, which motion vectors will want. Each workgroup makes one
// copy, since thousands of small copy commands would cost far more.

#include "common/work_list.glsl"
#include "post/interface.glsl"

layout(local_size_x = 128) in;
layout(push_constant, scalar) uniform Push { KeepVerticesPass pass; };

void main() {
    if (WORKGROUP_INDEX >= pass.count) {
        return;
    }
    VertexCopy copy = pass.copies.at[WORKGROUP_INDEX];
    for (uint word = gl_LocalInvocationIndex; word < copy.words; word += gl_WorkGroupSize.x) {
        copy.to.at[word] = copy.from.at[word];
    }
}
