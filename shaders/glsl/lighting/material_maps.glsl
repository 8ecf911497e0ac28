// Reads a material's maps at a point.

#include "common/normal_variance.glsl"
#include "common/shape.glsl"
#include "common/textures.glsl"

Material_Ref material_of(SceneTables scene, Object object) {
    return Material_Ref(uint64_t(scene.materials) + uint64_t(object.material) * MATERIAL_BYTES);
}

bool has_map(Material_Ref material, uint map) {
    return (material.at[0].flags & (1u << map)) != 0;
}

// Where a map is read, and how that changes to the next pixel across and down.
mat3x2 place_in_image(Shape shape, TextureMap how) {
    mat3x2 uvs = load_uvs(shape.placed, how, shape.corners);
    mat2 spans = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    return mat3x2(uvs[0] + spans * shape.weights.at.yz, spans * shape.weights.dx.yz, spans * shape.weights.dy.yz);
}

// A macro, because without descriptor indexing `map` must be a constant where the image is named.
#define READ_MAP(map, result) \
    if (has_map(material, map)) { \
        TextureMap how = material.at[0].maps[map]; \
        mat3x2 place = place_in_image(shape, how); \
        result = textureGrad(TEXTURE(map, map, how.slots), place[0], place[1], place[2]); \
    }

// The way that U grows, and glTF's handedness.
vec4 tangent_from_uvs(mat2x3 edges, mat3x2 uvs, vec3 normal) {
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    float turn = sign(a.x * b.y - a.y * b.x);
    vec3 along_u = edges * vec2(b.y, -a.y) * turn, along_v = edges * vec2(-b.x, a.x) * turn;
    return vec4(along_u, dot(cross(normal, along_u), along_v) > 0.0 ? -1.0 : 1.0);
}

// The tangent, the bitangent and the normal of a surface's front. `map` serves a primitive without tangents.
mat3 tangent_frame(Shape shape, Material_Ref material, uint map) {
    Object object = shape.placed.object;
    vec3 normal = shape.normal;
    vec4 tangent;
    if (shape.placed.primitive.tangents_offset != 0) {
        tangent = load_tangents(shape.placed, shape.corners) * shape.weights.at;
        bool left_handed = (tangent.w < 0.0) != is_mirrored(object);
        tangent = vec4(mat3(object.world_from_local) * tangent.xyz, left_handed ? -1.0 : 1.0);
    } else {
        TextureMap how = FIRST_UV_SET;
        if (has_map(material, map)) {
            how = material.at[0].maps[map];
        }
        tangent = tangent_from_uvs(shape.edges, load_uvs(shape.placed, how, shape.corners), normal);
    }
    vec3 unit_tangent = normalize_or(tangent.xyz, vec3(0.0));
    vec3 t = normalize_or(unit_tangent - normal * dot(normal, unit_tangent), vec3(0.0));
    return mat3(t, cross(normal, t) * tangent.w, normal);
}

// What a normal map has under a pixel, in tangent space and before its scale.
struct NormalSample {
    vec3 mean;
    float variance;
};

// The level whose texels are as long as the pixel's longer side.
float covering_level(mat3x2 place, vec2 size) {
    vec2 dx = place[1] * size, dy = place[2] * size;
    return 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1.0));
}

// An anisotropic filter blends many finer texels, whose alpha does not say how they differ from each other. The length
// of their mean does, but only as exactly as it was rounded; so it counts for no more than the covering level has.
float filtered_variance(NormalLevels levels, vec4 texel, float level, float covering_alpha) {
    float between_texels = variance_from_mean(2.0 * texel.rgb - 1.0, levels.unit_length);
    if (levels.have_variance == 0) {
        return between_texels * min(level, 1.0);
    }
    float within_texels = variance_from_alpha(texel.a);
    return max(within_texels, min(within_texels + between_texels, variance_from_alpha(covering_alpha)));
}

// `field` is the material's `NormalLevels` for the map.
#define READ_NORMAL_MAP(map, field, result) \
    if (has_map(material, map)) { \
        TextureMap how = material.at[0].maps[map]; \
        NormalLevels levels = material.at[0].field; \
        mat3x2 place = place_in_image(shape, how); \
        float level = covering_level(place, levels.size); \
        vec4 texel = textureGrad(TEXTURE(map, map, how.slots), place[0], place[1], place[2]); \
        float covering_alpha = level > 0.0 ? textureLod(TEXTURE(map, map, how.slots), place[0], level).a : 1.0; \
        result = NormalSample(2.0 * texel.rgb - 1.0, filtered_variance(levels, texel, level, covering_alpha)); \
    }

vec3 mapped_normal(mat3 frame, NormalSample it, float scale) {
    return normalize_or(frame * (it.mean * vec3(scale, scale, 1.0)), frame[2]);
}

// A scale multiplies slopes. That turns normals less, the further they already lean.
float scaled_variance(NormalSample it, float scale) {
    vec3 scaled = it.mean * vec3(scale, scale, 1.0);
    float shrink = dot(it.mean, it.mean) / max(dot(scaled, scaled), 1e-12);
    float spread = min(0.5 * scale * scale * shrink * (1.0 + shrink), 1e12) * it.variance;
    return spread / max(1.0 - it.variance + spread, 1e-12);
}
