#version 460
// The hardware's pass for triangle ids, which only the nearest surfaces reach. Blending keeps the largest id among them
// as the software rasteriser does, so a tie in depth never depends on the order of the draws.

#include "visibility/hardware_sample.glsl"

layout(early_fragment_tests) in;
layout(location = 0) out float id;

void main() {
    id = is_covered(this_mask_point()) ? uintBitsToFloat(names.x + LEAST_NORMAL_FLOAT) : 0.0;
}
