// From scene light to linear display light, between 0 and 1.

#include "post/interface.glsl"

// The Khronos PBR Neutral Tone Mapper specification.
vec3 tonemap_neutral(vec3 color) {
    const float FRESNEL = 0.04, KNEE = 0.8 - FRESNEL, DESATURATION = 0.15;
    float darkest = min(color.r, min(color.g, color.b));
    color -= darkest < 2.0 * FRESNEL ? darkest - darkest * darkest / (4.0 * FRESNEL) : FRESNEL;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= KNEE) {
        return color;
    }
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float saturation = 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    return mix(vec3(compressed), color * (compressed / peak), saturation);
}

// Stephen Hill's fit to the ACES reference and output transforms. The matrices are written as rows.
vec3 tonemap_aces(vec3 color) {
    const mat3 TO_RENDERING = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 TO_DISPLAY = mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 v = (color / 0.6) * TO_RENDERING;
    return ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081)) * TO_DISPLAY;
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its contrast curve.
vec3 tonemap_agx(vec3 color) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const float DARKEST_STOP = -12.47393, BRIGHTEST_STOP = 4.026069;
    vec3 x = clamp((log2(max(INSET * color, 1e-10)) - DARKEST_STOP) / (BRIGHTEST_STOP - DARKEST_STOP), 0.0, 1.0);
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(INSET) * curve, 1e-10), vec3(2.2));
}

vec3 tonemap(uint curve, vec3 color) {
    switch (curve) {
        case TONEMAP_NEUTRAL: color = tonemap_neutral(color); break;
        case TONEMAP_ACES: color = tonemap_aces(color); break;
        case TONEMAP_AGX: color = tonemap_agx(color); break;
    }
    return clamp(color, 0.0, 1.0);
}
