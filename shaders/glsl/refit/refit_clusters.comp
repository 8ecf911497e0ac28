#version 460
// Finds a cluster's AABB and its longest edge again, with a workgroup for each cluster.

#include "common/work_list.glsl"
#include "refit/interface.glsl"

layout(local_size_x = BLOCK_VERTICES) in;
layout(push_constant, scalar) uniform Push { RefitPass pass; };

// The negated minimum corner, so that one maximum finds everything.
shared vec3 negated_lows[BLOCK_VERTICES];
// The maximum corner, and the longest edge's squared length.
shared vec4 highs[BLOCK_VERTICES];

vec3 corner_position(Primitive primitive, Cluster cluster, uint slot) {
    return pass.positions.at[primitive.cluster_vertices.at[cluster.first_vertex + (slot & 0xff)]];
}

void main() {
    if (WORKGROUP_INDEX >= pass.count) {
        return;
    }
    uint index = WORKGROUP_INDEX, thread = gl_LocalInvocationIndex;
    if (uint64_t(pass.clusters) != 0) {
        index = pass.clusters.at[index];
    }
    Primitive primitive = pass.primitive.at[0];
    Cluster cluster = primitive.clusters.at[index];

    vec3 low = corner_position(primitive, cluster, primitive.cluster_triangles.at[cluster.first_triangle]);
    vec4 high = vec4(low, 0.0);
    for (uint triangle = thread; triangle < cluster.triangle_count; triangle += BLOCK_VERTICES) {
        uint slots = primitive.cluster_triangles.at[cluster.first_triangle + triangle];
        vec3 a = corner_position(primitive, cluster, slots);
        vec3 b = corner_position(primitive, cluster, slots >> 8);
        vec3 c = corner_position(primitive, cluster, slots >> 16);
        float longest = max(dot(a - b, a - b), max(dot(b - c, b - c), dot(c - a, c - a)));
        low = min(low, min(a, min(b, c)));
        high = max(high, vec4(max(a, max(b, c)), longest));
    }

    negated_lows[thread] = -low;
    highs[thread] = high;
    for (uint stride = BLOCK_VERTICES / 2; stride > 0; stride /= 2) {
        barrier();
        if (thread < stride) {
            negated_lows[thread] = max(negated_lows[thread], negated_lows[thread + stride]);
            highs[thread] = max(highs[thread], highs[thread + stride]);
        }
    }
    if (thread == 0) {
        low = -negated_lows[0];
        high = highs[0];
        // Culling leaves room for the rounding of these.
        Cluster_Mut clusters = Cluster_Mut(uint64_t(primitive.clusters));
        clusters.at[index].center = 0.5 * (high.xyz + low);
        clusters.at[index].half_extent = 0.5 * (high.xyz - low);
        clusters.at[index].longest_edge = sqrt(high.w);
    }
}
