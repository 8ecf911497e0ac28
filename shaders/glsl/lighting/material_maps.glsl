// Samples a material's texture maps at a point, and applies its normal maps.

#include "common/normal_variance.glsl"
#include "common/shape.glsl"
#include "common/texture_streams.glsl"
#include "common/textures.glsl"

Material_Ptr material_of(SceneTables scene, Object object) {
    return material_at(scene, object.material);
}

bool has_map(Material_Ptr material, uint map) {
    return (material.flags & (1u << map)) != 0;
}

// Three columns: a map's UV, and its derivatives across and down.
mat3x2 uv_and_derivatives(Shape shape, TextureMap texture_map) {
    mat3x2 uvs = load_uvs(shape.placed, texture_map, shape.corners);
    mat2 spans = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    return mat3x2(
        uvs[0] + spans * shape.barycentrics.at.yz,
        spans * shape.barycentrics.dx.yz,
        spans * shape.barycentrics.dy.yz);
}

// Asks for the levels that a read needs, and returns the one that the map's image starts with.
float stream_map(Shape shape, Material_Ptr material, uint map, inout mat3x2 place) {
    float first_level = 0.0;
    if (HAS_PAGED_TEXTURES) {
        if (shape.streams.is_on != 0) {
            first_level = stream_by_gradients(shape.streams, material.streams[map], place[1], place[2]);
        }
    }
    return first_level;
}

// A macro, because without descriptor indexing `map` must be a constant where the image is named.
#define READ_MAP(map, result) \
    if (has_map(material, map)) { \
        TextureMap texture_map = material.maps[map]; \
        mat3x2 place = uv_and_derivatives(shape, texture_map); \
        stream_map(shape, material, map, place); \
        result = textureGrad(TEXTURE(map, map, texture_map.slots), place[0], place[1], place[2]); \
    }

// A tangent for a primitive that has none: the direction in which U grows, with glTF's handedness in W.
vec4 tangent_from_uvs(mat2x3 edges, mat3x2 uvs, vec3 normal) {
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    float turn = sign(a.x * b.y - a.y * b.x);
    vec3 along_u = edges * vec2(b.y, -a.y) * turn, along_v = edges * vec2(-b.x, a.x) * turn;
    return vec4(along_u, dot(cross(normal, along_u), along_v) > 0.0 ? -1.0 : 1.0);
}

// The TBN matrix of a surface's front. A primitive without tangents gets them from the UVs of `map`.
mat3 tangent_frame(Shape shape, Material_Ptr material, uint map) {
    Object object = shape.placed.object;
    vec3 normal = shape.normal;
    vec4 tangent;
    if (shape.placed.primitive.tangents_offset != 0) {
        tangent = load_tangents(shape.placed, shape.corners) * shape.barycentrics.at;
        bool left_handed = (tangent.w < 0.0) != is_mirrored(object);
        tangent = vec4(mat3(object.world_from_local) * tangent.xyz, left_handed ? -1.0 : 1.0);
    } else {
        TextureMap texture_map = FIRST_UV_SET;
        if (has_map(material, map)) {
            texture_map = material.maps[map];
        }
        tangent = tangent_from_uvs(shape.edges, load_uvs(shape.placed, texture_map, shape.corners), normal);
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

// The mip level whose texels are as long as the longer side of the pixel's footprint.
float covering_level(mat3x2 place, vec2 size) {
    vec2 dx = place[1] * size, dy = place[2] * size;
    return 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1.0));
}

// A normal map's variance over a pixel. An anisotropic filter blends many finer texels, and their alpha holds only the
// variance within each. The length of their mean gives the variance between them, but it is coarsely rounded, so the
// sum is capped by that of the level which covers the whole pixel.
float filtered_variance(NormalLevels levels, vec4 texel, float level, float covering_alpha) {
    float between_texels = variance_from_mean(2.0 * texel.rgb - 1.0, levels.unit_length);
    if (levels.variance == VARIANCE_IN_LENGTH) {
        return between_texels * min(level, 1.0);
    }
    float within_texels = variance_from_alpha(texel.a);
    return max(within_texels, min(within_texels + between_texels, variance_from_alpha(covering_alpha)));
}

// The unit normal that an X and a Y belong to, with the variance that most of its level has.
NormalSample from_two_channels(NormalLevels levels, vec2 texel, float level) {
    uvec2 around = min(uint(level) + uvec2(0, 1), 15);
    vec2 alphas = vec2(uvec2(levels.alphas[around.x / 4], levels.alphas[around.y / 4]) >> 8 * (around % 4) & 0xff);
    vec2 slope = 2.0 * texel - 1.0;
    vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));
    return NormalSample(normal, variance_from_alpha(mix(alphas.x, alphas.y, fract(level)) / 255.0));
}

// Samples a normal map and its variance. `field` names the material's `NormalLevels` for that map.
#define READ_NORMAL_MAP(map, field, result) \
    if (has_map(material, map)) { \
        TextureMap texture_map = material.maps[map]; \
        NormalLevels levels = material.field; \
        mat3x2 place = uv_and_derivatives(shape, texture_map); \
        float first_level = stream_map(shape, material, map, place), level = covering_level(place, levels.size); \
        vec4 texel = textureGrad(TEXTURE(map, map, texture_map.slots), place[0], place[1], place[2]); \
        float covering_alpha = \
            level > 0.0 ? textureLod(TEXTURE(map, map, texture_map.slots), place[0], level - first_level).a : 1.0; \
        result = NormalSample(2.0 * texel.rgb - 1.0, filtered_variance(levels, texel, level, covering_alpha)); \
        if (HAS_TWO_CHANNEL_NORMALS && levels.variance == VARIANCE_BY_LEVEL) { \
            result = from_two_channels(levels, texel.rg, level); \
        } \
    }

vec3 mapped_normal(mat3 tbn, NormalSample bumps, float scale) {
    return normalize_or(tbn * (bumps.mean * vec3(scale, scale, 1.0)), tbn[2]);
}

// The variance after the normal map's scale. A scale multiplies slopes, so it turns a normal less the further that
// normal already leans.
float scaled_variance(NormalSample bumps, float scale) {
    vec3 scaled = bumps.mean * vec3(scale, scale, 1.0);
    float shrink = dot(bumps.mean, bumps.mean) / max(dot(scaled, scaled), 1e-12);
    float spread = min(0.5 * scale * scale * shrink * (1.0 + shrink), 1e12) * bumps.variance;
    return spread / max(1.0 - bumps.variance + spread, 1e-12);
}
