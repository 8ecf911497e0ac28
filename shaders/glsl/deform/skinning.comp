#version 460
// A workgroup for each cluster of each posed instance of one part: morphs its vertices, skins them, and leaves their
// box for culling. A vertex that clusters share is written by each, with the same value.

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

// The least X, Y and Z, and then the least of their negatives.
shared int corners[6];

// From a float's bits to an integer that orders as it does, and back.
int ordered(int bits) {
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

Vertex morphed(Deformation it, uint64_t block, uint index, uint vertex_count) {
    Vertex vertex = Vertex(it.positions.at[index], vec3(0.0), vec4(0.0));
    if (uint64_t(it.normals) != 0) {
        vertex.normal = it.normals.at[index];
    }
    if (uint64_t(it.tangents) != 0) {
        vertex.tangent = it.tangents.at[index];
    }
    for (uint target = 0; target < it.targets; target++, index += vertex_count) {
        float weight = float_Ref(block + pass.weights_offset).at[target];
        if (weight != 0.0) {
            vertex.position += weight * it.target_positions.at[index];
            if (uint64_t(it.target_normals) != 0) {
                vertex.normal += weight * it.target_normals.at[index];
            }
            if (uint64_t(it.target_tangents) != 0) {
                vertex.tangent.xyz += weight * it.target_tangents.at[index];
            }
        }
    }
    return vertex;
}

Vertex skinned(Deformation it, uint64_t block, uint index, Vertex vertex) {
    vec4_Ref joints = vec4_Ref(block + pass.joints_offset);
    mat3x4 rows = mat3x4(0.0);
    for (uint i = index * it.influences; i < (index + 1) * it.influences; i++) {
        uint first = 3 * it.joints.at[i];
        rows += it.weights.at[i] * mat3x4(joints.at[first], joints.at[first + 1], joints.at[first + 2]);
    }
    mat3 m = mat3(transpose(rows)), cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float handedness = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    vec4 tangent = vec4(m * vertex.tangent.xyz, vertex.tangent.w * handedness);
    return Vertex(vec4(vertex.position, 1.0) * rows, cofactors * vertex.normal * handedness, tangent);
}

void main() {
    uint posing = WORKGROUP_INDEX / pass.cluster_count, cluster_index = WORKGROUP_INDEX % pass.cluster_count;
    if (posing >= pass.count) {
        return;
    }
    uint thread = gl_LocalInvocationIndex;
    if (thread < 6) {
        corners[thread] = ordered(floatBitsToInt(WORLD_EDGE));
    }
    barrier();

    Deformation deformation = pass.deformation;
    Primitive primitive = pass.primitive.at[0];
    Cluster cluster = primitive.clusters.at[cluster_index];
    uint64_t block = pass.posings.at[posing].block, vertices = block + pass.vertices_offset;
    vec3 low = vec3(WORLD_EDGE), high = -low;
    for (uint slot = thread; slot < cluster.vertex_count; slot += POSE_THREADS) {
        uint index = primitive.cluster_vertices.at[cluster.first_vertex + slot];
        Vertex vertex = morphed(deformation, block, index, primitive.vertex_count);
        if (deformation.influences > 0) {
            vertex = skinned(deformation, block, index, vertex);
        }
        // Compared as integers, since Metal's fast math takes it that there is no NaN.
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
        float_Mut(posed_box_address(vertices, cluster_index)).at[thread] = thread < 3 ? corner : -corner;
    }
}
