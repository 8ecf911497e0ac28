// Vertex fetch: from a triangle id to its object, cluster and vertices. Every pass reads geometry through here.

#include "common/packed_vertices.glsl"
#include "common/view.glsl"
#include "deform/wobble.glsl"

// Reads UV set 0 with no transform.
const TextureMap FIRST_UV_SET = TextureMap(vec3(1.0, 0.0, 0.0), 0, vec3(0.0, 1.0, 0.0), 0);

// One cluster of one object. If it lies in a page, the addresses in the first two are changed to lead there.
struct PlacedCluster {
    Object object;
    Primitive primitive;
    Cluster cluster;
    // Among its primitive's.
    uint index;
};

// How many times as wide its leaves have grown, to stand for those that were thinned out. Their masks and maps are read
// that much more coarsely, as those leaves' would have been.
float widening_of(Cluster cluster) {
    uint added = cluster.smoothing >> 16;
    return 1.0 + float(added) / float(max(65535 - added, 256));
}

void find_in_pages(Primitive primitive, bool is_of_pages, inout uint64_t clusters, inout uint place) {
    ClusterLink link = load_link(primitive, is_of_pages, place);
    uint64_t page = primitive.pages.at[link.page].address;
    // Lavapipe loads even in a branch that is not taken. The first of the clusters that are always there will do.
    clusters = page != 0 ? page : clusters;
    place = page != 0 ? link.place : 0;
}

// Makes a paged cluster look like a primitive of its own.
void enter_page(inout PlacedCluster placed, uint64_t page) {
    uint flags = placed.primitive.page_flags, room = (placed.cluster.vertex_count + 3) & ~3u;
    uint64_t vertices = page + 4ul * placed.cluster.first_vertex;
    uint normals = 12 * room, tangents = normals + ((flags & PAGE_NORMALS) != 0 ? 12 * room : 0);
    uint colors = tangents + ((flags & PAGE_TANGENTS) != 0 ? 16 * room : 0);
    uint uvs = colors + ((flags & PAGE_COLORS) != 0 ? 16 * room : 0);
    placed.object.vertices = vertices;
    placed.primitive.cluster_triangles = uint_Ref(page);
    placed.primitive.normals_offset = (flags & PAGE_NORMALS) != 0 ? normals : 0;
    placed.primitive.tangents_offset = (flags & PAGE_TANGENTS) != 0 ? tangents : 0;
    placed.primitive.colors = vec4_Ref((flags & PAGE_COLORS) != 0 ? vertices + colors : 0ul);
    placed.primitive.uvs = vec2_Ref(vertices + uvs);
    placed.primitive.vertex_count = room;
}

// The cluster must be on the device.
PlacedCluster load_cluster(Object object, uint index) {
    Primitive primitive = object.primitive.at[0];
    uint64_t clusters = uint64_t(primitive.clusters);
    uint place = index;
    if (is_paged(object)) {
        find_in_pages(primitive, is_paged(object), clusters, place);
    }
    PlacedCluster placed = PlacedCluster(object, primitive, Cluster_Ref(clusters).at[place], index);
    if (is_paged(object)) {
        enter_page(placed, clusters);
    }
    return placed;
}

// A cluster's name is its object's slot, in 23 bits, and its index, in the next 9 and in 11 of the second word. The rest
// of that word is free, so that a list of casters can serve as their table of names.
uvec2 cluster_name(uint slot, uint index) {
    return uvec2(slot | index << 23, index >> 9 << 17);
}

#ifdef UNLISTED
// The slow path for casters has no table, and draws one cluster at a time.
uvec2 unlisted_name;
#define NAME_OF(scene, id) unlisted_name
#else
#define NAME_OF(scene, id) scene.cluster_names.at[id]
#endif

// The slot of the object that a cluster id belongs to.
uint owner_of(SceneTables scene, uint id) {
    return NAME_OF(scene, id).x % PLACED_OBJECTS;
}

PlacedCluster load_cluster(SceneTables scene, uint id) {
    uvec2 name = NAME_OF(scene, id);
    return load_cluster(scene.objects.at[name.x % PLACED_OBJECTS], name.x >> 23 | bitfieldExtract(name.y, 17, 11) << 9);
}

// A posed object's cluster AABBs lie before its vertices, in reverse order. Each is a minimum and a maximum corner.
uint64_t posed_aabb_address(uint64_t vertices, uint cluster) {
    return vertices - 24ul * (cluster + 1);
}

uint triangle_id(uint cluster_id, uint triangle) {
    return cluster_id * CLUSTER_TRIANGLES + triangle;
}

Material_Ptr material_at(SceneTables scene, uint index) {
    return Material_Ptr(uint64_t(scene.materials) + uint64_t(index) * MATERIAL_BYTES);
}

bool is_mirrored(Object object) {
    return (object.flags & OBJECT_MIRRORED) != 0;
}

// A triangle's three indices into its cluster's vertices, anticlockwise as seen from its front in the world.
uvec3 load_slots(PlacedCluster placed, uint triangle) {
    uint first = placed.cluster.first_triangle, bytes;
    if (is_packed(placed.object)) {
        bytes = unpack_triangle(placed.primitive, first, triangle);
    } else {
        bytes = placed.primitive.cluster_triangles.at[first + triangle];
    }
    uvec3 slots = uvec3(bytes, bytes >> 8, bytes >> 16) & 0xff;
    return is_mirrored(placed.object) ? slots.xzy : slots;
}

// From an index into a cluster's vertices to one into its primitive's.
uint load_vertex(PlacedCluster placed, uint slot) {
    if (is_paged(placed.object)) {
        return slot;
    }
    return placed.primitive.cluster_vertices.at[is_paged(placed.object) ? 0 : placed.cluster.first_vertex + slot];
}

uvec3 load_corners(PlacedCluster placed, uvec3 slots) {
    return uvec3(load_vertex(placed, slots.x), load_vertex(placed, slots.y), load_vertex(placed, slots.z));
}

uvec3 load_corners(PlacedCluster placed, uint triangle) {
    return load_corners(placed, load_slots(placed, triangle));
}

// These two are as the vertex is stored, before a view moves it.

vec3 stored_position(PlacedCluster placed, uint vertex) {
    if (is_packed(placed.object)) {
        return unpack_position(placed.object, placed.primitive, vertex);
    }
    return vec3_Ref(placed.object.vertices).at[vertex];
}

vec3 stored_normal(PlacedCluster placed, uint vertex) {
    if (is_packed(placed.object)) {
        return unpack_normal(placed.object, placed.primitive, vertex);
    }
    return vec3_Ref(placed.object.vertices + placed.primitive.normals_offset).at[vertex];
}

vec3 load_position(View view, PlacedCluster placed, uint vertex) {
    vec3 position = stored_position(placed, vertex);
    if (view.deformation == VIEW_WOBBLES) {
        vec3 normal = stored_normal(placed, vertex);
        normal = placed.primitive.normals_offset != 0 ? normal : outward(placed.object, position);
        position = wobbled_position(placed.object, position, normal);
    }
    return position;
}

vec4 clip_from_local(View view, Object object, vec3 position) {
    return clip_from_relative(view, relative_from_local(view, object.world_from_local, position));
}

// Each function below returns a matrix with a column for each corner. Times barycentrics, it interpolates the
// attribute.

mat3 load_vectors(uint64_t address, uvec3 corners) {
    vec3_Ref vectors = vec3_Ref(address);
    return mat3(vectors.at[corners.x], vectors.at[corners.y], vectors.at[corners.z]);
}

mat3 stored_positions(PlacedCluster placed, uvec3 corners) {
    return mat3(
        stored_position(placed, corners.x), stored_position(placed, corners.y), stored_position(placed, corners.z));
}

mat3 load_positions(View view, PlacedCluster placed, uvec3 corners) {
    return mat3(
        load_position(view, placed, corners.x),
        load_position(view, placed, corners.y),
        load_position(view, placed, corners.z));
}

mat3 load_normals(View view, PlacedCluster placed, uvec3 corners) {
    mat3 normals =
        mat3(stored_normal(placed, corners.x), stored_normal(placed, corners.y), stored_normal(placed, corners.z));
    if (view.deformation == VIEW_WOBBLES) {
        for (uint i = 0; i < 3; i++) {
            normals[i] = wobbled_normal(placed.object, stored_position(placed, corners[i]), normals[i]);
        }
    }
    return normals;
}

mat3x4 load_tangents(PlacedCluster placed, uvec3 corners) {
    if (is_packed(placed.object)) {
        mat3x4 unpacked;
        for (uint i = 0; i < 3; i++) {
            unpacked[i] = unpack_tangent(placed.object, placed.primitive, corners[i]);
        }
        return unpacked;
    }
    vec4_Ref tangents = vec4_Ref(placed.object.vertices + placed.primitive.tangents_offset);
    return mat3x4(tangents.at[corners.x], tangents.at[corners.y], tangents.at[corners.z]);
}

mat3x4 load_colors(PlacedCluster placed, uvec3 corners) {
    vec4_Ref colors = placed.primitive.colors;
    if (uint64_t(colors) == 0) {
        return mat3x4(vec4(1.0), vec4(1.0), vec4(1.0));
    }
    if (is_packed(placed.object)) {
        mat3x4 unpacked;
        for (uint i = 0; i < 3; i++) {
            unpacked[i] = unpack_color(placed.object, placed.primitive, corners[i]);
        }
        return unpacked;
    }
    return mat3x4(colors.at[corners.x], colors.at[corners.y], colors.at[corners.z]);
}

vec2 load_uv(Object object, Primitive primitive, TextureMap map, uint vertex) {
    vec2 uv = vec2(0.0);
    if (map.uv_set < primitive.uv_set_count) {
        if (is_packed(object)) {
            uv = unpack_uv(object, primitive, map.uv_set, vertex);
        } else {
            uv = primitive.uvs.at[map.uv_set * primitive.vertex_count + vertex];
        }
    }
    vec3 u = map.u_from_uv, v = map.v_from_uv;
    precise vec2 result = fma(vec2(u.x, v.x), uv.xx, fma(vec2(u.y, v.y), uv.yy, vec2(u.z, v.z)));
    return result;
}

// The UVs of a map's set, after its texture transform.
mat3x2 load_uvs(PlacedCluster placed, TextureMap map, uvec3 corners) {
    Object o = placed.object;
    Primitive p = placed.primitive;
    return mat3x2(load_uv(o, p, map, corners.x), load_uv(o, p, map, corners.y), load_uv(o, p, map, corners.z));
}

mat3x4 clip_from_local(View view, Object object, mat3 positions) {
    return mat3x4(
        clip_from_local(view, object, positions[0]),
        clip_from_local(view, object, positions[1]),
        clip_from_local(view, object, positions[2]));
}
