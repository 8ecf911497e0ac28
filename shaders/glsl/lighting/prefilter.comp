#version 460
// Makes one level of an environment map: a plain mip from the next finer one, or a level that is prefiltered with a GGX
// lobe from the plain mips.

#include "lighting/environment.glsl"
#include "lighting/interface.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { PrefilterPass pass; };

// Lobes up to this step are wide enough to be summed over every texel of a coarse level, which leaves no noise.
const uint LAST_SUMMED_STEP = 2;
const uint SUMMED_SOURCE_STEP = 1;

// The sine and cosine of a row's angle from straight up.
vec2 latitude(Level level, uint row) {
    float angle = 2.0 * PI * (float(row) + 0.5) / float(level.width);
    return vec2(sin(angle), cos(angle));
}

vec3 direction_of(Level level, uvec2 texel) {
    float around = 2.0 * PI * ((float(texel.x) + 0.5) / float(level.width) - 0.5);
    vec2 up = latitude(level, texel.y);
    return vec3(up.x * cos(around), up.y, up.x * sin(around));
}

// Each filter below returns a weighted sum of radiance, with the sum of the weights in alpha.

vec4 downsample(EnvironmentMap map, uvec2 texel) {
    Level finer = plain_level(map, pass.step + 1);
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < 4; i++) {
        uvec2 below = 2 * texel + uvec2(i % 2, i / 2);
        sum += vec4(load_texel(map, finer, ivec2(below)), 1.0) * max(latitude(finer, below.y).x, 1e-6);
    }
    return sum;
}

vec4 convolve(EnvironmentMap map, vec3 normal, float alpha) {
    Level source = plain_level(map, SUMMED_SOURCE_STEP);
    float apart = 2.0 * PI / float(source.width);
    mat2 to_next = mat2(cos(apart), sin(apart), -sin(apart), cos(apart));
    vec4 sum = vec4(0.0);
    for (uint row = 0; row < source.width / 2; row++) {
        vec3 light = direction_of(source, uvec2(0, row));
        float area = length(light.xz);
        for (uint column = 0; column < source.width; column++) {
            float cosine = max(dot(normal, light), 0.0), spread = 1.0 + 0.5 * (1.0 + cosine) * (alpha * alpha - 1.0);
            sum += vec4(load_texel(map, source, ivec2(column, row)), 1.0) * (area * cosine / (spread * spread));
            light.xz = to_next * light.xz;
        }
    }
    return sum;
}

// Křivánek and Colbert, "Real-time FrameConstants with Filtered Importance Sampling", 2008.
vec4 importance_sample(EnvironmentMap map, vec3 normal, float alpha, uint count) {
    const float GOLDEN_TURN = 0.38196601;
    vec3 east = normalize(vec3(-normal.z, 0.0, normal.x));
    mat3 tbn = mat3(east, cross(normal, east), normal);
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < count; i++) {
        float share = (float(i) + 0.5) / float(count);
        // Vulkan bounds the error of a sine only within half a turn.
        float around = 2.0 * PI * (fract(GOLDEN_TURN * float(i) + 0.5) - 0.5);
        vec3 facet = normalize(vec3(alpha * sqrt(share) * vec2(cos(around), sin(around)), sqrt(1.0 - share)));
        vec3 light = reflect(vec3(0.0, 0.0, -1.0), facet);
        float solid_angle = 4.0 / (float(count) * ggx_distribution(vec3(0.0, 0.0, 1.0), facet, alpha));
        Level source = plain_level(map, uint(step_of_angle(sqrt(solid_angle)) + 0.5));
        sum += vec4(read_level(map, source, equirect_uv(map, tbn * light)), 1.0) * max(light.z, 0.0);
    }
    return sum;
}

void main() {
    EnvironmentMap map = pass.map;
    Level level = pass.blurs != 0 ? blurred_level(map, pass.step) : plain_level(map, pass.step);
    uvec2 texel = gl_GlobalInvocationID.xy;
    vec3 normal = direction_of(level, texel);
    float alpha = roughness_of_step(pass.step) * roughness_of_step(pass.step);
    vec4 sum = pass.blurs == 0                ? downsample(map, texel)
             : pass.step <= LAST_SUMMED_STEP ? convolve(map, normal, alpha)
                                              : importance_sample(map, normal, alpha, 1024 >> pass.step);
    map.texels.at[level.first + texel.y * level.width + texel.x] = pack_halves(sum / sum.a);
}
