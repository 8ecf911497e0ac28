// An equirectangular environment map. Its levels lie in a buffer and are filtered by hand, so they need no descriptor
// and are exact at the poles.
//
// A level's `step` counts from the coarsest, and each is twice as wide as the one before. The plain mips come first.
// The levels that are prefiltered for a roughness follow, in the same order.

#include "common/halves.glsl"
#include "lighting/brdf.glsl"
#include "lighting/interface.glsl"

// The step that stands for a roughness of zero.
const float MIRROR_STEP = 6.5;

struct Level {
    uint first;
    uint width;
};

uint texels_before(uint step) {
    return ENVIRONMENT_COARSEST * ENVIRONMENT_COARSEST / 2 * (((1u << 2 * step) - 1) / 3);
}

Level plain_level(EnvironmentMap map, uint step) {
    step = min(step, map.finest);
    return Level(texels_before(step), ENVIRONMENT_COARSEST << step);
}

Level blurred_level(EnvironmentMap map, uint step) {
    Level level = plain_level(map, step);
    return step < BLURRED_LEVELS ? Level(texels_before(map.finest + 1) + texels_before(step), level.width) : level;
}

// The roughness that a level is prefiltered for, chosen so that its lobe is a few texels wide.
float roughness_of_step(uint step) {
    float root = 1.0 - float(step) / MIRROR_STEP;
    return root * root;
}

// The step whose texels span this many radians.
float step_of_angle(float angle) {
    return max(log2(2.0 * PI / (float(ENVIRONMENT_COARSEST) * max(angle, 1e-6))), 0.0);
}

vec2 equirect_uv(EnvironmentMap map, vec3 direction) {
    float around = atan(direction.z, abs(direction.x) > 1e-12 ? direction.x : 1e-12);
    return vec2(0.5 + around / (2.0 * PI) + map.turn, atan(length(direction.xz), direction.y) / PI);
}

// A row past a pole continues on the pole's other side.
vec3 load_texel(EnvironmentMap map, Level level, ivec2 texel) {
    int width = int(level.width), row = clamp(texel.y, 0, width / 2 - 1);
    int column = (texel.x + (row == texel.y ? 0 : width / 2)) & (width - 1);
    return unpack_halves(map.texels.at[level.first + uint(row * width + column)]).rgb;
}

vec3 read_level(EnvironmentMap map, Level level, vec2 place) {
    vec2 texels = place * vec2(level.width, level.width / 2) - 0.5, f = fract(texels);
    ivec2 corner = ivec2(floor(texels));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 shares = mix(1.0 - f, f, bvec2(i & 1, i & 2));
        sum += shares.x * shares.y * load_texel(map, level, corner + ivec2(i & 1, i >> 1));
    }
    return sum;
}

// The radiance in a GGX lobe around a direction, between the two nearest prefiltered levels.
vec3 prefiltered_radiance(EnvironmentMap map, vec3 direction, float roughness) {
    float step = MIRROR_STEP * (1.0 - sqrt(clamp(roughness, 0.0, 1.0)));
    vec2 place = equirect_uv(map, direction);
    vec3 coarser = read_level(map, blurred_level(map, uint(step)), place);
    return mix(coarser, read_level(map, blurred_level(map, uint(step) + 1), place), fract(step)) * map.scale;
}

// Irradiance over pi, which is what a white, matte surface shows. The roughest level's lobe is just a cosine.
vec3 environment_diffuse(EnvironmentMap map, vec3 normal) {
    return read_level(map, blurred_level(map, 0), equirect_uv(map, normal)) * map.scale;
}

// The unfiltered panorama, at the mip for a pixel that spans `spread` radians.
vec3 environment_sky(EnvironmentMap map, vec3 direction, float spread) {
    return read_level(map, plain_level(map, uint(step_of_angle(spread)) + 1), equirect_uv(map, direction)) * map.scale;
}
