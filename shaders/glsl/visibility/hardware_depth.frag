#version 460
// The hardware's pass for depths alone.

#include "visibility/hardware_sample.glsl"

void main() {
    if (!is_covered(this_mask_point())) {
        discard;
    }
}
