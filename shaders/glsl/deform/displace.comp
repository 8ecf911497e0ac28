#version 460
// Runs a custom material's `displace` on an object's vertices, and writes them to memory of the object's own. Later
// passes read them like any other vertices. There is a workgroup for each cluster that may be drawn, and a vertex that
// clusters share is written by each, with the same value.

#include "common/custom_fragment.glsl"
#include "common/detail.glsl"
#include "deform/interface.glsl"

layout(local_size_x = POSE_THREADS) in;
layout(push_constant, scalar) uniform Push { DisplacePass pass; };

void displace(Displaced job, Object object, Primitive primitive, uint index) {
    float reach = pass.scene.materials.at[object.material].displacement;
    vec3 rest = vec3_Ref(job.rest).at[index];
    vec2 uv = load_uv(object, primitive, FIRST_UV_SET, index);
    api_Vertex vertex = api_Vertex(rest, vec3(0.0), uv, vec4(1.0), object.world_from_local);
    if (primitive.normals_offset != 0) {
        vertex.normal = vec3_Ref(job.rest + primitive.normals_offset).at[index];
    }
    if (uint64_t(primitive.colors) != 0) {
        vertex.color = primitive.colors.at[index];
    }
#if DISPLACES
    hook_displace(vertex);
#endif

    // Culling pads the object's AABBs by the material's declared displacement, so no vertex may move further.
    vec3_Mut(object.vertices).at[index] = clamp(vertex.position, rest - reach, rest + reach);
    if (primitive.normals_offset != 0) {
        vec3_Mut(object.vertices + primitive.normals_offset).at[index] = vertex.normal;
    }
    if (primitive.tangents_offset != 0) {
        vec4 tangent = vec4_Ref(job.rest + primitive.tangents_offset).at[index];
        vec4_Mut(object.vertices + primitive.tangents_offset).at[index] = tangent;
    }
}

void main() {
    Displaced job = pass.displaced.at[gl_WorkGroupID.y];
    Object object = pass.scene.objects.at[job.object];
    Primitive primitive = object.primitive.at[0];
    uvec2 range = cut_range(even_tolerance(job.errors.x), primitive);
    uint index = min(range.x + gl_WorkGroupID.z * DISPATCH_ROW + gl_WorkGroupID.x, range.y - 1);
    if (gl_WorkGroupID.z * DISPATCH_ROW + gl_WorkGroupID.x >= range.y - range.x
        || !is_in_any_cut(job.errors, primitive, index)) {
        return;
    }
    begin_material(pass.scene, object);
    PlacedCluster placed = load_cluster(object, index);
    for (uint slot = gl_LocalInvocationIndex; slot < placed.cluster.vertex_count; slot += POSE_THREADS) {
        displace(job, object, primitive, load_vertex(placed, slot));
    }
}
