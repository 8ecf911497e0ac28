// From a triangle id and a pixel to the point on the surface, with its material read (Burns and Hunt, "The Visibility
// Buffer", 2013). Texture gradients come from the triangle's planes, not from neighbouring pixels.

#include "triangle.glsl"
#include "textures.glsl"

struct SurfacePoint {
    // Relative to the camera.
    vec3 position;
    // Both on the side that is seen.
    vec3 face_normal;
    vec3 normal;
    // From the triangle out to the curved surface that its vertex normals describe.
    vec3 bulge;
    vec3 albedo;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    bool unlit;
    bool receives_shadows;
};

// The three corners' weights, and how they change to the next pixel.
struct Weights {
    vec3 at;
    vec3 dx;
    vec3 dy;
};

Weights corner_weights(View camera, Triangle triangle, ivec2 pixel, float gradient_scale) {
    Planes planes = triangle_planes(camera, triangle);
    vec2 offset = vec2(pixel - planes.depth.origin);
    float w = 1.0 / evaluate(planes.inverse_w, offset);
    vec2 b = vec2(evaluate(planes.weight1, offset), evaluate(planes.weight2, offset)) * w;
    // Rounding can put a pixel outside a sliver, by many times its width. A pixel that the hardware's clipping gave to
    // the wrong one of two huge triangles is better extrapolated.
    b = all(triangle.snappable) ? clamp(b, 0.0, 1.0) : b;
    vec2 d1 = (planes.weight1.xy - b.x * planes.inverse_w.xy) * w * gradient_scale;
    vec2 d2 = (planes.weight2.xy - b.y * planes.inverse_w.xy) * w * gradient_scale;
    return Weights(vec3(1.0 - b.x - b.y, b), vec3(-d1.x - d2.x, d1.x, d2.x), vec3(-d1.y - d2.y, d1.y, d2.y));
}

// Holds at any scale, since the length is found after dividing by the largest component.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return largest > 1e-30 ? normalize(v / largest) : fallback;
}

// The inverse transpose, up to a positive factor.
mat3 normal_matrix(Instance instance) {
    mat3 m = mat3(instance.world_from_local);
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (is_mirrored(instance) ? -1.0 : 1.0);
}

// The way that U grows, and glTF's handedness: for an override's normal map on a primitive without tangents.
vec4 tangent_from_uvs(mat2x3 edges, mat3x2 uvs, vec3 normal) {
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    float turn = sign(a.x * b.y - a.y * b.x);
    vec3 along_u = edges * vec2(b.y, -a.y) * turn, along_v = edges * vec2(-b.x, a.x) * turn;
    return vec4(along_u, dot(cross(normal, along_u), along_v) > 0.0 ? -1.0 : 1.0);
}

vec3 apply_normal_map(vec3 normal, vec4 tangent, vec3 texel, float scale) {
    vec3 unit_tangent = normalize_or(tangent.xyz, vec3(0.0));
    vec3 t = normalize_or(unit_tangent - normal * dot(normal, unit_tangent), vec3(0.0));
    vec3 mapped = (2.0 * texel - 1.0) * vec3(scale, scale, 1.0);
    return normalize_or(mat3(t, cross(normal, t) * tangent.w, normal) * mapped, normal);
}

// Hanika, "Hacking the Shadow Terminator", 2021: the point is lifted onto each corner's tangent plane, if it is below.
vec3 surface_bulge(mat2x3 edges, mat3 normals, vec3 weights) {
    vec3 from_first = edges * weights.yz;
    mat3 from_corners = mat3(from_first, from_first - edges[0], from_first - edges[1]);
    vec3 bulge = vec3(0.0);
    for (uint i = 0; i < 3; i++) {
        vec3 n = normalize_or(normals[i], vec3(0.0));
        bulge -= weights[i] * min(dot(from_corners[i], n), 0.0) * n;
    }
    return bulge;
}

// A macro, because without descriptor indexing `map` must be a constant where the image is named.
#define READ_MAP(map, result) \
    if ((flags & (1u << map)) != 0) { \
        TextureMap how = materials.at[material].maps[map]; \
        mat3x2 uvs = load_uvs(placed, how, corners); \
        mat2 spans = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]); \
        vec2 uv = uvs[0] + spans * weights.at.yz; \
        result = textureGrad(TEXTURE(map, map, how.slots), uv, spans * weights.dx.yz, spans * weights.dy.yz); \
    }

SurfacePoint load_surface_point(SceneTables scene, View camera, uint id, ivec2 pixel, float gradient_scale) {
    PlacedCluster placed = load_cluster(scene, id / CLUSTER_TRIANGLES);
    Instance instance = placed.instance;
    uvec3 corners = load_corners(placed, id % CLUSTER_TRIANGLES);
    mat3 positions = load_positions(placed, corners);
    Triangle triangle = project_triangle(camera, clip_from_local(camera, instance, positions));
    Weights weights = corner_weights(camera, triangle, pixel, gradient_scale);

    Material_Ref materials = scene.materials;
    uint material = instance.material;
    uint flags = materials.at[material].flags;
    vec4 base_color = vec4(1.0), metallic_roughness = base_color, occlusion = base_color, emissive = base_color;
    vec4 normal_texel = vec4(0.0);
    READ_MAP(MAP_BASE_COLOR, base_color)
    READ_MAP(MAP_METALLIC_ROUGHNESS, metallic_roughness)
    READ_MAP(MAP_NORMAL, normal_texel)
    READ_MAP(MAP_OCCLUSION, occlusion)
    READ_MAP(MAP_EMISSIVE, emissive)

    mat2x3 edges = mat3(instance.world_from_local) * mat2x3(positions[1] - positions[0], positions[2] - positions[0]);
    vec3 face_normal = normalize_or(cross(edges[0], edges[1]), vec3(0.0, 1.0, 0.0));
    float side = signed_area(triangle) > 0.0 ? -1.0 : 1.0;
    vec3 normal = face_normal, bulge = vec3(0.0);
    if (placed.primitive.normals_offset != 0) {
        mat3 normals = normal_matrix(instance) * load_normals(placed, corners);
        normal = normalize_or(normals * weights.at, face_normal);
        bulge = surface_bulge(edges, normals * side, weights.at);
    }
    if ((flags & (1u << MAP_NORMAL)) != 0) {
        vec4 tangent;
        if (placed.primitive.tangents_offset != 0) {
            tangent = load_tangents(placed, corners) * weights.at;
            bool left_handed = (tangent.w < 0.0) != is_mirrored(instance);
            tangent = vec4(mat3(instance.world_from_local) * tangent.xyz, left_handed ? -1.0 : 1.0);
        } else {
            TextureMap map = materials.at[material].maps[MAP_NORMAL];
            tangent = tangent_from_uvs(edges, load_uvs(placed, map, corners), normal);
        }
        normal = apply_normal_map(normal, tangent, normal_texel.rgb, materials.at[material].normal_scale);
    }

    SurfacePoint point;
    point.position = relative_from_local(camera, instance.world_from_local, positions[0]) + edges * weights.at.yz;
    point.face_normal = face_normal * side;
    point.normal = normal * side;
    point.bulge = bulge;
    point.albedo = (base_color * materials.at[material].base_color * (load_colors(placed, corners) * weights.at)).rgb;
    point.emissive = emissive.rgb * materials.at[material].emissive;
    point.metallic = metallic_roughness.b * materials.at[material].metallic;
    point.roughness = metallic_roughness.g * materials.at[material].roughness;
    point.occlusion = mix(1.0, occlusion.r, materials.at[material].occlusion_strength);
    point.unlit = (flags & MATERIAL_UNLIT) != 0;
    point.receives_shadows = (instance.flags & INSTANCE_RECEIVES_SHADOWS) != 0;
    return point;
}
