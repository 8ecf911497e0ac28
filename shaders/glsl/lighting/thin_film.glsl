// Iridescence, by thin-film interference: Airy's sum of the film's reflections, wavelength by wavelength.

#include "lighting/brdf.glsl"

const uint BANDS = 16;
// The first band's wavelength and the width of each, in nanometres.
const float FIRST_BAND = 410.0, BAND_WIDTH = 17.0;
// Each band in linear sRGB, by the fit in Wyman et al., "Simple Analytic Approximations to the CIE XYZ Color Matching
// Functions", 2013. They add up to white.
const vec3 BAND_COLORS[BANDS] = vec3[](
    vec3(0.0075, -0.0065, 0.0454), vec3(0.0219, -0.0268, 0.2162), vec3(0.0304, -0.0371, 0.3292),
    vec3(-0.0027, -0.0138, 0.3005), vec3(-0.0359, 0.0278, 0.1670), vec3(-0.0730, 0.0845, 0.0591),
    vec3(-0.1091, 0.1670, 0.0076), vec3(-0.1110, 0.2412, -0.0198), vec3(-0.0402, 0.2468, -0.0290),
    vec3(0.0826, 0.2012, -0.0282), vec3(0.2186, 0.1244, -0.0222), vec3(0.3149, 0.0421, -0.0139),
    vec3(0.3165, -0.0115, -0.0069), vec3(0.2237, -0.0226, -0.0030), vec3(0.1139, -0.0131, -0.0013),
    vec3(0.0420, -0.0037, -0.0006));

// The Fresnel amplitude at one boundary. Its sign carries the change of phase.
vec3 reflected_amplitude(float outer_ior, vec3 inner_ior, float cosine) {
    vec3 head_on = (outer_ior - inner_ior) / (outer_ior + inner_ior);
    return sign(head_on) * sqrt(mix(head_on * head_on, vec3(1.0), schlick_weight(cosine)));
}

// What the film reflects, over a base that would reflect `base_f0` head on.
vec3 film_reflectance(float ior, float nanometres, vec3 base_f0, float cosine) {
    float inside = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    vec3 root = sqrt(clamp(base_f0, 0.0, 0.9999));
    vec3 top = reflected_amplitude(1.0, vec3(ior), cosine);
    vec3 bottom = reflected_amplitude(ior, (1.0 + root) / (1.0 - root), inside);
    vec3 sum = vec3(0.0), both = top * bottom;
    for (uint band = 0; band < BANDS; band++) {
        float turns = 2.0 * ior * nanometres * inside / (FIRST_BAND + BAND_WIDTH * float(band));
        vec3 beat = 2.0 * both * cos(2.0 * PI * fract(turns));
        sum += BAND_COLORS[band] * (top * top + bottom * bottom + beat) / max(1.0 + both * both + beat, 1e-6);
    }
    return clamp(sum, 0.0, 1.0);
}
