// What the KHR_materials_ extensions add to a point. A pipeline has code only for its materials' layers.

#include "lighting/interface.glsl"
#include "lighting/material_maps.glsl"

layout(constant_id = 0) const uint LAYERS = 0;

const bool HAS_SPECULAR = (LAYERS & LOBE_SPECULAR) != 0;
const bool HAS_CLEARCOAT = (LAYERS & LOBE_CLEARCOAT) != 0;
const bool HAS_SHEEN = (LAYERS & LOBE_SHEEN) != 0;
const bool HAS_TRANSMISSION = (LAYERS & LOBE_TRANSMISSION) != 0;
const bool HAS_IRIDESCENCE = (LAYERS & LOBE_IRIDESCENCE) != 0;
const bool HAS_ANISOTROPY = (LAYERS & LOBE_ANISOTROPY) != 0;
const bool HAS_DIFFUSE_TRANSMISSION = (LAYERS & LOBE_DIFFUSE_TRANSMISSION) != 0;

struct Layers {
    // What a non-metal reflects head on, and edge on.
    vec3 f0;
    float f90;
    float ior;
    // Negative if roughness is given as itself.
    float glossiness;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    // In the mesh's space.
    float thickness;
    float iridescence;
    float film_ior;
    float film_thickness;
    float anisotropy;
    // The way that highlights are stretched.
    vec3 grain;
    float diffuse_transmission;
    // With what its volume absorbs taken out.
    vec3 diffuse_transmission_color;
    // The most that light crosses on its way through, in the world. Zero for a thin wall.
    float wall_thickness;
};

Layers load_layers(Material_Ref material, Shape shape) {
    Layers it = Layers(
        vec3(0.04), 1.0, 1.5, -1.0, 0.0, 0.0, shape.normal, vec3(0.0), 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, vec3(0.0),
        0.0, vec3(0.0), 0.0);
    if (HAS_SPECULAR) {
        vec4 strength = vec4(1.0), color = strength;
        READ_MAP(MAP_SPECULAR, strength)
        READ_MAP(MAP_SPECULAR_COLOR, color)
        it.ior = material.at[0].lobes.ior;
        float amplitude = (it.ior - 1.0) / (it.ior + 1.0), glossiness = material.at[0].lobes.glossiness;
        it.f90 = strength.a * material.at[0].lobes.specular;
        it.f0 = min(amplitude * amplitude * color.rgb * material.at[0].lobes.specular_color, 1.0) * it.f90;
        it.glossiness = glossiness < 0.0 ? -1.0 : glossiness * color.a;
    }
    if (HAS_CLEARCOAT) {
        vec4 strength = vec4(1.0), roughness = strength;
        NormalSample bumps = NormalSample(vec3(0.0), 0.0);
        READ_MAP(MAP_CLEARCOAT, strength)
        READ_MAP(MAP_CLEARCOAT_ROUGHNESS, roughness)
        READ_NORMAL_MAP(MAP_CLEARCOAT_NORMAL, clearcoat_normal_levels, bumps)
        it.clearcoat = strength.r * material.at[0].lobes.clearcoat;
        float scale = material.at[0].lobes.clearcoat_normal_scale;
        it.clearcoat_roughness = widened_roughness(
            roughness.g * material.at[0].lobes.clearcoat_roughness, scaled_variance(bumps, scale), shape.curve_variance);
        if (has_map(material, MAP_CLEARCOAT_NORMAL)) {
            mat3 frame = tangent_frame(shape, material, MAP_CLEARCOAT_NORMAL);
            it.clearcoat_normal = mapped_normal(frame, bumps, scale);
        }
        it.clearcoat_normal *= shape.side;
    }
    if (HAS_SHEEN) {
        vec4 color = vec4(1.0), roughness = color;
        READ_MAP(MAP_SHEEN_COLOR, color)
        READ_MAP(MAP_SHEEN_ROUGHNESS, roughness)
        it.sheen_color = color.rgb * material.at[0].lobes.sheen_color;
        it.sheen_roughness = roughness.a * material.at[0].lobes.sheen_roughness;
    }
    if (HAS_TRANSMISSION) {
        vec4 share = vec4(1.0);
        READ_MAP(MAP_TRANSMISSION, share)
        it.transmission = share.r * material.at[0].lobes.transmission;
    }
    if (HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION) {
        vec4 thickness = vec4(1.0);
        READ_MAP(MAP_THICKNESS, thickness)
        it.thickness = thickness.g * material.at[0].lobes.thickness;
    }
    if (HAS_DIFFUSE_TRANSMISSION) {
        vec4 share = vec4(1.0), color = share;
        READ_MAP(MAP_DIFFUSE_TRANSMISSION, share)
        READ_MAP(MAP_DIFFUSE_TRANSMISSION_COLOR, color)
        mat3 m = mat3(shape.placed.object.world_from_local);
        float scale = (length(m[0]) + length(m[1]) + length(m[2])) / 3.0;
        vec3 kept = exp(-material.at[0].lobes.absorption * (it.thickness * scale));
        it.diffuse_transmission = share.a * material.at[0].lobes.diffuse_transmission;
        it.diffuse_transmission_color = color.rgb * material.at[0].lobes.diffuse_transmission_color * kept;
        it.wall_thickness = material.at[0].lobes.thickness * scale;
    }
    if (HAS_IRIDESCENCE) {
        vec4 strength = vec4(1.0), thickness = strength;
        READ_MAP(MAP_IRIDESCENCE, strength)
        READ_MAP(MAP_IRIDESCENCE_THICKNESS, thickness)
        vec2 range = material.at[0].lobes.iridescence_thickness;
        it.film_ior = material.at[0].lobes.iridescence_ior;
        it.film_thickness = mix(range.x, range.y, thickness.g);
        it.iridescence = it.film_thickness > 0.0 ? strength.r * material.at[0].lobes.iridescence : 0.0;
    }
    if (HAS_ANISOTROPY) {
        vec4 texel = vec4(1.0, 0.5, 1.0, 1.0);
        READ_MAP(MAP_ANISOTROPY, texel)
        vec2 turn = material.at[0].lobes.anisotropy_turn;
        vec2 way = mat2(turn, -turn.y, turn.x) * (2.0 * texel.rg - 1.0);
        it.grain = tangent_frame(shape, material, MAP_ANISOTROPY) * vec3(way, 0.0);
        it.anisotropy = texel.b * material.at[0].lobes.anisotropy;
    }
    return it;
}
