#version 460
// Morphs colours and UVs, with a thread for each vertex of each posed copy of one primitive. Each copy has a
// `Primitive` record of its own that points at the results, so later passes need not know that they were morphed.

#include "common/work_list.glsl"
#include "deform/interface.glsl"

layout(local_size_x = POSE_THREADS) in;
layout(push_constant, scalar) uniform Push { MorphAttributesPass pass; };

// Past this, products of UVs overflow.
const float LARGEST_UV = 1e18;

vec4 morphed_color(float_Ref weights, uint index) {
    vec4 color = pass.morphs.colors.at[index];
    for (uint target = 0; target < pass.targets; target++, index += pass.vertex_count) {
        if (weights.at[target] != 0.0) {
            color += weights.at[target] * pass.morphs.target_colors.at[index];
        }
    }
    // The comparison also turns NaN into zero, which a clamp need not.
    return mix(vec4(0.0), min(color, 1.0), greaterThan(color, vec4(0.0)));
}

vec2 morphed_uv(float_Ref weights, uint index) {
    vec2 uv = pass.morphs.uvs.at[index];
    for (uint target = 0; target < pass.targets; target++, index += pass.uv_count) {
        if (weights.at[target] != 0.0) {
            uv += weights.at[target] * pass.morphs.target_uvs.at[index];
        }
    }
    return mix(vec2(0.0), uv, lessThan(abs(uv), vec2(LARGEST_UV)));
}

void main() {
    uint workgroups = divide_up(pass.vertex_count, POSE_THREADS), posing = WORKGROUP_INDEX / workgroups;
    uint vertex = WORKGROUP_INDEX % workgroups * POSE_THREADS + gl_LocalInvocationIndex;
    if (posing >= pass.count || vertex >= pass.vertex_count) {
        return;
    }
    uint64_t block = pass.posings.at[posing].block;
    float_Ref weights = float_Ref(block + pass.weights_offset);
    if (uint64_t(pass.morphs.colors) != 0) {
        vec4_Mut(block + pass.colors_offset).at[vertex] = morphed_color(weights, vertex);
    }
    for (uint index = vertex; index < pass.uv_count; index += pass.vertex_count) {
        vec2_Mut(block + pass.uvs_offset).at[index] = morphed_uv(weights, index);
    }
}
