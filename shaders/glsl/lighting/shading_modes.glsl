// The twenty shading modes. Each is a function of one point of one surface; none reads the frame.

#include "common/bayer.glsl"
#include "common/color.glsl"
#include "common/interface.glsl"
#include "lighting/brdf.glsl"

// Directions are in view space: X right, Y up and Z towards the camera.
struct ModeInput {
    vec3 base;
    vec3 normal;
    vec3 face_normal;
    vec3 to_eye;
    vec3 to_light;
    // The share of the light that no caster blocks.
    float lit;
    // The position in the world, in units of the pattern's size.
    vec3 place;
    ivec2 pixel;
};

const float AMBIENT_FLOOR = 0.15;
const vec3 INK = vec3(0.012, 0.012, 0.02);
const vec3 PAPER = vec3(0.9, 0.86, 0.76);

// N·L with its sign. In a cast shadow a surface is no better lit than one that is edge-on.
float facing(ModeInput it, vec3 normal) {
    float cosine = dot(normal, it.to_light);
    return min(cosine, cosine * it.lit);
}

vec3 lit_by(ModeInput it, float term) {
    return it.base * mix(AMBIENT_FLOOR, 1.0, max(term, 0.0));
}

// Blinn, "Models of Light Reflection for Computer Synthesized Pictures", 1977.
float highlight(ModeInput it, float cosine) {
    return 0.6 * pow(max(dot(it.normal, half_vector(it.to_eye, it.to_light)), 1e-6), 48.0)
        * smoothstep(0.0, 0.2, cosine);
}

// Gooch et al., "A Non-Photorealistic Lighting Model for Automatic Technical Illustration", 1998.
vec3 gooch(vec3 base, float cosine) {
    return mix(vec3(0.0, 0.02, 0.3) + 0.15 * base, vec3(0.4, 0.26, 0.0) + 0.6 * base, 0.5 + 0.5 * cosine);
}

float four_plateaus(float cosine) {
    const vec3 STEPS = vec3(0.1, 0.4, 0.75);
    return dot(smoothstep(STEPS - 0.015, STEPS + 0.015, vec3(cosine)), vec3(1.0 / 3.0));
}

// Sloan et al., "The Lit Sphere", 2001: here, red clay with a key, a cool fill and a glint.
vec3 matcap(vec3 normal) {
    float key = max(dot(normal, vec3(-0.48, 0.6, 0.64)), 0.0), fill = max(dot(normal, vec3(0.8, -0.6, 0.0)), 0.0);
    float glint = pow(max(dot(normal, vec3(-0.28, 0.35, 0.894)), 1e-6), 40.0);
    return vec3(0.62, 0.24, 0.15) * (0.1 + 0.9 * key * key) + vec3(0.05, 0.1, 0.18) * fill * fill + 0.35 * glint;
}

// Quilez, "Palettes", 2015.
vec3 cosine_palette(float index) {
    return 0.5 + 0.5 * cos(2.0 * PI * (fract(index) + vec3(0.0, 1.0, 2.0) / 3.0));
}

// It quantises in sRGB, so that the levels look evenly spaced.
vec3 posterize(vec3 color) {
    const float STEPS = 5.0;
    return linear_from_srgb(floor(srgb_from_linear(color) * STEPS + 0.5) / STEPS);
}

vec3 nearest_swatch(vec3 color) {
    const vec3 SWATCHES[8] = vec3[](
        vec3(0.015, 0.015, 0.04), vec3(0.09, 0.07, 0.14), vec3(0.03, 0.2, 0.24), vec3(0.16, 0.32, 0.08),
        vec3(0.46, 0.07, 0.06), vec3(0.8, 0.36, 0.08), vec3(0.36, 0.34, 0.3), vec3(0.85, 0.78, 0.6));
    vec3 nearest = SWATCHES[0];
    for (uint i = 1; i < 8; i++) {
        nearest = distance(color, SWATCHES[i]) < distance(color, nearest) ? SWATCHES[i] : nearest;
    }
    return nearest;
}

// Three pseudo-random numbers from 0 to 1 for each cell of a grid.
vec3 hash(ivec3 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u ^ uint(cell.z) * 0xc2b2ae3du;
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return unpackUnorm4x8(bits ^ bits >> 16).xyz;
}

// The cells are slanted, so that no floor or wall lies along their borders.
vec3 broken_color(vec3 color, vec3 place) {
    const mat3 CELLS_FROM_PLACE = mat3(0.78, -0.35, 0.52, 0.44, 0.9, -0.06, -0.45, 0.27, 0.85) * 18.0;
    vec3 tinted = color * (0.5 + hash(ivec3(floor(CELLS_FROM_PLACE * place))));
    return tinted * (luminance(color) / max(luminance(tinted), 1e-10));
}

// A screen at 45°, whose dots of ink cover as much paper as the colour is dark.
vec3 halftone(vec3 color, ivec2 pixel) {
    const float PITCH = 10.0;
    vec2 from_dot = fract(vec2(pixel.x + pixel.y, pixel.x - pixel.y) / PITCH + 0.5) - 0.5;
    float darkness = 1.0 - srgb_from_linear(vec3(luminance(color))).x;
    return dot(from_dot, from_dot) < 0.45 * darkness * darkness ? INK : PAPER;
}

vec3 crosshatch(vec3 base, float cosine, ivec2 pixel) {
    const int PITCH = 8;
    bool first = cosine < 0.55 && ((pixel.x + pixel.y) & (PITCH - 1)) < 2;
    bool second = cosine < 0.2 && ((pixel.x - pixel.y) & (PITCH - 1)) < 2;
    return first || second ? INK : mix(PAPER, base, 0.8);
}

// The choice between two levels is made in linear light, so an area keeps its brightness.
vec3 dither(vec3 color, ivec2 pixel) {
    const float STEPS = 4.0;
    int rank = bayer_rank(pixel) / 4;
    vec3 level = min(floor(srgb_from_linear(color) * STEPS), STEPS - 1.0);
    vec3 below = linear_from_srgb(level / STEPS), above = linear_from_srgb((level + 1.0) / STEPS);
    return mix(below, above, greaterThan(color, mix(below, above, (float(rank) + 0.5) / 16.0)));
}

vec3 shade_in_mode(uint mode, ModeInput it) {
    float cosine = facing(it, it.normal), grazing = clamp(1.0 - dot(it.normal, it.to_eye), 0.0, 1.0);
    vec3 lambert = lit_by(it, cosine);
    switch (mode) {
        case SHADING_UNLIT: return it.base;
        case SHADING_WRAPPED: return lit_by(it, (cosine + 0.5) / 1.5);
        case SHADING_HALF_LAMBERT: return lit_by(it, (0.5 + 0.5 * cosine) * (0.5 + 0.5 * cosine));
        case SHADING_BLINN_PHONG: return lambert + highlight(it, cosine);
        case SHADING_GOOCH: return gooch(it.base, cosine);
        case SHADING_TOON2: return lit_by(it, cosine > 0.25 ? 0.9 : 0.15);
        case SHADING_TOON4: return lit_by(it, four_plateaus(cosine));
        case SHADING_FLAT: return lit_by(it, facing(it, it.face_normal));
        case SHADING_MATCAP: return matcap(it.normal);
        case SHADING_RIM: return lambert + vec3(0.25, 0.5, 0.9) * grazing * grazing * grazing;
        // Decoded from sRGB, so that the picture's bytes hold the normal once it is encoded again.
        case SHADING_NORMALS: return linear_from_srgb(clamp(0.5 + 0.5 * it.normal, 0.0, 1.0));
        case SHADING_IRIDESCENT:
            vec3 sheen = cosine_palette(1.5 * grazing * grazing + dot(it.place, vec3(0.1, 0.4, 0.05)));
            return mix(lambert, sheen * mix(0.3, 1.0, max(cosine, 0.0)), 0.35 + 0.5 * grazing);
        case SHADING_POSTERIZE: return posterize(lambert);
        case SHADING_PALETTE: return nearest_swatch(lambert);
        case SHADING_BROKEN_COLOR: return broken_color(lambert, it.place);
        case SHADING_HALFTONE: return halftone(lambert, it.pixel);
        case SHADING_CROSSHATCH: return crosshatch(it.base, cosine, it.pixel);
        case SHADING_DITHER: return dither(lambert, it.pixel);
    }
    // The wobble has acted already, on the vertices.
    return lambert;
}
