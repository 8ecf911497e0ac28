#version 460
// One step of bloom's pyramid (Jimenez, "Next Generation Post Processing in Call of Duty", 2014). Each level is half
// of the one before, rounded up. The filters are B-splines, so that glows are round and move smoothly.

#include "common/halves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push {
    uint step;
    float threshold;
    // While upsampling, the weight of the smaller image.
    float amount;
} pass;
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D from;
layout(set = 0, binding = 1, rgba16f) uniform image2D to;

const uint EXTRACT = 0, DOWN = 1, UP = 2, ADD = 3;
// Suppresses fireflies: a lone pixel, however bright, gives no more than a sixth of this to a texel.
const float FIREFLY = 8.0;

float peak(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

vec3 load(ivec2 texel) {
    return clamp(imageLoad(from, clamp(texel, ivec2(0), imageSize(from) - 1)).rgb, 0.0, LARGEST_HALF);
}

// The light above the threshold, with a quadratic soft knee that starts at half of it.
vec3 excess(vec3 color) {
    float over = peak(color) - pass.threshold, knee = 0.5 * pass.threshold + 1e-5;
    float soft = clamp(over + knee, 0.0, 2.0 * knee);
    return color * max(over, soft * soft / (4.0 * knee)) / max(peak(color), 1e-5);
}

vec3 downsample(ivec2 texel) {
    const vec4 WEIGHTS = vec4(1.0, 3.0, 3.0, 1.0);
    vec4 sum = vec4(0.0);
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) {
            vec3 color = load(2 * texel + ivec2(x, y) - 1);
            float weight = WEIGHTS[x] * WEIGHTS[y];
            if (pass.step == EXTRACT) {
                color = excess(color);
                weight /= FIREFLY + peak(color);
            }
            sum += vec4(color, 1.0) * weight;
        }
    }
    return sum.rgb / sum.a;
}

vec3 upsample(ivec2 texel) {
    vec2 f = vec2(texel & 1) * 0.5 - 0.25;
    mat3x2 weights = mat3x2(0.5 * (0.5 - f) * (0.5 - f), 0.75 - f * f, 0.5 * (0.5 + f) * (0.5 + f));
    vec3 sum = vec3(0.0);
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            sum += weights[x].x * weights[y].y * load(texel / 2 + ivec2(x, y) - 1);
        }
    }
    return sum;
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(to)))) {
        return;
    }
    if (pass.step <= DOWN) {
        imageStore(to, texel, vec4(downsample(texel), 1.0));
        return;
    }
    vec4 color = imageLoad(to, texel);
    vec3 glow = upsample(texel) * pass.amount;
    // Light with no alpha would not show over the background, so the glow covers as much as it is bright.
    color = pass.step == UP ? vec4(color.rgb * (1.0 - pass.amount) + glow, 1.0)
                            : vec4(min(color.rgb + glow, LARGEST_HALF), mix(color.a, 1.0, min(peak(glow), 1.0)));
    imageStore(to, texel, color);
}
