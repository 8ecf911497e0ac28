// A cluster's vertices, each projected once by a workgroup that has a thread for each of its triangles.

#include "visibility/screen_bounds.glsl"

shared uvec4 vertices[CLUSTER_VERTICES];

void project_vertex(View view, PlacedCluster placed, uint slot, vec3 position) {
    if (slot < placed.cluster.vertex_count) {
        SnappedVertex vertex = snap_vertex(view, clip_from_local(view, placed.object, position));
        vertices[slot] = uvec4(vertex.place, floatBitsToUint(vec2(vertex.depth, vertex.inverse_w)));
    }
}

// A thread has two at most, and waits for both at once.
void project_vertices(View view, PlacedCluster placed) {
    uvec2 slots = gl_LocalInvocationIndex + uvec2(0, CLUSTER_TRIANGLES);
    uvec2 loaded = min(slots, placed.cluster.vertex_count - 1);
    uvec2 indices = uvec2(load_vertex(placed, loaded.x), load_vertex(placed, loaded.y));
    mat2x3 positions = mat2x3(load_position(view, placed, indices.x), load_position(view, placed, indices.y));
    project_vertex(view, placed, slots.x, positions[0]);
    project_vertex(view, placed, slots.y, positions[1]);
}

SnappedVertex projected(uint slot) {
    uvec4 bits = vertices[slot];
    return SnappedVertex(ivec2(bits.xy), uintBitsToFloat(bits.z), uintBitsToFloat(bits.w));
}

SnappedTriangle projected(uvec3 slots) {
    return SnappedTriangle(SnappedVertex[3](projected(slots.x), projected(slots.y), projected(slots.z)));
}
