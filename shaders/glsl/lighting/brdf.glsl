// The BRDF lobes that glTF's materials are made of.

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

float alpha_of(float roughness) {
    return max(roughness, LEAST_ROUGHNESS) * max(roughness, LEAST_ROUGHNESS);
}

vec3 half_vector(vec3 v, vec3 l) {
    return (v + l) * inversesqrt(max(dot(v + l, v + l), 1e-12));
}

// Each lobe below leaves out its Fresnel term and the cosine of the light's angle.

float ggx_lobe(vec3 n, vec3 v, vec3 l, float alpha) {
    return ggx_distribution(n, half_vector(v, l), alpha) * smith_visibility(abs(dot(n, v)), dot(n, l), alpha);
}

// Anisotropic GGX (Burley, "Physically-Based Shading at Disney", 2012). `tbn` is the tangent, bitangent and normal.
float anisotropic_lobe(mat3 tbn, vec3 v, vec3 l, vec2 alphas) {
    vec3 h = half_vector(v, l) * tbn / vec3(alphas, 1.0), stretch = vec3(alphas, 1.0);
    v = v * tbn;
    l = l * tbn;
    float visibility = 0.5 / max(l.z * length(v * stretch) + abs(v.z) * length(l * stretch), 1e-6);
    return visibility / max(PI * alphas.x * alphas.y * dot(h, h) * dot(h, h), 1e-9);
}

float sheen_shadowing(float cosine, float alpha) {
    float share = (1.0 - alpha) * (1.0 - alpha), x = max(min(cosine, 1.0 - cosine), 1e-6);
    vec4 fit = mix(vec4(21.5473, 3.82987, 0.19823, -1.9776), vec4(25.3245, 3.32435, 0.16801, -1.27393), share);
    vec2 places = vec2(x, 0.5);
    vec2 logs = fit.x / (1.0 + fit.y * pow(places, fit.zz)) + fit.w * places + mix(-4.32054, -4.85967, share);
    return exp(cosine < 0.5 ? logs.x : 2.0 * logs.y - logs.x);
}

// Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017. The DFG table integrates the same lobe on
// the CPU, so the two must change together.
float sheen_lobe(vec3 n, vec3 v, vec3 l, float roughness) {
    const float LEAST_SHEEN_ROUGHNESS = 0.07;
    float alpha = max(roughness, LEAST_SHEEN_ROUGHNESS) * max(roughness, LEAST_SHEEN_ROUGHNESS);
    float n_dot_h = dot(n, half_vector(v, l)), n_dot_v = abs(dot(n, v)), n_dot_l = dot(n, l);
    float distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-6), 0.5 / alpha) / (2.0 * PI);
    float shadowing = 1.0 + sheen_shadowing(n_dot_v, alpha) + sheen_shadowing(n_dot_l, alpha);
    return distribution / max(4.0 * n_dot_v * n_dot_l * shadowing, 1e-6);
}
