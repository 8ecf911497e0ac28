// Image-based lighting (IBL), by the split-sum approximation (Karis, "Real Shading in Unreal Engine 4", 2013).

#include "lighting/environment.glsl"
#include "lighting/reflectance.glsl"
#include "lighting/this_frame.glsl"

// What a rough surface reflects after one bounce among its microfacets, and after several.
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

// The DFG terms of the base's GGX lobe: its albedo for F0 and for F90.
vec2 specular_albedos(SurfacePoint point, ViewTerms terms) {
    vec2 alphas = anisotropy_alphas(point);
    float roughness = HAS_ANISOTROPY ? sqrt(0.5 * (alphas.x + alphas.y)) : point.roughness;
    return sample_dfg(dot(point.normal, terms.to_eye), roughness).xy;
}

Scattering dielectric_scattering(SurfacePoint point, ViewTerms terms, vec2 albedos) {
    Lobes lobes = point.lobes;
    return scattering(albedos, lobes.f0, lobes.f90, terms.film_on_dielectric, lobes.iridescence);
}

// The share of light that the specular lobe lets into the base, to be scattered back or transmitted.
vec3 entering_base(SurfacePoint point, Scattering dielectric) {
    return point.albedo * ((1.0 - largest(dielectric.single + dielectric.multiple)) * (1.0 - point.metallic));
}

// Specular IBL. A rough lobe leans towards the normal (Lagarde and de Rousiers, "Moving Frostbite to PBR", 2014).
vec3 specular_ibl(EnvironmentMap map, vec3 normal, vec3 to_eye, float roughness) {
    float alpha = roughness * roughness, smoothness = max(1.0 - alpha, 0.0);
    vec3 direction = mix(normal, reflect(-to_eye, normal), smoothness * (sqrt(smoothness) + alpha));
    return prefiltered_radiance(map, direction, roughness);
}

// Anisotropic IBL, as a row of isotropic lobes whose normals tilt along the anisotropy tangent as GGX's microfacets do.
vec3 anisotropic_ibl(EnvironmentMap map, SurfacePoint point, vec3 to_eye) {
    const uint TAPS = 12;
    mat3 tbn = anisotropy_tbn(point);
    vec2 alphas = anisotropy_alphas(point);
    float tilt = sqrt(max(alphas.x * alphas.x - alphas.y * alphas.y, 0.0));
    float roughness = sqrt(max(alphas.y, tilt / float(TAPS)));
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < TAPS; i++) {
        float share = 2.0 * (float(i) + this_frame().noise) / float(TAPS) - 1.0;
        vec3 facet = normalize(tbn[2] * sqrt(max(1.0 - share * share, 1e-4)) + tbn[0] * (tilt * share));
        float weight = max(dot(reflect(-to_eye, facet), tbn[2]), 1e-3);
        sum += vec4(specular_ibl(map, facet, to_eye, roughness), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}

// Multi-bounce ambient occlusion: the occluder is taken to have the surface's own albedo, and reflects that much on.
vec3 multi_bounce(float visibility, vec3 albedo) {
    return visibility / max(1.0 - min(albedo, 1.0) * (1.0 - visibility), 1e-6);
}

// Specular occlusion, after Lagarde and de Rousiers. A narrow lobe is blocked less than the whole hemisphere when it is
// seen head on, and more at a grazing angle.
float specular_occlusion(float ssao, float n_dot_v, float roughness) {
    float narrowed = pow(abs(n_dot_v) + ssao + 1e-6, exp2(-16.0 * roughness * roughness - 1.0)) - 1.0 + ssao;
    return clamp(narrowed, 1e-3, 1.0);
}

vec3 image_based_light(SurfacePoint point, ViewTerms terms) {
    EnvironmentMap map = this_frame().environment;
    Lobes lobes = point.lobes;
    vec3 n = point.normal, v = terms.to_eye;
    vec2 albedos = specular_albedos(point, terms);
    Scattering dielectric = dielectric_scattering(point, terms, albedos);
    Scattering metal = scattering(albedos, point.albedo, 1.0, terms.film_on_metal, lobes.iridescence);
    vec3 glossy = mix(dielectric.single, metal.single, point.metallic);
    vec3 matte = mix(dielectric.multiple, metal.multiple, point.metallic)
        + entering_base(point, dielectric) * scattered_back(lobes);

    // The occlusion map and SSAO darken the same crevices, so only the darker of the two counts.
    vec3 wide = min(multi_bounce(point.ssao, glossy + matte), point.occlusion);
    float specular_ssao = specular_occlusion(point.ssao, dot(n, v), point.roughness);
    vec3 narrow = min(multi_bounce(specular_ssao, glossy + matte), point.occlusion);
    vec3 diffuse = environment_diffuse(map, n) * wide;
    vec3 mirrored = HAS_ANISOTROPY ? anisotropic_ibl(map, point, v) : specular_ibl(map, n, v, point.roughness);
    vec3 color = (glossy * mirrored * narrow + matte * diffuse) * reaching_base(terms);
    if (HAS_DIFFUSE_TRANSMISSION) {
        // SSAO knows nothing of the surface's far side, so only the map applies.
        float entering = (1.0 - largest(dielectric.single + dielectric.multiple)) * reaching_base(terms);
        color += scattered_through(point) * environment_diffuse(map, -n) * (entering * point.occlusion);
    }
    if (HAS_SHEEN) {
        color += terms.sheen_albedo * diffuse * (1.0 - terms.clearcoat_albedo);
    }
    if (HAS_CLEARCOAT) {
        vec3 coat = specular_ibl(map, lobes.clearcoat_normal, v, lobes.clearcoat_roughness);
        color += terms.clearcoat_albedo * coat * narrow;
    }
    return color;
}
