// A facet is a triangle as its pixels need it. Setting one up is a third of a pixel's shading, so the facets of large
// triangles are stored, once a frame. Every step is `precise`: a stored facet has the bits of a fresh one.

#include "common/triangle.glsl"

struct Facet {
    uvec3 corners;
    // The pixel that the planes start from.
    ivec2 origin;
    vec3 inverse_w;
    // The barycentrics of corners 1 and 2, divided by W.
    mat2x3 barycentrics;
    bool is_snapped;
    bool shows_back;
    // The first corner, relative to the camera, and from there to the others.
    vec3 first;
    mat2x3 edges;
    // The corners', at any one scale. They are zero if the primitive has none.
    mat3 normals;
};

vec3 exact_cross(vec3 a, vec3 b) {
    precise vec3 result = fma(a.yzx, b.zxy, -(a.zxy * b.yzx));
    return result;
}

// By the inverse transpose, up to a positive factor.
mat3 normals_to_world(Object object, mat3 normals) {
    mat4x3 m = object.world_from_local;
    m = mat4x3(exact_cross(m[1], m[2]), exact_cross(m[2], m[0]), exact_cross(m[0], m[1]), vec3(0.0));
    normals = is_mirrored(object) ? -normals : normals;
    return mat3(transform_vector(m, normals[0]), transform_vector(m, normals[1]), transform_vector(m, normals[2]));
}

Facet set_up_facet(View camera, PlacedCluster placed, uint index) {
    mat4x3 m = placed.object.world_from_local;
    uvec3 corners = load_corners(placed, index);
    mat3 positions = load_positions(camera, placed, corners), normals = mat3(0.0);
    Triangle triangle = project_triangle(camera, clip_from_local(camera, placed.object, positions));
    Planes planes = triangle_planes(triangle, camera.size);
    precise vec3 a = positions[1] - positions[0], b = positions[2] - positions[0];
    if (placed.primitive.normals_offset != 0) {
        normals = normals_to_world(placed.object, load_normals(camera, placed, corners));
    }
    return Facet(
        corners, planes.depth.origin, planes.inverse_w, mat2x3(planes.barycentric1, planes.barycentric2),
        is_snapped(triangle.snapped), signed_area(triangle) > 0.0, relative_from_local(camera, m, positions[0]),
        mat2x3(transform_vector(m, a), transform_vector(m, b)), normals);
}

// Where a cluster id is looked for in the table of stored facets. Only one of those that share a row is stored.
uint facet_row(uint id) {
    return (id ^ id / FACET_ROWS) % FACET_ROWS;
}

// A stored facet is eight vectors. The vectors of its planes and edges take the first three words of each.
void store_facet(uvec4_Mut facets, uint slot, Facet f) {
#define STORE(index, three, word) facets.at[FACET_VECTORS * slot + index] = uvec4(floatBitsToUint(three), word)
    uvec3 normal = floatBitsToUint(f.normals[2]);
    STORE(0, f.inverse_w, uint(f.origin.x & 0xffff | f.origin.y << 16));
    STORE(1, f.barycentrics[0], uint(f.is_snapped) | uint(f.shows_back) << 1);
    STORE(2, f.barycentrics[1], f.corners.x);
    STORE(3, f.first, f.corners.y);
    STORE(4, f.edges[0], f.corners.z);
    STORE(5, f.edges[1], normal.x);
    STORE(6, f.normals[0], normal.y);
    STORE(7, f.normals[1], normal.z);
}

Facet load_facet(FrameConstants_Ptr frame, uint slot) {
#define WORDS(index) frame.facets.at[FACET_VECTORS * slot + index]
    uvec4 v0 = WORDS(0), v1 = WORDS(1), v2 = WORDS(2), v3 = WORDS(3);
    uvec4 v4 = WORDS(4), v5 = WORDS(5), v6 = WORDS(6), v7 = WORDS(7);
#define THREE(words) uintBitsToFloat(words.xyz)
    return Facet(
        uvec3(v2.w, v3.w, v4.w), ivec2(v0.w << 16, v0.w) >> 16, THREE(v0), mat2x3(THREE(v1), THREE(v2)),
        (v1.w & 1) != 0, (v1.w & 2) != 0, THREE(v3), mat2x3(THREE(v4), THREE(v5)),
        mat3(THREE(v6), THREE(v7), uintBitsToFloat(uvec3(v5.w, v6.w, v7.w))));
}

// For the passes that follow the camera's. `camera` has the lens that drew the triangle.
Facet find_facet(FrameConstants_Ptr frame, View camera, uint id) {
    uint cluster = id / CLUSTER_TRIANGLES, index = id % CLUSTER_TRIANGLES;
    uvec2 row = frame.facet_rows.at[facet_row(cluster)];
    if (row.x == cluster + 1) {
        return load_facet(frame, row.y + index);
    }
    return set_up_facet(camera, load_cluster(frame.scene, cluster), index);
}
