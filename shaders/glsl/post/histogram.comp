#version 460
// The histogram for auto exposure. It counts pixels by their largest channel, in bins that are a float's leading bits,
// so exposing by a power of two only shifts the counts. They are integers, so the order of work cannot change them. The
// background is left out.

#include "common/color.glsl"
#include "post/interface.glsl"

const uvec2 THREADS = uvec2(16, 8);
// The count for a fully covered pixel; partial alpha counts for less. The largest picture's total still fits 32 bits.
const float WHOLE_PIXEL = 8.0;

layout(local_size_x = THREADS.x, local_size_y = THREADS.y) in;
layout(push_constant, scalar) uniform Push { HistogramPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D color_image;

shared uint counts[HISTOGRAM_BINS];

void main() {
    for (uint bin = gl_LocalInvocationIndex; bin < HISTOGRAM_BINS; bin += THREADS.x * THREADS.y) {
        counts[bin] = 0;
    }
    barrier();

    uvec2 corner = gl_WorkGroupID.xy * HISTOGRAM_TILE;
    uvec2 end = min(corner + HISTOGRAM_TILE, uvec2(imageSize(color_image)));
    for (uint y = corner.y + gl_LocalInvocationID.y; y < end.y; y += THREADS.y) {
        for (uint x = corner.x + gl_LocalInvocationID.x; x < end.x; x += THREADS.x) {
            vec4 color = imageLoad(color_image, ivec2(x, y));
            uint weight = uint(clamp(color.a, 0.0, 1.0) * WHOLE_PIXEL + 0.5);
            if (weight > 0) {
                float brightness = max(largest(color.rgb), 0.0) / color.a;
                uint leading = (floatBitsToUint(brightness) & 0x7fffffff) >> HISTOGRAM_SHIFT;
                atomicAdd(counts[min(max(leading, HISTOGRAM_FIRST) - HISTOGRAM_FIRST, HISTOGRAM_BINS - 1)], weight);
            }
        }
    }
    barrier();

    for (uint bin = gl_LocalInvocationIndex; bin < HISTOGRAM_BINS; bin += THREADS.x * THREADS.y) {
        if (counts[bin] > 0) {
            atomicAdd(pass.counts.at[bin], counts[bin]);
        }
    }
}
