// Specular antialiasing. The normals within one pixel differ, by a normal map's finer detail and by the surface's
// curvature. They act as further microfacets, so the roughness is raised to cover them. A variance here is the mean
// squared distance of unit normals from their mean, which adds to GGX's alpha squared.

// A normal map's mips keep their variance in alpha. Its root is stored, since small variances matter most on a mirror.
float variance_from_alpha(float alpha) {
    return (1.0 - alpha) * (1.0 - alpha);
}

// Normals that disagree have a short mean (Toksvig, "Mipmapping Normal Maps", 2005).
float variance_from_mean(vec3 mean, float unit_length) {
    return max(1.0 - dot(mean, mean) / max(unit_length * unit_length, 1e-12), 0.0);
}

// Curvature's share is after Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing", 2019. It only has to
// keep a highlight as wide as a pixel, so it is added in quadrature, which leaves a wider one as it is.
float widened_roughness(float roughness, float map_variance, float curve_variance) {
    const float NEGLIGIBLE = 1e-8;
    float alpha = roughness * roughness;
    float alpha_squared = length(vec2(alpha * alpha + map_variance, curve_variance));
    return map_variance + curve_variance > NEGLIGIBLE ? sqrt(sqrt(min(alpha_squared, 1.0))) : roughness;
}
