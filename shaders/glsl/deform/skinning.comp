#version 460
// Morphs and skins vertices, with a workgroup for each cluster that may be drawn of each posed copy of one primitive.
// It also writes the cluster's AABB, for culling. A vertex that clusters share is written by each, with the same value.

#include "common/detail.glsl"
#include "common/shape.glsl"
#include "common/subgroup.glsl"
#include "common/work_list.glsl"
#include "deform/interface.glsl"

layout(local_size_x = POSE_THREADS) in;
layout(push_constant, scalar) uniform Push { SkinningPass pass; };

// Past this, squared distances overflow.
const float WORLD_EDGE = 1e18;

struct Vertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;
};

// The cluster's AABB, as ordered integers: the minimum corner, then the negated maximum, so that atomicMin finds both.
shared int corners[6];

// Maps a float's bits to an integer that sorts as the float does. It is its own inverse.
int ordered(int bits) {
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

Vertex morphed(Deformation deformation, uint64_t block, uint index, uint vertex_count) {
    Vertex vertex = Vertex(deformation.positions.at[index], vec3(0.0), vec4(0.0));
    if (uint64_t(deformation.normals) != 0) {
        vertex.normal = deformation.normals.at[index];
    }
    if (uint64_t(deformation.tangents) != 0) {
        vertex.tangent = deformation.tangents.at[index];
    }
    for (uint target = 0; target < deformation.targets; target++, index += vertex_count) {
        float weight = float_Ref(block + pass.weights_offset).at[target];
        if (weight != 0.0) {
            vertex.position += weight * deformation.target_positions.at[index];
            if (uint64_t(deformation.target_normals) != 0) {
                vertex.normal += weight * deformation.target_normals.at[index];
            }
            if (uint64_t(deformation.target_tangents) != 0) {
                vertex.tangent.xyz += weight * deformation.target_tangents.at[index];
            }
        }
    }
    return vertex;
}

Vertex skinned(Deformation deformation, uint64_t block, uint index, Vertex vertex) {
    vec4_Ref joints = vec4_Ref(block + pass.joints_offset);
    mat3x4 rows = mat3x4(0.0);
    for (uint i = index * deformation.influences; i < (index + 1) * deformation.influences; i++) {
        uint first = 3 * deformation.joints.at[i];
        rows += deformation.weights.at[i] * mat3x4(joints.at[first], joints.at[first + 1], joints.at[first + 2]);
    }
    mat3 m = mat3(transpose(rows)), cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float handedness = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    vec4 tangent = vec4(m * vertex.tangent.xyz, vertex.tangent.w * handedness);
    return Vertex(vec4(vertex.position, 1.0) * rows, cofactors * vertex.normal * handedness, tangent);
}

void main() {
    Primitive primitive = pass.primitive.at[0];
    uint posing = WORKGROUP_INDEX / pass.cluster_count;
    uint cluster_index = cut_range(even_tolerance(pass.errors.x), primitive).x + WORKGROUP_INDEX % pass.cluster_count;
    if (posing >= pass.count || !is_in_any_cut(pass.errors, primitive, cluster_index)) {
        return;
    }
    uint thread = gl_LocalInvocationIndex;
    if (thread < 6) {
        corners[thread] = ordered(floatBitsToInt(WORLD_EDGE));
    }
    barrier();

    Deformation deformation = pass.deformation;
    Cluster cluster = primitive.clusters.at[cluster_index];
    uint64_t block = pass.posings.at[posing].block, vertices = block + pass.vertices_offset;
    vec3 low = vec3(WORLD_EDGE), high = -low;
    for (uint slot = thread; slot < cluster.vertex_count; slot += POSE_THREADS) {
        uint index = primitive.cluster_vertices.at[cluster.first_vertex + slot];
        Vertex vertex = morphed(deformation, block, index, primitive.vertex_count);
        if (deformation.influences > 0) {
            vertex = skinned(deformation, block, index, vertex);
        }
        // Replaces NaN and huge values by zero. It compares bits, since Metal's fast math assumes that there is no NaN.
        uvec3 sizes = floatBitsToUint(vertex.position) & 0x7fffffff;
        vec3 position = mix(vec3(0.0), vertex.position, lessThan(sizes, uvec3(floatBitsToUint(WORLD_EDGE))));
        vec3_Mut(vertices).at[index] = position;
        if (primitive.normals_offset != 0) {
            vec3_Mut(vertices + primitive.normals_offset).at[index] = normalize_or(vertex.normal, vec3(0.0));
        }
        if (primitive.tangents_offset != 0) {
            vec4 tangent = vec4(normalize_or(vertex.tangent.xyz, vec3(0.0)), vertex.tangent.w);
            vec4_Mut(vertices + primitive.tangents_offset).at[index] = tangent;
        }
        low = min(low, position);
        high = max(high, position);
    }

    low = subgroupMin(low);
    high = subgroupMax(high);
    if (subgroupElect()) {
        for (uint axis = 0; axis < 3; axis++) {
            atomicMin(corners[axis], ordered(floatBitsToInt(low[axis])));
            atomicMin(corners[3 + axis], ordered(floatBitsToInt(-high[axis])));
        }
    }
    barrier();
    if (thread < 6) {
        float corner = intBitsToFloat(ordered(corners[thread]));
        float_Mut(posed_aabb_address(vertices, cluster_index)).at[thread] = thread < 3 ? corner : -corner;
    }
}
