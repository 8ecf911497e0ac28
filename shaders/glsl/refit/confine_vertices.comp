#version 460
// Follows a host's pass that has written vertices. Objects are culled and shadows are kept by the bounds that it
// stated, so positions are clamped to those; and normals are made unit.

#include "common/shape.glsl"
#include "common/work_list.glsl"
#include "refit/interface.glsl"

layout(local_size_x = BLOCK_VERTICES) in;
layout(push_constant, scalar) uniform Push { ConfinePass pass; };

// It compares bits, since Metal's fast math assumes that there is no NaN.
vec3 finite_or_zero(vec3 value) {
    return mix(vec3(0.0), value, lessThan(floatBitsToUint(value) & 0x7fffffff, uvec3(0x7f800000)));
}

void main() {
    uint vertex = WORKGROUP_INDEX * BLOCK_VERTICES + gl_LocalInvocationIndex;
    if (vertex >= pass.count) {
        return;
    }
    vec3_Mut positions = vec3_Mut(pass.vertices);
    positions.at[vertex] = clamp(finite_or_zero(positions.at[vertex]), pass.low, pass.high);
    uint64_t normals_offset = pass.primitive.at[0].normals_offset;
    if (normals_offset != 0) {
        vec3_Mut normals = vec3_Mut(pass.vertices + normals_offset);
        vec3 normal = finite_or_zero(normals.at[vertex]);
        // One that is unit already is left as it is, or it would drift from frame to frame.
        normals.at[vertex] = abs(dot(normal, normal) - 1.0) < 1e-5 ? normal : normalize_or(normal, vec3(0.0));
    }
}
