// Finds a triangle from its id. Every pass fetches vertices through here.

#include "view.glsl"

// One cluster of one instance.
struct PlacedCluster {
    Instance instance;
    Primitive primitive;
    Cluster cluster;
};

PlacedCluster load_cluster(Instance instance, uint placed) {
    Primitive primitive = instance.primitive.at[0];
    Cluster cluster = primitive.clusters.at[placed - instance.first_cluster];
    return PlacedCluster(instance, primitive, cluster);
}

PlacedCluster load_cluster(SceneTables scene, uint placed) {
    Instance instance = scene.instances.at[scene.cluster_owners.at[placed]];
    return load_cluster(instance, placed);
}

uint triangle_id(uint placed, uint triangle) {
    return placed * CLUSTER_TRIANGLES + triangle;
}

bool is_mirrored(Instance instance) {
    return (instance.flags & INSTANCE_MIRRORED) != 0;
}

// A triangle's vertices, anticlockwise from its front in the world.
uvec3 load_corners(PlacedCluster placed, uint triangle) {
    uint bytes = placed.primitive.cluster_triangles.at[placed.cluster.first_triangle + triangle];
    uvec3 slots = placed.cluster.first_vertex + (uvec3(bytes, bytes >> 8, bytes >> 16) & 0xff);
    uint_Ref vertices = placed.primitive.cluster_vertices;
    uvec3 corners = uvec3(vertices.at[slots.x], vertices.at[slots.y], vertices.at[slots.z]);
    return is_mirrored(placed.instance) ? corners.xzy : corners;
}

// Each of these has a column for each corner.

mat3 load_positions(PlacedCluster placed, uvec3 corners) {
    vec3_Ref positions = vec3_Ref(placed.instance.vertices);
    return mat3(positions.at[corners.x], positions.at[corners.y], positions.at[corners.z]);
}

mat3 load_normals(PlacedCluster placed, uvec3 corners) {
    vec3_Ref normals = vec3_Ref(placed.instance.vertices + placed.primitive.normals_offset);
    return mat3(normals.at[corners.x], normals.at[corners.y], normals.at[corners.z]);
}

mat3x4 load_tangents(PlacedCluster placed, uvec3 corners) {
    vec4_Ref tangents = vec4_Ref(placed.instance.vertices + placed.primitive.tangents_offset);
    return mat3x4(tangents.at[corners.x], tangents.at[corners.y], tangents.at[corners.z]);
}

mat3x4 load_colors(PlacedCluster placed, uvec3 corners) {
    vec4_Ref colors = placed.primitive.colors;
    if (uint64_t(colors) == 0) {
        return mat3x4(vec4(1.0), vec4(1.0), vec4(1.0));
    }
    return mat3x4(colors.at[corners.x], colors.at[corners.y], colors.at[corners.z]);
}

vec2 load_uv(Primitive primitive, TextureMap map, uint vertex) {
    vec2 uv = vec2(0.0);
    if (map.uv_set < primitive.uv_set_count) {
        uv = primitive.uvs.at[map.uv_set * primitive.vertex_count + vertex];
    }
    vec3 u = map.u_from_uv, v = map.v_from_uv;
    precise vec2 result = fma(vec2(u.x, v.x), uv.xx, fma(vec2(u.y, v.y), uv.yy, vec2(u.z, v.z)));
    return result;
}

// Where a map's image is read, after its transform.
mat3x2 load_uvs(PlacedCluster placed, TextureMap map, uvec3 corners) {
    Primitive p = placed.primitive;
    return mat3x2(load_uv(p, map, corners.x), load_uv(p, map, corners.y), load_uv(p, map, corners.z));
}

mat3x4 clip_from_local(View view, Instance instance, mat3 positions) {
    mat4x3 m = instance.world_from_local;
    return mat3x4(
        clip_from_relative(view, relative_from_local(view, m, positions[0])),
        clip_from_relative(view, relative_from_local(view, m, positions[1])),
        clip_from_relative(view, relative_from_local(view, m, positions[2])));
}
