#version 460
// Gives each vertex that was split off for its tangent whatever has been written to the one that it came from.

#include "common/work_list.glsl"
#include "refit/interface.glsl"

layout(local_size_x = BLOCK_VERTICES) in;
layout(push_constant, scalar) uniform Push { CopySplitsPass pass; };

void main() {
    uint index = WORKGROUP_INDEX * BLOCK_VERTICES + gl_LocalInvocationIndex;
    if (index >= pass.count) {
        return;
    }
    Primitive primitive = pass.primitive.at[0];
    uint source = pass.sources.at[index], copy = pass.first_copy + index;
    vec3_Mut positions = vec3_Mut(pass.vertices);
    positions.at[copy] = positions.at[source];
    if (primitive.normals_offset != 0) {
        vec3_Mut normals = vec3_Mut(pass.vertices + primitive.normals_offset);
        normals.at[copy] = normals.at[source];
    }
    if (primitive.uv_set_count > 0) {
        vec2_Mut(uint64_t(primitive.uvs)).at[copy] = primitive.uvs.at[source];
    }
    if (uint64_t(primitive.colors) != 0) {
        vec4_Mut(uint64_t(primitive.colors)).at[copy] = primitive.colors.at[source];
    }
}
