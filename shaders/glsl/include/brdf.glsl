// The metallic-roughness model, from appendix B of the glTF 2.0 specification.

const float PI = 3.14159265;
// A punctual light's highlight on anything smoother is under a pixel wide, and flickers.
const float LEAST_ROUGHNESS = 0.045;

// Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007. The cross product stands for
// 1 - cos², which rounds badly at the peak.
float ggx_distribution(vec3 n, vec3 h, float alpha) {
    vec3 sine = cross(n, h);
    float scaled_cosine = dot(n, h) * alpha;
    float k = alpha / max(dot(sine, sine) + scaled_cosine * scaled_cosine, 1e-9);
    return k * k / PI;
}

// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014: the height-correlated form.
float smith_visibility(float n_dot_v, float n_dot_l, float alpha) {
    float a2 = alpha * alpha;
    float from_view = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, a2));
    float from_light = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, a2));
    return 0.5 / max(from_view + from_light, 1e-6);
}

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
float schlick_weight(float cosine) {
    float x = clamp(1.0 - cosine, 0.0, 1.0);
    return x * x * x * x * x;
}

// The light sent towards `v` for each lux that arrives from `l`, which must be above the surface.
vec3 reflected(vec3 albedo, float metallic, float roughness, vec3 n, vec3 v, vec3 l) {
    vec3 h = (v + l) * inversesqrt(max(dot(v + l, v + l), 1e-12));
    float alpha = max(roughness, LEAST_ROUGHNESS) * max(roughness, LEAST_ROUGHNESS);
    float n_dot_l = dot(n, l);
    float specular = ggx_distribution(n, h, alpha) * smith_visibility(abs(dot(n, v)), n_dot_l, alpha);
    float grazing = schlick_weight(dot(v, h));
    vec3 dielectric = mix(albedo / PI, vec3(specular), mix(0.04, 1.0, grazing));
    vec3 metal = specular * mix(albedo, vec3(1.0), grazing);
    return mix(dielectric, metal, metallic) * n_dot_l;
}
