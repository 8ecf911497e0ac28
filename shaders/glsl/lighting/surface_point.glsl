// A point on a surface, with its material read.

#include "lighting/lobes.glsl"
#include "lighting/this_frame.glsl"

// How a point stands in the picture, and on its triangle.
struct Standing {
    ivec2 pixel;
    // One of `ShadowPages::hints`.
    uint hint;
    // The width of its pixel.
    float footprint;
    // As `Shape::chord`.
    float chord;
    // How far rounding may put it from its triangle as a shadow map has that.
    float rounding;
};

struct SurfacePoint {
    // Relative to the camera.
    vec3 position;
    // These two point out of the side that is seen.
    vec3 face_normal;
    vec3 normal;
    // What its shadows need. `place_receiver` fills it in.
    Standing standing;
    // The normal's variance within the pixel, from the surface's curvature.
    float curve_variance;
    // The normal's variance within the pixel, from the normal map.
    float map_variance;
    vec3 albedo;
    float alpha;
    vec3 emissive;
    float metallic;
    // The roughness that the material gives, and that roughness after specular antialiasing.
    float material_roughness;
    float roughness;
    // From the material's occlusion map.
    float occlusion;
    // The share of the environment's light that SSAO lets through.
    float ssao;
    Lobes lobes;
    bool unlit;
    bool receives_shadows;
};

void set_roughness(inout SurfacePoint point, float roughness) {
    point.material_roughness = roughness;
    point.roughness = widened_roughness(roughness, point.map_variance, point.curve_variance);
}

// A coarser level has the mean of normals that vary. Of those, the eye sees more of the ones that face it (Heitz,
// "Understanding the Masking-Shadowing Function", 2014), and together they take less light than their mean would.
void restore_bumps(inout SurfacePoint point, float variance) {
    const float LEAST_COSINE = 0.3;
    vec3 to_eye = this_frame().orthographic != 0 ? -camera_forward() : normalize_or(-point.position, point.normal);
    float cosine = dot(point.normal, to_eye), tilt = variance / max(cosine, LEAST_COSINE);
    point.normal = normalize(point.normal + (to_eye - point.normal * cosine) * tilt);
    point.albedo *= 1.0 - 0.5 * variance;
    point.map_variance += variance;
}

SurfacePoint load_surface_point(SceneTables scene, Shape shape) {
    Material_Ptr material = material_of(scene, shape.placed.object);
    vec4 base_color = vec4(1.0), metallic_roughness = base_color, occlusion = base_color, emissive = base_color;
    NormalSample bumps = NormalSample(vec3(0.0), 0.0);
    READ_MAP(MAP_BASE_COLOR, base_color)
    READ_MAP(MAP_METALLIC_ROUGHNESS, metallic_roughness)
    READ_NORMAL_MAP(MAP_NORMAL, normal_levels, bumps)
    READ_MAP(MAP_OCCLUSION, occlusion)
    READ_MAP(MAP_EMISSIVE, emissive)

    vec3 normal = shape.normal;
    float map_variance = 0.0;
    if (has_map(material, MAP_NORMAL)) {
        normal = mapped_normal(tangent_frame(shape, material, MAP_NORMAL), bumps, material.normal_scale);
        map_variance = scaled_variance(bumps, material.normal_scale);
    }

    SurfacePoint point;
    point.position = shape.position;
    point.face_normal = shape.face_normal * shape.side;
    point.normal = normal * shape.side;
    point.standing = Standing(ivec2(0), 0, 0.0, 0.0, 0.0);
    point.curve_variance = shape.curve_variance;
    point.map_variance = map_variance;
    base_color *= material.base_color;
    base_color *= load_colors(shape.placed, shape.corners) * shape.barycentrics.at;
    point.albedo = base_color.rgb;
    float lost_variance = unpackUnorm2x16(shape.placed.cluster.smoothing).x;
    if (lost_variance > 0.0) {
        restore_bumps(point, lost_variance);
    }
    point.alpha = base_color.a;
    point.emissive = emissive.rgb * material.emissive;
    point.metallic = metallic_roughness.b * material.metallic;
    point.occlusion = mix(1.0, occlusion.r, material.occlusion_strength);
    point.ssao = 1.0;
    point.lobes = load_lobes(material, shape);
    float glossiness = point.lobes.glossiness;
    set_roughness(point, glossiness >= 0.0 ? 1.0 - glossiness : metallic_roughness.g * material.roughness);
    point.unlit = (material.flags & MATERIAL_UNLIT) != 0;
    point.receives_shadows = (shape.placed.object.flags & OBJECT_RECEIVES_SHADOWS) != 0;
    return point;
}
