// The light that a point takes from the environment, by split sums (Karis, "Real FrameConstants in Unreal Engine 4", 2013).

#include "lighting/environment.glsl"
#include "lighting/reflectance.glsl"

layout(constant_id = 1) const bool HAS_ENVIRONMENT = false;

// What a rough surface reflects after one bounce among its facets, and after more.
struct Scattering {
    vec3 single;
    vec3 multiple;
};

// Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting", 2019.
Scattering scattering(vec2 albedos, vec3 f0, float f90, vec3 film, float iridescence) {
    float escaping = albedos.x + albedos.y, trapped = 1.0 - escaping;
    vec3 single = mix(f0 * albedos.x + f90 * albedos.y, film * escaping, iridescence);
    vec3 mean_fresnel = mix(mix(f0, vec3(f90), 1.0 / 21.0), film, iridescence);
    return Scattering(single, single * mean_fresnel * trapped / (1.0 - mean_fresnel * trapped));
}

vec2 specular_albedos(SurfacePoint point, Outlook outlook) {
    vec2 alphas = grain_alphas(point);
    float roughness = HAS_ANISOTROPY ? sqrt(0.5 * (alphas.x + alphas.y)) : point.roughness;
    return response(dot(point.normal, outlook.to_eye), roughness).xy;
}

Scattering dielectric_scattering(SurfacePoint point, Outlook outlook, vec2 albedos) {
    Layers layers = point.layers;
    return scattering(albedos, layers.f0, layers.f90, outlook.film_on_dielectric, layers.iridescence);
}

// What enters the surface, to be scattered back or to pass through.
vec3 entering_base(SurfacePoint point, Scattering dielectric) {
    return point.albedo * ((1.0 - largest(dielectric.single + dielectric.multiple)) * (1.0 - point.metallic));
}

// A rough lobe leans towards the normal (Lagarde and de Rousiers, "Moving Frostbite to PBR", 2014).
vec3 mirrored_light(EnvironmentMap map, vec3 normal, vec3 to_eye, float roughness) {
    float alpha = roughness * roughness, smoothness = max(1.0 - alpha, 0.0);
    vec3 direction = mix(normal, reflect(-to_eye, normal), smoothness * (sqrt(smoothness) + alpha));
    return environment_lobe(map, direction, roughness);
}

// A row of round lobes, from facets that tilt along the grain as GGX's do.
vec3 stretched_light(EnvironmentMap map, SurfacePoint point, vec3 to_eye) {
    const uint LOBES = 12;
    mat3 frame = grain_frame(point);
    vec2 alphas = grain_alphas(point);
    float tilt = sqrt(max(alphas.x * alphas.x - alphas.y * alphas.y, 0.0));
    float roughness = sqrt(max(alphas.y, tilt / float(LOBES)));
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < LOBES; i++) {
        float share = 2.0 * (float(i) + pass.frame.at[0].noise) / float(LOBES) - 1.0;
        vec3 facet = normalize(frame[2] * sqrt(max(1.0 - share * share, 1e-4)) + frame[0] * (tilt * share));
        float weight = max(dot(reflect(-to_eye, facet), frame[2]), 1e-3);
        sum += vec4(mirrored_light(map, facet, to_eye, roughness), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}

// What blocks the environment is taken to be like the surface itself, and sends its share of the light on.
vec3 with_bounces(float openness, vec3 albedo) {
    return openness / max(1.0 - min(albedo, 1.0) * (1.0 - openness), 1e-6);
}

// From the same course: a narrow lobe is blocked less than the hemisphere head on, and more edge on.
float specular_openness(float openness, float n_dot_v, float roughness) {
    float narrowed = pow(abs(n_dot_v) + openness + 1e-6, exp2(-16.0 * roughness * roughness - 1.0)) - 1.0 + openness;
    return clamp(narrowed, 1e-3, 1.0);
}

vec3 environment_light(SurfacePoint point, Outlook outlook) {
    EnvironmentMap map = pass.frame.at[0].environment;
    Layers layers = point.layers;
    vec3 n = point.normal, v = outlook.to_eye;
    vec2 albedos = specular_albedos(point, outlook);
    Scattering dielectric = dielectric_scattering(point, outlook, albedos);
    Scattering metal = scattering(albedos, point.albedo, 1.0, outlook.film_on_metal, layers.iridescence);
    vec3 glossy = mix(dielectric.single, metal.single, point.metallic);
    vec3 matte = mix(dielectric.multiple, metal.multiple, point.metallic)
        + entering_base(point, dielectric) * scattered_back(layers);

    // The occlusion map and the picture know of the same crevices, so the darker of the two counts.
    vec3 wide = min(with_bounces(point.openness, glossy + matte), point.occlusion);
    float mirror_openness = specular_openness(point.openness, dot(n, v), point.roughness);
    vec3 narrow = min(with_bounces(mirror_openness, glossy + matte), point.occlusion);
    vec3 diffuse = environment_diffuse(map, n) * wide;
    vec3 mirrored = HAS_ANISOTROPY ? stretched_light(map, point, v) : mirrored_light(map, n, v, point.roughness);
    vec3 color = (glossy * mirrored * narrow + matte * diffuse) * reaching_base(outlook);
    if (HAS_DIFFUSE_TRANSMISSION) {
        // The picture cannot tell what blocks the far side.
        float entering = (1.0 - largest(dielectric.single + dielectric.multiple)) * reaching_base(outlook);
        color += scattered_through(point) * environment_diffuse(map, -n) * (entering * point.occlusion);
    }
    if (HAS_SHEEN) {
        color += outlook.sheen_albedo * diffuse * (1.0 - outlook.clearcoat_albedo);
    }
    if (HAS_CLEARCOAT) {
        vec3 coat = mirrored_light(map, layers.clearcoat_normal, v, layers.clearcoat_roughness);
        color += outlook.clearcoat_albedo * coat * narrow;
    }
    return color;
}
