#version 460
// Makes each vertex's normal the mean of its faces', weighted by their angles there (Thürmer and Wüthrich, "Computing
// Vertex Normals from Polygonal Facets", 1998). A thread gathers its own faces, so the sum has one order.

#include "common/shape.glsl"
#include "common/work_list.glsl"
#include "refit/interface.glsl"

layout(local_size_x = BLOCK_VERTICES) in;
layout(push_constant, scalar) uniform Push { AutoNormalsPass pass; };

void main() {
    if (WORKGROUP_INDEX >= pass.count) {
        return;
    }
    uint block = WORKGROUP_INDEX;
    if (uint64_t(pass.blocks) != 0) {
        block = pass.blocks.at[block];
    }
    uint vertex = block * BLOCK_VERTICES + gl_LocalInvocationIndex;
    if (vertex >= pass.vertex_count) {
        return;
    }
    vec3_Ref positions = vec3_Ref(pass.vertices);
    vec3 position = positions.at[vertex], sum = vec3(0.0);
    uint first = pass.starts.at[vertex], end = min(pass.starts.at[vertex + 1], first + NORMAL_WEDGES);
    for (uint wedge = first; wedge < end; wedge++) {
        uvec2 others = pass.wedges.at[wedge];
        vec3 ahead = normalize_or(positions.at[others.x] - position, vec3(0.0));
        vec3 behind = normalize_or(positions.at[others.y] - position, vec3(0.0));
        vec3 face = cross(ahead, behind);
        float sine = length(face);
        // Below this, the face's direction is rounding.
        if (sine > 1e-6) {
            sum += face * (atan(sine, dot(ahead, behind)) / sine);
        }
    }
    vec3_Mut(pass.vertices + pass.primitive.at[0].normals_offset).at[vertex] = normalize_or(sum, vec3(0.0, 1.0, 0.0));
}
