// The lobes that the KHR_materials_ extensions add to a material. A pipeline has code only for its materials' lobes.

#include "lighting/interface.glsl"
#include "lighting/material_maps.glsl"

layout(constant_id = 0) const uint LOBES = 0;

const bool HAS_SPECULAR = (LOBES & LOBE_SPECULAR) != 0;
const bool HAS_CLEARCOAT = (LOBES & LOBE_CLEARCOAT) != 0;
const bool HAS_SHEEN = (LOBES & LOBE_SHEEN) != 0;
const bool HAS_TRANSMISSION = (LOBES & LOBE_TRANSMISSION) != 0;
const bool HAS_IRIDESCENCE = (LOBES & LOBE_IRIDESCENCE) != 0;
const bool HAS_ANISOTROPY = (LOBES & LOBE_ANISOTROPY) != 0;
const bool HAS_DIFFUSE_TRANSMISSION = (LOBES & LOBE_DIFFUSE_TRANSMISSION) != 0;

struct Lobes {
    // A dielectric's reflectance head on, and at a grazing angle.
    vec3 f0;
    float f90;
    float ior;
    // Negative unless the material is specular-glossiness.
    float glossiness;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    // The volume's thickness, in the mesh's space.
    float thickness;
    float iridescence;
    float film_ior;
    float film_thickness;
    float anisotropy;
    // The direction in which highlights are stretched, in the world.
    vec3 anisotropy_tangent;
    float diffuse_transmission;
    // What the volume absorbs has been taken out of it.
    vec3 diffuse_transmission_color;
    // The furthest that diffusely transmitted light travels inside, in the world. Zero for a thin wall.
    float wall_thickness;
};

Lobes load_lobes(Material_Ptr material, Shape shape) {
    Lobes lobes = Lobes(
        vec3(0.04), 1.0, 1.5, -1.0, 0.0, 0.0, shape.normal, vec3(0.0), 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, vec3(0.0),
        0.0, vec3(0.0), 0.0);
    if (HAS_SPECULAR) {
        vec4 strength = vec4(1.0), color = strength;
        READ_MAP(MAP_SPECULAR, strength)
        READ_MAP(MAP_SPECULAR_COLOR, color)
        lobes.ior = material.lobes.ior;
        float amplitude = (lobes.ior - 1.0) / (lobes.ior + 1.0), glossiness = material.lobes.glossiness;
        lobes.f90 = strength.a * material.lobes.specular;
        lobes.f0 = min(amplitude * amplitude * color.rgb * material.lobes.specular_color, 1.0) * lobes.f90;
        lobes.glossiness = glossiness < 0.0 ? -1.0 : glossiness * color.a;
    }
    if (HAS_CLEARCOAT) {
        vec4 strength = vec4(1.0), roughness = strength;
        NormalSample bumps = NormalSample(vec3(0.0), 0.0);
        READ_MAP(MAP_CLEARCOAT, strength)
        READ_MAP(MAP_CLEARCOAT_ROUGHNESS, roughness)
        READ_NORMAL_MAP(MAP_CLEARCOAT_NORMAL, clearcoat_normal_levels, bumps)
        lobes.clearcoat = strength.r * material.lobes.clearcoat;
        float scale = material.lobes.clearcoat_normal_scale;
        lobes.clearcoat_roughness = widened_roughness(
            roughness.g * material.lobes.clearcoat_roughness, scaled_variance(bumps, scale), shape.curve_variance);
        if (has_map(material, MAP_CLEARCOAT_NORMAL)) {
            mat3 tbn = tangent_frame(shape, material, MAP_CLEARCOAT_NORMAL);
            lobes.clearcoat_normal = mapped_normal(tbn, bumps, scale);
        }
        lobes.clearcoat_normal *= shape.side;
    }
    if (HAS_SHEEN) {
        vec4 color = vec4(1.0), roughness = color;
        READ_MAP(MAP_SHEEN_COLOR, color)
        READ_MAP(MAP_SHEEN_ROUGHNESS, roughness)
        lobes.sheen_color = color.rgb * material.lobes.sheen_color;
        lobes.sheen_roughness = roughness.a * material.lobes.sheen_roughness;
    }
    if (HAS_TRANSMISSION) {
        vec4 share = vec4(1.0);
        READ_MAP(MAP_TRANSMISSION, share)
        lobes.transmission = share.r * material.lobes.transmission;
    }
    if (HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION) {
        vec4 thickness = vec4(1.0);
        READ_MAP(MAP_THICKNESS, thickness)
        lobes.thickness = thickness.g * material.lobes.thickness;
    }
    if (HAS_DIFFUSE_TRANSMISSION) {
        vec4 share = vec4(1.0), color = share;
        READ_MAP(MAP_DIFFUSE_TRANSMISSION, share)
        READ_MAP(MAP_DIFFUSE_TRANSMISSION_COLOR, color)
        mat3 m = mat3(shape.placed.object.world_from_local);
        float scale = (length(m[0]) + length(m[1]) + length(m[2])) / 3.0;
        vec3 kept = exp(-material.lobes.absorption * (lobes.thickness * scale));
        lobes.diffuse_transmission = share.a * material.lobes.diffuse_transmission;
        lobes.diffuse_transmission_color = color.rgb * material.lobes.diffuse_transmission_color * kept;
        lobes.wall_thickness = material.lobes.thickness * scale;
    }
    if (HAS_IRIDESCENCE) {
        vec4 strength = vec4(1.0), thickness = strength;
        READ_MAP(MAP_IRIDESCENCE, strength)
        READ_MAP(MAP_IRIDESCENCE_THICKNESS, thickness)
        vec2 range = material.lobes.iridescence_thickness;
        lobes.film_ior = material.lobes.iridescence_ior;
        lobes.film_thickness = mix(range.x, range.y, thickness.g);
        lobes.iridescence = lobes.film_thickness > 0.0 ? strength.r * material.lobes.iridescence : 0.0;
    }
    if (HAS_ANISOTROPY) {
        vec4 texel = vec4(1.0, 0.5, 1.0, 1.0);
        READ_MAP(MAP_ANISOTROPY, texel)
        vec2 turn = material.lobes.anisotropy_turn;
        vec2 way = mat2(turn, -turn.y, turn.x) * (2.0 * texel.rg - 1.0);
        lobes.anisotropy_tangent = tangent_frame(shape, material, MAP_ANISOTROPY) * vec3(way, 0.0);
        lobes.anisotropy = texel.b * material.lobes.anisotropy;
    }
    return lobes;
}
