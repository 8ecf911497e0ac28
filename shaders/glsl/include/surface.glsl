// A point on a surface, with its material read.

#include "layers.glsl"

struct SurfacePoint {
    // Relative to the camera.
    vec3 position;
    // Both on the side that is seen.
    vec3 face_normal;
    vec3 normal;
    // As in `Shape`.
    vec3 bulge;
    float curving;
    vec3 albedo;
    float alpha;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    // The share of the environment's light that nothing in the picture blocks.
    float openness;
    Layers layers;
    bool unlit;
    bool receives_shadows;
};

SurfacePoint load_surface_point(SceneTables scene, Shape shape) {
    Material_Ref material = material_of(scene, shape.placed.instance);
    vec4 base_color = vec4(1.0), metallic_roughness = base_color, occlusion = base_color, emissive = base_color;
    vec4 normal_texel = vec4(0.0);
    READ_MAP(MAP_BASE_COLOR, base_color)
    READ_MAP(MAP_METALLIC_ROUGHNESS, metallic_roughness)
    READ_MAP(MAP_NORMAL, normal_texel)
    READ_MAP(MAP_OCCLUSION, occlusion)
    READ_MAP(MAP_EMISSIVE, emissive)

    vec3 normal = shape.normal;
    if (has_map(material, MAP_NORMAL)) {
        normal = mapped_normal(tangent_frame(shape, material, MAP_NORMAL), normal_texel.rgb, material.at[0].normal_scale);
    }

    SurfacePoint point;
    point.position = shape.position;
    point.face_normal = shape.face_normal * shape.side;
    point.normal = normal * shape.side;
    point.bulge = shape.bulge;
    point.curving = shape.curving;
    base_color *= material.at[0].base_color;
    base_color *= load_colors(shape.placed, shape.corners) * shape.weights.at;
    point.albedo = base_color.rgb;
    point.alpha = base_color.a;
    point.emissive = emissive.rgb * material.at[0].emissive;
    point.metallic = metallic_roughness.b * material.at[0].metallic;
    point.roughness = metallic_roughness.g * material.at[0].roughness;
    point.occlusion = mix(1.0, occlusion.r, material.at[0].occlusion_strength);
    point.openness = 1.0;
    point.layers = load_layers(material, shape);
    if (point.layers.glossiness >= 0.0) {
        point.roughness = 1.0 - point.layers.glossiness;
    }
    point.unlit = (material.at[0].flags & MATERIAL_UNLIT) != 0;
    point.receives_shadows = (shape.placed.instance.flags & INSTANCE_RECEIVES_SHADOWS) != 0;
    return point;
}
